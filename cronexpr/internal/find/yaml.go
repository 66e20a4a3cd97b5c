package find

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// maxDocument bounds the bytes of one YAML document, whose tree can take a hundred
// times as many. Kubernetes and CloudFormation take smaller ones still.
const maxDocument = 2 << 20

var errTooLarge = fmt.Errorf("the document is larger than %d MiB", maxDocument>>20)

// A document is one YAML or JSON document of a file. Its aliases stay pointers
// and are never expanded.
type document struct {
	*file
	source string
	start  int // in the file, in bytes
	above  int // lines
}

// documents splits a file at its markers, so that only the documents of interest
// are parsed, and a broken one hides no other.
func (f *file) documents() iter.Seq[document] {
	return func(yield func(document) bool) {
		d := document{file: f}
		offset, lines := 0, 0
		for line := range strings.Lines(f.text) {
			if rest, ok := strings.CutPrefix(line, "---"); ok && offset > 0 && (rest == "" || rest[0] <= ' ') {
				if d.source = f.text[d.start:offset]; !yield(d) {
					return
				}
				d.start, d.above = offset, lines
			}
			offset, lines = offset+len(line), lines+1
		}
		d.source = f.text[d.start:]
		yield(d)
	}
}

// The parser would count these as line ends, which no editor does.
var oddLineEnds = strings.NewReplacer("\u0085", " ", "\u2028", " ", "\u2029", " ")

// JSON writes an emoji as two escapes that YAML does not have.
var surrogate = regexp.MustCompile(`\\u[dD][89a-fA-F][[:xdigit:]]{2}`)

func (d document) parse() (*yaml.Node, error) {
	if len(d.source) > maxDocument {
		return nil, errTooLarge
	}
	var root yaml.Node
	err := yaml.Unmarshal(surrogate.ReplaceAllLiteral([]byte(oddLineEnds.Replace(d.source)), []byte(`\ufffd`)), &root)
	if err != nil || len(root.Content) == 0 {
		return nil, err
	}
	return root.Content[0], nil
}

var unquotedSchedule = regexp.MustCompile(`[:-]\s+(\*[^\w]|@)`)

// report tells of an error from parse.
func (d document) report(err error) {
	at, reason, hint := d.line(d.above+1), "cannot be read: "+err.Error(), ""
	if bad := (*yaml.LoadError)(nil); errors.As(err, &bad) {
		at, reason = d.position(max(bad.Mark.Line, 1), bad.Mark.Column), "cannot be parsed: "+bad.Message
		if unquotedSchedule.MatchString(at.Source) {
			hint = "quote a value that starts with * or @"
		}
	}
	d.add(unreadable(at, reason, hint))
}

// root parses the document. It is nil if that is empty, or broken and reported.
func (d document) root() *yaml.Node {
	root, err := d.parse()
	if err != nil {
		d.report(err)
	}
	return root
}

func (d document) position(line, column int) Place {
	p := d.line(d.above + line)
	for ; column > 1 && p.Offset < len(p.Source); column-- {
		_, size := utf8.DecodeRuneInString(p.Source[p.Offset:])
		p.Offset += size
	}
	return p
}

func (d document) placeOf(n *yaml.Node) Place { return d.position(n.Line, n.Column) }

// value returns a scalar at the place where it is used. A nil n gives no text.
func (d document) value(n *yaml.Node) Value {
	if n == nil {
		return Value{}
	}
	if n.Kind == yaml.AliasNode {
		return resolvedValue(d.placeOf(n), "*"+n.Value, text(n), true)
	}
	return newValue(d.placeOf(n), text(n))
}

func target(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func is(n *yaml.Node, kind yaml.Kind) bool { return n != nil && target(n).Kind == kind }

// text is empty for null, and for all but scalars.
func text(n *yaml.Node) string {
	if !is(n, yaml.ScalarNode) || target(n).Tag == "!!null" {
		return ""
	}
	return target(n).Value[:min(len(target(n).Value), maxText)]
}

// items returns a sequence's items, or else n alone.
func (d document) items(n *yaml.Node) []*yaml.Node {
	switch {
	case n == nil || !d.spend(len(target(n).Content)):
		return nil
	case is(n, yaml.SequenceNode):
		return target(n).Content
	}
	return []*yaml.Node{n}
}

// pairs yields the keys and values that a mapping has of its own.
func (d document) pairs(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if !is(n, yaml.MappingNode) {
			return
		}
		content := target(n).Content
		if !d.spend(1 + len(content)/64) {
			return
		}
		for i := 0; i+1 < len(content) && yield(content[i].Value, content[i+1]); {
			i += 2
		}
	}
}

// get follows keys through mappings and their merges, to nil if one is missing.
func (d document) get(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		n = d.member(n, key, maxDepth)
	}
	return n
}

func (d document) member(n *yaml.Node, key string, depth int) (found *yaml.Node) {
	var merged *yaml.Node
	for name, value := range d.pairs(n) {
		switch name {
		case key:
			found = value // the last of twins wins
		case "<<":
			merged = value
		}
	}
	for _, base := range d.items(merged) {
		if found == nil && depth > 0 {
			found = d.member(base, key, depth-1)
		}
	}
	return found
}

// first returns the value of the first of the keys that a mapping has.
func (d document) first(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if value := d.get(n, key); value != nil {
			return value
		}
	}
	return nil
}

// A branch is a node with the way to it.
type branch struct {
	*yaml.Node
	key string // empty for an item of a sequence
	up  *branch
}

// visit calls enter for each node as it is written, and goes into it if told to.
func (b *branch) visit(enter func(*branch) bool) {
	if b.Node == nil || !enter(b) {
		return
	}
	for i, child := range b.Content {
		if b.Kind != yaml.MappingNode {
			(&branch{child, "", b}).visit(enter)
		} else if i%2 == 1 {
			(&branch{child, b.Content[i-1].Value, b}).visit(enter)
		}
	}
}
