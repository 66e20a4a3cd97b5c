// Cronexpr lists, explains, checks, compares, converts and pictures cron
// expressions and other triggers, one at a time or all those in a repository.
//
//	cronexpr next '0 15 10 ? * 6L' --zone America/New_York -n 3
//
// Run "cronexpr help" for the commands.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
	_ "time/tzdata" // so that zones work on any machine

	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
)

const (
	exitFault = 1
	exitUsage = 2
)

// A console is everything that a command takes from or gives to its process.
type console struct {
	stdin            io.Reader
	stdout           *bufio.Writer // keeps the first write error for Flush to report
	stderr           io.Writer
	now              time.Time // in the local zone
	columns          int
	colour, progress bool // whether standard output takes colour, and standard error a running count
}

func main() {
	c := console{
		stdin:    os.Stdin,
		stdout:   bufio.NewWriterSize(os.Stdout, 64<<10),
		stderr:   os.Stderr,
		now:      time.Now().In(wall.Local()),
		colour:   wantsColour(os.Stdout),
		columns:  columns(os.Stdout),
		progress: isTerminal(os.Stderr),
	}
	os.Exit(c.run(os.Args[1:]))
}

// A usageError is a mistake in the command line, rather than in an expression.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// errReported fails a command that has already said why.
var errReported = errors.New("reported")

// run carries out a command line and returns its exit code.
func (c *console) run(args []string) int {
	if len(args) == 0 {
		fmt.Fprint(c.stderr, overview())
		return exitUsage
	}
	err := c.dispatch(args[0], args[1:])
	err = cmp.Or(c.stdout.Flush(), err)

	var usage usageError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &usage):
		topic := ""
		if _, err := findCommand(args[0]); err == nil {
			topic = " " + args[0]
		}
		fmt.Fprintf(c.stderr, "cronexpr: %s\nRun \"cronexpr help%s\" for usage.\n", printable(err.Error()), topic)
		return exitUsage
	case !errors.Is(err, errReported):
		fmt.Fprintln(c.stderr, "cronexpr: "+printable(withoutPrefix(err)))
	}
	return exitFault
}

func (c *console) dispatch(name string, args []string) error {
	switch name {
	case "help", "-h", "-help", "--help":
		return c.help(args)
	case "-version", "--version":
		name = "version"
	}
	cmd, err := findCommand(name)
	if err != nil {
		return err
	}
	o, err := cmd.parseFlags(args)
	if errors.Is(err, flag.ErrHelp) {
		return c.help([]string{name})
	} else if err != nil {
		return err
	}
	return cmd.run(c, o)
}

func findCommand(name string) (command, error) {
	i := slices.IndexFunc(commands, func(cmd command) bool { return cmd.name == name })
	if i < 0 {
		return command{}, usagef("unknown command %.32q; the command comes first, as in: cronexpr next '0 9 * * *'", name)
	}
	return commands[i], nil
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.stdout, format, args...) }

// notef writes a line to standard error.
func (c *console) notef(format string, args ...any) {
	fmt.Fprintln(c.stderr, "cronexpr: "+printable(fmt.Sprintf(format, args...)))
}
