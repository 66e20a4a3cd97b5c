// Package rrule reads, writes and compiles the recurrence rules of RFC 5545.
package rrule

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A Recurrence is the lines DTSTART, RRULE, EXDATE and RDATE.
type Recurrence struct {
	Zone *time.Location // of DTSTART; nil if it has none

	start            time.Time // a wall time, in UTC
	rules            []rule
	excluded, listed []stamp // EXDATE and RDATE, in order
}

// A stamp is a time as the RFC writes it.
type stamp struct {
	time.Time // in UTC, whatever the form
	form      form
}

type form uint8

const (
	absent form = iota
	local       // a wall time in DTSTART's zone
	utc         // an instant
	date        // a whole day
)

const stampLayout, dateLayout = "20060102T150405", "20060102"

func (s stamp) String() string {
	return s.Format([...]string{local: stampLayout, utc: stampLayout + "Z", date: dateLayout}[s.form])
}

// A frequency is the value of FREQ.
type frequency uint8

const (
	secondly frequency = iota
	minutely
	hourly
	daily
	weekly
	monthly
	yearly
)

var frequencyNames = []string{"SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"}

var weekdayNames = []string{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}

// A list is one of the rule parts that hold numbers.
type list uint8

const (
	byMonth list = iota
	byWeekNo
	byYearDay
	byMonthDay
	byHour
	byMinute
	bySecond
	bySetPos
)

// lists has the name and the range of each list. Where least is negative, 0 is not allowed.
var lists = [...]struct {
	name        string
	least, most int
	forbiddenIn []frequency
}{
	byMonth:    {"BYMONTH", 1, 12, nil},
	byWeekNo:   {"BYWEEKNO", -53, 53, []frequency{secondly, minutely, hourly, daily, weekly, monthly}},
	byYearDay:  {"BYYEARDAY", -366, 366, []frequency{daily, weekly, monthly}},
	byMonthDay: {"BYMONTHDAY", -31, 31, []frequency{weekly}},
	byHour:     {"BYHOUR", 0, 23, nil},
	byMinute:   {"BYMINUTE", 0, 59, nil},
	bySecond:   {"BYSECOND", 0, 60, nil}, // 60 is a leap second, which no clock here shows
	bySetPos:   {"BYSETPOS", -366, 366, nil},
}

// A rule is one RRULE.
type rule struct {
	freq      frequency
	interval  int
	by        [len(lists)]numbers
	byDay     [7]numbers // the ordinals of each weekday, Sunday first; 0 is every one
	weekStart int
	count     int // 0 for none
	until     stamp
}

// numbers is the values of a rule part, in rising order.
type numbers []int

func (ns numbers) has(n int) bool {
	_, found := slices.BinarySearch(ns, n)
	return found
}

// picks reports whether ns selects the thing at index, from 0, among total things.
// The numbers in ns count from 1, or from -1 at the end, as the RFC does.
func (ns numbers) picks(index, total int) bool { return ns.has(index+1) || ns.has(index-total) }

// nearestPick returns the nearest index at or beyond one that ns picks. If there
// is none, that is the first index outside: total, or -1.
func (ns numbers) nearestPick(index, total int, dir strand.Direction) int {
	nearest := total
	if dir == strand.Backward {
		nearest = -1
	}
	for _, origin := range [...]int{1, -total} {
		i, found := slices.BinarySearch(ns, index+origin)
		if !found && dir == strand.Backward {
			i--
		}
		// A number of the other sign gives an index outside, and so is passed over.
		if 0 <= i && i < len(ns) && dir.Reaches(ns[i]-origin, nearest) {
			nearest = ns[i] - origin
		}
	}
	return nearest
}

func (ns numbers) mask() (set uint64) {
	for _, n := range ns {
		set |= 1 << n
	}
	return set
}

func (r *rule) hasByDay() bool {
	return slices.ContainsFunc(r.byDay[:], func(ns numbers) bool { return ns != nil })
}

func (r *rule) hasOrdinals() bool {
	return slices.ContainsFunc(r.byDay[:], func(ns numbers) bool { return len(ns) > 1 || len(ns) == 1 && ns[0] != 0 })
}

// filled returns r with what it leaves unsaid taken from DTSTART, and with a WKST
// only where that makes a difference.
func (r rule) filled(start time.Time) rule {
	fill := func(l list, value int) {
		if r.by[l] == nil {
			r.by[l] = numbers{value}
		}
	}
	if r.by[byWeekNo] == nil && r.by[byYearDay] == nil && r.by[byMonthDay] == nil && !r.hasByDay() {
		switch r.freq {
		case yearly:
			fill(byMonth, int(start.Month()))
			fill(byMonthDay, start.Day())
		case monthly:
			fill(byMonthDay, start.Day())
		case weekly:
			r.byDay[start.Weekday()] = numbers{0}
		}
	}
	if r.freq > hourly {
		fill(byHour, start.Hour())
	}
	if r.freq > minutely {
		fill(byMinute, start.Minute())
	}
	if r.freq > secondly {
		fill(bySecond, start.Second())
	}
	if r.by[byWeekNo] == nil && (r.freq != weekly || r.interval == 1 && r.by[bySetPos] == nil) {
		r.weekStart = int(time.Monday)
	}
	return r
}

func (r rule) String() string {
	parts := []string{"FREQ=" + frequencyNames[r.freq]}
	if r.interval > 1 {
		parts = append(parts, "INTERVAL="+strconv.Itoa(r.interval))
	}
	for l, values := range r.by {
		if list(l) == byHour && r.hasByDay() {
			parts = append(parts, "BYDAY="+strings.Join(r.mapByDay(func(n, weekday int) string {
				return strings.TrimPrefix(strconv.Itoa(n), "0") + weekdayNames[weekday]
			}), ","))
		}
		if values != nil {
			parts = append(parts, lists[l].name+"="+strings.Join(mapped(values, strconv.Itoa), ","))
		}
	}
	if r.weekStart != int(time.Monday) {
		parts = append(parts, "WKST="+weekdayNames[r.weekStart])
	}
	if r.count > 0 {
		parts = append(parts, "COUNT="+strconv.Itoa(r.count))
	}
	if r.until.form != absent {
		parts = append(parts, "UNTIL="+r.until.String())
	}
	return strings.Join(parts, ";")
}

// mapByDay returns a word for each item of BYDAY, Monday first.
func (r *rule) mapByDay(word func(n, weekday int) string) (words []string) {
	for i := range 7 {
		for _, n := range r.byDay[(i+1)%7] {
			words = append(words, word(n, (i+1)%7))
		}
	}
	return words
}

func mapped[T, U any](values []T, f func(T) U) []U {
	results := make([]U, len(values))
	for i, v := range values {
		results[i] = f(v)
	}
	return results
}

// String returns the lines, with a space between them.
func (c *Recurrence) String() string {
	tzid, start := "", stamp{c.start, local}
	if c.Zone == time.UTC {
		start.form = utc
	} else if c.Zone != nil {
		tzid = ";TZID=" + c.Zone.String()
	}
	lines := []string{"DTSTART" + tzid + ":" + start.String()}
	for _, r := range c.rules {
		lines = append(lines, "RRULE:"+r.String())
	}
	write := func(name string, stamps []stamp) {
		for f, parameter := range [...]string{local: tzid, utc: "", date: ";VALUE=DATE"} {
			if these := only(stamps, form(f)); these != nil {
				lines = append(lines, name+parameter+":"+strings.Join(mapped(these, stamp.String), ","))
			}
		}
	}
	write("EXDATE", c.excluded)
	write("RDATE", c.listed)
	return strings.Join(lines, " ")
}

func only(stamps []stamp, f form) (these []stamp) {
	for _, s := range stamps {
		if s.form == f {
			these = append(these, s)
		}
	}
	return these
}

// Equal reports whether c and d have the same start, zone and parts, whether those
// are written out or taken from DTSTART, and in whichever zone a time is written.
func (c *Recurrence) Equal(d *Recurrence) bool {
	if !c.start.Equal(d.start) || (c.Zone == nil) != (d.Zone == nil) || c.Zone != nil && !zone.Same(c.Zone, d.Zone) {
		return false
	}
	return slices.Equal(c.canonical(), d.canonical())
}

// canonical returns the rules and dates of c in a standard spelling and order.
func (c *Recurrence) canonical() (texts []string) {
	resolved := func(s stamp) stamp {
		if s.form == local && c.Zone != nil {
			return stamp{s.instant(c.Zone).UTC(), utc}
		}
		return s
	}
	for _, r := range c.rules {
		r.until = resolved(r.until)
		texts = append(texts, r.filled(c.start).String())
	}
	for _, s := range c.excluded {
		texts = append(texts, "-"+resolved(s).String())
	}
	for _, s := range c.listed {
		texts = append(texts, "+"+resolved(s).String())
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// instant returns the instant of a stamp, or the first of a date.
func (s stamp) instant(loc *time.Location) time.Time {
	if s.form == utc {
		return s.In(loc)
	}
	return time.Unix(bridge.InstantOf(loc, s.Unix(), zone.OffsetBefore), 0).In(loc)
}

// IsCadence reports whether every rule keeps a rhythm of an hour or less.
func (c *Recurrence) IsCadence() bool {
	return !slices.ContainsFunc(c.rules, func(r rule) bool { return !r.isCadence() })
}

func (r *rule) isCadence() bool {
	return r.freq < daily && r.interval <= 3600/r.unit() && r.by[byHour] == nil
}

// unit returns the seconds in a period of less than a day.
func (r *rule) unit() int { return [...]int{secondly: 1, minutely: 60, hourly: 3600}[r.freq] }

// WithoutExclusions returns c with no EXDATE, or nil if it has none.
func (c *Recurrence) WithoutExclusions() *Recurrence {
	if c.excluded == nil {
		return nil
	}
	all := *c
	all.excluded = nil
	return &all
}
