package main

import (
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
)

// In the JSON, a column of the axis is called a slot.
type timelineJSON struct {
	From         time.Time        `json:"from"`
	Until        time.Time        `json:"until"`
	Zone         string           `json:"zone"`
	SlotSeconds  int64            `json:"slotSeconds"`
	Environments []string         `json:"environments,omitempty"`
	Unreadable   []unreadableJSON `json:"unreadable,omitempty"`
	Schedules    []rowJSON        `json:"schedules"`
	Slots        []columnJSON     `json:"slots"`
	Peak         int              `json:"peak"`
	PeakAfter    int              `json:"peakAfter"`
	PileUps      []pileUpJSON     `json:"pileUps"`
}

type unreadableJSON struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

type rowJSON struct {
	scheduleJSON
	Starts int64       `json:"starts"`
	First  time.Time   `json:"first,omitzero"`
	Next   []time.Time `json:"next"`
	Slots  []int       `json:"slots"`
	Note   string      `json:"note,omitempty"`
}

type columnJSON struct {
	Start     time.Time `json:"start"`
	Schedules int       `json:"schedules"`
}

type pileUpJSON struct {
	At        time.Time  `json:"at"`
	Times     int        `json:"times"`
	Schedules []int      `json:"schedules"`
	Names     []string   `json:"names"`
	Peak      int        `json:"peak"`
	PeakAfter int        `json:"peakAfter"`
	Moves     []moveJSON `json:"moves"`
}

type moveJSON struct {
	Schedule int    `json:"schedule"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Minutes  int    `json:"minutes"`
	Text     string `json:"text"`
}

func (ch *chart) json() timelineJSON {
	crowding := ch.crowding("")
	j := timelineJSON{
		From: ch.From, Until: ch.Until, Zone: wall.ZoneName(ch.From), SlotSeconds: int64(ch.Column / time.Second),
		Environments: ch.environments, Schedules: []rowJSON{}, Peak: crowding.Peak, PeakAfter: crowding.PeakAfter, PileUps: []pileUpJSON{},
	}
	for _, r := range ch.unreadable {
		j.Unreadable = append(j.Unreadable, unreadableJSON{r.Findings[0].File, r.Findings[0].Line, r.Findings[0].Reason})
	}
	for i, r := range ch.Rows {
		j.Schedules = append(j.Schedules, rowJSON{newScheduleJSON(*ch.found[i]), r.Starts, r.First, ch.FirstStarts(i, ch.listed), append([]int{}, r.Columns...), ch.note(i)})
	}
	for column, jobs := range ch.Starting {
		j.Slots = append(j.Slots, columnJSON{ch.ColumnStart(column), jobs})
	}
	for _, p := range crowding.PileUps {
		item := pileUpJSON{At: p.At, Times: p.Times, Schedules: p.Rows, Peak: p.Peak, PeakAfter: p.PeakAfter, Moves: []moveJSON{}}
		for _, row := range p.Rows {
			item.Names = append(item.Names, ch.title(row))
		}
		for _, m := range p.Moves {
			at := ch.found[m.Row].Schedule
			item.Moves = append(item.Moves, moveJSON{m.Row, at.File, at.Line, m.Minutes, m.Text})
		}
		j.PileUps = append(j.PileUps, item)
	}
	return j
}
