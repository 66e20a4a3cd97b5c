package rrule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/runner/internal/scan"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// monday is 4 January 2027 at 09:00.
const monday = "DTSTART:20270104T090000Z RRULE:"

func mustRead(t *testing.T, text string) (c *Recurrence, rest string) {
	t.Helper()
	s := scan.Scanner{Text: text}
	c, err := Read(&s, nil)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return c, s.Rest()
}

func TestReadStopsWhereTheRecurrenceEnds(t *testing.T) {
	for after, want := range map[string]string{
		";":                       "",
		";)":                      ")",
		"; except SAT":            "except SAT",
		"\n until 2028-01-01":     "until 2028-01-01", // indented, and not folded
		";COU\r\n NT=2 nth 1":     "nth 1",
		"; EXDATE:20270105 nth 1": "nth 1",
		"; @daily":                "; @daily",
		";TZ=UTC @daily":          ";TZ=UTC @daily", // a zone prefix, and not a part of the rule
		";" + monday:              ";" + monday,
	} {
		_, rest := mustRead(t, monday+"FREQ=DAILY"+after)
		expect.Equal(t, after, rest, want)
	}
}

func TestEqual(t *testing.T) {
	const berlin = "DTSTART;TZID=Europe/Berlin:20270104T090000 RRULE:FREQ=DAILY"
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{monday + "FREQ=YEARLY", monday + "FREQ=YEARLY;BYMONTH=1;BYMONTHDAY=4;BYHOUR=9;BYMINUTE=0;BYSECOND=0", true},
		{monday + "FREQ=YEARLY", monday + "FREQ=YEARLY;BYMONTHDAY=4", false}, // which is every month
		{monday + "FREQ=HOURLY", monday + "FREQ=HOURLY;BYHOUR=9", false},
		{monday + "FREQ=WEEKLY", monday + "FREQ=WEEKLY;BYDAY=MO;WKST=SU", true},
		{monday + "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU", monday + "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;WKST=SU", false},
		{berlin + ";UNTIL=20270701T090000", berlin + ";UNTIL=20270701T070000Z", true},
		{berlin + " EXDATE:20270105T090000", berlin + " EXDATE:20270105T080000Z", true},
		{berlin + " EXDATE:20270105T100000", berlin + " RDATE:20270105T100000", false},
	} {
		a, _ := mustRead(t, c.a)
		b, _ := mustRead(t, c.b)
		expect.Equal(t, c.a+" and "+c.b, a.Equal(b), c.want)
	}
}

func TestAllFireTimes(t *testing.T) {
	for parts, want := range map[string]string{
		"FREQ=MONTHLY;BYMONTHDAY=30;COUNT=2":                       "01-30T09:00 03-30T09:00", // 30 February is not counted
		"FREQ=DAILY;COUNT=3 EXDATE:20270105":                       "01-04T09:00 01-06T09:00", // but an EXDATE is
		"FREQ=DAILY;BYHOUR=8,10;COUNT=2":                           "01-04T10:00 01-05T08:00",
		"FREQ=DAILY;BYHOUR=23;UNTIL=20270105":                      "01-04T23:00 01-05T23:00",
		"FREQ=DAILY;UNTIL=20270105T090000Z":                        "01-04T09:00 01-05T09:00",
		"FREQ=HOURLY;INTERVAL=13;COUNT=4":                          "01-04T09:00 01-04T22:00 01-05T11:00 01-06T00:00",
		"FREQ=HOURLY;INTERVAL=2;BYHOUR=10":                         "",                                    // it has only odd hours
		"FREQ=MONTHLY;BYDAY=MO,FR;BYSETPOS=2,-1;COUNT=3":           "01-04T09:00 01-29T09:00 02-05T09:00", // Friday the 1st is position 1
		"FREQ=HOURLY;BYMINUTE=0,20,40;BYSETPOS=-2;COUNT=2":         "01-04T09:20 01-04T10:20",
		"FREQ=YEARLY;BYDAY=5MO;COUNT=1":                            "02-01T09:00",
		"FREQ=YEARLY;BYMONTH=2,3;BYDAY=5MO;COUNT=1":                "03-29T09:00",
		"FREQ=DAILY;COUNT=1 RDATE:20270102 RDATE:20270104T090000Z": "01-02T09:00 01-04T09:00",
	} {
		c, _ := mustRead(t, monday+parts)
		set := c.Compile()(time.UTC)
		var fires []string
		for at := set.Next(time.Time{}); !at.IsZero() && len(fires) < 9; at = set.Next(at) {
			fires = append(fires, at.Format("01-02T15:04"))
		}
		expect.Equal(t, parts, strings.Join(fires, " "), want)
	}
}

// With weeks that begin on Monday, the RFC's week numbers are those of ISO 8601.
func TestWeekNumbersAgreeWithPackageTime(t *testing.T) {
	p := pattern{rule: rule{weekStart: int(time.Monday)}}
	for date := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC); date.Year() < 2048; date = date.AddDate(0, 0, 1) {
		year, wantWeek := date.ISOWeek()
		_, wantWeeks := time.Date(year, 12, 28, 0, 0, 0, 0, time.UTC).ISOWeek() // always in the last week
		if index, weeks := p.weekOf(strand.DayOf(date), date.Year()); index+1 != wantWeek || weeks != wantWeeks {
			t.Fatalf("%v: got week %d of %d, want %d of %d", date, index+1, weeks, wantWeek, wantWeeks)
		}
	}
}

func TestNearestPick(t *testing.T) {
	for _, c := range []struct {
		positions         numbers
		forward, backward []int // from each index among five things
	}{
		{numbers{2}, []int{1, 1, 5, 5, 5}, []int{-1, 1, 1, 1, 1}},
		{numbers{-2, 1}, []int{0, 3, 3, 3, 5}, []int{0, 0, 0, 3, 3}},
		{numbers{-6, 6}, []int{5, 5, 5, 5, 5}, []int{-1, -1, -1, -1, -1}},
	} {
		for index := range 5 {
			what := fmt.Sprint(c.positions, " from ", index)
			expect.Equal(t, what+" forward", c.positions.nearestPick(index, 5, strand.Forward), c.forward[index])
			expect.Equal(t, what+" backward", c.positions.nearestPick(index, 5, strand.Backward), c.backward[index])
		}
	}
}
