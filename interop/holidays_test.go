package interop

import (
	"testing"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/us"

	"github.com/cronexpr/cronexpr/internal/doctest"
	"github.com/cronexpr/cronexpr/runner"
)

func holidays(list []*cal.Holiday, firstYear, lastYear int) (days []runner.DayOff) {
	for year := firstYear; year <= lastYear; year++ {
		for _, holiday := range list {
			if _, observed := holiday.Calc(year); !observed.IsZero() {
				days = append(days, runner.OnDate(observed.Date()))
			}
		}
	}
	return days
}

func TestBusinessDaysAreThoseOfRickarCal(t *testing.T) {
	calendar := cal.NewBusinessCalendar()
	calendar.AddHoliday(us.Holidays...)
	weekdays, err := runner.ParseTrigger("CRON_TZ=America/New_York 0 9 * * MON-FRI")
	must(t, err)
	for _, n := range []int{1, 3, -1} {
		// The holidays of 2047 are there because New Year's Day may be observed on 31 December.
		text, err := weekdays.Except(holidays(us.Holidays, 2027, 2047)...).Nth(n).MarshalText()
		must(t, err)
		stored, err := runner.ParseTrigger(string(text))
		must(t, err)
		for month := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC); month.Year() < 2047; month = month.AddDate(0, 1, 0) {
			fire, want := stored.Next(month.Add(6*time.Hour)), calendar.WorkdayN(month.Year(), month.Month(), n)
			if fire.Month() != month.Month() || fire.Day() != want {
				t.Errorf("business day %d of %s is %v, want day %d", n, month.Format("January 2006"), fire, want)
			}
		}
	}
}

func TestTriggersPageQuotesTheTests(t *testing.T) {
	doctest.Quotes(t, "../docs/triggers.md", "holidays_test.go", "../runner/trigger_example_test.go")
}
