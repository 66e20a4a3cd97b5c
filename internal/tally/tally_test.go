package tally

import (
	"testing"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

func TestMonth(t *testing.T) {
	const hour, day = 3600, 86400
	twiceAnHour := syntax.Sets{Seconds: 1, Minutes: 1 | 1<<20, Hours: 1<<9 | 1<<10}
	for _, c := range []struct {
		name        string
		days        uint64
		first, last int64
		want        Tally
	}{
		{"one day", 1 << 1, 0, day - 1, Tally{4, 9 * hour, 10*hour + 1200, 1200, 2400}},
		{"both ends count", 1 << 1, 9*hour + 1200, 10 * hour, Tally{2, 9*hour + 1200, 10 * hour, 2400, 2400}},
		{"one fire time has no gaps", 1 << 1, 9*hour + 1, 10*hour - 1, One(9*hour + 1200)},
		{"a day left out", 1<<1 | 1<<3, 0, 31*day - 1, Tally{8, 9 * hour, 2*day + 10*hour + 1200, 1200, 2*day - hour - 1200}},
		{"nothing in the span", 1 << 2, 0, day + 9*hour - 1, Tally{}},
	} {
		clock := NewClock(&twiceAnHour)
		if got := clock.Month(c.days, c.first, c.last); got != c.want && got.Count+c.want.Count > 0 {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}
