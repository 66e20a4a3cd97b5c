package httpsched

import (
	"errors"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

// maxSeconds, a hundred years, keeps an interval well within a time.Duration.
const maxSeconds int64 = 100 * 365 * 24 * 60 * 60

// A timing says when a schedule fires, which is Trigger, and how that was asked for.
type timing struct {
	Trigger runner.Trigger `json:"trigger"`

	// Anchored is set for an interval whose first fire time the Service chose: when
	// it was put, or when the clock next showed Start.
	Anchored bool   `json:"anchored,omitempty"`
	Start    string `json:"start,omitempty"` // hhmm
	Cron     string `json:"cron,omitempty"`  // as the caller wrote it
	Zone     string `json:"zone,omitempty"`  // of Start or Cron

	olderTiming

	atOnce bool // an interval that begins when it is put; not stored
}

// An olderTiming is what versions 1 and 2 stored in place of a trigger.
type olderTiming struct {
	Seconds    int64               `json:"seconds,omitempty"`
	Anchor     time.Time           `json:"anchor,omitzero"`
	Expression cronexpr.Expression `json:"expression,omitzero"`
}

// upgrade gives a stored timing its Trigger, if it is too old to have one.
func (t *timing) upgrade() error {
	switch old := t.olderTiming; {
	case old.Seconds >= 1 && old.Seconds <= maxSeconds && !old.Anchor.IsZero():
		t.Trigger, t.Anchored = runner.FixedRate(time.Duration(old.Seconds)*time.Second).From(old.Anchor), true
	case !old.Expression.IsZero():
		t.Trigger = runner.Cron(old.Expression)
	case t.Trigger == runner.Trigger{}:
		return errors.New("it needs either a trigger, seconds and an anchor, or an expression")
	}
	t.olderTiming = olderTiming{}
	return nil
}

// anchor returns the first fire time of an Anchored timing.
func (t *timing) anchor() time.Time {
	first, _ := t.Trigger.Bounds()
	return first
}

// anchorAt gives an interval its first fire time. No trigger can start after its
// end, so one that would is anchored a period earlier, which has passed.
func (t *timing) anchorAt(first time.Time) {
	if _, end := t.Trigger.Bounds(); !end.IsZero() && end.Before(first) {
		first = slices.MinFunc([]time.Time{first.Add(-t.Trigger.Rate()), end}, time.Time.Compare)
	}
	t.Trigger, t.Anchored = t.Trigger.From(first.UTC()), true
}

// sameTimes reports whether t and other were asked for the same times, but perhaps
// up to another end. An anchor that the Service chose says only when they were asked.
func (t *timing) sameTimes(other *timing) bool {
	if t.Anchored && other.Anchored {
		return t.Trigger.Rate() == other.Trigger.Rate() && t.Start == other.Start && t.Zone == other.Zone
	}
	return t.Trigger.Until(time.Time{}).Equal(other.Trigger.Until(time.Time{}))
}

// moveAnchorBack makes an interval go on from now, on the same grid, after the clock
// has been set back to before its anchor. One that has yet to run, and is within a
// day of its start, waits for that. It reports whether it changed t.
func (t *timing) moveAnchorBack(now time.Time, hasRun bool) bool {
	ahead := t.anchor().Sub(now)
	if !t.Anchored || ahead <= 0 || !hasRun && t.Start != "" && ahead <= longestWait {
		return false
	}
	period := t.Trigger.Rate()
	t.anchorAt(t.anchor().Add(-ahead / period * period))
	return true
}

// longestWait is the most that a clock can take to show a time of day again.
const longestWait = 27 * time.Hour
