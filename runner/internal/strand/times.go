package strand

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// Times gives the times of day on each of a strand's days.
type Times interface {
	// Seek returns the nearest time at or beyond clock, which lies within the day.
	Seek(day int, clock time.Duration, dir Direction) (time.Duration, bool)
	// Shape appends a key to s. Days that get the same key have the same times.
	Shape(s Shape, day int) Shape
}

// A Shape identifies the times of one day, so that what was counted for one day
// serves for all that are like it.
type Shape []byte

// With appends a number to s.
func (s Shape) With(n int64) Shape { return binary.AppendVarint(s, n) }

// A Clock is the same times on every day: each combination of its hours, minutes
// and seconds. Bit n of a set is the value n.
type Clock struct {
	Hours, Minutes, Seconds uint64
	Fraction                time.Duration // of a second, added to each time
}

// ClockOf returns the Clock of t's time of day.
func ClockOf(t time.Time) *Clock {
	hour, minute, second := t.Clock()
	return &Clock{1 << hour, 1 << minute, 1 << second, time.Duration(t.Nanosecond())}
}

func (c *Clock) Shape(s Shape, _ int) Shape { return s }

func (c *Clock) Seek(_ int, clock time.Duration, dir Direction) (time.Duration, bool) {
	second, ok := c.SeekSecond(WholeSecond(clock-c.Fraction, dir), dir)
	return time.Duration(second)*time.Second + c.Fraction, ok
}

// WholeSecond returns the nearest whole second at or beyond a time of day.
func WholeSecond(clock time.Duration, dir Direction) int {
	if dir == Forward {
		return int((clock + time.Second - 1) / time.Second)
	}
	return int((clock+time.Second)/time.Second) - 1
}

// SeekSecond is Seek in whole seconds, for a Clock that is not empty. A second
// outside the day finds nothing.
func (c *Clock) SeekSecond(from int, dir Direction) (int, bool) {
	if uint(from) >= zone.SecondsPerDay {
		return 0, false
	}
	hour, minutes := int(uint32(from)/3600), int(uint32(from)/60)
	minute := minutes - 60*hour
	if syntax.Has(c.Hours, hour) && syntax.Has(c.Minutes, minute) {
		if second, ok := dir.nearest(c.Seconds, from-60*minutes); ok {
			return 3600*hour + 60*minute + second, true
		}
	}
	second := dir.first(c.Seconds)
	if minute, ok := dir.nearest(c.Minutes, minute+int(dir)); ok && syntax.Has(c.Hours, hour) {
		return 3600*hour + 60*minute + second, true
	}
	hour, ok := dir.nearest(c.Hours, hour+int(dir))
	return 3600*hour + 60*dir.first(c.Minutes) + second, ok
}

// Len returns the number of times in a day.
func (c *Clock) Len() int {
	return bits.OnesCount64(c.Hours) * bits.OnesCount64(c.Minutes) * bits.OnesCount64(c.Seconds)
}

// Index returns how many of c's times come before one of them.
func (c *Clock) Index(second int) int {
	below := func(set uint64, n int) int { return bits.OnesCount64(set & (1<<n - 1)) }
	minutes := below(c.Hours, second/3600)*bits.OnesCount64(c.Minutes) + below(c.Minutes, second/60%60)
	return minutes*bits.OnesCount64(c.Seconds) + below(c.Seconds, second%60)
}

// At is the inverse of Index.
func (c *Clock) At(index int) int {
	minutes, seconds := bits.OnesCount64(c.Minutes), bits.OnesCount64(c.Seconds)
	return 3600*member(c.Hours, index/seconds/minutes) + 60*member(c.Minutes, index/seconds%minutes) + member(c.Seconds, index%seconds)
}

// member returns the value in set that has n smaller ones.
func member(set uint64, n int) int {
	for range n {
		set &= set - 1
	}
	return bits.TrailingZeros64(set)
}
