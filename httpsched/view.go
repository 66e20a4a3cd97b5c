package httpsched

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// The views are the JSON that callers see. They are apart from the stored types
// so that either can change without the other.

type scheduleView struct {
	ID      string     `json:"id"`
	Status  string     `json:"status"`
	Start   *string    `json:"start"`
	Seconds *int64     `json:"seconds"`
	Cron    *string    `json:"cron"`
	Zone    *string    `json:"zone"`
	Next    *time.Time `json:"next"`
	runView
}

type acceptedView struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

type jobView struct {
	acceptedView
	Schedule *string `json:"schedule"`
	runView
}

type runView struct {
	Request   requestView   `json:"request"`
	Response  *responseView `json:"response"`
	Started   *time.Time    `json:"started"`
	Completed *time.Time    `json:"completed"`
	Duration  *float64      `json:"duration"`
	Error     *string       `json:"error"`
}

type requestView struct {
	Raw    string `json:"raw"`
	Method string `json:"method"`
	URI    string `json:"uri"`
	Entity string `json:"entity"`
}

type responseView struct {
	Raw       string `json:"raw"`
	Code      int    `json:"code"`
	Status    string `json:"status"`
	Entity    string `json:"entity"`
	Truncated bool   `json:"truncated"`
}

func (c snapshot) status() string {
	if c.running {
		return "running"
	}
	return "idle"
}

func (j job) status() string {
	switch {
	case j.run.Response == nil:
		return "running"
	case j.run.Error != "":
		return "failed"
	}
	return "completed"
}

func (c snapshot) view(loc *time.Location) scheduleView {
	return scheduleView{
		ID: c.ID, Status: c.status(),
		Start: orNull(c.Start), Seconds: orNull(c.Seconds), Cron: orNull(c.Cron), Zone: orNull(c.zone(loc)),
		Next:    timeOrNull(c.next, loc),
		runView: viewRun(c.Request, c.Run, loc),
	}
}

// accepted returns the answer to the request that started j.
func (j job) accepted(mount string) *replay.Response {
	body, _ := json.Marshal(acceptedView{j.id, j.status()})
	header := map[string]string{"Content-Type": "application/json", "Location": mount + "/jobs/" + j.id}
	return &replay.Response{Code: http.StatusAccepted, Header: header, Body: append(body, '\n')}
}

// zone returns the name of the zone that t goes by, given Config.Location.
func (t *timing) zone(loc *time.Location) string {
	if t.Seconds == 0 && t.Expression.Location() == nil {
		return loc.String()
	}
	return t.Zone
}

func (j job) view(loc *time.Location) jobView {
	return jobView{acceptedView{j.id, j.status()}, orNull(j.schedule), viewRun(j.request, j.run, loc)}
}

func viewRun(q replay.Request, r *replay.Run, loc *time.Location) runView {
	v := runView{Request: requestView{Method: q.Method, URI: q.URI}}
	v.Request.Raw, v.Request.Entity = message(q.Method+" "+q.URI+" HTTP/1.1", q.Header, q.Body)
	if r == nil {
		return v
	}
	v.Started, v.Completed, v.Error = timeOrNull(r.Started, loc), timeOrNull(r.Completed, loc), orNull(r.Error)
	if v.Completed != nil {
		seconds := r.Duration.Seconds()
		v.Duration = &seconds
	}
	if a := r.Response; a != nil {
		v.Response = &responseView{Code: a.Code, Status: http.StatusText(a.Code), Truncated: a.Truncated}
		v.Response.Raw, v.Response.Entity = message("HTTP/1.1 "+statusLine(a), a.Header, a.Body)
	}
	return v
}

func statusLine(r *replay.Response) string {
	return strconv.Itoa(r.Code) + " " + http.StatusText(r.Code)
}

// message returns an HTTP message as text, and the part of it that is the body.
func message(firstLine string, header map[string]string, body []byte) (raw, entity string) {
	var b strings.Builder
	b.WriteString(firstLine + "\r\n")
	for _, name := range slices.Sorted(maps.Keys(header)) {
		b.WriteString(name + ": " + header[name] + "\r\n")
	}
	b.WriteString("\r\n")
	b.Write(body)
	raw = b.String()
	return raw, raw[len(raw)-len(body):]
}

func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func timeOrNull(t time.Time, loc *time.Location) *time.Time {
	if t.IsZero() {
		return nil
	}
	t = t.In(loc)
	return &t
}
