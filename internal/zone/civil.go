package zone

// This file is Gregorian arithmetic on day numbers, several times cheaper than
// time.Date and Time.Date. Day 0 is 1 March of year 0: every supported date is
// then positive, and a leap day is the last of its year.

const (
	SecondsPerDay = 86400
	UnixEpochDay  = 719468 // 1 January 1970
)

// DateOf splits a day number with the multiply-and-shift method of Neri and
// Schneider, "Euclidean affine functions and their application to calendar
// algorithms" (2022).
func DateOf(dayNumber int) (year, month, day int) {
	quarters := 4*uint32(dayNumber) + 3
	century := quarters / 146097
	scaled := uint64(quarters%146097|3) * 2939745
	dayOfYear := uint32(scaled) / (4 * 2939745)
	monthAndDay := 2141*dayOfYear + 197913

	year = int(100*century) + int(scaled>>32)
	month = int(monthAndDay >> 16)
	day = int(monthAndDay&0xffff/2141) + 1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// FirstOfMonth returns the day number of a month's first day.
func FirstOfMonth(year, month int) int {
	y, m := uint32(year), uint32(month)
	if m < 3 {
		y, m = y-1, m+12
	}
	return int(y*1461/4 - y/100 + y/400 + (979*m-2919)/32)
}

// WeekdayOf returns a day number's weekday, with Sunday as 0.
func WeekdayOf(dayNumber int) int { return int(uint32(dayNumber+3) % 7) }

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	if y := uint32(year); month == 2 && y%4 == 0 && (y%25 != 0 || y%16 == 0) {
		return 29
	}
	return int(monthLengths[month&15])
}

// monthLengths is padded to 16 entries so that a masked index needs no check.
var monthLengths = [16]uint8{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// A year of each kind, for asking how long a month can be.
const CommonYear, LeapYear = 2001, 2000

// ShortestMonth returns the fewest days that one of a set of months can have.
func ShortestMonth(months uint16) int {
	shortest := 31
	for month := 1; month <= 12; month++ {
		if months>>month&1 != 0 {
			shortest = min(shortest, DaysIn(CommonYear, month))
		}
	}
	return shortest
}

// StartOfYear returns the Unix time at which a year begins in UTC.
func StartOfYear(year int) int64 { return int64(FirstOfMonth(year, 1)-UnixEpochDay) * SecondsPerDay }
