package find

import (
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A timer is a unit of systemd's, as its file and its drop-ins leave it.
type timer struct {
	name        string
	calendars   []*found
	interval    *found // of OnBootSec and its like, the one that repeats
	cleared     int    // how many of the calendars an empty setting has removed
	randomDelay time.Duration
}

// readTimer reads the whole unit that a file is a part of, once.
func (s *search) readTimer(f *file) {
	unit, _ := cutTemplateSuffix(f.absolute)
	if dir, isDropIn := strings.CutSuffix(path.Dir(f.absolute), ".d"); isDropIn && strings.HasSuffix(dir, ".timer") {
		unit = dir
	}
	parts := s.neighbours(&f.candidate, unit+".d")
	if unit != f.absolute && !slices.ContainsFunc(parts, func(c candidate) bool { return c.absolute == f.absolute }) {
		parts = slices.Insert(parts, 0, f.candidate) // a template, or a link that was named
	} else if c, walked := s.candidates[unit]; walked && c.err == nil {
		parts = slices.Insert(parts, 0, c)
	}

	t := timer{name: strings.TrimSuffix(path.Base(unit), ".timer")}
	for _, c := range parts {
		part, err := f, error(nil)
		if c.absolute != f.absolute {
			if c.format != inTimer || s.read[c.absolute] {
				continue
			}
			part, err = load(c)
		}
		if err == nil { // else it is reported when its turn comes
			s.read[c.absolute] = true
			s.readTimerPart(&t, part)
		}
	}

	for i, calendar := range t.calendars {
		calendar.Disabled, calendar.RandomDelay = i < t.cleared, t.randomDelay
	}
	if len(t.calendars) == t.cleared && t.interval != nil {
		s.add(t.interval.Entry, t.interval.in).RandomDelay = t.randomDelay
	}
}

var intervalKey = syntax.Pattern(`^On(Active|Boot|Startup|UnitActive|UnitInactive)Sec$`)

func (s *search) readTimerPart(t *timer, f *file) {
	d := &document{Document: tree.Document{Root: new(tree.Node)}, file: f, format: inTimer, text: f.text}
	section := ""
	for start, line := range unitLines(f.text) {
		key, value, _ := strings.Cut(line, "=")
		n := &tree.Node{Kind: tree.String, Text: syntax.Trim(value), Start: min(start+len(key)+1, len(f.text))}
		key = syntax.Trim(key)
		isCalendar := strings.EqualFold(key, "OnCalendar")
		switch {
		case !s.spend(1):
			return
		case strings.HasPrefix(key, "["):
			section = key
		case key == "RandomizedDelaySec":
			t.randomDelay = max(timeSpan(n.Text), 0)
		case !isCalendar && !intervalKey().MatchString(key):
		case n.Text == "": // it empties the list of all kinds
			t.cleared, t.interval = len(t.calendars), nil
		case isCalendar:
			ev := &evaluation{search: s, document: d}
			text, known := ev.schedule(n, new(place))
			if !known {
				ev.source = reference{}
			}
			e := Entry{System: Systemd, Name: t.name, Schedule: ev.value(n, text, known)}
			if key != "OnCalendar" || section != "[Timer]" && !f.template {
				e.flag(newValue(f.at(start), key), refused, "systemd ignores this line", "write OnCalendar= under [Timer], both in this letter case")
			}
			t.calendars = append(t.calendars, s.add(e, ev.home(n).file.absolute))
		default:
			e := Entry{System: Systemd, Name: t.name, Schedule: newValue(f.at(start), syntax.Trim(line)), Reading: Reading{NoExpression: true}}
			if span := timeSpan(n.Text); span < 0 && !e.Schedule.Unresolved {
				e.flag(newValue(d.at(n), n.Text), refused, "systemd cannot read this time span", "write a number and a unit, as in 15min")
			} else if strings.HasPrefix(key, "OnUnit") {
				e.Interval = max(span, 0)
			}
			if t.interval == nil || t.interval.Findings == nil && (e.Findings != nil || e.Interval > t.interval.Interval) {
				t.interval = &found{Entry: e, in: f.absolute}
			}
		}
	}
}

// unitLines yields each line of a unit with its offset. It joins those that end in a
// backslash, and leaves out comments.
func unitLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		joined, start, offset := "", 0, 0
		for line := range strings.Lines(text) {
			if joined == "" {
				start = offset + len(line) - len(strings.TrimLeftFunc(line, syntax.IsBlank))
			}
			offset += len(line)
			line = syntax.Trim(line)
			if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
				continue
			}
			line, goesOn := strings.CutSuffix(line, `\`)
			if len(joined) < maxText {
				joined += line + " "
			}
			if goesOn && offset < len(text) {
				continue
			}
			if !yield(start, joined) {
				return
			}
			joined = ""
		}
	}
}

var (
	spanPart  = syntax.Pattern(`^\s*\+?(\d*\.?\d+)\s*([a-zA-Zµμ]*)`)
	spanUnits = map[string]time.Duration{
		"usec us µs μs": time.Microsecond, "msec ms": time.Millisecond, " seconds second sec s": time.Second,
		"minutes minute min m": time.Minute, "hours hour hr h": time.Hour, "days day d": 24 * time.Hour, "weeks week w": 7 * 24 * time.Hour,
		"months month M": 2629800 * time.Second, "years year y": 31557600 * time.Second,
	}
)

// timeSpan reads a length of time such as "1h 30min" as systemd does, or returns -1.
func timeSpan(text string) time.Duration {
	const longest = float64(100 * 365 * 24 * time.Hour)
	if text == "infinity" {
		return 0
	}
	total := 0.0
	for text != "" {
		m := spanPart().FindStringSubmatch(text)
		if m == nil {
			return -1
		}
		unit := time.Duration(0)
		for names, length := range spanUnits {
			if slices.Contains(strings.Split(names, " "), m[2]) {
				unit = length
			}
		}
		if unit == 0 {
			return -1
		}
		count, _ := strconv.ParseFloat(m[1], 64)
		total, text = total+count*float64(unit), text[len(m[0]):]
	}
	return time.Duration(min(total, longest))
}
