package convert

import (
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/runner"
)

func TestRule(t *testing.T) {
	const berlin = "DTSTART;TZID=Europe/Berlin:"
	from := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"@every 2w from 2027-01-05T09:00":                  berlin + "20270105T090000\nRRULE:FREQ=WEEKLY;INTERVAL=2",
		"@every 3d from 2026-07-01T09:00 until 2027-06-30": berlin + "20260701T090000\nRRULE:FREQ=DAILY;INTERVAL=3;UNTIL=20270630T215959Z",
		"@every 1mo from 2027-01-15T09:00":                 berlin + "20270115T090000\nRRULE:FREQ=MONTHLY",
		"@every 1mo from 2027-01-29T09:00":                 berlin + "20270129T090000\nRRULE:FREQ=MONTHLY;BYMONTHDAY=28,29;BYSETPOS=-1",
		"@every 1mo from 2027-01-30T09:00":                 berlin + "20270130T090000\nRRULE:FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1",
		"@every 3mo from 2027-01-31T09:00":                 berlin + "20270131T090000\nRRULE:FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=-1",
		"@every 90m from 2027-01-01T00:00":                 "DTSTART:20270104T123000Z\nRRULE:FREQ=MINUTELY;INTERVAL=90",
		"@every 48h from 2027-02-01T00:00":                 "DTSTART:20270131T230000Z\nRRULE:FREQ=HOURLY;INTERVAL=48",
		"@every 45s from 2027-02-01T00:00":                 "DTSTART:20270131T230000Z\nRRULE:FREQ=SECONDLY;INTERVAL=45",
		"@once 2027-02-01T09:00":                           "DTSTART:20270201T080000Z\nRRULE:FREQ=DAILY;COUNT=1",
		"0 13 * * *":                                       berlin + "20270105T130000\nRRULE:FREQ=DAILY",
		"0 0 * * * from 2027-03-01 until 2027-03-31":       berlin + "20270301T000000\nRRULE:FREQ=DAILY;UNTIL=20270331T215959Z",
		"0 9 13 * FRI until 2027-03-31":                    berlin + "20270108T090000\nRRULE:FREQ=MONTHLY;BYMONTHDAY=13;UNTIL=20270331T215959Z\nRRULE:FREQ=WEEKLY;BYDAY=FR;UNTIL=20270331T215959Z",
		"0 0 9 1 * ? 2027 until 2027-03-31":                berlin + "20270201T090000\nRRULE:FREQ=MONTHLY;BYMONTHDAY=1;UNTIL=20270331T215959Z",
		"0 0 9 1 * ? 2027 until 2030-03-31":                berlin + "20270201T090000\nRRULE:FREQ=MONTHLY;BYMONTHDAY=1;UNTIL=20271231T225959Z",

		"@delay 5m":                           "cannot express a delay",
		"@every 1500ms from 2027-02-01T00:00": "cannot express parts of a second",
		"0 9 * * * until 2026-03-31":          "no fire time left",
		"0 9 * * * except 12-25":              "by way of a cron expression",
	} {
		trigger, err := runner.ParseTrigger("CRON_TZ=Europe/Berlin " + text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Rule(trigger, from)
		if err != nil && strings.Contains(err.Error(), want) {
			continue
		}
		rule, _ := runner.ParseTrigger(got)
		if got != want {
			t.Errorf("%s: got %q, %v", text, got, err)
			continue
		}
		for at, n := from, 0; !at.IsZero() && n < 500; at, n = trigger.Next(at), n+1 {
			if !rule.Next(at).Equal(trigger.Next(at)) {
				t.Fatalf("%s: after %v the rule fires at %v", text, at, rule.Next(at))
			}
		}
	}
}
