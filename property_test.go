package cronexpr_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
)

// oracleYears is how far the oracle walks. An answer beyond that is checked to
// be a fire, with none in the years walked.
const oracleYears = 9

// checkAgainstOracle checks Next, Prev and Matches at one instant.
func checkAgainstOracle(t rapid.TB, e cronexpr.Expression, slow *slowCron, at time.Time) {
	t.Helper()
	loc := at.Location()
	next, prev := e.Next(at), e.Prev(at)
	for _, fire := range []time.Time{next, prev} {
		if !fire.IsZero() && (fire.Nanosecond() != 0 || fire.Location() != loc || !slow.fires(loc, fire.Unix())) {
			t.Fatalf("%q from %s in %s gave %s, which is not a fire", e, stamp(at), loc, stamp(fire))
		}
	}

	limit := at.AddDate(oracleYears, 0, 0)
	if want := slow.next(at, limit); !want.Equal(next) && (!want.IsZero() || !next.After(limit)) {
		t.Fatalf("%q in %s: Next(%s) = %s, want %s", e, loc, stamp(at), stamp(next), stamp(want))
	}

	since := at.AddDate(-oracleYears, 0, 0)
	if prev.After(since) {
		since = prev
	}
	if missed := slow.next(since, at.Add(-1)); !missed.IsZero() || !prev.Before(at) {
		t.Fatalf("%q in %s: Prev(%s) = %s, passing over %s", e, loc, stamp(at), stamp(prev), stamp(missed))
	}

	if want := at.Nanosecond() == 0 && slow.fires(loc, at.Unix()); e.Matches(at) != want {
		t.Fatalf("%q in %s: Matches(%s) = %t", e, loc, stamp(at), !want)
	}
}

func TestSearchAgreesWithOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		checkAgainstOracle(t, s.parse(t), slowParse(s.Text, s.Dialect), drawInstant(t))
	})
}

// Daily expressions meet the clock change beside which they start.
func TestClockChangesAgreeWithOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := sample{cronexpr.Spring, pick(t, "0", drawField(t, 0, 59, nil, nil)) + " " +
			drawField(t, 0, 59, nil, nil) + " " + pick(t, "0-3,23", drawField(t, 0, 23, nil, nil)) + " * * *"}
		checkAgainstOracle(t, s.parse(t), slowParse(s.Text, s.Dialect), drawInstant(t))
	})
}

// drawEven writes a field whose values are evenly spaced around the dial, or nearly.
func drawEven(t *rapid.T, size int) string {
	step := pick(t, 1, size, 1, size, 2, 3, 4, 6, 12, size/2, between(t, 1, size))
	field := fmt.Sprintf("%d/%d", between(t, 0, step-1), step)
	return pick(t, field, field, field, "*", strconv.Itoa(between(t, 0, size-1)), field+","+strconv.Itoa(between(t, 0, size-1)))
}

func TestPeriodsAgreeWithOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := sample{cronexpr.Spring, drawEven(t, 60) + " " + drawEven(t, 60) + " " + drawEven(t, 24) + " * * *"}
		e, at := s.parse(t), drawInstant(t)
		checkAgainstOracle(t, e, slowParse(s.Text, s.Dialect), at.Add(time.Duration(between(t, -60, 60))*time.Hour))

		day := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		want := 0
		if shortest, longest := e.Gaps(day, day.AddDate(0, 0, 3)); shortest == longest {
			want = int(shortest / time.Second)
		}
		if e.Period() != want {
			t.Fatalf("%q has the period %d, want %d", s.Text, e.Period(), want)
		}
	})
}

// Next and Prev test the neighbouring second of such an expression before they search.
func TestEverySecondAgreesWithOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := sample{cronexpr.Quartz, strings.Join([]string{
			"*", pick(t, "*", "*/2", "0-29"), pick(t, "*", "*/2", "0-11"), pick(t, "* * ?", "? * MON-THU", "*/2 * ?", "* */2 ?", "1-15,L * ?", "? * MON#1,TUE#2,WED,FRIL", "* * ? 1970/2"),
		}, " ")}
		checkAgainstOracle(t, s.parse(t), slowParse(s.Text, s.Dialect), drawInstant(t).Add(time.Duration(between(t, -400, 400))*time.Hour))
	})
}

func TestPlainFieldsAgreeWithItems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fields := make([]string, between(t, 5, 7))
		for i := range fields {
			n := strconv.Itoa(pick(t, between(t, 1, 7), between(t, 1, 7), between(t, 1, 7), 0, 12, 23, 24, 25, 31, 32, 59, 60, 61))
			fields[i] = pick(t, "*", "*", "*", "*", n, n, "*/"+n, "*/"+n, n+",2", "2-"+n, n+"-7,1", "1-"+n+"/2", "*/"+n+",1", pick(t, "?", "?/2", "*/", "*/L", "*/2/2", "1,*", "1,*/2"))
		}
		parser, text := cronexpr.Parser{Dialect: pick(t, 0, 0, pick(t, allDialects...))}, strings.Join(fields, " ")
		got, err := parser.Parse(text)
		if want, ok := parser.ParseByItems(text); got != want || ok != (err == nil) {
			t.Fatalf("%q in %v: got %q and %v, want %q", text, parser.Dialect, got, err, want)
		}
	})
}

func TestPrevMirrorsNext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := drawSample(t).parse(t)
		fires := take(e.After(drawInstant(t)), 6)
		if len(fires) == 0 {
			return
		}
		back := take(e.Before(fires[len(fires)-1].Add(1)), len(fires))
		for i, fire := range fires {
			if mirror := back[len(back)-1-i]; !mirror.Equal(fire) || !e.Matches(fire) {
				t.Fatalf("%q: forward %v, backward %v", e, fires, back)
			}
		}
	})
}

func TestAnswerDoesNotDependOnStart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, at := drawSample(t).parse(t), drawInstant(t)
		next := e.Next(at)
		prev := e.Prev(next)
		if next.IsZero() || prev.IsZero() {
			return
		}
		gap := next.Unix() - prev.Unix()
		ahead := rapid.Int64Range(0, gap-1).Draw(t, "ahead")
		inside := time.Unix(prev.Unix()+pick(t, ahead, gap-1-ahead), 5e8).In(at.Location())
		if !e.Next(inside).Equal(next) || !e.Prev(inside).Equal(prev) {
			t.Fatalf("%q from %v gives %v and %v, want %v and %v", e, inside, e.Prev(inside), e.Next(inside), prev, next)
		}
	})
}

// checkSameFires compares two expressions on both sides of an instant.
func checkSameFires(t rapid.TB, want, got cronexpr.Expression, at time.Time) {
	t.Helper()
	around := func(e cronexpr.Expression) []time.Time { return append(take(e.After(at), 8), take(e.Before(at), 8)...) }
	if diff := cmp.Diff(around(want), around(got)); diff != "" {
		t.Fatalf("%q and %q differ around %v:\n%s", want, got, at, diff)
	}
	if !cronexpr.SameFields(want, got) {
		t.Fatalf("%q and %q compile differently", want, got)
	}
}

func checkRoundTrip(t rapid.TB, e cronexpr.Expression, at time.Time) {
	t.Helper()
	reread, err := cronexpr.Parse(e.String())
	if err != nil {
		t.Fatalf("String gave %q: %v", e, err)
	}
	checkSameFires(t, e, reread, at)
}

func TestStringReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := drawSample(t).parse(t)
		if pick(t, false, true) {
			e = e.In(oddLocations()[2*between(t, 0, len(oddZones)-1)])
		}
		checkRoundTrip(t, e, drawInstant(t))
	})
}

func TestTypedFormsEqualCleanForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		blank := func() string { return pick(t, " ", "\t", "  ", "\u00a0", "\u3000", "\u2009", "\r\n") }
		typed := strings.NewReplacer(
			" ", blank(), ",", pick(t, ",", "，")+pick(t, "", blank()), "-", pick(t, "-", "–", "—", "−", "－"),
			"*", pick(t, "*", "＊"), "?", pick(t, "?", "？"), "/", pick(t, "/", "／"), "#", pick(t, "#", "＃"),
			"THU", pick(t, "Thur", "thurs", "Thursday"), "SEP", pick(t, "Sept", "september"), "APR", "April", "JUL", "July",
		).Replace(s.Text)
		typed = pick(t, "", "\ufeff", blank()) + pick(t, typed, strings.ToLower(typed)) + pick(t, "", blank())
		if got, want := (sample{s.Dialect, typed}).parse(t), s.parse(t); got != want {
			t.Fatalf("%q read as %q, want %q", typed, got, want)
		}
	})
}

// After and Before keep their place where they can, and Next searches afresh.
func TestIterationAgreesWithSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, start := drawBusy(t), drawInstant(t).Add(time.Duration(pick(t, 0, between(t, -100, 100)))*time.Hour)
		walk, search := e.After, e.Next
		if pick(t, false, true) {
			walk, search = e.Before, e.Prev
		}
		const most = 400
		at, fires := start, take(walk(start), most)
		for _, fire := range fires {
			at = search(at)
			if at != fire {
				t.Fatalf("%q in %v from %s yields %s, want %s", e, start.Location(), stamp(start), stamp(fire), stamp(at))
			}
		}
		if len(fires) < most && !search(at).IsZero() {
			t.Fatalf("%q in %v from %s stops at %s", e, start.Location(), stamp(start), stamp(at))
		}
	})
}
