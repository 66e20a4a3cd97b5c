package timeline

import (
	"time"

	"github.com/cronexpr/cronexpr"
)

// A series is the times at which a schedule starts its job, before any random delay.
type series struct {
	expression cronexpr.Expression
	clock      clock
	daysLater  int
}

// fireFor returns the fire time that would give a start at t.
func (s *series) fireFor(t time.Time) time.Time {
	if s.daysLater == 0 || s.expression.IsZero() {
		return t
	}
	return t.In(s.expression.Location()).AddDate(0, 0, -s.daysLater)
}

// first returns the first start at or after t, or the zero time.
func (s *series) first(t time.Time) time.Time {
	fire := s.firstFire(s.fireFor(t))
	for s.daysLater != 0 && !fire.IsZero() {
		// A clock change between the fire time and the start can bring the start before t.
		if start := fire.AddDate(0, 0, s.daysLater); !start.Before(t) {
			return start
		}
		fire = s.firstFire(fire.Add(time.Second))
	}
	return fire
}

// count returns the number of starts from one time up to but not including another.
func (s *series) count(from, until time.Time) int64 {
	return s.countFires(s.fireFor(from), s.fireFor(until))
}

// secondsAt returns the seconds at which s starts in the minute that begins at t.
func (s *series) secondsAt(t time.Time) []int {
	seconds := []int{}
	for at := s.first(t); !at.IsZero() && at.Sub(t) < time.Minute; at = s.first(at.Add(time.Second)) {
		seconds = append(seconds, int(at.Sub(t)/time.Second))
	}
	return seconds
}

// usualDay returns e in UTC, where every day that fires has the same wall times,
// with the first and the last fire time of one such day.
func usualDay(e cronexpr.Expression) (inUTC cronexpr.Expression, first, last time.Time) {
	inUTC = e.In(time.UTC)
	midnight := inUTC.Next(time.Unix(-1, 0)).Truncate(24 * time.Hour)
	return inUTC, inUTC.Next(midnight.Add(-1)), inUTC.Prev(midnight.Add(24 * time.Hour))
}

// isEveryMinute reports whether e selects all 60 minutes of the hours in which it fires.
func isEveryMinute(e cronexpr.Expression) bool {
	inUTC, first, _ := usualDay(e)
	hour := first.Truncate(time.Hour)
	return inUTC.Count(hour.Add(-1), hour.Add(time.Hour-1)) == 60*inUTC.Count(hour.Add(-1), hour.Add(time.Minute-1)) && first.Minute() == 0
}
