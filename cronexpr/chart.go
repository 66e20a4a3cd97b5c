package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/timeline"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A chart is a timeline with the words that the terminal, the JSON and the page share.
type chart struct {
	*timeline.Timeline
	found     []*audit.Result // these three have an element for each row
	schedules []timeline.Schedule
	labels    []string // the environments

	unreadable   []audit.Result
	environments []string
	environment  string // the one that was chosen, if any
	listed       int    // how many starts to list for a row
}

// sections sorts the rows into those that start, by their first start; those that
// have nothing in the window; and those whose times are not known.
func (ch *chart) sections() (starting, idle, unknown []int) {
	for i, r := range ch.Rows {
		switch {
		case r.Starts > 0:
			starting = append(starting, i)
		case timeline.WhyNotDrawn(ch.found[i]) == "":
			idle = append(idle, i)
		default:
			unknown = append(unknown, i)
		}
	}
	never := ch.From.AddDate(10_000, 0, 0)
	byFirst := func(a, b int) int { return cmp.Or(ch.Rows[a].First, never).Compare(cmp.Or(ch.Rows[b].First, never)) }
	slices.SortStableFunc(starting, byFirst)
	slices.SortStableFunc(idle, byFirst)
	return starting, idle, unknown
}

func (ch *chart) crowding(environment string) timeline.Crowding {
	return ch.Crowding(timeline.In(environment, ch.schedules))
}

func (ch *chart) heading() string {
	const layout = "Mon 2006-01-02 15:04"
	text := fmt.Sprintf("%s to %s, %s", ch.From.Format(layout), ch.Until.Format(layout), wall.ZoneName(ch.From))
	if ch.environment != "" {
		text += ", in " + ch.environment
	}
	return text
}

func (ch *chart) summary() string {
	starting, idle, unknown := ch.sections()
	text := "Found " + count(len(ch.Rows), "schedule")
	if len(ch.Rows) > 0 {
		text += fmt.Sprintf(": %d starting in this window", len(starting))
	}
	if len(idle) > 0 {
		text += fmt.Sprintf(", %d with nothing in it", len(idle))
	}
	if len(unknown) > 0 {
		text += fmt.Sprintf(", %d with unknown times", len(unknown))
	}
	if len(ch.unreadable) > 0 {
		text += ". " + count(len(ch.unreadable), "file") + " could not be read"
	}
	return text + "."
}

func (ch *chart) name(row int) string {
	return cmp.Or(ch.found[row].Name, filepath.Base(ch.found[row].Schedule.File))
}

// title is a row's name with its environment.
func (ch *chart) title(row int) string {
	if ch.labels[row] == "" {
		return ch.name(row)
	}
	return ch.name(row) + " [" + ch.labels[row] + "]"
}

func (ch *chart) place(row int) string {
	return ch.found[row].Schedule.File + ":" + strconv.Itoa(ch.found[row].Schedule.Line)
}

// remark gives what a row's text does not say of its times: another zone, or a delay.
func (ch *chart) remark(row int) string {
	var parts []string
	r := ch.found[row]
	if r.Location != nil && !zone.Same(r.Location, ch.From.Location()) && !strings.Contains(r.Schedule.Text, r.Location.String()) {
		parts = append(parts, "in "+wall.ZoneName(ch.From.In(r.Location)))
	}
	if r.DaysLater != 0 {
		parts = append(parts, count(r.DaysLater, "day")+" later")
	}
	if r.RandomDelay > 0 {
		parts = append(parts, "at random up to "+audit.Duration(r.RandomDelay)+" later")
	}
	return strings.Join(parts, ", ")
}

// starts lists a row's first starts, with the date wherever it changes. page.js
// writes the starts in a chosen range the same way.
func (ch *chart) starts(row int) (items []string) {
	date := ""
	for _, at := range ch.FirstStarts(row, ch.listed) {
		item := clockText(at)
		if at.Format(time.DateOnly) != date {
			date, item = at.Format(time.DateOnly), at.Format("2 Jan ")+item
		}
		items = append(items, item)
	}
	if more := ch.Rows[row].Starts - int64(len(items)); more > 0 {
		items = append(items, fmt.Sprintf("and %d more", more))
	}
	return items
}

// clockText gives seconds only where there are any, and the offset only for a wall
// time that the clock shows twice.
func clockText(t time.Time) string {
	text := strings.TrimSuffix(t.Format(time.TimeOnly), ":00")
	if wall.Pass(t) != 0 {
		text += t.Format(" (-07:00)")
	}
	return text
}

// note says why a row has no starts, or "" if it has some.
func (ch *chart) note(row int) string {
	r, why := ch.Rows[row], timeline.WhyNotDrawn(ch.found[row])
	switch {
	case r.Starts > 0 || why != "":
		return why
	case ch.found[row].Disabled:
		return "switched off"
	case r.First.IsZero():
		return "never runs again"
	}
	return "next on " + r.First.Format("2 Jan 2006 ") + clockText(r.First)
}

func pileUpHeading(p timeline.PileUp) string {
	text := fmt.Sprintf("%d jobs at %s%s", p.Peak, p.At.Format("Mon 2 Jan "), clockText(p.At))
	if p.Times > 1 {
		text += ", and " + count(p.Times-1, "more time")
	}
	return text
}

// pileUpNames names the first few jobs of a pile-up.
func (ch *chart) pileUpNames(p timeline.PileUp) (names []string) {
	const most = 8
	jobs := ch.ByJob(p.Rows)
	for _, variants := range jobs[:min(len(jobs), most)] {
		if len(variants) == 1 {
			names = append(names, ch.title(variants[0]))
		} else {
			names = append(names, fmt.Sprintf("%s [%d variants]", ch.name(variants[0]), len(variants)))
		}
	}
	if len(jobs) > most {
		names = append(names, fmt.Sprintf("and %d more", len(jobs)-most))
	}
	return names
}

func spreadHeading(p timeline.PileUp) string {
	if len(p.Moves) == 0 {
		return "No safe move of up to half an hour lowers this peak"
	}
	return fmt.Sprintf("Peak %d now, %d after %s", p.Peak, p.PeakAfter, count(len(p.Moves), "move"))
}

// byHand says which of a pile-up's schedules could be given no new text, or is empty.
func (ch *chart) byHand(p timeline.PileUp) string {
	shared, macros := 0, 0
	for _, row := range p.Rows {
		switch r := &ch.Rows[row]; {
		case r.IsShared:
			shared++
		case r.KeepsForm && strings.HasPrefix(r.Text, "@"):
			macros++
		}
	}
	var parts []string
	if shared > 0 {
		parts = append(parts, count(shared, "schedule")+" whose text is written once for several jobs")
	}
	if macros > 0 {
		parts = append(parts, count(macros, "macro")+" such as @daily, for a system whose fields are not known")
	}
	if parts == nil || p.PeakAfter == 1 {
		return ""
	}
	return "Move by hand: " + strings.Join(parts, "; ")
}

func crowdingHeading(c timeline.Crowding) string {
	return fmt.Sprintf("Pile-ups: at most %d jobs start in one minute, and %d after all the moves", c.Peak, c.PeakAfter)
}
