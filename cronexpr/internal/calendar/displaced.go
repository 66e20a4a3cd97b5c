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
			return new(Month) // which nobody will see
		}
		return &months[i]
	}
	// A fire time can move in from another month, so look a year beyond both ends.
	for date, end := months[0].First.AddDate(-1, 0, 0), months[len(months)-1].First.AddDate(1, 1, 0); date.Before(end); date = date.Add(wall.Day) {
		dropped, targets := c.displacedOn(date)
		m := monthOf(date)
		if dropped.Count > 0 {
			m.Dropped = append(m.Dropped, Day{date.Day(), dropped})
		}
		for _, to := range targets {
			move := Move{Date{date}, Date{to}}
			m.Moved = append(m.Moved, move)
			if other := monthOf(to); other != m {
				other.Moved = append(other.Moved, move)
			}
		}
	}
}

// displacedOn returns the fire times that a date loses, and the dates to which others move.
func (c calendar) displacedOn(date time.Time) (dropped Times, targets []time.Time) {
	// A day off treats all the fire times of a part alike, so its first and last tell.
	before, last := c.span(date)
	asked, gone := 0, 0
	for _, part := range c.plainParts {
		first := part.Next(before)
		if first.IsZero() || first.After(last) {
			continue
		}
		for _, fire := range [...]time.Time{first, part.Prev(last.Add(1))} {
			to, isDropped := c.fateOf(fire)
			asked++
			if isDropped {
				gone++
			}
			if !to.IsZero() && !slices.ContainsFunc(targets, to.Equal) {
				targets = append(targets, to)
			}
		}
	}
	if asked == 0 {
		return dropped, nil
	}
	if gone == asked {
		return calendar{trigger: c.plain, loc: c.loc}.timesOn(date), nil
	}
	if left := c.trigger.Count(before, last); gone == 0 && (left == 0 || left >= c.plain.Count(before, last)) {
		return dropped, targets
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
	return dropped, targets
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
