// Package audit gives a schedule that was found the verdict of its system.
package audit

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Judge holds what the user has said.
type Judge struct {
	HashKey string
	Machine *time.Location // for a system that goes by its machine's zone; nil for Start's own
	Cluster *time.Location // for a CronJob that names no zone; nil for UTC
	// Start returns the time from which to look for clock changes and gaps in a zone,
	// which may be nil.
	Start  func(*time.Location) time.Time
	MinGap time.Duration
	Ignore []string // codes

	gaps      map[string]time.Duration // by the text form
	consensus map[question]consensus
}

// maxRemembered bounds each of a Judge's maps. Most schedules are the same few.
const maxRemembered = 4096

// A Verdict sums up a schedule's findings.
type Verdict string

// The verdicts.
const (
	OK         Verdict = "ok"
	Warning    Verdict = "warning"
	Error      Verdict = "error"
	Unresolved Verdict = "unresolved"
)

// A Result is an entry with all of its findings, less those that are silenced.
// Its Interval is also set for a text that gives a fixed rate.
type Result struct {
	find.Entry
	Verdict  Verdict
	Dialect  cronexpr.Dialect // zero for an unknown system
	Location *time.Location   // nil if the zone is wrong or unresolved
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
func (r *Result) Runs() bool { return !r.Disabled && r.BlockedBy == "" }

// Entry judges what was found in a file. One with no System only loses the
// findings that are silenced.
func (j *Judge) Entry(e find.Entry) Result {
	r := Result{Entry: e}
	if e.System == "" || slices.Contains(j.Ignore, e.BlockedBy) {
		r.BlockedBy = ""
	}
	if e.System != "" {
		j.schedule(&r)
	}
	j.conclude(&r)
	return r
}

// conclude drops the findings that are silenced, and gives the verdict.
func (j *Judge) conclude(r *Result) {
	r.Findings = slices.DeleteFunc(r.Findings, func(f find.Finding) bool {
		// People write a date that never comes for a job that they start by hand.
		return f.Code == r.Allowed || f.Code == "never" && r.Disabled ||
			slices.Contains(j.Ignore, f.Code) || silences(f.Place, f.Code) || silences(r.Schedule.Place, f.Code)
	})
	switch {
	case hasError(r.Findings) || r.BlockedBy != "":
		r.Verdict = Error
	case r.Schedule.Unresolved:
		r.Verdict = Unresolved
	case len(r.Findings) > 0:
		r.Verdict = Warning
	default:
		r.Verdict = OK
	}
}

// IsError reports whether a finding says that the system will not run a schedule as it is written.
func IsError(f cronexpr.Finding) bool { return f.Code == "refused" || f.Code == "misread" }

func hasError(findings []find.Finding) bool {
	return slices.ContainsFunc(findings, func(f find.Finding) bool { return !f.Warning })
}

func dialectOf(system string) (d cronexpr.Dialect) {
	if system == find.Unknown {
		return 0
	}
	if err := d.UnmarshalText([]byte(system)); err != nil {
		panic(err) // every other system is a dialect
	}
	return d
}

func (j *Judge) schedule(r *Result) {
	r.Dialect = dialectOf(r.System)
	inFile := slices.Concat(r.Findings, zoneAsCommand(r.Entry))
	r.Location, r.Findings = j.zone(r)

	var (
		e      cronexpr.Expression
		inText []find.Finding
	)
	switch {
	case r.Schedule.Unresolved, r.NoExpression:
	case r.System == find.Unknown:
		e, inText = j.inEveryDialect(r)
	default:
		e, inText = j.inOwnDialect(r)
	}
	if len(inText) == 1 && inText[0].Reason == notASchedule { // nor is the rest of its line a command
		inFile = nil
	}
	// After any error the system does not fire as the expression says, so give none.
	if r.Location != nil && !hasError(inText) && !hasError(inFile) && r.BlockedBy == "" {
		r.Expression = e
	}
	r.Findings = slices.Concat(r.Findings, inText, j.gap(r, e), inFile)
}

// AnyKey stands in for a key that was not given, so that H has some value.
const AnyKey = "any"

func (j *Judge) inOwnDialect(r *Result) (cronexpr.Expression, []find.Finding) {
	text := cmp.Or(r.Plain, r.Schedule.Text)
	parser := cronexpr.Parser{Dialect: r.Dialect, Location: cmp.Or(r.Location, time.UTC), HashKey: cmp.Or(j.HashKey, AnyKey)}
	e, err := parser.Parse(text)
	r.zoneInText = err == nil && e.Location() != parser.Location
	if r.zoneInText {
		r.Location = e.Location()
	}
	if err != nil {
		_, interval, _ := syntax.CutZone(text)
		r.Interval = period(r.Dialect, syntax.Trim(interval))
	}
	start := j.Start(cmp.Or(e.Location(), parser.Location))
	r.Dialect, parser.HashKey = cmp.Or(r.Dialect, e.Dialect()), j.HashKey
	if j.Machine == nil && r.Zone.Text == "" { // Check says more of a zone that somebody chose
		parser.Location = nil
	}
	checked, err := parser.Check(text, start)

	findings := SyntaxFindings(r.Schedule, err)
	for _, f := range checked {
		located := r.Schedule.Locate(f)
		located.Warning = !IsError(f)
		findings = append(findings, located)
	}
	if r.System == find.Systemd && len(findings) > 0 {
		allowAbbreviation(&findings[0])
	}
	if r.Otherwise != "" && hasError(findings) && takes(dialectOf(r.Otherwise), text, start) {
		i := slices.IndexFunc(findings, func(f find.Finding) bool { return !f.Warning })
		findings[i].Hint += "; if supercronic runs this file, which takes the text, give --dialect " + r.Otherwise
	}
	return e, findings
}

// period returns the fixed rate that a system reads a text as, or 0.
func period(d cronexpr.Dialect, text string) time.Duration {
	if form := dialect.Table[d].Intervals; form != dialect.NoIntervals {
		period, _ := form.Read(text)
		return period
	}
	return 0
}

// takes reports whether a system runs a text as it is meant.
func takes(d cronexpr.Dialect, text string, start time.Time) bool {
	findings, err := cronexpr.Parser{Dialect: d}.Check(text, start)
	return err == nil && !slices.ContainsFunc(findings, IsError)
}

const notASchedule = "this is not a schedule"

// SyntaxFindings unpacks the error that Parse or Check gave for v's text.
func SyntaxFindings(v find.Value, err error) (findings []find.Finding) {
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs = joined.Unwrap()
	}
	for _, err := range errs {
		if e := (*cronexpr.SyntaxError)(nil); errors.As(err, &e) {
			f := v.Locate(cronexpr.Finding(*e))
			f.Code, f.Cause = "syntax", e.Code
			findings = append(findings, f)
		}
	}
	// A line of prose has a fault in nearly every field, and one finding says more than those.
	unreadable := 0
	for _, f := range findings {
		if f.Cause == "bad-item" {
			unreadable++
		}
	}
	if v.File != "" && unreadable >= 3 {
		f := v.Locate(cronexpr.Finding{Code: "syntax", Excerpt: syntax.Excerpt(v.Text), Reason: notASchedule, Hint: "write one, or make the line a comment"})
		f.Cause = "bad-item"
		return []find.Finding{f}
	}
	return findings
}
