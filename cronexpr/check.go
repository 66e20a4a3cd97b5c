package main

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/cronexpr/internal/operand"
	"github.com/cronexpr/cronexpr/internal/english"
)

// A tally is what check has seen so far.
type tally struct {
	Dialect    cronexpr.Dialect `json:"dialect,omitempty"` // if there is just one
	Checked    int              `json:"checked"`
	Errors     int              `json:"errors"`
	Warnings   int              `json:"warnings"`
	Unresolved int              `json:"unresolved,omitempty"`
	Unknown    int              `json:"unknown,omitempty"` // of those checked, how many only by the rules that all dialects share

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
	case r.System == find.Unknown:
		t.Checked++
		t.Unknown++
	case r.System != "":
		t.Checked++
	}
	if r.Dialect != 0 {
		t.dialects[r.Dialect], t.Dialect = true, r.Dialect
		if len(t.dialects) > 1 {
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
	slices.Sort(names)
	if names != nil {
		text += " as " + strings.Join(names, ", ")
	}
	text += fmt.Sprintf(": %s, %s", count(t.Errors, "error"), count(t.Warnings, "warning"))
	if t.Unresolved > 0 {
		text += fmt.Sprintf("; %d unresolved", t.Unresolved)
	}
	if t.Unknown > 0 {
		text += fmt.Sprintf("; %d of an unknown system, checked only for what is wrong in every dialect", t.Unknown)
	}
	return text + "."
}

func count(n int, noun string) string {
	if n == 0 {
		return "no " + english.Plural(n, noun)
	}
	return english.Quantity(n, noun)
}

// toldFindings has the latest findings that were printed. One wrong line, such as a
// zone or a template's key, can stand for many schedules and is told once.
type toldFindings map[string]bool

func (told toldFindings) repeats(f find.Finding) bool {
	const most = 1024
	key := position(f.Place) + f.Reason
	if told[key] {
		return true
	}
	if len(told) == most {
		clear(told)
	}
	told[key] = true
	return false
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
	told := toldFindings{}
	for r := range results {
		if o.paths != nil {
			r.Findings = slices.DeleteFunc(r.Findings, told.repeats)
		}
		t.add(r)
		switch {
		case o.json:
			report.add(r)
		case o.paths == nil && r.Verdict == audit.Error && r.Findings[0].Code == "syntax" && !o.github:
			return c.reportFindings(r.Findings)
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
	switch {
	case o.complete && t.Unresolved > 0:
		return fmt.Errorf("--complete: %s could not be resolved", count(t.Unresolved, "schedule"))
	case o.complete && t.Checked == 0:
		return errors.New("--complete: no schedule was found")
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
	return slices.Values([]audit.Result{operand.Check(text, o.parser, c.judge(o, o.parser.Location))}), nil
}

func (c *console) printResult(r audit.Result, annotate bool) {
	if r.Schedule.Unresolved {
		c.printf("%s\n", printable(fmt.Sprintf("%sunresolved: %s", position(r.Schedule.Place), clip(cmp.Or(r.Schedule.Text, "its value is elsewhere"), 80))))
	}
	for _, p := range r.Findings {
		printFinding(c.stdout, p)
		if annotate {
			c.annotate(p)
		}
	}
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotate writes the workflow command that shows a finding in GitHub's diff.
func (c *console) annotate(p find.Finding) {
	c.printf("::%s title=cronexpr %s", severity(p), p.Code)
	if p.File != "" {
		c.printf(",file=%s", escapeProperty.Replace(printable(inRepository(p.File))))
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

// inRepository returns a file's path from the top of its repository, as GitHub wants it.
func inRepository(name string) string {
	absolute, err := filepath.Abs(name)
	if _, missing := os.Lstat(name); err != nil || missing != nil {
		return name
	}
	// The workspace stands in for a repository that was checked out without git.
	shortest := absolute
	for _, top := range []string{find.RepositoryRoot(absolute), os.Getenv("GITHUB_WORKSPACE")} {
		if within, err := filepath.Rel(top, absolute); err == nil && filepath.IsLocal(within) && len(within) < len(shortest) {
			name, shortest = within, within
		}
	}
	return filepath.ToSlash(name)
}
