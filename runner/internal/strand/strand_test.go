package strand

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// january returns a time in January 2027, whose 1st is a Friday.
func january(day, hour int) time.Time { return time.Date(2027, 1, day, hour, 0, 0, 0, time.UTC) }

func daysWhere(keep func(date time.Time) bool) *Days {
	return NewDays(FirstDay, LastDay, func(m zone.Month) uint64 {
		return Filter(m, EveryDay(m), func(day int) bool { return keep(Date(day)) })
	})
}

// daily returns the Set of some whole hours in UTC, from one day of January 2027 to another.
func daily(first, last int, hours uint64) Set {
	days := NewDays(DayOf(january(first, 0)), DayOf(january(last, 0)), EveryDay)
	return OfWalls(days, &Clock{Hours: hours, Minutes: 1, Seconds: 1}, time.UTC, zone.FirstPass)
}

// expectFires checks that Next, Prev and Total all find the fire times in want.
func expectFires(t *testing.T, what string, set Set, layout, want string) {
	t.Helper()
	from, to := january(0, 0), january(400, 0)
	var forward, backward []string
	for at := set.Next(from); !at.IsZero() && len(forward) < 20; at = set.Next(at) {
		forward = append(forward, at.Format(layout))
	}
	for at := set.Prev(to); !at.IsZero() && len(backward) < 20; at = set.Prev(at) {
		backward = append(backward, at.Format(layout))
	}
	slices.Reverse(backward)
	expect.Equal(t, what+": Next", strings.Join(forward, " "), want)
	expect.Equal(t, what+": Prev", strings.Join(backward, " "), want)
	expect.Equal(t, what+": Total", set.Total(from, to).Count, int64(len(strings.Fields(want))))
}

func TestSetOperations(t *testing.T) {
	const nine, noon = 1 << 9, 1 << 12
	weekdays := daysWhere(func(d time.Time) bool { return d.Weekday() != time.Saturday && d.Weekday() != time.Sunday })
	for what, c := range map[string]struct {
		set  Set
		want string // day@hour
	}{
		"bounds are included":    {daily(1, 9, nine|noon).Within(january(2, 12), january(3, 9)), "2@12 3@09"},
		"bounds only narrow":     {daily(1, 9, nine).Within(january(3, 0), january(5, 0)).Within(january(1, 0), january(9, 0)), "3@09 4@09"},
		"without instants":       {daily(1, 2, nine|noon).Without([]time.Time{january(2, 9), january(1, 12)}), "1@09 2@12"},
		"on some days":           {daily(1, 4, nine).On(weekdays.In), "1@09 4@09"},
		"strands that meet":      {slices.Concat(daily(1, 2, nine), daily(2, 2, nine|noon)), "1@09 2@09 2@12"},
		"moved later":            {daily(1, 3, nine).Moved(weekdays, Forward), "1@09 4@09"},
		"moved earlier":          {daily(3, 4, nine).Moved(weekdays, Backward), "1@09 4@09"},
		"moved after the bounds": {daily(2, 2, nine|noon).Within(january(2, 10), time.Time{}).Moved(weekdays, Forward), "4@12"},
	} {
		expectFires(t, what, c.set, "2@15", c.want)
	}
}

// In 2027 Berlin skips from 02:00 to 03:00 on 28 March, and repeats that hour on 31 October.
func TestClockChanges(t *testing.T) {
	berlin, err := cronexpr.LoadZone("Europe/Berlin")
	expect.NoError(t, err)
	spring, autumn := zone.FirstOfMonth(2027, 3)+27, zone.FirstOfMonth(2027, 10)+30
	days := NewDays(spring, autumn, func(m zone.Month) uint64 { return Between(m, spring, spring) | Between(m, autumn, autumn) })
	for rule, want := range map[zone.Rule]string{
		zone.FirstPass:    "Mar/03:00+02 Oct/02:30+02",
		zone.BothPasses:   "Mar/03:00+02 Oct/02:30+02 Oct/02:30+01",
		zone.FollowClock:  "Oct/02:30+02 Oct/02:30+01",
		zone.OffsetBefore: "Mar/03:30+02 Oct/02:30+02",
	} {
		expectFires(t, "02:30", OfWalls(days, &Clock{Hours: 1 << 2, Minutes: 1 << 30, Seconds: 1}, berlin, rule), "Jan/15:04-07", want)
	}
}

func TestTotalLeavesOutFromAndIncludesTo(t *testing.T) {
	total := daily(1, 9, 1<<9|1<<12).Total(january(1, 9), january(4, 9))
	expect.Equal(t, "Count", total.Count, 6)
	expect.Equal(t, "Shortest", total.Shortest, 3*time.Hour)
	expect.Equal(t, "Longest", total.Longest, 21*time.Hour)
}

func TestBetween(t *testing.T) {
	february := zone.MonthOf(zone.FirstOfMonth(2027, 2))
	for _, c := range []struct {
		first, last int // days of February, or beyond it
		want        []int
	}{{-5, 2, []int{1, 2}}, {27, 99, []int{27, 28}}, {5, 5, []int{5}}, {6, 5, []int{}}, {29, 31, []int{}}} {
		before := february.First() - 1
		expect.Equal(t, "days", syntax.Members(Between(february, before+c.first, before+c.last)), c.want)
	}
}

// 2100 is no leap year, and the search passes more months than Days remembers.
func TestSeekLeapDays(t *testing.T) {
	leap := daysWhere(func(d time.Time) bool { return d.Month() == time.February && d.Day() == 29 })
	of := func(year int) int { return zone.FirstOfMonth(year, 3) - 1 }
	for _, c := range []struct {
		from, limit int
		dir         Direction
		want        int // 0 for none
	}{
		{of(2096), LastDay, Forward, of(2096)},
		{of(2096) + 1, of(2104), Forward, of(2104)},
		{of(2096) + 1, of(2104) - 1, Forward, 0},
		{of(2104) - 1, FirstDay, Backward, of(2096)},
	} {
		if got, ok := leap.Seek(c.from, c.limit, c.dir); ok != (c.want != 0) || ok && got != c.want {
			t.Errorf("%+v: got %d, %v", c, got, ok)
		}
	}
	expect.Equal(t, "Count", leap.Count(of(2092), of(2104)), 3)
}

func TestClock(t *testing.T) {
	const hour, minute = 3600, 60
	c := Clock{Hours: 1<<9 | 1<<23, Minutes: 1<<0 | 1<<59, Seconds: 1 << 30}
	times := []int{9*hour + 30, 9*hour + 59*minute + 30, 23*hour + 30, 23*hour + 59*minute + 30}
	expect.Equal(t, "Len", c.Len(), len(times))
	for i, second := range times {
		expect.Equal(t, "At", c.At(i), second)
		expect.Equal(t, "Index", c.Index(second), i)
		for _, dir := range []Direction{Forward, Backward} {
			got, ok := c.SeekSecond(second+int(dir), dir)
			if next := i + int(dir); ok != (0 <= next && next < len(times)) || ok && got != times[next] {
				t.Errorf("from time %d in direction %d: got %d, %v", i, dir, got, ok)
			}
		}
	}
}

func TestEffort(t *testing.T) {
	for what, c := range map[string]struct {
		days *Days
		want int
	}{
		"every day":        {allDays, 1},
		"ends early":       {daysWhere(func(d time.Time) bool { return d.Year() < 9800 }), Slow},
		"begins late":      {daysWhere(func(d time.Time) bool { return d.Year() > 200 }), Slow},
		"empty, but short": {daysWhere(func(time.Time) bool { return false }).Until(FirstDay + 1000), 1},
	} {
		expect.Equal(t, what, c.days.Effort(), c.want)
	}
}

func TestSetsRefusesWhatCronCannotSay(t *testing.T) {
	at := func(hour, minute int, loc *time.Location) Set {
		return OfWalls(allDays, &Clock{Hours: 1 << hour, Minutes: 1 << minute, Seconds: 1}, loc, zone.FirstPass)
	}
	for want, set := range map[error]Set{
		errZones: slices.Concat(at(9, 0, time.UTC), at(9, 0, time.FixedZone("east", 3600))),
		errMixed: slices.Concat(at(9, 0, time.UTC), at(17, 30, time.UTC)),
		ErrDays:  daily(1, 9, 1<<9),
	} {
		if _, _, err := set.Sets(january(1, 0)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
