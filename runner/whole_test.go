package runner

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

func TestCountAndGaps(t *testing.T) {
	from, to := instant(t, "2027-01-01T00:00:00Z"), instant(t, "2028-01-01T00:00:00Z")
	const minute = time.Minute
	for _, tt := range []struct {
		trigger           string
		count             int64
		shortest, longest time.Duration
	}{
		{"0 9 * * *", 365, day, day},
		{"0 9 * * *; 1 9 * * *", 730, minute, day - minute},
		{"0 9 * * *; 0 9 * * MON", 365, day, day},
		{"(CRON_TZ=Europe/Berlin 0 15 * * *); (CRON_TZ=America/New_York 0 9 * * *)", 365 + 14 + 7, hour, day},
		{"* * * * * *; */7 * * * * *", 365 * 86400, sec, sec},
		{"(@every 1ms from 2027-01-01T00:00:00.0005Z); @daily", 365*86400_000 + 365, ms / 2, ms},
		{"DTSTART;TZID=Europe/Berlin:19770101T000000 RRULE:FREQ=MINUTELY", 365 * 1440, minute, minute},
		{"@every 1mo from 2027-01-31T09:00Z", 12, 28 * day, 31 * day},
		{"@every 1ns", int64(365 * day), 1, 1},
		{"@delay 100d", 3, 100 * day, 100 * day},
		{"@delay 100d from 2027-09-01T00:00Z", 2, 100 * day, 100 * day},
		{"@once 2027-01-04T09:00Z", 1, 0, 0},
		{"0 9 * * SAT except SAT", 0, 0, 0},
		{"-", 0, 0, 0},
	} {
		trigger := parsed(t, tt.trigger)
		shortest, longest := trigger.Gaps(from, to)
		equal(t, tt.trigger+": Count", trigger.Count(from, to), tt.count)
		equal(t, tt.trigger+": Gaps", []time.Duration{shortest, longest}, []time.Duration{tt.shortest, tt.longest})
		equal(t, tt.trigger+": backwards", trigger.Count(to, from), 0)
	}
	equal(t, "more than an int64 holds", FixedRate(1).Count(from, from.AddDate(400, 0, 0)), math.MaxInt64)
	equal(t, "the zero Trigger", Trigger{}.Count(from, to), 0)
}

func TestGapsWithNoEnd(t *testing.T) {
	for text, want := range map[string][]time.Duration{
		"0 9 29 2 *; 1 9 29 2 *":                                   {time.Minute, (8*365+1)*day - time.Minute},
		"0 9 1 1 *; (@once 5000-01-01T09:00:01Z)":                  {sec, 366 * day},
		"DTSTART:20270101T000000Z RRULE:FREQ=YEARLY;INTERVAL=1000": {math.MaxInt64, math.MaxInt64},
	} {
		shortest, longest := parsed(t, text).Gaps(midnight, time.Time{})
		equal(t, text, []time.Duration{shortest, longest}, want)
	}
}

// A part with no zone stays in that of the start, whatever zone another answers in.
func TestIteratorsKeepTheZone(t *testing.T) {
	trigger, from := parsed(t, "0 9 * * *; (CRON_TZ=Asia/Tokyo 0 12 * * *)"), instant(t, "2027-01-04T00:00:00Z")
	equal(t, "After", firstFires(trigger, from, 3), []string{"2027-01-04T03:00:00Z", "2027-01-04T09:00:00Z", "2027-01-05T03:00:00Z"})
	var back []time.Time
	for fire := range trigger.From(from).Before(from.Add(28 * hour)) {
		back = append(back, fire)
	}
	equal(t, "Before", back, []time.Time{from.Add(27 * hour), from.Add(9 * hour), from.Add(3 * hour)})
}

func TestEveryUnderRobfig(t *testing.T) {
	for text, want := range map[string]string{
		"@every 24h":                       "@every 24h0m0s wait first",
		"@every 1500ms":                    "@every 1s wait first",
		"CRON_TZ=UTC @every 0s":            "@every 1s wait first",
		"@every -5m":                       "@every 1s wait first",
		"@every 2d":                        "@every 48h0m0s wait first",
		"@every 1h wait first":             "@every 1h0m0s wait first",
		"@every 1h from 2027-01-04T09:00Z": "@every 1h0m0s from 2027-01-04T09:00:00Z",
		"@delay 1500ms":                    "@delay 1.5s",
	} {
		trigger, err := ParseTriggerWith(cronexpr.Parser{Dialect: cronexpr.Robfig}, text)
		equal(t, text, err, nil)
		equal(t, text, trigger.String(), want)
		equal(t, text+": read back", parsed(t, want).Equal(trigger), true)
		equal(t, text+": WaitsFirst", trigger.WaitsFirst(), strings.HasSuffix(want, "first"))
	}
	equal(t, "on a whole second", parsed(t, "@every 1h wait first").Next(midnight.Add(700*ms)), midnight.Add(hour))
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("(", 15) + "@once 2027-01-09T09:00Z" + strings.Repeat(" except SAT move later)", 15): "too many rules and parts",
		"DTSTART:20270101T000000Z" + strings.Repeat(" RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", 11):       "too many rules",
		"DTSTART:20270101T000000Z" + strings.Repeat(" RRULE:FREQ=DAILY;COUNT=1000000", 11):                  "too many rules",
		strings.Repeat("0 9 * * SAT;", 10) + "0 9 * * SUN except SAT,SUN":                                   "too many rules",
		strings.Repeat("@daily;", 10) + "@hourly except 2030-01-01..9999-12-31":                             "too many rules",
		strings.Repeat("-;", 2048) + "-":                                                                                 "more than 2048 parts",
		"DTSTART:20270101T000000Z" + strings.Repeat(" RRULE:FREQ=DAILY", 101):                                            "too many rules",
		strings.Repeat("@daily;", 100) + "@hourly except SAT move later":                                                 "too many rules and parts",
		strings.Repeat("(", 15) + "@every 5h from 2027-01-04T09:00Z" + strings.Repeat(" except SAT,SUN move later)", 15): "too many rules and parts",
	} {
		_, err := ParseTrigger(text)
		wantError(t, err, want)
	}
	// What is within the limits may have been stored, so they can only ever rise.
	parsed(t, "DTSTART:20270101T000000Z"+strings.Repeat(" RRULE:FREQ=DAILY;COUNT=1000", 100))
	parsed(t, "DTSTART:20270101T000000Z"+strings.Repeat(" RRULE:FREQ=DAILY;COUNT=1000000", 10))
	parsed(t, strings.Repeat("@daily;", 99)+"@hourly except SAT move later")
	parsed(t, strings.Repeat("0 9 * * SAT;", 9)+"0 9 * * SUN except SAT,SUN")
}

func TestFoldedLinesWithAnyEnd(t *testing.T) {
	for _, end := range []string{"\r\n", "\n", "\r", " \t\r\n"} {
		text := "DTSTART:20270105T090000Z" + end + "RRULE:FREQ=WEEKLY;BYDAY=T" + end + " H" + end
		equal(t, text, parsed(t, text).String(), "DTSTART:20270105T090000Z RRULE:FREQ=WEEKLY;BYDAY=TH")

		var fault *cronexpr.SyntaxError
		_, err := ParseTrigger(text + "EXDATE:1")
		equal(t, text+": the place of a later fault", errors.As(err, &fault) && fault.Offset == len(text+"EXDATE:"), true)
	}
}

func TestAskedInSeveralZones(t *testing.T) {
	trigger := parsed(t, "DTSTART:20270101T090000 RRULE:FREQ=DAILY except SAT,SUN")
	var zones []*time.Location
	for offset := range 12 {
		zones = append(zones, time.FixedZone("east", offset*3600))
	}
	allocations := testing.AllocsPerRun(2, func() {
		for _, loc := range zones {
			if got := trigger.Next(time.Date(2027, 1, 2, 0, 0, 0, 0, loc)); !got.Equal(time.Date(2027, 1, 4, 9, 0, 0, 0, loc)) {
				t.Errorf("Next = %v", got)
			}
		}
	})
	equal(t, "allocations", allocations, 0)
}

// A time keeps its offset unless there are days off. The "nth" in "month" is none.
func TestOnlyDaysOffRespellATime(t *testing.T) {
	trigger := parsed(t, "CRON_TZ=Europe/Berlin @monthly; @once 2027-01-04T09:00Z")
	equal(t, "text", trigger.Parts()[1].String(), "@once 2027-01-04T09:00:00Z")
}

// A cadence goes on firing after the clock is set back, where times of day wait.
func TestWhichTriggersAreCadences(t *testing.T) {
	const start = "DTSTART:20270104T090000Z RRULE:"
	for text, want := range map[string]bool{
		start + "FREQ=MINUTELY;INTERVAL=60":   true,
		start + "FREQ=MINUTELY;INTERVAL=61":   false,
		start + "FREQ=MINUTELY;BYHOUR=9":      false,
		start + "FREQ=HOURLY except SAT":      true,
		"*/5 * * * *; 0 9 * * * except SAT":   false,
		"@every 1h from 2027-01-04T09:00:00Z": true,
	} {
		equal(t, text, parsed(t, text).kind.Traits().Cadence, want)
	}
}
