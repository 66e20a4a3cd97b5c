package english

import (
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file holds the small parts of English that descriptions are built from.

// Join gives "a", "a and b" or "a, b and c".
func Join(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

func wordsFor(values []int, word func(int) string) []string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = word(v)
	}
	return words
}

// runWords gives "1, 3 through 7 and 9".
func runWords(values []int, word func(int) string) []string {
	var words []string
	for _, r := range syntax.Runs(values) {
		if r.First == r.Last {
			words = append(words, word(r.First))
		} else {
			words = append(words, word(r.First)+" through "+word(r.Last))
		}
	}
	return words
}

// longestList is the most evenly spaced values that are easier to read one by
// one than as a step.
const longestList = 9

// steppedWords gives "every 3rd day from the 1st through the 31st", or "" if
// values are few or not evenly spaced.
func steppedWords(values []int, noun string, word func(int) string) string {
	step := syntax.CommonStep(values)
	if step < 2 || len(values) <= longestList {
		return ""
	}
	nth := Ordinal(step)
	if step == 2 {
		nth = "other"
	}
	return "every " + nth + " " + noun + " from " + word(values[0]) + " through " + word(values[len(values)-1])
}

// numberedWords gives "every minute", "minute 5" or "minutes 5 and 10".
func numberedWords(f syntax.Field, values []int) string {
	if len(values) == f.Size() {
		return "every " + f.String()
	}
	if stepped := steppedWords(values, f.String(), strconv.Itoa); stepped != "" {
		return stepped
	}
	return Plural(len(values), f.String()) + " " + Join(runWords(values, strconv.Itoa), "and")
}

// Plural returns a regular noun in the form that goes with the number n.
func Plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Quantity gives "1 minute" or "5 minutes".
func Quantity[N int | int64](n N, noun string) string {
	return strconv.FormatInt(int64(n), 10) + " " + Plural(n, noun)
}

// Period gives "1 hour and 30 minutes". It counts no days, which would suggest a
// time of day.
func Period(d time.Duration) string {
	var words []string
	for _, u := range syntax.Units {
		if u.Length <= time.Hour && d >= u.Length {
			words = append(words, Quantity(int64(d/u.Length), u.Word))
			d %= u.Length
		}
	}
	return Join(words, "and")
}

// Ordinal gives "1st" or "12th".
func Ordinal(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = [...]string{1: "st", "nd", "rd"}[last]
	}
	return strconv.Itoa(n) + suffix
}

func monthName(month int) string     { return time.Month(month).String() }
func weekdayName(weekday int) string { return time.Weekday(weekday % 7).String() }

func capitalize(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
