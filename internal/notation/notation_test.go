package notation_test

import (
	"testing"

	"github.com/cronexpr/cronexpr/internal/notation"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

func TestCronField(t *testing.T) {
	const quarters = 1 | 1<<15 | 1<<30 | 1<<45
	for _, c := range []struct {
		field syntax.Field
		sets  syntax.Sets
		want  string
	}{
		{syntax.Hour, syntax.Sets{Hours: syntax.AllHours}, "*"},
		{syntax.Hour, syntax.Sets{Hours: 0b1101110}, "1-3,5,6"},
		{syntax.Hour, syntax.Sets{Hours: 1 | 1<<8 | 1<<16}, "*/8"},
		{syntax.Hour, syntax.Sets{Hours: 1<<1 | 1<<9 | 1<<17}, "1-17/8"},
		// A step among the minutes makes a cadence, so it is neither added nor lost.
		{syntax.Minute, syntax.Sets{Minutes: quarters, Hours: 1}, "0,15,30,45"},
		{syntax.Minute, syntax.Sets{Minutes: quarters, Hours: 1, MinuteStep: true}, "*/15"},
		{syntax.Minute, syntax.Sets{Minutes: quarters, Hours: syntax.AllHours}, "*/15"},
		// A leading * would make both day fields have to match.
		{syntax.Day, syntax.Sets{Days: syntax.DaySet{FromStart: 0xaaaaaaaa}}, "*/2"},
		{syntax.Day, syntax.Sets{Days: syntax.DaySet{FromStart: 0xaaaaaaaa}, EitherDay: true}, "1-31/2"},
		{syntax.Day, syntax.Sets{Days: syntax.DaySet{FromEnd: 1 << 28}, Workdays: syntax.DaySet{FromStart: 1 << 15, FromEnd: 1 << 31}}, "15W,L-3,LW"},
		{syntax.Weekday, syntax.Sets{Weekdays: 0b1110*syntax.EveryWeek | 1<<(7*2+5) | 1<<(7*syntax.LastRow)}, "MON-WED,FRI#3,SUNL"},
	} {
		if got := notation.CronField(&c.sets, c.field); got != c.want {
			t.Errorf("%v: got %q, want %q", c.field, got, c.want)
		}
	}
}

func TestOtherNotation(t *testing.T) {
	n := notation.Notation{RangeMark: "..", ZeroPadded: true, ValueSteps: true}
	for _, c := range []struct {
		field  syntax.Field
		values []int
		want   string
	}{
		{syntax.Hour, []int{1, 2, 3, 9, 10}, "01..03,09,10"},
		{syntax.Hour, []int{0, 8, 16}, "00/8"},
		{syntax.Hour, []int{1, 9, 17}, "01/8"},
		{syntax.Hour, []int{0, 4, 8}, "00..08/4"},      // it stops before the end
		{syntax.Hour, []int{0, 7, 14, 21}, "00..21/7"}, // 7 does not divide 24
		{syntax.Weekday, []int{1, 2, 3, 7}, "Mon..Wed,Sun"},
	} {
		if got := n.List(c.field, c.values, notation.OpenSteps); got != c.want {
			t.Errorf("%v %v: got %q, want %q", c.field, c.values, got, c.want)
		}
	}
}
