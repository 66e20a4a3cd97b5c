package find

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
)

// A place is a row of the table: a path at which a value is a schedule of some system.
type place struct {
	in    format
	mark  string                // a text that the document has; a | parts alternatives
	file  func() *regexp.Regexp // if set, matches the file's absolute path
	named bool                  // only in a file that the user names

	// path has the names that lead to the value, from the outside in; it may start at
	// any depth, and passes through lists. Each step is one of:
	//
	//	schedule     a key; * is any, and 0 is a call's first argument
	//	AddFunc()    a call, by the end of its dotted name, in any letter case
	//	kind=CronJob a test of the map that holds the next step; the value is a pattern for path.Match
	//
	// A | parts the alternatives of a key, a call or a value.
	path string
	when func(*tree.Node) bool // a further test of the value

	system string // empty for Unknown
	zone   string // the key beside the value that gives its zone; an unknown system may have any
	host   Host
	Reading
	loose bool // other things stand here too, so a value counts only if it has a schedule's shape

	// compose makes the text, where the value has it in separate fields.
	compose func(*evaluation, *tree.Node) (string, bool)
	// check adds what else the place says of the schedule, and any findings of its own.
	check func(*evaluation, *tree.Node, *Entry)

	marks        []string
	marksSayCron bool // so a text without that word has none of them
	steps        []step
}

type step struct {
	names  []string
	isCall bool
	tested []string // the keys to the value that names are patterns for
}

func compile(rows []*place) []*place {
	for _, p := range rows {
		p.marks = strings.Split(p.mark, "|")
		p.marksSayCron = strings.Count(strings.ToLower(p.mark), "cron") >= len(p.marks)
		for word := range strings.FieldsSeq(p.path) {
			var s step
			if key, value, isTest := strings.Cut(word, "="); isTest {
				s.tested, word = strings.Split(key, "."), value
			}
			word, s.isCall = strings.CutSuffix(word, "()")
			if s.isCall {
				word = callName(word)
			}
			s.names = strings.Split(word, "|")
			p.steps = append(p.steps, s)
		}
	}
	return rows
}

// callName is the same for Schedule.cron and Schedule_Cron, as CDK has it in Go.
func callName(name string) string {
	return strings.ToLower(callDots.Replace(name[max(0, len(name)-100):]))
}

var callDots = strings.NewReplacer("_", ".", "::", ".", "@", ".")

// appliesTo reports whether the row can match in a text of a file.
func (p *place) appliesTo(c *candidate, text string, f format) bool {
	return p.in&f != 0 && (c.named || !p.named) && (p.file == nil || p.file().MatchString(c.absolute)) && containsAny(text, p.marks...)
}

func placesIn(c *candidate, text string, f format) (rows []*place) {
	for _, p := range places {
		if p.appliesTo(c, text, f) {
			rows = append(rows, p)
		}
	}
	return rows
}

// holds reports whether a value stands at the place.
func (p *place) holds(value *tree.Node) bool {
	n := value
	for _, s := range slices.Backward(p.steps) {
		switch {
		case n == nil:
			return false
		case s.tested != nil:
			tested := n.Get(s.tested...)
			if tested == nil || !slices.ContainsFunc(s.names, func(pattern string) bool { return matches(pattern, tested.Scalar()) }) {
				return false
			}
		case s.isCall:
			if n.Kind != tree.Call || !s.isCallOf(n) {
				return false
			}
		default:
			for n != value && n.Key == "" && n.Parent != nil && n.Parent.Kind != tree.Call {
				n = n.Parent
			}
			key := n.Key
			if key == "" && n.Parent != nil && n.Parent.Kind == tree.Call {
				key = strconv.Itoa(n.Index)
			}
			if key == "" || s.names[0] != "*" && !slices.Contains(s.names, key) {
				return false
			}
			n = n.Parent
		}
	}
	return p.when == nil || p.when(value)
}

func (s step) isCallOf(call *tree.Node) bool {
	return slices.ContainsFunc(s.names, func(end string) bool {
		// The last letter rules out most calls at once.
		return len(call.Text) >= len(end) && call.Text[len(call.Text)-1]|0x20 == end[len(end)-1] && strings.HasSuffix("."+callName(call.Text), "."+end)
	})
}
