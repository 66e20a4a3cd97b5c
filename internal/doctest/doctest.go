// Package doctest keeps the Go code in the manual true.
package doctest

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Quotes fails t unless every Go block of a Markdown page stands, but for its
// indentation, in one of the source files, which the compiler checks.
func Quotes(t *testing.T, page string, sources ...string) {
	t.Helper()
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), "\t", "")
	}
	var source string
	for _, path := range sources {
		source += read(path)
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(page), -1)
	if blocks == nil {
		t.Errorf("%s has no Go code", page)
	}
	for _, block := range blocks {
		if !strings.Contains(source, block[1]) {
			t.Errorf("%s has code that is not in %s:\n%s", page, strings.Join(sources, " or "), block[1])
		}
	}
}
