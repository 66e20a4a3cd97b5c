package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

type command struct {
	name     string
	summary  string
	operand  string
	flags    string // their names, in the order that help shows them
	count    int    // the default for -n
	run      func(*console, *options) error
	examples []string
}

var commands = []command{
	{
		name: "next", summary: "List the coming fire times", operand: "'EXPRESSION'",
		flags: "zone from n until dialect hash-key json", count: 5, run: (*console).next,
		examples: []string{
			"'0 15 10 ? * 6L' --zone America/New_York -n 3",
			"'*/15 9-17 * * MON-FRI' --from 2027-01-04 --until '2027-01-04 12:00' --json",
			"'DTSTART:20270105T090000Z RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH'",
		},
	},
	{
		name: "prev", summary: "List past fire times, latest first", operand: "'EXPRESSION'",
		flags: "zone from n until dialect hash-key json", count: 5, run: (*console).prev,
		examples: []string{"'0 0 L * *' -n 1", "'30 2 * * *' --zone Europe/Berlin --from 2027-03-30"},
	},
	{
		name: "explain", summary: "Say in English what an expression and each of its fields mean", operand: "'EXPRESSION'",
		flags: "zone from n dialect hash-key json", count: 5, run: (*console).explain,
		examples: []string{"'0 0/15 9-17 * * MON-FRI'", "'H H(1-5) * * *' --hash-key backup"},
	},
	{
		name: "check", summary: "Find errors, and what is valid but probably not meant", operand: "('EXPRESSION' | -f PATH)",
		flags: "f strict complete min-gap ignore exclude zone from dialect hash-key json github", run: (*console).check,
		examples: []string{"'* 9 31 * *'", "'*/10 * * * *' --dialect kubernetes --min-gap 5m", "'0 9 * * *; 30 9 * * *' --min-gap 5m", "-f . --strict"},
	},
	{
		name: "timeline", summary: "Show what runs in a window of time, and how to spread pile-ups", operand: "-f PATH",
		flags: "f from until zone machine-zone env n exclude dialect json html", count: 5, run: (*console).timeline,
		examples: []string{"-f .", "-f . --zone Europe/Berlin --from 22:00 --until +4h", "-f . --until +1w --html"},
	},
	{
		name: "diff", summary: "Say whether two expressions are the same, or where they differ", operand: "'A' 'B'",
		flags: "zone from n dialect dialect-b hash-key json", count: 5, run: (*console).diff,
		examples: []string{"'0 0 1-7 * */7' '0 0 0 ? * SUN#1'", "'0 9 * * 1-5' 'OnCalendar=Mon..Fri 09:00'"},
	},
	{
		name: "convert", summary: "Write a schedule for another cron system or zone, or as an RRULE", operand: "'EXPRESSION' --to DIALECT",
		flags: "to to-zone zone from dialect hash-key json", run: (*console).convert,
		examples: []string{
			"'0 0 9 ? * MON-FRI' --to kubernetes",
			"'30 4 * * 1 /usr/bin/backup' --to systemd",
			"'0 0 9 ? * 6L' --zone Europe/Paris --to rrule",
			"'30 5 * * FRI' --zone Pacific/Auckland --to github --to-zone UTC",
		},
	},
	{
		name: "calendar", summary: "Draw months with the fire days marked", operand: "'EXPRESSION'",
		flags: "zone from n dialect hash-key json", count: 3, run: (*console).calendar,
		examples: []string{"'0 9 25 * * except SAT,SUN move earlier'", "'30 2 * * SUN' --zone America/New_York --from 2027-03-01 -n 1"},
	},
	{name: "version", summary: "Print the version", flags: "json", run: (*console).version},
}

func overview() string {
	var b strings.Builder
	b.WriteString("Usage: cronexpr COMMAND 'EXPRESSION' [flags]\n\nCommands:\n")
	for _, cmd := range commands {
		fmt.Fprintf(&b, "  %-9s %s\n", cmd.name, cmd.summary)
	}
	b.WriteString(`  help      Show a command's flags and examples, as in: cronexpr help next

Example:
  cronexpr next '0 15 10 ? * 6L' --zone America/New_York -n 3

Quote the expression. Flags go before or after it. In its place may stand a line
of a crontab or a timer, or any trigger: '@every 2w from 2027-01-04T09:00',
'0 9 * * MON-FRI except 12-25 until 2028-06-30', or an RRULE with its DTSTART.
Dialects, for --dialect: ` + dialects + `.
The exit code is 1 for a bad expression or a difference, and 2 for a bad command line.
`)
	return b.String()
}

func (c *console) help(args []string) error {
	if len(args) == 0 || args[0] == "help" {
		c.printf("%s", overview())
		return nil
	}
	cmd, err := findCommand(args[0])
	if err != nil {
		return err
	}
	c.printf("%s.\n\nUsage: %s [flags]\n\nFlags:\n", cmd.summary, strings.TrimSpace("cronexpr "+cmd.name+" "+cmd.operand))
	flags := cmd.flagSet(new(options))
	for name := range strings.FieldsSeq(cmd.flags) {
		argument, usage, _ := strings.Cut(flags.Lookup(name).Usage, ": ")
		c.printf("  %-20s %s\n", "--"[:min(len(name), 2)]+name+" "+argument, usage)
	}
	if cmd.examples != nil {
		c.printf("\nExamples:\n")
	}
	for _, example := range cmd.examples {
		c.printf("  cronexpr %s %s\n", cmd.name, example)
	}
	return nil
}

func (c *console) version(o *options) error {
	if len(o.operands) > 0 {
		return usagef("version takes no expression")
	}
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	if o.json {
		return c.printJSON(map[string]string{"version": version, "go": runtime.Version()})
	}
	c.printf("cronexpr %s %s\n", version, runtime.Version())
	return nil
}
