package tree

import "strings"

// actionByte replaces each byte of a template's action while an outline is read.
const actionByte = "\x00"

// Outline reads YAML by its indentation alone, as one must read a template, which
// is not YAML until it is filled in. Both branches of a condition are in the tree.
// A string keeps its actions as they are written.
func Outline(text string) Document {
	o := outline{text: text, masked: Mask(text, actionByte[0])}
	root := &Node{Kind: Null}
	o.open = []level{{root, -1}}
	d := Document{Root: root, Template: o.masked != text}
	for o.at < len(text) && d.Fault == nil {
		start := o.at
		o.line()
		if o.nodes > maxNodes || len(o.open) > MaxDepth {
			d.Fault = &Fault{Offset: start, Reason: "it has too many values, or nests too deeply", Partial: true}
		}
	}
	return d
}

type outline struct {
	text, masked string
	at           int     // the start of the next line
	open         []level // the values that may yet get children, the innermost last
	nodes        int
}

type level struct {
	*Node
	indent int
}

// holdsText reports whether the value is a string, which no line after it can make a map.
// One that begins with an action does not count: that may be a condition around such lines.
func (l level) holdsText() bool {
	return l.Kind == String && !strings.HasPrefix(l.Text, "{{") && !strings.HasPrefix(l.Text, "{%")
}

func (o *outline) line() {
	start, end := o.at, lineEnd(o.masked, o.at)
	o.at = min(end+1, len(o.text))
	line := o.masked[start:end]
	indent := len(line) - len(strings.TrimLeft(line, " "))
	at := end - len(strings.TrimLeft(line, " \t"+actionByte)) // an action before a key is a condition around it
	if at == end || o.masked[at] == '#' || strings.HasPrefix(line, "---") {
		return
	}
	if o.masked[at] == ':' { // unless a colon follows: then the action is the key
		at = start + indent
	}

	var n *Node
	for (strings.HasPrefix(o.masked[at:end], "- ") || o.masked[at:end] == "-") && len(o.open) <= MaxDepth {
		n = o.child(List, indent+1, at) // YAML lets a dash have its key's indentation, so count it as deeper
		next := end - len(strings.TrimLeft(o.masked[at+1:end], " "))
		at, indent = next, indent+next-at
	}
	if length := keyLength(o.masked[at:end]); length > 0 {
		n = o.child(Map, indent, at+length)
		n.Key = strings.Trim(o.text[at:at+length], `"' `)
		at += length + 1
	}
	if n != nil {
		o.value(n, at, end)
	} else if last := o.open[len(o.open)-1]; last.Kind == Null && last.Parent != nil && indent > last.indent {
		o.value(last.Node, at, end) // on the line after its key
	}
}

// keyLength returns the offset of the colon that ends a line's key, or 0.
func keyLength(line string) int {
	if line == "" || line[0] == '[' || line[0] == '{' {
		return 0
	}
	from := 0
	if line[0] == '"' || line[0] == '\'' {
		from = after(line, 1, line[:1])
	}
	for i := from; i < len(line) && !strings.HasPrefix(line[i:], " #"); i++ {
		if line[i] == ':' && (i+1 == len(line) || line[i+1] == ' ' || line[i+1] == '\t' || line[i+1] == actionByte[0]) {
			return i
		}
	}
	return 0
}

// child adds a value to the map or list that is open at an indentation.
func (o *outline) child(parentKind Kind, indent, offset int) *Node {
	for o.open[len(o.open)-1].indent >= indent || o.open[len(o.open)-1].holdsText() {
		o.open = o.open[:len(o.open)-1]
	}
	parent := o.open[len(o.open)-1]
	n := &Node{Kind: Null, Start: offset, End: offset}
	parent.Kind = parentKind
	parent.add(n)
	o.open = append(o.open, level{n, indent})
	o.nodes++
	return n
}

// value reads what follows a key or a dash.
func (o *outline) value(n *Node, start, end int) {
	written := strings.TrimLeft(o.masked[start:end], " \t")
	if strings.HasPrefix(written, "&") {
		afterAnchor := strings.TrimLeftFunc(written, func(c rune) bool { return c != ' ' && c != '\t' })
		written = strings.TrimLeft(afterAnchor, " \t")
	}
	start = end - len(written)
	switch {
	case written == "" || written[0] == '#':
		return
	case written[0] == '|' || written[0] == '>':
		o.blockScalar(n)
		return
	case written[0] == '"' || written[0] == '\'':
		written, _, _ = strings.Cut(written[1:], written[:1])
		n.Kind = String
		start++
	default:
		written, _, _ = strings.Cut(written, " #")
		written = strings.TrimRight(written, " \t")
		n.Kind = plainKind(written)
	}
	n.Start, n.End = start, start+len(written)
	n.Text = o.text[n.Start:n.End]
	if n.Kind == Other && len(written) <= maxParsed {
		o.flow(n)
	}
}

// plainKind returns Other for what needs a parser.
func plainKind(written string) Kind {
	switch {
	case written == "null" || written == "~":
		return Null
	case strings.IndexByte("[{!", written[0]) >= 0:
		return Other
	case len(written) > 1 && written[0] == '*' && isAlphanumeric(written[1]) && !strings.Contains(written, " "):
		return Name
	}
	return String
}

// flow gives a value in brackets, or with a tag, to the YAML library.
func (o *outline) flow(n *Node) {
	parsed, fault, _ := parseYAML(strings.ReplaceAll(o.masked[n.Start:n.End], actionByte, "x"))
	if fault != nil {
		return
	}
	for inner := range parsed.All() {
		inner.Start, inner.End = inner.Start+n.Start, inner.End+n.Start
		if inner.Kind == String && inner.End > inner.Start {
			inner.Text = o.text[inner.Start:inner.End]
		}
		o.nodes++
	}
	n.Kind, n.Text = parsed.Kind, parsed.Text
	n.add(parsed.Children...)
}

// blockScalar takes the lines that are indented further than n's key.
func (o *outline) blockScalar(n *Node) {
	n.Kind, n.Start, n.End = String, o.at, o.at
	for indent := o.open[len(o.open)-1].indent; o.at < len(o.text); {
		end := lineEnd(o.masked, o.at)
		line := o.masked[o.at:end]
		deeper := len(line)-len(strings.TrimLeft(line, " ")) > indent
		if !deeper && strings.Trim(line, " "+actionByte) != "" {
			break
		}
		if deeper {
			n.End = end
		}
		o.at = min(end+1, len(o.text))
	}
	n.Text = strings.TrimSpace(o.text[n.Start:n.End])
}
