package strand

import (
	"math/bits"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// A Direction is the sign of a search. Every search takes one, so that Next and
// Prev share their rules.
type Direction int

const (
	Forward  Direction = 1
	Backward Direction = -1
)

// Reaches reports whether a search from a gets to b.
func (d Direction) Reaches(a, b int) bool { return (b-a)*int(d) >= 0 }

// nearest returns the member of set that lies at or beyond n, which may be -1.
func (d Direction) nearest(set uint64, n int) (int, bool) {
	if d == Forward {
		set &= ^uint64(0) << (n & 63)
		return bits.TrailingZeros64(set), set != 0
	}
	set &= 1<<((n+1)&63) - 1
	return bits.Len64(set) - 1, set != 0
}

// first returns the member of set that a search meets first.
func (d Direction) first(set uint64) int {
	if d == Forward {
		return bits.TrailingZeros64(set)
	}
	return bits.Len64(set) - 1
}

// opening returns the time of day at which a search enters a day.
func (d Direction) opening() time.Duration {
	if d == Forward {
		return 0
	}
	return oneDay - 1
}

// never is the result of a search that finds nothing. It lies beyond every
// time, so it compares as a very distant fire time would.
func (d Direction) never() moment { return moment{sec: int64(d) * zone.Eternity} }

// nearer returns whichever of a and b a search meets first.
func (d Direction) nearer(a, b moment) moment {
	if d.passes(b, a) {
		return a
	}
	return b
}

// passes reports whether a search meets b strictly before a.
func (d Direction) passes(a, b moment) bool {
	if d == Forward {
		return b.before(a)
	}
	return a.before(b)
}

const oneDay = 24 * time.Hour

// A moment is an instant, or a wall time as the instant at which a clock in UTC
// shows it. Unlike a time.Time, it turns from one into the other by an addition.
type moment struct {
	sec  int64 // Unix time
	nsec time.Duration
}

// momentOf clamps t to a little more than the years that are supported.
func momentOf(t time.Time) moment {
	const earliest, latest = (FirstDay - zone.UnixEpochDay - 9) * zone.SecondsPerDay, (LastDay - zone.UnixEpochDay + 9) * zone.SecondsPerDay
	return moment{min(max(t.Unix(), earliest), latest), time.Duration(t.Nanosecond())}
}

// wallTime joins a day number and a time of day, which must not be negative.
func wallTime(day int, clock time.Duration) moment {
	second := int64(uint64(clock) / uint64(time.Second))
	return moment{int64(day-zone.UnixEpochDay)*zone.SecondsPerDay + second, clock - time.Duration(second)*time.Second}
}

// split returns the day number and time of day of a wall time.
func (m moment) split() (day int, clock time.Duration) {
	seconds := uint64(m.sec + zone.UnixEpochDay*zone.SecondsPerDay)
	return int(seconds / zone.SecondsPerDay), time.Duration(seconds%zone.SecondsPerDay)*time.Second + m.nsec
}

// day returns the day number of a wall time. Unlike split, it accepts [Direction.never].
func (m moment) day() int {
	return int(min(uint64(max(m.sec+zone.UnixEpochDay*zone.SecondsPerDay, 0))/zone.SecondsPerDay, LastDay+9))
}

func (m moment) before(o moment) bool { return m.sec < o.sec || m.sec == o.sec && m.nsec < o.nsec }

func (m moment) shift(seconds int64) moment { return moment{m.sec + seconds, m.nsec} }

// step returns the next nanosecond in a direction.
func (m moment) step(dir Direction) moment {
	m.nsec += time.Duration(dir)
	switch m.nsec {
	case -1:
		return moment{m.sec - 1, time.Second - 1}
	case time.Second:
		return moment{m.sec + 1, 0}
	}
	return m
}

// add returns m plus d, which must not be negative.
func (m moment) add(d time.Duration) moment {
	nsec := m.nsec + d%time.Second
	return moment{m.sec + int64(d/time.Second+nsec/time.Second), nsec % time.Second}
}

// since returns m minus o. They must be less than 292 years apart.
func (m moment) since(o moment) time.Duration {
	return time.Duration(m.sec-o.sec)*time.Second + m.nsec - o.nsec
}

func (m moment) in(loc *time.Location) time.Time { return time.Unix(m.sec, int64(m.nsec)).In(loc) }
