package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// remedies says, by the code of a syntax error, how to follow its hint in a shell.
var remedies = map[string]string{
	"ambiguous-weekday": " (--dialect quartz or --dialect spring)",
	"bare-eventbridge":  " (--dialect eventbridge)",
	"large-step":        " (which every command here takes, as does Kubernetes, but cron does not)",
	"interval":          " (leave out --dialect)",
	"needs-hash-key":    " (--hash-key KEY)",
}

// hintFor returns a hint with the flag that follows it. It names no flag for a file,
// whose place settles the dialect, nor after a hint that offers a text.
func hintFor(p find.Finding) string {
	switch words := strings.Fields(p.Hint); {
	case p.File != "", strings.Contains(p.Hint, "OnCalendar="):
		return p.Hint
	case p.Cause == "wrong-dialect" && strings.HasPrefix(p.Hint, "name the "):
		return p.Hint + " (--dialect " + strings.ToLower(words[2]) + ")"
	}
	return p.Hint + remedies[p.Cause]
}

func severity(p find.Finding) string {
	if p.Warning {
		return "warning"
	}
	return "error"
}

func reason(p find.Finding) string {
	if p.Field != "" {
		return p.Field + ": " + p.Reason
	}
	return p.Reason
}

func position(p find.Place) string {
	switch {
	case p.File == "":
		return ""
	case p.Line == 0:
		return p.File + ": "
	}
	return fmt.Sprintf("%s:%d:%d: ", p.File, p.Line, p.Column())
}

func (c *console) reportFindings(findings []find.Finding) error {
	for _, p := range findings {
		printFinding(c.stderr, p)
	}
	return errReported
}

// printFinding shows a finding's line with a caret under the fault.
func printFinding(w io.Writer, p find.Finding) {
	heading := position(p.Place) + severity(p) + ": " + reason(p)
	if p.Code != "syntax" {
		heading += " [" + p.Code + "]"
	}
	fmt.Fprintln(w, printable(heading))

	at := p.Place
	if p.Within != "" {
		at = find.Place{Source: p.Within, Byte: p.Offset}
	}
	if at.Source != "" || p.File == "" {
		const context = 48 // characters on each side of the caret
		before := []rune(at.Source[max(0, at.Byte-8*context):at.Byte])
		if len(before) > context {
			before = append([]rune("..."), before[len(before)-context:]...)
		}
		after := []rune(syntax.Shorten(at.Source[at.Byte:], 8*context))
		if len(after) > context {
			after = append(after[:context], []rune("...")...)
		}
		fmt.Fprintf(w, "  %s\n  %s%s\n", printable(string(before)+string(after)),
			strings.Repeat(" ", width(printable(string(before)))), strings.Repeat("^", max(1, width(printable(p.Excerpt)))))
	}
	if hint := hintFor(p); hint != "" {
		fmt.Fprintf(w, "  hint: %s\n", printable(hint))
	}
}

var packagePrefix = regexp.MustCompile(`(^|: )(cronexpr|runner): `)

// withoutPrefix leaves out the name of the package that an error comes from.
func withoutPrefix(err error) string { return packagePrefix.ReplaceAllString(err.Error(), "$1") }
