// Package plan decides which of a schedule's fire times get a job. It uses
// neither a clock nor a database.
package plan

import (
	"errors"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

// precision is that of PostgreSQL's times, which cut a fire time's nanoseconds.
const precision = time.Microsecond

// Check says why replicas could not share t, which has a text form.
func Check(t runner.Trigger) error {
	const mend = "bind a named zone, as in CRON_TZ=Europe/Paris or CRON_TZ=UTC"
	for _, part := range t.WithoutDaysOff().Parts() {
		switch {
		case part.Delay() > 0:
			return errors.New("a fixed delay counts from the end of a run, which is River's business and has no fire time: " +
				"use a rate with SkipIfUnfinished")
		case part.Rate() > 0 && part.Rate() < time.Millisecond:
			return fmt.Errorf("a rate of %v is faster than jobs can be enqueued: the least is 1ms", part.Rate())
		case zoneOf(part) == time.Local: // not by name: where TZ is set, Local takes that one
			return errors.New("the expression is bound to time.Local, which may be another zone on another replica: " + mend)
		}
	}
	if t.NeedsZone() {
		return errors.New("the trigger has no zone, so each replica would read it in its own: " + mend)
	}
	return nil
}

// zoneOf returns the zone of a part's expression, or nil.
func zoneOf(part runner.Trigger) *time.Location {
	e, _ := part.Schedule().(cronexpr.Expression)
	return e.Location()
}

// A Series is the fire times of a trigger that a schedule has had since some
// time. They are in UTC, as a job's key is made from their text. Zero means none.
type Series struct {
	trigger runner.Trigger
	since   time.Time
}

// Of returns the Series of a trigger that a schedule has had since some time. A rate
// with no anchor is anchored at that second.
func Of(t runner.Trigger, since time.Time) Series {
	if isUnanchored(t) {
		t = t.From(since.Truncate(time.Second))
	}
	return Series{t, since}
}

func isUnanchored(t runner.Trigger) bool {
	from, _ := t.Bounds()
	return t.Rate() > 0 && from.IsZero()
}

// After returns the first fire time strictly after t.
func (s Series) After(t time.Time) time.Time { return s.trigger.Next(t).UTC() }

// From returns the first fire time from t on.
func (s Series) From(t time.Time) time.Time { return s.After(t.Add(-1)) }

// Latest returns the last fire time up to and including t.
func (s Series) Latest(t time.Time) time.Time { return s.trigger.Prev(t.Add(1)).UTC() }

// Following is After, but gives no fire time up to since. A schedule may start with
// one from before since, such as a Once, and must not go on to those in between.
func (s Series) Following(t time.Time) time.Time { return s.After(Later(t, s.since)) }

// Count returns how many fire times a schedule passes from first, which is one
// of them, up to and including last.
func (s Series) Count(first, last time.Time) int64 {
	return 1 + s.trigger.Count(Later(first, s.since), last)
}

// resolve returns the fire time that a stored one stands for. They differ by
// nanoseconds, or because the replica that stored it had other rules for the
// zone. Then it stands for the nearest by this replica's rules, which is waited
// for if it is later. If it is earlier, the stored time is kept, so that the run
// is not taken for a missed one.
func (s Series) resolve(stored time.Time) time.Time {
	later := s.From(stored)
	if stored.Equal(s.since) || !later.IsZero() && later.Sub(stored) < precision { // after a clock step the stored time is since, not a fire time
		return later
	}
	earlier := s.Latest(stored)
	switch wait, past := later.Sub(stored), stored.Sub(earlier); {
	case later.IsZero() || wait > past:
		return stored
	case wait == past && !later.Truncate(2*wait).Equal(stored.Truncate(2*wait)):
		// Halfway, two replicas must not both wait for their own next fire time.
		// Only one of them finds it in the same period as the stored one.
		return stored
	}
	return later
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
