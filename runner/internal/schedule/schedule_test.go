package schedule

import (
	"fmt"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

func january(day, hour int) time.Time { return time.Date(2027, 1, day, hour, 0, 0, 0, time.UTC) }

func TestZeroTimeIsNever(t *testing.T) {
	var never time.Time
	early, late := january(1, 0), january(2, 0)
	for _, c := range []struct {
		a, b, earlier time.Time
		reached       bool
	}{
		{early, late, early, true},
		{late, early, early, false},
		{early, early, early, true},
		{never, late, late, false},
		{late, never, late, false},
	} {
		what := fmt.Sprint(c.a, " and ", c.b)
		expect.Equal(t, what+": Earlier", Earlier(c.a, c.b), c.earlier)
		expect.Equal(t, what+": Reached", Reached(c.a, c.b), c.reached)
	}
}

func TestGrid(t *testing.T) {
	grid := Grid{january(4, 9), 6 * time.Hour} // 03:00, 09:00, 15:00 and 21:00 on every day
	for _, c := range []struct{ at, floor time.Time }{
		{january(4, 9), january(4, 9)},
		{january(4, 9).Add(-1), january(4, 3)},
		{january(1, 2), january(0, 21)},
		{january(4, 14).AddDate(1000, 0, 0), january(4, 9).AddDate(1000, 0, 0)}, // further than a Duration holds
		{january(4, 14).AddDate(-1000, 0, 0), january(4, 9).AddDate(-1000, 0, 0)},
	} {
		expect.Equal(t, "Floor", grid.Floor(c.at), c.floor)
		expect.Equal(t, "Next", grid.Next(c.at), c.floor.Add(6*time.Hour))
	}
}

func TestNthOf(t *testing.T) {
	const days = 1<<1 | 1<<15 | 1<<31
	for n, want := range map[int][]int{1: {1}, 3: {31}, 4: {}, -1: {31}, -3: {1}, -4: {}} {
		expect.Equal(t, fmt.Sprint("nth ", n), syntax.Members(nthOf(days, n)), want)
	}
}

func TestValidate(t *testing.T) {
	daily := Cron(cronexpr.MustParse("@daily"))
	for _, c := range []struct {
		kind Kind
		want string
	}{
		{daily, "<nil>"},
		{Nth(daily, -31), "<nil>"},
		{Nth(daily, 32), "nth counts the days of a month; write 1 to 31, or -1 to -31 to count from the end"},
		{Every(0, 292*12, january(1, 0)), "<nil>"},
		{Every(0, 292*12+1, january(1, 0)), "the period is over 292 years"},
		// What wraps an invalid Kind keeps its reason.
		{Union(daily, Once(time.Time{})), "no time for Once"},
		{Bound(Nth(Union(), 1), january(1, 0), time.Time{}), "a union of no triggers"},
	} {
		expect.Equal(t, c.kind.String(), fmt.Sprint(Validate(c.kind)), c.want)
	}
}

func TestPartsAreHeldToTheBoundsAroundThem(t *testing.T) {
	for text, want := range map[string]string{
		"(@daily until 2027-01-05T00:00Z); - until 2027-01-09T00:00Z":  "0 0 * * * until 2027-01-05T00:00:00Z",
		"(@daily until 2027-01-09T00:00Z); - until 2027-01-05T00:00Z":  "0 0 * * * until 2027-01-05T00:00:00Z",
		"(@daily until 2027-01-05T00:00Z); - from 2027-01-09T00:00Z":   "-",
		"(@every 5h from 2027-01-04T00:00Z); - from 2027-01-04T06:00Z": "@every 5h0m0s from 2027-01-04T10:00:00Z", // still on its grid
	} {
		k, err := Parse(cronexpr.Parser{}, text)
		expect.NoError(t, err)
		expect.Equal(t, text, Parts(k)[0].String(), want)
	}
}

func TestTraitsOfAUnion(t *testing.T) {
	for text, want := range map[string]string{
		"(TZ=UTC @daily); (TZ=UTC @weekly)":        "UTC",
		"(TZ=UTC @daily); (TZ=Asia/Tokyo @weekly)": "no one zone",
		"(@daily); (TZ=UTC @weekly)":               "no one zone, floating",
	} {
		k, err := Parse(cronexpr.Parser{}, text)
		expect.NoError(t, err)
		got := "no one zone"
		if loc := k.Traits().Zone; loc != nil {
			got = loc.String()
		}
		if k.Traits().Floating {
			got += ", floating"
		}
		expect.Equal(t, text, got, want)
	}
}

func TestOnlyRobfigChangesEvery(t *testing.T) {
	for _, d := range []cronexpr.Dialect{cronexpr.Kubernetes, cronexpr.EventBridge, 255} {
		k, err := Parse(cronexpr.Parser{Dialect: d}, "@every 1500ms")
		expect.NoError(t, err)
		expect.Equal(t, fmt.Sprint(d), k.String(), "@every 1.5s")
	}
}

func TestCompiledKeepsOnlyRecentZones(t *testing.T) {
	var c compiled
	builds := 0
	c.compile(Traits{Floating: true}, func(time.Time) strand.Set {
		builds++
		return nil
	})
	var times []time.Time
	for offset := range maxZones + 1 {
		times = append(times, january(1, 0).In(time.FixedZone("east", offset)))
		c.Next(times[offset])
	}
	c.Next(times[1])
	expect.Equal(t, "builds, after a zone that is kept", builds, maxZones+1)
	c.Next(times[0])
	expect.Equal(t, "builds, after the oldest zone", builds, maxZones+2)
}
