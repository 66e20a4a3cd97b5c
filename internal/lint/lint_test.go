package lint_test

import (
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/internal/tabletest"
)

func TestFindings(t *testing.T) {
	tabletest.Check(t, "testdata/findings.tsv", 3, func(row []string) []string {
		loc, err := time.LoadLocation(row[1])
		if err != nil {
			t.Fatal(err)
		}
		return tabletest.Findings(tabletest.Parser(t, row[0]), row[2], loc)
	})
}
