package runner

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

func TestTypedDaysOffAreTheirText(t *testing.T) {
	nine, monday := cron("0 9 * * *"), instant(t, "2027-01-04T09:00:00Z")
	saturday, sunday := OnWeekday(time.Saturday), OnWeekday(time.Sunday)
	for _, tt := range []struct {
		trigger Trigger
		text    string
	}{
		{nine.Except(sunday, saturday), "0 9 * * * except SAT,SUN"},
		{nine.Except(saturday.Through(sunday)).MoveLater(), "0 9 * * * except SAT,SUN move later"},
		{nine.Until(monday).Nth(-1).MoveEarlier().Except(saturday).Except(sunday), "0 9 * * * except SAT,SUN move earlier nth -1 until 2027-01-04T09:00:00Z"},
		{nine.Except(OnDate(monday.Date()), OnDate(2027, 1, 5).Through(OnDate(2027, 2, 1))), "0 9 * * * except 2027-01-04..2027-02-01"},
		{nine.Except(EveryYear(12, 24).Through(EveryYear(1, 2)), EveryYear(2, 29)), "0 9 * * * except 02-29,12-24..01-02"},
		{nine.Except(NthWeekday(11, time.Thursday, 4), NthWeekday(0, time.Monday, -1)), "0 9 * * * except MONL,11-THU#4"},
		{nine.Except().MoveLater(), "0 9 * * *"},
		{FixedRate(hour).From(monday).Except(), "@every 1h0m0s from 2027-01-04T09:00:00Z"},
		{FixedRate(hour).From(monday).Except(sunday), "CRON_TZ=UTC @every 1h0m0s from 2027-01-04T09:00:00Z except SUN"},
		{Union(nine.Nth(1)).Except(sunday), "(0 9 * * * nth 1) except SUN"},
		{Off().Except(sunday), "-"},
	} {
		text, err := tt.trigger.MarshalText()
		equal(t, tt.text+": MarshalText", err, nil)
		equal(t, "text", string(text), tt.text)
		equal(t, tt.text+": Equal", tt.trigger.Equal(parsed(t, tt.text)), true)
	}
	for want, trigger := range map[string]Trigger{
		"no date 2027-02-30":     nine.Except(OnDate(2027, 2, 30)),
		"no year has":            nine.Except(EveryYear(2, 30)).MoveLater(),
		"no weekday 7":           nine.Except(OnWeekday(7)),
		"the 1st to the 5th":     nine.Except(NthWeekday(5, time.Monday, 6)),
		"a range runs between":   nine.Except(saturday.Through(EveryYear(1, 1))),
		"not set":                nine.Except(DayOff{}),
		"nth counts":             nine.Nth(0),
		"no instants of its own": FixedDelay(hour).Except(sunday),
		"no Trigger":             Trigger{}.Nth(1),
		"has no text form":       Cron(scheduleFunc(nine.Next)).Except(sunday),
		"another machine":        Once(monday.In(time.Local)).Except(sunday),
	} {
		_, err := trigger.MarshalText()
		wantError(t, err, want)
	}
}

func TestDaysOffOnAScheduleOfYourOwn(t *testing.T) {
	const days = " except SAT,2027-02-01 move later nth -2"
	tokyo, from := cron("CRON_TZ=Asia/Tokyo 0 3 * * MON,SAT"), instant(t, "2027-01-01T00:00:00Z")
	own := Cron(scheduleFunc(tokyo.Next)).Except(OnWeekday(time.Saturday), OnDate(2027, 2, 1)).MoveLater().Nth(-2)
	same := parsed(t, tokyo.String()+days)
	equal(t, "fire times", firstFires(own, from, 6), firstFires(same, from, 6))
	equal(t, "Prev", own.Prev(from), same.Prev(from))
	equal(t, "Count", own.Count(from, from.AddDate(1, 0, 0)), 12)
	equal(t, "calls the user", own.kind.Traits().UserCode, true)

	stuck := Cron(scheduleFunc(func(t time.Time) time.Time { return t }))
	equal(t, "one that does not advance", firstFires(stuck, from, 2), []string{"none"})
	equal(t, "its Count", stuck.Count(from, from.Add(day)), 0)
}

// A trigger with no zone is compiled for the zone that it is asked in.
func TestTriggerWithNoZone(t *testing.T) {
	for text, want := range map[string]string{
		"0 9 * * * except TUE until 2027-01-06":                                      "04 09:00, 06 09:00",
		"(0 9 * * * from 2027-01-05); - until 2027-01-06":                            "05 09:00, 06 09:00",
		"(0 23 * * * until 2027-01-05) except MON move later":                        "05 23:00",
		"DTSTART:20270104T233000 RRULE:FREQ=DAILY;UNTIL=20270106T233000 except TUE":  "04 23:30, 06 23:30",
		"DTSTART:20270104T003000 RRULE:FREQ=DAILY;COUNT=3 EXDATE:20270105T003000":    "04 00:30, 06 00:30",
		"@delay 20h from 2027-01-06 until 2027-01-06":                                "06 00:00, 06 20:00",
		"(0 9 * * * from 2027-01-05); (@once 2020-01-01T00:00Z) until 2027-01-05 \n": "05 09:00",
	} {
		trigger := parsed(t, text)
		equal(t, text+": NeedsZone", trigger.NeedsZone(), true)
		var wg sync.WaitGroup
		for _, hours := range []int{-11, 0, 13} {
			wg.Go(func() {
				loc := time.FixedZone("fixed", 3600*hours)
				from := time.Date(2027, 1, 4, 0, 0, 0, 0, loc)
				for _, form := range []Trigger{trigger, {schedule.In(trigger.kind, loc)}} {
					var got []string
					for fire := range form.After(from) {
						got = append(got, fire.Format("02 15:04"))
					}
					if strings.Join(got, ", ") != want || form.Count(from, from.Add(9*day)) != int64(len(got)) {
						t.Errorf("%s at UTC%+d: %v, counted as %d; want %s", form, hours, got, form.Count(from, from.Add(9*day)), want)
					}
				}
			})
		}
		wg.Wait()
	}
	for _, text := range []string{"-", "@every 1h", "@every 1h from 2027-01-04T09:00Z until 2027-06-30", "DTSTART:20270104T090000Z RRULE:FREQ=DAILY until 2027-06-30", "TZ=UTC @daily; @hourly nth 1"} {
		equal(t, text+": NeedsZone", parsed(t, text).NeedsZone(), false)
	}
}

func TestDateBoundIsInTheTriggersZone(t *testing.T) {
	trigger, err := ParseTriggerWith(cronexpr.Parser{Location: time.UTC}, "DTSTART;TZID=Asia/Tokyo:20270104T030000 RRULE:FREQ=DAILY until 2027-01-05")
	equal(t, "parsing", err, nil)
	equal(t, "fire times", firstFires(trigger, midnight, 3), []string{"2027-01-03T18:00:00Z", "2027-01-04T18:00:00Z", "none"})
}

func TestDisplaced(t *testing.T) {
	const stays, dropped = "stays", "dropped"
	for _, tt := range []struct{ trigger, fire, want string }{
		{"0 9 * * * except SAT", "2027-01-08T09:00:00Z", stays},
		{"0 9 * * * except SAT", "2027-01-09T09:00:00Z", dropped},
		{"0 9 * * * except SAT", "2027-01-09T10:00:00Z", stays}, // no fire time at all
		{"0 9 * * * except SAT nth 1", "2027-01-08T09:00:00Z", stays},
		{"0 9 * * * except SAT,SUN move later", "2027-01-09T09:00:00Z", "2027-01-11T09:00:00Z"},
		{"0 9 * * * except SAT,SUN move later until 2027-01-10", "2027-01-09T09:00:00Z", dropped},
		{"DTSTART:20270101T090000Z RRULE:FREQ=DAILY EXDATE:20270109T090000Z except SAT move later", "2027-01-09T09:00:00Z", dropped},
		{"DTSTART:20270101T090000Z RRULE:FREQ=DAILY EXDATE:20270109T090000Z", "2027-01-08T09:00:00Z", stays},
		{"(0 9 * * * except SAT); 0 9 9 * *", "2027-01-09T09:00:00Z", stays},
		{"(0 9 * * * except SAT move later) except SUN move later", "2027-01-09T09:00:00Z", "2027-01-11T09:00:00Z"},
		{"CRON_TZ=Asia/Tokyo @once 2027-01-08T20:00Z except SAT move earlier", "2027-01-08T20:00:00Z", "2027-01-07T20:00:00Z"},
		{"CRON_TZ=Europe/Berlin 30 2 * * * except SUN move later", "2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"},
	} {
		got := stays
		if to, displaced := parsed(t, tt.trigger).Displaced(instant(t, tt.fire)); displaced && to.IsZero() {
			got = dropped
		} else if displaced {
			got = to.UTC().Format(time.RFC3339)
		}
		equal(t, tt.trigger+" at "+tt.fire, got, tt.want)
	}
	const rule = "DTSTART:20270101T090000Z RRULE:FREQ=DAILY"
	equal(t, "without EXDATE", parsed(t, rule+" EXDATE;VALUE=DATE:20270109").WithoutDaysOff().String(), rule)
	all := parsed(t, "(0 9 * * * nth 1); (@every 1h from 2027-01-04T09:00Z) except SAT until 2028-01-01T00:00Z")
	equal(t, "WithoutDaysOff", all.WithoutDaysOff().Equal(parsed(t, "0 9 * * *; (@every 1h from 2027-01-04T09:00Z) until 2028-01-01T00:00Z")), true)
}

func thousandDaysOff() (days []DayOff) {
	for i := range 1000 {
		days = append(days, OnDate(midnight.AddDate(0, 0, 2*i).Date()))
	}
	return days
}

func TestThousandDaysOff(t *testing.T) {
	text, err := cron("CRON_TZ=UTC 0 9 * * *").Except(thousandDaysOff()...).MarshalText()
	equal(t, "MarshalText", err, nil)
	equal(t, "Count", parsed(t, string(text)).Count(midnight, midnight.Add(3000*day)), 2000)
}

func TestNextDoesNotAllocate(t *testing.T) {
	const start = "DTSTART;TZID=Europe/Berlin:19770104T023000 RRULE:"
	for _, trigger := range []Trigger{
		parsed(t, start+"FREQ=MINUTELY;INTERVAL=25;COUNT=1000000"),
		parsed(t, start+"FREQ=YEARLY;BYDAY=MO,FR;BYSETPOS=-3,40 EXDATE;VALUE=DATE:20000104 RDATE:20000301T000000Z"),
		parsed(t, "0 9 25 * * except SAT,SUN,12-24..12-26 move earlier nth 1 until 2030-01-01"),
		cron("0 9 * * *").Except(thousandDaysOff()...),
	} {
		at := midnight
		equal(t, trigger.Describe(), testing.AllocsPerRun(200, func() {
			at = at.Add(77 * hour)
			trigger.Next(at)
			trigger.Prev(at)
		}), 0)
	}
}
