package lint

import (
	"cmp"
	"strings"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file reports what a named system will do with the text.

func (c *checker) verdict() {
	if c.Detected {
		return
	}
	objections := c.Judge(&c.Text)
	if objections == nil {
		return
	}
	offer, lacks := c.offer(c.Sets)
	for _, o := range objections {
		var hint string
		switch {
		case o.At == c.Zone && !c.OnCalendar:
			hint = cmp.Or(offer, "remove it") + c.zoneAdvice()
		case offer != "" || o.Advice != "":
			hint = cmp.Or(offer, o.Advice)
		case !c.OnCalendar && (o.Field <= syntax.Hour || o.Field == syntax.Month): // what it lacks is in the days
			hint = "write " + render.Field(&c.Sets, o.Field) + " as the " + o.Field.String()
		default:
			hint = "no text there can say " + strings.Join(lacks, ", or ") + "; use several schedules, or run more often and have the job test the date"
		}
		c.findings = append(c.findings, c.Note(string(o.Outcome), o.Field, o.At, o.Reason, hint))
	}
}

// offer gives a whole text for sets that works in the system, or else what the
// system lacks.
func (c *checker) offer(sets syntax.Sets) (hint string, lacks []string) {
	text, lacks := render.Format(sets, c.System)
	if lacks != nil {
		return "", lacks
	}
	if name := c.At(c.Zone); c.OnCalendar && name != "" && !strings.EqualFold(name, "Local") {
		text += " " + zone.Load(name).String()
	}
	return `write "` + text + `"`, nil
}

func (c *checker) zoneAdvice() string {
	switch {
	case c.ZoneSetting != "":
		return ", and set " + c.ZoneSetting
	case c.Clock.OnlyUTC:
		return ", with the times moved to UTC, its only zone"
	}
	return ", with the times moved to the machine's zone"
}

// Trigger judges a text that is not a calendar. It reports whether the system has
// texts of that kind: an interval, or an event such as @reboot.
func Trigger(rules *dialect.Rules, src *syntax.Source) (findings []syntax.Note, known bool) {
	at := syntax.Between(0, len(src.Text))
	if !src.Zone.IsEmpty() {
		at = src.Body
	}
	o, known := dialect.Trigger(rules, src.At(at))
	if !src.Zone.IsEmpty() {
		findings = append(findings, src.Note(string(dialect.Refused), syntax.NoField, src.Zone, rules.SystemName()+" refuses a zone in the text", "remove it"))
	}
	if o.Outcome != "" {
		findings = append(findings, src.Note(string(o.Outcome), syntax.NoField, at, o.Reason, o.Advice))
	}
	return findings, known
}
