package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"path"
	"slices"
	"strings"
)

//go:embed page.html
var pageSource string

type page struct {
	Span, Summary string
	Slots, Peak   int
	Ticks         []pageTick
	Bars          []pageBar
	Rows          []pageRow
	PileUps       []pagePileUp
}

type pageTick struct {
	tick
	Percent float64
}

type pageBar struct {
	Count int
	Start string
}

type pageRow struct {
	scheduleJSON
	Label, Place, Path, Note, First string
	Starts                          int64
	PileUps                         string // the digit of each that it is in
}

type pagePileUp struct {
	Heading, Names string
	Slot           int
}

// writePage writes one page that needs no other file, to standard output if no
// file is named.
func (c *console) writePage(ch chart, file string) error {
	p := page{Slots: len(ch.Starting), Peak: max(1, slices.Max(ch.Starting))}
	p.Span, p.Summary = ch.heading()
	for _, t := range ch.ticks(max(1, p.Slots/14)) {
		p.Ticks = append(p.Ticks, pageTick{t, float64(t.Slot*10_000/p.Slots) / 100})
	}
	for slot, n := range ch.Starting {
		p.Bars = append(p.Bars, pageBar{n, ch.SlotStart(slot).Format("Mon 2 Jan 15:04")})
	}
	member := make([]string, len(ch.Rows))
	for n, pileUp := range ch.PileUps {
		names := strings.Join(ch.labels(pileUp.Rows[:min(len(pileUp.Rows), 20)]), ", ")
		p.PileUps = append(p.PileUps, pagePileUp{ch.pileUpHeading(pileUp), printable(names), int(pileUp.At.Sub(ch.Origin) / ch.Slot)})
		for _, i := range pileUp.Rows {
			member[i] += fmt.Sprint(n)
		}
	}
	for _, i := range ch.order {
		s, r := ch.schedules[i], ch.Rows[i]
		if s.Zone != ch.From.Location().String() && !strings.HasSuffix(s.Text, s.Zone) {
			s.Text += " " + path.Base(zoneWords(s.Zone))
		}
		s.Text, s.Zone = printable(s.Text), printable(zoneWords(s.Zone))
		p.Rows = append(p.Rows, pageRow{s.scheduleJSON, printable(s.label()), printable(s.place()), pathOf(r.Slots), ch.note(i), r.First.Format("Mon 2 Jan 15:04"), r.Starts, member[i]})
	}

	var html bytes.Buffer
	if err := template.Must(template.New("").Parse(pageSource)).Execute(&html, p); err != nil {
		return err
	}
	if file != "" {
		return os.WriteFile(file, html.Bytes(), 0o666)
	}
	_, err := html.WriteTo(c.stdout)
	return err
}

// pathOf draws each run of slots as one stroke of an SVG path.
func pathOf(slots []int) string {
	var strokes strings.Builder
	for len(slots) > 0 {
		run := 1
		for run < len(slots) && slots[run] == slots[0]+run {
			run++
		}
		fmt.Fprintf(&strokes, "M%d 1h%d", slots[0], run)
		slots = slots[run:]
	}
	return strokes.String()
}
