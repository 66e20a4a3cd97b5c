package runner

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

func TestParseTrigger(t *testing.T) {
	monday := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	for text, want := range map[string]Trigger{
		"0 0 9 * * MON-FRI":          cron("0 0 9 * * 1-5"),
		" @daily\r\n":                cron("@daily"),
		"@every 1h30m":               FixedRate(90 * time.Minute),
		"\u00a0@EVERY\t1H\u300030M ": FixedRate(90 * time.Minute),
		"@every 1.5 s":               FixedRate(1500 * ms),
		"@every 5000":                FixedRate(5 * sec),
		"@every 1MS":                 FixedRate(ms),
		"@delay 5s":                  FixedDelay(5 * sec),
		"@Delay 0250":                FixedDelay(250 * ms),
		"@delay PT5M":                FixedDelay(5 * time.Minute),
		"-":                          Off(),
		"\u2010":                     Off(),
		"\ufeff-":                    Off(),
		"\ufeff@every 5s\u200b\r\n":  FixedRate(5 * sec),
		"@every5s":                   FixedRate(5 * sec),
		"@delay 1s until 2027-01-04T09:00:00Z\u200b": FixedDelay(sec).Until(monday),
		" – ": Off(),

		"@every 336h from 2027-01-04T09:00:00Z":                       FixedRate(14 * day).From(monday),
		"@daily UNTIL 2027-01-05t09:00:00z from 2027-01-04T09:00:00Z": cron("@daily").From(monday).Until(monday.Add(day)),
	} {
		got, err := ParseTrigger(text)
		if err != nil || got != want {
			t.Errorf("ParseTrigger(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestParseTriggerErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                        `write "-"`,
		"@every":                  "want a period",
		"@every 0":                "must be positive",
		"@delay -5s":              "must be positive",
		"@every 15min":            "units of h, m, s and ms",
		"@every 2d":               "a day is 24h",
		"@every 1M":               "minutes or months",
		"@every 1.5":              "whole number of milliseconds",
		"@every 1,000":            "want a period",
		"@every 1 5s":             "want a period",
		"@every PT5":              "want a period",
		"@every 5s # poll":        "a comment",
		"@every ５s":               "U+FF15",
		"@every 1\u200b0s":        "U+200B",
		"5s":                      `as "@every 5m"`,
		"5000":                    `as "@every 5m"`,
		"PT5S":                    `as "@every 5m"`,
		"every 5s":                `as "@every 5m"`,
		"rate(5 minutes)":         `as "@every 5m"`,
		"@everyday":               "want a period",
		"@every 9223372036855":    "over 292 years",
		"@every 1..5s":            "not a number",
		`"@every 5s"`:             "quote",
		"CRON_TZ=UTC @every 5s":   "no zone",
		"@every 1h from":          "time with an offset",
		"@daily until 2027-01-04": "time with an offset",

		"@daily from 2027-01-04T09:00:00Z on":                         `unexpected "on"`,
		"@daily from 2027-01-04T09:00:00Z from 2027-01-04T09:00:00Z":  `unexpected "from"`,
		"@daily from 2027-01-04T09:00:00Z until 2026-01-04T09:00:00Z": "ends before it starts",
		"@every " + strings.Repeat("x", 4000):                         "want a period",
		strings.Repeat(" ", maxText) + "-":                            "longer than 4096",
	} {
		_, err := ParseTrigger(text)
		wantError(t, err, want)
		if err != nil && len(err.Error()) > 250 {
			t.Errorf("the error for %.20q is %d bytes long", text, len(err.Error()))
		}
	}

	_, err := ParseTrigger("  0 61 * * * *")
	_, direct := cronexpr.Parse("  0 61 * * * *")
	var syntax *cronexpr.SyntaxError
	if !errors.As(err, &syntax) || err.Error() != direct.Error() {
		t.Errorf("error = %v, want the SyntaxError %v", err, direct)
	}
}

func TestTriggerText(t *testing.T) {
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	equal(t, "loading the zone", err, nil)
	hashed, err := ParseTriggerWith(cronexpr.Parser{Dialect: cronexpr.Spring, Location: tokyo, HashKey: "report"}, "0 H 9 ? * 1")
	equal(t, "ParseTriggerWith", err, nil)
	next := hashed.Schedule().Next(midnight)
	equal(t, "first fire", next.Format("Mon 15 MST"), "Mon 09 JST")

	// This text is stored in users' files.
	for want, trigger := range map[string]Trigger{
		"-":              Off(),
		"@every 1h30m0s": FixedRate(90 * time.Minute),
		"@delay 1.5µs":   FixedDelay(1500),
		"@every 1s from 2000-01-01T09:00:00.000000001+09:00 until 2000-01-02T00:00:00Z": FixedRate(sec).From(midnight.Add(1).In(tokyo)).Until(midnight.Add(day).In(time.FixedZone("", 7))),
		hashed.String(): hashed,
	} {
		data, err := json.Marshal(trigger)
		equal(t, "Marshal", err, nil)
		var back Trigger
		equal(t, "Unmarshal", json.Unmarshal(data, &back), nil)
		equal(t, "text", trigger.String(), want)
		equal(t, "text read back", back.String(), want)
		if s := back.Schedule(); s != nil {
			equal(t, "first fire read back", s.Next(midnight), next)
		}
	}

	for text, trigger := range map[string]Trigger{
		"no Trigger":       {},
		"must be positive": FixedRate(0),
		"Nowhere":          Cron(cronexpr.MustParse("@daily").In(time.FixedZone("Nowhere", 7))),
		"has no text form": Cron(scheduleFunc(nil)),
		"not be read back": FixedRate(sec).Until(midnight.AddDate(9000, 0, 0)),
	} {
		_, err := trigger.MarshalText()
		wantError(t, err, text)
	}

	kept := Off()
	wantError(t, kept.UnmarshalText([]byte("@every")), "want a period")
	equal(t, "untouched by a failure", kept.IsOff(), true)
}

func TestTriggerAccessors(t *testing.T) {
	type view struct {
		Cron, Off   bool
		Rate, Delay time.Duration
		Start, End  time.Time
	}
	for trigger, want := range map[Trigger]view{
		{}:                              {},
		Off():                           {Off: true},
		cron("@daily"):                  {Cron: true},
		FixedRate(sec).From(midnight):   {Rate: sec, Start: midnight},
		FixedDelay(sec).Until(midnight): {Delay: sec, End: midnight},
	} {
		start, end := trigger.Bounds()
		equal(t, trigger.String(), view{trigger.Schedule() != nil, trigger.IsOff(), trigger.Rate(), trigger.Delay(), start, end}, want)
	}
}

func FuzzParseTrigger(f *testing.F) {
	for _, text := range []string{"-", "@every 1h 30m", "@delay 5 until 2027-01-04T09:00:00+01:00", "0 9 * * 1-5 from 2027-01-04T09:00:00Z"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trigger, err := ParseTrigger(text)
		if err != nil {
			return
		}
		back, err := ParseTrigger(trigger.String())
		if err != nil || back.String() != trigger.String() {
			t.Errorf("%q is written %q, which reads back as %q, %v", text, trigger, back, err)
		}
	})
}
