package main

import (
	"bufio"
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
)

type findingJSON struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Field    string `json:"field,omitempty"`
	Excerpt  string `json:"excerpt"`
	Reason   string `json:"reason"`
	Hint     string `json:"hint"`
}

type scheduleJSON struct {
	File        string        `json:"file"`
	Line        int           `json:"line"`
	System      string        `json:"system"`
	Name        string        `json:"name,omitempty"`
	Text        string        `json:"text"`
	Written     string        `json:"written,omitempty"`
	Zone        string        `json:"zone"`
	Environment string        `json:"environment,omitempty"`
	RandomDelay int64         `json:"randomDelaySeconds,omitempty"`
	Disabled    bool          `json:"disabled,omitempty"`
	Verdict     audit.Verdict `json:"verdict"`
}

func newScheduleJSON(r audit.Result) scheduleJSON {
	s := scheduleJSON{
		File: r.Schedule.File, Line: r.Schedule.Line, System: r.System, Name: r.Name, Text: r.Schedule.Text, Written: r.Schedule.Written,
		Zone: r.Zone.Text, Environment: r.Environment, RandomDelay: int64(r.RandomDelay / time.Second), Disabled: !r.Runs(), Verdict: r.Verdict,
	}
	if r.Location != nil {
		s.Zone = r.Location.String()
	}
	return s
}

// A checkJSON writes check's object as the results come. The findings go out at
// once; the schedules wait their turn compressed, at a few bytes each.
type checkJSON struct {
	out                 *bufio.Writer
	findings, schedules int
	waiting             bytes.Buffer
	compressor          *flate.Writer
}

func newCheckJSON(out *bufio.Writer) *checkJSON { return &checkJSON{out: out} }

// writeItem leaves any error to the writer's Flush or Close.
func writeItem(w io.Writer, written *int, v any) {
	fmt.Fprintf(w, "%s\n    %s", ","[:min(*written, 1)], marshal(v, "    "))
	*written++
}

func (j *checkJSON) open() {
	if j.compressor == nil {
		j.compressor, _ = flate.NewWriter(&j.waiting, flate.BestSpeed) // the level is valid
		fmt.Fprint(j.out, "{\n  \"problems\": [")
	}
}

func (j *checkJSON) add(r audit.Result) {
	j.open()
	for _, p := range r.Findings {
		writeItem(j.out, &j.findings, findingJSON{p.File, p.Line, p.Column(), severity(p), p.Code, p.Field, p.Excerpt, p.Reason, hintFor(p)})
	}
	if r.System != "" {
		writeItem(j.compressor, &j.schedules, newScheduleJSON(r))
	}
}

func (j *checkJSON) finish(t tally, withSchedules bool) error {
	closing := func(items int) string { return "\n  "[:3*min(items, 1)] + "]," }
	j.open()
	fmt.Fprint(j.out, closing(j.findings))
	if withSchedules {
		fmt.Fprint(j.out, "\n  \"schedules\": [")
		if err := j.compressor.Close(); err != nil {
			return err
		}
		if _, err := io.Copy(j.out, flate.NewReader(&j.waiting)); err != nil {
			return err
		}
		fmt.Fprint(j.out, closing(j.schedules))
	}
	fmt.Fprintf(j.out, "%s\n", marshal(t, "")[1:])
	return nil
}
