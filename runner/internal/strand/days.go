package strand

import (
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// The day numbers, as package zone counts them, of 1 January 1 and 31 December 9999.
const FirstDay, LastDay = 306, 3652364

// DayOf returns the day number of t's date in t's zone.
func DayOf(t time.Time) int {
	_, offset := t.Zone()
	return momentOf(t).shift(int64(offset)).day()
}

// Date returns the start of a day in UTC.
func Date(day int) time.Time { return wallTime(day, 0).in(time.UTC) }

// A Mask gives some days of each month. Bit n is day n.
type Mask func(m zone.Month) uint64

// MaskOf returns the Mask of the days that cron fields select.
func MaskOf(s syntax.Sets) Mask {
	return func(m zone.Month) uint64 { return bridge.Days(s, m) }
}

// Between returns the days of m from one day number to another, both included.
func Between(m zone.Month, first, last int) uint64 {
	first, last = max(first-m.First()+1, 1), min(last-m.First()+1, m.Length())
	if first > last {
		return 0
	}
	return 2<<last - 1<<first
}

// Filter returns those of some days of m whose day number passes a test. It asks
// in rising order.
func Filter(m zone.Month, days uint64, keep func(day int) bool) uint64 {
	for rest := days; rest != 0; rest &= rest - 1 {
		if n := bits.TrailingZeros64(rest); !keep(m.First() + n - 1) {
			days &^= 1 << n
		}
	}
	return days
}

// Days is a set of dates.
type Days struct {
	first, last int // no date lies outside these day numbers
	mask        Mask

	// recent caches a mask for each month of the year in its low 32 bits, with that
	// month's first day in the high 32 as the key. A trigger is asked about times
	// near each other, so a costly mask is worked out once a month and not on each call.
	recent [12]atomic.Uint64
	// blocks is the same cache for blockDays days in a row, so that Seek need not
	// work out which month a day is in.
	blocks [16]atomic.Uint64
}

// NewDays returns the dates that mask gives from one day number to another.
func NewDays(first, last int, mask Mask) *Days {
	return &Days{first: max(first, FirstDay), last: min(last, LastDay), mask: mask}
}

// EveryDay is the Mask of all days.
func EveryDay(m zone.Month) uint64 { return 2<<m.Length() - 2 }

// In returns the dates in one month.
func (d *Days) In(m zone.Month) uint64 {
	recent := &d.recent[m.Number()-1]
	if known := recent.Load(); known>>32 == uint64(m.First()) {
		return known & (1<<32 - 1)
	}
	days := Between(m, d.first, d.last)
	if days != 0 {
		days &= d.mask(m)
	}
	recent.Store(uint64(m.First())<<32 | days)
	return days
}

// and returns the dates that are in mask as well.
func (d *Days) and(mask Mask) *Days {
	return NewDays(d.first, d.last, func(m zone.Month) uint64 {
		if days := mask(m); days != 0 { // first, as it usually holds days off, which are cheap to ask
			return days & d.mask(m)
		}
		return 0
	})
}

// Seek returns the nearest date from one day number to another, both included.
func (d *Days) Seek(from, limit int, dir Direction) (day int, ok bool) {
	if dir == Forward {
		from, limit = max(from, d.first), min(limit, d.last)
	} else {
		from, limit = min(from, d.last), max(limit, d.first)
	}
	for dir.Reaches(from, limit) {
		first := from &^ (blockDays - 1)
		days := d.blocks[uint(from)/blockDays%uint(len(d.blocks))].Load()
		if days>>32 != uint64(first) {
			days = d.block(first)
		}
		if n, ok := dir.nearest(days&(1<<32-1), from-first); ok {
			return first + n, dir.Reaches(first+n, limit)
		}
		from = first - 1
		if dir == Forward {
			from = first + blockDays
		}
	}
	return 0, false
}

const blockDays = 32

// block returns the dates among blockDays from first on, and remembers them.
func (d *Days) block(first int) (days uint64) {
	for m := zone.MonthOf(first); m.First() < first+blockDays; m = m.Add(1) {
		days |= d.In(m) >> 1 << (m.First() - first + 31) >> 31 // a month begins up to 30 days before
	}
	days = uint64(first)<<32 | days&(1<<32-1)
	d.blocks[uint(first)/blockDays%uint(len(d.blocks))].Store(days)
	return days
}

// Count returns the number of dates from one day number to another, both included.
func (d *Days) Count(first, last int) (n int) {
	for m := zone.MonthOf(first); m.First() <= last; m = m.Add(1) {
		n += bits.OnesCount64(d.In(m) & Between(m, first, last))
	}
	return n
}

// Until returns the dates up to and including a day number.
func (d *Days) Until(last int) *Days { return NewDays(d.first, min(d.last, last), d.mask) }

// Trimmed returns the same dates with the first and last of them known, so that
// no later search goes through thousands of years to find that there are no more.
func (d *Days) Trimmed() *Days {
	first, ok := d.Seek(FirstDay, LastDay, Forward)
	if !ok {
		return NewDays(LastDay, FirstDay, d.mask)
	}
	last, _ := d.Seek(LastDay, FirstDay, Backward)
	return NewDays(first, last, d.mask)
}
