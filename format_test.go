package cronexpr_test

import (
	"strings"
	"testing"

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

func TestFormatReadsBack(t *testing.T) {
	formatted := map[cronexpr.Dialect]int{}
	rapid.Check(t, func(t *rapid.T) {
		e, at := drawSample(t).parse(t), drawInstant(t)
		for _, d := range allDialects {
			if text, err := e.Format(d); err == nil {
				formatted[d]++
				checkSameFires(t, e, sample{d, text}.parse(t), at)
			}
		}
	})
	for _, d := range allDialects {
		if formatted[d] < 100 {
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
