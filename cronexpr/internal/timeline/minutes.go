package timeline

import (
	"iter"
	"math/bits"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

const minutesPerDay = 24 * 60

// A grid numbers the minutes of a timeline, with a margin on both sides, and
// cuts them into days of 24 hours. These need not begin at any zone's midnight.
type grid struct {
	origin time.Time
	days   int
	sets   map[series]*minuteSet
	shared map[day]*day // so that equal days are one pointer
}

// A day is a set of minutes: bit m of element h is minute m of hour h.
type day [24]uint64

// A minuteSet is a set of a grid's minutes. Most of its days are the same few.
type minuteSet struct{ days []*day }

func newGrid(from, until time.Time) *grid {
	g := &grid{origin: from.Truncate(time.Minute), sets: map[series]*minuteSet{}, shared: map[day]*day{}}
	g.days = g.minuteOf(until)/minutesPerDay + 1
	return g
}

func (g *grid) minuteOf(t time.Time) int { return int(t.Sub(g.origin) / time.Minute) }

func (g *grid) timeOf(minute int) time.Time { return g.origin.Add(time.Duration(minute) * time.Minute) }

func (g *grid) share(d day) *day {
	if g.shared[d] == nil {
		kept := d
		g.shared[d] = &kept
	}
	return g.shared[d]
}

// minutesOf returns the minutes in which s starts. It looks inside only one day
// and one hour of each shape, so its cost does not grow with the starts.
func (g *grid) minutesOf(s series) *minuteSet {
	if set := g.sets[s]; set != nil {
		return set
	}
	set := &minuteSet{make([]*day, g.days)}
	days, hours := map[shape]*day{}, map[shape]uint64{}
	readHour := func(start time.Time) (minutes uint64) {
		for at := s.first(start); !at.IsZero() && at.Sub(start) < time.Hour; at = s.first(at.Truncate(time.Minute).Add(time.Minute)) {
			minutes |= 1 << (at.Sub(start) / time.Minute)
		}
		return minutes
	}
	readDay := func(start time.Time) *day {
		var d day
		for h := range d {
			d[h] = byShape(hours, &s, start.Add(time.Duration(h)*time.Hour), time.Hour, readHour)
		}
		return g.share(d)
	}
	for i := range set.days {
		set.days[i] = byShape(days, &s, g.timeOf(i*minutesPerDay), 24*time.Hour, readDay)
	}
	g.sets[s] = set
	return set
}

// A shape settles all the fire times in a day or an hour that has no clock change.
// Such a stretch overlaps two wall days or wall hours, and an expression selects
// each of those with the same times or not at all. The first and the last fire
// time tell which it selects. The zero shape has no fire times.
type shape struct {
	first, last time.Duration // from the start of the stretch, and from its end
	offset      int32
}

// byShape returns read(start), from known if a stretch of that shape was read before.
func byShape[T any](known map[shape]T, s *series, start time.Time, length time.Duration, read func(time.Time) T) T {
	var key shape
	end := start.Add(length)
	if first := s.first(start); !first.IsZero() && first.Before(end) {
		period := zone.PeriodAt(s.expression.Location(), start.Unix())
		if s.clock.onlySecondPass {
			period.End -= zone.MaxShift // the first pass, which it leaves out, comes before the change
		}
		if s.daysLater != 0 || period.RepeatsUntil() >= start.Unix() || period.End < end.Unix() {
			return read(start)
		}
		key = shape{first.Sub(start), end.Sub(s.expression.Prev(end)), period.Offset}
	}
	value, ok := known[key]
	if !ok {
		value = read(start)
		known[key] = value
	}
	return value
}

// union returns the minutes that are in a or b. A nil a is empty.
func (g *grid) union(a, b *minuteSet) *minuteSet {
	if a == nil || a == b {
		return b
	}
	both := &minuteSet{make([]*day, g.days)}
	for i := range both.days {
		d := *a.days[i]
		for h := range d {
			d[h] |= b.days[i][h]
		}
		both.days[i] = g.share(d)
	}
	return both
}

func (s *minuteSet) has(minute int) bool {
	return s.days[minute/minutesPerDay][minute/60%24]>>(minute%60)&1 != 0
}

// all yields the minutes in rising order.
func (s *minuteSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, d := range s.days {
			for h, minutes := range d {
				for ; minutes != 0; minutes &= minutes - 1 {
					if !yield(i*minutesPerDay + h*60 + bits.TrailingZeros64(minutes)) {
						return
					}
				}
			}
		}
	}
}

// sum returns, for each minute, the total weight of the sets that have it. It
// notes only where each day differs from the day before, and then adds up.
func (g *grid) sum(weights map[*minuteSet]int32) []int32 {
	sums := make([]int32, g.days*minutesPerDay)
	for set, weight := range weights {
		before := g.share(day{})
		for i, d := range set.days {
			for h := 0; d != before && h < len(d); h++ {
				hour := sums[i*minutesPerDay+h*60:]
				for gained := d[h] &^ before[h]; gained != 0; gained &= gained - 1 {
					hour[bits.TrailingZeros64(gained)] += weight
				}
				for lost := before[h] &^ d[h]; lost != 0; lost &= lost - 1 {
					hour[bits.TrailingZeros64(lost)] -= weight
				}
			}
			before = d
		}
	}
	for minute := minutesPerDay; minute < len(sums); minute++ {
		sums[minute] += sums[minute-minutesPerDay]
	}
	return sums
}
