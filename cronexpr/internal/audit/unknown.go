package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file judges a schedule whose system is not known, by what all dialects say of it.

// A question is a text, with what is known of its grammar.
type question struct {
	text         string
	secondsFirst bool
}

// A consensus is what the dialects agree on.
type consensus struct {
	expression cronexpr.Expression // with no zone; zero if they differ
	interval   time.Duration
	findings   []cronexpr.Finding // that each dialect which takes the text has
	err        error              // if none can read it
}

func (j *Judge) inEveryDialect(r *Result) (cronexpr.Expression, []find.Finding) {
	q := question{cmp.Or(r.Plain, r.Schedule.Text), r.SecondsFirst}
	c, known := j.consensus[q]
	if !known {
		if j.consensus == nil || len(j.consensus) == maxRemembered {
			j.consensus = map[question]consensus{}
		}
		c = ask(q, j.Start(time.UTC))
		j.consensus[q] = c
	}

	// The system may have a grammar that no dialect has. So a fault is an error only if
	// the text is sure to be a schedule, and a number in it is out of range.
	findings := SyntaxFindings(r.Schedule, c.err)
	for i, f := range findings {
		findings[i].Warning = r.ByShape || f.Cause != "out-of-range"
	}
	for _, f := range c.findings {
		located := r.Schedule.Locate(f)
		located.Warning = true
		findings = append(findings, located)
	}
	r.Interval = c.interval
	if c.expression.IsZero() {
		return c.expression, findings
	}
	return c.expression.In(cmp.Or(r.Location, time.UTC)), findings
}

// A reader is a dialect, with the part of a text that it is given.
type reader struct {
	dialect cronexpr.Dialect
	text    string
	offset  int
}

var (
	// What schedulers with no dialect here take: Airflow's and others' macros, OpenBSD's
	// random values, App Engine's phrases, and the rate at which AWS runs a canary once.
	foreignText = syntax.Pattern(`^(@(once|continuous|quarterly|minutely|secondly|reboot)$|.*~|every |rate\(0 (minute|hour)\)$|-$|off$|disabled$)`)
	// What is suspect in a text whoever reads it.
	generalCodes = []string{"never", "wildcard", "uneven-step", "short-month", "stray-comma"}
)

// readersOf leaves out Cloudflare and BusyBox, which alone read some everyday texts
// otherwise, and whose files the table of places knows.
func readersOf(q question) (readers []reader) {
	if syntax.HasPrefix(q.text, "rate") {
		return []reader{{cronexpr.EventBridge, q.text, 0}}
	}
	if syntax.HasPrefix(q.text, "cron") {
		readers = []reader{{cronexpr.EventBridge, q.text, 0}}
		// Other services of AWS put seconds first, or leave out the year.
		inside, isClosed := strings.CutSuffix(strings.TrimPrefix(q.text, "cron("), ")")
		switch fields := strings.Fields(inside); {
		case !isClosed:
		case len(fields) == 5 && slices.Contains(fields, "?"):
			readers = append(readers, reader{cronexpr.EventBridge, "cron(" + inside + " *)", 0})
		case len(fields) == 5:
			readers = append(readers, reader{cronexpr.Unix, inside, len("cron(")})
		case len(fields) == 7 || len(fields) == 6 && (fields[3] == "?" || fields[5] == "?"):
			readers = append(readers, reader{cronexpr.Quartz, inside, len("cron(")})
		}
		return readers
	}
	// Nobody writes a ? for the year, so six fields that end in one begin with seconds.
	secondsFirst := q.secondsFirst || len(strings.Fields(q.text)) == 6 && strings.HasSuffix(q.text, "?")
	for _, d := range []cronexpr.Dialect{cronexpr.Unix, cronexpr.Kubernetes, cronexpr.Spring, cronexpr.Quartz, cronexpr.NodeCron, cronexpr.Robfig, cronexpr.Gorhill} {
		if !secondsFirst || !dialect.Table[d].EndsInYear(6) {
			readers = append(readers, reader{d, q.text, 0})
		}
	}
	return readers
}

func ask(q question, start time.Time) (c consensus) {
	if foreignText().MatchString(q.text) {
		return c
	}
	readers := readersOf(q)
	takers, readable, agreed := 0, false, true
	var refusal []cronexpr.Finding
	for _, r := range readers {
		parser := cronexpr.Parser{Dialect: r.dialect}
		findings, err := parser.Check(r.text, start)
		if err != nil {
			continue
		}
		e, err := parser.Parse(r.text)
		hasH := err != nil && strings.Contains(r.text, "H")
		if slices.ContainsFunc(findings, IsError) && !hasH {
			readable, refusal = readable || err == nil, findings
			continue
		}
		findings = slices.DeleteFunc(findings, func(f cronexpr.Finding) bool { return !slices.Contains(generalCodes, f.Code) })
		for i := range findings {
			findings[i].Offset += r.offset
		}
		if takers == 0 {
			c = consensus{expression: e, interval: period(r.dialect, r.text), findings: findings}
		}
		takers++
		agreed = agreed && !e.IsZero() && !c.expression.IsZero() && e.Equal(c.expression)
		c.findings = slices.DeleteFunc(c.findings, func(f cronexpr.Finding) bool {
			return !slices.ContainsFunc(findings, func(other cronexpr.Finding) bool { return other.Code == f.Code })
		})
	}
	switch {
	case takers > 0 && !agreed:
		c.expression = cronexpr.Expression{}
	case takers > 0, readable:
	case refusal != nil: // an interval that is misspelt
		c.findings = refusal
	default:
		c.err = syntaxError(q.text, readers[len(readers)-1], start)
	}
	return c
}

// syntaxError words the fault of a text that no dialect can read.
func syntaxError(text string, last reader, start time.Time) error {
	parser := cronexpr.Parser{}
	if syntax.HasPrefix(text, "cron") || syntax.HasPrefix(text, "rate") {
		parser.Dialect, text = last.dialect, strings.Repeat(" ", last.offset)+last.text
	}
	_, err := parser.Check(text, start)
	return err
}
