package schedule

import (
	"strings"
	"time"
)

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

func formatTime(t time.Time) string {
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC() // RFC 3339 has no place for an offset's seconds
	}
	return t.Format(time.RFC3339Nano)
}
