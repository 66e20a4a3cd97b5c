package main

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
)

// A tally is what check has seen so far.
type tally struct {
	Dialect    cronexpr.Dialect `json:"dialect,omitempty"` // if there is just one
	Checked    int              `json:"checked"`
	Errors     int              `json:"errors"`
	Warnings   int              `json:"warnings"`
	Unresolved int              `json:"unresolved,omitempty"`

	dialects map[cronexpr.Dialect]bool
}

func (t *tally) add(r audit.Result) {
	for _, p := range r.Findings {
		if p.Warning {
			t.Warnings++
		} else {
			t.Errors++
		}
	}
	switch {
	case r.Schedule.Unresolved:
		t.Unresolved++
	case r.System != "":
		t.Checked++
	}
	if r.Dialect != 0 {
		if t.dialects[r.Dialect], t.Dialect = true, r.Dialect; len(t.dialects) > 1 {
			t.Dialect = 0
		}
	}
}

func (t *tally) String() string {
	text := "Checked " + count(t.Checked, "expression")
	var names []string
	for d := range maps.Keys(t.dialects) {
		names = append(names, d.String())
	}
	if slices.Sort(names); names != nil {
		text += " as " + strings.Join(names, ", ")
	}
	text += fmt.Sprintf(": %s, %s", count(t.Errors, "error"), count(t.Warnings, "warning"))
	if t.Unresolved > 0 {
		text += fmt.Sprintf("; %d unresolved", t.Unresolved)
	}
	return text + "."
}

func count(n int, noun string) string {
	switch n {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// check prints each result as it comes, and keeps none.
func (c *console) check(o *options) error {
	if o.json && o.github {
		return usagef("give either --json or --github")
	}
	results, err := c.checked(o)
	if err != nil {
		return err
	}
	t, report := tally{dialects: map[cronexpr.Dialect]bool{}}, newCheckJSON(c.stdout)
	for r := range results {
		t.add(r)
		switch {
		case o.json:
			report.add(r)
		case o.paths == nil && r.Verdict == audit.Error && r.Findings[0].Code == "syntax" && !o.github:
			return c.reportProblems(r.Findings)
		default:
			c.printResult(r, o.github)
		}
		if _, err := c.stdout.Write(nil); err != nil {
			return err
		}
	}
	if !o.json {
		c.printf("%s\n", &t)
	} else if err := report.finish(t, o.paths != nil); err != nil {
		return err
	}
	if t.Errors > 0 || o.strict && t.Warnings > 0 {
		return errReported
	}
	return nil
}

func (c *console) checked(o *options) (iter.Seq[audit.Result], error) {
	if o.paths != nil {
		return c.search(o, o.parser.Location)
	}
	text, err := o.text()
	if err != nil {
		return nil, err
	}
	e, _ := typedEntry(text, o.parser.Dialect)
	return slices.Values([]audit.Result{c.judge(o, o.parser.Location).Entry(e)}), nil
}

func (c *console) printResult(r audit.Result, annotate bool) {
	if r.Schedule.Unresolved {
		c.printf("%s\n", printable(fmt.Sprintf("%sunresolved: %s", position(r.Schedule.Place), clip(cmp.Or(r.Schedule.Text, "its value is elsewhere"), 80))))
	}
	for _, p := range r.Findings {
		if printProblem(c.stdout, p); annotate {
			c.annotate(p)
		}
	}
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotate writes the workflow command that shows a problem in GitHub's diff.
func (c *console) annotate(p find.Finding) {
	c.printf("::%s title=cronexpr %s", severity(p), p.Code)
	if p.File != "" {
		c.printf(",file=%s", escapeProperty.Replace(printable(p.File)))
	}
	if p.Line > 0 {
		c.printf(",line=%d,col=%d", p.Line, p.Column())
	}
	c.printf("::%s", escapeMessage.Replace(printable(reason(p))))
	if hint := hintFor(p); hint != "" {
		c.printf("%%0A%s", escapeMessage.Replace(printable(hint)))
	}
	c.printf("\n")
}
