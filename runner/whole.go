package runner

import (
	"fmt"
	"iter"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// This file answers questions about all of a trigger's fire times at once.

// After yields the fire times strictly after at, earliest first.
func (t Trigger) After(at time.Time) iter.Seq[time.Time] { return walk(at, t.Next, time.Time.After) }

// Before yields the fire times strictly before at, latest first.
func (t Trigger) Before(at time.Time) iter.Seq[time.Time] { return walk(at, t.Prev, time.Time.Before) }

func walk(start time.Time, step func(time.Time) time.Time, isBeyond func(t, u time.Time) bool) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for at := start; ; {
			fire := step(at)
			if fire.IsZero() || !isBeyond(fire, at) || !yield(fire) {
				return
			}
			at = fire.In(start.Location()) // which is the zone of any part that names none
		}
	}
}

// Count returns the number of fire times after from, up to and including to. A
// trigger with no zone works in that of from, and a delay or a rate with no anchor
// counts its periods from there.
//
// Its cost grows with the days between the two. Of days that are alike, it visits
// the fire times of only one.
func (t Trigger) Count(from, to time.Time) int64 { return schedule.Count(t.get(), from, to) }

// Gaps returns the shortest and the longest time between neighbours among the fire
// times that [Trigger.Count] counts, or zeros if there are fewer than two. A zero
// to means no end: Gaps then looks ahead until the calendar has repeated itself,
// some 600 years.
func (t Trigger) Gaps(from, to time.Time) (shortest, longest time.Duration) {
	return schedule.Gaps(t.get(), from, to)
}

// RuleOf returns a recurrence rule that has the wall times of e from start on, in
// the zone of e, or else of start. Its text is the lines of RFC 5545 with a space
// between them. The error names what no rule can say.
func RuleOf(e cronexpr.Expression, start time.Time) (Trigger, error) {
	kind, err := schedule.RuleOf(e, start)
	if err != nil {
		return Trigger{}, fmt.Errorf("runner: %w", err)
	}
	return Trigger{kind}, nil
}

// Expression returns the cron expression that has the wall times of t after from,
// for ever. The error names what no expression can say, such as every other week.
func (t Trigger) Expression(from time.Time) (cronexpr.Expression, error) {
	e, err := schedule.ExpressionOf(t.get(), from)
	if err != nil {
		return e, fmt.Errorf("runner: %w", err)
	}
	return e, nil
}
