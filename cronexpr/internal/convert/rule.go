package convert

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/runner"
)

// These match the text forms of triggers, which are a stored format.
var (
	ruleText     = regexp.MustCompile(`^DTSTART\S+[^;\s]( (RRULE|EXDATE|RDATE)\S+[^;\s])*$`)
	calendarText = regexp.MustCompile(`^CRON_TZ=\S+ @every (\d+)(d|w|mo) from \S+$`)
	ruleLine     = regexp.MustCompile(`(RRULE:\S+)`)
	untilPart    = regexp.MustCompile(`;UNTIL=\w+`)
)

const stamp = "20060102T150405"

// Rule returns the lines of a recurrence rule that has t's wall times after from.
func Rule(t runner.Trigger, from time.Time) (string, error) {
	if !ruleText.MatchString(t.String()) {
		var err error
		t, err = asRule(t, from)
		if err != nil {
			return "", err
		}
	}
	text, err := t.MarshalText()
	return strings.ReplaceAll(string(text), " ", "\n"), err
}

func asRule(t runner.Trigger, from time.Time) (runner.Trigger, error) {
	if t.Next(from).IsZero() {
		return t, errors.New("a recurrence rule cannot express a trigger that has no fire time left")
	}
	_, end := t.Bounds()
	rule, err := endlessRule(t.Until(time.Time{}), from)
	if err != nil || end.IsZero() || rule.Next(end).IsZero() {
		return rule, err
	}
	text := untilPart.ReplaceAllString(rule.String(), "")
	return runner.ParseTrigger(ruleLine.ReplaceAllString(text, "$1;UNTIL="+end.UTC().Format(stamp)+"Z"))
}

// endlessRule converts a trigger that has no "until".
func endlessRule(t runner.Trigger, from time.Time) (runner.Trigger, error) {
	first, rate := t.Next(from), t.Rate()
	switch period := calendarText.FindStringSubmatch(t.String()); {
	case t.Delay() > 0:
		return t, errors.New("a recurrence rule cannot express a delay, which depends on how long runs take")
	case first.Nanosecond() != 0 || rate%time.Second != 0:
		return t, errors.New("a recurrence rule cannot express parts of a second")
	case t.IsOnce():
		return ruleFrom(first.UTC(), "DAILY;COUNT=1")
	case rate > 0: // a rule counts on the wall clock, which in UTC is elapsed time
		return ruleFrom(first.UTC(), elapsedParts(rate))
	case period != nil:
		anchor := t.Next(time.Time{})
		return ruleFrom(anchor, calendarParts(period[1], period[2], anchor.Day()))
	}

	start, _ := t.Bounds()
	if start.After(from) {
		from = start.Add(-1).In(from.Location())
	}
	e, err := Expression(t.From(time.Time{}), from)
	if err != nil {
		return t, fmt.Errorf("such a trigger becomes a rule by way of a cron expression: %w", err)
	}
	return runner.RuleOf(e, from.Add(1))
}

// ruleFrom returns the rule with a DTSTART, and the parts that follow "FREQ=".
func ruleFrom(start time.Time, parts string) (runner.Trigger, error) {
	return runner.ParseTrigger(fmt.Sprintf("DTSTART;TZID=%s:%s RRULE:FREQ=%s", start.Location(), start.Format(stamp), parts))
}

func elapsedParts(rate time.Duration) string {
	switch {
	case rate%time.Hour == 0:
		return fmt.Sprintf("HOURLY;INTERVAL=%d", rate/time.Hour)
	case rate%time.Minute == 0:
		return fmt.Sprintf("MINUTELY;INTERVAL=%d", rate/time.Minute)
	}
	return fmt.Sprintf("SECONDLY;INTERVAL=%d", rate/time.Second)
}

func calendarParts(count, unit string, day int) string {
	parts := map[string]string{"d": "DAILY", "w": "WEEKLY", "mo": "MONTHLY"}[unit] + ";INTERVAL=" + count
	// A rule leaves out a month that is too short, where a period takes its last day.
	if unit == "mo" {
		parts += map[int]string{29: ";BYMONTHDAY=28,29;BYSETPOS=-1", 30: ";BYMONTHDAY=28,29,30;BYSETPOS=-1", 31: ";BYMONTHDAY=-1"}[day]
	}
	return parts
}
