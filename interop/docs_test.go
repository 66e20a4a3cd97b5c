package interop

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestDocsQuoteTheTests(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		must(t, err)
		return strings.ReplaceAll(string(text), "\t", "")
	}
	source := read("robfig_test.go") + read("gocron_test.go") + read("river_test.go")
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../docs/other-schedulers.md"), -1)
	if len(blocks) == 0 {
		t.Error("the page has no Go code")
	}
	for _, block := range blocks {
		if !strings.Contains(source, block[1]) {
			t.Errorf("in no test:\n%s", block[1])
		}
	}
}
