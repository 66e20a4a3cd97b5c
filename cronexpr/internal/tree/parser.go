package tree

import (
	"slices"
	"strings"
)

// A parser builds a tree from tokens. It knows brackets, and what separates the
// items in them; expression.go makes sense of each item.
type parser struct {
	*Language
	text  string
	next  func() token
	token token  // the next to be used
	end   int    // the offset after the last token that was used
	used  int    // how many tokens, to hold them to maxNodes
	open  []byte // the closing brackets that are due, the innermost last
	fault *Fault

	parameters map[string]bool
}

func parse(l *Language, text string, next func() token) Document {
	p := parser{Language: l, text: text, next: next, token: next(), parameters: map[string]bool{}}
	root := &Node{Kind: Map, End: len(text)}
	p.items(root)
	if l == JSON && len(root.Children) == 1 {
		root = root.Children[0]
		root.Parent = nil
	}
	if p.fault != nil && !p.fault.Partial && !l.reportsFaults {
		p.fault = nil
	}
	return Document{Root: root, Fault: p.fault, Parameters: p.parameters}
}

func (p *parser) advance() {
	p.end = p.token.end
	p.used++
	if p.used > maxNodes {
		p.stop("it has over two million words and signs")
	} else if p.token.kind != endToken {
		p.token = p.next()
	}
}

// stop ends the text early, at a limit.
func (p *parser) stop(reason string) {
	if p.token.kind != endToken {
		p.fault = &Fault{Offset: p.token.start, Reason: reason, Partial: true}
		p.token = token{start: p.token.start, end: p.token.start}
	}
}

func (p *parser) fail(offset int, reason string) {
	if p.fault == nil {
		p.fault = &Fault{Offset: offset, Reason: reason}
	}
}

func (p *parser) at(marks ...string) bool {
	return p.token.kind == markToken && slices.Contains(marks, p.token.text)
}

// atEnd reports whether the text ends here, or one of the open brackets closes.
func (p *parser) atEnd() bool {
	return p.token.kind == endToken || p.at(")", "]", "}") && slices.Contains(p.open, p.token.text[0])
}

// bracket reads the opening bracket at hand, its items and its closing bracket into n.
func (p *parser) bracket(n *Node) *Node {
	opening := p.token
	closing := ")]}"[strings.Index("([{", opening.text)]
	if len(p.open) == MaxDepth {
		p.stop("its brackets nest too deeply")
	}
	p.advance()
	p.open = append(p.open, closing)
	p.items(n)
	p.open = p.open[:len(p.open)-1]
	if p.at(string(closing)) {
		p.advance()
	} else {
		p.fail(opening.start, "this bracket is not closed")
	}
	n.End = max(p.end, n.Start)
	return n
}

func (p *parser) items(parent *Node) {
	for !p.atEnd() {
		parent.add(p.item(p.parts())...)
	}
}

// A part of an item is a value, or else an operator.
type part struct {
	*Node
	operator string
}

// parts reads one item, with the comma, semicolon or line end after it.
func (p *parser) parts() (parts []part) {
	for !p.atEnd() {
		t := p.token
		switch {
		case p.at(",", ";"):
			p.advance()
			return parts
		case p.at("\n"):
			for p.at("\n") {
				p.advance()
			}
			if p.endsWithLine(parts) {
				return parts
			}
		case p.at("("):
			parts = p.call(parts)
			p.noteParameters(parts)
		case p.at("["):
			parts = p.list(parts)
		case p.at("{"):
			parts = append(parts, part{Node: p.bracket(&Node{Kind: Map, Start: t.start})})
			if p.token.kind == wordToken && p.token.text != "as" { // the next statement, after a block
				return parts
			}
		case t.kind == wordToken:
			parts = append(parts, part{Node: p.word()})
			if p.at("=>") && !p.hashRockets {
				p.noteParameters(parts)
			}
		case t.kind == stringToken:
			parts = append(parts, part{Node: t.value})
			p.advance()
		default:
			if p.at(")", "]", "}") {
				p.fail(t.start, "this bracket closes nothing")
			}
			parts = append(parts, part{operator: t.text})
			p.advance()
		}
	}
	return parts
}

// endsWithLine reports whether the line end that was just read ends the item.
func (p *parser) endsWithLine(parts []part) bool {
	if len(p.open) > 0 && (p.indented || p.open[len(p.open)-1] != '}') {
		return false
	}
	unfinished := len(parts) > 0 && slices.Contains([]string{"=", "+", "||", "&&", "??", "=>"}, parts[len(parts)-1].operator)
	return !unfinished && !p.at(".", "?.", "+", "?", ":", "||", "&&", "??")
}

// word reads a number, or a name with all that follows it after dots.
func (p *parser) word() *Node {
	n := &Node{Kind: Name, Start: p.token.start, End: p.token.end}
	p.advance()
	for p.at(".", "?.", "::") && p.token.start == n.End {
		p.advance()
		if p.token.kind == wordToken {
			n.End = p.token.end
			p.advance()
		}
	}
	n.Text = p.text[n.Start:n.End]
	switch n.Text {
	case "null", "nil", "None", "undefined":
		n.Kind = Null
	case "true", "false", "True", "False":
		n.Kind = Bare
	default:
		if n.Text != "" && '0' <= n.Text[0] && n.Text[0] <= '9' {
			n.Kind = Bare
		}
	}
	return n
}

// call reads parentheses: the arguments of the name before them, or else a group.
func (p *parser) call(parts []part) []part {
	if last := len(parts) - 1; last >= 3 && parts[last].operator == ">" && parts[last-2].operator == "<" {
		parts = parts[:last-2] // Add<Job>(...)
	}
	if last := len(parts) - 1; last >= 0 && parts[last].Is(Name) {
		parts[last].Kind = Call
		p.bracket(parts[last].Node)
		return parts
	}
	group := p.bracket(&Node{Kind: Other, Start: p.token.start})
	if len(group.Children) == 1 && group.Children[0].Key == "" {
		group = group.Children[0]
	}
	return append(parts, part{Node: group})
}

// noteParameters notes the names in the last of parts, if that is the head of a function.
func (p *parser) noteParameters(parts []part) {
	head := parts[len(parts)-1].Node
	isDeclared := slices.ContainsFunc(parts[max(0, len(parts)-3):len(parts)-1], func(before part) bool {
		return before.Node != nil && before.Kind != String && slices.Contains([]string{"def", "fun", "func", "function"}, before.Text)
	})
	if !isDeclared && !p.at("{", "=>") || head.Text == "if" {
		return
	}
	if head.Kind == Name {
		p.parameters[head.Text] = true
	}
	for _, parameter := range head.Children {
		p.parameters[parameter.Key] = true
		for _, n := range slices.Concat([]*Node{parameter}, parameter.Children) {
			if n.Kind == Name && n.Key == "" {
				p.parameters[n.Text] = true
			}
		}
	}
}

// list reads square brackets. It takes name["key"] for name.key.
func (p *parser) list(parts []part) []part {
	const longestName = 256 // or a chain of them would be copied over and over
	list := p.bracket(&Node{Kind: List, Start: p.token.start})
	if last := len(parts) - 1; last >= 0 && parts[last].Is(Name) && parts[last].End == list.Start && len(parts[last].Text) < longestName &&
		len(list.Children) == 1 && list.Children[0].Kind == String {
		parts[last].Text += "." + list.Children[0].Text
		parts[last].End = list.End
		return parts
	}
	return append(parts, part{Node: list})
}
