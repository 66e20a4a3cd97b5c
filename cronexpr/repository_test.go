package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/expect"
)

// repo.tsv is a model-labelled list of all that testdata/repo holds.
func TestSampleRepository(t *testing.T) {
	var want, got []string
	for _, line := range strings.Split(strings.TrimSpace(readFile(t, "testdata/repo.tsv")), "\n")[1:] {
		if row := strings.Split(line, "\t"); row[4] != "decoy" {
			want = append(want, strings.Join(row[:5], "|"))
		}
	}
	for _, s := range checkTree(t, "testdata/repo").Schedules {
		if s.Written != "" {
			s.Text = s.Written
		}
		got = append(got, fmt.Sprintf("%s|%d|%s|%s|%s", filepath.ToSlash(s.File), s.Line, s.System, s.Text, s.Verdict))
	}
	expect.Equal(t, "schedules", got, want)
}

type checkReport struct {
	Problems  []findingJSON
	Schedules []scheduleJSON
}

func checkTree(t *testing.T, dir string) (report checkReport) {
	t.Helper()
	t.Chdir(dir)
	r := runWith("", "check", "-f", ".", "--json")
	if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil {
		t.Fatal(err, r)
	}
	return report
}

// places.tsv is a model-labelled list of all that testdata/places holds. There, ok allows
// a warning, flagged is a warning or an error, and what is unresolved need not be listed.
func TestPlaces(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(readFile(t, "testdata/places.tsv")), "\n")[1:]
	left := checkTree(t, "testdata/places").Schedules
	allowed := map[string]string{"ok": "ok warning", "flagged": "warning error", "error": "error", "unresolved": "unresolved absent", "decoy": "absent"}
	for _, line := range rows {
		row, got := strings.Split(line, "\t"), "absent"
		i := slices.IndexFunc(left, func(s scheduleJSON) bool {
			return filepath.ToSlash(s.File) == row[0] && (fmt.Sprint(s.Line) == row[1] || s.Written != "" && s.Text == row[2])
		})
		if i >= 0 {
			got = string(left[i].Verdict)
			left = slices.Delete(left, i, i+1)
		}
		if !slices.Contains(strings.Fields(allowed[row[3]]), got) {
			t.Errorf("%s: got %s", line, got)
		}
	}
	if len(left) > 0 {
		t.Errorf("also listed: %+v", left)
	}
}

// Each folder of testdata/tricky has files that are easy to judge wrongly.
func TestTrickyFiles(t *testing.T) {
	for dir, want := range map[string]string{
		"argo":              "warning ok warning",
		"aws-at":            "error error",
		"aws-module":        "ok ok ok warning",
		"aws-mute":          "ok",
		"aws-zone":          "error error",
		"busybox":           "error warning ok ok error",
		"erb":               "ok",
		"github-keys":       "error error",
		"harmless":          "ok off",
		"helm-resolved":     "ok",
		"helm-zone":         "ok",
		"jinja":             "ok ok",
		"kubernetes-keys":   "error error error error ok ok error error",
		"spring-attributes": "error error error error ok ok ok error ok unresolved ok ok",
		"supercronic":       "ok ok ok",
		"suspended":         "off",
		"systemd":           "ok warning off off ok",
		"typos":             "ok warning warning warning warning warning warning warning",
	} {
		t.Run(dir, func(t *testing.T) {
			var got []string
			for _, s := range checkTree(t, "testdata/tricky/"+dir).Schedules {
				if s.Disabled && s.Verdict == "ok" {
					s.Verdict = "off"
				}
				got = append(got, string(s.Verdict))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestHintsNameOnlyFlagsThatHelp(t *testing.T) {
	for want, args := range map[string][]string{
		"name the systemd dialect (--dialect systemd)\n": {"*-*-* 04:00"},
		"or none (--dialect eventbridge)\n":              {"cron(0 9 * * ? *)", "--dialect", "unix"},
		"in place of OnCalendar=\n":                      {"5 minutes", "--dialect", "systemd"},
	} {
		if r := runWith("", append([]string{"check"}, args...)...); !strings.HasSuffix(r.Stderr, want) {
			t.Errorf("%q: got %+v", args, r)
		}
	}
}

func writeTree(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSummaryAndComplete(t *testing.T) {
	writeTree(t, map[string]string{"none/a.yaml": "a: b", "shape/a.yaml": "cron: 0 1 * * *", "open/A.java": "@Scheduled(cron = B.C) void a() {}"})
	for _, c := range []struct {
		dir, summary string
		code         int
	}{
		{"none", "Checked no expressions: no errors, no warnings.", exitFault},
		{"open", "; 1 unresolved.", exitFault},
		{"shape", "; 1 of an unknown system,", 0},
	} {
		if r := runWith("", "check", "-f", c.dir); r.Code != 0 || !strings.Contains(r.Stdout, c.summary) {
			t.Errorf("%s: got %+v", c.dir, r)
		}
		if r := runWith("", "check", "-f", c.dir, "--complete"); r.Code != c.code {
			t.Errorf("%s --complete: got %+v", c.dir, r)
		}
	}
}

func TestAnnotationsNameFilesFromTheTop(t *testing.T) {
	writeTree(t, map[string]string{".git/HEAD": "", "ops/jobs/crontab": "61 * * * * a\n"})
	t.Chdir("ops")
	if r := runWith("", "check", "-f", "jobs", "--github"); !strings.Contains(r.Stdout, ",file=ops/jobs/crontab,line=1,") {
		t.Errorf("got %+v", r)
	}
}

func TestOneWrongLineIsToldOnce(t *testing.T) {
	r := runWith("CRON_TZ=Mars\n@daily a\n@daily b\nthis is not a job at all\n", "check", "-f", "-")
	if !strings.Contains(r.Stdout, ": 2 errors, 1 warning.") {
		t.Errorf("got %+v", r)
	}
}

func TestHintThatOffersATextNamesNoFlag(t *testing.T) {
	if r := runWith("", "check", "0 9 * * *", "--dialect", "systemd"); !strings.Contains(r.Stderr, "hint: ") || strings.Contains(r.Stderr, "--dialect") {
		t.Errorf("got %+v", r)
	}
}

func TestOnlyTheCommandHasDependencies(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "..", "../runner", "../httpsched").CombinedOutput()
	if err != nil || strings.TrimSpace(string(out)) != "" {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestFilesCannotInject(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its file names cannot hold these")
	}
	const attack = "\x1b[2J\u009b\u202e##[error]<script>alert(1)</script>%0A"
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"::add-mask::a,b\n::error::.crontab": "::error::a\n  ::error::b\n@daily ::error::c" + attack + "\n@daily " + attack + "\n" + attack + " * * * * x\n@daily ::x\n@daily ::y\n",
		"a.yaml": fmt.Sprintf("kind: CronJob\nmetadata: {name: %q}\nspec: {schedules: [%q, %q, '@daily', '@daily']}\n",
			"::error::"+attack, "\n::error::"+attack, "${a}\n::error::"+attack),
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	own := regexp.MustCompile(`^::(error|warning) title=cronexpr [\w-]+,file=[^:,]+,line=\d+,col=\d+::[^%]*(%25[^%]*)*(%0A[^%]*(%25[^%]*)*)?$`)
	for _, args := range []string{"check", "check --github", "check --json", "timeline", "timeline --json", "timeline --html"} {
		r := runWith("", append(strings.Fields(args), "-f", ".")...)
		if !strings.Contains(r.Stdout, "alert") {
			t.Errorf("%s shows none of the text: %+v", args, r)
		}
		for line := range strings.SplitSeq(r.Stdout+r.Stderr, "\n") {
			isCommand := strings.HasPrefix(strings.TrimSpace(line), "::") && (args != "check --github" || !own.MatchString(line))
			if isCommand || strings.Contains(line, "##[") || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) ||
				args == "timeline --html" && strings.Contains(line, "<script>alert") {
				t.Errorf("%s: %q", args, line)
			}
		}
	}
}

// A liveHeap notes the most memory in use while it is written to.
type liveHeap struct {
	writes int
	most   uint64
}

func (h *liveHeap) Write(b []byte) (int, error) {
	h.writes++
	if h.writes%500 == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		h.most = max(h.most, stats.HeapAlloc)
	}
	return len(b), nil
}

func TestCheckKeepsNoFindings(t *testing.T) {
	for _, format := range []string{"--json=false", "--json"} {
		var heap liveHeap
		code := newConsole(strings.Repeat("61 * * * * x\n", 25_000), &heap, io.Discard).run([]string{"check", "-f", "-", format})
		if code != exitFault || heap.most == 0 || heap.most > 8<<20 {
			t.Errorf("%s: exit %d, with %d bytes in use", format, code, heap.most)
		}
	}
}

func TestProgressOnlyWhenSlow(t *testing.T) {
	for wait, want := range map[time.Duration]string{100 * time.Millisecond: "", 300 * time.Millisecond: "\rSearching: 7 files\r\x1b[K"} {
		synctest.Test(t, func(t *testing.T) {
			var stderr strings.Builder
			var finder find.Finder
			finder.Seen.Store(7)
			stop := (&console{stderr: &stderr, progress: true}).showProgress(&finder)
			time.Sleep(wait)
			stop()
			if stderr.String() != want {
				t.Errorf("got %q", stderr.String())
			}
		})
	}
}

// BenchmarkTree takes the tree that CRONEXPR_TREE names, or else the sample.
func BenchmarkTree(b *testing.B) {
	tree := os.Getenv("CRONEXPR_TREE")
	if tree == "" {
		tree = "testdata/repo"
	}
	for _, command := range []string{"check", "timeline"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				newConsole("", io.Discard, io.Discard).run([]string{command, "-f", tree})
			}
		})
	}
}
