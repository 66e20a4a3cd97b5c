package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/cronexpr/cronexpr"
)

// A verdict is the outcome of check.
type verdict struct {
	Dialect  cronexpr.Dialect `json:"dialect,omitempty"`
	Checked  int              `json:"checked"`
	Errors   int              `json:"errors"`
	Warnings int              `json:"warnings"`
	Problems []problem        `json:"problems"`
}

func (v *verdict) add(p problem) {
	if v.Problems = append(v.Problems, p); p.Severity == severityError {
		v.Errors++
	} else {
		v.Warnings++
	}
}

func (c *console) check(o *options) error {
	v := verdict{Problems: []problem{}}
	check := c.checkOperand
	if o.file != "" {
		check = c.checkFile
	}
	if err := check(o, &v); err != nil {
		return err
	}

	if o.json {
		if err := c.printJSON(v); err != nil {
			return err
		}
	} else {
		for _, p := range v.Problems {
			p.print(c.stdout)
		}
		c.printf("Checked %s as %s: %s, %s.\n", count(v.Checked, "expression"), v.Dialect, count(v.Errors, "error"), count(v.Warnings, "warning"))
	}
	if v.Errors > 0 || o.strict && v.Warnings > 0 {
		return errReported
	}
	return nil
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

// problemsIn checks one expression, which is zero if there is an error.
func (c *console) problemsIn(o *options, p cronexpr.Parser, text string) (cronexpr.Expression, []problem, error) {
	e, _ := p.Parse(text) // Check reports any error
	findings, err := p.Check(text, c.start(o, e))
	problems := syntaxProblems(text, err)
	for _, f := range findings {
		if o.parser.Dialect == 0 && (f.Code == "refused" || f.Code == "misread") {
			continue // a crontab with no dialect named gets not-debian
		}
		problems = append(problems, newProblem(severityWarning, text, f))
	}
	return e, problems, err
}

func (c *console) checkOperand(o *options, v *verdict) error {
	text, err := o.text()
	if err != nil {
		return err
	}
	e, problems, err := c.problemsIn(o, o.parser, text)
	if err != nil && !o.json {
		return c.reportSyntax(text, err)
	}
	for _, p := range problems {
		v.add(p)
	}
	v.Checked, v.Dialect = 1, e.Dialect()
	return nil
}

func (c *console) checkFile(o *options, v *verdict) error {
	if len(o.operands) > 0 {
		return usagef("give either an expression or one file with -f")
	}
	name, input := "<stdin>", c.stdin
	if o.file != "-" {
		file, err := os.Open(o.file)
		if err != nil {
			return err
		}
		defer file.Close()
		name, input = o.file, file
	}

	parser := o.parser
	parser.Dialect = cmp.Or(parser.Dialect, cronexpr.Unix)
	v.Dialect = parser.Dialect
	return readCrontab(input, parser.Dialect, func(line crontabLine) {
		var problems []problem
		if line.setsZone {
			parser.Location, problems = line.zone(o.parser.Location)
		} else {
			v.Checked++
			e, found, _ := c.problemsIn(o, parser, line.schedule())
			problems = slices.Concat(found, line.beyondDebian(e), line.surplusField())
		}
		for _, p := range problems {
			p.File, p.Line, p.text = name, line.number, line.text
			v.add(p)
		}
	})
}
