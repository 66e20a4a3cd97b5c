package main

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/teambition/rrule-go"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

var recurrences = []search{
	{"every 15 minutes", "FREQ=MINUTELY;INTERVAL=15"},
	{"every 6 hours", "FREQ=HOURLY;INTERVAL=6"},
	{"daily", "FREQ=DAILY"},
	{"business hours", "FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=9,10,11,12,13,14,15,16;BYMINUTE=0,30"},
	{"every other week, 10,000 times", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH;COUNT=10000"},
	{"monthly", "FREQ=MONTHLY;BYMONTHDAY=15"},
	{"last Friday", "FREQ=MONTHLY;BYDAY=-1FR"},
	{"last weekday", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"},
	{"Thanksgiving", "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH"},
	{"week 20", "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO"},
}

const week = 7 * 24 * time.Hour

func ruleStart() time.Time { return time.Date(2027, 1, 5, 9, 0, 0, 0, newYork()) }

func ruleText(rule string) string {
	return "DTSTART;TZID=America/New_York:20270105T090000\nRRULE:" + rule
}

// startsWithin returns random times in a span.
func startsWithin(first time.Time, span time.Duration) []time.Time {
	random, starts := rand.New(rand.NewPCG(1, 2)), make([]time.Time, 512)
	for i := range starts {
		starts[i] = first.Add(time.Duration(random.Int64N(int64(span))))
	}
	return starts
}

type rruleSchedule struct{ *rrule.Set }

func (s rruleSchedule) Next(t time.Time) time.Time { return s.After(t, false) }

// recurrenceRows asks each rule about its first week. That is the best case of
// rrule-go, which walks from the start on every call.
func recurrenceRows() (rows []row) {
	starts := startsWithin(ruleStart(), week)
	for _, r := range recurrences {
		ours, theirs := must(runner.ParseTrigger(ruleText(r.text))), rruleSchedule{must(rrule.StrToRRuleSet(ruleText(r.text)))}
		for _, t := range starts {
			if !ours.Next(t).Equal(theirs.Next(t)) {
				panic(r.name + ": the two disagree after " + t.String())
			}
		}
		work := randomWork(ours, starts)
		if testing.AllocsPerRun(1, work) != 0 {
			panic(r.name + ": Next allocates")
		}
		rows = append(rows, race(r.name, len(starts), work, []entrant{{"rrule-go", randomWork(theirs, starts)}}))
	}
	return rows
}

func ageRows() []row { return besideFirstWeek(startsWithin(ruleStart().AddDate(50, 0, 0), week)) }

// scatteredRows defeats a trigger's memory of the days of recent months.
func scatteredRows() []row { return besideFirstWeek(startsWithin(ruleStart(), 50*52*week)) }

// besideFirstWeek compares each rule, asked at some times, with itself when it is new.
func besideFirstWeek(starts []time.Time) (rows []row) {
	young := startsWithin(ruleStart(), week)
	for _, r := range recurrences {
		t := must(runner.ParseTrigger(ruleText(r.text)))
		rows = append(rows, race(r.name, len(starts), randomWork(t, starts), []entrant{{"its first week", randomWork(t, young)}}))
	}
	return rows
}

// triggerRows compares Next through a Trigger with that of its expression.
func triggerRows() (rows []row) {
	for _, loc := range []*time.Location{time.UTC, newYork()} {
		starts := randomStarts(2027, loc)
		for _, s := range searches {
			e := cronexpr.MustParse(s.text)
			rows = append(rows, race(s.name+", "+loc.String(), len(starts), randomWork(runner.Cron(e), starts), []entrant{{"the expression", randomWork(e, starts)}}))
		}
	}
	return rows
}

// daysOffRows compares Next with 1,000 days off with that of the bare expression.
func daysOffRows() (rows []row) {
	var days []runner.DayOff
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(20 * 365)[:1000] {
		days = append(days, runner.OnDate(ruleStart().AddDate(-5, 0, n).Date()))
	}
	for _, loc := range []*time.Location{time.UTC, newYork()} {
		starts := randomStarts(2027, loc)
		for _, s := range searches[1:5] { // from every 5 minutes to monthly
			e, name := cronexpr.MustParse(s.text).In(loc), s.name+", "+loc.String()
			t, bare := runner.Cron(e).Except(days...), []entrant{{"the expression", randomWork(e, starts)}}
			rows = append(rows,
				race(name+", except", len(starts), randomWork(t, starts), bare),
				race(name+", except and move", len(starts), randomWork(t.MoveLater(), starts), bare))
		}
	}
	return rows
}

// countRows compares Count of a year with going through its fire times.
func countRows() (rows []row) {
	from := ruleStart()
	to := from.AddDate(1, 0, 0)
	for _, s := range []search{
		{"a minutely rule", ruleText("FREQ=MINUTELY")},
		{"a rule of every 7 minutes", ruleText("FREQ=MINUTELY;INTERVAL=7")},
		{"a union with days off", "* * * * *; 30 * 9-17 * * * except SAT,SUN"},
	} {
		t := must(runner.ParseTrigger(s.text))
		iterate := func() {
			for fire := range t.After(from) {
				if fire.After(to) {
					break
				}
			}
		}
		rows = append(rows, race(s.name, 1, func() { runtime.KeepAlive(t.Count(from, to)) }, []entrant{{"iterating", iterate}}))
	}
	return rows
}
