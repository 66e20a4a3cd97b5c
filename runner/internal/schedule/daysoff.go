package schedule

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/dayoff"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A daysOff is another Kind with "except", "move" and "nth" applied, in that order.
type daysOff struct {
	inner Kind // as it was given
	dated Kind // inner, with each once and rate bound to the zone that gives its dates
	Policy
	compiled
}

// A Policy is what is done about days off. The zero Policy does nothing.
type Policy struct {
	Off  dayoff.Set
	Move strand.Direction // 0 to drop a fire time on a day off
	Nth  int              // 0 for every day
}

func (p *Policy) isIdle() bool { return p.Off.IsEmpty() && p.Nth == 0 }

// Except returns k with more days off.
func Except(k Kind, days ...dayoff.Item) Kind {
	for _, day := range days {
		if day.Err != nil {
			return checked(k, cmp.Or(checkValid(k), &syntax.Note{Reason: day.Err.Error()}))
		}
	}
	return withPolicy(k, func(p *Policy) { p.Off = p.Off.With(days) })
}

// Move returns k with the fire times on its days off moved in a direction.
func Move(k Kind, dir strand.Direction) Kind {
	return withPolicy(k, func(p *Policy) { p.Move = dir })
}

// Nth returns k on only the nth of the days in each month on which it fires.
func Nth(k Kind, n int) Kind {
	if why := checkNth(n); why != nil {
		return checked(k, why)
	}
	return withPolicy(k, func(p *Policy) { p.Nth = n })
}

func checkNth(n int) *syntax.Note {
	if n == 0 || n < -31 || n > 31 {
		return &syntax.Note{Code: "out-of-range", Reason: "nth counts the days of a month", Hint: "write 1 to 31, or -1 to -31 to count from the end"}
	}
	return nil
}

// withPolicy returns k with its Policy changed. Its bounds stay on the outside,
// so the order of the calls makes no difference. The anchor of a rate goes inside.
func withPolicy(k Kind, change func(*Policy)) Kind {
	if why := checkHasInstants(k); why != nil || IsOff(k) {
		return checked(k, why)
	}
	b := boundsOf(k)
	d := &daysOff{inner: b.Kind}
	switch inner := b.Kind.(type) {
	case *daysOff:
		d.inner, d.Policy = inner.inner, inner.Policy
	case rate:
		d.inner, b.from = Bound(inner, b.from, time.Time{}), time.Time{}
	}
	change(&d.Policy)
	d.dated = withZones(d.inner)
	if why := checkValid(d.dated); why != nil {
		return checked(k, why)
	}
	traits := d.dated.Traits()
	traits.Cadence = !slices.ContainsFunc(Parts(d.dated), func(part Kind) bool { return !part.Traits().Cadence })
	d.compile(traits, d.apply)
	return Bound(d, b.from, b.until)
}

func (d *daysOff) apply(at time.Time) strand.Set {
	set := d.on(d.dated.strands(at))
	if d.traits.UserCode {
		return set // to trim it would ask the user's Schedule about years 1 and 9999
	}
	return set.Trimmed()
}

// on applies p to some fire times.
func (p *Policy) on(set strand.Set) strand.Set {
	if p.Move == 0 || p.Off.IsEmpty() {
		set = set.On(p.Off.Working)
	} else {
		set = set.Moved(p.working(), p.Move)
	}
	if p.Nth == 0 {
		return set
	}
	firing := set.Days()
	return set.On(func(m zone.Month) uint64 { return nthOf(firing.In(m), p.Nth) })
}

func (p *Policy) working() *strand.Days {
	return strand.NewDays(strand.FirstDay, strand.LastDay, p.Off.Working).Trimmed()
}

// nthOf returns the nth of some days, counted from the end if n is negative.
func nthOf(days uint64, n int) uint64 {
	if n < 0 {
		n += bits.OnesCount64(days) + 1
	}
	if n < 1 {
		return 0
	}
	for range n - 1 {
		days &= days - 1
	}
	return days & -days
}

func (d *daysOff) Traits() Traits  { return d.traits }
func (d *daysOff) storable() error { return d.dated.storable() }

func (d *daysOff) same(other Kind) bool {
	o, ok := other.(*daysOff)
	return ok && d.Nth == o.Nth && d.Off.Equal(o.Off) && (d.Move == o.Move || d.Off.IsEmpty()) && Equal(d.dated, o.dated)
}

func (d *daysOff) moveWord() string {
	if d.Move == strand.Forward {
		return "later"
	}
	return "earlier"
}

func (d *daysOff) String() string {
	if d.isIdle() {
		return d.inner.String()
	}
	text := d.dated.String()
	if !d.Off.IsEmpty() {
		text += " except " + d.Off.String()
		if d.Move != 0 {
			text += " move " + d.moveWord()
		}
	}
	if d.Nth != 0 {
		text += fmt.Sprint(" nth ", d.Nth)
	}
	return text
}

func (d *daysOff) describe() string {
	text := Describe(d.dated)
	if len(Parts(d.dated)) > 1 {
		text += ". All of these"
	}
	if !d.Off.IsEmpty() {
		text += ", except on " + d.Off.Describe()
		if d.Move != 0 {
			text += ", when it moves to the nearest " + d.moveWord() + " day that is not off"
		}
	}
	if d.Nth != 0 {
		text += "; of the resulting days in each month, only the " + english.Position(d.Nth)
	}
	return text
}
