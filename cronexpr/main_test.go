package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/internal/expect"
)

var update = flag.Bool("update", false, "rewrite testdata/transcript.txt from the current output")

type result struct {
	Stdout, Stderr string
	Code           int
}

func newConsole(stdin string, stdout, stderr io.Writer) *console {
	return &console{
		stdin: strings.NewReader(stdin), stdout: bufio.NewWriter(stdout), stderr: stderr,
		now: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC), columns: 80,
	}
}

func runWith(stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	code := newConsole(stdin, &stdout, &stderr).run(args)
	return result{stdout.String(), stderr.String(), code}
}

// shellWords splits a command line that quotes with ' only.
func shellWords(line string) (words []string) {
	for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line, -1) {
		words = append(words, strings.Trim(word, "'"))
	}
	return words
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// In the transcript, "!" starts a line of standard error.
func TestTranscript(t *testing.T) {
	const path = "testdata/transcript.txt"
	here, _ := os.Getwd()
	t.Setenv("GITHUB_WORKSPACE", here) // annotations name files from here, wherever the repository's top is
	want := readFile(t, path)
	var got strings.Builder
	for line := range strings.Lines(want) {
		args, ok := strings.CutPrefix(line, "$ cronexpr")
		if !ok {
			continue
		}
		r := runWith("", shellWords(args)...)
		got.WriteString(line + r.Stdout)
		for line := range strings.Lines(r.Stderr) {
			got.WriteString("!" + line)
		}
		fmt.Fprintf(&got, "[exit %d]\n\n", r.Code)
		if strings.Contains(args, "--json") && r.Stdout != "" && !json.Valid([]byte(r.Stdout)) {
			t.Errorf("%s: not JSON", args)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else {
		expect.Equal(t, path, got.String(), want)
	}
}

func TestHelpExamplesRun(t *testing.T) {
	for _, cmd := range commands {
		if r := runWith("", cmd.name, "--help"); r.Code != 0 || !strings.Contains(r.Stdout, cmd.summary) {
			t.Errorf("%s --help: %+v", cmd.name, r)
		}
		for _, example := range cmd.examples {
			args := shellWords(cmd.name + " " + strings.Replace(example, "-f .", "-f -", 1))
			if r := runWith("@daily backup\n", args...); r.Code != 0 || r.Stdout == "" {
				t.Errorf("%s %s: %+v", cmd.name, example, r)
			}
		}
	}
}

// Each console block in the docs shows a command and all that it prints.
func TestDocsShowRealOutput(t *testing.T) {
	block := regexp.MustCompile("(?s)```console\n\\$ (?:go run \\./)?cronexpr ([^\n]*)\n(.*?)```")
	t.Chdir("testdata/repo")
	for _, path := range []string{"README.md", "docs/command.md", "docs/repository.md", "docs/timeline.md", "docs/time-zones.md"} {
		blocks := block.FindAllStringSubmatch(readFile(t, "../../../"+path), -1)
		if blocks == nil {
			t.Errorf("%s shows no command", path)
		}
		for _, b := range blocks {
			r := runWith("", shellWords(b[1])...)
			expect.Equal(t, path+": "+b[1], r.Stderr+r.Stdout, b[2])
		}
	}
}

func TestCrontabLimitsAndDialects(t *testing.T) {
	for _, c := range []struct {
		dialect, crontab, want string
		code                   int
	}{
		{"unix", "\n" + strings.Repeat("#", 1<<20+1), "line 2 is longer", 1},
		{"unix", "\x7fELF\x00", "it is not text", 1},
		{"auto", "CRON_TZ=UTC\n15~45 * * * 6-0 x\n", "no errors, 3 warnings", 0},
		{"unix", "CRON_TZ=UTC\n15~45 * * * 6-0 x\n", "3 errors", 1},
		{"unix", "\x1b[2J 9 * * * x", "\ufffd[2J", 1},
		{"unix", "", "no expressions", 0},
		{"spring", "0 0 9 * * MON run", "no errors", 0},
		{"quartz", "0 0 9 ? * MON 2030 run\n0 0 9 ? * MON run", "2 expressions as Quartz: no errors", 0},
		{"eventbridge", "cron(0 9 ? * MON *) run", "no errors", 0},
	} {
		if r := runWith(c.crontab, "check", "-f", "-", "--dialect", c.dialect); r.Code != c.code || !strings.Contains(r.Stdout+r.Stderr, c.want) {
			t.Errorf("%.40q: got %+v, want %q", c.crontab, r, c.want)
		}
	}
}

func TestColourAddsOnlyColour(t *testing.T) {
	var stdout strings.Builder
	c := newConsole("", &stdout, io.Discard)
	c.colour = true
	c.run([]string{"calendar", "@weekly"})
	stripped := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(stdout.String(), "")
	if plain := runWith("", "calendar", "@weekly").Stdout; stripped != plain || stdout.String() == plain {
		t.Errorf("got %q", stdout.String())
	}
}

func TestColourOnlyWhereWanted(t *testing.T) {
	const terminal = os.DevNull // a character device, as a terminal is
	for _, c := range []struct {
		output, noColor, term string
		want                  bool
	}{
		{terminal, "", "xterm", true},
		{terminal, "1", "xterm", false},
		{terminal, "", "dumb", false},
		{"testdata/crontab", "", "xterm", false},
	} {
		t.Setenv("NO_COLOR", c.noColor)
		t.Setenv("TERM", c.term)
		output, err := os.Open(c.output)
		if err != nil {
			t.Fatal(err)
		}
		defer output.Close()
		if got := wantsColour(output); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

// A listing that did not stream, or ignored the error, would run for hours.
func TestWriteErrorEndsListing(t *testing.T) {
	for _, extra := range [][]string{nil, {"--json"}} {
		var stderr strings.Builder
		args := slices.Concat([]string{"next", "* * * * * *", "--until", "9999-01-01"}, extra)
		if code := newConsole("", fullDisk{}, &stderr).run(args); code != exitFault || !strings.Contains(stderr.String(), "disk full") {
			t.Errorf("%v: exit %d, %q", args, code, stderr.String())
		}
	}
}

func TestVersion(t *testing.T) {
	if r := runWith("", "version"); r.Code != 0 || !strings.HasPrefix(r.Stdout, "cronexpr ") {
		t.Errorf("got %+v", r)
	}
}

func BenchmarkNextCommand(b *testing.B) {
	for _, format := range []string{"--json=false", "--json"} {
		b.Run(format, func(b *testing.B) {
			b.ReportAllocs()
			newConsole("", io.Discard, io.Discard).run([]string{"next", "*/5 * * * * *", "--zone", "Europe/Paris", "-n", fmt.Sprint(b.N), format})
		})
	}
}

func TestRulesConvertBack(t *testing.T) {
	for _, text := range []string{"0 9 * * 1-5", "5,20 9-17 1,15 * *", "30 4 1 1,7 *"} {
		rule := runWith("", "convert", text, "--zone", "Asia/Tokyo", "--to", "rrule").Stdout
		if r := runWith("", "convert", rule, "--to", "unix"); r.Stdout != text+"\n" {
			t.Errorf("%s as %q: got %+v", text, rule, r)
		}
	}
}

func TestEveryDialectWorksInEveryCommand(t *testing.T) {
	for name := range strings.SplitSeq(dialects, ", ") {
		text := strings.TrimSpace(runWith("", "convert", "5 9 * * MON", "--to", name).Stdout)
		for _, args := range [][]string{
			{"next"}, {"prev"}, {"explain"}, {"calendar"}, {"check", "--min-gap", "1h"},
			{"convert", "--to", "rrule"}, {"diff", "5 9 * * 1", "--dialect-b", "unix"},
		} {
			if r := runWith("", slices.Concat(args[:1], []string{text, "--dialect", name}, args[1:])...); r.Code != 0 || r.Stdout == "" {
				t.Errorf("%v with %q in %s: %+v", args, text, name, r)
			}
		}
	}
}
