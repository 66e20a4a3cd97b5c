// Package timeline lays many schedules on one time axis.
package timeline

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
)

// MaxSpan bounds a timeline, whose cost is by the minutes in which jobs start.
const MaxSpan = 366 * 24 * time.Hour

const maxPileUps = 5

// A Timeline covers the time from From, up to but not including Until.
type Timeline struct {
	From, Until time.Time
	Origin      time.Time // the start of the first slot, a round time at or before From
	Slot        time.Duration
	Starting    []int // how many schedules start in each slot
	Rows        []Row // one for each schedule, in the order given
	PileUps     []PileUp
}

// A Row says when one schedule starts.
type Row struct {
	Starts int64
	First  time.Time // may be past Until; zero if it never starts again
	Slots  []int
}

// A PileUp is a set of schedules that start in the same minute.
type PileUp struct {
	At    time.Time // the first such minute
	Times int       // how many there are
	Rows  []int
}

var slotSizes = []time.Duration{1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 360, 720, 1440, 2 * 1440, 7 * 1440, 14 * 1440, 28 * 1440}

// New lays out bound expressions in from's zone, in the finest round slots of
// which there are at most maxSlots. A zero Expression gets an empty row.
func New(schedules []cronexpr.Expression, from, until time.Time, maxSlots int) *Timeline {
	t := &Timeline{From: from, Until: until, Rows: make([]Row, len(schedules))}
	_, offset := from.Zone()
	shift := time.Duration(offset) * time.Second
	for _, minutes := range slotSizes {
		t.Slot = minutes * time.Minute
		t.Origin = from.Add(shift).Truncate(min(t.Slot, 24*time.Hour)).Add(-shift)
		if t.index(until.Add(-1), t.Slot) < maxSlots {
			break
		}
	}
	t.Starting = make([]int, t.index(until.Add(-1), t.Slot)+1)

	// Many schedules have the same times, and each set of times is walked once.
	alike := map[string][]int{}
	for i, e := range schedules {
		alike[e.String()] = append(alike[e.String()], i)
	}
	minutes := make([]crowd, t.index(until.Add(-1), time.Minute)+1)
	for _, rows := range alike {
		row := t.walk(schedules[rows[0]], crowd{len(rows), rand.Uint64()}, minutes)
		for _, i := range rows {
			t.Rows[i] = row
		}
	}
	t.findPileUps(schedules, minutes)
	return t
}

func (t *Timeline) index(at time.Time, unit time.Duration) int { return int(at.Sub(t.Origin) / unit) }

// SlotStart returns when a slot begins.
func (t *Timeline) SlotStart(slot int) time.Time { return t.Origin.Add(time.Duration(slot) * t.Slot) }

// A crowd is the schedules that start in a minute. The sum of their random marks
// tells one crowd from another without a list for each minute.
type crowd struct {
	size int
	mark uint64
}

func (t *Timeline) walk(e cronexpr.Expression, own crowd, minutes []crowd) Row {
	row := Row{Starts: e.Count(t.From.Add(-1), t.Until.Add(-1)), First: e.Next(t.From.Add(-1))}
	if !row.First.IsZero() {
		row.First = row.First.In(t.From.Location())
	}
	for at := row.First; !at.IsZero() && at.Before(t.Until); {
		minute := t.index(at, time.Minute)
		minutes[minute].size += own.size
		minutes[minute].mark += own.mark
		if slot := minute / int(t.Slot/time.Minute); row.Slots == nil || row.Slots[len(row.Slots)-1] != slot {
			row.Slots = append(row.Slots, slot)
			t.Starting[slot] += own.size
		}
		at = e.Next(t.Origin.Add(time.Duration(minute+1)*time.Minute - 1))
	}
	return row
}

func (t *Timeline) findPileUps(schedules []cronexpr.Expression, minutes []crowd) {
	type meeting struct {
		crowd
		first, times int
	}
	var meetings []meeting
	seen := map[crowd]int{}
	for minute, c := range minutes {
		if c.size < 2 {
			continue
		}
		if _, ok := seen[c]; !ok {
			seen[c], meetings = len(meetings), append(meetings, meeting{crowd: c, first: minute})
		}
		meetings[seen[c]].times++
	}
	slices.SortFunc(meetings, func(a, b meeting) int { return cmp.Or(b.size-a.size, a.first-b.first) })

	for _, m := range meetings[:min(len(meetings), maxPileUps)] {
		p := PileUp{At: t.Origin.Add(time.Duration(m.first) * time.Minute), Times: m.times}
		from := slices.MaxFunc([]time.Time{p.At, t.From}, time.Time.Compare)
		until := slices.MinFunc([]time.Time{p.At.Add(time.Minute), t.Until}, time.Time.Compare)
		for i, e := range schedules {
			if e.Count(from.Add(-1), until.Add(-1)) > 0 {
				p.Rows = append(p.Rows, i)
			}
		}
		// The rare ones are those that could be moved.
		slices.SortStableFunc(p.Rows, func(a, b int) int { return cmp.Compare(t.Rows[a].Starts, t.Rows[b].Starts) })
		t.PileUps = append(t.PileUps, p)
	}
}
