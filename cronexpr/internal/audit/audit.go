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
	Cluster *time.Location // for a CronJob that names no zone; nil for UTC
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
// Its Interval is also set for a text that gives a fixed rate.
type Result struct {
	find.Entry
	Verdict  Verdict
	Dialect  cronexpr.Dialect
	Location *time.Location // nil if the zone is wrong or unresolved
	// Expression is when the system starts the job, bound to Location. It is zero
	// if that is not known.
	Expression cronexpr.Expression

	zoneInText bool
}

// FollowsHost reports whether the schedule runs in the zone of a machine or a
// cluster, since it names none of its own.
func (r *Result) FollowsHost() bool {
	return r.Host != find.Service && r.Zone.Text == "" && !r.Zone.Unresolved && !r.zoneInText
}

// Runs reports whether the system will start the job at all, as far as is known.
func (r *Result) Runs() bool { return !r.Disabled && !r.Dead }

// Entry judges what was found in a file. One with no System has only its problems sifted.
func (j *Judge) Entry(e find.Entry) Result {
	r := Result{Entry: e}
	if e.System != "" {
		j.schedule(&r)
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(p find.Finding) bool {
		return slices.Contains(j.Ignore, p.Code) || silences(p.Place, p.Code) || silences(e.Schedule.Place, p.Code)
	})
	switch {
	case hasError(r.Findings):
		r.Verdict = Error
	case e.Schedule.Unresolved:
		r.Verdict = Unresolved
	case len(r.Findings) > 0:
		r.Verdict = Warning
	default:
		r.Verdict = OK
	}
	// One wrong zone can stand for many schedules, and is told once.
	if len(r.Findings) > 0 && r.Findings[0].Field == zoneField {
		fault := r.Findings[0].Place
		if fault == j.lastZoneFault {
			r.Findings = r.Findings[1:]
		}
		j.lastZoneFault = fault
	}
	return r
}

// IsError reports whether a finding says that the system will not run a schedule as it is written.
func IsError(f cronexpr.Finding) bool { return f.Code == "refused" || f.Code == "misread" }

func hasError(problems []find.Finding) bool {
	return slices.ContainsFunc(problems, func(p find.Finding) bool { return !p.Warning })
}

func (j *Judge) schedule(r *Result) {
	if err := r.Dialect.UnmarshalText([]byte(r.System)); err != nil {
		panic(err) // every system is a dialect
	}
	inFile := slices.Concat(r.Findings, zoneAsCommand(r.Entry))
	r.Location, r.Findings = j.zone(r.Entry)
	if r.Schedule.Unresolved {
		r.Findings = append(r.Findings, inFile...)
		return
	}

	text := cmp.Or(r.Plain, r.Schedule.Text)
	parser := cronexpr.Parser{Dialect: r.Dialect, Location: cmp.Or(r.Location, time.UTC), HashKey: cmp.Or(j.HashKey, anyKey)}
	e, err := parser.Parse(text)
	r.zoneInText = err == nil && e.Location() != parser.Location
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

	problems := SyntaxFindings(r.Schedule, err)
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
	r.Findings = slices.Concat(r.Findings, problems, j.gap(r, e, start), inFile)
}

// anyKey stands in for a key that was not given, so that H has some value.
const anyKey = "any"

// SyntaxFindings unpacks the error that Parse or Check gave for v's text.
func SyntaxFindings(v find.Value, err error) (problems []find.Finding) {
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
func place(v find.Value, f cronexpr.Finding) find.Finding {
	p := find.Finding{Place: v.Place, Code: f.Code, Field: f.Field, Excerpt: f.Excerpt, Reason: f.Reason, Hint: f.Hint}
	if offset := min(f.Offset, len(v.Text)); v.Verbatim() {
		p.Offset += offset
	} else {
		p.Within = &find.Place{Source: v.Text, Offset: offset}
	}
	return p
}
