package cronexpr

import (
	"fmt"
	"iter"
	"time"

	"github.com/cronexpr/cronexpr/internal/hint"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// An Expression is a compiled cron expression: a set of instants, each a whole
// second in the years 1 to 9999. It is an immutable value, safe to copy and to
// share between goroutines. The zero Expression is unset and never fires.
type Expression struct {
	fields  fields
	loc     *time.Location // nil when unbound
	dialect Dialect
	hashed  uint8 // bit n is set if field n was written with H
}

// Next returns the first fire time strictly after t, or the zero time if there
// is none. It works in the bound zone, else in t's, and answers in that zone.
func (e Expression) Next(t time.Time) time.Time {
	return e.nearest(t, forward)
}

// Prev returns the last fire time strictly before t, or the zero time if there
// is none. It works in the bound zone, else in t's, and answers in that zone.
func (e Expression) Prev(t time.Time) time.Time {
	return e.nearest(t, backward)
}

// Matches reports whether t is a fire time. Fire times are whole seconds, so
// truncate a clock reading first.
func (e Expression) Matches(t time.Time) bool {
	if t.Nanosecond() != 0 {
		return false
	}
	return e.fields.seekInstant(e.zoneFor(t), t.Unix(), forward) == t.Unix()
}

// After yields the fire times strictly after t, earliest first.
func (e Expression) After(t time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) { e.fields.walk(e.zoneFor(t), beyond(t, forward), forward, yield) }
}

// Before yields the fire times strictly before t, latest first.
func (e Expression) Before(t time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) { e.fields.walk(e.zoneFor(t), beyond(t, backward), backward, yield) }
}

// CanFire reports whether e has any fire time, past or future. It is false for
// 31 February. To ask about the future alone, as for an expression whose years
// are over, test whether [Expression.Next] returns the zero time.
func (e Expression) CanFire() bool {
	return e.fields.seekInstant(e.zoneFor(time.Time{}), firstWall-zone.MaxOffset, forward) != forward.never()
}

// In returns e bound to loc, in place of any zone it had. A nil loc unbinds it.
func (e Expression) In(loc *time.Location) Expression {
	if !e.IsZero() {
		e.loc = loc
	}
	return e
}

// Location returns the zone that e is bound to, or nil if there is none.
func (e Expression) Location() *time.Location { return e.loc }

// Dialect returns the dialect that e was read in. A macro under detection
// counts as [Unix].
func (e Expression) Dialect() Dialect { return e.dialect }

// IsZero reports whether e is the zero Expression.
func (e Expression) IsZero() bool { return e.dialect == 0 }

func (e *Expression) zoneFor(t time.Time) *time.Location {
	if e.loc != nil {
		return e.loc
	}
	return t.Location()
}

// beyond returns the first whole second strictly beyond t.
func beyond(t time.Time, dir direction) int64 {
	second := min(max(t.Unix(), -zone.Eternity), zone.Eternity)
	// Unix rounds down, which for a fractional t is already a step backward.
	if dir == forward || t.Nanosecond() == 0 {
		second += int64(dir)
	}
	return second
}

func (e *Expression) nearest(t time.Time, dir direction) time.Time {
	f, loc, at := &e.fields, e.zoneFor(t), beyond(t, dir)
	// Two cases need no search: the fire times are evenly spaced, or every second of
	// this minute is one. The answer is then at most a day away, so it has the same
	// offset unless a clock change is that near.
	if (f.period != 0 || f.Seconds == syntax.AllSixty) && isWellSupported(at) {
		offset, steady := int64(0), true
		if loc != time.UTC {
			offset, steady = zone.SteadyOffset(loc, at)
		}
		switch {
		case !steady:
		case f.period > 1: // a period of one second needs no division
			return time.Unix(f.seekPeriodic(at+offset, dir)-offset, 0).In(loc)
		case f.hasMinute(at + offset):
			return time.Unix(at, 0).In(loc)
		}
	}
	fire := f.seekInstant(loc, at, dir)
	if fire == dir.never() {
		return time.Time{}
	}
	return time.Unix(fire, 0).In(loc)
}

// IsCadence reports whether e keeps a rhythm, as */15 does, rather than naming
// times of day. A cadence fires in both passes of a repeated hour.
func (e Expression) IsCadence() bool { return e.fields.clockChange != zone.FirstPass }

// MovedFrom reports whether fire is the end of a gap in the clock and stands
// for a time in that gap. It gives the first such time as the clock would have
// shown it, had the offset not changed.
func (e Expression) MovedFrom(fire time.Time) (skipped time.Time, moved bool) {
	p := zone.PeriodAt(e.zoneFor(fire), fire.Unix())
	if fire.Nanosecond() != 0 || !p.ChangesAt(fire.Unix()) {
		return time.Time{}, false
	}
	wall, moved := e.fields.movedWall(p)
	if !moved {
		return time.Time{}, false
	}
	return time.Unix(wall-int64(p.Reached), 0).In(time.FixedZone("", int(p.Reached))), true
}

// Date is like [time.Date] in whole seconds, but follows this package's rule
// for a time of day: one that the clock skips gives the first instant after the
// gap, and one that it repeats gives the first pass.
func Date(year int, month time.Month, day, hour, minute, second int, loc *time.Location) time.Time {
	wall := time.Date(year, month, day, hour, minute, second, 0, time.UTC).Unix()
	return time.Unix(instantOf(loc, wall, zone.FirstPass), 0).In(loc)
}

// LoadZone is [time.LoadLocation] for an IANA name in any letter case, as a
// CRON_TZ prefix takes it. Every call for one name gives the same Location.
func LoadZone(name string) (*time.Location, error) {
	if loc := zone.Load(syntax.Trim(name)); loc != nil {
		return loc, nil
	}
	note := hint.UnknownZone(name, syntax.Span{})
	return nil, fmt.Errorf("cronexpr: zone %q: %s; %s%s", syntax.Excerpt(name), note.Reason, note.Hint, goRemedies[note.Code])
}
