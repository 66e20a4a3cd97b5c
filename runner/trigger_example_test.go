package runner_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

var newYear = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func ExampleParseTrigger_daysOff() {
	now := newYear.AddDate(0, 11, 0)
	payday, err := runner.ParseTrigger("CRON_TZ=Europe/Berlin 0 9 25 * * except SAT,SUN,12-24..12-26 move earlier")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(payday.Next(now))
	// Output: 2027-12-23 09:00:00 +0100 CET
}

func ExampleParseTrigger_rule() {
	class, err := runner.ParseTrigger("DTSTART;TZID=Europe/Berlin:20270105T090000\nRRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH;COUNT=3")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(class.Describe())
	for fire := range class.After(newYear) {
		fmt.Println(fire)
	}
	// Output:
	// Every 2 weeks on Tuesday and Thursday at 09:00 (Europe/Berlin time), starting on 5 January 2027, 3 times
	// 2027-01-05 09:00:00 +0100 CET
	// 2027-01-07 09:00:00 +0100 CET
	// 2027-01-19 09:00:00 +0100 CET
}

func ExampleTrigger_Except() {
	weekdays := runner.Cron(cronexpr.MustParse("0 9 * * MON-FRI"))
	third := weekdays.Except(runner.EveryYear(time.January, 1), runner.OnDate(2027, time.January, 5)).Nth(3)
	fmt.Println(third)
	fmt.Println(third.Next(newYear))
	// Output:
	// 0 9 * * MON-FRI except 01-01,2027-01-05 nth 3
	// 2027-01-07 09:00:00 +0000 UTC
}

func ExampleTrigger_Gaps() {
	now := newYear
	trigger, _ := runner.ParseTrigger("0 9 * * *; 1 9 * * *")
	shortest, _ := trigger.Gaps(now, now.AddDate(5, 0, 0)) // one minute
	fmt.Println(shortest)
	// Output: 1m0s
}

func TestRulesAndDaysOffRunAJob(t *testing.T) {
	// The clock of a bubble starts on Saturday, 1 January 2000.
	for text, want := range map[string][]string{
		"DTSTART;TZID=Asia/Tokyo:19900102T090000 RRULE:FREQ=MONTHLY;BYDAY=-1FR until 2000-02-29": {"01-28 00:00", "02-25 00:00"},
		"0 9 1 * * except SAT,SUN move later until 2000-02-01":                                   {"01-03 09:00", "02-01 09:00"},
		"@once 2000-01-02T09:00Z except SUN move later":                                          {"01-03 09:00"},
	} {
		synctest.Test(t, func(t *testing.T) {
			trigger, err := runner.ParseTrigger(text)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			r := runner.New(runner.Config{Location: time.UTC})
			err = r.Add(runner.Job{Name: "job", Trigger: trigger, Run: func(context.Context) error {
				got = append(got, time.Now().UTC().Format("01-02 15:04"))
				return nil
			}})
			ctx, stop := context.WithTimeout(t.Context(), 100*24*time.Hour)
			defer stop()
			if err != nil || r.Run(ctx) != nil || !slices.Equal(got, want) {
				t.Errorf("%s ran at %v, want %v: %v", text, got, want, err)
			}
		})
	}
}
