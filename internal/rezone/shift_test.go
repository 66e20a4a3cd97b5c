package rezone

import (
	"slices"
	"testing"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

func TestShiftClock(t *testing.T) {
	at := func(minutes, hours uint64, carry int) part { return part{[...]uint64{1, minutes, hours}, carry} }
	for _, c := range []struct {
		name    string
		minutes uint64
		hours   uint32
		by      int
		want    []part
	}{
		{"09:00 by an hour", 1, 1 << 9, 3600, []part{at(1, 1<<10, 0)}},
		{"23:00 into the next day", 1, 1 << 23, 7200, []part{at(1, 1<<1, 1)}},
		{"hours on both sides of midnight", 1, 1<<9 | 1<<23, 3600, []part{at(1, 1<<10, 0), at(1, 1, 1)}},
		{"minutes on both sides of the hour", 1 | 1<<45, 1 << 9, 1800, []part{at(1<<30, 1<<9, 0), at(1<<15, 1<<10, 0)}},
	} {
		if got := merge(shiftClock(&syntax.Sets{Seconds: 1, Minutes: c.minutes, Hours: c.hours}, c.by)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
