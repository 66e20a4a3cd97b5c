package lint

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/internal/syntax"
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
	offer, caveats, lacks := c.offer(c.Sets)
	for _, o := range objections {
		switch {
		case o.At == c.Zone && c.WithZone == nil:
			o.Hint = cmp.Or(offer, "remove it") + c.zoneAdvice()
		case slices.Contains(caveats, o.Feature): // the offer would be no better
			o.Hint = cmp.Or(o.Hint, "no other text there says the same")
		case offer != "" || o.Hint != "":
			o.Hint = cmp.Or(offer, o.Hint)
		case o.Field <= syntax.Hour || o.Field == syntax.Month: // what it lacks is in the days
			o.Hint = "write " + c.Grammar.Notation.Field(&c.Sets, o.Field) + " as the " + o.Field.String()
		default:
			o.Hint = "no text there can say " + strings.Join(lacks, ", or ") + "; use several schedules, or run more often and have the job test the date"
		}
		c.findings = append(c.findings, o)
	}
}

// offer gives a whole text for sets that works in the system, or else what the
// system lacks.
func (c *checker) offer(sets syntax.Sets) (hint string, caveats, lacks []string) {
	text, caveats, lacks := render.Format(sets, c.System)
	if lacks != nil {
		return "", nil, lacks
	}
	if loc := c.Bound.Location(); c.WithZone != nil && !c.Zone.IsEmpty() && loc != time.Local {
		text = c.WithZone(loc.String(), text)
	}
	return `write "` + text + `"`, caveats, nil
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

// spareComma warns of a comma that the system passes over. It may stand for a
// lost item, or end a field that was meant to go on.
func (c *checker) spareComma() {
	if !c.Spare.IsEmpty() {
		c.findings = append(c.findings, syntax.NewNote("stray-comma", syntax.NoField, c.Spare,
			c.SystemName()+" ignores this comma, and starts a new field at any space", "remove the comma, or write the next item right after it"))
	}
}
