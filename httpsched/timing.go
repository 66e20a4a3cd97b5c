package httpsched

import (
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

// maxSeconds, a hundred years, keeps an interval well within a time.Duration.
const maxSeconds int64 = 100 * 365 * 24 * 60 * 60

// A timing says when a schedule fires: every so many Seconds from Anchor, or at
// the times of Expression. The other fields are only for listing.
type timing struct {
	Seconds    int64               `json:"seconds,omitempty"`
	Anchor     time.Time           `json:"anchor,omitzero"`
	Expression cronexpr.Expression `json:"expression,omitzero"`

	Start string `json:"start,omitempty"` // hhmm
	Cron  string `json:"cron,omitempty"`  // as the caller wrote it
	Zone  string `json:"zone,omitempty"`  // of Start or Expression
}

func (t *timing) check() error {
	interval := t.Seconds >= 1 && t.Seconds <= maxSeconds && !t.Anchor.IsZero() && t.Expression.IsZero()
	cron := t.Seconds == 0 && !t.Expression.IsZero()
	if !interval && !cron {
		return errors.New("it needs either seconds and an anchor, or an expression")
	}
	return nil
}

// sameTimes reports whether t and other were asked for the same times. An anchor
// says only when they were asked.
func (t *timing) sameTimes(other *timing) bool {
	if t.Seconds == 0 && other.Seconds == 0 {
		return t.Expression.Equal(other.Expression)
	}
	return t.Seconds == other.Seconds && t.Start == other.Start && t.Zone == other.Zone
}

// trigger returns t's fire times, given whether the schedule is yet to run.
func (t *timing) trigger(fresh bool) runner.Trigger {
	if t.Seconds == 0 {
		return runner.Cron(t.Expression)
	}
	// The grid reaches a century back from its anchor. Else an anchor that was
	// read from a clock a year ahead would silence the schedule for a year.
	period := time.Duration(t.Seconds) * time.Second
	rate := runner.FixedRate(period)
	grid := rate.From(t.Anchor.Add(-time.Duration(maxSeconds/t.Seconds) * period))
	if fresh && t.Start != "" {
		return runner.Union(grid.Until(t.Anchor.Add(-longestWait)), rate.From(t.Anchor)) // a gap, to wait for the start
	}
	return grid
}

// longestWait is the most that a clock can take to show a time of day again.
const longestWait = 27 * time.Hour

var (
	startPattern  = regexp.MustCompile(`^([01]\d|2[0-3]|\d:|[01]\d:|2[0-3]:)([0-5]\d)$`)
	numberPattern = regexp.MustCompile(`^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$`)
)

// intervalTiming returns a grid that begins now or, given a start, when the
// clock in loc next shows that time.
func intervalTiming(start, interval string, loc *time.Location, now time.Time) (timing, error) {
	t := timing{Anchor: now.UTC()}
	if start != "" {
		m := startPattern.FindStringSubmatch(start)
		if m == nil {
			return timing{}, badRequest("start %s is not a time of day as hhmm, from 0000 to 2359", quote(start))
		}
		hour, minute := strings.TrimSuffix(m[1], ":"), m[2]
		// An expression knows what to do on a day that skips or repeats the time.
		daily := cronexpr.MustParse(minute + " " + hour + " * * *")
		t.Anchor = daily.In(loc).Next(now).UTC()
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
	t.Seconds = int64(seconds)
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
		return timing{}, badCron(err)
	}
	loc := e.Location()
	switch {
	case loc == nil:
		// A zone such as time.Local has no name to store. The expression then
		// stays unbound, and follows Config.Location.
		if loc = fallback; isStorable(loc) {
			e = e.In(loc)
		}
	case p.Location != nil && loc.String() != p.Location.String():
		return timing{}, badRequest("cron names the zone %s, but zone is %s; give one of them", loc, p.Location)
	case !isStorable(loc):
		return timing{}, badRequest("zone %s is not an IANA name such as Europe/Paris or UTC", quote(loc.String()))
	}
	return timing{Expression: e, Cron: text, Zone: loc.String()}, nil
}

// badCron words a fault in an expression for a caller, who has JSON and not Go.
func badCron(err error) error {
	if syntax := new(cronexpr.SyntaxError); errors.As(err, &syntax) {
		switch syntax.Code {
		case "interval", "large-step":
			syntax.Hint = `for an interval, give "seconds" in place of "cron"`
		case "off":
			syntax.Hint = "to stop a schedule, delete it"
		case "ambiguous-weekday":
			syntax.Hint += `: add "dialect": "quartz" or "dialect": "spring" to the body`
		case "bare-eventbridge":
			syntax.Hint += `: add "dialect": "eventbridge" to the body`
		}
		syntax.Code = "" // for which Error adds no way in Go
	}
	return badRequest("cron: %s", withoutPackage(err))
}

func withoutPackage(err error) string { return strings.TrimPrefix(err.Error(), "cronexpr: ") }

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
