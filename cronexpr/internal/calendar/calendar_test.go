package calendar

import (
	"fmt"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/runner"
)

func TestDisplaced(t *testing.T) {
	for text, want := range map[string]string{
		"0 9 1 * * except 02-01":                                                      "[] dropped 1:1",
		"0 9 1 * * except 02-01 move later":                                           "[2] 02-01>02-02",
		"0 9 1 1 * except 01-01..02-03 move later":                                    "[4] 01-01>02-04",
		"0 9 1,2 * * except 02-01 move later":                                         "[2] 02-01>02-02",
		"0 9 1 * * except 02-01 move later until 2027-02-01":                          "[] dropped 1:1",
		"0 9 1-3 * * except 02-01 nth 2":                                              "[3] dropped 1:1",
		"* * * 1,2 * * except 02-01":                                                  "[2] dropped 1:86400",
		"(0 9,10 1 * * except 02-01); 0 10 1 * *":                                     "[1] dropped 1:1",
		"DTSTART:20270201T090000 RRULE:FREQ=DAILY;COUNT=2 EXDATE;VALUE=DATE:20270201": "[2] dropped 1:1",
		"DTSTART:20270201T090000 RRULE:FREQ=HOURLY;COUNT=3 EXDATE:20270201T100000":    "[1] dropped 1:1",
	} {
		trigger, err := runner.ParseTrigger("TZ=UTC " + text)
		if err != nil {
			t.Fatal(err)
		}
		m := Months(trigger, time.Date(2027, 2, 9, 0, 0, 0, 0, time.UTC), 1)[0]
		got := fmt.Sprint(m.Days)
		for _, d := range m.Dropped {
			got += fmt.Sprintf(" dropped %d:%d", d.Day, d.Count)
		}
		for _, move := range m.Moved {
			got += move.From.Format(" 01-02>") + move.To.Format("01-02")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
