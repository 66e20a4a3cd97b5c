package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/dialect"
)

// options holds a command line. Each command has only some of the flags.
type options struct {
	operands            []string
	parser              cronexpr.Parser
	from, until         moment
	count               int
	countGiven, toRule  bool
	to, dialectB        cronexpr.Dialect
	toZone, machineZone *time.Location
	minGap              time.Duration
	environment, page   string

	paths, exclude, ignore               []string
	json, html, github, strict, complete bool
}

var dialects = func() string {
	var names []string
	for d := 1; d < len(dialect.Table); d++ {
		names = append(names, nameOf(cronexpr.Dialect(d)))
	}
	return strings.Join(names, ", ")
}()

// flagSet binds the command's flags to o. A usage starts with the name of the
// flag's argument.
func (cmd command) flagSet(o *options) *flag.FlagSet {
	counted := "fire times"
	switch cmd.name {
	case "calendar":
		counted = "months"
	case "timeline":
		counted = "starts to list for each schedule"
	}

	var all flag.FlagSet
	all.Func("zone", "ZONE: time zone, such as Europe/Paris (default: local; a schedule's own wins)", zoneSetter(&o.parser.Location))
	all.Func("to-zone", "ZONE: write the same instants for a system that runs in this zone", zoneSetter(&o.toZone))
	all.Func("machine-zone", "ZONE: the zone of schedules that name none and follow their host", zoneSetter(&o.machineZone))
	all.Func("from", "TIME: where to start: +2h, 22:00, 2027-01-02, '2027-01-02 15:04' or RFC 3339 (default: now)", func(s string) (err error) {
		o.from, err = parseMoment(s, false)
		return err
	})
	all.Func("until", "TIME: where to end; +2h and 06:00 count from the start", func(s string) (err error) {
		o.until, err = parseMoment(s, cmd.name == "prev")
		return err
	})
	all.Func("min-gap", "TIME: an error if two runs can be closer than this, such as 5m", func(s string) (err error) {
		o.minGap, err = parseSpan(s)
		return err
	})
	all.Func("n", fmt.Sprintf("COUNT: how many %s (default: %d)", counted, cmd.count), func(s string) (err error) {
		o.count, err = strconv.Atoi(s)
		if err != nil || o.count < 1 {
			return errors.New("write a whole number, 1 or more")
		}
		o.countGiven = true
		return nil
	})
	all.Func("dialect", "NAME: "+dialects+" (default: detect)", func(s string) error { return o.parser.Dialect.UnmarshalText([]byte(s)) })
	all.Func("dialect-b", "NAME: the second expression's (default: --dialect)", targetSetter(&o.dialectB))
	all.Func("to", "NAME: "+dialects+", "+ruleTarget, func(name string) error {
		o.toRule = strings.EqualFold(strings.TrimSpace(name), ruleTarget)
		if !o.toRule && targetSetter(&o.to)(name) != nil {
			return fmt.Errorf("write one of %s, %s", dialects, ruleTarget)
		}
		return nil
	})
	all.StringVar(&o.parser.HashKey, "hash-key", "", "KEY: chooses the value of each H; use the job's name")
	all.Func("f", "PATH: a file, a directory, or - for a crontab on standard input; may be repeated", func(s string) error {
		o.paths = append(o.paths, s)
		return nil
	})
	all.Func("exclude", "GLOB: a name or a path to pass over in a directory; may be repeated", func(s string) error {
		o.exclude = append(o.exclude, s)
		_, err := path.Match(s, "")
		return err
	})
	all.Func("ignore", "CODE: silence a kind of finding; may be repeated", func(s string) error {
		o.ignore = append(o.ignore, strings.Fields(strings.ReplaceAll(s, ",", " "))...)
		return nil
	})
	all.BoolVar(&o.github, "github", false, ": add annotations for GitHub Actions")
	all.StringVar(&o.environment, "env", "", "NAME: show only what runs in this environment, such as staging")
	all.BoolFunc("html", "[FILE.html]: write a web page, to standard output if no file is named", func(s string) error {
		o.html = s != "false"
		if s != "true" && s != "false" {
			o.page = s
		}
		return nil
	})
	all.BoolVar(&o.complete, "complete", false, ": exit 1 if a schedule is unresolved, or none is found")
	all.BoolVar(&o.strict, "strict", false, ": exit 1 on warnings too")
	all.BoolVar(&o.json, "json", false, ": print JSON")

	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name := range strings.FieldsSeq(cmd.flags) {
		flags.Var(all.Lookup(name).Value, name, all.Lookup(name).Usage)
	}
	return flags
}

// targetSetter takes only a real system.
func targetSetter(d *cronexpr.Dialect) func(string) error {
	return func(name string) error {
		if d.UnmarshalText([]byte(name)) != nil || *d == 0 {
			return errors.New("write one of " + dialects)
		}
		return nil
	}
}

func zoneSetter(loc **time.Location) func(string) error {
	return func(name string) (err error) {
		*loc, err = cronexpr.LoadZone(strings.Join(strings.Fields(name), "_")) // America/New York
		return err
	}
}

func (cmd command) parseFlags(args []string) (*options, error) {
	o := &options{count: cmd.count}
	flags := cmd.flagSet(o)
	// Package flag stops at an operand, so take it and go on.
	for len(args) > 0 {
		// No flag's name has a space, so "-1 9 * * *" is an operand.
		if name, _, _ := strings.Cut(args[0], "="); !strings.ContainsAny(name, " \t") {
			if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
				return nil, err
			} else if err != nil {
				return nil, usageError(withoutPrefix(err))
			}
			args = flags.Args()
		}
		if len(args) > 0 {
			o.operands, args = append(o.operands, args[0]), args[1:]
		}
	}
	return o, nil
}

// text returns the one operand.
func (o *options) text() (string, error) {
	switch len(o.operands) {
	case 0:
		return "", usagef("an expression is missing")
	case 1:
		return o.operands[0], nil
	}
	return "", usagef("got %d arguments, not one expression: quote it, as in '0 9 * * *', or the shell splits it and turns * into file names", len(o.operands))
}
