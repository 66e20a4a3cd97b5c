package httpsched

import (
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner"
)

var (
	startPattern  = regexp.MustCompile(`^([01]\d|2[0-3]|\d:|[01]\d:|2[0-3]:)([0-5]\d)$`)
	numberPattern = regexp.MustCompile(`^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$`)
)

// intervalTiming returns a grid that begins now or, given a start, when the
// clock in loc next shows that time.
func intervalTiming(start, interval string, loc *time.Location, now time.Time) (timing, error) {
	t, anchor := timing{atOnce: start == ""}, now
	if start != "" {
		m := startPattern.FindStringSubmatch(start)
		if m == nil {
			return timing{}, badRequest("start %s is not a time of day as hhmm, from 0000 to 2359", quote(start))
		}
		hour, minute := strings.TrimSuffix(m[1], ":"), m[2]
		// An expression knows what to do on a day that skips or repeats the time.
		daily := cronexpr.MustParse(minute + " " + hour + " * * *")
		anchor = daily.In(loc).Next(now)
		t.Start, t.Zone = strings.Repeat("0", 2-len(hour))+hour+minute, loc.String()
	}
	// A float holds every allowed value exactly, and is infinite on overflow.
	seconds, _ := strconv.ParseFloat(interval, 64)
	switch {
	case !numberPattern.MatchString(interval):
		return timing{}, badRequest("interval %s is not a number of seconds, such as 60", quote(interval))
	case seconds < 1:
		return timing{}, badRequest("interval %s is too short: it must be at least 1 second", quote(interval))
	case seconds > float64(maxSeconds):
		return timing{}, badRequest("interval %s is over the limit of %d seconds", quote(interval), maxSeconds)
	case seconds != float64(int64(seconds)):
		return timing{}, badRequest("interval %s is not a whole number of seconds", quote(interval))
	}
	t.Trigger = runner.FixedRate(time.Duration(seconds) * time.Second)
	t.anchorAt(anchor)
	return t, nil
}

// pathTiming reads the escaped text [{start}/]{interval}/{path...}.
func pathTiming(text string, loc *time.Location, now time.Time) (t timing, path string, err error) {
	first, rest, hasPath := cutSegment(text)
	start, interval := "", first
	if second, after, more := cutSegment(rest); first != "" && isInterval(first, second) {
		start, interval, rest, hasPath = first, second, after, more
	} else if startPattern.MatchString(first) && (first[0] == '0' || strings.Contains(first, ":")) {
		return timing{}, "", badRequest("%s is a start time, but no interval in seconds follows it", quote(first))
	}
	t, err = intervalTiming(start, interval, loc, now)
	switch {
	case err != nil && start != "":
		return timing{}, "", badRequest("%v (two numeric segments are a start and an interval; "+
			"for a path that begins with a number, use PUT /schedules/{id})", err)
	case err != nil:
		return timing{}, "", err
	case !hasPath:
		return timing{}, "", badRequest("the path to replay is missing after the interval; for the root, end with /")
	}
	return t, "/" + rest, nil
}

// isInterval reports whether second is meant as an interval, and first as a
// start. After a start, the likes of -5, 1.5 and 60s count too, so that they are
// refused and do not quietly become part of the path.
func isInterval(first, second string) bool {
	if second != "" && strings.Trim(second, "0123456789") == "" {
		return true
	}
	_, err := time.ParseDuration(second)
	return startPattern.MatchString(first) && (err == nil || numberPattern.MatchString(second))
}

// cutSegment returns the first segment of an escaped path, unescaped.
func cutSegment(path string) (segment, rest string, found bool) {
	segment, rest, found = strings.Cut(path, "/")
	if plain, err := url.PathUnescape(segment); err == nil {
		segment = plain
	}
	return segment, rest, found
}

// cronTiming reads text with p, whose Location is the zone that the caller
// asked for, if any. Failing that and a CRON_TZ prefix, the zone is fallback.
func cronTiming(text string, p cronexpr.Parser, fallback *time.Location) (timing, error) {
	e, err := p.Parse(text)
	if err != nil {
		if t, other := runner.ParseTriggerWith(p, text); other == nil && t.Rate() == 0 && !t.IsOff() {
			return timing{}, badRequest(`cron %s is more than a cron expression; give it as "trigger"`, quote(text))
		}
		return timing{}, badSyntax("cron", err)
	}
	loc := e.Location()
	switch {
	case loc == nil:
		// A zone such as time.Local has no name to store. The expression then
		// stays unbound, and follows Config.Location.
		loc = fallback
		if isStorable(loc) {
			e = e.In(loc)
		}
	case p.Location != nil && loc.String() != p.Location.String():
		return timing{}, badRequest("cron names the zone %s, but zone is %s; give one of them", loc, p.Location)
	case !isStorable(loc):
		return timing{}, badRequest("zone %s is not an IANA name such as Europe/Paris or UTC", quote(loc.String()))
	}
	return timing{Trigger: runner.Cron(e), Cron: text, Zone: loc.String()}, nil
}

// triggerTiming is cronTiming for any trigger.
func triggerTiming(text string, p cronexpr.Parser, fallback *time.Location, now time.Time) (timing, error) {
	asked := p.Location
	if name, _, found := syntax.CutZone(text); found && asked != nil && !strings.EqualFold(name, asked.String()) {
		return timing{}, badRequest("trigger names the zone %s, but zone is %s; give one of them", quote(name), asked)
	}
	if asked == nil && isStorable(fallback) {
		p.Location = fallback
	}
	trigger, err := runner.ParseTriggerWith(p, text)
	if err != nil {
		return timing{}, badSyntax("trigger", err)
	}
	for _, part := range trigger.Parts() {
		if period := max(part.Rate(), part.Delay()); period > 0 && period < time.Second {
			return timing{}, badRequest("trigger: the period %v is too short: it must be at least 1 second", period)
		}
	}
	t := timing{Trigger: trigger}
	if start, _ := trigger.Bounds(); trigger.Rate() > 0 && start.IsZero() {
		first := now
		t.atOnce = !trigger.WaitsFirst()
		if !t.atOnce {
			first = trigger.Until(time.Time{}).Next(now)
		}
		t.anchorAt(first)
	}
	if _, err := t.Trigger.MarshalText(); err != nil {
		return timing{}, badRequest("trigger cannot be stored: %s", withoutPackage(err))
	}
	return t, nil
}

// badSyntax words a fault in a field for a caller, who has JSON and not Go.
func badSyntax(field string, err error) error {
	var fault *cronexpr.SyntaxError
	if errors.As(err, &fault) {
		switch fault.Code {
		case "interval", "large-step":
			fault.Hint = `for an interval, give "seconds", or a "trigger" such as "@every 90m"`
		case "off":
			fault.Hint = `to stop a schedule, delete it, or give "trigger": "-"`
		case "ambiguous-weekday":
			fault.Hint += `: add "dialect": "quartz" or "dialect": "spring" to the body`
		case "bare-eventbridge":
			fault.Hint += `: add "dialect": "eventbridge" to the body`
		}
		fault.Code = "" // Error adds advice for Go programmers to some codes
	}
	return badRequest("%s: %s", field, withoutPackage(err))
}

func withoutPackage(err error) string {
	return strings.TrimPrefix(strings.TrimPrefix(err.Error(), "runner: "), "cronexpr: ")
}

func isStorable(loc *time.Location) bool {
	_, err := cronexpr.MustParse("@daily").In(loc).MarshalText()
	return err == nil
}

// storableZone returns cronexpr's own copy of loc, if it has one. Any other
// would have its rules compared with that copy at every write.
func storableZone(loc *time.Location) *time.Location {
	if own, err := cronexpr.LoadZone(loc.String()); err == nil && isStorable(loc) {
		return own
	}
	return loc
}
