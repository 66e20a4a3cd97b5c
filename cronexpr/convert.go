package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/convert"
	"github.com/cronexpr/cronexpr/internal/dialect"
)

// ruleTarget is the name by which --to asks for a recurrence rule.
const ruleTarget = "rrule"

// convert keeps standard output to the text alone, for scripts to capture.
func (c *console) convert(o *options) error {
	switch {
	case o.to == 0 && !o.toRule && o.toZone == nil:
		return usagef("--to must name the target: %s, %s", dialects, ruleTarget)
	case o.toRule && o.toZone != nil:
		return usagef("a rule names its own zone, so --to %s takes no --to-zone", ruleTarget)
	}
	s, err := c.subject(o)
	if err != nil {
		return err
	}
	if o.toRule {
		t := s.Trigger
		if t.Rate() > 0 {
			c.noteIfFloating(s)
			t = s.Anchored()
		}
		text, err := convert.Rule(t, s.From)
		if err != nil {
			return err
		}
		return c.printConverted(s.header, ruleTarget, text, "", o)
	}
	e, err := convert.Expression(s.Trigger, s.From)
	if err != nil {
		return err
	}
	to := cmp.Or(o.to, e.Dialect())
	if o.toZone != nil {
		return c.convertZone(s, e, to, o)
	}
	if !s.ZoneGiven {
		e, s.header.Zone = e.In(nil), ""
	}
	text, err := e.Format(to)
	if err != nil {
		return err
	}
	remark := ""
	switch rules := dialect.Table[to]; {
	case !s.ZoneGiven, rules.WithZone != nil:
	case rules.ZoneSetting != "":
		remark = fmt.Sprintf("The zone, %s, is not part of the text: give it as %s.\n", s.header.Zone, rules.ZoneSetting)
	default:
		remark = fmt.Sprintf("The zone, %s, is not part of the text, and %s takes none: see --to-zone.\n", s.header.Zone, rules.SystemName())
	}
	// Format falls back on a text that the system gets wrong in rare cases, if there is no other.
	findings, _ := cronexpr.Parser{Dialect: to}.Check(text, s.From) // the system takes what Format wrote
	for _, f := range findings {
		if f.Code == "caveat" {
			c.notef("warning: %s", f.Reason)
		}
	}
	return c.printConverted(s.header, nameOf(to), text, remark, o)
}

// readAs opens what convert writes to standard error.
func (h header) readAs() string {
	if h.Dialect == 0 {
		return "Read as: " + h.Description
	}
	return fmt.Sprintf("Read as %s: %s", h.Dialect, h.Description)
}

func (c *console) printConverted(h header, to, text, remark string, o *options) error {
	if o.json {
		return c.printJSON(struct {
			header
			To        string `json:"to"`
			Converted string `json:"converted"`
		}{h, to, text})
	}
	fmt.Fprintf(c.stderr, "%s\n%s", h.readAs(), remark)
	c.printf("%s\n", text)
	return nil
}

func (c *console) convertZone(s subject, e cronexpr.Expression, to cronexpr.Dialect, o *options) error {
	seasons, err := convert.Seasons(e, to, o.toZone, s.From)
	if err != nil {
		return err
	}
	if o.json {
		return c.printJSON(struct {
			header
			To      cronexpr.Dialect `json:"to"`
			ToZone  string           `json:"toZone"`
			Seasons []convert.Season `json:"seasons"`
		}{s.header, to, o.toZone.String(), seasons})
	}

	fmt.Fprintf(c.stderr, "%s, in %s\n", s.header.readAs(), s.header.Zone)
	for _, season := range seasons {
		from := season.From.Format(time.DateTime)
		switch {
		case season.Until.Sub(season.From) == time.Second:
			c.printf("# only at %s %s, for a time that the clock skips\n", from, o.toZone)
		case !season.Until.IsZero():
			c.printf("# from %s until %s %s\n", from, season.Until.Format(time.DateTime), o.toZone)
		case len(seasons) > 1:
			c.printf("# from %s %s on\n", from, o.toZone)
		}
		if len(season.Texts) == 0 {
			c.printf("# no fire\n")
		}
		for _, text := range season.Texts {
			c.printf("%s\n", text)
		}
	}
	return nil
}
