package dialect

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file judges the texts that a system has beside calendars.

// Trigger reports whether text is meant as one of the system's intervals or
// events. The objection has no Outcome if the system runs it as it is written.
func Trigger(r *Rules, text string) (o Objection, is bool) {
	tidy := strings.ToLower(strings.Join(strings.FieldsFunc(text, syntax.IsBlank), " "))
	var taken bool
	var mended, example string
	switch {
	case r.Event != "" && tidy == r.Event:
		taken, mended = strings.Trim(text, r.Padding) == r.Event, r.Event
	case r.Intervals == EveryMacro && strings.HasPrefix(tidy, "@every"):
		var interval time.Duration
		interval, taken = readEvery(text)
		mended, example = mendEvery(tidy), `hours, minutes and seconds, as in "`+r.Intervals.Example()+`"`
		if theirs := roundEvery(interval); taken && theirs != interval {
			return Objection{Outcome: Misread, Advice: "write " + example,
				Reason: fmt.Sprintf("%s rounds an interval to whole seconds, one at least, so it reads this as %v", r.SystemName(), theirs)}, true
		}
	case r.Intervals == RateCall && strings.HasPrefix(tidy, "rate"):
		mended, example = mendRate(tidy), `a whole number of minutes, hours or days, as in "`+r.Intervals.Example()+`"`
		taken = text == mended
	case r.Intervals == RateCall && strings.HasPrefix(tidy, "at("):
		const layout = "at(2006-01-02T15:04:05)"
		at, _ := time.Parse(layout, text) // which also takes 9:00:00 and 09:00:00.5
		taken, example = at.Format(layout) == text, `a date and a time, as in "at(2030-01-31T09:00:00)"`
	default:
		return o, false
	}
	switch {
	case taken:
		return o, true
	case mended != "":
		return Objection{Outcome: Refused, Reason: r.SystemName() + " refuses this spelling", Advice: `write "` + mended + `"`}, true
	}
	return Objection{Outcome: Refused, Reason: r.SystemName() + " refuses this", Advice: "write " + example}, true
}

func readEvery(text string) (interval time.Duration, valid bool) {
	duration, found := strings.CutPrefix(text, "@every ")
	interval, err := time.ParseDuration(duration)
	return interval, found && err == nil
}

// roundEvery returns the interval that robfig/cron keeps in place of d.
func roundEvery(d time.Duration) time.Duration { return max(d.Truncate(time.Second), time.Second) }

// mendEvery returns a valid @every that means what text seems to, or "".
func mendEvery(text string) string {
	duration := strings.ReplaceAll(strings.TrimPrefix(text, "@every"), " ", "")
	if days, found := strings.CutSuffix(duration, "d"); found {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			duration = fmt.Sprintf("%dh", 24*n)
		}
	}
	text = "@every " + duration
	if interval, valid := readEvery(text); valid && interval == roundEvery(interval) && text == syntax.Excerpt(text) {
		return text
	}
	return ""
}

var ratePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^rate ?\( ?0*([1-9]\d{0,8}) ?(minute|hour|day)s? ?\)$`)
})

// mendRate returns the one spelling of a rate that is valid, or "". The unit is
// singular exactly if the number is 1.
func mendRate(text string) string {
	match := ratePattern().FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	n, _ := strconv.Atoi(match[1])
	return "rate(" + english.Quantity(n, match[2]) + ")"
}
