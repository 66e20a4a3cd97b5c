package cronexpr_test

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
)

// slowCron is the oracle: a plain reading of docs/syntax.md and
// docs/time-zones.md that asks package time about one instant after another. It
// shares no code with the product, and reads only valid, clean text without H.
type slowCron struct {
	dialect                      cronexpr.Dialect
	second, minute, hour, month  []int
	year                         []int // nil for every year
	day, weekday                 []func(time.Time) bool
	eitherDay, everyHour, steady bool
}

var (
	monthNames   = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	weekdayNames = strings.Fields("SUN MON TUE WED THU FRI SAT")
)

func slowParse(text string, dialect cronexpr.Dialect) *slowCron {
	f := strings.Fields(strings.ToUpper(text))
	if dialect != cronexpr.Quartz && dialect != cronexpr.Spring {
		f = append([]string{"0"}, f...)
	}
	c := &slowCron{dialect: dialect}
	c.second, c.minute, c.hour = slowList(f[0], 0, 59), slowList(f[1], 0, 59), slowList(f[2], 0, 23)
	c.month = slowList(f[4], 1, 12)
	if len(f) == 7 && !slices.Contains(strings.Split(f[6], ","), "*") {
		c.year = slowList(f[6], 1970, 2199)
	}
	for item := range strings.SplitSeq(f[3], ",") {
		c.day = append(c.day, slowDay(item))
	}
	for item := range strings.SplitSeq(f[5], ",") {
		c.weekday = append(c.weekday, c.slowWeekday(item))
	}

	switch dialect {
	case cronexpr.Unix:
		c.eitherDay = !strings.ContainsAny(f[3][:1]+f[5][:1], "*?")
	case cronexpr.Kubernetes:
		c.eitherDay = !slices.ContainsFunc(strings.Split(f[3]+","+f[5], ","), func(item string) bool {
			return item == "*" || item == "?" || strings.HasPrefix(item, "*/") && slowNumber(item[2:]) == 1
		})
	}
	c.everyHour = len(c.hour) == 24
	c.steady = len(c.minute) == 60 || strings.Contains(f[1], "/")
	return c
}

func slowNumber(text string) int {
	if len(text) >= 3 && slices.Contains(monthNames, text[:3]) {
		return slices.Index(monthNames, text[:3]) + 1
	}
	n, _ := strconv.Atoi(text) // saturates
	return n
}

// slowCount counts from first to last, going on from low after high.
func slowCount(first, last, low, high int, step string) (values []int) {
	for i, v := 0, first; ; i, v = i+1, v+1 {
		if v > high {
			v = low
		}
		if step == "" || i%slowNumber(step) == 0 {
			values = append(values, v)
		}
		if v == last {
			return values
		}
	}
}

func slowList(field string, low, high int) (values []int) {
	for item := range strings.SplitSeq(field, ",") {
		base, step, _ := strings.Cut(item, "/")
		a, b, isRange := strings.Cut(base, "-")
		first, last := slowNumber(a), slowNumber(b)
		switch {
		case base == "" || base == "*" || base == "?":
			first, last = low, high
		case !isRange && step != "":
			last = high
		case !isRange:
			last = first
		}
		values = append(values, slowCount(first, last, low, high, step)...)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func lastDayOf(t time.Time) int {
	return time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

func slowDay(item string) func(time.Time) bool {
	item, workday := strings.CutSuffix(item, "W")
	if !workday && item[0] != 'L' {
		days := slowList(item, 1, 31)
		return func(t time.Time) bool { return slices.Contains(days, t.Day()) }
	}
	return func(t time.Time) bool {
		target, last := slowNumber(item), lastDayOf(t)
		if item[0] == 'L' {
			target = last + slowNumber(item[1:]) // L-3 adds -3
		}
		if !workday || target < 1 || target > last {
			return t.Day() == target
		}
		for _, day := range []int{target, target - 1, target + 1, target - 2, target + 2} {
			weekday := t.AddDate(0, 0, day-t.Day()).Weekday()
			if day >= 1 && day <= last && weekday != time.Saturday && weekday != time.Sunday {
				return t.Day() == day
			}
		}
		return false
	}
}

// weekdayNumber counts from Sunday, 0, to Sunday again, 7.
func (c *slowCron) weekdayNumber(text string) int {
	switch {
	case strings.HasPrefix(text, "SUN") && c.dialect == cronexpr.Spring:
		return 7
	case text[0] > '9':
		return slices.Index(weekdayNames, text[:3])
	case c.dialect == cronexpr.Quartz || c.dialect == cronexpr.EventBridge:
		return slowNumber(text) - 1
	}
	return slowNumber(text)
}

func (c *slowCron) slowWeekday(item string) func(time.Time) bool {
	if item == "L" {
		item = "SAT"
	}
	if name, nth, ok := strings.Cut(item, "#"); ok {
		return func(t time.Time) bool {
			return int(t.Weekday()) == c.weekdayNumber(name)%7 && (t.Day()+6)/7 == slowNumber(nth)
		}
	}
	if name, ok := strings.CutSuffix(item, "L"); ok {
		return func(t time.Time) bool {
			return int(t.Weekday()) == c.weekdayNumber(name)%7 && t.Day()+7 > lastDayOf(t)
		}
	}

	base, step, _ := strings.Cut(item, "/")
	a, b, isRange := strings.Cut(base, "-")
	spring := c.dialect == cronexpr.Spring
	first, last := 0, 6
	if spring || c.dialect == cronexpr.Unix {
		last = 7
	}
	switch {
	case base == "" || base == "*" || base == "?":
		if spring {
			first = 1
		}
	case isRange:
		first, last = c.weekdayNumber(a), c.weekdayNumber(b)
		if spring && first == 7 {
			first = 0
		}
	case step == "":
		first, last = c.weekdayNumber(a), c.weekdayNumber(a)
	default:
		first = c.weekdayNumber(a)
	}
	if last < first {
		last += 7
	}
	days := slowCount(first, last, 0, 14, step)
	return func(t time.Time) bool {
		return slices.Contains(days, int(t.Weekday())) || slices.Contains(days, int(t.Weekday())+7)
	}
}

func (c *slowCron) matchesDate(wall time.Time) bool {
	if !slices.Contains(c.month, int(wall.Month())) || c.year != nil && !slices.Contains(c.year, wall.Year()) {
		return false
	}
	holds := func(test func(time.Time) bool) bool { return test(wall) }
	day, weekday := slices.ContainsFunc(c.day, holds), slices.ContainsFunc(c.weekday, holds)
	return day && weekday || c.eitherDay && (day || weekday)
}

// untilChance returns 0 if a wall time matches, or else how many seconds remain
// of the day, hour, minute or second that rules it out.
func (c *slowCron) untilChance(unix int64) int64 {
	wall := time.Unix(unix, 0).UTC()
	h, m, s := wall.Clock()
	switch {
	case !c.matchesDate(wall):
		return int64(86400 - 3600*h - 60*m - s)
	case !slices.Contains(c.hour, h):
		return int64(3600 - 60*m - s)
	case !slices.Contains(c.minute, m):
		return int64(60 - s)
	case !slices.Contains(c.second, s):
		return 1
	}
	return 0
}

func offsetAt(loc *time.Location, unix int64) int64 {
	_, offset := time.Unix(unix, 0).In(loc).Zone()
	return int64(offset)
}

func (c *slowCron) fires(loc *time.Location, unix int64) bool {
	wall := unix + offsetAt(loc, unix)
	if !c.everyHour {
		for skipped := unix + offsetAt(loc, unix-1); skipped < wall; skipped += c.untilChance(skipped) {
			if c.untilChance(skipped) == 0 {
				return true
			}
		}
	}
	return c.untilChance(wall) == 0 && (c.everyHour || c.steady || !isRepeat(loc, unix))
}

// isRepeat reports whether an earlier instant showed the same wall time.
func isRepeat(loc *time.Location, unix int64) bool {
	wall := unix + offsetAt(loc, unix)
	for hours := range int64(27) {
		earlier := wall - offsetAt(loc, unix-3600*hours)
		if earlier < unix && earlier+offsetAt(loc, earlier) == wall {
			return true
		}
	}
	return false
}

// next returns the first fire after t and up to limit, or the zero time.
func (c *slowCron) next(t, limit time.Time) time.Time {
	loc := t.Location()
	for unix := t.Unix() + 1; unix <= limit.Unix(); {
		if c.fires(loc, unix) {
			return time.Unix(unix, 0).In(loc)
		}
		offset := offsetAt(loc, unix)
		stride := c.untilChance(unix + offset)
		for stride > 1 && offsetAt(loc, unix+stride) != offset {
			stride /= 2 // never step over a clock change
		}
		unix += max(stride, 1)
	}
	return time.Time{}
}
