package cronexpr_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
)

func TestFormats(t *testing.T) {
	checkTable(t, "testdata/formats.tsv", 1, func(row []string) (texts []string) {
		for _, d := range allDialects {
			text, err := cronexpr.MustParse(row[0]).Format(d)
			if err != nil {
				text = strings.TrimPrefix(err.Error(), "cronexpr: "+d.String()+" ")
			}
			texts = append(texts, text)
		}
		return texts
	})
}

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
