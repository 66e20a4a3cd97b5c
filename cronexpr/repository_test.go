package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
)

// repo.tsv is a model-labelled list of all that testdata/repo holds.
func TestSampleRepository(t *testing.T) {
	var want, got []string
	for _, line := range strings.Split(strings.TrimSpace(readFile(t, "testdata/repo.tsv")), "\n")[1:] {
		if row := strings.Split(line, "\t"); row[4] != "decoy" {
			want = append(want, strings.Join(row[:5], "|"))
		}
	}
	t.Chdir("testdata/repo")
	var report struct{ Schedules []scheduleJSON }
	r := runWith("", "check", "-f", ".", "--json")
	if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil || r.Code != exitFault {
		t.Fatal(err, r)
	}
	for _, s := range report.Schedules {
		if s.Written != "" {
			s.Text = s.Written
		}
		got = append(got, fmt.Sprintf("%s|%d|%s|%s|%s", filepath.ToSlash(s.File), s.Line, s.System, s.Text, s.Verdict))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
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
	if h.writes++; h.writes%500 == 0 {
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
			if stop(); stderr.String() != want {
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
