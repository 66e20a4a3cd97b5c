package timeline

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A clock is what a system does with the wall times that a clock change skips or
// repeats. Where that is not known, the expression's own rule holds.
type clock struct{ losesSkipped, onlyFirstPass, onlySecondPass, bothPasses bool }

// clockOf returns how a system treats a text. The zero Dialect is an unknown system.
func clockOf(system cronexpr.Dialect, text string) clock {
	if system == 0 {
		return clock{}
	}
	c := dialect.Table[system].Clock
	if c.Starred != nil && isStarred(text) {
		c = *c.Starred
	}
	return clock{c.Skipped == dialect.Loses, c.Repeated == dialect.FirstPass, c.Repeated == dialect.SecondPass, c.Repeated == dialect.BothPasses}
}

// isStarred reports whether the minute or the hour of a crontab's text starts with *.
func isStarred(text string) bool {
	fields := strings.Fields(text)
	return slices.ContainsFunc(fields[:min(len(fields), 2)], func(f string) bool { return f[0] == '*' || f == "@hourly" })
}

// stretchAt returns an expression that has the system's fire times from t up to
// but not including the Unix time end. It is s's own away from a clock change.
func (s *series) stretchAt(t time.Time) (e cronexpr.Expression, end int64) {
	if s.clock == (clock{}) || s.expression.IsZero() {
		return s.expression, math.MaxInt64
	}
	now := t.Unix()
	p := zone.PeriodAt(s.expression.Location(), now)
	// In a zone that never changes, the expression fires just when the clock shows its times.
	asShown := func() cronexpr.Expression { return s.expression.In(time.FixedZone("", int(p.Offset))) }
	switch {
	case now < p.RepeatsUntil() && s.clock.onlyFirstPass:
		return cronexpr.Expression{}, p.RepeatsUntil()
	case now < p.RepeatsUntil() && (s.clock.onlySecondPass || s.clock.bothPasses):
		return asShown(), p.RepeatsUntil()
	case now == p.Start && s.clock.losesSkipped:
		return asShown(), now + 1
	case now+zone.MaxShift < p.End:
		return s.expression, p.End - zone.MaxShift
	}
	next := zone.PeriodAt(s.expression.Location(), p.End)
	firstPass := p.End - (next.RepeatsUntil() - next.Start)
	switch {
	case now < firstPass:
		return s.expression, firstPass
	case s.clock.onlySecondPass:
		return cronexpr.Expression{}, p.End
	}
	return asShown(), p.End
}

// firstFire returns the system's first fire time at or after t, or the zero time.
func (s *series) firstFire(t time.Time) time.Time {
	for from := t; ; {
		e, end := s.stretchAt(t)
		fire := e.Next(t.Add(-1))
		switch {
		case !fire.IsZero() && fire.Unix() < end:
			return fire.In(s.expression.Location())
		case e != s.expression:
			t = time.Unix(end, 0)
		case fire.IsZero() || fire.Unix() > zone.Horizon(from): // all of its times may be lost
			return time.Time{}
		default:
			t = fire // no system fires before the expression does
		}
	}
}

// countFires returns the number of the system's fire times from t up to but not including until.
func (s *series) countFires(t, until time.Time) (n int64) {
	for {
		e, end := s.stretchAt(t)
		if until.Unix() < end {
			return n + e.Count(t.Add(-1), until.Add(-1))
		}
		n += e.Count(t.Add(-1), time.Unix(end, -1))
		t = time.Unix(end, 0)
	}
}
