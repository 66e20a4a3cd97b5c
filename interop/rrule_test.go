package interop

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/teambition/rrule-go"

	"github.com/cronexpr/cronexpr/runner"
)

// randomRule returns a rule on which the two libraries are meant to agree. It keeps
// clear of clock changes and of the two faults in TestWhereRruleGoDiffers.
func randomRule(random *rand.Rand) (text string, start time.Time) {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	freq := pick("YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY", "MINUTELY", "SECONDLY")
	isShort := freq == "HOURLY" || freq == "MINUTELY" || freq == "SECONDLY"
	parts := []string{"FREQ=" + freq, "WKST=" + pick("MO", "SU", "TH")}
	maybe := func(allowed bool, name string, values ...string) bool {
		if !allowed || random.IntN(3) > 0 {
			return false
		}
		list := slices.Compact(slices.Sorted(slices.Values([]string{pick(values...), pick(values...), pick(values...)})))
		parts = append(parts, name+"="+strings.Join(list, ","))
		return true
	}
	zone := pick("UTC", "Asia/Kolkata", "America/New_York")
	if isShort {
		// These have no factor in common with a week, or rrule-go might search for ever.
		zone, parts = pick("UTC", "Asia/Kolkata"), append(parts, "INTERVAL="+pick("1", "11", "97"))
	} else {
		parts = append(parts, "INTERVAL="+pick("1", "1", "2", "5"))
	}
	maybe(!isShort, "BYMONTH", "1", "2", "3", "8", "12")
	byWeek := maybe(freq == "YEARLY", "BYWEEKNO", "1", "2", "9", "33", "-1")
	byDate := maybe(freq == "YEARLY" && !byWeek, "BYYEARDAY", "1", "60", "366", "-1", "-306") ||
		maybe(freq != "WEEKLY" && !byWeek, "BYMONTHDAY", "1", "13", "28", "-1", "-20")
	byDay := maybe((freq == "YEARLY" || freq == "MONTHLY") && !byWeek && !byDate, "BYDAY", "1MO", "2TU", "4FR", "-1SU", "-2WE") ||
		maybe(true, "BYDAY", "MO", "TU", "WE", "TH", "FR", "SA", "SU")
	maybe(true, "BYHOUR", "4", "9", "17", "23")
	byMinute := maybe(true, "BYMINUTE", "0", "15", "59")
	maybe(true, "BYSECOND", "0", "30")
	maybe(freq != "WEEKLY" && (byDay || byMinute), "BYSETPOS", "1", "-1")
	parts = append(parts, "COUNT="+pick("1", "10", "40"))

	start = time.Date(2020, 1, 1+random.IntN(3000), 4+random.IntN(20), random.IntN(60), 0, 0, time.UTC)
	return fmt.Sprintf("DTSTART;TZID=%s:%s\nRRULE:%s", zone, start.Format("20060102T150405"), strings.Join(parts, ";")), start
}

// bothLibraries returns the fire times of a rule in the 60 years after from.
func bothLibraries(t *testing.T, text string, from time.Time) (ours, theirs []time.Time) {
	t.Helper()
	trigger, err := runner.ParseTrigger(text)
	must(t, err)
	set, err := rrule.StrToRRuleSet(text)
	must(t, err)
	to := from.AddDate(60, 0, 0)
	return slices.Collect(trigger.Until(to).After(from)), set.Between(from, to, false)
}

func TestRulesAgreeWithRruleGo(t *testing.T) {
	random, fires := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		text, start := randomRule(random)
		ours, theirs := bothLibraries(t, text, start.AddDate(0, 0, -2))
		if !slices.EqualFunc(ours, theirs, time.Time.Equal) {
			t.Fatalf("%s:\n ours %v\ntheirs %v", text, ours, theirs)
		}
		fires += len(ours)
	}
	if fires < 20_000 {
		t.Errorf("only %d fire times were compared", fires)
	}
}

func TestWhereRruleGoDiffers(t *testing.T) {
	for _, tt := range []struct{ why, text, ours, theirs string }{
		{"a skipped time", "DTSTART;TZID=America/New_York:20270314T023000\nRRULE:FREQ=DAILY;COUNT=1", "03-14 03:30", "03-14 01:30"},
		{"weekdays with and without a number", "DTSTART:20270101T090000Z\nRRULE:FREQ=MONTHLY;BYDAY=1MO,MO,FR;COUNT=1", "01-01 09:00", "01-04 09:00"},
		{"BYSETPOS in the first week", "DTSTART:20270106T090000Z\nRRULE:FREQ=WEEKLY;BYDAY=MO,FR;BYSETPOS=1;COUNT=1", "01-11 09:00", "01-08 09:00"},
	} {
		ours, theirs := bothLibraries(t, tt.text, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
		if a, b := ours[0].Format("01-02 15:04"), theirs[0].Format("01-02 15:04"); a != tt.ours || b != tt.theirs {
			t.Errorf("%s: ours fires at %s and theirs at %s, want %s and %s", tt.why, a, b, tt.ours, tt.theirs)
		}
	}
}
