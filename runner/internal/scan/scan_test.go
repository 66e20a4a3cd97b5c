package scan

import (
	"strings"
	"testing"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

func TestWord(t *testing.T) {
	for _, c := range []struct {
		text string
		want Word
		rest string
	}{
		{"nth 3", Word{"nth", 0}, " 3"},
		{" \t3;x", Word{"3", 2}, ";x"},
		{"\u200b\u00a0a\u3000b", Word{"a", 5}, "\u3000b"}, // offsets count bytes
		{" )", Word{"", 1}, ")"},
		{"  ", Word{"", 2}, ""},
	} {
		s := Scanner{Text: c.text}
		expect.Equal(t, c.text, s.Word(";)"), c.want)
		expect.Equal(t, c.text+": the rest", s.Rest(), c.rest)
	}
}

func TestList(t *testing.T) {
	for _, c := range []struct {
		text string
		want []Word
		rest string
	}{
		{"a b", []Word{{"a", 0}}, " b"},
		{"a , b;c", []Word{{"a", 0}, {"b", 4}}, ";c"},
		{"a，b", []Word{{"a", 0}, {"b", 4}}, ""},
		{"a,,b,", []Word{{"a", 0}, {"", 2}, {"b", 3}, {"", 5}}, ""}, // so that a stray comma can be pointed at
	} {
		s := Scanner{Text: c.text}
		expect.Equal(t, c.text, s.List(";"), c.want)
		expect.Equal(t, c.text+": the rest", s.Rest(), c.rest)
	}
}

func TestTakeAndUpToSkipNoBlanks(t *testing.T) {
	s := Scanner{Text: " a b::c"}
	expect.Equal(t, "Take before a blank", s.Take("a"), false)
	expect.Equal(t, "UpTo", s.UpTo(";:"), Word{" a b", 0})
	expect.Equal(t, "Take", s.Take("::"), true)
	expect.Equal(t, "Here", s.Here(), Word{"", 6})
}

func TestBeginsClause(t *testing.T) {
	for text, want := range map[string]bool{
		"except SAT": true, "MOVE later": true, "nth": true, "from;": true, "until)": true,
		"exception": false, "UNTIL=20270101": false, " from": false, "": false,
	} {
		expect.Equal(t, text, BeginsClause(text), want)
	}
}

func TestErrorRepeatsOnlyAnExcerpt(t *testing.T) {
	got := Word{strings.Repeat("x", 100), 7}.ErrorOf(&syntax.Note{Code: "code", Reason: "reason", Hint: "hint"})
	expect.Equal(t, "the error", *got, cronexpr.SyntaxError{Code: "code", Offset: 7, Excerpt: strings.Repeat("x", 32), Reason: "reason", Hint: "hint"})
}
