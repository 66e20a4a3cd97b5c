package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestTimelineFitsTheTerminal(t *testing.T) {
	for _, columns := range []int{40, 61, 80, 132, 250} {
		for _, until := range []string{"+1m", "+3h", "+1d", "+1w", "+366d"} {
			var stdout strings.Builder
			c := newConsole("@hourly "+strings.Repeat("日本語", 50)+"\n", &stdout, io.Discard)
			c.columns = columns
			if code := c.run([]string{"timeline", "-f", "testdata/repo", "-f", "-", "--from", "2027-11-06 23:00", "--until", until, "--zone", "America/New_York"}); code != 0 {
				t.Fatalf("%d columns, %s: exit %d", columns, until, code)
			}
			for line := range strings.SplitSeq(stdout.String(), "\n") {
				if width(line) > columns {
					t.Errorf("%d columns, %s: %q", columns, until, line)
				}
			}
		}
	}
}

func TestSuspendedJobsDoNotPileUp(t *testing.T) {
	file := filepath.Join(t.TempDir(), "jobs.yaml")
	if err := os.WriteFile(file, []byte("kind: CronJob\nspec: {suspend: true, schedule: '@daily'}\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	r := runWith("@daily a\n", "timeline", "-f", "-", "-f", file)
	if !strings.Contains(r.Stdout, "1 with nothing in it") || strings.Contains(r.Stdout, "Pile-ups") {
		t.Errorf("got %+v", r)
	}
}

func TestPageStandsAlone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "page.HTM")
	if r := runWith("0,5,15 12 * * * a\n", "timeline", "-f", "-", "--html", file); r != (result{}) {
		t.Fatalf("got %+v", r)
	}
	page := readFile(t, file)
	if !strings.Contains(page, `<path d="M0 1h2M3 1h1"/>`) || regexp.MustCompile(`src=|href=|url\(|ZgotmplZ`).MatchString(page) {
		t.Errorf("got %s", page)
	}
}

func TestMistakesLeaveFilesAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"page.html", "crontab"} {
		if err := os.WriteFile(name, []byte("@daily good\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for args, code := range map[string]int{
		"-f crontap --html page.html":            exitFault,
		"-f crontab -f crontap --html=page.html": exitFault,
		"-f crontab crontap --html page.html":    exitUsage,
		"-f crontab --env prod --html page.html": exitUsage,
		"-f crontab --html page":                 exitUsage,
		"--html -f crontab crontab":              0,
	} {
		r := runWith("", strings.Fields("timeline "+args)...)
		if r.Code != code || readFile(t, "page.html") != "@daily good\n" || readFile(t, "crontab") != "@daily good\n" {
			t.Fatalf("%s: got %+v", args, r)
		}
	}
}

func TestRowsCanBeToldApart(t *testing.T) {
	long := "${HOME}/bin/" + strings.Repeat("very-", 20) + "long.sh"
	crontab := "0 13 * * * " + long + " --east\n0 14 * * * " + long + " --west\n"
	for _, format := range []string{"--json=false", "--json", "--html"} {
		got := strings.ReplaceAll(runWith(crontab, "timeline", "-f", "-", format).Stdout, "\n  ", "")
		for _, want := range []string{long, "--east", "--west"} {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
	}
}

func TestHeadingNamesALocalZone(t *testing.T) {
	var stdout strings.Builder
	c := newConsole("@daily a\n", &stdout, io.Discard)
	c.now = c.now.In(time.FixedZone("Local", 3600))
	c.run([]string{"timeline", "-f", "-"})
	if heading, _, _ := strings.Cut(stdout.String(), "\n"); !strings.HasSuffix(heading, "(UTC+01:00)") {
		t.Errorf("got %q", heading)
	}
}
