package httpsched

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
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
	Name      string // "schedules" or "jobs"
	Mount     string
	Zone, Now string
	Rows      iter.Seq[row]
}

// First is the number of the first row.
func (p page) First() int { return p.From + 1 }

// A row is a schedule or a job, in words.
type row struct {
	ID, Status       string
	When, WhenDetail string
	Cron, Next       string
	Request, Body    string
	Started, Took    string
	Result, Entity   string
	Failed           bool
	Skipped          int64
	Stuck            int32
}

func (c snapshot) row(loc *time.Location) row {
	r := runRow(c.Request, c.Run, loc)
	r.ID, r.Status, r.Next = c.ID, c.status, cmp.Or(clock(c.next, loc), "never")
	r.Skipped, r.Stuck = c.Skipped, c.stuck
	if c.Seconds == 0 {
		r.When, r.WhenDetail = c.Expression.In(nil).Describe(), c.zone(loc)
		r.Cron = excerpt(c.Cron, maxShown)
		return r
	}
	r.When = "Every " + period(c.Seconds)
	if len(c.Start) == len("hhmm") {
		r.WhenDetail = "from " + c.Start[:2] + ":" + c.Start[2:] + " " + c.Zone
	}
	return r
}

func (j job) row(loc *time.Location) row {
	r := runRow(j.request, j.run, loc)
	r.ID, r.Status, r.When, r.WhenDetail = j.id, j.status(), "A caller", j.schedule
	r.Stuck = j.stuck
	if j.schedule != "" {
		r.When = "A schedule"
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
		r.Result, r.Entity, r.Failed = statusLine(a), preview(a.Body), a.Code >= http.StatusMultipleChoices
	}
	if last.Unknown {
		r.Result, r.Failed = "Unknown", false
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
func period(seconds int64) string {
	n, unit := seconds, "second"
	switch {
	case seconds%86400 == 0:
		n, unit = seconds/86400, "day"
	case seconds%3600 == 0:
		n, unit = seconds/3600, "hour"
	case seconds%60 == 0:
		n, unit = seconds/60, "minute"
	}
	if n == 1 {
		return unit
	}
	return strconv.FormatInt(n, 10) + " " + unit + "s"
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
