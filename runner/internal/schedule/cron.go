package schedule

import (
	"cmp"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A Schedule is anything that gives fire times.
type Schedule interface {
	Next(t time.Time) time.Time
}

// A cron is a cron expression.
type cron struct{ cronexpr.Expression }

// Cron returns the Kind that fires when s does. It copies an Expression that s
// points to.
func Cron(s Schedule) Kind {
	switch s := s.(type) {
	case nil:
		return invalid{why: &syntax.Note{Reason: "nil Schedule"}}
	case *cronexpr.Expression:
		if s == nil {
			return Cron(nil)
		}
		return Cron(*s)
	case cronexpr.Expression:
		if s.IsZero() {
			return invalid{why: &syntax.Note{Reason: `the zero Expression never fires (to switch a job off, use Off or "-")`}}
		}
		return cron{s}
	}
	return custom{s}
}

// ScheduleOf returns what was given to Cron, or nil if k is not from there.
func ScheduleOf(k Kind) Schedule {
	switch k := boundsOf(k).Kind.(type) {
	case cron:
		return k.Expression
	case custom:
		return k.Schedule
	}
	return nil
}

func (c cron) Traits() Traits {
	return Traits{Cadence: c.IsCadence(), Floating: c.Location() == nil, Zone: c.Location()}
}

func (c cron) describe() string { return c.Describe() }

func (c cron) same(other Kind) bool {
	o, ok := other.(cron)
	return ok && c.Equal(o.Expression)
}

func (c cron) storable() error {
	_, err := c.MarshalText()
	return err
}

func (c cron) strands(at time.Time) strand.Set {
	if !c.CanFire() {
		return nil
	}
	sets, rule := bridge.Open(c.Expression)
	first, last := strand.FirstDay, strand.LastDay
	if years := sets.Years.Members(); years != nil {
		first, last = zone.FirstOfMonth(years[0], 1), zone.FirstOfMonth(years[len(years)-1]+1, 1)-1
	}
	days := strand.NewDays(first, last, strand.MaskOf(sets))
	clock := &strand.Clock{Hours: uint64(sets.Hours), Minutes: sets.Minutes, Seconds: sets.Seconds}
	return strand.OfWalls(days, clock, cmp.Or(c.Location(), at.Location()), rule)
}
