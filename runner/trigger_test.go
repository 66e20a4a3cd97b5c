package runner

import (
	"testing"
	"time"
)

func parsed(t *testing.T, text string) Trigger {
	t.Helper()
	trigger, err := ParseTrigger(text)
	if err != nil {
		t.Fatal(err)
	}
	return trigger
}

func TestNextAndPrev(t *testing.T) {
	at, none := midnight.Add, time.Time{}
	tokyo := time.FixedZone("Tokyo", 9*60*60)
	nine := cron("0 9 * * *")
	for _, tt := range []struct {
		name             string
		trigger          Trigger
		from, prev, next time.Time
	}{
		{"cron", nine, at(9 * hour), at(-15 * hour), at(33 * hour)},
		{"cron before its start", nine.From(at(33 * hour)), midnight, none, at(33 * hour)},
		{"cron after its end", nine.Until(at(9 * hour)), at(9 * day), at(9 * hour), none},
		{"bounds in another zone", nine.From(at(day).In(tokyo)), midnight, none, at(33 * hour)},
		{"end in another zone", nine.Until(at(day).In(tokyo)), at(9 * day), at(9 * hour), none},
		{"zone of the argument", nine, at(hour).In(tokyo), midnight, at(day)},
		{"own schedule", Cron(scheduleFunc(cron("* * 9 1 1 *").Next)), at(40 * day), at(10*hour - sec), at(366*day + 9*hour)},
		{"own schedule that never fires", Cron(scheduleFunc(Off().Next)), midnight, none, none},
		{"on the grid", FixedRate(hour).From(midnight), at(2 * hour), at(hour), at(3 * hour)},
		{"off the grid", FixedRate(hour).From(midnight), at(2*hour + 1), at(2 * hour), at(3 * hour)},
		{"at the anchor", FixedRate(hour).From(midnight), midnight, none, at(hour)},
		{"before the anchor", FixedRate(hour).From(midnight), at(-day), none, midnight},
		{"grid after its end", FixedRate(hour).From(midnight).Until(at(2 * hour)), at(day), at(2 * hour), none},
		{"anchor in 1600", FixedRate(7 * day).From(time.Date(1600, 1, 3, 0, 0, 0, 0, time.UTC)), midnight, at(-5 * day), at(2 * day)},
		{"no anchor", FixedRate(hour), at(sec), at(sec - hour), at(sec + hour)},
		{"delay", FixedDelay(hour), at(sec), at(sec - hour), at(sec + hour)},
		{"delay before its start", FixedDelay(hour).From(at(day)), midnight, none, at(day)},
		{"off", Off(), midnight, none, none},
		{"zero", Trigger{}, midnight, none, none},
		{"no period", FixedRate(0), midnight, none, none},
	} {
		equal(t, tt.name+": Next", tt.trigger.Next(tt.from), tt.next)
		equal(t, tt.name+": Prev", tt.trigger.Prev(tt.from), tt.prev)
	}
}

func TestEqual(t *testing.T) {
	groups := [][]string{
		{"-", "- until 2027-01-04T09:00:00Z"},
		{"0 9 * * 1-5", "00 09 * * mon-fri"},
		{"CRON_TZ=UTC 0 9 * * 1-5"},
		{"0 9 * * 1-5 until 2027-01-04T09:00:00Z", "0 9 * * 1-5 until 2027-01-04T10:00:00+01:00"},
		{"@every 90m", "@every 1h30m", "@every 5400000"},
		{"@every 1h"},
		{"@delay 1h"},
		{"@every 1h from 2027-01-04T09:00:00Z", "@every 60m from 2027-01-04T10:00:00+01:00"},
		{"@every 1h from 2027-01-04T09:00:01Z"},
	}
	for i, group := range groups {
		for j, others := range groups {
			for _, a := range group {
				for _, b := range others {
					equal(t, a+" = "+b, parsed(t, a).Equal(parsed(t, b)), i == j)
				}
			}
		}
	}
	f := scheduleFunc(Off().Next)
	equal(t, "functions", Cron(f).Equal(Cron(f)), false)
	equal(t, "pointers", Cron(&f).Equal(Cron(&f)), true)
}
