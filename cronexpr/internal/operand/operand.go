// Package operand reads the schedule on a command line: an expression, any other
// trigger, or a whole line of a crontab or a timer.
package operand

import (
	"cmp"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner"
)

// An Operand is a schedule, with the zone and the time that a command works from.
type Operand struct {
	Text       string // without the rest of a pasted line
	Command    string // of a crontab line
	Trigger    runner.Trigger
	Expression cronexpr.Expression // zero unless the trigger is nothing more; bound like the trigger
	From       time.Time           // in the zone to answer in
	ZoneGiven  bool                // by the text or the parser, so that it is not just the local one
	Objections []string            // why the system that was named would not keep these times
}

// A Start says when to start in a zone. Given nil, it answers in the local one.
type Start func(*time.Location) time.Time

// Read reads text. If it cannot, it returns findings that point into the text.
func Read(text string, p cronexpr.Parser, start Start) (Operand, []find.Finding) {
	entry, form := Classify(text, p.Dialect)
	_ = p.Dialect.UnmarshalText([]byte(entry.System)) // a pasted line settles the dialect, and names only real ones
	o, value := Operand{}, entry.Schedule
	if form == CrontabLine {
		o.Command = entry.Name
	}
	if entry.Zone.Text != "" { // a prefix of the crontab line, which the library reads
		first := len(text) - len(strings.TrimLeftFunc(text, syntax.IsBlank))
		value.Text, value.Byte = text[first:value.Byte+len(value.Text)], first
	}
	o.Text = value.Text

	read := o.readExpression
	if form == Trigger {
		read = o.readTrigger
	}
	if err := read(p, start); err != nil {
		return Operand{}, audit.SyntaxFindings(value, err)
	}
	if p.Dialect != 0 {
		findings, _ := p.Check(o.Text, o.From) // an error here is for a trigger, which no system claims to read
		for _, f := range findings {
			if audit.IsError(f) {
				o.Objections = append(o.Objections, f.Reason)
			}
		}
	}
	return o, nil
}

func (o *Operand) readExpression(p cronexpr.Parser, start Start) error {
	e, err := p.Parse(o.Text)
	if err != nil {
		return err
	}
	o.From, o.ZoneGiven = start(e.Location()), e.Location() != nil
	o.Expression = e.In(o.From.Location())
	o.Trigger = runner.Cron(o.Expression)
	return nil
}

func (o *Operand) readTrigger(p cronexpr.Parser, start Start) error {
	asked := start(p.Location)
	t, err := runner.ParseTriggerWith(p, o.Text)
	o.ZoneGiven = err == nil && !t.NeedsZone()
	if !o.ZoneGiven {
		p.Location = asked.Location()
		t, err = runner.ParseTriggerWith(p, o.Text)
	}
	if err != nil {
		return err
	}
	o.Trigger, o.From = t, start(zoneOf(t, asked))
	if o.IsFloating() {
		o.From = o.From.Truncate(time.Second)
	}
	return nil
}

// zoneOf returns the zone that all parts of a trigger answer in, or else that of asked.
func zoneOf(t runner.Trigger, asked time.Time) *time.Location {
	var shared *time.Location
	for _, part := range t.Parts() {
		fire := cmp.Or(part.Next(asked), part.Prev(asked), asked)
		if shared != nil && shared != fire.Location() {
			return asked.Location()
		}
		shared = fire.Location()
	}
	return cmp.Or(shared, asked.Location())
}

// IsFloating reports whether the trigger has no instants of its own, as a fixed
// delay has none, nor a rate with no anchor.
func (o *Operand) IsFloating() bool {
	anchor, _ := o.Trigger.Bounds()
	return o.Trigger.Delay() > 0 || o.Trigger.Rate() > 0 && anchor.IsZero()
}

// Anchored returns the trigger with instants of its own. A floating one gets those
// that it would have if it were started at From and its runs took no time.
func (o *Operand) Anchored() runner.Trigger {
	if !o.IsFloating() {
		return o.Trigger
	}
	first, last := o.Trigger.Bounds()
	if first.Before(o.From) {
		first = o.From
	}
	return runner.FixedRate(cmp.Or(o.Trigger.Rate(), o.Trigger.Delay())).From(first).Until(last)
}

// Expressions returns the cron expressions that the trigger is made from.
func (o *Operand) Expressions() (list []cronexpr.Expression) {
	for _, part := range o.Trigger.WithoutDaysOff().Parts() {
		if e, ok := part.Schedule().(cronexpr.Expression); ok {
			list = append(list, e)
		}
	}
	return list
}

// PlainExpression returns the expression that is all of t, or else the zero Expression.
func PlainExpression(t runner.Trigger) cronexpr.Expression {
	if e, ok := t.Schedule().(cronexpr.Expression); ok && t.Equal(runner.Cron(e)) {
		return e
	}
	return cronexpr.Expression{}
}
