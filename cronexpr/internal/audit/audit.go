// Package audit gives a schedule that was found the verdict of its system.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/runner"
)

// A Judge holds what the user has said.
type Judge struct {
	HashKey string
	Machine *time.Location // for a system that goes by its machine's zone; nil for Start's own
	// Start says whence to look for clock changes and gaps in a zone, which may be nil.
	Start  func(*time.Location) time.Time
	MinGap time.Duration
	Ignore []string // codes

	lastZoneFault find.Place
	gaps          map[string]time.Duration // by the text form
}

// A Verdict sums up a schedule's problems.
type Verdict string

// The verdicts.
const (
	OK         Verdict = "ok"
	Warning    Verdict = "warning"
	Error      Verdict = "error"
	Unresolved Verdict = "unresolved"
)

// A Result is an entry with all of its problems, less those that are silenced.
type Result struct {
	find.Entry
	Verdict  Verdict
	Dialect  cronexpr.Dialect
	Location *time.Location // nil if the zone is wrong or unresolved
	// Expression is when the system starts the job, bound to Location. It is zero
	// if that is not known.
	Expression cronexpr.Expression
	Interval   time.Duration // of a fixed rate
}

// Entry judges what was found in a file. One with no System has only its problems sifted.
func (j *Judge) Entry(e find.Entry) Result {
	r := Result{Entry: e}
	if e.System != "" {
		j.schedule(&r)
	}
	r.Problems = slices.DeleteFunc(r.Problems, func(p find.Problem) bool {
		return slices.Contains(j.Ignore, p.Code) || silences(p.Place, p.Code) || silences(e.Schedule.Place, p.Code)
	})
	switch {
	case hasError(r.Problems):
		r.Verdict = Error
	case e.Schedule.Unresolved:
		r.Verdict = Unresolved
	case len(r.Problems) > 0:
		r.Verdict = Warning
	default:
		r.Verdict = OK
	}
	// One wrong zone can stand for many schedules, and is told once.
	if len(r.Problems) > 0 && r.Problems[0].Field == zoneField {
		fault := r.Problems[0].Place
		if fault == j.lastZoneFault {
			r.Problems = r.Problems[1:]
		}
		j.lastZoneFault = fault
	}
	return r
}

// IsError reports whether a finding says that the system will not run a schedule as it is written.
func IsError(f cronexpr.Finding) bool { return f.Code == "refused" || f.Code == "misread" }

func hasError(problems []find.Problem) bool {
	return slices.ContainsFunc(problems, func(p find.Problem) bool { return !p.Warning })
}

func (j *Judge) schedule(r *Result) {
	if err := r.Dialect.UnmarshalText([]byte(r.System)); err != nil {
		panic(err) // every system is a dialect
	}
	inFile := slices.Concat(r.Problems, zoneAsCommand(r.Entry))
	r.Location, r.Problems = j.zone(r.Entry)
	if r.Schedule.Unresolved {
		r.Problems = append(r.Problems, inFile...)
		return
	}

	text := cmp.Or(r.Plain, r.Schedule.Text)
	parser := cronexpr.Parser{Dialect: r.Dialect, Location: cmp.Or(r.Location, time.UTC), HashKey: cmp.Or(j.HashKey, anyKey)}
	e, err := parser.Parse(text)
	if err == nil && (r.Location != nil || e.Location() != parser.Location) {
		r.Location = e.Location()
	}
	if syntax := (*cronexpr.SyntaxError)(nil); errors.As(err, &syntax) && syntax.Code == "interval" {
		trigger, _ := runner.ParseTrigger(text) // Check says whether the system takes it
		r.Interval = trigger.Rate()
	}
	start := j.Start(cmp.Or(e.Location(), parser.Location))
	r.Dialect, parser.HashKey = cmp.Or(r.Dialect, e.Dialect()), j.HashKey
	if j.Machine == nil && r.Zone.Text == "" { // Check says more of a zone that somebody chose
		parser.Location = nil
	}
	findings, err := parser.Check(text, start)

	problems := SyntaxProblems(r.Schedule, err)
	for _, f := range findings {
		p := place(r.Schedule, f)
		p.Warning = !IsError(f)
		problems = append(problems, p)
	}
	// A run that is wrong in any way is not the run that the expression describes.
	if r.Location != nil && !hasError(problems) && !hasError(inFile) {
		r.Expression = e
	}
	for i, p := range problems {
		if r.Service != "" && !p.Warning {
			problems[i].Warning = true
			problems[i].Reason += fmt.Sprintf(" (by EventBridge's rules: %s has its own, which may allow this)", r.Service)
		}
	}
	r.Problems = slices.Concat(r.Problems, problems, j.gap(r, e, start), inFile)
}

// anyKey stands in for a key that was not given, so that H has some value.
const anyKey = "any"

// SyntaxProblems unpacks the error that Parse or Check gave for v's text.
func SyntaxProblems(v find.Value, err error) (problems []find.Problem) {
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs = joined.Unwrap()
	}
	for _, err := range errs {
		if e := (*cronexpr.SyntaxError)(nil); errors.As(err, &e) {
			p := place(v, cronexpr.Finding(*e))
			p.Code, p.Cause = "syntax", e.Code
			problems = append(problems, p)
		}
	}
	return problems
}

// place puts a finding in v's line, or at v's name if its text stands elsewhere.
func place(v find.Value, f cronexpr.Finding) find.Problem {
	p := find.Problem{Place: v.Place, Code: f.Code, Field: f.Field, Excerpt: f.Excerpt, Reason: f.Reason, Hint: f.Hint}
	if offset := min(f.Offset, len(v.Text)); v.Verbatim() {
		p.Offset += offset
	} else {
		p.Within = &find.Place{Source: v.Text, Offset: offset}
	}
	return p
}
