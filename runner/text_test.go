package runner

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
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
		"@Delay 02000":               FixedDelay(2 * sec),
		"@every 2w":                  FixedRate(14 * day),
		"@every 3d":                  FixedRate(3 * day),
		"@every 1.5d":                FixedRate(36 * hour),
		"@every 15min":               FixedRate(15 * time.Minute),
		"@delay 1 Day 2 hours":       FixedDelay(26 * hour),
		"@delay P1DT2H":              FixedDelay(26 * hour),
		"rate(5 minutes)":            FixedRate(5 * time.Minute),
		"Rate( 1 day )":              FixedRate(day),
		"CRON_TZ=UTC @every 1h":      FixedRate(hour),
		"tz=asia/tokyo\t@delay 1h":   FixedDelay(hour),
		"@once 2027-01-04t09:00z":    Once(monday),

		"@every 2 weeks from 2027-01-04T09:00:00Z":   EveryWeeks(2, monday),
		"@every 1w3d from 2027-01-04T09:00:00Z":      EveryDays(10, monday),
		"@every 3MO from 2027-01-04T09:00:00Z":       EveryMonths(3, monday),
		"@every P3M from 2027-01-04T09:00:00Z":       EveryMonths(3, monday),
		"@every 1d12h from 2027-01-04T09:00:00Z":     FixedRate(36 * hour).From(monday),
		"rate(1 day) from 2027-01-04T09:00:00Z":      FixedRate(day).From(monday),
		"@delay 1d from 2027-01-04T09:00:00Z":        FixedDelay(day).From(monday),
		"@delay PT5M":                                FixedDelay(5 * time.Minute),
		"-":                                          Off(),
		"\u2010":                                     Off(),
		"\ufeff-":                                    Off(),
		"\ufeff@every 5s\u200b\r\n":                  FixedRate(5 * sec),
		"@every5s":                                   FixedRate(5 * sec),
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
		"":                       `write "-"`,
		"@every":                 "want a period",
		"@every 0":               "must be positive",
		"@delay -5s":             "must be positive",
		"@every 1M":              "minutes or months",
		"@every 1.5":             "want a period",
		"@every 1,000":           "want a period",
		"@every 1 5s":            "want a period",
		"@every PT5":             "want a period",
		"@every 5s # poll":       "a comment",
		"@every ５s":              "U+FF15",
		"@every 1\u200b0s":       "U+200B",
		"5s":                     `as "@every 5m"`,
		"5000":                   `as "@every 5m"`,
		"PT5S":                   `as "@every 5m"`,
		"every 5s":               `as "@every 5m"`,
		"@everyday":              "want a period",
		"@every 9223372037000":   "over 292 years",
		"@every 1..5s":           "not a number",
		`"@every 5s"`:            "quote",
		"@every 5":               "write 5s for seconds or 5ms for milliseconds",
		"@delay 3600":            "write 3600s for seconds or 3600ms for milliseconds",
		"@every 5 fortnights":    "units of w, d, h",
		"@every 5mss":            "units of w, d, h",
		"@every 15251w":          "over 292 years",
		"@every 15250w 5d":       "over 292 years",
		"@every 1mo":             "need an anchor",
		"2w":                     `as "@every 5m"`,
		"@once":                  "time with an offset",
		"@once 2027-01-04T09:00": "CRON_TZ=Zone",
		"@daily;":                "no expression",
		"@daily; @every 1h":      "no instants of its own",
		"@daily; @delay 1h":      "no instants of its own",
		"(@daily; @hourly":       `must end with ")"`,
		"@daily @every 1h":       `put ";" between`,
		"CRON_TZ=Mars @every 1h": `"Mars"`,
		"CRON_TZ= @every 1h":     "zone",

		"CRON_TZ=UTC CRON_TZ=Asia/Tokyo @daily":                     "cronexpr:",
		"@every 0d from 2027-01-04T09:00:00Z":                       "must be positive",
		"@every 4000mo from 2027-01-04T09:00:00Z":                   "over 292 years",
		"@every 2w from 2027-01-04T09:00:00+01:00":                  "CRON_TZ=Europe/Berlin",
		"CRON_TZ=Europe/Berlin @every 1d from 2027-03-28T02:30":     "the clock skips",
		"@daily until 2027-01-04T09:00:00Z; @hourly":                "put parentheses",
		strings.Repeat("(", 2000) + "-" + strings.Repeat(")", 2000): "nested",

		"@every 1h from":          "time with an offset",
		"@daily until 2027-02-30": "no such date",

		"@daily from 2027-01-04T09:00:00Z on":                         `"on" at byte 33: unexpected`,
		"@daily from 2027-01-04T09:00:00Z from 2027-01-04T09:00:00Z":  `"from" at byte 33: this is repeated`,
		"@daily from 2027-01-04T09:00:00Z until 2026-01-04T09:00:00Z": "ends before it starts",
		"@every " + strings.Repeat("x", 4000):                         "want a period",
		strings.Repeat(" ", 65536) + "-":                              "longer than 65536",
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
	for text, want := range map[string]cronexpr.SyntaxError{
		"0 0 9 ? * 1-5 until 2027-01-04T09:00:00Z": {Code: "ambiguous-weekday", Offset: 10},
		"@daily; 0 0 9 ? * 1-5":                    {Code: "ambiguous-weekday", Offset: 18},
		"TZ=UTC ( @daily;(0 61 * * * *))":          {Code: "out-of-range", Offset: 19},
		"@daily; TZ=Mars @every 1h":                {Code: "unknown-zone", Offset: 11},
	} {
		if _, err := ParseTrigger(text); !errors.As(err, &syntax) || syntax.Code != want.Code || syntax.Offset != want.Offset {
			t.Errorf("ParseTrigger(%q): error = %v, want %s at byte %d", text, err, want.Code, want.Offset)
		}
	}
}

type embedded struct{ cronexpr.Expression }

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
		"zero Expression":  Cron(cronexpr.Expression{}),
		"nil Schedule":     Cron((*cronexpr.Expression)(nil)),
		"Nowhere":          Cron(cronexpr.MustParse("@daily").In(time.FixedZone("Nowhere", 7))),
		"has no text form": Cron(scheduleFunc(nil)),
		"embedded has no":  Cron(embedded{cronexpr.MustParse("@daily")}),
		"Elsewhere":        Union(Once(midnight), EveryDays(1, midnight.In(time.FixedZone("Elsewhere", 7)))),
		"not be read back": FixedRate(sec).Until(midnight.AddDate(9000, 0, 0)),
	} {
		_, err := trigger.MarshalText()
		wantError(t, err, text)
	}

	kept := Off()
	wantError(t, kept.UnmarshalText([]byte("@every")), "want a period")
	equal(t, "untouched by a failure", kept.IsOff(), true)
}

// Each row was written by the release that brought its form: a text, and its next
// two fire times. No row may change.
func TestStoredTextReadsTheSame(t *testing.T) {
	data, err := os.ReadFile("testdata/stored.tsv")
	equal(t, "reading", err, nil)
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		trigger, at := parsed(t, cells[0]), time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
		equal(t, "text", trigger.String(), cells[0])
		for _, want := range cells[1:] {
			at = trigger.Next(at).UTC()
			equal(t, cells[0], at.Format(time.RFC3339Nano), want)
		}
	}
}

func TestDescribe(t *testing.T) {
	nine := cronexpr.MustParse("0 9 * * *").Describe()
	for text, want := range map[string]string{
		"-":          "Never",
		"0 9 * * *":  nine,
		"@every 1h":  "Every hour",
		"@every 90m": "Every 1 hour and 30 minutes",
		"@every 2d":  "Every 48 hours",
		"@delay 5s":  "5 seconds after each run ends",

		"@once 2027-01-04T09:00:30Z":                                          "Once, on 4 January 2027 at 09:00:30 UTC",
		"@every 1s from 2027-01-04T09:00:00Z until 2027-01-05T09:00:00+01:00": "Every second, from 4 January 2027 at 09:00 UTC, until 5 January 2027 at 09:00 +0100",
		"CRON_TZ=Europe/Berlin @every 2w from 2027-01-04T09:00":               "Every 2 weeks on Monday at 09:00 (Europe/Berlin time), starting on 4 January 2027",
		"@every 3d from 2027-01-04T00:00:00Z":                                 "Every 3 days at 00:00 (UTC), starting on 4 January 2027",
		"@every 3mo from 2027-01-28T09:00:00Z":                                "Every 3 months on the 28th at 09:00 (UTC), starting on 28 January 2027",
		"@every 1mo from 2027-01-31T09:00:00Z":                                "Every month on the 31st, or the last day of a shorter month, at 09:00 (UTC), starting on 31 January 2027",
		"0 9 * * *; -; @once 2027-01-04T12:00:00Z":                            nine + ". Once, on 4 January 2027 at 12:00 UTC",
	} {
		equal(t, text, parsed(t, text).Describe(), want)
	}
	equal(t, "zero", Trigger{}.Describe(), "Never")
	equal(t, "own schedule", Cron(scheduleFunc(nil)).Describe(), "By the schedule runner.scheduleFunc")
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
		Once(midnight):                  {},
		EveryDays(1, midnight):          {},
		Union(cron("@daily")):           {},
		cron("@daily"):                  {Cron: true},
		FixedRate(sec).From(midnight):   {Rate: sec, Start: midnight},
		FixedDelay(sec).Until(midnight): {Delay: sec, End: midnight},
	} {
		start, end := trigger.Bounds()
		equal(t, trigger.String(), view{trigger.Schedule() != nil, trigger.IsOff(), trigger.Rate(), trigger.Delay(), start, end}, want)
	}
}

func FuzzParseTrigger(f *testing.F) {
	for _, text := range []string{"-", "@every 1h 30m", "@delay 5s until 2027-01-04T09:00:00+01:00", "TZ=CET (@every 2w from 2027-01-04T09:00); @once 2027-01-04T09:00Z", "0 9 * * 1-5 from 2027-01-04T09:00:00Z"} {
		f.Add(text)
	}
	for _, table := range []string{"descriptions", "errors"} {
		for _, row := range tabletest.Read(f, "testdata/"+table+".tsv") {
			f.Add(tabletest.Unescape(row[0]))
		}
	}
	at := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		trigger, err := ParseTrigger(text)
		if err != nil {
			var fault *cronexpr.SyntaxError
			if !errors.As(err, &fault) || fault.Code == "" || fault.Offset < 0 || fault.Offset > len(text) || len(err.Error()) > 600 {
				t.Fatalf("%q: the error is %#v", text, err)
			}
			return
		}
		back, err := ParseTrigger(trigger.String())
		if err != nil || !back.Equal(trigger) || trigger.Describe() == "" {
			t.Fatalf("%q is written %q, which reads back as %q, %v", text, trigger, back, err)
		}
		next := trigger.Next(at).UTC()
		switch {
		case !next.Equal(back.Next(at)):
			t.Errorf("%q fires at %v, but %q at %v", text, next, back, back.Next(at))
		case next.IsZero() || trigger.get().Traits().Monotonic || next.Year() > 9999:
		case !next.After(at) || !trigger.Prev(next.Add(1)).Equal(next) || trigger.Prev(next).After(at) || trigger.Count(at, next) != 1:
			t.Errorf("%q: Next is %v, but Prev gives %v and Count %d", text, next, trigger.Prev(next.Add(1)), trigger.Count(at, next))
		}
	})
}
