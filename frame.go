package cronexpr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// readFrame reads what surrounds or replaces the fields: a zone prefix,
// cron(...) or a macro. It leaves r.text[r.from:] holding the fields.
func (r *reader) readFrame(text string) *SyntaxError {
	r.text = text
	if len(text) > maxLength {
		return r.fault(noField, maxLength, len(text),
			fmt.Sprintf("the expression has %d bytes, and the limit is %d", len(text), maxLength),
			"write long lists as ranges or steps")
	}
	if !r.out.dialect.isKnown() {
		return r.fault(noField, 0, 0, "unknown "+r.out.dialect.String(), "set Parser.Dialect to one of the package's constants")
	}

	r.text, r.from = trim(text, 0)
	start := r.from
	if start < len(r.text) {
		switch c := r.text[start]; {
		case isDigit(c), c == '*':
			return nil
		case c == '@':
			return r.readMacro()
		}
	}
	if r.skip("CRON_TZ=") || r.skip("TZ=") {
		if err := r.readZone(start); err != nil {
			return err
		}
	}
	switch start = r.from; {
	case r.skip("cron("):
		return r.unwrap(start)
	case strings.HasPrefix(r.text[start:], "@"):
		return r.readMacro()
	}
	return nil
}

// skip consumes prefix, in any letter case, if it comes next.
func (r *reader) skip(prefix string) bool {
	if !hasPrefixFold(r.text[r.from:], prefix) {
		return false
	}
	r.from += len(prefix)
	return true
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// word consumes the text up to the next space, and the blanks after it.
func (r *reader) word() (word string, end int) {
	start := r.from
	for end = start; end < len(r.text) && isGraphic(r.text[end]); {
		end++
	}
	if rest := strings.IndexFunc(r.text[end:], unicode.IsSpace); rest >= 0 {
		end += rest
	} else {
		end = len(r.text)
	}
	r.text, r.from = trim(r.text, end)
	return r.text[start:end], end
}

func (r *reader) readZone(prefixStart int) *SyntaxError {
	start := r.from
	name, end := r.word()
	if name == "" {
		return r.fault(noField, prefixStart, end, "the time zone is empty", "write it right after the =, as in CRON_TZ=Europe/Paris")
	}
	loc, err := loadZone(name)
	switch {
	case err == nil:
		r.out.loc = loc
		return nil
	case strings.ContainsAny(name, quotes):
		return r.fault(noField, start, end, "quotes are not part of a zone name", "remove them")
	default:
		return r.fault(noField, start, end, err.Error(), unknownZoneHint(time.LoadLocation))
	}
}

func (r *reader) unwrap(start int) *SyntaxError {
	if d := r.out.dialect; d != 0 && d != EventBridge {
		return r.fault(noField, start, r.from, "cron(...) is EventBridge's form, but the dialect is "+d.String(),
			"name the EventBridge dialect, or none")
	}
	if !strings.HasSuffix(r.text, ")") {
		if closed := strings.LastIndexByte(r.text, ')'); strings.Count(r.text[start:], "(") <= strings.Count(r.text[start:], ")") {
			_, rest := trim(r.text, closed+1)
			return r.trailingText(rest, "cron(...)")
		}
		return r.fault(noField, start, r.from, "cron( is never closed", "end the expression with )")
	}
	r.out.dialect = EventBridge
	r.text, r.from = trim(r.text[:len(r.text)-1], r.from)
	return nil
}

type macro struct {
	name   string
	fields fields
}

var macros = []macro{
	{"daily", onTheHour(1, allDays, allMonths, wholeWeek)},
	{"hourly", onTheHour(allHours, allDays, allMonths, wholeWeek)},
	{"weekly", onTheHour(1, allDays, allMonths, 1<<time.Sunday)},
	{"monthly", onTheHour(1, 1<<1, allMonths, wholeWeek)},
	{"yearly", onTheHour(1, 1<<1, 1<<time.January, wholeWeek)},
	{"annually", onTheHour(1, 1<<1, 1<<time.January, wholeWeek)},
	{"midnight", onTheHour(1, allDays, allMonths, wholeWeek)},
}

func onTheHour(hours, days uint32, months uint16, week weekdaySet) fields {
	f := fields{seconds: 1, minutes: 1, hours: hours, days: daySet{fromStart: days}, months: months, weekdays: week * everyWeek}
	f.finish()
	return f
}

func (r *reader) readMacro() *SyntaxError {
	start := r.from
	text := r.text[start+1:]
	for i := range macros {
		if m := &macros[i]; text == m.name || len(text) == len(m.name) && strings.EqualFold(text, m.name) {
			r.out.dialect = cmp.Or(r.out.dialect, Unix)
			r.out.fields, r.rules = m.fields, &dialects[r.out.dialect]
			return nil
		}
	}

	r.from++
	name, end := r.word()
	switch {
	case slices.ContainsFunc(macros, func(m macro) bool { return strings.EqualFold(name, m.name) }):
		return r.trailingText(r.from, "@"+strings.ToLower(name))
	case hasPrefixFold(name, "every"), hasPrefixFold(name, "delay"):
		return r.fault(noField, start, end, "this is an interval, not a calendar", useTrigger)
	case strings.EqualFold(name, "reboot"):
		return r.fault(noField, start, end, "@reboot is an event and has no fire times", "run the job when the program starts")
	}
	return r.fault(noField, start, end, "unknown macro",
		"the macros are @yearly, @annually, @monthly, @weekly, @daily, @midnight and @hourly")
}
