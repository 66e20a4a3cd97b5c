package cluster

import (
	"errors"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

// A series is a set of instants that is the same on every replica, and so is
// its text. A cronexpr.Expression in a named zone is one.
type series interface {
	Next(t time.Time) time.Time
	Prev(t time.Time) time.Time
	String() string
}

// ticks are the instants of a series within a trigger's bounds.
type ticks struct {
	series      series
	from, until time.Time
}

// ticksOf returns the ticks of t, or the reason why replicas could disagree.
func ticksOf(t runner.Trigger) (ticks, error) {
	var k ticks
	var err error
	k.from, k.until = t.Bounds()
	switch {
	case t.IsOff():
		k.series = cronexpr.Expression{}
	case t.Schedule() != nil:
		k.series, err = expressionOf(t.Schedule())
	case t.Rate() > 0:
		k.series, err = gridOf(k.from, t.Rate())
	case t.Delay() > 0:
		err = errors.New("a fixed delay counts from the end of each replica's own last run, " +
			"so replicas share no instants: use a cron expression or an anchored rate")
	default:
		err = errors.New(`no Trigger, or one whose period is not positive (to switch a job off, use runner.Off or "-")`)
	}
	return k, err
}

func expressionOf(s runner.Schedule) (e cronexpr.Expression, err error) {
	const mend = "bind a named zone, as in CRON_TZ=Europe/Paris or CRON_TZ=UTC"
	if p, ok := s.(*cronexpr.Expression); ok && p != nil {
		s = *p
	}
	e, ok := s.(cronexpr.Expression)
	switch {
	case !ok:
		return e, fmt.Errorf("nothing shows that a %T gives every replica the same instants: use a cronexpr.Expression", s)
	case e.IsZero():
		return e, errors.New(`the expression is not set (to switch a job off, use runner.Off or "-")`)
	case e.Location() == nil:
		return e, errors.New("the expression has no zone, so each replica would read it in its own: " + mend)
	case e.Location() == time.Local: // not by name: where TZ is set, Local takes that one
		return e, errors.New("the expression is bound to time.Local, which may be another zone on another replica: " + mend)
	}
	if _, err := e.MarshalText(); err != nil {
		return e, fmt.Errorf("the expression's zone may be another zone on another replica: %w", err)
	}
	return e, nil
}

// after returns the first tick strictly after t, or the zero time.
func (k ticks) after(t time.Time) time.Time {
	if t.Before(k.from) {
		t = k.from.Add(-1)
	}
	return k.bound(k.series.Next(t))
}

// latest returns the last tick up to and including t, or the zero time.
func (k ticks) latest(t time.Time) time.Time {
	if !k.until.IsZero() && t.After(k.until) {
		t = k.until
	}
	return k.bound(k.series.Prev(t.Add(1)))
}

// bound also moves t to UTC, since a job's key is made from the text of t.
func (k ticks) bound(t time.Time) time.Time {
	if t.Before(k.from) || !k.until.IsZero() && t.After(k.until) {
		return time.Time{}
	}
	return t.UTC()
}

// A grid is an anchor plus or minus every whole number of periods.
type grid struct {
	anchor time.Time
	period time.Duration
}

func gridOf(anchor time.Time, period time.Duration) (grid, error) {
	const mend = `anchor it at a constant time, with From or as in "@every 90m from 2026-01-01T00:00:00Z"`
	switch {
	case anchor.IsZero():
		return grid{}, errors.New("a rate with no anchor counts from each replica's own start: " + mend)
	case anchor.Nanosecond() != 0:
		return grid{}, errors.New("the rate's anchor has a fraction of a second, like a reading of each replica's own clock: " + mend)
	}
	return grid{anchor.UTC(), period}, nil
}

// floor returns the last instant up to and including t. It does not subtract
// the anchor from t, which would overflow at 292 years.
func (g grid) floor(t time.Time) time.Time {
	phase := g.anchor.Sub(g.anchor.Truncate(g.period))
	return t.Add(-phase).Truncate(g.period).Add(phase)
}

func (g grid) Next(t time.Time) time.Time { return g.floor(t).Add(g.period) }
func (g grid) Prev(t time.Time) time.Time { return g.floor(t.Add(-1)) }

func (g grid) String() string {
	return fmt.Sprintf("@every %v from %s", g.period, g.anchor.Format(time.RFC3339))
}
