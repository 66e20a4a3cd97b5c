package dayoff

import (
	"testing"

	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/scan"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

func setOf(t *testing.T, list string) *Set {
	t.Helper()
	items, err := Read(&scan.Scanner{Text: list})
	if err != nil {
		t.Fatalf("%s: %v", list, err)
	}
	set := Set{}.With(items)
	return &set
}

// In 2027, January begins on a Friday, May on a Saturday, and February, March and
// November on a Monday.
func TestDaysOffInAMonth(t *testing.T) {
	for _, c := range []struct {
		list        string
		year, month int
		want        []int
	}{
		{"SAT..MON", 2027, 2, []int{1, 6, 7, 8, 13, 14, 15, 20, 21, 22, 27, 28}},
		{"11-THU#4", 2027, 11, []int{25}},
		{"11-THU#4", 2027, 3, []int{}},
		{"MONL", 2027, 5, []int{31}},
		{"MON#5", 2027, 2, []int{}},
		{"12-30..01-02", 2027, 1, []int{1, 2}},
		{"02-29", 2027, 2, []int{}},
		{"02-29", 2027, 3, []int{}},
		{"02-28..03-01", 2028, 2, []int{28, 29}},
		{"2027-01-30..2027-02-01,2027-02-28..2027-03-02", 2027, 2, []int{1, 28}},
		{"2027-02-10", 2028, 2, []int{}},
	} {
		m := zone.MonthOf(zone.FirstOfMonth(c.year, c.month))
		expect.Equal(t, c.list, syntax.Members(strand.EveryDay(m)&^setOf(t, c.list).Working(m)), c.want)
	}
}

func TestOneFormHoweverListed(t *testing.T) {
	for list, want := range map[string]string{
		"sunday,Fri-Sat":                   "FRI,SAT,SUN",
		"MON#1,MON#2,MON#3,MON#4,MON#5":    "MON",
		"MON,MONL,05-MON#2":                "MON",
		"FRIL,5-FRIL,5-TUE#1":              "FRIL,05-TUE#1",
		"01-01,12-31,7-4":                  "07-04,12-31..01-01",
		"07-01..06-30":                     "01-01..12-31",
		"02-28,03-01":                      "02-28,03-01", // a leap day lies between
		"2027-01-04,2027-01-02,2027-01-01": "2027-01-01..2027-01-02,2027-01-04",
		"2027-01-01…2027-01-09,2027-01-05": "2027-01-01..2027-01-09",
	} {
		set := setOf(t, list)
		expect.Equal(t, list, set.String(), want)
		expect.Equal(t, list+": Equal", set.Equal(*setOf(t, want)), true)
	}
}

func TestWithLeavesItsSetAlone(t *testing.T) {
	set := setOf(t, "2027-01-05,2027-01-07,2027-01-09")
	more := set.With([]Item{Date(2027, 1, 1)})
	expect.Equal(t, "the first set", set.String(), "2027-01-05,2027-01-07,2027-01-09")
	expect.Equal(t, "Equal", set.Equal(more), false)
}

func TestDaysThatDoNotExist(t *testing.T) {
	for want, item := range map[string]Item{
		"no date 2100-02-29":  Date(2100, 2, 29),
		"no date 10000-01-01": Date(10000, 1, 1),
		"4 with a day 31":     Yearly(4, 31),
		"no weekday 7":        Weekday(0).Through(Weekday(7)),
		"no month -1":         Ordinal(-1, 1, 1),
		"the 1st to the 5th":  Ordinal(1, 1, -2),
		"a range runs":        Ordinal(1, 1, 1).Through(Ordinal(1, 1, 2)),
	} {
		expect.Error(t, item.Err, want)
	}
}
