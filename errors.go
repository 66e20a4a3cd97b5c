package cronexpr

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/check"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/hint"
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
	key := r.hashKey
	for _, note := range hint.Explain(hint.Failure{
		Source: r.source, Rules: r.rules, Faults: r.faults,
		Parses: func(d uint8, text string) bool {
			var other reader
			other.read(Parser{Dialect: Dialect(d), HashKey: key}, text)
			return other.faults == nil
		},
	}) {
		errs = append(errs, (*SyntaxError)(&note))
	}
	return errs
}

// A Finding is something valid in an expression that is probably not meant.
type Finding struct {
	// Code names the kind of finding, and is stable between releases: never,
	// wildcard, uneven-step, short-month, both-days, weekday-number,
	// debian-kubernetes, weekday-l, skipped-time or repeated-time.
	Code string

	// The rest are as in a [SyntaxError].
	Field   string
	Offset  int
	Excerpt string
	Reason  string
	Hint    string
}

// Check reads text as [Parser.Parse] does and returns what is probably not meant
// in it, in the order of the text. Ordinary expressions have no findings. Clock
// changes are checked for a year from now, in the bound zone, else in now's.
// H needs no key here; without one, nothing is found that depends on its value.
//
// If text is not valid, the error joins a [*SyntaxError] for each bad field.
func (p Parser) Check(text string, now time.Time) (findings []Finding, err error) {
	keyless := p.HashKey == ""
	p.HashKey = cmp.Or(p.HashKey, "any")
	r := reader{keepItems: true}
	if r.read(p, text); r.faults != nil {
		return nil, errors.Join(r.errors()...)
	}
	e := r.out
	for _, note := range check.All(&check.Subject{
		Source: r.source, Rules: e.dialect.rules(), Sets: e.fields.Sets,
		Now: now.In(e.zoneFor(now)), Fires: e, Walls: e.In(time.UTC), Guessed: keyless && e.hashed != 0,
		DayMask:   dayMask,
		Compile:   func(rules *dialect.Rules, items []syntax.Item) syntax.Sets { return compile(rules, p.HashKey, items) },
		SameWalls: func(a, b syntax.Sets) bool { return sameWalls(&a, &b) },
	}) {
		findings = append(findings, Finding(note))
	}
	return findings, nil
}
