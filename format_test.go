package cronexpr_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
)

// checkFormatted demands that Format's text means e, and that Check has nothing
// against it.
func checkFormatted(t rapid.TB, e cronexpr.Expression, s sample) {
	t.Helper()
	if !s.parse(t).In(nil).Equal(e.In(nil)) {
		t.Fatalf("%q became %q in %v", e, s.Text, s.Dialect)
	}
	if verdict, findings := verdictOn(cronexpr.Parser{Dialect: s.Dialect}, s.Text, time.Time{}); verdict != "" {
		t.Fatalf("%q became %q, which is %s in %v: %v", e, s.Text, verdict, s.Dialect, findings)
	}
}

func TestFormatReadsBack(t *testing.T) {
	formatted := map[cronexpr.Dialect]int{}
	rapid.Check(t, func(t *rapid.T) {
		e := drawSample(t).parse(t)
		for _, d := range allDialects {
			if text, err := e.Format(d); err == nil {
				formatted[d]++
				checkFormatted(t, e, sample{d, text})
			}
		}
	})
	for _, d := range allDialects {
		// Most samples fire too often for GitHub.
		if formatted[d] < 100 && (d != cronexpr.GitHub || formatted[d] < 25) {
			t.Errorf("only %d expressions were formatted for %v", formatted[d], d)
		}
	}
}

func TestFormatNeedsDialectAndExpression(t *testing.T) {
	_, auto := cronexpr.MustParse("@daily").Format(0)
	_, unknown := cronexpr.MustParse("@daily").Format(99)
	if _, zero := (cronexpr.Expression{}).Format(cronexpr.Unix); auto == nil || unknown == nil || zero == nil {
		t.Errorf("got %v, %v and %v", auto, unknown, zero)
	}
}

func TestFormatAll(t *testing.T) {
	for _, c := range []struct {
		text string
		to   cronexpr.Dialect
		want []string // nil for an error
	}{
		{"0 9 * * MON", cronexpr.GitHub, []string{"0 9 * * 1"}},
		{"0 15 L 3,6,9,12 *", cronexpr.GitHub, []string{"0 15 31 3,12 *", "0 15 30 6,9 *"}},
		{"0 15 14,L 5-7 *", cronexpr.Unix, []string{"0 15 14,31 5,7 *", "0 15 14,30 6 *"}},
		{"0 15 1-29,L-1 1,2,4 *", cronexpr.Kubernetes, []string{"0 15 1-30 1 *", "0 15 1-29 4 *", "0 15 1-29 2 *"}},
		{"0 15 L-29 1,2,4 *", cronexpr.Unix, []string{"0 15 2 1 *", "0 15 1 4 *"}}, // February has no such day
		{"TZ=Asia/Tokyo 0 15 1,L 3,4 *", cronexpr.Systemd, []string{"*-03-01,31 15:00:00 Asia/Tokyo", "*-04-01,30 15:00:00 Asia/Tokyo"}},
		{"0 15 L * *", cronexpr.GitHub, nil}, // February's last day has no number
		{"5 0 15 31 2 *", cronexpr.GitHub, nil},
		{"0 15 L 3,6 *", 0, nil},
	} {
		got, err := cronexpr.MustParse(c.text).FormatAll(c.to)
		if !slices.Equal(got, c.want) || (err == nil) != (c.want != nil) {
			t.Errorf("%q for %v: got %q and %v, want %q", c.text, c.to, got, err, c.want)
		}
	}
	if got, err := (cronexpr.Expression{}).FormatAll(cronexpr.Unix); err == nil {
		t.Errorf("the zero Expression gave %q", got)
	}
}
