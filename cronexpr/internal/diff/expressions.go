package diff

import (
	"iter"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A shape settles all of an expression's fire times in 24 hours: which of the two
// dates that they touch are selected, and where the clock changes.
type shape struct {
	first, last time.Duration // from the start of the 24 hours
	offset      int64

	// These are set only near a clock change.
	count        int64
	offsetBefore time.Duration
	change       time.Duration
}

func shapeOf(e *cronexpr.Expression, start time.Time) shape {
	end := start.Add(wall.Day).In(e.Location())
	first := e.Next(start)
	if first.IsZero() || first.After(end) {
		return shape{}
	}
	s := shape{first: first.Sub(start), last: e.Prev(end.Add(1)).Sub(start)}
	if offset, steady := zone.SteadyOffset(e.Location(), start.Unix()); steady {
		s.offset = offset
		return s
	}
	// A change just before start can still repeat or move fire times after it.
	s.count, s.offset, s.offsetBefore = e.Count(start, end), int64(wall.Offset(end)/time.Second), wall.Offset(end.Add(-2*wall.Day))
	if s.offsetBefore != wall.Offset(end) {
		change, _ := end.ZoneBounds()
		s.change = change.Sub(start)
	}
	return s
}

// betweenExpressions yields the differences between two bound expressions after
// from. It ends once the calendar has nothing new to show.
func betweenExpressions(a, b cronexpr.Expression, from time.Time) iter.Seq[Difference] {
	return func(yield func(Difference) bool) {
		// Days of one shape need comparing once, so the cost is by days, not fire times.
		alike := map[[2]shape]bool{}
		for start, horizon := from.Truncate(time.Second), zone.Horizon(from); start.Unix() < horizon; start = start.Add(wall.Day) {
			shapes := [2]shape{shapeOf(&a, start), shapeOf(&b, start)}
			if alike[shapes] {
				continue
			}
			alike[shapes] = true
			for at := start; ; {
				next, shared := nextOf(&a, &b, at)
				if next.At.IsZero() || next.At.Sub(start) > wall.Day {
					break
				}
				if !shared {
					alike[shapes] = false
					if !yield(next) {
						return
					}
				}
				at = next.At
			}
		}
	}
}
