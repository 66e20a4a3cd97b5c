package typed_test

import (
	"fmt"
	"testing"

	"github.com/cronexpr/cronexpr/internal/typed"
)

func TestShortenCutsBetweenCharacters(t *testing.T) {
	for limit, want := range []string{"", "a", "a", "aé", "aé", "aé", "aé", "aé😀", "aé😀"} {
		if got := typed.Shorten("aé😀", limit); got != want {
			t.Errorf("to %d bytes: got %q, want %q", limit, got, want)
		}
	}
	if got := typed.Shorten("\x80\x80\x80\x80\x80\x80\x80\x80", 6); len(got) != 3 {
		t.Errorf("bytes that are not UTF-8 were cut to %q", got)
	}
}

func ExampleTrim() {
	fmt.Printf("%q\n", typed.Trim("\ufeff@daily\r\n"))
	// Output: "@daily"
}
