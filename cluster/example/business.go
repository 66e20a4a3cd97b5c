package main

import (
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

// A businessDay is a customer's wish for a report at 09:00 on the nth business
// day of each month, as a form would send it.
type businessDay struct {
	Nth      int      `json:"nth"` // -1 is the last
	Zone     string   `json:"zone"`
	Holidays []string `json:"holidays"` // such as 2027-05-06
}

var weekdaysAtNine = cronexpr.MustParse("0 9 * * MON-FRI")

func (b businessDay) trigger() (runner.Trigger, error) {
	zone, err := cronexpr.LoadZone(b.Zone)
	if err != nil {
		return runner.Trigger{}, err
	}
	trigger := runner.Cron(weekdaysAtNine.In(zone))
	var holidays []runner.DayOff
	for _, text := range b.Holidays {
		date, err := time.Parse(time.DateOnly, text)
		if err != nil {
			return runner.Trigger{}, err
		}
		holidays = append(holidays, runner.OnDate(date.Date()))
	}
	return trigger.Except(holidays...).Nth(b.Nth), nil
}
