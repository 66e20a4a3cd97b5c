package syntax

import "math/bits"

// Sets is what an expression selects. In each set, bit n stands for the value n.
// It holds no pointers, so parsing allocates nothing.
type Sets struct {
	Seconds, Minutes uint64
	Weekdays         WeekdaySet
	Years            YearSet
	Hours            uint32
	Days             DaySet // n and L-n
	Workdays         DaySet // nW and L-nW
	Months           uint16

	EitherDay  bool // a day fires if Days or Weekdays has it, rather than both
	MinuteStep bool // the minute field has a step, and that makes it a cadence
}

// The sets of every value.
const (
	AllSixty    = 1<<60 - 1
	AllHours    = 1<<24 - 1
	AllDays     = 1<<32 - 2
	AllMonths   = 1<<13 - 2
	WholeWeek   = 1<<7 - 1
	AllWeekdays = WholeWeek * EveryWeek
)

func (s *Sets) HasAllDays() bool        { return s.Days.FromStart == AllDays }
func (s *Sets) HasAllWeekdays() bool    { return s.Weekdays == AllWeekdays }
func (s *Sets) RestrictsBothDays() bool { return !s.HasAllDays() && !s.HasAllWeekdays() }

// HasAllDates reports whether only the weekday can rule a day out.
func (s *Sets) HasAllDates() bool {
	return s.HasAllDays() && s.Months == AllMonths && s.Years.IsEvery()
}

// A DayMask returns the days that s selects in a month of the given length and
// first weekday, whatever its name and year. The rules are the root package's.
type DayMask func(s *Sets, monthLength, firstWeekday int) uint64

// A DaySet holds days of the month, counted from either end.
type DaySet struct {
	FromStart uint32 // bit n is day n
	FromEnd   uint32 // bit 31-n is L-n, so that one shift fits it to any month
}

func (s DaySet) IsEmpty() bool { return s.FromStart|s.FromEnd == 0 }

// FromBothEnds returns every n and L-n that names one of some days, in a month of
// the given length.
func FromBothEnds(days uint32, monthLength int) DaySet {
	return DaySet{days, days << (31 - monthLength)}
}

func (s DaySet) Union(t DaySet) DaySet {
	return DaySet{s.FromStart | t.FromStart, s.FromEnd | t.FromEnd}
}

func (s DaySet) Without(t DaySet) DaySet {
	return DaySet{s.FromStart &^ t.FromStart, s.FromEnd &^ t.FromEnd}
}

// BeforeEnd returns the n of each L-n, in rising order.
func (s DaySet) BeforeEnd() []int { return Members(uint64(bits.Reverse32(s.FromEnd))) }

// A WeekdaySet is six rows of seven weekdays, Sunday lowest. Rows 0 to 4 select
// the first to fifth such weekday of a month, and LastRow the last. A plain
// weekday is set in rows 0 to 4.
type WeekdaySet uint64

const (
	EveryWeek WeekdaySet = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28 // times a row, repeats it
	LastRow              = 5
)

func (s WeekdaySet) Row(n int) uint64 { return uint64(s>>(7*n)) & WholeWeek }

// Weekly returns the weekdays that s selects in every week.
func (s WeekdaySet) Weekly() uint64 { return uint64(s&(s>>7)&(s>>14)&(s>>21)&(s>>28)) & WholeWeek }

// IsWeekly reports whether s has plain weekdays only.
func (s WeekdaySet) IsWeekly() bool { return s == s&WholeWeek*EveryWeek }

// A YearSet holds years as bits counted from MinYear. Empty means every year,
// also those that an expression cannot name.
type YearSet [4]uint64

func (s *YearSet) IsEvery() bool { return s[0]|s[1]|s[2]|s[3] == 0 }

func (s *YearSet) Add(year int) { s[(year-MinYear)/64] |= 1 << ((year - MinYear) % 64) }

// Has reports whether s selects a year, which may be one that cannot be named.
func (s *YearSet) Has(year int) bool {
	return s.IsEvery() || MinYear <= year && year <= MaxYear && Has(s[(year-MinYear)/64], (year-MinYear)%64)
}

// Members returns the listed years, in rising order.
func (s *YearSet) Members() (years []int) {
	for word, set := range s {
		for _, bit := range Members(set) {
			years = append(years, MinYear+64*word+bit)
		}
	}
	return years
}

func Has(set uint64, n int) bool { return set&(1<<(n&63)) != 0 }

// Members returns the values in set, in rising order.
func Members(set uint64) []int {
	values := make([]int, 0, bits.OnesCount64(set))
	for ; set != 0; set &= set - 1 {
		values = append(values, bits.TrailingZeros64(set))
	}
	return values
}

// CommonStep returns the distance between values if it is constant, or else 0.
func CommonStep(values []int) int {
	if len(values) < 2 {
		return 0
	}
	step := values[1] - values[0]
	for i, v := range values {
		if v != values[0]+i*step {
			return 0
		}
	}
	return step
}

// A Run is consecutive values.
type Run struct{ First, Last int }

// Runs gathers three or more consecutive values into a Run, and leaves the
// others as runs of one.
func Runs(values []int) (runs []Run) {
	for len(values) > 0 {
		n := 1
		for n < len(values) && values[n] == values[0]+n {
			n++
		}
		if n == 2 {
			n = 1
		}
		runs, values = append(runs, Run{values[0], values[n-1]}), values[n:]
	}
	return runs
}
