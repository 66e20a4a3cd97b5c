package operand

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

func TestClassify(t *testing.T) {
	for want, texts := range map[Form][]string{
		Expression:  {"0 9 * * *", "H 9 * * *", "61 9 * * *", "0 9 * * * Europe/Paris", "OnCalendar=daily", "cron(0 9 * * ? *)"},
		CrontabLine: {"0 9 * * * backup", "61 9 * * * backup", "@daily import from s3; report", "0 9 * * * until-done.sh", "0 9 * * * until up; do wait; done"},
		Trigger: {
			"-", "@every 5m", "@every soon", "rate(5 minutes)", "0 9 * * * until 2027-06-30", "0 9 * * * UNTIL tomorrow", "0 9 * * * except Easter",
			"0 0 9 * * * nth", "0 9 * * *; 61 9 * * *", "0 9 * * * ; 61 9 * * *", "@daily; nonsense", "FREQ=DAILY", "DTSTART:20270105T090000\nRRULE:FREQ=DAILY",
		},
	} {
		for _, text := range texts {
			if _, got := Classify(text, 0); got != want {
				t.Errorf("%q: got form %d, want %d", text, got, want)
			}
		}
	}
}

func TestExpressionsIn(t *testing.T) {
	for text, want := range map[string][]string{
		"0 9 * * * until 2027-06-30":                                   {"0 9 * * *"},
		"TZ=UTC 0 9 * * 1 except 12-25 move later nth 2":               {"TZ=UTC 0 9 * * 1"},
		" ( 0 9 * * * from 2027-01-01 ) ;cron(0 9 * * ? *); (@daily)":  {"0 9 * * *", "cron(0 9 * * ? *)", "@daily"},
		"DTSTART:20270105T090000Z RRULE:FREQ=DAILY;COUNT=2; 5 5 * * *": {"5 5 * * *"},
		"rate(5 minutes)": nil,
	} {
		entry, _ := Classify(text, 0)
		var got []string
		for _, e := range expressionsIn(entry, cronexpr.Parser{}) {
			got = append(got, text[e.Schedule.Byte:][:len(e.Schedule.Text)])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestZoneOfATrigger(t *testing.T) {
	local, err := cronexpr.LoadZone("America/Lima")
	if err != nil {
		t.Fatal(err)
	}
	start := func(loc *time.Location) time.Time { return time.Date(2027, 1, 2, 0, 0, 0, 0, cmp.Or(loc, local)) }
	for text, want := range map[string]string{
		"0 9 * * * until 2027-06-30":                                "America/Lima",
		"TZ=Asia/Tokyo 0 9 * * * until 2026-06-30":                  "Asia/Tokyo",
		"DTSTART:20270105T090000 RRULE:FREQ=DAILY":                  "America/Lima",
		"DTSTART;TZID=Europe/Oslo:20270105T090000 RRULE:FREQ=DAILY": "Europe/Oslo",
		"(TZ=Asia/Tokyo 0 9 * * *); (TZ=Europe/Oslo 0 9 * * *)":     "America/Lima",
	} {
		if o, findings := Read(text, cronexpr.Parser{}, start); findings != nil || o.From.Location().String() != want {
			t.Errorf("%q: got %v, %v", text, o.From.Location(), findings)
		}
	}
}
