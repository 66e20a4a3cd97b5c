package main

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"os"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/timeline"
	"github.com/cronexpr/cronexpr/internal/zone"
)

//go:embed page.html page.css page.js
var pageFiles embed.FS

type page struct {
	Heading, Summary, Column string
	Columns                  int
	Unreadable               []string
	Marks                    []pageMark
	Views                    []pageView // for all environments, and then for each
	Starting, Idle, Unknown  []pageRow
	Data                     pageData
}

type pageMark struct {
	timeline.Mark
	Percent float64
}

// A pageView is the pile-ups of one environment.
type pageView struct {
	Environment, Heading string
	PileUps              []pagePileUp
}

type pagePileUp struct {
	Heading, Names, Spread, Note string
	At                           int64
	Rows                         string
	Moves                        []pageMove
}

type pageMove struct{ Title, Place, Old, New, Minutes string }

type pageRow struct {
	Index, Columns                                 int
	Name, Environment, Place, System, Text, Remark string
	Starts, Note, Path                             string
	IsRandom, IsError                              bool
}

// pageData is what page.js works from. Its times are Unix times.
type pageData struct {
	From    int64          `json:"from"`
	Until   int64          `json:"until"`
	Origin  int64          `json:"origin"`
	Column  int64          `json:"column"`
	Columns int            `json:"columns"`
	Listed  int            `json:"listed"`
	Offsets [][2]int64     `json:"offsets"` // from when each of the zone's offsets holds
	Table   timeline.Table `json:"table"`
	Delays  []int64        `json:"delays"` // in seconds, for each row
	Jobs    []int          `json:"jobs"`   // for each row, the number of its job
	Views   [][][2]int     `json:"views"`  // for each view, its rows as runsOf gives them
}

// writePage writes one page that needs no other file, to standard output if no
// file is named.
func (c *console) writePage(ch *chart, file string) error {
	p := page{Heading: printable(ch.heading()), Summary: ch.summary(), Column: audit.Duration(ch.Column), Columns: len(ch.Starting), Data: ch.pageData()}
	for _, r := range ch.unreadable {
		p.Unreadable = append(p.Unreadable, printable(position(r.Findings[0].Place)+r.Findings[0].Reason))
	}
	for _, mark := range ch.Marks((p.Columns + 12) / 13) {
		p.Marks = append(p.Marks, pageMark{mark, float64(mark.Column*10_000/p.Columns) / 100})
	}
	environments := []string{""}
	if ch.environment == "" {
		environments = append(environments, ch.environments...)
	}
	for _, name := range environments {
		p.Views = append(p.Views, ch.pageView(name))
		p.Data.Views = append(p.Data.Views, runsOf(timeline.In(name, ch.schedules)))
	}
	starting, idle, unknown := ch.sections()
	p.Starting, p.Idle, p.Unknown = ch.pageRows(starting), ch.pageRows(idle), ch.pageRows(unknown)

	read := func(name string) string {
		text, _ := pageFiles.ReadFile(name) // it is embedded
		return string(text)
	}
	layout := template.New("page.html").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(read("page.css")) },
		"script": func() template.JS { return template.JS(read("page.js")) },
	})
	var html bytes.Buffer
	if err := template.Must(layout.Parse(read("page.html"))).Execute(&html, p); err != nil {
		return err
	}
	if file != "" {
		return os.WriteFile(file, html.Bytes(), 0o666)
	}
	_, err := html.WriteTo(c.stdout)
	return err
}

func (ch *chart) pageData() pageData {
	d := pageData{
		From: ch.From.Unix(), Until: ch.Until.Unix(), Origin: ch.Origin.Unix(), Column: int64(ch.Column / time.Second),
		Columns: len(ch.Starting), Listed: ch.listed, Table: ch.Table(),
	}
	for period := range zone.Periods(ch.From.Location(), min(d.Origin, d.Table.Origin)-zone.MaxShift, d.Until+zone.MaxShift) {
		d.Offsets = append(d.Offsets, [2]int64{period.Start, int64(period.Offset)})
	}
	d.Delays, d.Jobs = make([]int64, len(ch.Rows)), make([]int, len(ch.Rows))
	for job, rows := range ch.ByJob(timeline.In("", ch.schedules)) {
		for _, row := range rows {
			d.Delays[row], d.Jobs[row] = int64(ch.Rows[row].Delay/time.Second), job
		}
	}
	return d
}

func (ch *chart) pageView(environment string) pageView {
	crowding := ch.crowding(environment)
	view := pageView{Environment: printable(environment), Heading: crowdingHeading(crowding)}
	for _, p := range crowding.PileUps {
		item := pagePileUp{
			Heading: pileUpHeading(p), Names: printable(strings.Join(ch.pileUpNames(p), ", ")), Spread: spreadHeading(p), Note: ch.byHand(p),
			At: p.At.Unix(), Rows: strings.Trim(fmt.Sprint(p.Rows), "[]"),
		}
		for _, m := range p.Moves {
			item.Moves = append(item.Moves, pageMove{
				printable(ch.title(m.Row)), printable(ch.place(m.Row)), printable(ch.Rows[m.Row].Text), printable(m.Text), fmt.Sprintf("%+dm", m.Minutes),
			})
		}
		view.PileUps = append(view.PileUps, item)
	}
	return view
}

func (ch *chart) pageRows(rows []int) (list []pageRow) {
	for _, i := range rows {
		var path strings.Builder
		for _, run := range runsOf(ch.Rows[i].Columns) {
			fmt.Fprintf(&path, "M%d 1h%d", run[0], run[1])
		}
		list = append(list, pageRow{
			Index: i, Columns: len(ch.Starting), Name: printable(ch.name(i)), Environment: printable(ch.labels[i]), Place: printable(ch.place(i)),
			System: ch.found[i].System, Text: printable(ch.Rows[i].Text), Remark: printable(ch.remark(i)),
			Starts: strings.Join(ch.starts(i), ", "), Note: printable(ch.note(i)), Path: path.String(),
			IsRandom: ch.Rows[i].Delay > 0, IsError: ch.found[i].Verdict == audit.Error,
		})
	}
	return list
}

// runsOf returns the first value and the length of each run of consecutive values.
func runsOf(values []int) [][2]int {
	runs := [][2]int{}
	for i, value := range values {
		if i == 0 || value != values[i-1]+1 {
			runs = append(runs, [2]int{value, 0})
		}
		runs[len(runs)-1][1]++
	}
	return runs
}
