package tree

import "slices"

// maxBranches bounds the conditions within one another that become a Choice.
const maxBranches = 8

// item makes nodes of an item's parts: its value under its key, after any
// annotations and blocks that stand before the key.
func (p *parser) item(parts []part) []*Node {
	if p.hashRockets && len(parts) > 0 && parts[0].operator == ":" { // a symbol
		parts = parts[1:]
	}
	keyEnd, valueStart := p.assignment(parts)
	if keyEnd < 0 {
		n := p.block(parts)
		if n != nil {
			return []*Node{n}
		}
		return nil
	}

	var nodes []*Node
	key := ""
	for i, before := range parts[:keyEnd] {
		switch {
		case before.Node == nil:
		case before.Children != nil:
			nodes = append(nodes, before.Node)
		case p.typeLast && i == 2 && (isWord(parts[0], "var") || isWord(parts[0], "const")):
		case before.Text != "":
			key = before.Text
		}
	}
	n := expression(parts[valueStart:], maxBranches)
	if n == nil {
		return nodes
	}
	operator := parts[valueStart-1].operator
	n.Key, n.Assigned = key, operator != ":" && operator != "=>"
	return append(nodes, n)
}

// assignment returns where an item's key ends and its value starts, or -1 if it has no key.
// A type may stand between them.
func (p *parser) assignment(parts []part) (keyEnd, valueStart int) {
	colon := -1
	for i, part := range parts {
		switch operator := part.operator; {
		case operator == "=", operator == ":=", operator == "||=", operator == "??=", operator == "+=", operator == "=>" && p.hashRockets:
			if colon >= 0 {
				return colon, i + 1
			}
			return i, i + 1
		case operator == ":" && colon < 0:
			colon = i
		case operator == "?" && colon < 0 && !slices.ContainsFunc(parts[i:min(i+3, len(parts))], isEquals):
			return -1, 0 // a condition, and not the type String?
		case isWord(part, "class"), isWord(part, "object"):
			if parts[len(parts)-1].Is(Map) && i+1 < len(parts) && parts[i+1].Node != nil {
				return -1, 0 // a colon here comes before a base class
			}
		}
	}
	return colon, colon + 1
}

func isEquals(p part) bool { return p.operator == "=" }

func isWord(p part, word string) bool { return p.Node != nil && p.Kind == Name && p.Text == word }

// block reads an item with no key. The body of a class, or of a block of HCL, gets
// its name as its key.
func (p *parser) block(parts []part) *Node {
	last := len(parts) - 1
	if last < 1 || !parts[last].Is(Map) {
		return expression(parts, maxBranches)
	}
	body, header := parts[last].Node, parts[:last]
	if p.namedBlocks && len(header) <= 3 && !slices.ContainsFunc(header, func(p part) bool { return !p.Is(Name) && !p.Is(String) }) {
		for i, label := range slices.Backward(header) {
			body.Key = label.Text
			if i > 0 {
				body = (&Node{Kind: Map, Start: label.Start, End: body.End}).add(body)
			}
		}
		return body
	}
	for i, word := range header {
		if isWord(word, "class") || isWord(word, "object") || isWord(word, "interface") || isWord(word, "enum") {
			body.Key, body.Assigned = "Companion", true // Kotlin's name for a companion object that has none
			if i+1 < last && header[i+1].Node != nil {
				body.Key = header[i+1].Text
			}
			return body
		}
	}
	return expression(parts, maxBranches)
}

// expression makes one node of parts, or nil if they hold no value.
func expression(parts []part, depth int) *Node {
	for len(parts) > 1 && (parts[0].operator == "&" || isWord(parts[0], "new") || isWord(parts[0], "await")) {
		parts = parts[1:]
	}
	if len(parts) == 3 && isWord(parts[1], "as") || len(parts) == 3 && isWord(parts[2], "freeze") {
		parts = parts[:1]
	}
	if len(parts) == 1 {
		return parts[0].Node
	}
	if len(parts) == 2 && parts[0].Is(Name) && parts[1].Is(Map) {
		parts[1].Text = parts[0].Text
		return parts[1].Node
	}
	if then, otherwise := branches(parts); then != nil && depth > 0 {
		return group(Choice, expression(then, depth-1), expression(otherwise, depth-1))
	}

	kind := Join
	var values []*Node
	for i, part := range parts {
		if (i%2 == 1) != (part.operator == "+") || i%2 == 0 && part.Node == nil {
			kind = Other
		}
		if part.Node != nil && (part.Kind != String || !isCompared(parts, i)) {
			values = append(values, part.Node)
		}
	}
	return group(kind, values...)
}

// branches returns a and b of "condition ? a : b" or "a if condition else b".
func branches(parts []part) (then, otherwise []part) {
	first := slices.IndexFunc(parts, func(p part) bool { return p.operator == "?" || isWord(p, "if") })
	if first < 1 {
		return nil, nil
	}
	second := first + slices.IndexFunc(parts[first:], func(p part) bool { return p.operator == ":" || isWord(p, "else") })
	switch {
	case second <= first:
		return nil, nil
	case parts[first].operator == "?":
		return parts[first+1 : second], parts[second+1:]
	}
	return parts[:first], parts[second+1:]
}

// isCompared reports whether a part is an operand of a comparison or a case label,
// and so is not a value that the expression can have.
func isCompared(parts []part, i int) bool {
	return slices.ContainsFunc(parts[max(i-1, 0):min(i+2, len(parts))], func(p part) bool {
		return slices.Contains([]string{"==", "===", "!=", "!=="}, p.operator) || isWord(p, "case") || isWord(p, "when")
	})
}

func group(kind Kind, children ...*Node) *Node {
	children = slices.DeleteFunc(children, func(n *Node) bool { return n == nil })
	if len(children) == 0 {
		return nil
	}
	return (&Node{Kind: kind, Start: children[0].Start, End: children[len(children)-1].End}).add(children...)
}
