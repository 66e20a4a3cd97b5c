package runner

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
)

// hardChanges are clock changes of an hour, half an hour, two hours and a day, at
// midnight and just before it, and in years for which a zone has only a rule.
var hardChanges = []string{
	"Europe/Berlin 2027-03-28", "Europe/Berlin 2040-10-28", "America/New_York 2027-11-07", "Australia/Lord_Howe 2027-10-03",
	"Australia/Lord_Howe 2027-04-04", "America/Santiago 2022-09-11", "America/Santiago 2023-04-02", "America/Havana 2023-11-05",
	"America/Nuuk 2024-03-31", "Antarctica/Troll 2027-03-28", "Pacific/Apia 2011-12-30", "Africa/Monrovia 1972-01-07", "UTC 2027-12-31",
}

// A scene is the days around a clock change. Triggers are drawn to fit into it.
type scene struct {
	*rapid.T
	loc    *time.Location
	change time.Time // a date, in UTC
	reach  int       // days to either side that are compared
}

func drawScene(t *rapid.T) scene {
	name, date, _ := strings.Cut(rapid.SampledFrom(hardChanges).Draw(t, "change"), " ")
	loc, err := cronexpr.LoadZone(name)
	change, err2 := time.Parse(time.DateOnly, date)
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	return scene{t, loc, change, rapid.SampledFrom([]int{3, 40, 800}).Draw(t, "reach")}
}

func pick[T any](s scene, values ...T) T { return rapid.SampledFrom(values).Draw(s.T, "pick") }

func (s scene) between(least, most int) int { return rapid.IntRange(least, most).Draw(s.T, "number") }
func (s scene) oneIn(n int) bool            { return s.between(1, n) == n }

func (s scene) some(values ...int) []int {
	return rapid.SliceOfN(rapid.SampledFrom(values), 1, 4).Draw(s.T, "values")
}

// wall returns a wall time in the scene, most often at night, when clocks change.
func (s scene) wall() time.Time {
	clock := 60*pick(s, 2, 0, 1, 3, 23, 9) + pick(s, 30, 0, 15, 59)
	return s.change.AddDate(0, 0, s.between(-s.reach, s.reach/2)).Add(time.Duration(clock) * time.Minute)
}

func (s scene) instant() time.Time {
	return slowPlace(s.loc, "offset", false)(s.wall())[0].Add(pick(s, 0, hour))
}

// The oracle goes further than the days that are compared, to see whole months and
// what moves in from outside.
func (s scene) ends() (first, last time.Time) {
	return s.change.AddDate(0, 0, -s.reach-75), s.change.AddDate(0, 0, s.reach+75)
}

func (s scene) rule() slowRule {
	freqs := []string{"DAILY", "WEEKLY", "MONTHLY", "YEARLY", "HOURLY", "MINUTELY", "SECONDLY"}
	if s.reach > 100 {
		freqs = freqs[:4]
	}
	r := slowRule{start: s.wall(), freq: pick(s, freqs...), by: map[string][]int{}, weekStart: time.Weekday(s.between(0, 6))}
	r.interval = pick(s, map[string][]int{
		"SECONDLY": {1234, 3600, 5000, 86401}, "MINUTELY": {25, 30, 61, 90, 1441}, "HOURLY": {1, 2, 5, 36},
		"DAILY": {1, 2, 7, 45}, "WEEKLY": {1, 2, 5}, "MONTHLY": {1, 2, 5}, "YEARLY": {1, 2},
	}[r.freq]...)
	maybe := func(part string, odds int, forbiddenIn string, values ...int) {
		if !strings.Contains(forbiddenIn, r.freq) && s.oneIn(odds) {
			r.by[part] = s.some(values...)
		}
	}
	maybe("BYMONTH", 4, "", int(s.change.Month()), 1, 2, 12)
	maybe("BYWEEKNO", 3, "SECONDLY MINUTELY HOURLY DAILY WEEKLY MONTHLY", 1, 2, 13, 52, 53, -1, -52, -53)
	maybe("BYYEARDAY", 6, "DAILY WEEKLY MONTHLY", s.change.YearDay(), 1, 60, 366, -1, -306, -366)
	maybe("BYMONTHDAY", 4, "WEEKLY", s.change.Day(), 1, 29, 31, -1, -2, -31)
	maybe("BYHOUR", 2, "", 2, 0, 1, 3, 23)
	maybe("BYMINUTE", 3, "", 30, 0, 15, 59)
	maybe("BYSECOND", 6, "", 0, 20, 59, 60)
	for range pick(s, 0, 1, 3, 5) {
		w := slowWeekday{day: time.Weekday(s.between(0, 6))}
		if (r.freq == "MONTHLY" || r.freq == "YEARLY") && r.by["BYWEEKNO"] == nil {
			w.n = pick(s, 0, 1, 5, -1, -2, 53, -53)
		}
		r.byDay = append(r.byDay, w)
	}
	if len(r.by)+len(r.byDay) > 0 {
		maybe("BYSETPOS", 3, "", 1, -1, 2, -2, 3, 20)
	}
	r.count = pick(s, 0, 0, 1, 7, 150)
	return r
}

// ruleLines draws a rule with EXDATE, RDATE and UNTIL.
func (s scene) ruleLines() (string, []slowFire) {
	const layout = "20060102T150405"
	r, zone := s.rule(), ";TZID="+s.loc.String()+":"
	_, end := s.ends()
	text, fires := "DTSTART"+zone+r.start.Format(layout)+" RRULE:"+r.String(), slowFires(r.walls(end), r.placeIn(s.loc))
	if r.count == 0 && s.oneIn(3) {
		until := s.instant()
		text += ";UNTIL=" + until.UTC().Format(layout+"Z")
		fires = slowKeep(fires, s.loc, func(t time.Time) bool { return !t.After(until) })
	}
	if s.oneIn(4) {
		extra := s.instant()
		text, fires = text+" RDATE:"+extra.UTC().Format(layout+"Z"), append(fires, s.exactly(extra))
	}
	if all := slowInstants(fires, s.change.Add(-day), end); all != nil && s.oneIn(3) {
		hole, date := pick(s, all...), dateOf(s.wall())
		text += " EXDATE:" + hole.UTC().Format(layout+"Z") + " EXDATE;VALUE=DATE:" + date.Format("20060102")
		fires = slowExcept(slowKeep(fires, s.loc, func(t time.Time) bool { return !t.Equal(hole) }), date.Equal, 0)
	}
	return text, fires
}

func (s scene) exactly(t time.Time) slowFire {
	return slowFire{wallOf(t.In(s.loc)), []time.Time{t}, slowPlace(s.loc, "after", false)}
}

// part draws a trigger of any kind on the wall clock.
func (s scene) part() (text string, fires []slowFire) {
	first, last := s.ends()
	prefix, anchor := "CRON_TZ="+s.loc.String()+" ", s.instant().Add(pick(s, 0, 5*ms))
	switch pick(s, "rule", "rule", "cron", "rate", "calendar", "once") {
	case "rule":
		return s.ruleLines()
	case "cron":
		times := []string{"30 2", "0,30 0,23", "*/30 2", "15 *"}
		if s.reach > 100 {
			times = times[:3]
		}
		text = pick(s, times...) + pick(s, " * * *", " * * SAT", " * * MON-FRI", " L * *", " 1,28 * SUN")
		e := cronexpr.MustParse(text)
		place := slowPlace(s.loc, "after", e.IsCadence())
		if strings.HasPrefix(text, "15 *") {
			place = slowPlace(s.loc, "none", true)
		}
		for wall := e.Next(first); wall.Before(last); wall = e.Next(wall) {
			fires = append(fires, slowFire{wall, place(wall), place})
		}
		return prefix + text, fires
	case "rate":
		period := pick(s, 50*time.Minute+ms, hour, 7*hour, 50*hour) * time.Duration(1+s.reach/100)
		for t := anchor; t.Before(last); t = t.Add(period) {
			fires = append(fires, s.exactly(t))
		}
		return fmt.Sprintf("%s@every %v from %s", prefix, period, formatInstant(anchor)), fires
	case "calendar":
		n, place := pick(s, 1, 2, 14), slowPlace(s.loc, "after", false)
		fires = append(fires, s.exactly(anchor))
		for wall := wallOf(anchor).AddDate(0, 0, n); wall.Before(last); wall = wall.AddDate(0, 0, n) {
			fires = append(fires, slowFire{wall, place(wall), place})
		}
		return fmt.Sprintf("%s@every %dd from %s", prefix, n, formatInstant(anchor)), fires
	}
	return prefix + "@once " + formatInstant(anchor), []slowFire{s.exactly(anchor)}
}

func formatInstant(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// daysOff draws a list, and a test for the dates in it.
func (s scene) daysOff() (string, func(time.Time) bool) {
	var items []string
	var tests []func(time.Time) bool
	for range s.between(1, 3) {
		first := dateOf(s.wall())
		last, name := first.AddDate(0, 0, pick(s, 0, 1, 5)), strings.ToUpper(first.Weekday().String()[:3])
		sameWeekday := func(d time.Time) bool { return d.Weekday() == first.Weekday() }
		add := func(item string, test func(time.Time) bool) { items, tests = append(items, item), append(tests, test) }
		switch from, to := first.Format("01-02"), last.Format("01-02"); pick(s, "weekend", "dates", "yearly", "weekday", "ordinal", "last") {
		case "weekend":
			add("SAT,SUN", func(d time.Time) bool { return d.Weekday()%6 == 0 })
		case "dates":
			add(first.Format(time.DateOnly)+".."+last.Format(time.DateOnly), func(d time.Time) bool { return !d.Before(first) && !d.After(last) })
		case "yearly":
			add(from+".."+to, func(d time.Time) bool {
				late, early := d.Format("01-02") >= from, d.Format("01-02") <= to
				return late && early || from > to && (late || early)
			})
		case "weekday":
			add(name, sameWeekday)
		case "ordinal":
			n := (first.Day() + 6) / 7
			add(fmt.Sprintf("%02d-%s#%d", first.Month(), name, n), func(d time.Time) bool { return sameWeekday(d) && d.Month() == first.Month() && (d.Day()+6)/7 == n })
		case "last":
			add(name+"L", func(d time.Time) bool { return sameWeekday(d) && d.Add(7*day).Day() <= 7 })
		}
	}
	return strings.Join(items, ","), func(d time.Time) bool {
		return slices.ContainsFunc(tests, func(test func(time.Time) bool) bool { return test(d) })
	}
}

// trigger draws parts, days off and bounds, nested up to some depth.
func (s scene) trigger(depth int) (text string, fires []slowFire) {
	if depth == 0 {
		return s.part()
	}
	var parts []string
	for range pick(s, 1, 1, 2) {
		part, its := s.trigger(s.between(0, depth-1))
		parts, fires = append(parts, "("+part+")"), append(fires, its...)
	}
	text = strings.Join(parts, "; ")
	if !s.oneIn(4) {
		list, isOff := s.daysOff()
		move := pick(s, "", " move later", " move earlier")
		text += " except " + list + move
		fires = slowExcept(fires, isOff, map[string]time.Duration{" move later": day, " move earlier": -day}[move])
	}
	if s.oneIn(4) {
		n := pick(s, 1, -1, 3, -2, s.change.Day())
		text, fires = fmt.Sprint(text, " nth ", n), slowNth(fires, n)
	}
	if bound := s.instant(); s.oneIn(4) {
		word := pick(s, " from ", " until ")
		text += word + formatInstant(bound)
		fires = slowKeep(fires, s.loc, func(t time.Time) bool { return t.Equal(bound) || t.After(bound) == (word == " from ") })
	}
	return text, fires
}

// check compares a trigger, and its text read back, with the oracle's fire times.
func (s scene) check(text string, fires []slowFire) {
	trigger, err := ParseTrigger(text)
	if err != nil {
		s.Fatalf("%s: %v", text, err)
	}
	stored, err := trigger.MarshalText()
	back, err2 := ParseTrigger(string(stored))
	if err != nil || err2 != nil || !back.Equal(trigger) {
		s.Fatalf("%s is stored as %s, which reads back as %v: %v, %v", text, stored, back, err, err2)
	}
	from, to := s.change.AddDate(0, 0, -s.reach), s.change.AddDate(0, 0, s.reach)
	want := slowInstants(fires, from, to)
	at := from
	for i, fire := range want {
		if got := trigger.Next(at); !got.Equal(fire) {
			s.Fatalf("%s: Next(%v) = %v, want %v", text, at, got, fire)
		}
		if got := back.Prev(fire); i > 0 && !got.Equal(at) || i == 0 && got.After(from) {
			s.Fatalf("%s: Prev(%v) = %v, want %v", stored, fire, got, at)
		}
		if between := at.Add(fire.Sub(at) / 2); i > 0 && (!back.Next(between).Equal(fire) || !trigger.Prev(between).Equal(at)) {
			s.Fatalf("%s: %v is not between %v and %v", text, between, trigger.Prev(between), back.Next(between))
		}
		at = fire
	}
	if got := trigger.Next(at); !got.IsZero() && !got.After(to) {
		s.Fatalf("%s: Next(%v) = %v, want none up to %v", text, at, got, to)
	}
	for _, span := range [][2]time.Time{{from, to}, {s.instant(), s.instant()}} {
		if span[0].Before(from) || span[1].After(to) {
			continue
		}
		want = slowInstants(fires, span[0], span[1])
		shortest, longest := trigger.Gaps(span[0], span[1])
		wantShortest, wantLongest := slowGaps(want)
		if n := trigger.Count(span[0], span[1]); n != int64(len(want)) || shortest != wantShortest || longest != wantLongest {
			s.Fatalf("%s: %d fire times in %v, %v to %v apart; want %d, %v to %v", text, n, span, shortest, longest, len(want), wantShortest, wantLongest)
		}
	}
}

func TestRulesAgreeWithTheOracle(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		s.check(s.ruleLines())
	})
}

func TestDaysOffAgreeWithTheOracle(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		s.check(s.trigger(2))
	})
}

// An expression that becomes a rule, and an expression again, keeps its wall times.
func TestExpressionSurvivesBeingARule(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		s := scene{T: t}
		text := pick(s, "0 ", "*/20 ", "5,6 ") + pick(s, "30 ", "*/15 ", "* ", "*/7 ", "0,45 ") + pick(s, "9 ", "* ", "9-17 ") +
			pick(s, "* ", "1,15 ", "L ", "L-3,31 ", "LW ", "1W ", "2W ", "27W ", "L-2W ", "15W,L ") + pick(s, "* ", "2 ", "*/3 ") +
			pick(s, "* *", "* *", "&MON-FRI *", "|SUN *", "&FRI#3,MON *", "|FRIL *", "* 2027-2028")
		e, err := cronexpr.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		start := time.Date(2027, time.Month(s.between(1, 12)), 9, 9, 10, 0, 0, time.UTC)
		rule, err := RuleOf(e, start)
		if err != nil {
			if (!strings.Contains(text, "W") || !strings.Contains(text, "&")) && !e.Next(start).IsZero() {
				t.Fatalf("%s: %v", text, err)
			}
			return
		}
		rule, err = ParseTrigger(rule.String())
		from, to := start.Add(-1), start.AddDate(3, 0, 0)
		both := Union(rule, Cron(e))
		if n := e.Count(from, to); err != nil || rule.Count(from, to) != n || both.Count(from, to) != n {
			t.Fatalf("%s is not %v: %v", text, rule, err)
		}
		if back, err := rule.Expression(start); err == nil && !back.Equal(e.In(time.UTC)) && back.IsCadence() == e.IsCadence() {
			t.Fatalf("%s comes back as %v", text, back)
		}
	})
}
