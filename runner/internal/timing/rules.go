// Package timing works out when one job runs. It has no lock, no goroutine and no
// timer: the runner tells it the time.
//
// A job's Rules never change. Its Position says how far it has got through its fire
// times. Whatever happens to the job (a Replace, a pause, a clock step) moves the
// Position, and a Planner then finds the next fire time from that alone. Only New and
// the Planner call the user's code.
package timing

import (
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// Settings are the fields of a runner.Job that say when it runs.
type Settings struct {
	Trigger                     schedule.Kind
	InitialDelay, Jitter, Grace time.Duration
	LastRun                     time.Time
	Exclude                     func(time.Time) bool
	Zone                        *time.Location // for a trigger that has none
}

// Rules are Settings, with what is often asked about their trigger.
type Rules struct {
	Settings
	period   time.Duration // of a rate or a delay
	Clock    Clock
	IsDelay  bool
	IsCustom bool // the trigger holds a Schedule of the user's

	onceIsOld bool
}

// New returns the Rules of a job that is added now.
func New(s Settings, now Reading) Rules {
	s.Trigger, s.LastRun = schedule.In(s.Trigger, s.Zone), s.LastRun.Round(0)
	return Rules{
		Settings:  s,
		period:    schedule.Period(s.Trigger),
		Clock:     clockOf(s.Trigger),
		IsDelay:   schedule.IsDelay(s.Trigger),
		IsCustom:  s.Trigger.Traits().UserCode,
		onceIsOld: onceIsOld(s.Trigger, now.Wall.In(s.Zone)),
	}
}

func clockOf(trigger schedule.Kind) Clock {
	if trigger.Traits().Monotonic {
		return Mono
	}
	return Wall
}

// sameGrid reports whether two triggers differ in their bounds at most. The start
// of a rate is more than a bound, as it places the fire times.
func sameGrid(a, b schedule.Kind) bool {
	unbounded := func(k schedule.Kind) schedule.Kind {
		var anchor time.Time
		if schedule.IsRate(k) {
			anchor, _ = schedule.Bounds(k)
		}
		return schedule.Bound(k, anchor, time.Time{})
	}
	return schedule.Equal(unbounded(a), unbounded(b))
}
