package httpsched

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

const (
	definitionFields  = "cron, trigger, dialect, seconds, start, zone, method, path, headers and body"
	definitionExample = `{"cron": "0 9 * * *", "path": "/report"}`
)

// A definition is the JSON body of PUT /schedules/{id}.
type definition struct {
	cron, trigger, dialect string
	seconds, start, zone   string
	method, path           string
	header                 map[string]string
	body                   json.RawMessage
}

// parseDefinition reads data as JSON whatever content type it came with, since
// curl calls everything a form.
func parseDefinition(data []byte) (*definition, error) {
	data = bytes.TrimRightFunc(bytes.TrimPrefix(data, []byte("\uFEFF")), syntax.IsBlank)
	switch {
	case len(data) == 0:
		return nil, badRequest("the body is empty; send JSON such as %s", definitionExample)
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return nil, badRequest("the body is not UTF-8 text; save the JSON as UTF-8, and do not compress it")
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); errors.As(err, &syntax) {
		before := data[:max(syntax.Offset-1, 0)]
		found, _ := utf8.DecodeRune(data[len(before):])
		reason := err.Error()
		if found >= utf8.RuneSelf { // the error names only its first byte
			reason = "unexpected character " + quote(string(found))
		}
		return nil, badRequest("the body is not valid JSON, on line %d: %s; send JSON such as %s",
			1+bytes.Count(before, []byte("\n")), reason, definitionExample)
	}
	d := &definition{header: map[string]string{}}
	return d, eachMember("the body", data, d.set)
}

// eachMember calls f on the members of a JSON object that are not null, with
// their names in lower case. Unlike json.Unmarshal, it refuses a repeated name.
func eachMember(what string, object []byte, f func(name string, value json.RawMessage) error) error {
	dec := json.NewDecoder(bytes.NewReader(object))
	if open, _ := dec.Token(); open != json.Delim('{') {
		return badRequest("%s must be a JSON object", what)
	}
	seen := map[string]bool{}
	for dec.More() {
		key, _ := dec.Token()
		name, _ := key.(string)
		name = strings.ToLower(name)
		var value json.RawMessage
		if err := dec.Decode(&value); err != nil {
			return badRequest("%s: %v", what, err)
		}
		if seen[name] {
			return badRequest("%s has %s twice", what, quote(name))
		}
		seen[name] = true
		if string(value) == "null" {
			continue
		}
		if err := f(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (d *definition) set(name string, value json.RawMessage) (err error) {
	text := map[string]*string{
		"cron": &d.cron, "trigger": &d.trigger, "dialect": &d.dialect, "seconds": &d.seconds, "start": &d.start,
		"zone": &d.zone, "method": &d.method, "path": &d.path,
	}[name]
	switch {
	case text != nil:
		*text, err = scalar(name, value)
	case name == "headers":
		err = eachMember(name, value, d.setHeader)
	case name == "body":
		d.body = value
	default:
		err = badRequest("unknown field %s; the fields are %s", quote(name), definitionFields)
	}
	return err
}

func (d *definition) setHeader(name string, value json.RawMessage) (err error) {
	name = http.CanonicalHeaderKey(name)
	if !slices.Contains(replay.RequestHeaders, name) {
		return badRequest("header %s cannot be scheduled, only %s; the server adds any credentials to each replay",
			quote(name), strings.Join(replay.RequestHeaders, ", "))
	}
	d.header[name], err = scalar(name, value)
	return err
}

// scalar returns the text of a JSON string or number, without space around it.
func scalar(name string, value json.RawMessage) (string, error) {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return syntax.Trim(text), nil
	}
	if json.Unmarshal(value, new(json.Number)) != nil {
		return "", badRequest("%s must be a JSON string or number", name)
	}
	return string(value), nil
}

// timing returns d's timing. The id chooses the value of each H.
func (d *definition) timing(id string, fallback *time.Location, now time.Time) (timing, error) {
	p := cronexpr.Parser{HashKey: id}
	if d.zone != "" {
		var err error
		p.Location, err = cronexpr.LoadZone(d.zone)
		if err != nil {
			return timing{}, badRequest("%s", withoutPackage(err))
		}
	}
	given := slices.DeleteFunc([]string{d.cron, d.trigger, d.seconds}, func(text string) bool { return text == "" })
	switch {
	case len(given) == 0:
		return timing{}, badRequest("give either cron, an expression; seconds, an interval; or trigger, for any other timing")
	case len(given) > 1:
		return timing{}, badRequest("give only one of cron, seconds and trigger")
	case d.seconds == "" && d.start != "":
		return timing{}, badRequest("start goes with seconds, not with cron or trigger")
	case d.seconds != "" && d.dialect != "":
		return timing{}, badRequest("dialect goes with cron or trigger, not with seconds")
	case d.seconds != "":
		return intervalTiming(d.start, d.seconds, cmp.Or(p.Location, fallback), now)
	}
	if err := p.Dialect.UnmarshalText([]byte(d.dialect)); err != nil {
		return timing{}, badRequest("%s", withoutPackage(err))
	}
	if d.trigger != "" {
		return triggerTiming(d.trigger, p, fallback, now)
	}
	return cronTiming(d.cron, p, fallback)
}

// request returns d's request. A body that is a string is sent as that text,
// and any other as the JSON that it is.
func (d *definition) request() (replay.Request, error) {
	switch {
	case d.path == "":
		return replay.Request{}, badRequest(`path is missing; give the path to replay, such as "/report?full=1"`)
	case strings.Contains(d.path, "#"):
		return replay.Request{}, badRequest("path has a #, and a request carries no fragment; write a literal one as %%23")
	}
	header, body := d.header, []byte(d.body)
	var text string
	if json.Unmarshal(d.body, &text) == nil {
		body = []byte(text)
	} else if len(body) > 0 {
		var compact bytes.Buffer
		if err := json.Compact(&compact, body); err != nil {
			return replay.Request{}, badRequest("body: %v", err)
		}
		header, body = map[string]string{"Content-Type": "application/json"}, compact.Bytes()
		maps.Copy(header, d.header)
	}
	return newRequest(strings.ToUpper(cmp.Or(d.method, http.MethodPost)), d.path, header, body)
}
