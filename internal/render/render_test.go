package render_test

import (
	"strings"
	"testing"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// The table has a column for each dialect.
func TestFormats(t *testing.T) {
	tabletest.Check(t, "testdata/formats.tsv", 1, func(row []string) (texts []string) {
		for d := cronexpr.Dialect(1); int(d) < len(dialect.Table); d++ {
			text, err := cronexpr.MustParse(row[0]).Format(d)
			if err != nil {
				text = strings.TrimPrefix(err.Error(), "cronexpr: "+d.String()+" ")
			}
			texts = append(texts, text)
		}
		return texts
	})
}
