package httpsched

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"iter"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

//go:embed page.html
var pageText string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(pageText))
})

// pagePolicy lets the page load nothing and run nothing.
const pagePolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"

// maxShown is how many bytes of a body or a URI the page shows.
const maxShown = 160

type page struct {
	window
	Filter    filter
	Name      string // "schedules" or "jobs"
	Mount     string
	Zone, Now string
	Rows      iter.Seq[row]
}

// First is the number of the first row.
func (p page) First() int { return p.From + 1 }

// Link returns the URL of a list, under a filter.
func (p page) Link(name, schedule string, failed bool) string {
	list := url.URL{Path: "/" + name + "/list", RawQuery: filter{schedule, failed}.query().Encode()}
	return p.Mount + list.String()
}

// A row is a schedule or a job, in words.
type row struct {
	ID, Status       string
	When, WhenDetail string
	Cron, Next       string
	Request, Body    string
	Started, Took    string
	Result, Entity   string
	Failed           bool
	Skipped, Missed  int64
	Schedule         string // the id under which the other list has rows that belong to this one
	Stuck            int32
}

func (c snapshot) row(loc *time.Location) row {
	r := runRow(c.Request, c.Run, loc)
	r.ID, r.Status, r.Next = c.ID, c.status, cmp.Or(clock(c.next, loc), "never")
	r.Skipped, r.Missed, r.Stuck = c.Skipped, c.Missed, c.stuck
	if c.startsJobs() {
		r.Schedule = c.ID
	}
	if c.Trigger.Delay() > 0 && c.status != "idle" {
		r.Next = "after this run"
	}
	e, isCron := c.expression()
	switch _, end := c.Trigger.Bounds(); {
	case isCron:
		r.When, r.Cron, r.WhenDetail = e.Describe(), excerpt(c.Cron, maxShown), c.zone(loc)
	case c.Anchored && end.IsZero():
		r.When = "Every " + period(c.Trigger.Rate())
		if len(c.Start) == len("hhmm") {
			r.WhenDetail = "from " + c.Start[:2] + ":" + c.Start[2:] + " " + c.Zone
		}
	default:
		r.When, r.Cron, r.WhenDetail = excerpt(c.Trigger.Describe(), 2*maxShown), excerpt(c.text, maxShown), c.zone(loc)
	}
	return r
}

func (j job) row(loc *time.Location) row {
	r := runRow(j.request, j.run, loc)
	r.ID, r.Status, r.Schedule, r.Stuck = j.id, j.status(), j.schedule, j.stuckCount()
	if j.run.Unknown {
		r.Status = "unknown"
	}
	return r
}

func runRow(q replay.Request, last *replay.Run, loc *time.Location) row {
	r := row{Request: q.Method + " " + excerpt(q.URI, maxShown), Body: preview(q.Body)}
	if last == nil {
		return r
	}
	r.Started = clock(last.Started, loc)
	if !last.Completed.IsZero() {
		r.Took = took(last.Duration)
	}
	if a := last.Response; a != nil {
		r.Result, r.Entity, r.Failed = statusLine(a), preview(a.Body), last.WentWrong()
	}
	if last.Unknown {
		r.Result, r.Entity = "Unknown", last.Error
	}
	return r
}

func clock(t time.Time, loc *time.Location) string {
	if t.IsZero() {
		return ""
	}
	return t.In(loc).Format(time.DateTime)
}

// period names an interval in the largest unit that divides it.
func period(d time.Duration) string {
	for _, u := range syntax.Units {
		if d == u.Length {
			return u.Word
		} else if d%u.Length == 0 {
			return english.Quantity(int64(d/u.Length), u.Word)
		}
	}
	return d.String()
}

func took(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "under 1 ms"
	case d < time.Second:
		return strconv.FormatInt(d.Milliseconds(), 10) + " ms"
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func preview(body []byte) string {
	text := excerpt(string(body[:min(len(body), maxShown+1)]), maxShown)
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "(not text)"
	}
	return strings.TrimSpace(text)
}
