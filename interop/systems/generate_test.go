package systems

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A writer makes up texts: mostly as people write them, and otherwise with the
// forms on which systems disagree. It knows nothing of what any system takes.
type writer struct{ *rand.Rand }

type field struct {
	low, high int
	names     []string // from the value low on
	suffixes  []string
	specials  []string
}

var (
	sixty = field{low: 0, high: 59}
	hour  = field{low: 0, high: 23}
	day   = field{low: 1, high: 31, suffixes: []string{"W", "W", "W", "w"},
		specials: strings.Fields("L L L l LW LW lw L-0 L-1 L-2 L-3 L-7 L-27 L-28 L-29 L-30 L-2W L-27W L-28W L-30W 1W 28W 29W 30W 31W 28 29 30 31")}
	month = field{low: 1, high: 12,
		names: strings.Fields("January February March April May June July August September October November December")}
	weekday = field{low: 0, high: 7, suffixes: strings.Fields("L L l #1 #2 #3 #4 #5"), specials: []string{"L"},
		names: strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday Sunday")}
	year = field{low: 2027, high: 2045}
)

func (w writer) oneIn(n int) bool              { return w.IntN(n) == 0 }
func (w writer) between(low, high int) int     { return low + w.IntN(high-low+1) }
func (w writer) pick(options ...string) string { return options[w.IntN(len(options))] }

func (w writer) name(whole string) string {
	name := whole[:3]
	if w.oneIn(8) {
		name = w.pick(whole, whole, whole[:min(4, len(whole))])
	}
	return w.pick(strings.ToUpper(name), strings.ToUpper(name), strings.ToLower(name), name)
}

func (w writer) value(f field, n int, named bool) string {
	switch {
	case f.names != nil && named != w.oneIn(15):
		return w.name(f.names[n-f.low])
	case w.oneIn(12):
		return "0" + strconv.Itoa(n)
	}
	return strconv.Itoa(n)
}

// ends returns the ends of a range, now and then reversed.
func (w writer) ends(f field) (first, last int) {
	first, last = w.between(f.low, f.high), w.between(f.low, f.high)
	if first > last && !w.oneIn(4) {
		return last, first
	}
	return first, last
}

func (w writer) step(f field) string {
	size := f.high - f.low + 1
	if w.oneIn(6) {
		return "/" + strconv.Itoa(w.between(size-2, size+2))
	}
	return "/" + strconv.Itoa(w.between(1, max(4, size/2)))
}

func (w writer) item(f field) string {
	named := w.oneIn(2)
	a, b := w.ends(f)
	one, span := w.value(f, w.between(f.low, f.high), named), w.value(f, a, named)+"-"+w.value(f, b, named)
	switch n := w.IntN(100); {
	case n < 12 && f.specials != nil && (n < 2 || len(f.specials) > 1):
		return w.pick(f.specials...)
	case n < 20 && f.suffixes != nil:
		return one + w.pick(f.suffixes...)
	case n < 55:
		return one
	case n < 73:
		return span
	case n < 82:
		return span + w.step(f)
	case n < 92:
		return "*" + w.step(f)
	case n < 96:
		return one + w.step(f)
	}
	return w.pick("*", "*", "*", w.step(f), "?", "H")
}

// field is * with the given chance in a hundred.
func (w writer) field(f field, stars int) string {
	if w.IntN(100) < stars {
		return "*"
	}
	items := []string{w.item(f)}
	for w.oneIn(4) {
		items = append(items, w.item(f))
	}
	return strings.Join(items, ",")
}

// clockField is most often one plain number, so that the date decides.
func (w writer) clockField(f field) string {
	if w.oneIn(3) {
		return w.field(f, 15)
	}
	return strconv.Itoa(w.between(f.low, f.high))
}

// A shape says which fields a system's texts have, beyond the usual five.
type shape struct {
	seconds, years int // the chance in a hundred
	question       bool
	spare          string // the marks to add where they are not needed
	zones          bool   // a text may start with one
}

func (w writer) cron(s shape) string {
	if w.oneIn(40) {
		return w.mistype(w.pick("@daily", "@hourly", "@weekly", "@monthly", "@yearly", "@annually", "@midnight", "@DAILY", "@Weekly"))
	}
	days, weekdays, wild := w.field(day, 10), w.field(weekday, 10), "*"
	if s.question != w.oneIn(20) {
		wild = "?"
	}
	switch n := w.IntN(10); {
	case n < 4:
		days = wild
	case n < 8 || s.question && !w.oneIn(4):
		weekdays = wild
	}
	fields := []string{w.clockField(sixty), w.clockField(hour), days, w.field(month, 65), weekdays}
	if w.IntN(100) < s.seconds {
		fields = slices.Insert(fields, 0, w.pick("0", "0", w.clockField(sixty)))
	}
	if w.IntN(100) < s.years {
		fields = append(fields, w.field(year, 30))
	}
	if s.spare != "" && w.oneIn(10) {
		i, mark := w.IntN(len(fields)), w.pick(strings.Split(s.spare, "")...)
		fields[i] = w.pick(mark+fields[i], fields[i]+mark, strings.Replace(fields[i], ",", ","+mark, 1))
	}
	if s.zones && w.oneIn(6) {
		fields = slices.Insert(fields, 0, w.pick("CRON_TZ=", "TZ=", "TZ=", "tz=")+w.pick("UTC", "Asia/Tokyo", "Asia/Kathmandu", "asia/tokyo", ""))
	}
	return w.mistype(strings.Join(fields, " "))
}

// mistype now and then does to a text what an editor or a paste would.
func (w writer) mistype(text string) string {
	slips := [][2]string{
		{",", ", "}, {" ", "  "}, {" ", "\t"}, {" ", "\u00a0"}, {"-", "–"}, {",", "，"}, {"*", "＊"}, {"/", "／"},
		{text, " " + text}, {text, text + " "}, {text, text + "\t"}, {text, "\ufeff" + text}, {text, "CRON_TZ=UTC " + text},
	}
	if w.oneIn(12) {
		slip := slips[w.IntN(len(slips))]
		return strings.Replace(text, slip[0], slip[1], 1)
	}
	return text
}

func (w writer) component(f field, stars int) string {
	if w.IntN(100) < stars {
		return w.pick("*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*/2")
	}
	var items []string
	for len(items) == 0 || w.oneIn(4) {
		a, b := w.ends(f)
		one := w.value(f, w.between(f.low, f.high), false)
		span := fmt.Sprintf("%d..%d", a, b)
		items = append(items, w.pick(one, one, one, one, one, span, span+w.step(f), strconv.Itoa(f.low+w.IntN(3))+w.step(f), one+w.step(f)))
	}
	return strings.Join(items, ",")
}

// calendar makes up a text for OnCalendar=.
func (w writer) calendar() string {
	var parts []string
	if w.oneIn(3) {
		week := field{low: 1, high: 7, names: weekday.names[1:]}
		var items []string
		for len(items) == 0 || w.oneIn(3) {
			a, b := w.ends(week)
			one := w.name(week.names[a-1])
			items = append(items, one+w.pick("", w.pick("..", "..", "-")+w.name(week.names[b-1])))
		}
		parts = append(parts, strings.Join(items, ",")+w.pick("", "", "", "", "", "", "", ","))
	}
	if !w.oneIn(3) {
		date := w.component(field{low: 1, high: 12}, 60) + w.pick("-", "-", "~") + w.component(field{low: 1, high: 31}, 20)
		parts = append(parts, w.pick("", "*-", "*-", "*-", w.component(year, 0)+"-", w.component(field{low: 27, high: 45}, 0)+"-")+date)
	}
	if !w.oneIn(6) {
		parts = append(parts, w.component(hour, 20)+":"+w.component(sixty, 10)+w.pick("", ":00", ":"+w.component(sixty, 10)))
	}
	text := cmp.Or(strings.Join(parts, " "), w.pick(strings.Fields("minutely hourly Daily weekly monthly quarterly semiannually yearly midnight @daily")...))
	if w.oneIn(10) {
		text += " " + w.pick("UTC", "utc", "Asia/Tokyo", "asia/tokyo", "Etc/GMT+5", "Asia/Kolkata", "Z")
	}
	return w.mistype(text)
}

// instant returns a time in 2027 or 2028.
func (w writer) instant() time.Time {
	return time.Date(2027, 1, 1, 0, 0, w.IntN(2*365*24*3600), 0, time.UTC)
}
