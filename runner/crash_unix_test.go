//go:build unix

package runner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/internal/journal"
)

// These tests run a real process. They wait for what it prints, never for a time.

const childJobs = 20

// TestChild is that process. It prints a line as each run begins, and for each error.
func TestChild(t *testing.T) {
	path := os.Getenv("RUNNER_TEST_FILE")
	if path == "" {
		t.Skip("other tests start this one")
	}
	var unlimited syscall.Rlimit
	equal(t, "Getrlimit", syscall.Getrlimit(syscall.RLIMIT_FSIZE, &unlimited), nil)
	// With no room for files, a write fails as on a full disk.
	signal.Ignore(syscall.SIGXFSZ)
	fill := func() error { return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: unlimited.Max}) }
	if os.Getenv("RUNNER_TEST_FULL") != "" {
		equal(t, "Setrlimit", fill(), nil)
	}
	r, err := Open(path, Config{OnError: func(job string, err error) { fmt.Println("error", job, err) }})
	if err != nil {
		fmt.Println("refused", err)
		return
	}
	say := func(ctx context.Context) error {
		_, err := fmt.Println("run", JobName(ctx), ScheduledAt(ctx).UnixNano())
		return err
	}
	for i := range childJobs {
		err = errors.Join(err, r.Add(Job{Name: strconv.Itoa(i), Trigger: FixedRate(20 * ms).From(midnight), Run: say}))
	}
	equal(t, "Add", errors.Join(err, r.Add(Job{Name: "hangs", Trigger: Once(midnight), Run: func(ctx context.Context) error {
		return errors.Join(say(ctx), takes(hour)(ctx))
	}})), nil)
	r.Start()
	for commands := bufio.NewScanner(os.Stdin); commands.Scan(); {
		if commands.Text() == "fill" {
			equal(t, "Setrlimit", fill(), nil)
		} else {
			equal(t, "Setrlimit", syscall.Setrlimit(syscall.RLIMIT_FSIZE, &unlimited), nil)
		}
	}
}

type child struct {
	t      *testing.T
	cmd    *exec.Cmd
	tell   func(command string)
	output *bufio.Scanner
	lines  []string
}

func startChild(t *testing.T, path string, env ...string) *child {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], "-test.run=^TestChild$")
	cmd.Env = append(append(os.Environ(), "RUNNER_TEST_FILE="+path), env...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	return &child{t: t, cmd: cmd, tell: func(command string) { fmt.Fprintln(in, command) }, output: bufio.NewScanner(out)}
}

// await reads the child's output until n more lines have had the text.
func (c *child) await(n int, text string) {
	c.t.Helper()
	for n > 0 {
		if !c.output.Scan() {
			c.t.Fatalf("the child ended before it printed %q; it printed %q", text, c.lines)
		}
		c.lines = append(c.lines, c.output.Text())
		if strings.Contains(c.output.Text(), text) {
			n--
		}
	}
}

// kill returns all that the child has printed.
func (c *child) kill() []string {
	_ = c.cmd.Process.Kill() // it may have ended by itself
	for c.output.Scan() {
		c.lines = append(c.lines, c.output.Text())
	}
	_ = c.cmd.Wait() // reports the kill
	return c.lines
}

func wantNoRunTwice(t *testing.T, lines []string) {
	t.Helper()
	seen := map[string]bool{}
	for _, line := range lines {
		if strings.HasPrefix(line, "run ") && seen[line] {
			t.Errorf("twice: %s", line)
		}
		seen[line] = true
	}
}

func TestKillRepeatsNoRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "jobs")
	var lines []string
	for round := range 10 {
		c := startChild(t, path)
		switch round {
		case 0:
			c.await(1, "run hangs")
			_, err := Open(path, Config{})
			equal(t, "Open beside another process", err, journal.ErrLocked)
		case 1:
			c.await(1, "error hangs the run was cut short")
		}
		c.await(childJobs+7*round, "run ") // so that it dies at various points of a crowd
		lines = append(lines, c.kill()...)
	}
	wantNoRunTwice(t, lines)
	equal(t, "reports of the run that hung", strings.Count(strings.Join(lines, "\n"), "error hangs"), 1)
}

func TestFullDiskLosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "jobs")
	c := startChild(t, path)
	c.await(1, "run hangs")
	c.tell("fill")
	c.await(1, "the run waits until it can be recorded: cannot write to ")
	c.tell("free")
	c.await(3*childJobs, "run ")
	lines := c.kill()

	before, err := os.ReadFile(path)
	equal(t, "reading", err, nil)
	c = startChild(t, path, "RUNNER_TEST_FULL=1")
	c.await(1, "refused runner: cannot write to ")
	c.kill()
	after, err := os.ReadFile(path)
	equal(t, "reading", err, nil)
	equal(t, "the file after a failed Open", string(after), string(before))

	c = startChild(t, path)
	c.await(1, "error hangs the run was cut short")
	c.await(childJobs, "run ")
	wantNoRunTwice(t, append(lines, c.kill()...))
}
