package timing

import (
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// A Once has no later chance. So where another fire time is given up, because it came
// before the job was added, during a pause or during a run, a Once runs late.

// lastOnce returns the latest fire time up to and including at that comes from
// a Once, or zero. It calls no code of the user's.
func lastOnce(trigger schedule.Kind, at time.Time) (last time.Time) {
	for _, part := range schedule.Parts(trigger) {
		if schedule.IsOnce(part) {
			last = later(last, part.Prev(at.Add(1)))
		}
	}
	return last
}

// HasNoLaterChance reports whether the fire time at must run late rather than not at all.
func (r *Rules) HasNoLaterChance(at time.Time) bool { return reached(at, lastOnce(r.Trigger, at)) }

// onceIsOld reports whether trigger is a union with a Once that has passed, and
// another part has fired since. An earlier process is then taken to have run it.
func onceIsOld(trigger schedule.Kind, now time.Time) bool {
	defer func() { _ = recover() }() // a Schedule that panics is reported when the job is planned
	at := lastOnce(trigger, now)
	return !at.IsZero() && trigger.Prev(now.Add(1)).After(at)
}

// owedOnce returns the Once that passed before p got its rules and must yet run, or
// zero. before is where the job was until then.
func (p *Position) owedOnce(before *Position, now time.Time) time.Time {
	at := lastOnce(p.rules.Trigger, later(now, p.fired))
	hadIt := before.rules != nil && before.rules.HasNoLaterChance(at) && at.Before(before.cursor)
	if hadIt || p.rules.onceIsOld {
		return time.Time{}
	}
	return at
}

// skipTo moves the cursor on to the wall time t, but not past a Once.
func (p *Position) skipTo(t time.Time) {
	if once := lastOnce(p.rules.Trigger, t); !once.Before(p.cursor) {
		t = once
	}
	p.cursor = t
}
