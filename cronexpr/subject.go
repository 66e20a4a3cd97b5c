package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A subject is the expression that a command works on.
type subject struct {
	cronexpr.Expression // bound to the zone in force
	header
	from      time.Time
	zoneGiven bool
}

// A header opens every report.
type header struct {
	Text        string           `json:"expression"`
	ReadAs      cronexpr.Dialect `json:"dialect"`
	Zone        string           `json:"zone,omitempty"`
	Description string           `json:"description"`
}

// typedEntry finds the schedule in an operand, which may be a whole line of a
// timer or, if pasted, of a crontab.
func typedEntry(text string, d cronexpr.Dialect) (e find.Entry, pasted bool) {
	at := find.Place{Source: text}
	if key, value, ok := strings.Cut(text, "="); ok && strings.EqualFold(syntax.Trim(key), "OnCalendar") {
		offset := len(text) - len(strings.TrimLeftFunc(value, syntax.IsBlank))
		return find.Entry{System: find.Systemd, Schedule: find.Value{Place: at.Plus(offset), Text: syntax.Trim(value)}}, false
	}
	e = find.Entry{System: nameOf(d), Schedule: find.Value{Place: at, Text: text}}
	if _, err := (cronexpr.Parser{Dialect: d}).Parse(text); err == nil || e.System == find.Systemd {
		return e, false
	}
	named := ""
	if d != 0 {
		named = e.System
	}
	line, pasted := find.Pasted(text, named)
	// A zone after the fields is no command, and the library has a hint for it.
	if _, err := cronexpr.LoadZone(line.Name); !pasted || err == nil || line.Schedule.Unresolved {
		return e, false
	}
	return line, true
}

func (c *console) subject(o *options) (subject, error) {
	text, err := o.text()
	if err != nil {
		return subject{}, err
	}
	return c.read(o, text, o.parser.Dialect)
}

func (c *console) read(o *options, text string, d cronexpr.Dialect) (subject, error) {
	entry, pasted := typedEntry(text, d)
	parser := o.parser
	if err := parser.Dialect.UnmarshalText([]byte(entry.System)); err != nil {
		return subject{}, err
	}
	if entry.Zone.Text != "" { // a prefix, which the library reads
		start := strings.IndexFunc(text, func(r rune) bool { return !syntax.IsBlank(r) })
		entry.Schedule.Text, entry.Schedule.Byte = text[start:entry.Schedule.Byte+len(entry.Schedule.Text)], start
	}
	e, err := parser.Parse(entry.Schedule.Text)
	if err != nil {
		return subject{}, c.reportProblems(audit.SyntaxFindings(entry.Schedule, err))
	}
	if pasted {
		fmt.Fprintf(c.stderr, "cronexpr: taking this for a crontab line that runs %s\n", printable(clip(entry.Name, 60)))
	}
	if asked := o.parser.Location; asked != nil && asked != e.Location() {
		fmt.Fprintf(c.stderr, "cronexpr: using the expression's own zone, %s, not --zone %s\n", e.Location(), asked)
	}
	from := c.start(o, e.Location())
	if parser.Dialect != 0 { // whoever names a system must hear if it will not keep these times
		findings, _ := parser.Check(entry.Schedule.Text, from)
		for _, f := range findings {
			if audit.IsError(f) {
				fmt.Fprintf(c.stderr, "cronexpr: this is how cronexpr reads it, but %s\n", printable(f.Reason))
			}
		}
	}
	loc := from.Location()
	return subject{e.In(loc), header{entry.Schedule.Text, e.Dialect(), loc.String(), e.In(nil).Describe()}, from, e.Location() != nil}, nil
}

// start returns --from, or else the present, in loc or else the local zone.
func (c *console) start(o *options, loc *time.Location) time.Time {
	now := c.now.In(cmp.Or(loc, c.now.Location()))
	if o.from != nil {
		return o.from(now)
	}
	return now
}

func zoneWords(name string) string {
	if name == "Local" {
		return "local time"
	}
	return name
}

func (c *console) printHeader(h header) {
	c.printf("%s\n%s dialect, %s\n\n", h.Description, h.ReadAs, zoneWords(h.Zone))
}
