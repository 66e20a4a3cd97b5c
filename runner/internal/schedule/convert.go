package schedule

import (
	"errors"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/runner/internal/rrule"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// This file turns expressions into rules, and other kinds into expressions.

// RuleOf returns a rule that has the wall times of e from start on.
func RuleOf(e cronexpr.Expression, start time.Time) (Kind, error) {
	if e.IsZero() {
		return nil, Validate(Cron(e))
	}
	if e.Location() != nil {
		start = start.In(e.Location())
	}
	c, err := rrule.Of(e, start)
	if err != nil {
		return nil, fmt.Errorf("a recurrence rule cannot express %w", err)
	}
	return newRule(c), nil
}

// ExpressionOf returns the expression that has the wall times of k after from.
func ExpressionOf(k Kind, from time.Time) (cronexpr.Expression, error) {
	if c, ok := k.(cron); ok {
		return c.Expression, nil
	}
	if err := Validate(k); err != nil {
		return cronexpr.Expression{}, err
	}
	e, err := findExpression(k, from)
	if err != nil {
		return cronexpr.Expression{}, fmt.Errorf("cron cannot express %w", err)
	}
	return e, nil
}

func findExpression(k Kind, from time.Time) (e cronexpr.Expression, err error) {
	set := k.strands(from)
	first := set.Next(from)
	switch {
	case first.IsZero():
		return e, errors.New("a trigger that has no fire time left")
	case set.Next(endOfTime.AddDate(-500, 0, 0).In(from.Location())).IsZero():
		return e, errors.New(`an end, such as COUNT, UNTIL or "until" gives`)
	}
	sets, loc, err := set.Sets(from)
	switch {
	case errors.Is(err, strand.ErrDays), errors.Is(err, strand.ErrTimes):
		return e, fmt.Errorf("%w, as INTERVAL, BYSETPOS, EXDATE and days off can make them", err)
	case errors.Is(err, strand.ErrStart):
		return e, fmt.Errorf("%w: %s", err, formatTime(first))
	case err != nil:
		return e, err
	}
	if k.Traits().Floating {
		loc = nil
	}
	e, err = cronexpr.Parse(render.Stored(&sets, &dialect.Table[dialect.Unix]))
	return e.In(loc), err
}
