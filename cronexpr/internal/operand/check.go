package operand

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
)

// Check judges a text of any form.
func Check(text string, p cronexpr.Parser, j *audit.Judge) audit.Result {
	entry, form := Classify(text, p.Dialect)
	r := j.Entry(entry)
	// A system that was named has its own verdict on a period such as "@every 1h".
	isNoPeriod := func(f find.Finding) bool { return f.Code == "syntax" && f.Cause != "interval" }
	if form != Trigger || p.Dialect != 0 && len(expressionsIn(entry, p)) == 0 && !slices.ContainsFunc(r.Findings, isNoPeriod) {
		return r
	}
	if p.HashKey == "" {
		p.HashKey = audit.AnyKey
	}
	o, findings := Read(text, p, j.Start)
	if findings != nil {
		entry.Findings = findings
		return audit.Result{Entry: entry, Verdict: audit.Error}
	}
	inZone := *j
	if o.ZoneGiven {
		inZone.Machine = o.From.Location()
	}
	return inZone.Trigger(entry, o.Anchored(), expressionsIn(entry, p), o.From)
}

// partText matches each part of a trigger. Its group is the part without its
// parentheses, days off and bounds.
var partText = regexp.MustCompile(`(?is)[\s(]*((?:cron\s*\([^)]*\)|[^;()])+?)\s*(?:\s(?:from|until|except|nth)\s[^;]*|\)[^;]*)?(?:;|$)`)

// expressionsIn returns an entry for each cron expression in a trigger's text, as it is written there.
func expressionsIn(trigger find.Entry, p cronexpr.Parser) (entries []find.Entry) {
	p.HashKey = audit.AnyKey
	text := trigger.Schedule.Text
	for _, match := range partText.FindAllStringSubmatchIndex(text, -1) {
		part := find.Value{Place: trigger.Schedule.Plus(match[2]), Text: strings.TrimSpace(text[match[2]:match[3]])}
		if _, err := p.Parse(part.Text); err == nil {
			entries = append(entries, find.Entry{System: trigger.System, Schedule: part})
		}
	}
	return entries
}
