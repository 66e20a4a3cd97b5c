package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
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
	if !strings.Contains(r.Stdout, "(switched off)") || strings.Contains(r.Stdout, "Most in one minute") {
		t.Errorf("got %+v", r)
	}
}

func TestPageStandsAlone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "page.html")
	if r := runWith("0,5,15 12 * * * a\n", "timeline", "-f", "-", "--html", file); r != (result{}) {
		t.Fatalf("got %+v", r)
	}
	page := readFile(t, file)
	if !strings.Contains(page, `<path d="M0 1h2M3 1h1"/>`) || regexp.MustCompile(`src=|href=|url\(|ZgotmplZ`).MatchString(page) {
		t.Errorf("got %s", page)
	}
}
