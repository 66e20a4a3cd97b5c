package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/operand"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A subject is the schedule that a command works on.
type subject struct {
	operand.Operand
	header header
}

// A header opens every report.
type header struct {
	Text        string           `json:"expression"`
	Dialect     cronexpr.Dialect `json:"dialect,omitempty"` // of a trigger's first expression, if it has one
	Zone        string           `json:"zone,omitempty"`
	Description string           `json:"description"`
}

// reading names the dialect, if there is one, and the zone.
func (h header) reading() string {
	if h.Dialect == 0 {
		return h.Zone
	}
	return fmt.Sprintf("%s dialect, %s", h.Dialect, h.Zone)
}

func (c *console) printHeader(h header) { c.printf("%s\n%s\n\n", h.Description, h.reading()) }

// subject reads the one operand.
func (c *console) subject(o *options) (subject, error) {
	text, err := o.text()
	if err != nil {
		return subject{}, err
	}
	return c.read(o, text, o.parser.Dialect)
}

// read reads an operand, and tells on standard error of anything that it assumed.
func (c *console) read(o *options, text string, d cronexpr.Dialect) (subject, error) {
	parser := o.parser
	parser.Dialect = d
	op, findings := operand.Read(text, parser, func(loc *time.Location) time.Time { return c.start(o, loc) })
	if findings != nil {
		return subject{}, c.reportFindings(findings)
	}
	if op.Command != "" {
		c.notef("taking this for a crontab line that runs %s", clip(op.Command, 60))
	}
	if asked := o.parser.Location; asked != nil && !zone.Same(asked, op.From.Location()) {
		c.notef("using the expression's own zone, %s, not --zone %s", wall.ZoneName(op.From), asked)
	}
	for _, reason := range op.Objections {
		c.notef("this is how cronexpr reads it, but %s", reason)
	}

	h := header{Text: op.Text, Zone: wall.ZoneName(op.From), Description: op.Expression.In(nil).Describe()}
	if op.Expression.IsZero() {
		h.Description = op.Trigger.Describe()
	}
	if list := op.Expressions(); list != nil {
		h.Dialect = list[0].Dialect()
	}
	return subject{op, h}, nil
}

// noteIfFloating says where the times of a trigger come from if it has none of its own.
func (c *console) noteIfFloating(s subject) {
	if s.Trigger.Delay() > 0 {
		c.notef("a delay has no times of its own: counting from the start, as if runs took no time")
	} else if s.IsFloating() {
		c.notef(`a rate with no "from" has no times of its own: counting from the start`)
	}
}

// start returns --from, or else the present, in loc or else the local zone.
func (c *console) start(o *options, loc *time.Location) time.Time {
	now := c.now.In(cmp.Or(loc, c.now.Location()))
	if o.from != nil {
		return o.from(now)
	}
	return now
}
