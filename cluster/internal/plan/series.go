// Package plan decides which of a schedule's ticks get a job. It uses neither a
// clock nor a database.
package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

// precision is that of PostgreSQL's times, which cut a tick's nanoseconds.
const precision = time.Microsecond

// Check says why replicas could not share t, if it has a text form.
func Check(t runner.Trigger) error {
	for _, part := range t.Parts() {
		switch {
		case part.Delay() > 0:
			return errors.New("a fixed delay counts from the end of a run, which is River's business and has no tick: " +
				"use a rate with SkipIfUnfinished")
		case part.Rate() > 0 && part.Rate() < time.Millisecond:
			return fmt.Errorf("a rate of %v is faster than jobs can be enqueued: the least is 1ms", part.Rate())
		case part.Schedule() != nil:
			if err := checkZone(part.Schedule()); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkZone(s runner.Schedule) error {
	const mend = "bind a named zone, as in CRON_TZ=Europe/Paris or CRON_TZ=UTC"
	if p, ok := s.(*cronexpr.Expression); ok && p != nil {
		s = *p
	}
	switch e, ok := s.(cronexpr.Expression); {
	case !ok:
		return fmt.Errorf("a %T cannot be stored: use a cronexpr.Expression", s)
	case e.IsZero():
		return errors.New(`the expression is not set (to switch a job off, use runner.Off or "-")`)
	case e.Location() == nil:
		return errors.New("the expression has no zone, so each replica would read it in its own: " + mend)
	case e.Location() == time.Local: // not by name: where TZ is set, Local takes that one
		return errors.New("the expression is bound to time.Local, which may be another zone on another replica: " + mend)
	}
	return nil
}

// A Series is the ticks of a trigger that a schedule has had since some time.
// They are in UTC, as a job's key is made from their text. Zero means none.
type Series struct {
	trigger runner.Trigger
	since   time.Time
}

// Of anchors a rate that has no anchor at the second of since.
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

// First returns the first tick of a schedule that gets t at since. As in the
// runner, a rate with no anchor starts at once, and a Once that has passed is
// owed, unless it was the schedule's last tick.
func First(t runner.Trigger, since, last time.Time) time.Time {
	s := Of(t, since)
	first := s.After(since)
	if isUnanchored(t) || t.IsOnce() && first.IsZero() {
		first = s.Latest(since)
	}
	if t.IsOnce() && first.Truncate(precision).Equal(last) {
		return time.Time{}
	}
	return first
}

// After returns the first tick strictly after t.
func (s Series) After(t time.Time) time.Time { return s.trigger.Next(t).UTC() }

// From returns the first tick from t on.
func (s Series) From(t time.Time) time.Time { return s.After(t.Add(-1)) }

// Latest returns the last tick up to and including t.
func (s Series) Latest(t time.Time) time.Time { return s.trigger.Prev(t.Add(1)).UTC() }

// Nearest returns the tick that a stored next tick stands for, given the last
// one. They differ by nanoseconds, or because a zone's rules have changed since.
func (s Series) Nearest(next, last time.Time) time.Time {
	later := s.From(next)
	if !later.IsZero() && later.Sub(next) < precision {
		return later
	}
	earlier := s.Latest(next)
	if earlier.Truncate(precision).After(last) && earlier.After(s.since) && (later.IsZero() || next.Sub(earlier) < later.Sub(next)) {
		return earlier
	}
	return later
}

// Inherit returns the tick that the first release would have caught up on at
// start, given its records: for each trigger, when it was first run.
func Inherit(t runner.Trigger, recordsJSON []byte, start time.Time) time.Time {
	var records map[string]time.Time
	if recordsJSON == nil || json.Unmarshal(recordsJSON, &records) != nil {
		return time.Time{}
	}
	from, until := t.Bounds()
	for text, since := range records {
		old, err := runner.ParseTrigger(text)
		if old.Rate() == 0 { // a record has no bounds but a rate's anchor
			old = old.From(from)
		}
		if latest := Of(t, start).Latest(start); err == nil && old.Until(until).Equal(t) && !latest.Before(since) {
			return latest
		}
	}
	return time.Time{}
}
