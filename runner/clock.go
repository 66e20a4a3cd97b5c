package runner

import (
	"math"
	"time"
)

const forever = time.Duration(math.MaxInt64)

// A clockID names one of the two clocks that a job can follow.
type clockID uint8

const (
	wallClock clockID = iota
	monoClock
)

// A reading is one moment on both clocks. On the system clock both fields hold
// the same time.Time, which carries the two; tests move them apart.
type reading struct{ wall, mono time.Time }

// on returns the time on clock c. A wall time loses its monotonic part, which
// package time would otherwise prefer in comparisons.
func (r reading) on(c clockID) time.Time {
	if c == wallClock {
		return r.wall.Round(0)
	}
	return r.mono
}

// toWall returns the wall time that corresponds to t on clock c.
func (r reading) toWall(c clockID, t time.Time) time.Time {
	if c == wallClock || t.IsZero() {
		return t
	}
	return r.wall.Add(t.Sub(r.mono))
}

// fromWall is the inverse of toWall.
func (r reading) fromWall(c clockID, t time.Time) time.Time {
	if c == wallClock || t.IsZero() {
		return t
	}
	return r.mono.Add(t.Sub(r.wall))
}

// sinceEpoch returns how long after the epoch t is on clock c. It is Time.Sub
// without the overflow check where none is needed, which is 4% of a quick fire.
func (r *Runner) sinceEpoch(c clockID, t time.Time) time.Duration {
	seconds := t.Unix() - r.epoch.Unix()
	if c == monoClock || max(seconds, -seconds) >= int64(forever/time.Second)-1 {
		return t.Sub(r.epoch)
	}
	return time.Duration(seconds)*time.Second + time.Duration(t.Nanosecond()-r.epoch.Nanosecond())
}

// A clock is the Runner's source of time, and the seam at which tests step it.
type clock struct {
	read  func() reading
	since func(mono time.Time) time.Duration // half the cost of a reading

	// poll is how often watchClock looks for a step, or 0 for never.
	poll time.Duration
}

func systemClock() clock {
	c := clock{poll: time.Second, since: time.Since, read: func() reading {
		t := time.Now()
		return reading{t, t}
	}}
	// Under testing/synctest there is one clock, with no monotonic part, and it
	// cannot step. Not polling it lets a test pass a year in milliseconds.
	if t := time.Now(); t == t.Round(0) { //nolint:staticcheck // Equal would ignore the monotonic part.
		c.poll = 0
	}
	return c
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || reached(b, a) {
		return b
	}
	return a
}
