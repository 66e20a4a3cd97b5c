package cronexpr

import (
	"slices"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// May 2027 begins on a Saturday, and October 2027 ends on a Sunday.
func TestSelectedDays(t *testing.T) {
	const all, fridays = syntax.AllWeekdays, syntax.EveryWeek << time.Friday
	day := func(n int) syntax.DaySet { return syntax.DaySet{FromStart: 1 << n} }
	last, every := syntax.DaySet{FromEnd: 1 << 31}, syntax.DaySet{FromStart: syntax.AllDays}
	for _, tt := range []struct {
		name  string
		sets  syntax.Sets
		month int
		want  []int
	}{
		{"31", syntax.Sets{Days: day(31), Weekdays: all}, 4, nil},
		{"L", syntax.Sets{Days: last, Weekdays: all}, 2, []int{28}},
		{"1W", syntax.Sets{Workdays: day(1), Weekdays: all}, 5, []int{3}},
		{"15W", syntax.Sets{Workdays: day(15), Weekdays: all}, 5, []int{14}},
		{"LW", syntax.Sets{Workdays: last, Weekdays: all}, 10, []int{29}},
		{"FRI#2", syntax.Sets{Days: every, Weekdays: 1 << (7 + time.Friday)}, 5, []int{14}},
		{"MONL", syntax.Sets{Days: every, Weekdays: 1 << (7*syntax.LastRow + time.Monday)}, 5, []int{31}},
		{"13 and FRI", syntax.Sets{Days: day(13), Weekdays: fridays}, 8, []int{13}},
		{"13 or FRI", syntax.Sets{Days: day(13), Weekdays: fridays, EitherDay: true}, 5, []int{7, 13, 14, 21, 28}},
	} {
		tt.sets.Months = syntax.AllMonths
		if got := syntax.Members(selectedDays(&tt.sets, zone.MonthOf(zone.FirstOfMonth(2027, tt.month)))); !slices.Equal(got, tt.want) {
			t.Errorf("%s in month %d: got %v, want %v", tt.name, tt.month, got, tt.want)
		}
	}
}
