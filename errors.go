package cronexpr

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/hint"
	"github.com/cronexpr/cronexpr/internal/lint"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A SyntaxError says where an expression is wrong, why, and how to mend it.
type SyntaxError struct {
	// Code names the kind of error, such as "out-of-range" or "unknown-zone", and
	// is stable between releases. docs/syntax.md lists them.
	Code    string
	Field   string // such as "hour" or "day of month"; empty if no one field is at fault
	Offset  int    // in bytes from the start of the text
	Excerpt string // the text at fault, cut short if long; empty if something is missing
	Reason  string
	Hint    string // for whoever wrote the text: it names nothing of Go
}

// goRemedies says, by code, how a Go program follows a hint.
var goRemedies = map[string]string{
	"ambiguous-weekday": " (in Go, set Parser.Dialect)",
	"bare-eventbridge":  " (in Go, set Parser.Dialect)",
	"wrong-dialect":     " (in Go, set Parser.Dialect)",
	"needs-hash-key":    " (in Go, set Parser.HashKey)",
	"interval":          " (in Go, runner.ParseTrigger reads intervals)",
	"off":               " (in Go, runner.ParseTrigger reads it)",
	"large-step":        " (in Go, use runner.FixedRate or runner.ParseTrigger)",
	"no-zone-database":  ` (in Go, import _ "time/tzdata")`,
}

// Error gives all of e but its code, and how to follow the hint in Go.
func (e *SyntaxError) Error() string {
	var b strings.Builder
	b.WriteString("cronexpr: ")
	if e.Field != "" {
		b.WriteString(e.Field + " ")
	}
	if e.Excerpt != "" {
		fmt.Fprintf(&b, "%q ", e.Excerpt)
	}
	fmt.Fprintf(&b, "at byte %d: %s", e.Offset, e.Reason)
	if e.Hint != "" {
		b.WriteString("; " + e.Hint)
	}
	return b.String() + goRemedies[e.Code]
}

// errors words the faults of a failed parse.
func (r *reader) errors() (errs []error) {
	key, named := r.hashKey, r.out.dialect
	if !named.isKnown() {
		named = 0
	}
	word := r.wording
	if word == nil {
		word = hint.Frame
	}
	for _, note := range word(hint.Failure{
		Source: r.source, Rules: cmp.Or(r.rules, named.rules()), Faults: r.faults,
		Parses: func(d uint8, text string) bool {
			var other reader
			other.read(Parser{Dialect: Dialect(d), HashKey: key}, text)
			return other.faults == nil
		},
		Convert: func(text string) (from, converted string) {
			var other reader
			other.read(Parser{HashKey: key}, text)
			if other.faults != nil {
				return "", ""
			}
			converted, _ = other.out.Format(named)
			return other.out.dialect.String(), converted
		},
	}) {
		err := SyntaxError(r.finding(note))
		errs = append(errs, &err)
	}
	return errs
}

// A Finding is something valid in an expression that is probably not meant, or
// that the named dialect's system will not run as this package would.
type Finding struct {
	// Code names the kind of finding, and is stable between releases.
	//
	// Under a named dialect, two are errors: refused, if the system refuses the
	// text, and misread, if it takes it and fires at other times. A bug of its own
	// that loses or adds the odd run is system-bug, and a form that its vendor
	// says nothing of is undocumented. A form that goes wrong only in an older
	// version, or in rare circumstances, is a caveat.
	//
	// The others are never, wildcard, uneven-step, short-month, both-days,
	// weekday-number, debian-kubernetes, weekday-l, stray-comma, skipped-time and
	// repeated-time.
	Code string

	// The rest are as in a [SyntaxError].
	Field   string
	Offset  int
	Excerpt string
	Reason  string
	Hint    string
}

func (r *reader) finding(n syntax.Note) Finding {
	return Finding{n.Code, n.Field.String(), int(n.At.Start), syntax.Excerpt(r.source.At(n.At)), n.Reason, n.Hint}
}

// Check reads text as [Parser.Parse] does and returns what is probably not meant
// in it, in the order of the text. Ordinary expressions have no findings. Clock
// changes are checked for a year from now, in the bound zone, else in now's.
// H needs no key here; without one, nothing is found that depends on its value.
//
// Under a named dialect Check speaks for the real system. So it also passes what
// is valid there and Parse refuses, such as "@every 1h" in Kubernetes.
//
// If text is not valid, the error joins a [*SyntaxError] for each bad field.
func (p Parser) Check(text string, now time.Time) (findings []Finding, err error) {
	keyless := p.HashKey == ""
	p.HashKey = cmp.Or(p.HashKey, "any")
	r := p.readItems(text)
	var notes []syntax.Note
	valid := r.faults == nil
	if e := r.out; valid {
		notes = lint.All(&lint.Subject{
			Text: dialect.Text{Source: r.source, Sets: e.fields.Sets}, System: e.dialect.system(p.HashKey),
			Now: now.In(e.zoneFor(now)), Bound: e, Walls: e.In(time.UTC), Guessed: keyless && e.hashed != 0,
		})
	} else if r.rules != nil {
		notes, valid = p.Dialect.rules().JudgeTrigger(&r.source)
	}
	if !valid {
		return nil, errors.Join(r.errors()...)
	}
	for _, note := range notes {
		findings = append(findings, r.finding(note))
	}
	return findings, nil
}

// readItems reads text for a check, which wants each item.
func (p Parser) readItems(text string) *reader {
	r := &reader{keepItems: true}
	r.read(p, text)
	return r
}

// system lends the engine to the packages that judge and write text in d.
func (d Dialect) system(hashKey string) *dialect.System {
	return &dialect.System{
		Rules: d.rules(), DayMask: dayMask,
		Read: func(text string) (dialect.Text, bool) {
			r := Parser{Dialect: d, HashKey: hashKey}.readItems(text)
			return dialect.Text{Source: r.source, Sets: r.out.fields.Sets}, r.faults == nil
		},
		Compile:   func(rules *dialect.Rules, items []syntax.Item) syntax.Sets { return compile(rules, hashKey, items) },
		SameWalls: func(a, b syntax.Sets) bool { return sameWalls(&a, &b) },
	}
}
