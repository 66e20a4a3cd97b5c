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
	count                     int64
	first, change             time.Duration // from the start of the 24 hours
	offsetBefore, offsetAfter time.Duration
}

func shapeOf(e cronexpr.Expression, start time.Time) shape {
	end := start.Add(wall.Day).In(e.Location())
	first := e.Next(start)
	if first.IsZero() || first.After(end) {
		return shape{}
	}
	// A change just before start can still repeat or move fire times after it.
	s := shape{
		count: e.Count(start, end), first: first.Sub(start),
		offsetBefore: wall.Offset(end.Add(-2 * wall.Day)), offsetAfter: wall.Offset(end),
	}
	if s.offsetBefore != s.offsetAfter {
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
			shapes := [2]shape{shapeOf(a, start), shapeOf(b, start)}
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
