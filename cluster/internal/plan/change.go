package plan

import (
	"encoding/json"
	"time"

	"github.com/cronexpr/cronexpr/runner"
)

// First returns the first fire time of a schedule that gets t at since. As in
// the runner, a rate with no anchor starts at once unless it says otherwise, and
// a Once that has passed still fires, unless it equals last: the latest fire time
// to have got a job.
func First(t runner.Trigger, since, last time.Time) time.Time {
	s := Of(t, since)
	first := s.After(since)
	if isUnanchored(t) && !t.WaitsFirst() || t.IsOnce() && first.IsZero() {
		first = s.Latest(since)
	}
	if t.IsOnce() && first.Truncate(precision).Equal(last) {
		return time.Time{}
	}
	return first
}

// SameGrid reports whether t is s's trigger but for its bounds. If so, it
// returns the since with which t keeps the fire times of s.
func (s Series) SameGrid(t runner.Trigger, now time.Time) (since time.Time, ok bool) {
	var none time.Time
	if t.Rate() == 0 {
		return s.since, s.trigger.From(none).Until(none).Equal(t.From(none).Until(none))
	}
	// The start of a rate is also its anchor.
	anchor, _ := s.trigger.Bounds()
	start, _ := t.Bounds()
	switch {
	case t.Rate() != s.trigger.Rate():
		return none, false
	case !start.IsZero():
		return s.since, start.Equal(anchor)
	case anchor.Equal(s.since.Truncate(time.Second)):
		return s.since, true
	}
	return anchor, anchor.Nanosecond() == 0 && !anchor.After(now)
}

// LastOnce returns the latest fire time from first up to now that comes from a
// Once, alone or in a union.
func LastOnce(t runner.Trigger, first, now time.Time) (last time.Time) {
	for _, part := range t.Parts() {
		if at := Of(part, now).Latest(now); part.IsOnce() && !at.Before(first) {
			last = Later(last, at)
		}
	}
	return last
}

// Inherit returns the overdue fire time that the first release of cluster would have
// enqueued at start. That release's records say when each trigger was first run.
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
