package english

import (
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file holds the words for triggers.

// Times describes the times of day alone: "at 09:00 and 17:00", or "every 15
// minutes from 09:00 through 17:45".
func Times(hours uint32, minutes, seconds uint64) string {
	words, _ := expression{Sets: &syntax.Sets{Hours: hours, Minutes: minutes, Seconds: seconds}}.clockWords()
	return words
}

// Date gives "4 January 2027".
func Date(t time.Time) string { return t.Format("2 January 2006") }

// TimeOfDay gives "09:00", or "09:00:30".
func TimeOfDay(t time.Time) string { return strings.TrimSuffix(t.Format(time.TimeOnly), ":00") }

// DateAndTime gives "4 January 2027 at 09:00".
func DateAndTime(t time.Time) string { return Date(t) + " at " + TimeOfDay(t) }

// Every gives "Every hour" for "1 hour", and "Every 2 hours" for "2 hours".
func Every(period string) string {
	if strings.Count(period, " ") == 1 {
		period = strings.TrimPrefix(period, "1 ")
	}
	return "Every " + period
}

// Position gives "3rd" for 3, "last" for -1 and "2nd to last" for -2.
func Position(n int) string {
	switch {
	case n == -1:
		return "last"
	case n < 0:
		return Ordinal(-n) + " to last"
	}
	return Ordinal(n)
}

// Few is Join with "and", but ends a long list with "and 20 more".
func Few(words []string) string {
	if len(words) > longestList {
		const shown = 5
		words = append(words[:shown:shown], strconv.Itoa(len(words)-shown)+" more")
	}
	return Join(words, "and")
}
