package find

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// maxText is past what the library takes, so that it is the one to refuse.
const maxText = 8 << 10

// An evaluation works out the text of a value, under one choice of the settings
// around its file. What it cannot know for sure, it says that it does not know.
type evaluation struct {
	*search
	*document
	alone bool // no other file is looked at

	layer *reference // the settings of one environment, laid over the usual ones
	item  reference  // of an Ansible loop
	helmChoice

	source reference // the last value that another file gave
	used   []spot    // every string that was read
	asked  []string  // the dotted names that were looked up in the settings
	depth  int
}

// A reference is a node with its document.
type reference struct {
	*document
	node *tree.Node
}

// evaluations yields one evaluation of a value for each choice of settings. n is the
// node at the place, which is the value or holds it.
func (s *search) evaluations(d *document, n, value *tree.Node) iter.Seq[*evaluation] {
	return func(yield func(*evaluation) bool) {
		for layers, i := []*reference{nil}, 0; i < len(layers); i++ {
			ev := evaluation{search: s, document: d, layer: layers[i]}
			choices, items := ev.helmChoices(value), ev.loopItems(n)
			for _, choice := range choices {
				for _, item := range items {
					next := ev
					next.helmChoice, next.item, next.asked = choice, item, nil
					if !s.spend(1) || !yield(&next) {
						return
					}
					ev.asked = append(ev.asked, next.asked...)
				}
			}
			// A layer that sets none of the names that the base was asked for changes nothing.
			if i == 0 && ev.asked != nil {
				layers = append(layers, s.settingsOf(d.file).layersWith(ev.asked)...)
			}
		}
	}
}

// alternatives returns the values that n stands for: the items of a list, and both
// sides of a condition.
func (ev *evaluation) alternatives(n *tree.Node, depth int) (values []*tree.Node) {
	if depth == 0 || !ev.spend(1) {
		return nil
	}
	target := n.Target()
	if n.Kind == tree.Name && n.Anchor == nil {
		if r := ev.definition(ev.document, n); r.node != nil && r.document == ev.document {
			target = r.node
		}
	}
	var choices []*tree.Node
	switch function, argument := intrinsic(target); {
	case function == "If":
		choices = argument.Items()[min(1, len(argument.Items())):]
	case function == "Ref" && argument.Scalar() == "AWS::NoValue", n.Is(tree.Null), function == "" && n.Is(tree.Map):
	case target.Kind == tree.List || target.Kind == tree.Choice:
		choices = target.Children
	default:
		return []*tree.Node{n}
	}
	for _, choice := range choices {
		values = append(values, ev.alternatives(choice, depth-1)...)
	}
	return values
}

// home returns where the schedule at n is listed: where its text is written if that is
// in another file, and else where it is used.
func (ev *evaluation) home(n *tree.Node) reference {
	if ev.source.document != nil {
		return ev.source
	}
	return reference{ev.document, n}
}

// value returns the text that n was evaluated to, at its place.
func (ev *evaluation) value(n *tree.Node, text string, known bool) Value {
	written := ev.written(n)
	if !known {
		return Value{Place: ev.at(n), Text: written, Unresolved: true}
	}
	home := ev.home(n)
	v := newValue(home.at(home.node), text)
	if home.node.Kind != tree.String && home.node.Kind != tree.Line || home.node.Text != text {
		v.Written = home.written(home.node)
	}
	return v
}

// beside evaluates another value, such as the zone, under the same settings. A nil n,
// or a name that is not set, gives no text.
func (ev *evaluation) beside(n *tree.Node) Value {
	if n == nil {
		return Value{}
	}
	other := *ev
	other.source, other.used = reference{}, nil
	text, known := other.text(ev.document, n)
	return other.value(n, text, known && !placeholder().MatchString(text))
}

func (d *document) asWritten(n *tree.Node) Value { return newValue(d.at(n), d.written(n)) }

func (d *document) written(n *tree.Node) string {
	if function, argument := intrinsic(n); function != "" && d.format&inData != 0 && n.Kind != tree.Name {
		return strings.TrimSpace("!" + function + " " + syntax.Shorten(argument.Scalar(), maxShape))
	}
	switch {
	case n.Kind == tree.String || n.Kind == tree.Bare:
		return n.Text[:min(len(n.Text), maxText)]
	case n.Kind == tree.Join && n.Start > 0 && n.Children[0].Kind == tree.String && n.Children[0].End > n.Start:
		return d.text[n.Start-1 : min(n.End+1, n.Start+maxShape, len(d.text))] // a sum of strings, with their quotes
	}
	return d.text[n.Start:max(n.Start, min(n.End, n.Start+maxShape))]
}

// text returns the value of a node of a document.
func (ev *evaluation) text(d *document, n *tree.Node) (text string, known bool) {
	if n == nil || ev.depth == tree.MaxDepth || !ev.spend(1+len(n.Text)/256) {
		return "", false
	}
	ev.depth++
	defer func() { ev.depth-- }()

	n = n.Target()
	if function, argument := intrinsic(n); function != "" && d.format&inData != 0 {
		return ev.intrinsic(d, function, argument)
	}
	switch n.Kind {
	case tree.Null:
		return "", true
	case tree.Bare, tree.Line:
		return n.Text, true
	case tree.String:
		ev.used = append(ev.used, d.spot(n))
		return ev.fill(d, n, func(name string) (string, bool) { return ev.variable(d, name) })
	case tree.Name:
		r := ev.definition(d, n)
		if text := libraryConstant(n.Text); r.node == nil && text != "" {
			return text, true
		}
		return ev.follow(r)
	case tree.Join:
		ev.used = append(ev.used, d.spot(n))
		text, known = ev.join(d, n.Children, "")
		if !known || !strings.Contains(text, "${") { // a Spring placeholder may be written in pieces
			return text, known
		}
		return ev.expand(text, func(name string) (string, bool) { return ev.variable(d, name) })
	case tree.Call:
		if len(n.Children) == 1 && slices.Contains([]string{"jsii.String", "jsii.Number", "aws.String", "tostring", "trimspace", "str"}, n.Text) {
			return ev.text(d, n.Children[0])
		}
	}
	return "", false
}

// follow returns the value that a name was found to stand for.
func (ev *evaluation) follow(r reference) (string, bool) {
	if r.node == nil {
		return "", false
	}
	text, known := ev.text(r.document, r.node)
	inLayer := func(r reference) bool { return ev.layer != nil && r.document != nil && r.file == ev.layer.file }
	if isWritten := r.node.Is(tree.String) || r.node.Is(tree.Bare) || r.node.Is(tree.Join); known && text != "" && isWritten &&
		r.file.absolute != ev.file.absolute && (ev.source.document == nil || inLayer(r) && !inLayer(ev.source)) {
		ev.source = r
	}
	return text, known
}

// join knows the whole only if every name in it has a text.
func (ev *evaluation) join(d *document, parts []*tree.Node, separator string) (string, bool) {
	var joined strings.Builder
	for i, n := range parts {
		part, known := n.Text, true
		if n.Kind != tree.String || d.format&inData != 0 {
			part, known = ev.text(d, n)
		} else {
			ev.used = append(ev.used, d.spot(n))
		}
		if !known || part == "" && !n.Is(tree.String) || joined.Len()+len(part)+len(separator) > maxText || !ev.spend(1) {
			return "", false
		}
		if i > 0 {
			joined.WriteString(separator)
		}
		joined.WriteString(part)
	}
	return joined.String(), true
}

// fill returns a string with its template actions and its ${...} filled in.
func (ev *evaluation) fill(d *document, n *tree.Node, variable func(string) (string, bool)) (string, bool) {
	if len(n.Text) > maxText {
		return n.Text[:maxText], true
	}
	var filled strings.Builder
	done := 0
	for start, end := range tree.Actions(n.Text) {
		value, known := ev.action(d, n, start, end)
		if !known || value == "" && end-start < len(n.Text) || filled.Len() > maxText {
			return "", false
		}
		filled.WriteString(n.Text[done:start] + value)
		done = end
	}
	return ev.expand(filled.String()+n.Text[done:], variable)
}

// action returns what the action between two offsets of a string writes.
func (ev *evaluation) action(d *document, n *tree.Node, start, end int) (string, bool) {
	if !ev.alone && d == ev.document && ev.settingsOf(d.file).chart != "" {
		return ev.helmAction(d.offset(n.Start+start), d.offset(n.Start+end))
	}
	return ev.jinjaAction(n.Text[start:end])
}

// expand fills in each ${...} of text, inner ones first. variable gets an inner one
// that is not known as it stands.
func (ev *evaluation) expand(text string, variable func(string) (string, bool)) (string, bool) {
	for end := len(text); ; {
		start := strings.LastIndex(text[:end], "${")
		if start < 0 {
			return text, !strings.Contains(text, "${")
		}
		end = start
		length := closingBrace(text[start+1:]) + 1
		if length == 0 || len(text) > maxText || !ev.spend(1+len(text)/64) {
			return "", false
		}
		if value, known := variable(text[start+2 : start+length]); known && (value != "" || length+1 == len(text)) {
			text = text[:start] + value + text[start+length+1:]
		}
	}
}

// closingBrace returns the index of the brace that matches the first byte, or -1.
func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

var (
	serverlessSource  = syntax.Pattern(`^\s*(self|opt|env|param|ssm|cf|s3|sls|aws|file\([^)]*\))[:(]`)
	serverlessDefault = syntax.Pattern(`,\s*(?:'([^']*)'|"([^"]*)"|(\d+))\s*$`)
	dashAndLetter     = syntax.Pattern(`-[a-z]`)
)

// variable resolves the inside of a ${...}, as serverless, Spring, OpenShift or a shell would.
func (ev *evaluation) variable(d *document, inside string) (string, bool) {
	if serverlessSource().MatchString(inside) {
		source, _, _ := strings.Cut(inside, ",")
		if keys, ok := strings.CutPrefix(strings.TrimSpace(source), "self:"); ok {
			if n := d.Root.Get(strings.Split(keys, ".")...); n != nil {
				return ev.text(d, n)
			}
		}
		m := serverlessDefault().FindStringSubmatch(inside)
		if m == nil {
			return "", false
		}
		return m[1] + m[2] + m[3], true
	}

	name, fallback, hasFallback := strings.Cut(inside, ":")
	if ev.format&inJVM != 0 {
		// Spring Boot finds a name in words with dashes under its other spellings too.
		camel := dashAndLetter().ReplaceAllStringFunc(name, func(two string) string { return strings.ToUpper(two[1:]) })
		for _, spelling := range slices.Compact([]string{name, camel, strings.ReplaceAll(name, "-", "_")}) {
			if r := ev.setting(spelling); r.node != nil {
				return ev.follow(r)
			}
		}
		return fallback, hasFallback
	}
	for _, parameter := range d.Root.Get("parameters").Items() {
		if !ev.spend(1) || parameter.Get("name").Scalar() == name && parameter.Get("value") != nil {
			return ev.text(d, parameter.Get("value"))
		}
	}
	if len(fallback) > 1 && (fallback[0] == '-' || fallback[0] == '=') {
		fallback = strings.Trim(fallback[1:], `"'`)
	}
	return fallback, hasFallback && !strings.HasPrefix(fallback, "?")
}

// jinjaValue matches an action that writes a variable, or else its default, unchanged.
var jinjaValue = syntax.Pattern(`^\{\{-?\s*([\w.]+)\s*(?:\|\s*(?:d|default)[( ]\s*(?:'([^']*)'|"([^"]*)"|(\d+))(?:,\s*[Tt]rue)?\s*\)?\s*)?(?:\|\s*(?:quote|string|int|to_json)\s*)*-?\}\}$`)

var subscript = syntax.Pattern(`\[['"](\w+)['"]\]`)

func (ev *evaluation) jinjaAction(action string) (string, bool) {
	m := jinjaValue().FindStringSubmatch(subscript().ReplaceAllString(action, ".$1"))
	if m == nil {
		return "", false
	}
	r := ev.setting(m[1])
	if keys := strings.Split(m[1], "."); keys[0] == "item" {
		if ev.item.node == nil {
			return "", false
		}
		r = reference{ev.item.document, ev.item.node.Get(keys[1:]...)}
	}
	if r.node != nil {
		return ev.follow(r)
	}
	fallback := cmp.Or(m[2], m[3], m[4])
	return fallback, fallback != ""
}
