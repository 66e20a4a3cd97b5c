package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/cronexpr/internal/timeline"
)

const (
	maxRows   = 100_000
	fineSlots = 300 // for JSON and the page: a day in slots of five minutes
)

// A chart is a timeline with the schedules of its rows.
type chart struct {
	*timeline.Timeline
	schedules []row
	order     []int // of the rows: by first start, then those that have none
}

type row struct {
	scheduleJSON
	why string // it has no times
}

func (r row) place() string { return r.File + ":" + strconv.Itoa(r.Line) }

func (r row) label() string {
	if r.Name == "" || strings.Contains(r.Name, "{") { // a template's name says little
		return filepath.Base(r.place())
	}
	return r.Name
}

func (c *console) timeline(o *options) error {
	page, operands := "", o.operands
	if last := len(operands) - 1; o.html && last >= 0 && strings.HasSuffix(operands[last], ".html") {
		page, o.operands = operands[last], operands[:last]
	}
	from := c.start(o, o.parser.Location).Truncate(time.Second)
	until := from.Add(day)
	if o.until != nil {
		until = o.until(from)
	}
	switch {
	case o.paths == nil:
		return usagef("-f must name a file or a directory, as in: cronexpr timeline -f .")
	case o.json && o.html:
		return usagef("give either --json or --html")
	case !until.After(from) || until.Sub(from) > timeline.MaxSpan:
		return usagef("--until must be after the start, %s, by at most %s", from.Format(time.RFC3339), audit.Duration(timeline.MaxSpan))
	}
	results, err := c.search(o, cmp.Or(o.machineZone, o.parser.Location))
	if err != nil {
		return err
	}

	var (
		ch          chart
		expressions []cronexpr.Expression
		incomplete  error
	)
	for r := range results {
		switch {
		case r.System == "" && len(r.Findings) > 0 && r.Findings[0].Code == find.Unreadable:
			if err := c.reportProblems(r.Findings); r.Verdict == audit.Error {
				incomplete = err
			}
		case r.System == "":
		case len(expressions) == maxRows:
			return fmt.Errorf("a timeline has at most %d schedules", maxRows)
		default:
			if r.Disabled {
				r.Expression = cronexpr.Expression{}
			}
			ch.order, ch.schedules = append(ch.order, len(expressions)), append(ch.schedules, row{newScheduleJSON(r), whyNoTimes(r)})
			expressions = append(expressions, r.Expression)
		}
	}
	slots := fineSlots
	if !o.json && !o.html {
		slots = c.drawingWidth() - ch.labelWidth(c.drawingWidth()) - 1
	}
	ch.Timeline = timeline.New(expressions, from, until, slots)
	slices.SortStableFunc(ch.order, func(a, b int) int {
		never := from.AddDate(10_000, 0, 0)
		return cmp.Or(ch.Rows[a].First, never).Compare(cmp.Or(ch.Rows[b].First, never))
	})

	switch {
	case o.json:
		err = c.printJSON(ch.json())
	case o.html:
		err = c.writePage(ch, page)
	default:
		c.draw(ch)
	}
	return cmp.Or(err, incomplete)
}

func whyNoTimes(r audit.Result) string {
	switch {
	case r.Disabled:
		return "switched off"
	case !r.Expression.IsZero():
		return ""
	case r.Verdict == audit.Error:
		return "has an error: see cronexpr check"
	case r.Verdict == audit.Unresolved:
		return "unresolved"
	case r.Interval > 0:
		return "every " + audit.Duration(r.Interval) + ", at no fixed time"
	case r.Location == nil:
		return "its zone is unresolved"
	}
	return "has no known times"
}

// note says why a row is empty, if it is.
func (ch chart) note(i int) string {
	switch r := ch.Rows[i]; {
	case r.Starts > 0 || ch.schedules[i].why != "":
		return ch.schedules[i].why
	case r.First.IsZero():
		return "never runs again"
	default:
		return "next on " + r.First.Format("Mon 2006-01-02 15:04")
	}
}

func (ch chart) heading() (span, summary string) {
	const layout = "Mon 2006-01-02 15:04"
	starting := 0
	for _, r := range ch.Rows {
		starting += int(min(r.Starts, 1))
	}
	return fmt.Sprintf("%s to %s, %s", ch.From.Format(layout), ch.Until.Format(layout), zoneWords(ch.From.Location().String())),
		fmt.Sprintf("Found %s, of which %d start in this time; a slot is %s", count(len(ch.Rows), "schedule"), starting, audit.Duration(ch.Slot))
}

func (ch chart) pileUpHeading(p timeline.PileUp) string {
	text := fmt.Sprintf("%d at %s", len(p.Rows), p.At.Format("Mon 2 Jan 15:04"))
	if p.Times > 1 {
		text += ", and " + count(p.Times-1, "more time")
	}
	return text
}

// A tick is a label of the time axis.
type tick struct {
	Slot int
	Text string
}

// ticks labels round times that are at least so many slots apart.
func (ch chart) ticks(apart int) (ticks []tick) {
	every := time.Duration(apart) * ch.Slot
	for _, minutes := range []time.Duration{5, 10, 15, 30, 60, 120, 180, 240, 360, 720, 1440} {
		if round := minutes * time.Minute; round >= every && round%ch.Slot == 0 {
			every = round
			break
		}
	}
	for slot := range ch.Starting {
		// A clock change can take the slots off the round times.
		start := ch.SlotStart(slot)
		wall := wallOf(start)
		if wall.Sub(wall.Truncate(min(every, day))) >= ch.Slot || ticks != nil && slot-ticks[len(ticks)-1].Slot < apart {
			continue
		}
		layout := "15:04"
		if every >= day || wall.Equal(wall.Truncate(day)) {
			layout = "2 Jan"
		}
		ticks = append(ticks, tick{slot, start.Format(layout)})
	}
	return ticks
}

type timelineJSON struct {
	From        time.Time    `json:"from"`
	Until       time.Time    `json:"until"`
	Zone        string       `json:"zone"`
	SlotSeconds int64        `json:"slotSeconds"`
	Schedules   []rowJSON    `json:"schedules"`
	Slots       []slotJSON   `json:"slots"`
	PileUps     []pileUpJSON `json:"pileUps"`
}

type rowJSON struct {
	scheduleJSON
	Starts int64     `json:"starts"`
	First  time.Time `json:"first,omitzero"`
	Slots  []int     `json:"slots"`
	Note   string    `json:"note,omitempty"`
}

type slotJSON struct {
	Start     time.Time `json:"start"`
	Schedules int       `json:"schedules"`
}

type pileUpJSON struct {
	At        time.Time `json:"at"`
	Times     int       `json:"times"`
	Schedules []int     `json:"schedules"`
	Names     []string  `json:"names"`
}

func (ch chart) json() timelineJSON {
	j := timelineJSON{ch.From, ch.Until, ch.From.Location().String(), int64(ch.Slot / time.Second), []rowJSON{}, nil, []pileUpJSON{}}
	for i, r := range ch.Rows {
		j.Schedules = append(j.Schedules, rowJSON{ch.schedules[i].scheduleJSON, r.Starts, r.First, append([]int{}, r.Slots...), ch.note(i)})
	}
	for slot, n := range ch.Starting {
		j.Slots = append(j.Slots, slotJSON{ch.SlotStart(slot), n})
	}
	for _, p := range ch.PileUps {
		j.PileUps = append(j.PileUps, pileUpJSON{p.At, p.Times, p.Rows, ch.labels(p.Rows)})
	}
	return j
}

func (ch chart) labels(rows []int) (labels []string) {
	for _, i := range rows {
		labels = append(labels, ch.schedules[i].label())
	}
	return labels
}
