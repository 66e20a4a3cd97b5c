package schedule

import (
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A calendar is the anchor's time of day, every so many days or months from it.
type calendar struct {
	anchor       time.Time
	days, months int // one of them is 0
}

const (
	oneDay    = 24 * time.Hour
	maxDays   = int(forever / oneDay) // as long as any other period may be
	maxMonths = 292 * 12
	meanMonth = 2_629_746 // seconds
)

// Every returns the Kind that fires at anchor and then every so many days or
// months. One of the two must be 0.
func Every(days, months int, anchor time.Time) Kind {
	c := calendar{anchor.Round(0), days, months}
	return checked(c, c.validate())
}

// fire returns the fire time n steps from the anchor, or zero if there is none.
// Each is counted from the anchor, so a short month or a gap moves no other.
func (c calendar) fire(n int) time.Time {
	switch {
	case n < 0:
		return time.Time{}
	case n == 0:
		return c.anchor
	}
	year, month, day := c.anchor.Date()
	month += time.Month(n * c.months)
	lastDay := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
	date := time.Date(year, month, min(day, lastDay)+n*c.days, 0, 0, 0, 0, time.UTC)
	if t := onDate(date, c.anchor, c.anchor.Location()); t.Before(endOfTime) {
		return t
	}
	return time.Time{}
}

// onDate returns the instant in loc that has the date of one time and the time of
// day of another.
func onDate(date, clock time.Time, loc *time.Location) time.Time {
	year, month, day := date.Date()
	return cronexpr.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), loc).Add(time.Duration(clock.Nanosecond()))
}

// count returns the number of fire times up to and including t.
func (c calendar) count(t time.Time) int {
	step := int64(c.days)*zone.SecondsPerDay + int64(c.months)*meanMonth
	// Clock changes and uneven months put the estimate out by less than two steps.
	n := int(max((Earlier(Later(t, c.anchor), endOfTime).Unix()-c.anchor.Unix())/step-2, 0))
	for Reached(c.fire(n), t) {
		n++
	}
	return n
}

func (c calendar) Next(t time.Time) time.Time { return c.fire(c.count(t)) }
func (c calendar) Prev(t time.Time) time.Time { return c.fire(c.count(t.Add(-1)) - 1) }

func (c calendar) Traits() Traits  { return Traits{Zone: c.anchor.Location()} }
func (c calendar) storable() error { return zone.CheckReloadable(c.anchor.Location()) }

func (c calendar) same(other Kind) bool {
	o, ok := other.(calendar)
	return ok && c.days == o.days && c.months == o.months && c.anchor.Equal(o.anchor) && zone.Same(c.anchor.Location(), o.anchor.Location())
}

func (c calendar) validate() *syntax.Note {
	switch {
	case c.days+c.months <= 0:
		return &syntax.Note{Code: "bad-period", Reason: "the period must be positive"}
	case c.days > maxDays || c.months > maxMonths:
		return &syntax.Note{Code: "bad-period", Reason: "the period is over 292 years"}
	case c.anchor.IsZero():
		return &syntax.Note{Code: "needs-anchor", Reason: "no anchor"}
	}
	return checkNamed(c.anchor.Location())
}

func checkNamed(loc *time.Location) *syntax.Note {
	if loc.String() == "" {
		return &syntax.Note{Code: "needs-zone", Reason: "an offset does not say when clocks change", Hint: "give the time a zone, as in CRON_TZ=Europe/Berlin"}
	}
	return nil
}

func (c calendar) strands(time.Time) strand.Set {
	first, loc := strand.DayOf(c.anchor), c.anchor.Location()
	year, month, day := c.anchor.Date()
	days := strand.NewDays(first, strand.LastDay, func(m zone.Month) uint64 {
		switch {
		case c.months == 0:
			return strand.Filter(m, strand.EveryDay(m), func(day int) bool { return (day-first)%c.days == 0 })
		case (12*(m.Year()-year)+m.Number()-int(month))%c.months == 0:
			return 1 << min(day, m.Length())
		}
		return 0
	})
	set := strand.OfWalls(days, strand.ClockOf(c.anchor), loc, zone.FirstPass)
	if !onDate(c.anchor, c.anchor, loc).Equal(c.anchor) { // it is on the second pass of a repeated time
		set = append(set.Within(c.anchor, time.Time{}), once{c.anchor}.strands(c.anchor)...)
	}
	return set
}

// period returns the step in the largest unit that fits, with its symbol and name.
func (c calendar) period() (n int, symbol, name string) {
	switch {
	case c.months != 0:
		return c.months, "mo", "month"
	case c.days%7 == 0:
		return c.days / 7, "w", "week"
	}
	return c.days, "d", "day"
}

func (c calendar) String() string {
	n, symbol, _ := c.period()
	return syntax.PrefixZone(c.anchor.Location().String(), fmt.Sprintf("@every %d%s from %s", n, symbol, formatTime(c.anchor)))
}

func (c calendar) describe() string {
	n, _, name := c.period()
	text := english.Every(english.Quantity(n, name))
	switch day := c.anchor.Day(); {
	case name == "week":
		text += " on " + c.anchor.Weekday().String()
	case name == "month" && day > 28:
		text += " on the " + english.Ordinal(day) + ", or the last day of a shorter month,"
	case name == "month":
		text += " on the " + english.Ordinal(day)
	}
	return fmt.Sprintf("%s at %s (%s), starting on %s", text, english.TimeOfDay(c.anchor), english.Zone(c.anchor.Location()), english.Date(c.anchor))
}
