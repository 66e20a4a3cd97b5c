package main

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
)

// marshal indents v's lines after the first by prefix. It escapes what a terminal
// or a CI runner would act on, which package json leaves as it is.
func marshal(v any, prefix string) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetIndent(prefix, "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // it is given only plain structs
	}
	text := bytes.TrimSpace(b.Bytes())
	if bytes.Contains(text, []byte("##[")) {
		text = bytes.ReplaceAll(text, []byte("##["), []byte(`##\u005b`))
	}
	if slices.Max(text) < unicode.MaxASCII {
		return text
	}
	var safe []byte
	for _, r := range string(text) {
		if r == '\n' || unicode.IsGraphic(r) {
			safe = append(safe, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	return safe
}

func (c *console) printJSON(v any) error {
	c.printf("%s\n", marshal(v, ""))
	return nil
}

type problemJSON struct {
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
	File     string        `json:"file"`
	Line     int           `json:"line"`
	System   string        `json:"system"`
	Name     string        `json:"name,omitempty"`
	Text     string        `json:"text"`
	Written  string        `json:"written,omitempty"`
	Zone     string        `json:"zone"`
	Disabled bool          `json:"disabled,omitempty"`
	Verdict  audit.Verdict `json:"verdict"`
}

func newScheduleJSON(r audit.Result) scheduleJSON {
	s := scheduleJSON{r.Schedule.File, r.Schedule.Line, r.System, clip(r.Name, 80), r.Schedule.Text, r.Schedule.Written, r.Zone.Text, r.Disabled, r.Verdict}
	if r.Location != nil {
		s.Zone = r.Location.String()
	}
	return s
}

// A checkJSON writes check's object as the results come. The problems go out at
// once; the schedules wait their turn compressed, at a few bytes each.
type checkJSON struct {
	out                 *bufio.Writer
	problems, schedules int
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
		writeItem(j.out, &j.problems, problemJSON{p.File, p.Line, p.Column(), severity(p), p.Code, p.Field, p.Excerpt, p.Reason, hintFor(p)})
	}
	if r.System != "" {
		writeItem(j.compressor, &j.schedules, newScheduleJSON(r))
	}
}

func (j *checkJSON) finish(t tally, withSchedules bool) error {
	closing := func(items int) string { return "\n  "[:3*min(items, 1)] + "]," }
	j.open()
	fmt.Fprint(j.out, closing(j.problems))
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
