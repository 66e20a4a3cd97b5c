package verdict

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/typed"
)

// This file judges the texts that a system has beside calendars.

// Trigger reports whether text is meant as one of the system's intervals or
// events. If the system refuses it, reason and hint say why and what it takes.
func Trigger(r *dialect.Rules, text string) (reason, hint string, is bool) {
	tidy := strings.ToLower(strings.Join(strings.FieldsFunc(text, typed.IsBlank), " "))
	var taken bool
	var mended, example string
	switch {
	case r.Event != "" && tidy == r.Event:
		taken, mended = strings.Trim(text, r.Padding) == r.Event, r.Event
	case r.Intervals == dialect.EveryMacro && strings.HasPrefix(tidy, "@every"):
		taken, mended, example = isEvery(text), mendEvery(tidy), `hours, minutes and seconds, as in "@every 1h30m"`
	case r.Intervals == dialect.RateCall && strings.HasPrefix(tidy, "rate"):
		mended, example = mendRate(tidy), `a whole number of minutes, hours or days, as in "rate(5 minutes)"`
		taken = text == mended
	case r.Intervals == dialect.RateCall && strings.HasPrefix(tidy, "at("):
		_, err := time.Parse("at(2006-01-02T15:04:05)", text)
		taken, example = err == nil, `a date and a time, as in "at(2030-01-31T09:00:00)"`
	default:
		return "", "", false
	}
	switch {
	case taken:
		return "", "", true
	case mended != "":
		return r.System() + " refuses this spelling", `write "` + mended + `"`, true
	}
	return r.System() + " refuses this", "write " + example, true
}

func isEvery(text string) bool {
	duration, found := strings.CutPrefix(text, "@every ")
	_, err := time.ParseDuration(duration)
	return found && err == nil
}

// mendEvery returns a valid @every that means what text seems to, or "".
func mendEvery(text string) string {
	duration := strings.ReplaceAll(strings.TrimPrefix(text, "@every"), " ", "")
	if days, found := strings.CutSuffix(duration, "d"); found {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			duration = fmt.Sprintf("%dh", 24*n)
		}
	}
	if text = "@every " + duration; isEvery(text) && text == typed.Excerpt(text) {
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
