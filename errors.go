package cronexpr

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A SyntaxError says where an expression is wrong, why, and how to mend it.
type SyntaxError struct {
	Field   string // such as "hour" or "day of month"; empty if no one field is at fault
	Offset  int    // in bytes from the start of the text
	Excerpt string // the text at fault, cut short if long; empty if something is missing
	Reason  string
	Hint    string
}

func (e *SyntaxError) Error() string {
	var b strings.Builder
	b.WriteString("cronexpr: ")
	if e.Field != "" {
		b.WriteString(e.Field + " ")
	}
	if e.Excerpt != "" {
		fmt.Fprintf(&b, "%q ", e.Excerpt)
	}
	fmt.Fprintf(&b, "at byte %d: %s", e.Offset, e.Reason)
	if e.Hint != "" {
		b.WriteString("; " + e.Hint)
	}
	return b.String()
}

// maxExcerpt bounds how much of the input a message repeats, in bytes.
const maxExcerpt = 32

// shorten returns the start of s, cut between characters.
func shorten(s string) string {
	if len(s) > maxExcerpt {
		end := maxExcerpt
		for end > maxExcerpt-utf8.UTFMax && !utf8.RuneStart(s[end]) {
			end--
		}
		s = s[:end]
	}
	return strings.Clone(s)
}

func (r *reader) fault(f field, start, end int, reason, hint string) *SyntaxError {
	return &SyntaxError{Field: f.String(), Offset: start, Excerpt: shorten(r.text[start:end]), Reason: reason, Hint: hint}
}

func (r *reader) tokenFault(f field, t token, reason, hint string) *SyntaxError {
	return r.fault(f, int(t.start), int(t.end), reason, hint)
}

// fieldFault blames the whole of a field that has been read, or the whole text
// if that field was not written, as in a macro.
func (r *reader) fieldFault(f field, reason, hint string) *SyntaxError {
	if r.written[f].end == 0 {
		return r.fault(f, r.from, len(r.text), reason, hint)
	}
	return r.fault(f, int(r.written[f].start), int(r.written[f].end), reason, hint)
}
