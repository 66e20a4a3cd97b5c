package interop

import (
	"testing"

	"github.com/cronexpr/cronexpr/internal/doctest"
)

func TestDocsQuoteTheTests(t *testing.T) {
	doctest.Quotes(t, "../docs/other-schedulers.md", "robfig_test.go", "gocron_test.go", "river_test.go")
	doctest.Quotes(t, "../docs/migrating.md", "migrating_test.go")
}
