package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/cronexpr/cronexpr"
)

// A problem is an error or a finding, placed in a line of text.
type problem struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column"` // in characters, from 1
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Field    string `json:"field,omitempty"`
	Excerpt  string `json:"excerpt"`
	Reason   string `json:"reason"`
	Hint     string `json:"hint"`

	text   string
	offset int
}

const (
	severityError   = "error"
	severityWarning = "warning"
)

func newProblem(severity, text string, f cronexpr.Finding) problem {
	return problem{
		Column: len([]rune(text[:f.Offset])) + 1, Severity: severity, Code: f.Code, Field: f.Field,
		Excerpt: f.Excerpt, Reason: f.Reason, Hint: f.Hint, text: text, offset: f.Offset,
	}
}

// syntaxProblems unpacks the error of Parse or Check.
func syntaxProblems(text string, err error) (problems []problem) {
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs = joined.Unwrap()
	}
	for _, err := range errs {
		if e := (*cronexpr.SyntaxError)(nil); errors.As(err, &e) {
			problems = append(problems, newProblem(severityError, text, cronexpr.Finding{
				Code: "syntax", Field: e.Field, Offset: e.Offset, Excerpt: e.Excerpt, Reason: e.Reason, Hint: e.Hint,
			}))
		}
	}
	return problems
}

func (c *console) reportSyntax(text string, err error) error {
	for _, p := range syntaxProblems(text, err) {
		p.print(c.stderr)
	}
	return errReported
}

// print shows the problem's line with a caret under the fault.
func (p problem) print(w io.Writer) {
	var heading strings.Builder
	if p.File != "" {
		fmt.Fprintf(&heading, "%s:%d:%d: ", p.File, p.Line, p.Column)
	}
	heading.WriteString(p.Severity + ": ")
	if p.Field != "" {
		heading.WriteString(p.Field + ": ")
	}
	heading.WriteString(p.Reason)
	if p.Severity == severityWarning {
		heading.WriteString(" [" + p.Code + "]")
	}

	const context = 48 // characters on each side of the caret
	before, after := []rune(printable(p.text[:p.offset])), []rune(printable(p.text[p.offset:]))
	if len(before) > context {
		before = append([]rune("..."), before[len(before)-context:]...)
	}
	if len(after) > context {
		after = append(after[:context], []rune("...")...)
	}
	fmt.Fprintf(w, "%s\n  %s%s\n  %s%s\n  hint: %s\n", printable(heading.String()), string(before), string(after),
		strings.Repeat(" ", width(string(before))), strings.Repeat("^", max(1, width(printable(p.Excerpt)))), p.Hint)
}

// printable keeps users' text from moving the cursor or hiding itself.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// width counts terminal columns, of which East Asian characters take two.
func width(text string) (columns int) {
	for _, r := range text {
		columns++
		if '\uff01' <= r && r <= '\uff60' || '\u3000' <= r && r <= '\u9fff' || unicode.Is(unicode.Hangul, r) {
			columns++
		}
	}
	return columns
}

func withoutPrefix(err error) string { return strings.Replace(err.Error(), "cronexpr: ", "", 1) }
