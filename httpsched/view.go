package httpsched

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// The views are the JSON that callers see. They are apart from the stored types
// so that either can change without the other.

type scheduleView struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	timingView
	Next    *time.Time `json:"next"`
	Skipped int64      `json:"skipped"`
	Missed  int64      `json:"missed"`
	Job     *string    `json:"job"`
	runView
}

type timingView struct {
	Start      *string `json:"start"`
	Seconds    *int64  `json:"seconds"`
	Cron       *string `json:"cron"`
	Expression *string `json:"expression"`
	Zone       *string `json:"zone"`
	Trigger    string  `json:"trigger"`
}

// A definitionView is the part of a schedule that no run changes.
type definitionView struct {
	ID string `json:"id"`
	timingView
	Request requestView `json:"request"`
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
	Outcome   *string       `json:"outcome"`
	Stuck     int32         `json:"stuck"`
}

type requestView struct {
	Raw    text   `json:"raw"`
	Method string `json:"method"`
	URI    string `json:"uri"`
	Entity text   `json:"entity"`
}

type responseView struct {
	Raw       text   `json:"raw"`
	Code      int    `json:"code"`
	Status    string `json:"status"`
	Entity    text   `json:"entity"`
	Truncated bool   `json:"truncated"`
}

// A text is bytes that are listed as a JSON string, with no copy made of them.
type text []byte

func (t text) MarshalText() ([]byte, error) { return t, nil }

// A viewer makes views, each of which lasts until the next is made: they share
// a buffer, or a list would leave as much garbage as there are bodies.
type viewer struct {
	loc *time.Location
	raw []byte
}

func (s *Service) viewer() *viewer { return &viewer{loc: s.config.Location} }

func (j job) status() string {
	switch {
	case j.run.Response == nil:
		return "running"
	case j.run.Error != "":
		return "failed"
	}
	return "completed"
}

func (j job) stuckCount() int32 {
	if j.stuck {
		return 1
	}
	return 0
}

func (c snapshot) view(v *viewer) scheduleView {
	return scheduleView{
		ID: c.ID, Status: c.status, timingView: v.timing(&c), Next: timeOrNull(c.next, v.loc),
		Skipped: c.Skipped, Missed: c.Missed, Job: orNull(c.Job), runView: v.run(c.Request, c.Run, c.stuck),
	}
}

func (v *viewer) definition(c *snapshot) definitionView {
	return definitionView{c.ID, v.timing(c), v.run(c.Request, nil, 0).Request}
}

func (v *viewer) timing(t *snapshot) timingView {
	view := timingView{Start: orNull(t.Start), Cron: orNull(t.Cron), Zone: orNull(t.zone(v.loc)), Trigger: t.text}
	if rate := t.Trigger.Rate(); t.Anchored && rate%time.Second == 0 {
		view.Seconds = orNull(int64(rate / time.Second))
	}
	if e, ok := t.expression(); ok {
		view.Expression = orNull(e.String())
	}
	return view
}

// expression returns, without its zone, what a timing's cron was read as.
func (t *timing) expression() (e cronexpr.Expression, ok bool) {
	e, ok = t.Trigger.Schedule().(cronexpr.Expression)
	return e.In(nil), ok && t.Cron != ""
}

// zone returns the name of the zone that t goes by, given Config.Location. It is
// empty for a trigger whose text names its zones.
func (t *timing) zone(loc *time.Location) string {
	if t.Trigger.NeedsZone() {
		return loc.String()
	}
	return t.Zone
}

func (j job) view(v *viewer) jobView {
	return jobView{acceptedView{j.id, j.status()}, orNull(j.schedule), v.run(j.request, j.run, j.stuckCount())}
}

func (v *viewer) run(q replay.Request, r *replay.Run, stuck int32) runView {
	v.raw = v.raw[:0]
	raw := v.message(q.Method+" "+q.URI+" HTTP/1.1", q.Header, q.Body)
	view := runView{Request: requestView{raw, q.Method, q.URI, q.Body}, Stuck: stuck}
	if r == nil {
		return view
	}
	view.Started, view.Completed, view.Error = timeOrNull(r.Started, v.loc), timeOrNull(r.Completed, v.loc), orNull(r.Error)
	if view.Completed != nil {
		seconds := r.Duration.Seconds()
		view.Duration = &seconds
	}
	if a := r.Response; a != nil {
		raw := v.message("HTTP/1.1 "+statusLine(a), a.Header, a.Body)
		view.Response = &responseView{raw, a.Code, http.StatusText(a.Code), a.Body, a.Truncated}
		view.Outcome = orNull(outcome(r))
	}
	return view
}

// message returns an HTTP message as text.
func (v *viewer) message(firstLine string, header map[string]string, body []byte) text {
	start := len(v.raw)
	v.raw = append(v.raw, firstLine+"\r\n"...)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		v.raw = append(v.raw, name+": "+header[name]+"\r\n"...)
	}
	v.raw = append(append(v.raw, "\r\n"...), body...)
	return v.raw[start:]
}

// outcome says how a run ended.
func outcome(r *replay.Run) string {
	switch {
	case r.Unknown:
		return "unknown"
	case r.Error != "":
		return "failed"
	}
	return "completed"
}

func statusLine(r *replay.Response) string {
	return strconv.Itoa(r.Code) + " " + http.StatusText(r.Code)
}

func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func timeOrNull(t time.Time, loc *time.Location) *time.Time {
	t = t.In(loc)
	if t.IsZero() || t.Year() > 9999 { // which RFC 3339 cannot write
		return nil
	}
	return &t
}
