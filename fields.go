package cronexpr

import "math/bits"

// A field is one position of an expression.
type field uint8

const (
	secondField field = iota
	minuteField
	hourField
	dayField
	monthField
	weekdayField
	yearField
	fieldCount
	noField = fieldCount // for a fault of the expression as a whole
)

const minYear, maxYear = 1970, 2199

// bounds describes each field. Weekdays run from Sunday, 0, to Saturday,
// whatever numbers the dialect gives them.
var bounds = [fieldCount + 1]struct {
	name      string
	min, size int
}{
	secondField:  {"second", 0, 60},
	minuteField:  {"minute", 0, 60},
	hourField:    {"hour", 0, 24},
	dayField:     {"day of month", 1, 31},
	monthField:   {"month", 1, 12},
	weekdayField: {"weekday", 0, 7},
	yearField:    {"year", minYear, maxYear - minYear + 1},
}

func (f field) String() string { return bounds[f].name }
func (f field) min() int       { return bounds[f].min }
func (f field) size() int      { return bounds[f].size }
func (f field) max() int       { return f.min() + f.size() - 1 }

const (
	allSixty  = 1<<60 - 1
	allHours  = 1<<24 - 1
	allDays   = 1<<32 - 2
	allMonths = 1<<13 - 2
	wholeWeek = 1<<7 - 1
)

// fields is a compiled expression. In each set, bit n stands for the value n.
// It holds no pointers, so parsing allocates nothing.
type fields struct {
	seconds, minutes uint64
	weekdays         weekdaySet
	years            yearSet
	hours            uint32
	days             daySet // n and L-n
	workdays         daySet // nW and L-nW
	months           uint16

	eitherDay  bool // a day fires if days or weekdays has it, rather than both
	minuteStep bool // the minute field has a step, which makes it a cadence

	// Derived by finish.
	cycle       cycle
	clockChange clockChangeRule
}

// A daySet holds days of the month, counted from either end.
type daySet struct {
	fromStart uint32 // bit n is day n
	fromEnd   uint32 // bit 31-n is L-n, so that one shift fits it to any month
}

func (s daySet) isEmpty() bool { return s == daySet{} }

func (s daySet) in(monthLength int) uint64 {
	return uint64(s.fromStart|s.fromEnd>>((31-monthLength)&31)) & daysUpTo(monthLength)
}

func daysUpTo(last int) uint64 { return 2<<(last&63) - 2 }

// A weekdaySet is six rows of seven weekdays, Sunday lowest. Rows 0 to 4 select
// the first to fifth such weekday of a month, and row 5 the last. A plain
// weekday is set in rows 0 to 4.
type weekdaySet uint64

const (
	everyWeek   weekdaySet = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28 // times a row, repeats it
	lastRow                = 5
	allWeekdays            = wholeWeek * everyWeek
)

func (s weekdaySet) row(n int) uint64 { return uint64(s>>(7*n)) & wholeWeek }

// weekly returns the weekdays that s selects in every week.
func (s weekdaySet) weekly() uint64 {
	return s.row(0) & s.row(1) & s.row(2) & s.row(3) & s.row(4)
}

func (s weekdaySet) isWeekly() bool { return s == weekdaySet(s.row(0))*everyWeek }

// in returns the days that s selects in a month.
func (s weekdaySet) in(monthLength, firstWeekday int) uint64 {
	// Rotate every row to begin at firstWeekday: row k then reads as days 7k+1
	// to 7k+7.
	const allRows = everyWeek | 1<<(7*lastRow)
	turn := firstWeekday & 7
	low := wholeWeek >> turn * allRows
	s = s>>turn&low | s<<(7-turn)&^low

	lastWeek := weekdaySet(wholeWeek) << ((monthLength - 7) & 63)
	last := weekdaySet(s.row(lastRow)) * everyWeek & lastWeek
	return uint64(s|last) << 1 & daysUpTo(monthLength)
}

// A yearSet holds years as bits counted from minYear. Empty means every year,
// also those outside the range that an expression can name.
type yearSet [4]uint64

func (s *yearSet) isEvery() bool { return s[0]|s[1]|s[2]|s[3] == 0 }

func (s *yearSet) add(year int) { s[(year-minYear)/64] |= 1 << ((year - minYear) % 64) }

// dayMask returns the days that fire in a month of the given length and first
// weekday. Every day rule is here, and nowhere else.
func (f *fields) dayMask(monthLength, firstWeekday int) uint64 {
	days := f.days.in(monthLength)
	if !f.workdays.isEmpty() {
		days |= nearestWorkdays(f.workdays.in(monthLength), monthLength, firstWeekday)
	}
	switch {
	case f.hasAllWeekdays():
		return days
	case f.eitherDay:
		return days | f.weekdays.in(monthLength, firstWeekday)
	default:
		return days & f.weekdays.in(monthLength, firstWeekday)
	}
}

// nearestWorkdays moves the Saturdays among days to Friday and the Sundays to
// Monday, except where that would leave the month.
func nearestWorkdays(days uint64, monthLength, firstWeekday int) uint64 {
	saturdays := uint64(everyWeek|1<<35) << ((7 - firstWeekday) & 7)
	sundays := saturdays<<1 | saturdays>>6
	moved := days&^(saturdays|sundays) | days&saturdays>>1 | days&sundays<<1

	beforeMonth, afterMonth := moved&1, moved&^(daysUpTo(monthLength)|1)
	return (moved | beforeMonth<<3 | afterMonth>>3) & daysUpTo(monthLength)
}

// A cycle says how much of the calendar a search has to look at.
type cycle uint8

const (
	noDay cycle = iota // never fires
	everyDay
	byWeekday // the weekday alone decides
	byDate
)

func (f *fields) hasAllDays() bool     { return f.days.fromStart == allDays }
func (f *fields) hasAllWeekdays() bool { return f.weekdays == allWeekdays }

// shortestMonth returns the fewest days that a selected month can have.
func (f *fields) shortestMonth() int {
	shortest := 31
	for _, month := range members(uint64(f.months)) {
		shortest = min(shortest, int(monthLengths[month]))
	}
	return shortest
}

// finish drops what is redundant in the day fields and sets the derived fields.
func (f *fields) finish() {
	if !f.weekdays.isWeekly() {
		f.weekdays &^= weekdaySet(f.weekdays.weekly()) << (7 * lastRow)
	}
	if f.eitherDay && (f.hasAllDays() || f.hasAllWeekdays()) {
		f.days.fromStart, f.weekdays, f.eitherDay = allDays, allWeekdays, false
	}
	if f.hasAllDays() {
		f.days.fromEnd, f.workdays = 0, daySet{}
	}
	if f.minutes == allSixty || f.hours == allHours {
		f.minuteStep = false // it would change nothing
	}

	anyDate := f.hasAllDays() && f.months == allMonths && f.years.isEvery()
	switch {
	case anyDate && f.hasAllWeekdays():
		f.cycle = everyDay
	case anyDate && f.weekdays.isWeekly():
		f.cycle = byWeekday
	case f.firesInSomeMonth():
		f.cycle = byDate
	default:
		f.cycle = noDay
	}

	switch {
	case f.hours == allHours:
		f.clockChange = followClock
	case f.minuteStep || f.minutes == allSixty:
		f.clockChange = bothPasses
	default:
		f.clockChange = firstPass
	}
}

// firesInSomeMonth reports whether any selected month has a fire day in some
// year. Every month starts on each weekday sooner or later, in leap years too,
// so a search needs no horizon once this holds.
func (f *fields) firesInSomeMonth() bool {
	const leapYear = 2000
	for months := f.months; months != 0; months &= months - 1 {
		month := bits.TrailingZeros16(months)
		for length := daysIn(leapYear, month); length >= daysIn(leapYear+1, month); length-- {
			for firstWeekday := range 7 {
				if f.dayMask(length, firstWeekday) != 0 {
					return true
				}
			}
		}
	}
	return false
}
