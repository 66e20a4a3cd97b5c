package runner

import (
	"math"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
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

// since returns the time that has passed since epoch on clock c.
func (r reading) since(epoch reading, c clockID) time.Duration { return r.on(c).Sub(epoch.on(c)) }

// A clock is the Runner's source of time, and the seam at which tests step it.
type clock struct {
	read func() reading

	// poll is how often watchClock looks for a step, or 0 for never.
	poll time.Duration
}

func systemClock() clock {
	c := clock{poll: time.Second, read: func() reading {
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

// In these three, the zero time stands for no time at all.

func later(a, b time.Time) time.Time   { return schedule.Later(a, b) }
func earlier(a, b time.Time) time.Time { return schedule.Earlier(a, b) }
func reached(a, now time.Time) bool    { return schedule.Reached(a, now) }
