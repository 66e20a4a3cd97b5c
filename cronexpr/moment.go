package main

import (
	"errors"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner"
)

// A moment is a time from the command line. It is a function because "+2h" and
// "22:00" need a time to count from, in a zone that is known only once the schedule is read.
type moment func(base time.Time) time.Time

// parseMoment reads a moment. A time of day means the next one after the base, or
// the last one before it if backwards.
func parseMoment(text string, backwards bool) (moment, error) {
	text = strings.ToUpper(strings.Join(strings.Fields(strings.Map(syntax.Fold, text)), " "))
	if text == "NOW" {
		return func(base time.Time) time.Time { return base }, nil
	}
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		span, err := parseSpan(text[1:])
		if text[0] == '-' {
			span = -span
		}
		return func(base time.Time) time.Time { return base.Add(span) }, err
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		daily := cronexpr.MustParse(clock.Format("4 15 * * *"))
		if backwards {
			return daily.Prev, nil
		}
		return daily.Next, nil
	}

	text = strings.ReplaceAll(strings.Replace(text, " ", "T", 1), " ", "")
	for _, layout := range []string{"2006-1", "2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05"} {
		if shown, err := time.Parse(layout, text); err == nil {
			return func(base time.Time) time.Time { return wall.Instant(shown, base.Location()) }, nil
		}
		if t, err := time.Parse(layout+"Z07:00", text); err == nil && strings.Contains(text, "T") {
			return func(base time.Time) time.Time { return t.In(base.Location()) }, nil
		}
	}
	return nil, errors.New("write +2h, 22:00, or a real date as 2027-01-02, '2027-01-02 15:04' or 2027-01-02T15:04:05Z")
}

// parseSpan reads a length of time as a rate's is read, but wants a unit.
func parseSpan(text string) (time.Duration, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	rate, err := runner.ParseTrigger("@every " + text)
	if err != nil || rate.Rate() == 0 || strings.Trim(text, "0123456789") == "" {
		return 0, errors.New("write a length of time with a unit, such as 30s, 5m, 1h30m, 2d or 1w")
	}
	return rate.Rate(), nil
}

// appendRFC3339 falls back on UTC for the offsets with seconds that zones once
// had, which the format cannot hold.
func appendRFC3339(b []byte, t time.Time) []byte {
	if wall.Offset(t)%time.Minute != 0 {
		t = t.UTC()
	}
	return t.AppendFormat(b, time.RFC3339Nano)
}
