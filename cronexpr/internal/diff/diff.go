// Package diff finds the fires that two expressions do not share.
package diff

import (
	"iter"
	"time"

	"github.com/cronexpr/cronexpr"
)

const day = 24 * time.Hour

// A shape settles all of an expression's fires in 24 hours: which of the two
// dates they touch are selected, and where the clock changes.
type shape struct {
	count       int64
	first       time.Duration
	offset      int
	change      time.Duration
	offsetAfter int
}

func shapeOf(e cronexpr.Expression, start time.Time) shape {
	end := start.Add(day)
	s := shape{count: e.Count(start, end)}
	if s.count == 0 {
		return s
	}
	s.first = e.Next(start).Sub(start)
	// A change just before start can still repeat or move fires after it.
	_, s.offset = start.Add(-day).In(e.Location()).Zone()
	if _, s.offsetAfter = end.In(e.Location()).Zone(); s.offset != s.offsetAfter {
		change, _ := end.In(e.Location()).ZoneBounds()
		s.change = change.Sub(start)
	}
	return s
}

// Fires yields each instant after from at which only one of two bound expressions
// fires, and whether that is a. It ends once the calendar has nothing new to show.
func Fires(a, b cronexpr.Expression, from time.Time) iter.Seq2[time.Time, bool] {
	return func(yield func(time.Time, bool) bool) {
		// No year after 2199 can be named, and the calendar repeats in 400.
		lastYear := max(from.Year(), 2199) + 400
		// Days of one shape need comparing once, so the cost is by days, not fires.
		alike := map[[2]shape]bool{}
		for start := from.Truncate(time.Second); start.Year() <= lastYear; start = start.Add(day) {
			shapes := [2]shape{shapeOf(a, start), shapeOf(b, start)}
			if alike[shapes] {
				continue
			}
			alike[shapes] = true
			after := func(e cronexpr.Expression, t time.Time) time.Time {
				if next := e.Next(t); !next.IsZero() {
					return next
				}
				return start.Add(2 * day)
			}
			for t := start; ; {
				inA, inB := after(a, t), after(b, t)
				if t = inA; inB.Before(inA) {
					t = inB
				}
				if t.Sub(start) > day {
					break
				}
				if !inA.Equal(inB) {
					if alike[shapes] = false; !yield(t, t.Equal(inA)) {
						return
					}
				}
			}
		}
	}
}
