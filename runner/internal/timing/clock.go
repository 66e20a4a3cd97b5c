package timing

import (
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// A Clock is one of the two clocks that a job can follow.
type Clock uint8

const (
	Wall Clock = iota // for triggers with instants of their own
	Mono              // the monotonic clock, for a delay and for a rate with no anchor
)

// A Reading is one moment on both clocks. Outside tests, both fields hold the same
// time.Time, which carries the two.
type Reading struct{ Wall, Mono time.Time }

// Now reads the machine's clocks.
func Now() Reading {
	t := time.Now()
	return Reading{t, t}
}

// On returns the time on clock c. A wall time loses its monotonic part, which
// package time would otherwise prefer in comparisons.
func (r Reading) On(c Clock) time.Time {
	if c == Wall {
		return r.Wall.Round(0)
	}
	return r.Mono
}

// Since returns the time that has passed on clock c since an earlier reading.
func (r Reading) Since(earlier Reading, c Clock) time.Duration { return r.On(c).Sub(earlier.On(c)) }

// toWall returns the wall time that corresponds to t on clock c.
func (r Reading) toWall(c Clock, t time.Time) time.Time {
	if c == Wall || t.IsZero() {
		return t
	}
	return r.Wall.Add(t.Sub(r.Mono))
}

// fromWall is the inverse of toWall.
func (r Reading) fromWall(c Clock, t time.Time) time.Time {
	if c == Wall || t.IsZero() {
		return t
	}
	return r.Mono.Add(t.Sub(r.Wall))
}

// In these three, the zero time stands for no time at all.

func later(a, b time.Time) time.Time   { return schedule.Later(a, b) }
func earlier(a, b time.Time) time.Time { return schedule.Earlier(a, b) }
func reached(a, now time.Time) bool    { return schedule.Reached(a, now) }
