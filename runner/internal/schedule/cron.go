package schedule

import (
	"errors"
	"time"

	"github.com/cronexpr/cronexpr"
)

// A Schedule is anything that gives fire times.
type Schedule interface {
	Next(t time.Time) time.Time
}

// A cron is a cron expression.
type cron struct{ cronexpr.Expression }

var (
	errNilSchedule    = errors.New("nil Schedule")
	errZeroExpression = errors.New(`the zero Expression never fires (to switch a job off, use Off or "-")`)
)

// Cron returns the Kind that fires when s does. It copies an Expression that s
// points to.
func Cron(s Schedule) Kind {
	switch s := s.(type) {
	case nil:
		return invalid{err: errNilSchedule}
	case *cronexpr.Expression:
		if s == nil {
			return Cron(nil)
		}
		return Cron(*s)
	case cronexpr.Expression:
		if s.IsZero() {
			return invalid{err: errZeroExpression}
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

func (c cron) Traits() Traits   { return Traits{Cadence: c.IsCadence(), Floating: c.Location() == nil} }
func (c cron) describe() string { return c.Describe() }

func (c cron) same(other Kind) bool {
	o, ok := other.(cron)
	return ok && c.Equal(o.Expression)
}

func (c cron) storable() error {
	_, err := c.MarshalText()
	return err
}
