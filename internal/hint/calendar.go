package hint

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file words the faults in systemd's grammar.

const calendarShape = `write weekdays, a date, a time and a zone, or some of them, as in "Mon..Fri *-*-* 09:00", or a word such as daily`

// Calendar is the Wording for systemd's grammar.
func Calendar(f Failure) []syntax.Note {
	e := explainer{Failure: f}
	return e.causeOrEach(e.calendarFault)
}

func (e *explainer) calendarFault(fault syntax.Fault) syntax.Note {
	f, at := fault.Field, fault.At.Span
	if syntax.HasPrefix(e.At(e.Body), "@every") {
		return e.unknownMacro()
	}
	if span, at := e.timeSpan(); span != "" {
		return syntax.NewNote("interval", syntax.NoField, at, "this is a time span, not a calendar", "write OnUnitActiveSec="+span+" in place of OnCalendar=")
	}
	if from, converted := e.Convert(e.Text); from != "" {
		hint := calendarShape
		if converted != "" && len(converted) <= longestOffer {
			hint = `write "` + converted + `"`
		}
		return syntax.NewNote("wrong-dialect", syntax.NoField, e.Body, "this is cron text, which systemd does not read", hint)
	}
	switch fault.Kind {
	case syntax.OutOfRange:
		note := e.outOfRange(f, fault.At)
		if note.Hint == e.fieldOrder() {
			note.Hint = "a date is year-month-day or month-day, and a time is hour:minute or hour:minute:second"
		}
		return note
	case syntax.Unexpected:
		reason, hint := e.unexpectedInCalendar(f, at)
		return syntax.NewNote("bad-item", f, at, reason, hint)
	case syntax.BadStep:
		return syntax.NewNote("bad-item", f, at, "a number from 1 up must follow the /", "write a step as in 0/5 or 1..9/2")
	}
	return e.explain(fault)
}

// timeSpan returns the text if it is a length of time, such as "5 minutes", less
// an "every" before it.
func (e *explainer) timeSpan() (span string, at syntax.Span) {
	text := syntax.Trim(e.Text)
	span = text
	if syntax.HasPrefix(text, "every ") {
		span = syntax.Trim(text[len("every "):])
	}
	if _, err := syntax.ParsePeriod(span); err != nil || len(span) > longestOffer || !unicode.IsDigit(rune(span[0])) || !strings.ContainsFunc(span, unicode.IsLetter) {
		return "", at
	}
	start := strings.Index(e.Text, text)
	return span, syntax.Between(start, start+len(text))
}

func (e *explainer) unexpectedInCalendar(f syntax.Field, at syntax.Span) (reason, hint string) {
	text, afterStar := e.At(at), strings.HasSuffix(e.Text[:at.Start], "*")
	first, _ := utf8.DecodeRuneInString(text)
	first = syntax.Fold(first)
	switch {
	case e.Body.IsEmpty():
		return "the expression is empty", calendarShape
	case at.IsEmpty():
		return "something is missing at the end", calendarShape
	case isComment(text) && syntax.IsBlank(rune(e.Text[max(at.Start, 1)-1])):
		return "a comment is not part of an expression", "remove it"
	case strings.EqualFold(text, "T"):
		return "a T cannot join the date and the time", "write a space"
	case f == syntax.Weekday && first != '#':
		return "this cannot stand among the weekdays", "write names, as in Mon,Wed..Fri"
	case first == '#', strings.EqualFold(text, "L"):
		return "systemd has no L or #", `write "*-*~1" for the last day, "Fri *-*~1..7" for the last Friday, or "Mon *-*-1..7" for the first Monday`
	case first == '/' && afterStar:
		return "a step cannot follow *", fmt.Sprintf("write the first value in its place, as in %d/5", f.Min())
	case first == '*', first == ',' && afterStar:
		return "* stands alone", "write either * or a list"
	case first == '-' && f <= syntax.Hour, first == ':' && f == syntax.Day:
		return "- is for dates, and a space comes between a date and a time", "write a range with two dots, as in 9..17"
	case unicode.IsLetter(first) && f == syntax.Month:
		return "months have no names here", "write 1 to 12"
	case first >= utf8.RuneSelf:
		return unknownText(text), calendarShape
	}
	return "this cannot stand here", calendarShape
}
