package diff

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

var from = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func TestFiresAgreeWithIteration(t *testing.T) {
	var all []cronexpr.Expression
	for _, zone := range []string{"America/New_York", "America/Havana", "America/Panama", "Australia/Lord_Howe"} {
		for _, text := range []string{"30 1,2 * * *", "30-30/1 1,2 * * *", "30 1,2 1-30 * *", "0 */6 * * *", "0 0,12 * * *", "30 1 * * SUN"} {
			all = append(all, cronexpr.MustParse("CRON_TZ="+zone+" "+text))
		}
	}
	until := from.AddDate(2, 0, 0)
	for i, a := range all {
		for _, b := range all[:i] {
			var want, got []int64 // negative for b
			for _, side := range []struct {
				e, other cronexpr.Expression
				sign     int64
			}{{a, b, 1}, {b, a, -1}} {
				for at := side.e.Next(from); at.Before(until); at = side.e.Next(at) {
					if !side.other.Matches(at) {
						want = append(want, at.Unix()*side.sign)
					}
				}
			}
			for d := range betweenExpressions(a, b, from) {
				if !d.At.Before(until) {
					break
				}
				got = append(got, map[bool]int64{true: d.At.Unix(), false: -d.At.Unix()}[d.InA])
			}
			slices.Sort(want)
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("%s and %s: got %d differences, want %d", a, b, len(got), len(want))
			}
		}
	}
}

func TestShapeTellsWhereTheClockChanges(t *testing.T) {
	e, start := cronexpr.MustParse("CRON_TZ=America/New_York 0 * * * *"), time.Date(2027, 3, 14, 0, 0, 0, 0, time.UTC)
	if during, after := shapeOf(&e, start), shapeOf(&e, start.AddDate(0, 0, 1)); during == after {
		t.Errorf("both are %+v", during)
	}
}

func trigger(text string) runner.Trigger {
	t, err := runner.ParseTrigger(text)
	if err != nil {
		panic(err)
	}
	return t
}

func (d Difference) String() string { return fmt.Sprint(d.At.UTC().Format(time.DateTime), " ", d.InA) }

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		a, b, want string
		isWhole    bool
	}{
		{"TZ=UTC 0 9 * * *", "TZ=UTC 0 9 * * * except 12-25", "[2027-12-25 09:00:00 true 2028-12-25 09:00:00 true]", true},
		{"TZ=UTC 0 9 * * * until 2027-01-03", "@once 2027-01-03T09:00:00Z", "[]", true},
		{"TZ=UTC 0 9 * * * until 2027-01-03", "@once 2027-01-04T09:00:00Z", "[2027-01-03 09:00:00 true 2027-01-04 09:00:00 false]", true},
		// A rule and an expression with the same wall times treat a skipped one differently.
		{"TZ=Europe/Berlin 30 2 * * *", "DTSTART;TZID=Europe/Berlin:20270101T023000 RRULE:FREQ=DAILY", "[2027-03-28 01:00:00 true 2027-03-28 01:30:00 false]", true},
		{"TZ=UTC * * * * * * except 12-25", "TZ=UTC * * * * * *", "[2027-12-25 00:00:00 false 2027-12-25 00:00:01 false]", false},
		{"TZ=UTC */5 * * * *", "@every 5m from 2027-01-01T00:00:00Z", "[]", false},
	} {
		r := compareTriggers(trigger(c.a), trigger(c.b), from, 2, 1000)
		if got := fmt.Sprint(r.Differences); got != c.want || r.ComparedUntil.IsZero() != c.isWhole {
			t.Errorf("%s and %s: got %s, compared until %v", c.a, c.b, got, r.ComparedUntil)
		}
	}
}

// The first difference is five billion fire times away.
func ExampleCompare() {
	fmt.Println(Compare(trigger("CRON_TZ=UTC * * * * * ? *"), trigger("CRON_TZ=UTC * * * * * ? 2020-2199"), from, 1).Differences)
	// Output: [2200-01-01 00:00:00 true]
}
