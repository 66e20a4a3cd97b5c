package cronexpr_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// drawBusy favours expressions that fire in the hours of a clock change.
func drawBusy(t *rapid.T) cronexpr.Expression {
	if pick(t, false, true) {
		return drawSample(t).parse(t)
	}
	return sample{cronexpr.Spring, pick(t, "0", "0", drawField(t, 0, 59, nil, nil)) + " " + drawField(t, 0, 59, nil, nil) + " " +
		pick(t, "0-3,23", "1", "2", drawField(t, 0, 23, nil, nil)) + " * * " + pick(t, "*", "*", "SAT,SUN")}.parse(t)
}

// iterate finds Count and Gaps the slow way.
func iterate(e cronexpr.Expression, from, to time.Time) (count int64, shortest, longest time.Duration) {
	var previous time.Time
	for fire := range e.After(from) {
		if fire.After(to) {
			break
		}
		if gap := fire.Sub(previous); count == 1 {
			shortest, longest = gap, gap
		} else if count > 1 {
			shortest, longest = min(shortest, gap), max(longest, gap)
		}
		count, previous = count+1, fire
	}
	return count, shortest, longest
}

func TestCountAndGapsAgreeWithIteration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, from := drawBusy(t), drawInstant(t)
		to := from.Add(time.Duration(between(t, -2, 4*3600)) * time.Second)
		if fires := take(e.After(from), pick(t, 1, 3, 100, 5000)); len(fires) > 0 && pick(t, true, true, false) {
			to = fires[len(fires)-1].Add(pick(t, 0, -1, time.Second, time.Hour))
		}
		count, shortest, longest := iterate(e, from, to)
		gotShortest, gotLongest := e.Gaps(from, to)
		if got := e.Count(from, to); got != count || gotShortest != shortest || gotLongest != longest {
			t.Fatalf("%q in %v from %s to %s: got %d fires, %v to %v apart; want %d, %v to %v",
				e, from.Location(), stamp(from), stamp(to), got, gotShortest, gotLongest, count, shortest, longest)
		}
	})
}

func TestGapsWithNoEnd(t *testing.T) {
	const day = 24 * time.Hour
	from := instant(t, "2027-01-04T00:00:00Z")
	for text, want := range map[string][2]time.Duration{
		"0 0 1,23 * * *":                   {2 * time.Hour, 22 * time.Hour},
		"*/13 * * * *":                     {8 * time.Minute, 13 * time.Minute},
		"TZ=America/New_York 58 1,2 * * *": {2 * time.Minute, 23 * time.Hour},
		"TZ=America/New_York @daily":       {23 * time.Hour, 25 * time.Hour},
		"TZ=America/New_York * * * * * *":  {time.Second, time.Second},
		"0 0 29 2 *":                       {1461 * day, 2921 * day},
		"0 0 0 1 1 ? 2030":                 {},
		"0 0 31 2 *":                       {},
	} {
		if shortest, longest := cronexpr.MustParse(text).Gaps(from, time.Time{}); shortest != want[0] || longest != want[1] {
			t.Errorf("%q: got %v and %v, want %v", text, shortest, longest, want)
		}
	}

	// The search stops early, where the calendar repeats.
	for _, text := range []string{"0 0 0 29 2 MON", "0 0 0 ? 2 SUN#5", "0 30 2 8-14 3 *", "0 0 0 1 1 ? 2030,2199", "0 0 12 31W * ?"} {
		for _, year := range []int{1, 2027, 2590, 9700} {
			e, from := cronexpr.MustParse("TZ=America/Havana "+text), time.Date(year, 1, 2, 0, 0, 0, 0, time.UTC)
			_, wantShortest, wantLongest := iterate(e, from, time.Date(10001, 1, 1, 0, 0, 0, 0, time.UTC))
			if shortest, longest := e.Gaps(from, time.Time{}); shortest != wantShortest || longest != wantLongest {
				t.Errorf("%q from %d: got %v and %v, want %v and %v", text, year, shortest, longest, wantShortest, wantLongest)
			}
		}
	}
}

// Over so long a span, one tally of 400 years stands for the others.
func TestCountOverMillennia(t *testing.T) {
	for _, text := range []string{"0 0 0 29 2 MON", "0 30 0 8-14 3 *", "0 0/30 0 1-7 11 SUN", "0 0 0 1 1 ?", "59 59 23 31 12 ?", "0 0 0 1 1 ? 2030,2199"} {
		for _, years := range [][2]int{{1, 10001}, {2027, 3001}, {2590, 3790}, {8799, 9999}} {
			e := cronexpr.MustParse("TZ=America/Havana " + text)
			from, to := time.Date(years[0], 1, 1, 5, 0, 0, 0, time.UTC), time.Date(years[1], 1, 1, 5, 0, 0, 0, time.UTC)
			if want, _, _ := iterate(e, from, to); e.Count(from, to) != want {
				t.Errorf("%q over %v: got %d, want %d", text, years, e.Count(from, to), want)
			}
		}
	}
}

func TestCountAtTheEndsOfTime(t *testing.T) {
	e := cronexpr.MustParse("TZ=Asia/Tokyo 0 12 * * *")
	if got := e.Count(time.Unix(-1<<62, 0), time.Unix(1<<62, 0)); got != 3652059 {
		t.Errorf("counted %d days in the years 1 to 9999", got)
	}
	if got := (cronexpr.Expression{}).Count(time.Time{}, time.Unix(1<<40, 0)); got != 0 {
		t.Errorf("the zero Expression fires %d times", got)
	}
}

func TestCountDoesNotAllocate(t *testing.T) {
	e, from := cronexpr.MustParse("TZ=America/New_York * * * * *"), instant(t, "2027-01-01T00:00:00Z")
	if n := testing.AllocsPerRun(10, func() { e.Gaps(from, from.Add(time.Duration(e.Count(from, from.AddDate(1, 0, 0)))*time.Minute)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"0 0 1-7 * */7", "0 0 0 ? * SUN#1", true},
		{"0 0 31 1,3 *", "0 0 L JAN,MAR *", true},
		{"0 0 0 L-6,L-5,L-4,L-3,L-2,L-1,L * FRI", "0 0 0 ? * FRIL", true},
		{"0 0 0 29 2 ? 2027-2031", "0 0 0 L 2 ? 2028", true},
		{"0 0 1-28,L,L-1,L-2 * *", "@daily", true},
		{"0 0 31 2 *", "*/5 3 30 2 *", true},
		{"TZ=UTC @daily", "TZ=Etc/UTC 0 0 * * *", true},
		{"0,30 * * * *", "*/30 * * * *", true},
		{"0,30 1 * * *", "*/30 1 * * *", false}, // in a repeated hour
		{"0 0 28 2 *", "0 0 L 2 *", false},
		{"0 0 0 * * ? 1970-2199", "@daily", false},
		{"0 0 0 29 2 ? 1970-2199", "0 0 29 2 *", false},
		{"0 0 0 1 1 ? 1970", "0 0 0 1 1 ? 1970,2199", false},
		{"0 0 0 ? 2 MON#4", "0 0 0 ? 2 MONL", false},
		{"1 0 0 * * *", "@daily", false},
		{"TZ=UTC @daily", "@daily", false},
		{"TZ=Europe/Paris @daily", "TZ=Europe/London @daily", false},
	} {
		if a, b := cronexpr.MustParse(c.a), cronexpr.MustParse(c.b); a.Equal(b) != c.want || b.Equal(a) != c.want {
			t.Errorf("%q and %q: want %t", c.a, c.b, c.want)
		}
	}
	var zero cronexpr.Expression
	loaded := cronexpr.MustParse("@daily").In(zoneNamed(t, "Europe/Paris"))
	if !zero.Equal(cronexpr.Expression{}) || zero.Equal(cronexpr.MustParse("0 0 31 2 *")) || !loaded.Equal(cronexpr.MustParse("TZ=Europe/Paris @daily")) {
		t.Error("wrong about the zero Expression, or a zone loaded twice")
	}
}

// Days are drawn from a few items, so that many pairs are equal.
func TestEqualAgreesWithIteration(t *testing.T) {
	equal := 0
	from, to := instant(t, "2000-01-01T00:00:00Z"), instant(t, "2030-01-01T00:00:00Z")
	rapid.Check(t, func(t *rapid.T) {
		month := pick(t, "2", "1,3", "4", "*")
		draw := func() (cronexpr.Expression, []time.Time) {
			e := cronexpr.MustParse("0 0 0 " + pick(t, "*", "L", "31", "30", "28", "22-28", "25-31", "LW", "31W") + " " + month + " " + pick(t, "*", "MON", "MON#4", "MONL"))
			return e, take(e.After(from), int(e.Count(from, to)))
		}
		a, firesOfA := draw()
		b, firesOfB := draw()
		if a.Equal(b) != slices.Equal(firesOfA, firesOfB) {
			t.Fatalf("%q and %q: got %t", a, b, a.Equal(b))
		}
		if a.Equal(b) && a != b {
			equal++
		}
	})
	if equal < 20 {
		t.Errorf("only %d pairs were spelled differently and equal", equal)
	}
}

func TestRezoneTable(t *testing.T) {
	tabletest.Check(t, "testdata/rezone.tsv", 3, func(row []string) []string {
		list, until, err := cronexpr.MustParse(row[0]).Rezone(zoneNamed(t, row[1]), instant(t, row[2]))
		if err != nil {
			return []string{"error", err.Error()}
		}
		answer := []string{stamp(until)}
		for _, e := range list {
			answer = append(answer, e.In(nil).String())
		}
		return answer
	})
}

// firesOf returns the first fire times of a list, with repeats, after from and before until.
func firesOf(list []cronexpr.Expression, from, until time.Time) (fires []int64) {
	const n = 150
	for _, e := range list {
		for _, fire := range take(e.After(from), n) {
			if until.IsZero() || fire.Before(until) {
				fires = append(fires, fire.Unix())
			}
		}
	}
	slices.Sort(fires)
	return fires[:min(n, len(fires))]
}

func TestRezoneAgreesWithIteration(t *testing.T) {
	refused, tried := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		e, from, loc := drawBusy(t), drawInstant(t), pick(t, oddLocations()...)
		if pick(t, false, true) {
			from, loc = from.In(loc), from.Location() // near a change in the other zone
		}
		e = e.In(from.Location())
		for range 3 {
			list, until, err := e.Rezone(loc, from)
			tried++
			if err != nil {
				refused++
				if !strings.Contains(err.Error(), "years only") && !strings.Contains(err.Error(), "can name") {
					t.Fatalf("%q from %s to %v: %v", e, stamp(from), loc, err)
				}
				return
			}
			if !until.IsZero() && until.Unix() <= from.Unix()+1 {
				t.Fatalf("%q from %s to %v holds until %s", e, stamp(from), loc, stamp(until))
			}
			for i, part := range list {
				checkRoundTrip(t, part.In(nil), from)
				if part.Location() != loc || slices.ContainsFunc(list[:i], part.Equal) {
					t.Fatalf("%q gave %q", e, list)
				}
			}

			starts := []time.Time{from, from.AddDate(0, between(t, 1, 12), 0), from.AddDate(between(t, 1, 90), 0, 0)}
			if _, change := starts[1].ZoneBounds(); change.After(from.Add(2 * time.Hour)) {
				starts = append(starts, change.Add(-2*time.Hour), change.Add(-1))
			}
			if until.After(from.Add(2 * time.Hour)) {
				starts = append(starts, until.Add(-2*time.Hour))
			}
			for _, start := range starts {
				if want, got := firesOf([]cronexpr.Expression{e}, start, until), firesOf(list, start, until); !slices.Equal(want, got) {
					t.Fatalf("%q in %v from %s gave %q in %v until %s, which differ after %s:\n%v\n%v",
						e, e.Location(), stamp(from), list, loc, stamp(until), stamp(start), want, got)
				}
			}
			from = until.Add(-1)
			if until.IsZero() {
				return
			}
		}
	})
	if refused > tried/10 {
		t.Errorf("refused %d of %d", refused, tried)
	}
}

// The year 9999 ends nine hours earlier in Tokyo than in UTC.
func TestRezoneEndsWithSupportedTime(t *testing.T) {
	tokyo, from := zoneNamed(t, "Asia/Tokyo"), instant(t, "9999-12-01T00:00:00Z")
	for text, to := range map[string]*time.Location{"TZ=UTC 0 20 * * *": tokyo, "TZ=Asia/Tokyo 0 5 * * *": time.UTC} {
		_, until, err := cronexpr.MustParse(text).Rezone(to, from)
		if want := instant(t, "9999-12-31T20:00:00Z"); !until.Equal(want) || err != nil {
			t.Errorf("%q holds until %v, %v; want %v", text, until, err, want)
		}
	}
}

// What is one expression on both sides of midnight must come back as one.
func TestRezoneFindsTheSingleExpression(t *testing.T) {
	found, tried, from := 0, 0, instant(t, "1969-01-01T00:00:00Z")
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		texts := strings.Fields(s.Text)
		hour := 1
		if s.Dialect == cronexpr.Quartz || s.Dialect == cronexpr.Spring {
			hour = 2
		}
		texts[hour] = pick(t, "0", "23")
		e := sample{s.Dialect, strings.Join(texts, " ")}.parse(t).In(time.UTC)
		there, until, err := e.Rezone(time.FixedZone("there", pick(t, 7200, -7200)), from)
		tried++
		if err != nil || len(there) != 1 || !until.IsZero() {
			return
		}
		found++
		if back, _, err := there[0].Rezone(time.UTC, from); err != nil || len(back) != 1 || !back[0].Equal(e) {
			t.Fatalf("%q became %q, and then %q, %v", e, there, back, err)
		}
	})
	if found < tried/3 {
		t.Errorf("only %d of %d became one expression", found, tried)
	}
}

// Only Robfig and Gorhill have seconds or a year beside "either day field".
func TestEitherDayWithSecondsOrYears(t *testing.T) {
	from, tokyo := instant(t, "2027-01-01T00:00:00Z"), zoneNamed(t, "Asia/Tokyo")
	for _, s := range []sample{{cronexpr.Robfig, "30 0 20 1,15 * 5"}, {cronexpr.Gorhill, "0 20 L * 5 2028"}, {cronexpr.Gorhill, "30 0 4 1 * 5 2028"}} {
		e := s.parse(t).In(time.UTC)
		checkRoundTrip(t, e, from)
		list, until, err := e.Rezone(tokyo, from)
		if want, got := firesOf([]cronexpr.Expression{e}, from, until), firesOf(list, from, until); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q in Tokyo is %q, %v", e, list, err)
		}
		for _, part := range list {
			checkRoundTrip(t, part, from)
		}
	}
}
