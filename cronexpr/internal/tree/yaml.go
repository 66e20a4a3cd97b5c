package tree

import (
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// maxParsed bounds the bytes of a document that the YAML library is given, since its
// tree can take a hundred times as many. A larger one is read by its indentation.
const maxParsed = 2 << 20

// Documents splits a YAML file at its markers, and yields each document with its
// offset. So a broken one hides no other.
func Documents(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for at := 0; ; {
			distance := strings.Index(text[at:], "\n---")
			if distance < 0 {
				yield(start, text[start:])
				return
			}
			at += distance + 1
			if after := at + len("---"); after < len(text) && text[after] > ' ' {
				continue
			}
			if !yield(start, text[start:at]) {
				return
			}
			start = at
		}
	}
}

var (
	// The library would count these as line ends, which no editor does. Each replacement
	// has as many bytes, so offsets stay.
	oddLineEnds = map[string]string{"\u0085": "\u00a0", "\u2028": "\u2003", "\u2029": "\u2003"}
	// JSON writes an emoji as two escapes that YAML does not have.
	surrogate = syntax.Pattern(`\\u[dD][89a-fA-F][[:xdigit:]]{2}`)
)

// YAML reads one document. A template, or a document with a fault, is read by its
// indentation. A tag such as !Ref becomes a Call.
func YAML(text string) Document {
	if len(text) > maxParsed {
		if start := strings.TrimLeft(text, "- \n"); strings.HasPrefix(start, `{"`) || strings.HasPrefix(start, "[") {
			return JSON.Read(text)
		}
		return Outline(text)
	}
	root, fault, bareAction := parseYAML(text)
	if fault == nil && !bareAction {
		return Document{Root: root}
	}
	d := Outline(text)
	if !d.Template {
		d.Fault = fault
	}
	return d
}

func parseYAML(text string) (root *Node, fault *Fault, bareAction bool) {
	plain := surrogate().ReplaceAllLiteralString(text, `\ufffd`)
	for odd, blank := range oddLineEnds {
		plain = strings.ReplaceAll(plain, odd, blank)
	}
	var parsed yaml.Node
	err := yaml.Unmarshal([]byte(plain), &parsed)
	c := converter{text: text, line: 1, column: 1, anchors: map[*yaml.Node]*Node{}}
	if bad := (*yaml.LoadError)(nil); errors.As(err, &bad) {
		end := len(strings.TrimRight(text, " \n")) // report what is not closed on the last line that has text
		return nil, &Fault{Offset: min(c.seek(bad.Mark.Line, bad.Mark.Column), end), Reason: bad.Message}, false
	} else if err != nil {
		return nil, &Fault{Reason: err.Error()}, false
	}
	if len(parsed.Content) == 0 {
		return &Node{Kind: Null}, nil, false
	}
	root = c.convert(parsed.Content[0], MaxDepth)
	return root, c.fault, c.bareAction
}

// A converter turns the library's nodes into ours, in the order of the text.
type converter struct {
	text                 string
	line, column, offset int
	anchors              map[*yaml.Node]*Node
	fault                *Fault
	bareAction           bool // YAML takes {{ name }} for a map with a map as its key
}

// seek moves on to a position of the library's, and returns its offset.
func (c *converter) seek(line, column int) int {
	for ; c.line < line && c.offset < len(c.text); c.line++ {
		c.offset, c.column = min(lineEnd(c.text, c.offset)+1, len(c.text)), 1
	}
	for ; c.line == line && c.column < column && c.offset < len(c.text) && c.text[c.offset] != '\n'; c.column++ {
		_, size := utf8.DecodeRuneInString(c.text[c.offset:])
		c.offset += size
	}
	return c.offset
}

func (c *converter) convert(from *yaml.Node, depth int) *Node {
	start := c.seek(from.Line, from.Column)
	n := &Node{Start: start, End: start}
	switch {
	case depth == 0:
		c.fault = &Fault{Offset: start, Reason: "it nests too deeply", Partial: true}
	case from.Kind == yaml.AliasNode:
		n.Kind, n.Text, n.Anchor = Name, "*"+from.Value, c.anchors[from.Alias]
		n.End = min(start+len(n.Text), len(c.text))
	case from.Kind == yaml.ScalarNode:
		c.scalar(n, from)
	case from.Kind == yaml.SequenceNode:
		n.Kind = List
		for _, item := range from.Content {
			n.add(c.convert(item, depth-1))
		}
	case from.Kind == yaml.MappingNode:
		n.Kind = Map
		for i := 0; i+1 < len(from.Content); i += 2 {
			c.bareAction = c.bareAction || from.Content[i].Kind == yaml.MappingNode
			keyStart := c.seek(from.Content[i].Line, from.Content[i].Column)
			value := c.convert(from.Content[i+1], depth-1)
			if value.Kind == Map { // a map has no text of its own, so it points at its key
				value.Start, value.End = keyStart, keyStart
			}
			value.Key = from.Content[i].Value
			n.add(value)
		}
	}
	if name, tagged := strings.CutPrefix(from.Tag, "!"); tagged && name != "" && name[0] != '!' {
		n = (&Node{Kind: Call, Text: name, Start: start, End: start}).add(n)
	}
	if from.Anchor != "" {
		c.anchors[from] = n // only now, so that nothing contains itself
	}
	return n
}

func (c *converter) scalar(n *Node, from *yaml.Node) {
	n.Kind, n.Text = String, from.Value
	switch from.Tag {
	case "!!null":
		n.Kind = Null
	case "!!bool", "!!int", "!!float":
		n.Kind = Bare
	}
	if from.Style&yaml.LiteralStyle != 0 {
		n.Start = min(lineEnd(c.text, n.Start)+1, len(c.text))
		n.End = n.Start
		for range strings.Lines(n.Text) {
			n.End = min(lineEnd(c.text, n.End)+1, len(c.text))
		}
		return
	}
	// A quote, a tag or an anchor may come first. A value with escapes or folded lines
	// differs from what is written, and keeps the library's position.
	const longestLead = 64
	ahead := c.text[n.Start:min(n.Start+longestLead+len(n.Text), len(c.text))]
	if lead := strings.Index(ahead, n.Text); lead >= 0 && !strings.Contains(ahead[:lead], "\n") {
		n.Start += lead
		n.End = n.Start + len(n.Text)
	}
}
