// Package wall goes between instants and what a zone's clock shows. A wall time
// is held as the UTC time that reads the same.
package wall

import (
	"time"

	"github.com/cronexpr/cronexpr"
)

// Day is the length of a day on the wall clock.
const Day = 24 * time.Hour

// Offset returns how far t's zone is ahead of UTC.
func Offset(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// Of returns the wall time of t.
func Of(t time.Time) time.Time { return t.Add(Offset(t)).UTC() }

// Instant returns when loc's clock first shows a wall time. For one that the clock
// skips it is just before the gap's end, so that a fire time moved there comes after it.
func Instant(wall time.Time, loc *time.Location) time.Time {
	t := cronexpr.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), loc)
	if Of(t).After(wall) {
		return t.Add(-time.Nanosecond)
	}
	return t.Add(time.Duration(wall.Nanosecond()))
}

// Pass returns 1 or 2 if the clock shows t's wall time twice, for which of the two
// t is, and else 0.
func Pass(t time.Time) int {
	overlap := Offset(t.Add(-Day)) - Offset(t.Add(Day))
	switch {
	case overlap > 0 && Of(t.Add(overlap)).Equal(Of(t)):
		return 1
	case overlap > 0 && Of(t.Add(-overlap)).Equal(Of(t)):
		return 2
	}
	return 0
}
