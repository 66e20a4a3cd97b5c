package find

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

type tree map[string]string

// enter writes the tree to a new directory and makes that the current one.
func (files tree) enter(t testing.TB) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// summary gives all of an entry on a line. A warning's code ends in "?".
func summary(e Entry) string {
	at := e.place()
	text := fmt.Sprintf("%s:%d:%d", filepath.ToSlash(at.File), at.Line, at.Column())
	if e.System != "" {
		text += fmt.Sprintf(" %s %s %q", e.System, e.Name, e.Schedule.Text)
	}
	add := func(holds bool, words string) {
		if holds {
			text += " " + words
		}
	}
	add(e.Schedule.Unresolved, "unresolved")
	add(e.Schedule.Written != "", "written="+e.Schedule.Written)
	add(e.Zone.Text != "", "zone="+e.Zone.Text)
	add(e.Zone.Text == "" && e.Zone.Unresolved, "zone elsewhere")
	add(e.Disabled, "disabled")
	add(e.Plain != "" && e.Plain != e.Schedule.Text, "plain="+e.Plain)
	add(e.Service != "", "service="+e.Service)
	for _, p := range e.Findings {
		add(p.Warning, p.Code+"?")
		add(!p.Warning, p.Code)
	}
	return text
}

func found(f *Finder, paths ...string) (lines []string) {
	for e := range f.Find(paths) {
		lines = append(lines, summary(e))
	}
	return lines
}

type sample struct {
	name  string
	files tree
	want  []string
}

func samples(t testing.TB) (list []sample) {
	data, err := os.ReadFile("testdata/kinds.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range strings.Split(string(data), "\n== ")[1:] {
		s, file := sample{files: tree{}}, ""
		s.name, text, _ = strings.Cut(text, "\n")
		for line := range strings.Lines(text) {
			if name, ok := strings.CutPrefix(line, "-- "); ok {
				file = strings.TrimSpace(name)
				s.files[file] = ""
			} else if want, ok := strings.CutPrefix(line, "=> "); ok {
				s.want = append(s.want, strings.TrimSpace(want))
			} else {
				s.files[file] += line
			}
		}
		list = append(list, s)
	}
	return list
}

func inUTF16(order binary.AppendByteOrder) func(string) string {
	return func(text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
}

func TestKindsAsSaved(t *testing.T) {
	for _, s := range samples(t) {
		for way, save := range map[string]func(string) string{
			"clean":            func(text string) string { return text },
			"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
			"CR":               strings.NewReplacer("\n", "\r").Replace,
			"BOM":              func(text string) string { return "\ufeff" + text },
			"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
			"UTF-16LE":         inUTF16(binary.LittleEndian),
			"UTF-16BE":         inUTF16(binary.BigEndian),
		} {
			if way != "clean" && strings.HasPrefix(s.name, "crontabs") { // cron minds
				continue
			}
			t.Run(s.name+"/"+way, func(t *testing.T) {
				files := tree{}
				for name, text := range s.files {
					files[name] = save(text)
				}
				files.enter(t)
				if diff := cmp.Diff(s.want, found(new(Finder), ".")); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		}
	}
}

const job = "kind: CronJob\nspec: {schedule: '@daily'}\n"

func filesFound(f *Finder, paths ...string) string {
	var names []string
	for _, line := range found(f, paths...) {
		name, _, _ := strings.Cut(line, ":")
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

func TestSkipsWhatGitIgnores(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	tree{
		".gitignore": "build/\n*.local.yaml\n!keep.local.yaml\n", "sub/.gitignore": "/own.yaml\n",
		"a.yaml": job, "build/b.yaml": job, "build/tracked.yaml": job, "c.local.yaml": job, "keep.local.yaml": job,
		"sub/own.yaml": job, "sub/d.local.yaml": job, "sub/deep/own.yaml": job,
		"vendor/.gitignore": "e.yaml\n", "vendor/e.yaml": job,
	}.enter(t)
	check := func(path, want string) {
		t.Helper()
		if got := filesFound(new(Finder), path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	check(".", "a.yaml keep.local.yaml sub/deep/own.yaml")

	for _, args := range [][]string{{"init"}, {"add", "--force", "build/tracked.yaml"}, {"init", "vendor"}} {
		if _, err := git(".", args...); err != nil {
			t.Fatal(args, err)
		}
	}
	if err := os.WriteFile(".git/f.yaml", []byte(job), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := git(".", "config", "core.fsmonitor", "touch ran; false"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_DIR", ".git") // as in a hook
	check(".", "a.yaml build/tracked.yaml keep.local.yaml sub/deep/own.yaml")
	check("sub", "sub/deep/own.yaml")
	check("c.local.yaml", "c.local.yaml")
	if _, err := os.Stat("ran"); err == nil {
		t.Error("git ran the tree's monitor")
	}
}

func TestPaths(t *testing.T) {
	tree{
		"a/x.yaml": job, "a/test/y.yaml": job, "b/z.yaml": job, "jobs.txt": "@daily x\n", "plain.yaml": "a: b\n",
		"ci.yml": "on: {schedule: [{cron: 0 1 * * *}]}\njobs: {}\n",
	}.enter(t)
	if runtime.GOOS != "windows" {
		for link, to := range map[string]string{"a/loop": ".", "a/link.yaml": "../b/z.yaml"} {
			if err := os.Symlink(to, link); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, c := range []struct{ paths, exclude, want string }{
		{".", "", "a/test/y.yaml a/x.yaml b/z.yaml"},
		{"b a ./a/x.yaml b", "", "b/z.yaml a/test/y.yaml a/x.yaml"},
		{".", "test", "a/x.yaml b/z.yaml"},
		{".", "a/*.yaml b/", "a/test/y.yaml"},
		{"jobs.txt plain.yaml ci.yml missing", "", "jobs.txt ci.yml missing"},
		{". jobs.txt ci.yml", "a b", "jobs.txt ci.yml"},
	} {
		if got := filesFound(&Finder{Exclude: strings.Fields(c.exclude)}, strings.Fields(c.paths)...); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestLinksThatHideSchedulesAreReported(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	tree{"in/x.yaml": job, "in/jobs.txt": "@daily x\n", "out/y.yaml": job}.enter(t)
	for link, to := range map[string]string{
		"same.yaml": "x.yaml", "self": ".", "notes.md": "nowhere", "masked.timer": os.DevNull,
		"broken.yaml": "nowhere", "crontab": "jobs.txt", "dir": "../out", "far.yaml": "../out/y.yaml",
	} {
		if err := os.Symlink(to, "in/"+link); err != nil {
			t.Fatal(err)
		}
	}
	const x = `in/x.yaml:2:19 kubernetes  "@daily"`
	want := []string{"in/broken.yaml:0:1 unreadable?", "in/crontab:0:1 unreadable?", "in/dir:0:1 unreadable?", "in/far.yaml:0:1 unreadable?", x}
	if diff := cmp.Diff(want, found(new(Finder), "in")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	want = []string{want[0], x, `in/crontab:1:1 unix x "@daily"`, `in/dir/y.yaml:2:19 kubernetes  "@daily"`}
	if diff := cmp.Diff(want, found(new(Finder), "in", "in/crontab", "in/dir")); diff != "" {
		t.Errorf("following the hint (-want +got):\n%s", diff)
	}
}

func TestLikelyCrontabInUTF16(t *testing.T) {
	tree{"backup.cron": inUTF16(binary.LittleEndian)("@daily x\n")}.enter(t)
	want := []string{`backup.cron:1:1 unix x "@daily"`, "backup.cron:1:1 byte-order-mark"}
	if diff := cmp.Diff(want, found(new(Finder), ".")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMarkAcrossChunks(t *testing.T) {
	files := tree{}
	for shift := range 8 {
		files[fmt.Sprint(shift, ".json")] = strings.Repeat(" ", 128<<10-len(`{"kind":"`)-shift) + `{"kind":"CronJob","spec":{"schedule":"@daily"}}`
	}
	files.enter(t)
	if got := found(new(Finder), "."); len(got) != len(files) {
		t.Errorf("got %q", got)
	}
}

// doubling returns lines of which each uses the one before twice.
func doubling(format string) (text string) {
	for i := range 60 {
		text += fmt.Sprintf(format+"\n", i+1, i, i)
	}
	return text
}

func TestLimits(t *testing.T) {
	for name, text := range map[string]string{
		"large.yaml":    job + strings.Repeat("---\n", maxFile/4),
		"document.yaml": job + strings.Repeat("#", maxDocument),
		"template.yaml": job + "{{ a }}\n" + strings.Repeat("- a: b\n", maxDocument/7),
		"merges.yaml":   "a0: &a0 {}\n" + doubling("a%[1]d: &a%[1]d {<<: [*a%d, *a%d]}") + "kind: CronJob\nspec: *a60\n",
		"deep.yaml":     job + "a: " + strings.Repeat("[", 1<<20),
		"joins.yaml": "a0: &a0 ''\n" + doubling("a%[1]d: &a%[1]d !Join ['', [*a%d, *a%d]]") +
			"Resources: {R: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: *a60}}}",
		"line.yaml": "[" + strings.Repeat("{kind: CronJob, spec: {schedule: x}},", 50_000) + "]",
		"Sum.java":  `String A0 = "";` + doubling("String A%d = A%d + A%d;") + "@Scheduled(cron = A60)",
		"locals.tf": "locals {\na0 = \"\"\n" + doubling(`a%d = "${local.a%d}${local.a%d}"`) + "b = \"cron(${local.a60})\"\n}",
		"deep.tf":   "schedule " + strings.Repeat("{", 1<<20),
		"crontab":   "0 1 * * * x\x00",
		"a.crontab": strings.Repeat("#", maxLine+1),
	} {
		t.Run(name, func(t *testing.T) {
			tree{name: text}.enter(t)
			if got := found(new(Finder), "."); len(got) != 1 || !strings.HasSuffix(got[0], " unreadable") {
				t.Errorf("got %.200q", got)
			}
		})
	}
}

// FuzzRead holds that no file makes a reader panic or give a place outside its line.
func FuzzRead(f *testing.F) {
	for _, s := range samples(f) {
		for _, name := range slices.Sorted(maps.Keys(s.files)) {
			f.Add(s.files[name])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		check := func(e Entry) bool {
			places := []Place{e.Schedule.Place, e.Zone.Place}
			for _, p := range e.Findings {
				places = append(places, p.Place)
			}
			for _, p := range places {
				if p.Offset < 0 || p.Offset > len(p.Source) {
					t.Errorf("%+v", p)
				}
			}
			return true
		}
		(&crontab{system: Unix, hasUsers: len(text)%2 == 0}).read("crontab", strings.NewReader(text), check)
		Pasted(text, "")
		for _, read := range []func(*file){
			readManifest, readWorkflow, readTerraform, readTerraformJSON, readSpring, readTimer, readWranglerTOML, readWranglerJSON,
			func(f *file) { f.values(".", f.valueUses()) },
		} {
			f := &file{path: []string{"serverless.kt", "a.java"}[len(text)%2], text: text, known: newDirectories()}
			read(f)
			for _, e := range f.entries {
				check(e)
			}
		}
	})
}

func ExampleFinder_Find() {
	finder := Finder{Stdin: strings.NewReader("MAILTO=ops\n30 2 * * * backup > /srv/$(date +%F)\n")}
	for e := range finder.Find([]string{"-"}) {
		fmt.Println(e.Schedule.Line, e.System, e.Schedule.Text, e.Findings[0].Code)
	}
	// Output: 2 unix 30 2 * * * percent
}
