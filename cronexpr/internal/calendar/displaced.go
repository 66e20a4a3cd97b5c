package calendar

import (
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
)

// A Date is midnight UTC on a date, written as 2027-01-02.
type Date struct{ time.Time }

// MarshalJSON leaves out the time of day.
func (d Date) MarshalJSON() ([]byte, error) { return d.AppendFormat(nil, `"`+time.DateOnly+`"`), nil }

// A Move says that the fire times of one date go to another.
type Move struct {
	From Date `json:"from"`
	To   Date `json:"to"`
}

// addDisplaced notes in consecutive months what days off did to their fire times.
func (c calendar) addDisplaced(months []Month) {
	monthOf := func(date time.Time) *Month {
		i := (date.Year()-months[0].First.Year())*12 + int(date.Month()-months[0].First.Month())
		if i < 0 || i >= len(months) {
			return nil
		}
		return &months[i]
	}
	// A fire time can move in from another month, so look a year beyond both ends.
	for date, end := months[0].First.AddDate(-1, 0, 0), months[len(months)-1].First.AddDate(1, 1, 0); date.Before(end); date = date.Add(wall.Day) {
		m, s := monthOf(date), c.sample(date)
		for _, to := range s.targets {
			for _, shown := range slices.Compact([]*Month{m, monthOf(to)}) {
				if shown != nil {
					shown.Moved = append(shown.Moved, Move{Date{date}, Date{to}})
				}
			}
		}
		if m == nil {
			continue
		}
		if dropped := c.droppedOn(date, s); dropped.Count > 0 {
			m.Dropped = append(m.Dropped, Day{date.Day(), dropped})
		}
	}
}

// A sample is what becomes of the first and last fire time that each part has on a
// date. A day off treats all of a part's fire times alike, so these stand for the rest.
type sample struct {
	taken, dropped int
	targets        []time.Time // the dates that they move to
}

func (c calendar) sample(date time.Time) (s sample) {
	before, last := c.span(date)
	for _, part := range c.plainParts {
		first := part.Next(before)
		if first.IsZero() || first.After(last) {
			continue
		}
		for _, fire := range [...]time.Time{first, part.Prev(last.Add(1))} {
			to, isDropped := c.fateOf(fire)
			s.taken++
			if isDropped {
				s.dropped++
			}
			if !to.IsZero() && !slices.ContainsFunc(s.targets, to.Equal) {
				s.targets = append(s.targets, to)
			}
		}
	}
	return s
}

// droppedOn returns the fire times that a date loses.
func (c calendar) droppedOn(date time.Time, s sample) (dropped Times) {
	before, last := c.span(date)
	switch {
	case s.taken == 0, s.dropped == 0 && c.hasLikeDays:
		return dropped
	case s.dropped == s.taken:
		return calendar{trigger: c.plain, loc: c.loc}.timesOn(date)
	case s.dropped == 0:
		if left := c.trigger.Count(before, last); left == 0 || left >= c.plain.Count(before, last) {
			return dropped
		}
	}

	// Only some are dropped, as by an EXDATE or in one part of a union.
	for fire := range c.plain.After(before) {
		if fire.After(last) {
			break
		}
		if _, isDropped := c.fateOf(fire); isDropped {
			dropped.Count++
			if dropped.Count <= listedTimes {
				dropped.Listed = append(dropped.Listed, timeOfDay(fire.In(c.loc)))
			}
		}
	}
	return dropped
}

// fateOf returns the date to which a fire time moves, if any. One that moves to
// where the trigger does not fire, as past its end, is dropped.
func (c calendar) fateOf(fire time.Time) (date time.Time, dropped bool) {
	to, displaced := c.trigger.Displaced(fire)
	if to.IsZero() || !c.trigger.Next(to.Add(-1)).Equal(to) {
		return time.Time{}, displaced
	}
	return wall.Of(to.In(c.loc)).Truncate(wall.Day), false
}
