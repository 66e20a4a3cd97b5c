package cronexpr_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/cronexpr/cronexpr"
)

func ExampleParse() {
	e, err := cronexpr.Parse("CRON_TZ=America/New_York 0 15 10 ? * 6L")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Next(time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)))
	// Output: 2027-01-29 10:15:00 -0500 EST
}

// Quartz and Spring number the weekdays differently, so name the dialect.
func ExampleParser() {
	const text = "0 0 9 ? * 1"
	for _, dialect := range []cronexpr.Dialect{cronexpr.Spring, cronexpr.Quartz} {
		e, err := cronexpr.Parser{Dialect: dialect}.Parse(text)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(e.Describe())
	}
	// Output:
	// At 09:00 on Mondays
	// At 09:00 on Sundays
}

// H spreads jobs out, and gives each the same time on every run.
func ExampleParser_hashKey() {
	e, err := cronexpr.Parser{HashKey: "report"}.Parse("H H * * *")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e)
	// Output: 32 7 * * *
}

// The clock skips 02:30 on 14 March, so that day's run comes right after the gap.
func ExampleExpression_After() {
	e := cronexpr.MustParse("CRON_TZ=America/New_York 30 2 * * *")
	for t := range e.After(time.Date(2027, 3, 13, 0, 0, 0, 0, time.UTC)) {
		if t.Day() > 15 {
			break
		}
		fmt.Println(t)
	}
	// Output:
	// 2027-03-13 02:30:00 -0500 EST
	// 2027-03-14 03:00:00 -0400 EDT
	// 2027-03-15 02:30:00 -0400 EDT
}

func ExampleExpression_Prev() {
	payday := cronexpr.MustParse("0 0 9 LW * ?")
	fmt.Println(payday.Prev(time.Date(2027, 2, 10, 0, 0, 0, 0, time.UTC)))
	// Output: 2027-01-29 09:00:00 +0000 UTC
}

func ExampleExpression_Matches() {
	officeHours := cronexpr.MustParse("* * 9-16 * * MON-FRI")
	now := time.Date(2027, 1, 4, 10, 30, 0, 123456789, time.UTC)
	fmt.Println(officeHours.Matches(now.Truncate(time.Second)))
	// Output: true
}

func ExampleExpression_Describe() {
	fmt.Println(cronexpr.MustParse("0 0/15 9-17 * * MON-FRI").Describe())
	// Output: Every 15 minutes from 09:00 through 17:45, Monday through Friday
}

func ExampleExpression_Format() {
	fmt.Println(cronexpr.MustParse("0 0 9 ? * MON-FRI").Format(cronexpr.Kubernetes))
	_, err := cronexpr.MustParse("0 0 9 L * ?").Format(cronexpr.Kubernetes)
	fmt.Println(err)
	// Output:
	// 0 9 * * 1-5 <nil>
	// cronexpr: Kubernetes cannot express L (the last day of the month)
}

func ExampleExpression_UnmarshalText() {
	var config struct{ Backup cronexpr.Expression }
	if err := json.Unmarshal([]byte(`{"Backup": "0 3 * * 6,0"}`), &config); err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Backup)
	// Output: 0 3 * * SUN,SAT
}

func ExampleParser_Check() {
	findings, err := cronexpr.Parser{}.Check("0 9 31 * *", time.Now())
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings {
		fmt.Println(f.Code+":", f.Reason)
	}
	// Output: short-month: there is no 31st in February, April, June, September or November
}

func ExampleSyntaxError() {
	_, err := cronexpr.Parse("0 24 * * *")
	var syntax *cronexpr.SyntaxError
	if errors.As(err, &syntax) {
		fmt.Println(syntax.Field, syntax.Offset, syntax.Excerpt)
	}
	fmt.Println(err)
	// Output:
	// hour 2 24
	// cronexpr: hour "24" at byte 2: not in the range 0 to 23; midnight is 0, and a range that runs until midnight ends at 23
}

func ExampleExpression_Count() {
	e := cronexpr.MustParse("CRON_TZ=America/New_York */15 * * * *")
	day := cronexpr.Date(2027, time.November, 7, 0, 0, 0, e.Location())
	fmt.Println(e.Count(day, day.AddDate(0, 0, 1))) // that day has 25 hours
	// Output: 100
}

// On the day that the clock skips 02:58, that fire comes at 03:00.
func ExampleExpression_Gaps() {
	e := cronexpr.MustParse("CRON_TZ=America/New_York 58 1,2 * * *")
	fmt.Println(e.Gaps(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), time.Time{}))
	// Output: 2m0s 23h0m0s
}

func ExampleExpression_Equal() {
	fmt.Println(cronexpr.MustParse("0 0 1-7 * */7").Equal(cronexpr.MustParse("0 0 0 ? * SUN#1")))
	// Output: true
}

func ExampleExpression_Rezone() {
	e := cronexpr.MustParse("CRON_TZ=Pacific/Auckland 30 5 * * FRI")
	from := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for range 2 {
		list, until, err := e.Rezone(time.UTC, from)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(list, "until", until)
		from = until.Add(-time.Nanosecond)
	}
	// Output:
	// [CRON_TZ=UTC 30 16 * * THU] until 2027-04-03 14:00:00 +0000 UTC
	// [CRON_TZ=UTC 30 17 * * THU] until 2027-09-25 14:00:00 +0000 UTC
}

func ExampleLoadZone() {
	fmt.Println(cronexpr.LoadZone(" america/new_york\n"))
	_, err := cronexpr.LoadZone("Mars/Olympus")
	fmt.Println(err)
	// Output:
	// America/New_York <nil>
	// cronexpr: zone "Mars/Olympus": unknown time zone; write an IANA name such as Europe/Paris or UTC
}
