package main

import (
	"errors"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
)

// A moment is a time from the command line. One without an offset has to wait
// for the expression to tell its zone.
type moment struct {
	time.Time
	isWall bool
}

func parseMoment(text string) (*moment, error) {
	text = strings.ToUpper(strings.Join(strings.Fields(text), " "))
	text = strings.ReplaceAll(strings.Replace(text, " ", "T", 1), " ", "")
	for _, layout := range []string{"2006-1", "2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			return &moment{t, true}, nil
		}
		if t, err := time.Parse(layout+"Z07:00", text); err == nil && strings.Contains(text, "T") {
			return &moment{t, false}, nil
		}
	}
	return nil, errors.New("write a real date as 2027-01-02, '2027-01-02 15:04' or 2027-01-02T15:04:05Z")
}

func (m *moment) in(loc *time.Location) time.Time {
	if m.isWall {
		return instantOf(m.Time, loc)
	}
	return m.In(loc)
}

const day = 24 * time.Hour

func offsetOf(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// wallOf returns the UTC time that reads the same as t.
func wallOf(t time.Time) time.Time { return t.Add(offsetOf(t)).UTC() }

// instantOf returns when loc's clock first shows wall. For a time that the clock
// skips it is just before the gap's end, so that a fire moved there comes after it.
func instantOf(wall time.Time, loc *time.Location) time.Time {
	t := cronexpr.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), loc)
	if wallOf(t).After(wall) {
		return t.Add(-time.Nanosecond)
	}
	return t.Add(time.Duration(wall.Nanosecond()))
}

// appendRFC3339 falls back on UTC for the offsets with seconds that zones once
// had, which the format cannot hold.
func appendRFC3339(b []byte, t time.Time) []byte {
	if offsetOf(t)%time.Minute != 0 {
		t = t.UTC()
	}
	return t.AppendFormat(b, time.RFC3339)
}
