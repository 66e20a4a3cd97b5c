package runner

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

var endOfTime = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

func parsed(t *testing.T, text string) Trigger {
	t.Helper()
	trigger, err := ParseTrigger(text)
	if err != nil {
		t.Fatal(err)
	}
	return trigger
}

func TestNextAndPrev(t *testing.T) {
	at, none := midnight.Add, time.Time{}
	tokyo := time.FixedZone("Tokyo", 9*60*60)
	nine := cron("0 9 * * *")
	for _, tt := range []struct {
		name             string
		trigger          Trigger
		from, prev, next time.Time
	}{
		{"cron", nine, at(9 * hour), at(-15 * hour), at(33 * hour)},
		{"cron before its start", nine.From(at(33 * hour)), midnight, none, at(33 * hour)},
		{"cron after its end", nine.Until(at(9 * hour)), at(9 * day), at(9 * hour), none},
		{"bounds in another zone", nine.From(at(day).In(tokyo)), midnight, none, at(33 * hour)},
		{"end in another zone", nine.Until(at(day).In(tokyo)), at(9 * day), at(9 * hour), none},
		{"zone of the argument", nine, at(hour).In(tokyo), midnight, at(day)},
		{"own schedule", Cron(scheduleFunc(cron("* * 9 1 1 *").Next)), at(40 * day), at(10*hour - sec), at(366*day + 9*hour)},
		{"own schedule that never fires", Cron(scheduleFunc(Off().Next)), midnight, none, none},
		{"on the grid", FixedRate(hour).From(midnight), at(2 * hour), at(hour), at(3 * hour)},
		{"off the grid", FixedRate(hour).From(midnight), at(2*hour + 1), at(2 * hour), at(3 * hour)},
		{"at the anchor", FixedRate(hour).From(midnight), midnight, none, at(hour)},
		{"before the anchor", FixedRate(hour).From(midnight), at(-day), none, midnight},
		{"grid after its end", FixedRate(hour).From(midnight).Until(at(2 * hour)), at(day), at(2 * hour), none},
		{"anchor in 1600", FixedRate(7 * day).From(time.Date(1600, 1, 3, 0, 0, 0, 0, time.UTC)), midnight, at(-5 * day), at(2 * day)},
		{"no anchor", FixedRate(hour), at(sec), at(sec - hour), at(sec + hour)},
		{"delay", FixedDelay(hour), at(sec), at(sec - hour), at(sec + hour)},
		{"delay before its start", FixedDelay(hour).From(at(day)), midnight, none, at(day)},
		{"before once", Once(at(1)), midnight, none, at(1)},
		{"at once", Once(midnight), midnight, none, none},
		{"after once", Once(at(-1)), midnight, at(-1), none},
		{"days, the last before the year 10000", EveryDays(1, midnight), at(day).AddDate(1e6, 0, 0), endOfTime.Add(-day), none},
		{"days, bounded", EveryDays(2, midnight).From(at(day)), at(hour), none, at(2 * day)},
		{"off", Off(), midnight, none, none},
		{"zero", Trigger{}, midnight, none, none},
		{"no period", FixedRate(0), midnight, none, none},
	} {
		equal(t, tt.name+": Next", tt.trigger.Next(tt.from), tt.next)
		equal(t, tt.name+": Prev", tt.trigger.Prev(tt.from), tt.prev)
	}
}

func TestEqual(t *testing.T) {
	groups := [][]string{
		{"-", "- until 2027-01-04T09:00:00Z"},
		{"0 9 * * 1-5", "0 0 9 ? * MON-FRI"},
		{"CRON_TZ=UTC 0 9 * * 1-5"},
		{"0 9 * * 1-5 until 2027-01-04T09:00:00Z", "0 9 * * 1-5 until 2027-01-04T10:00:00+01:00"},
		{"@every 90m", "@every 1h30m", "@every 5400000"},
		{"@every 1h"},
		{"@delay 1h"},
		{"@every 1h from 2027-01-04T09:00:00Z", "@every 60m from 2027-01-04T10:00:00+01:00"},
		{"@every 1h from 2027-01-04T09:00:01Z", "(@every 1h from 2027-01-01T00:00:01Z) from 2027-01-04T08:30:00Z"},
		{"0 0 1-7 * */7", "0 0 0 ? * SUN#1", "0 0 0 ? * SUN#1; -"},
		{"@daily; @once 2027-01-04T09:00:00Z", "@once 2027-01-04T10:00:00+01:00; (0 0 * * *; @midnight)"},
		{"@every 1h wait first"},
		{"0 9 * * 1-5 until 2027-01-04"},
		{"0 9 * * * except SAT,SUN,01-02,01-01", "0 0 9 * * * except 01-01..01-02, SAT..SUN, 03-SUNL"},
		{"0 9 * * * except SAT,SUN,01-01..01-02 move later"},
		{"0 9 * * * except SAT,SUN,01-01..01-02 move earlier"},
		{"0 9 * * * except SAT,SUN,01-01..01-02 nth 1"},
		{"@once 2027-01-04T09:00Z except SAT", "TZ=Etc/UTC @once 2027-01-04T09:00 except SAT"},
		{"TZ=Asia/Tokyo @once 2027-01-04T09:00Z except SAT"},
		{"DTSTART:20270104T090000Z RRULE:FREQ=WEEKLY", "TZ=UTC rrule:byday=mo;byhour=9;freq=weekly;interval=1;wkst=su dtstart:20270104T090000"},
		{"DTSTART:20270104T090000 RRULE:FREQ=WEEKLY"},
		{"DTSTART:20270111T090000Z RRULE:FREQ=WEEKLY"},
		{"DTSTART:20270104T090000Z RRULE:FREQ=WEEKLY;COUNT=2"},
		{"DTSTART;TZID=Asia/Tokyo:20270104T090000 RRULE:FREQ=WEEKLY EXDATE:20270111T000000Z", "DTSTART;TZID=Asia/Tokyo:20270104T090000 RRULE:FREQ=WEEKLY EXDATE:20270111T090000"},
		{"DTSTART;TZID=Asia/Tokyo:20270104T090000 RRULE:FREQ=WEEKLY RDATE:20270111T000000Z"},
		{"@once 2027-01-04T09:00:00Z"},
		{"@once 2027-01-04T09:00:01Z"},
		{"@every 2w from 2027-01-04T09:00:00Z", "CRON_TZ=Etc/UTC @every 14d from 2027-01-04T09:00"},
		{"CRON_TZ=Europe/London @every 2w from 2027-01-04T09:00:00Z"},
		{"@every 2w from 2027-01-11T09:00:00Z"},
		{"@every 1w from 2027-01-04T09:00:00Z"},
		{"@every 1mo from 2027-01-04T09:00:00Z"},
		{"@every 2mo from 2027-01-04T09:00:00Z"},
		{"TZ=UTC @daily; @hourly until 2027-01-04T09:00", "(TZ=UTC @daily until 2027-01-04T09:00); (TZ=UTC @hourly until 2027-01-04T09:00)"},
	}
	for i, group := range groups {
		for j, others := range groups {
			for _, a := range group {
				for _, b := range others {
					equal(t, a+" = "+b, parsed(t, a).Equal(parsed(t, b)), i == j)
				}
			}
		}
	}
	e := cronexpr.MustParse("@daily")
	equal(t, "a pointer to an expression", Cron(&e).Equal(Cron(e)), true)
	f := scheduleFunc(Off().Next)
	equal(t, "functions", Cron(f).Equal(Cron(f)), false)
	equal(t, "pointers", Cron(&f).Equal(Cron(&f)), true)
}

func TestFireTimes(t *testing.T) {
	for text, want := range map[string][]string{
		"CRON_TZ=Europe/Berlin @every 2w from 2027-03-15T09:00":                        {"2027-03-15 09:00 +01", "2027-03-29 09:00 +02", "2027-04-12 09:00 +02"},
		"CRON_TZ=Europe/Berlin @every 1d from 2027-03-27T02:30":                        {"2027-03-27 02:30 +01", "2027-03-28 03:00 +02", "2027-03-29 02:30 +02"},
		"CRON_TZ=Europe/Berlin @every 1d from 2027-10-30T02:30":                        {"2027-10-30 02:30 +02", "2027-10-31 02:30 +02", "2027-11-01 02:30 +01"},
		"CRON_TZ=Pacific/Apia @every 1d from 2011-12-29T00:00":                         {"2011-12-29 00:00 -10", "2011-12-31 00:00 +14", "2012-01-01 00:00 +14"},
		"@every 1mo from 2027-01-31T09:00:00Z":                                         {"2027-01-31 09:00 +00", "2027-02-28 09:00 +00", "2027-03-31 09:00 +00", "2027-04-30 09:00 +00"},
		"@every 24mo from 2028-02-29T09:00:00Z":                                        {"2028-02-29 09:00 +00", "2030-02-28 09:00 +00", "2032-02-29 09:00 +00"},
		"0 */2 * * *; (@every 3h from 2000-01-01T00:00:00Z) from 2000-01-01T03:00:00Z": {"2000-01-01 03:00 +00", "2000-01-01 04:00 +00", "2000-01-01 06:00 +00", "2000-01-01 08:00 +00"},
	} {
		trigger, at := parsed(t, text), midnight
		var got []string
		for range want {
			at = trigger.Next(at)
			got = append(got, at.Format("2006-01-02 15:04 -07"))
		}
		equal(t, text, got, want)
	}
}

func TestUnionBuiltInALoopHasAText(t *testing.T) {
	all := Off()
	for i := range 100 {
		all = Union(all, Once(midnight.AddDate(0, 0, i)))
	}
	equal(t, "read back", parsed(t, all.String()).Equal(all), true)
}

func drawTime(t *rapid.T, label string) time.Time {
	name := rapid.SampledFrom([]string{"UTC", "America/New_York", "Australia/Lord_Howe", "America/Havana", "Pacific/Apia"}).Draw(t, "zone")
	loc, err := cronexpr.LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return midnight.AddDate(11, 0, 0).Add(time.Duration(rapid.IntRange(0, 800*48).Draw(t, label)) * 30 * time.Minute).In(loc)
}

// drawTrigger returns a trigger on the wall clock.
func drawTrigger(t *rapid.T, depth int) (trigger Trigger) {
	anchor, n := drawTime(t, "anchor"), rapid.IntRange(1, 15).Draw(t, "n")
	choices := []Trigger{
		Once(anchor), EveryDays(n, anchor), EveryMonths(n, anchor), FixedRate(time.Duration(n) * 7 * hour).From(anchor),
		cron("0 9 * * MON"), Cron(cronexpr.MustParse("30 2 * * *").In(anchor.Location())), Off(),
	}
	if i := rapid.IntRange(-3*depth, len(choices)-1).Draw(t, "kind"); i >= 0 {
		trigger = choices[i]
	} else {
		trigger = Union(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Trigger { return drawTrigger(t, depth-1) }), 1, 3).Draw(t, "parts")...)
	}
	if rapid.Bool().Draw(t, "starts") {
		trigger = trigger.From(drawTime(t, "from"))
	}
	if start, _ := trigger.Bounds(); rapid.Bool().Draw(t, "ends") {
		trigger = trigger.Until(schedule.Later(start, drawTime(t, "until")))
	}
	return trigger
}

// A trigger, its text and its parts are one set of instants, in both directions.
func TestTriggerIsOneSet(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		trigger, at := drawTrigger(t, 2), drawTime(t, "at")
		text, err := trigger.MarshalText()
		if err != nil {
			t.Fatal(err)
		}
		back, err := ParseTrigger(string(text))
		if err != nil || !back.Equal(trigger) {
			t.Fatalf("%s reads back as %v, %v", text, back, err)
		}
		same := []Trigger{back, Union(trigger.Parts()...), Cron(scheduleFunc(trigger.Next))}
		for range 20 {
			next, prev := trigger.Next(at), trigger.Prev(at)
			if slices.ContainsFunc(same, func(u Trigger) bool { return !u.Next(at).Equal(next) || !u.Prev(at).Equal(prev) }) {
				t.Fatalf("%s: not all forms have %v and %v around %v", text, prev, next, at)
			}
			if next.IsZero() {
				break
			}
			at = next.In(at.Location())
		}
	})
}

func TestEveryDayAgreesWithCron(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		anchor := drawTime(t, "anchor")
		daily := cronexpr.MustParse(anchor.Format("4 15 * * *")).In(anchor.Location())
		at := anchor.Add(2 * hour)
		for range 400 {
			want := daily.Next(at)
			at = EveryDays(1, anchor).Next(at)
			if !at.Equal(want) {
				t.Fatalf("fires at %v, want %v", at, want)
			}
		}
	})
}
