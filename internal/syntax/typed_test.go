package syntax_test

import (
	"fmt"
	"testing"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

func TestShortenCutsBetweenCharacters(t *testing.T) {
	for limit, want := range []string{"", "a", "a", "aé", "aé", "aé", "aé", "aé😀", "aé😀"} {
		if got := syntax.Shorten("aé😀", limit); got != want {
			t.Errorf("to %d bytes: got %q, want %q", limit, got, want)
		}
	}
	if got := syntax.Shorten("\x80\x80\x80\x80\x80\x80\x80\x80", 6); len(got) != 3 {
		t.Errorf("bytes that are not UTF-8 were cut to %q", got)
	}
}

func ExampleTrim() {
	fmt.Printf("%q\n", syntax.Trim("\ufeff@daily\r\n"))
	// Output: "@daily"
}
