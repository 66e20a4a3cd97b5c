package cronexpr_test

import (
	"iter"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

func take(seq iter.Seq[time.Time], n int) (times []time.Time) {
	for t := range seq {
		times = append(times, t)
		if len(times) == n {
			break
		}
	}
	return times
}

func TestFarTimes(t *testing.T) {
	tokyo := time.FixedZone("", 9*3600)
	for _, c := range []struct {
		text       string
		at         time.Time
		prev, next string
	}{
		{"0 0 12 * * *", time.Time{}, "none", "0001-01-01T12:00:00Z"},
		{"0 0 12 * * *", instant(t, "9999-12-31T12:00:00Z"), "9999-12-30T12:00:00Z", "none"},
		{"0 0 12 * * MON", instant(t, "9999-12-28T00:00:00+09:00"), "9999-12-27T12:00:00+09:00", "none"},
		{"0 0 12 * * SUN", instant(t, "0001-01-03T00:00:00-05:00"), "none", "0001-01-07T12:00:00-05:00"},
		{"0 0 0 29 2 *", instant(t, "0002-01-01T00:00:00Z"), "none", "0004-02-29T00:00:00Z"},
		{"0 0 0 29 2 *", instant(t, "9997-01-01T00:00:00Z"), "9996-02-29T00:00:00Z", "none"},
		{"0 0 0 29 2 MON", instant(t, "2073-01-01T00:00:00Z"), "2072-02-29T00:00:00Z", "2112-02-29T00:00:00Z"},
		{"0 0 0 1 1 ? 2199", instant(t, "0005-01-01T00:00:00+09:00"), "none", "2199-01-01T00:00:00+09:00"},
		{"0 0 0 1 1 ? 1970", instant(t, "9000-01-01T00:00:00+09:00"), "1970-01-01T00:00:00+09:00", "none"},
		{"0 0 0 1 1 ? *", instant(t, "2500-06-01T00:00:00Z"), "2500-01-01T00:00:00Z", "2501-01-01T00:00:00Z"},
		{"0 0 12 L * *", time.Unix(math.MaxInt64/4*3, 0).In(tokyo), "9999-12-31T12:00:00+09:00", "none"},
		{"0 0 12 L * *", time.Unix(math.MinInt64/4*3, 0).UTC(), "none", "0001-01-31T12:00:00Z"},
		{"0 0 12 L * *", time.Unix(math.MaxInt64, 0).UTC(), "9999-12-31T12:00:00Z", "none"},
	} {
		e := cronexpr.MustParse(c.text)
		if prev, next := stamp(e.Prev(c.at)), stamp(e.Next(c.at)); prev != c.prev || next != c.next {
			t.Errorf("%q around %v: got %s and %s, want %s and %s", c.text, c.at, prev, next, c.prev, c.next)
		}
	}
}

func TestEveryMonthEndOfEveryYear(t *testing.T) {
	want := time.Date(1, 1, 31, 0, 0, 0, 0, time.UTC)
	for got := range cronexpr.MustParse("0 0 L * *").After(time.Time{}) {
		if !got.Equal(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		want = time.Date(want.Year(), want.Month()+2, 0, 0, 0, 0, 0, time.UTC)
	}
	if want.Year() != 10000 {
		t.Errorf("stopped before %v", want)
	}
}

func TestCanFire(t *testing.T) {
	for text, want := range map[string]bool{
		"0 0 5 31 2 ?":           false,
		"0 0 5 31W 4,6 ?":        false,
		"0 0 5 L-29 2 ?":         false,
		"0 0 5 L-28 2 ?":         true,
		"0 0 5 15W * SAT":        false,
		"0 0 5 1-7 * MON#2":      false,
		"0 0 5 ? 2 MON#5":        true,
		"0 0 5 29 2 ? 2097-2103": false,
		"0 0 5 1 1 ? 1999":       true,
		"0 5 31 2 MON":           true,

		"TZ=Pacific/Apia 0 0 * 30 12 ? 2011": false, // the day was skipped
	} {
		if got := cronexpr.MustParse(text).CanFire(); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestZeroExpression(t *testing.T) {
	var e cronexpr.Expression
	now := instant(t, "2027-01-02T00:00:00+09:00")
	fires := append(take(e.After(now), 1), take(e.Before(now), 1)...)
	if !e.IsZero() || !e.In(time.UTC).IsZero() || e.CanFire() || e.Matches(now) || len(fires) > 0 || e.String() != "" {
		t.Errorf("the zero Expression is %q and fires at %v", e, fires)
	}
}

func TestIn(t *testing.T) {
	e, at := cronexpr.MustParse("0 9 * * *"), instant(t, "2027-01-02T01:00:00Z")
	bound := e.In(zoneNamed(t, "Asia/Tokyo"))
	if got := stamp(bound.Next(at)); got != "2027-01-03T09:00:00+09:00" {
		t.Errorf("bound: got %s", got)
	}
	if e.Location() != nil || bound.In(nil) != e {
		t.Errorf("In changed its receiver, or In(nil) did not unbind")
	}
}

func TestIteratorPassesTheZeroTime(t *testing.T) {
	if got := take(cronexpr.MustParse("@hourly").After(time.Time{}.Add(-1)), 2); len(got) != 2 || !got[0].IsZero() {
		t.Errorf("got %v", got)
	}
}

func TestIteratorCanBeReused(t *testing.T) {
	seq := cronexpr.MustParse("@daily").After(instant(t, "2027-01-02T01:00:00Z"))
	if first, again := take(seq, 3), take(seq, 3); !first[0].Equal(again[0]) {
		t.Errorf("began at %v, then at %v", first[0], again[0])
	}
}

func TestAllocations(t *testing.T) {
	if size := reflect.TypeFor[cronexpr.Expression]().Size(); size > 128 {
		t.Errorf("an Expression takes %d bytes", size)
	}
	for _, text := range []string{"* * * * *", "0 15 10 ? * 6L", "0 0 9 LW JAN,JUL ? 2030-2040", "TZ=Europe/Paris H H * * *", "@daily"} {
		parser := cronexpr.Parser{HashKey: "report"}
		var e cronexpr.Expression
		if n := testing.AllocsPerRun(100, func() { e, _ = parser.Parse(text) }); n != 0 || e.IsZero() {
			t.Errorf("Parse(%q) allocates %v times", text, n)
		}
		for _, loc := range oddLocations()[:4] {
			at := time.Date(2045, 3, 1, 0, 0, 0, 0, loc)
			if n := testing.AllocsPerRun(100, func() { e.Matches(e.Prev(e.Next(at))) }); n != 0 {
				t.Errorf("%q in %s: searching allocates %v times", text, loc, n)
			}
		}
	}
	for _, items := range []int{20, 35, 2000} {
		long := strings.Repeat("1,", items) + "1 * * * *"
		if n := testing.AllocsPerRun(10, func() { cronexpr.MustParse(long) }); n > 1 {
			t.Errorf("Parse of %d bytes allocates %v times", len(long), n)
		}
	}
}

func TestIterationStopsAtTheEndsOfTime(t *testing.T) {
	for _, zone := range []string{"UTC", "Asia/Tokyo"} {
		for text, want := range map[string]int{"0 12 * * *": 10, "0 12 * * FRI": 2, "0 12 6,31 * *": 1} {
			e := cronexpr.MustParse("TZ=" + zone + " " + text)
			late := take(e.After(time.Date(9999, 12, 22, 0, 0, 0, 0, e.Location())), 99)
			early := take(e.Before(time.Date(1, 1, 13, 0, 0, 0, 0, e.Location())), 99)
			if len(late) != want || len(early) != want+2*(want/10) {
				t.Errorf("%q ends with %v, and starts with %v", e, late, early)
			}
		}
	}
}
