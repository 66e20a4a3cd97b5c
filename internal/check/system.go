package check

import (
	"cmp"
	"strings"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/typed"
	"github.com/cronexpr/cronexpr/internal/verdict"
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
func Trigger(rules *dialect.Rules, text string) (findings []syntax.Note, known bool) {
	reason, hint, known := verdict.Trigger(rules, text)
	if reason != "" {
		findings = []syntax.Note{{Code: string(dialect.Refused), Excerpt: typed.Excerpt(text), Reason: reason, Hint: hint}}
	}
	return findings, known
}
