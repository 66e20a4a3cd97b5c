package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
)

// options holds a command line. Each command has only some of the flags.
type options struct {
	operands     []string
	parser       cronexpr.Parser
	from, until  *moment
	count        int
	countGiven   bool
	to           cronexpr.Dialect
	file         string
	json, strict bool
}

const dialects = "quartz, spring, unix, kubernetes or eventbridge"

// flagSet binds the command's flags to o. A usage starts with the name of the
// flag's argument.
func (cmd command) flagSet(o *options) *flag.FlagSet {
	counted := "fire times"
	if cmd.name == "calendar" {
		counted = "months"
	}

	var all flag.FlagSet
	all.Func("zone", "ZONE: time zone, such as Europe/Paris (default: local; a CRON_TZ= prefix wins)", func(s string) (err error) {
		o.parser.Location, err = cronexpr.LoadZone(strings.Join(strings.Fields(s), "_")) // America/New York
		return err
	})
	all.Func("from", "TIME: where to start: 2027-01-02, '2027-01-02 15:04' or RFC 3339 (default: now)", func(s string) (err error) {
		o.from, err = parseMoment(s)
		return err
	})
	all.Func("until", "TIME: the last instant to include; lifts the default for -n", func(s string) (err error) {
		o.until, err = parseMoment(s)
		return err
	})
	all.Func("n", fmt.Sprintf("COUNT: how many %s (default: %d)", counted, cmd.count), func(s string) (err error) {
		if o.count, err = strconv.Atoi(s); err != nil || o.count < 1 {
			return errors.New("write a whole number, 1 or more")
		}
		o.countGiven = true
		return nil
	})
	all.Func("dialect", "NAME: "+dialects+" (default: detect)", dialectSetter(&o.parser.Dialect))
	all.Func("to", "NAME: "+dialects, dialectSetter(&o.to))
	all.StringVar(&o.parser.HashKey, "hash-key", "", "KEY: chooses the value of each H; use the job's name")
	all.StringVar(&o.file, "f", "", "FILE: a crontab to check, or - for standard input")
	all.BoolVar(&o.strict, "strict", false, ": exit 1 on findings too")
	all.BoolVar(&o.json, "json", false, ": print JSON")

	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name := range strings.FieldsSeq(cmd.flags) {
		flags.Var(all.Lookup(name).Value, name, all.Lookup(name).Usage)
	}
	return flags
}

func dialectSetter(d *cronexpr.Dialect) func(string) error {
	return func(name string) error { return d.UnmarshalText([]byte(name)) }
}

func (cmd command) parseFlags(args []string) (*options, error) {
	o := &options{count: cmd.count}
	flags := cmd.flagSet(o)
	// Package flag stops at an operand, so take it and go on.
	for len(args) > 0 {
		if isExpression := strings.ContainsAny(strings.SplitN(args[0], "=", 2)[0], " \t"); !isExpression {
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

// A subject is the expression that a command works on.
type subject struct {
	cronexpr.Expression // bound to the zone in force
	header
	from      time.Time
	zoneGiven bool
}

// A header opens every report.
type header struct {
	Text        string           `json:"expression"`
	ReadAs      cronexpr.Dialect `json:"dialect"`
	Zone        string           `json:"zone,omitempty"`
	Description string           `json:"description"`
}

func (c *console) subject(o *options) (subject, error) {
	text, err := o.text()
	if err != nil {
		return subject{}, err
	}
	e, err := o.parser.Parse(text)
	if err != nil {
		return subject{}, c.reportSyntax(text, err)
	}
	if asked := o.parser.Location; asked != nil && asked != e.Location() {
		fmt.Fprintf(c.stderr, "cronexpr: using the expression's own zone, %s, not --zone %s\n", e.Location(), asked)
	}
	from := c.start(o, e)
	loc := from.Location()
	return subject{e.In(loc), header{text, e.Dialect(), loc.String(), e.In(nil).Describe()}, from, e.Location() != nil}, nil
}

// start returns --from, or else the present, in e's zone or else the local one.
func (c *console) start(o *options, e cronexpr.Expression) time.Time {
	loc := cmp.Or(e.Location(), c.now.Location())
	if o.from != nil {
		return o.from.in(loc)
	}
	return c.now.In(loc)
}

func (c *console) printHeader(h header) {
	zone := h.Zone
	if zone == "Local" {
		zone = "local time"
	}
	c.printf("%s\n%s dialect, %s\n\n", h.Description, h.ReadAs, zone)
}
