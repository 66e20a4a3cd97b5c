// Package scan cuts a trigger's text into words with their byte offsets, so that
// an error can point at one.
package scan

import (
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Scanner is a text and a position in it. Copy one to look ahead.
type Scanner struct {
	Text string
	Pos  int
}

// A Word is a piece of the text, which may be empty, and the byte at which it starts.
type Word struct {
	Text  string
	Start int
}

// Error returns an error that points at w.
func (w Word) Error(code, reason, hint string) *cronexpr.SyntaxError {
	return &cronexpr.SyntaxError{Code: code, Offset: w.Start, Excerpt: syntax.Excerpt(w.Text), Reason: reason, Hint: hint}
}

// ErrorOf returns a note as an error that points at w.
func (w Word) ErrorOf(note *syntax.Note) *cronexpr.SyntaxError {
	return w.Error(note.Code, note.Reason, note.Hint)
}

// Is reports whether w is a keyword, in any letter case.
func (w Word) Is(keyword string) bool { return strings.EqualFold(w.Text, keyword) }

// Rest returns what is not yet read.
func (s *Scanner) Rest() string { return s.Text[s.Pos:] }

// Here returns the empty Word at the scanner's position.
func (s *Scanner) Here() Word { return Word{Start: s.Pos} }

// SkipBlanks passes over blanks.
func (s *Scanner) SkipBlanks() { s.until(func(r rune) bool { return !syntax.IsBlank(r) }) }

// Take passes over mark if the rest of the text begins with it, and reports whether it did.
func (s *Scanner) Take(mark string) bool {
	found := strings.HasPrefix(s.Rest(), mark)
	if found {
		s.Pos += len(mark)
	}
	return found
}

// UpTo reads up to the first of the characters in marks, blanks included.
func (s *Scanner) UpTo(marks string) Word {
	return s.until(func(r rune) bool { return strings.ContainsRune(marks, r) })
}

// Word passes over blanks, and reads up to the next blank or character in marks.
func (s *Scanner) Word(marks string) Word {
	s.SkipBlanks()
	return s.until(func(r rune) bool { return syntax.IsBlank(r) || strings.ContainsRune(marks, r) })
}

// List reads one Word or more, with commas between them. A missing item is an empty Word.
func (s *Scanner) List(marks string) (words []Word) {
	for {
		words = append(words, s.Word(marks+",，"))
		ahead := *s
		ahead.SkipBlanks()
		if !ahead.Take(",") && !ahead.Take("，") {
			return words
		}
		*s = ahead
	}
}

func (s *Scanner) until(stop func(rune) bool) Word {
	w := Word{s.Rest(), s.Pos}
	if end := strings.IndexFunc(w.Text, stop); end >= 0 {
		w.Text = w.Text[:end]
	}
	s.Pos += len(w.Text)
	return w
}

var clauses = []string{"except", "move", "nth", "from", "until"}

// BeginsClause reports whether a text begins with one of the words that follow a
// trigger to give it days off or bounds.
func BeginsClause(text string) bool {
	s := Scanner{Text: text[:min(len(text), 16)]}
	word := s.Word(";)")
	return word.Start == 0 && slices.ContainsFunc(clauses, word.Is)
}
