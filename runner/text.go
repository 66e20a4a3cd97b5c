package runner

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// String returns the text form of t, or a description if its Schedule has none.
func (t Trigger) String() string {
	var text string
	switch t.kind {
	case kindOff:
		text = "-"
	case kindRate:
		text = "@every " + t.period.String()
	case kindDelay:
		text = "@delay " + t.period.String()
	case kindSchedule:
		text = scheduleText(t.schedule)
	}
	if _, anchored := t.schedule.(calendar); anchored && !t.from.IsZero() {
		text = "(" + text + ")" // it has a "from" already
	}
	if !t.from.IsZero() {
		text += " from " + formatTime(t.from)
	}
	if !t.until.IsZero() {
		text += " until " + formatTime(t.until)
	}
	return text
}

func scheduleText(s Schedule) string {
	if s, ok := s.(fmt.Stringer); ok {
		return s.String()
	}
	return fmt.Sprintf("%T", s)
}

// MarshalText returns text that [ParseTrigger] reads back as t, in every later
// release too. It fails if t is not valid, has a Schedule that is not a cron
// expression, or has a zone that cannot be loaded again by name.
func (t Trigger) MarshalText() ([]byte, error) {
	if err := t.validate(); err != nil {
		return nil, fmt.Errorf("runner: %w", err)
	}
	for _, part := range t.Parts() {
		if err := checkStorable(part.schedule); err != nil {
			return nil, fmt.Errorf("runner: %w", err)
		}
	}
	text := t.String()
	if _, err := ParseTrigger(text); err != nil {
		return nil, fmt.Errorf("runner: the trigger's text could not be read back: %w", err)
	}
	return []byte(text), nil
}

func checkStorable(s Schedule) (err error) {
	switch s := s.(type) {
	case nil, once:
	case calendar:
		err = zone.CheckReloadable(s.anchor.Location())
	case cronexpr.Expression:
		_, err = s.MarshalText()
	case *cronexpr.Expression:
		_, err = s.MarshalText()
	default: // even with a MarshalText, which may come from an embedded Expression
		err = fmt.Errorf("a %T has no text form", s)
	}
	return err
}

func formatTime(t time.Time) string {
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC() // RFC 3339 has no place for an offset's seconds
	}
	return t.Format(time.RFC3339Nano)
}

// Describe says in English when t fires. The wording may change between releases.
func (t Trigger) Describe() string {
	if t.validate() != nil {
		return "Never"
	}
	var texts []string
	for _, part := range t.Parts() {
		if !part.IsOff() {
			texts = append(texts, part.describePart())
		}
	}
	return cmp.Or(strings.Join(texts, ". "), "Never")
}

func (t Trigger) describePart() (text string) {
	switch s, ok := t.schedule.(interface{ Describe() string }); {
	case t.kind == kindRate:
		text = every(periodWords(t.period))
	case t.kind == kindDelay:
		text = periodWords(t.period) + " after each run ends"
	case ok:
		text = s.Describe()
	default:
		text = "By the schedule " + scheduleText(t.schedule)
	}
	if !t.from.IsZero() {
		text += ", from " + timeWords(t.from)
	}
	if !t.until.IsZero() {
		text += ", until " + timeWords(t.until)
	}
	return text
}

// every gives "Every hour" for "1 hour", and "Every 2 hours" for "2 hours".
func every(period string) string {
	if strings.Count(period, " ") == 1 {
		period = strings.TrimPrefix(period, "1 ")
	}
	return "Every " + period
}

func timeWords(t time.Time) string {
	return t.Format("2 January 2006 at ") + clockWords(t) + t.Format(" MST")
}

func clockWords(t time.Time) string { return strings.TrimSuffix(t.Format(time.TimeOnly), ":00") }
