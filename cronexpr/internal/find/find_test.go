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
	"time"
	"unicode/utf16"

	"github.com/cronexpr/cronexpr/internal/expect"
)

type fileTree map[string]string

// enter writes the tree to a new directory and makes that the current one.
func (files fileTree) enter(t testing.TB) {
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
	add(e.Environment != "", "in="+e.Environment)
	add(e.BlockedBy != "" && e.System != "", "blocked="+e.BlockedBy)
	add(e.RandomDelay != 0, "delay="+e.RandomDelay.String())
	add(e.Interval != 0, "every="+e.Interval.String())
	add(e.DaysLater != 0, fmt.Sprint("later=", e.DaysLater))
	for _, p := range e.Findings {
		add(p.Warning, p.Code+"?")
		add(!p.Warning, p.Code)
	}
	return text
}

func summaries(f *Finder, paths ...string) (lines []string) {
	for e := range f.Find(paths) {
		lines = append(lines, summary(e))
	}
	return lines
}

type sample struct {
	name  string
	files fileTree
	want  []string
}

func samples(t testing.TB) (list []sample) {
	data, err := os.ReadFile("testdata/kinds.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range strings.Split(string(data), "\n== ")[1:] {
		s, file := sample{files: fileTree{}}, ""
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
				files := fileTree{}
				for name, text := range s.files {
					files[name] = save(text)
				}
				files.enter(t)
				expect.Equal(t, "entries", summaries(new(Finder), "."), s.want)
			})
		}
	}
}

const job = "kind: CronJob\nspec: {schedule: '@daily'}\n"

func filesFound(f *Finder, paths ...string) string {
	var names []string
	for _, line := range summaries(f, paths...) {
		name, _, _ := strings.Cut(line, ":")
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

func TestSkipsWhatGitIgnores(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	fileTree{
		".gitignore": "build/\n*.local.yaml\n!keep.local.yaml\n", "sub/.gitignore": "/own.yaml\n",
		"a.yaml": job, "build/b.yaml": job, "build/tracked.yaml": job, "c.local.yaml": job, "keep.local.yaml": job,
		"sub/own.yaml": job, "sub/d.local.yaml": job, "sub/deep/own.yaml": job,
		"inner/.gitignore": "e.yaml\n", "inner/e.yaml": job,
	}.enter(t)
	check := func(path, want string) {
		t.Helper()
		if got := filesFound(new(Finder), path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	check(".", "a.yaml keep.local.yaml sub/deep/own.yaml")

	for _, args := range [][]string{{"init"}, {"add", "--force", "build/tracked.yaml"}, {"init", "inner"}} {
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
	// As in a hook. With another repository's index, no file here would count as tracked.
	t.Setenv("GIT_DIR", ".git")
	t.Setenv("GIT_WORK_TREE", t.TempDir())
	t.Setenv("GIT_INDEX_FILE", filepath.Join(t.TempDir(), "index"))
	check(".", "a.yaml build/tracked.yaml keep.local.yaml sub/deep/own.yaml")
	check("sub", "sub/deep/own.yaml")
	check("c.local.yaml", "c.local.yaml")
	if _, err := os.Stat("ran"); err == nil {
		t.Error("git ran the tree's monitor")
	}

	// The patterns still apply. Nothing tells which files are tracked, and one warning says so.
	t.Setenv("PATH", "")
	const daily = `:2:19 kubernetes  "@daily"`
	for path, want := range map[string][]string{
		".":        {"a.yaml" + daily, "build:0:1 no-git?", "keep.local.yaml" + daily, "sub/deep/own.yaml" + daily},
		"sub":      {"sub/d.local.yaml:0:1 no-git?", "sub/deep/own.yaml" + daily},
		"sub/deep": {"sub/deep/own.yaml" + daily},
	} {
		expect.Equal(t, path, summaries(new(Finder), path), want)
	}
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	for _, rules := range []string{
		"b", "/b", "b/", "a/b", "**/b/x.yaml", "a/**", "a/**\n!a/x.yaml", "a/\n!a/x.yaml", "a/**/x.yaml", "*.yaml\n!/x.yaml",
		"[!a]/x.yaml", "x.yaml/", "# x.yaml\n?.yaml  \r\n", "/*\n!/a",
	} {
		fileTree{".gitignore": rules, "x.yaml": job, "a/x.yaml": job, "b/x.yaml": job, "a/b/x.yaml": job, "a/b/c/xy.yaml": job}.enter(t)
		got := filesFound(new(Finder), ".")
		if _, err := git(".", "init", "--template="); err != nil {
			t.Fatal(err)
		}
		if want := filesFound(new(Finder), "."); got != want {
			t.Errorf("%q: got %q, but git leaves %q", rules, got, want)
		}
	}
}

// Variants of one job share a Job, and no two other schedules do.
func TestVariants(t *testing.T) {
	named := func(name string) string {
		return "kind: CronJob\nmetadata: {name: " + name + "}\nspec: {schedule: '@daily'}\n"
	}
	fileTree{
		"c/Chart.yaml": "", "c/templates/a.yaml": cronJobTemplate, "c/values.yaml": "at: '@daily'", "c/values-eu.yaml": "at: '@daily'",
		"d/Chart.yaml": "", "d/templates/a.yaml": cronJobTemplate, "d/values.yaml": "at: '@daily'",
		"k/base/a.yaml": named("a") + "---\n" + named("b"), "k/overlays/test/patch.yaml": named("a"),
		"l/base/a.yaml": named("a"),
		"t/main.tf":     "variable \"at\" { default = \"rate(1 day)\" }\n" + `resource "aws_scheduler_schedule" "a" { schedule_expression = var.at }`,
		"t/prod.tfvars": `at = "rate(2 days)"`,
		"u/prod/a.yaml": "cron: ['0 1 * * *', '0 2 * * *']", "u/staging/a.yaml": "cron: ['0 1 * * *']",
		"v/prod/a.timer": "[Timer]\nOnCalendar=daily", "v/qa/a.timer": "[Timer]\nOnCalendar=daily",
		"w/crontab.prod": "@daily a\n@hourly a\n", "w/crontab.qa": "@daily a\n",
		"x/a.timer": "[Timer]\nOnCalendar=08:00\nOnCalendar=Tue 08:00", "x/b.timer": "[Timer]\nOnCalendar=08:00",
		"y/a.yaml": strings.Repeat("---\nkind: CronWorkflow\nspec: {schedules: ['@daily', '@hourly']}\n", 2),
	}.enter(t)
	var jobs, got []string
	for e := range new(Finder).Find([]string{"."}) {
		if !slices.Contains(jobs, e.Job) {
			jobs = append(jobs, e.Job)
		}
		got = append(got, fmt.Sprint(slices.Index(jobs, e.Job), e.Environment))
	}
	if want := "0eu 0 1 2 3 2test 4 5 5prod 6prod 7prod 6staging 8prod 8qa 9prod 10prod 9qa 11 11 12 13 13 14 14"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The sniffer passes most files over unparsed, and must lose nothing that a file which is named gives.
func TestSnifferLosesNothing(t *testing.T) {
	texts := []string{
		"0 3 * * *", "0 0 1 1 0", "0 3 1 * 1", "H H * * *", "H H(1-4) 1 1 1", "0 0 L * ?", "0 9 ? JAN MON", "0 0 12 LW * ?", "0 9 1 JAN *",
		"TZ=UTC 0 3 * * *", "0\t3\t*\t*\t*", "0\u00a03\u00a0*\u00a0*\u00a0*", " 0 3 * * *", "@daily", "@dayly", "@daiy", "@nightly", "*/5****", "0 3***", "@every 5m", "every 5m",
		"cron(0 3 ? JAN MON 2030)", "rate(5 minutes)", "Rate(five minutes)", "${CRON:-0 0 1 1 0}", "${CRON:-@daily}", "0 3 * * * /bin/a",
	}
	for name, format := range map[string]string{
		"a.yaml": "cron: '%s'", "b.yaml": "jobs:\n- schedule: \"%s\"", "a.json": `{"schedule":"%s"}`, "a.env": "CRON=%s",
		"a.tf": `recurrence = "%s"`, "a.go": `var cronSpec = "%s"`, "a.py": `schedule='%s'`,
	} {
		for _, text := range texts {
			if name == "a.tf" && text[0] == '$' { // which is code there
				continue
			}
			fileTree{name: fmt.Sprintf(format, text)}.enter(t)
			if walked, named := summaries(new(Finder), "."), summaries(new(Finder), name); len(named) != 1 || !slices.Equal(walked, named) {
				t.Errorf("%s with %q: a walk gives %q, and the file %q", name, text, walked, named)
			}
		}
	}
}

func TestWordsAreSeenAtEveryOffset(t *testing.T) {
	for text, want := range map[string]words{
		"CRON": {cron: true}, "Schedule:": {schedule: true}, "recurrence": {schedule: true}, "=rate(5": {wrapped: true},
		"=cron(": {cron: true, wrapped: true}, "across current reduce write(5": {},
	} {
		for before := range 18 {
			for after := range 12 {
				padded := strings.Repeat(" ", before) + text + strings.Repeat("\n", after)
				if got := scanWords(padded, inYAML); got != want {
					t.Errorf("%q: got %+v", padded, got)
				}
			}
		}
	}
}

func TestDropComments(t *testing.T) {
	for text, want := range map[string]string{
		"a\n# b\n  # c\n\n#\nd": "a\n\nd", "a: 1#2 # b\nc\n": "a: 1#2 # b\nc\n",
		"#2 may end a line of the chunk before\n": "#2 may end a line of the chunk before\n",
	} {
		if data := []byte(text); string(data[:dropComments(data)]) != want {
			t.Errorf("%q: got %q", text, data)
		}
	}
}

func TestColumnsInALongLine(t *testing.T) {
	fileTree{"a.json": `{"a": "` + strings.Repeat("é", 5000) + `", "cron": "@daily"}`}.enter(t)
	if got, want := summaries(new(Finder), "."), `a.json:1:5020 unknown  "@daily"`; len(got) != 1 || got[0] != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTimeSpan(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90": 90 * time.Second, "1h 30min": 90 * time.Minute, "1h30m": 90 * time.Minute, "1.5 hours": 90 * time.Minute,
		"2w": 14 * 24 * time.Hour, "infinity": 0, "5 minuets": -1, "daily": -1, "1H": -1,
	} {
		if got := timeSpan(text); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestPaths(t *testing.T) {
	fileTree{
		"a/x.yaml": job, "a/sub/y.yaml": job, "b/z.yaml": job, "jobs.txt": "@daily x\n", "plain.yaml": "a: b\n",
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
		{".", "", "a/sub/y.yaml a/x.yaml b/z.yaml ci.yml"},
		{"b a ./a/x.yaml b", "", "b/z.yaml a/sub/y.yaml a/x.yaml"},
		{".", "sub", "a/x.yaml b/z.yaml ci.yml"},
		{".", "a/*.yaml b/", "a/sub/y.yaml ci.yml"},
		{"jobs.txt plain.yaml ci.yml missing", "", "jobs.txt ci.yml missing"},
		{". jobs.txt ci.yml", "a b", "ci.yml jobs.txt"},
	} {
		if got := filesFound(&Finder{Exclude: strings.Fields(c.exclude)}, strings.Fields(c.paths)...); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestExcludedValuesAreNotListedThroughTheirTemplate(t *testing.T) {
	const at = "at: '@daily'"
	fileTree{"Chart.yaml": "", "templates/a.yaml": cronJobTemplate, "values.yaml": at, "values-a.yaml": at, "ci/values-b.yaml": at}.enter(t)
	if got := filesFound(&Finder{Exclude: []string{"values-a.yaml", "ci"}}, "."); got != "values.yaml" {
		t.Errorf("got %q", got)
	}
	if got := summaries(new(Finder), "values-a.yaml"); len(got) != 1 || !strings.Contains(got[0], Kubernetes) {
		t.Errorf("named alone: got %q", got)
	}
}

func TestLinksThatHideSchedulesAreReported(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	fileTree{"in/x.yaml": job, "in/jobs.txt": "@daily x\n", "out/y.yaml": job}.enter(t)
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
	expect.Equal(t, "entries", summaries(new(Finder), "in"), want)
	want = []string{want[0], x, `in/crontab:1:1 unix x "@daily"`, `in/dir/y.yaml:2:19 kubernetes  "@daily"`}
	expect.Equal(t, "following the hint", summaries(new(Finder), "in", "in/crontab", "in/dir"), want)
}

func TestLikelyCrontabInUTF16(t *testing.T) {
	fileTree{"backup.cron": inUTF16(binary.LittleEndian)("@daily x\n")}.enter(t)
	want := []string{`backup.cron:1:1 unix x "@daily" blocked=byte-order-mark`, "backup.cron:1:1 byte-order-mark"}
	expect.Equal(t, "entries", summaries(new(Finder), "."), want)
}

func TestMarkAcrossChunks(t *testing.T) {
	files := fileTree{}
	for shift := range 8 {
		files[fmt.Sprint(shift, ".json")] = strings.Repeat(" ", sniffBytes-len(`{"kind":"`)-shift) + `{"kind":"CronJob","spec":{"schedule":"@daily"}}`
	}
	files.enter(t)
	if got := summaries(new(Finder), "."); len(got) != len(files) {
		t.Errorf("got %q", got)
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
				if p.Byte < 0 || p.Byte > len(p.Source) {
					t.Errorf("%+v", p)
				}
			}
			return true
		}
		(&crontab{system: Unix, hasUsers: len(text)%2 == 0, template: len(text)%3 == 0}).read("crontab", strings.NewReader(text), check)
		Pasted(text, "")
		for format := inYAML; format <= inTimer; format <<= 1 {
			absolute := []string{"/none/.github/workflows/serverless", "/none/templates/wrangler"}[len(text)%2]
			c := candidate{kind: kind{format: format}, path: "a", absolute: absolute, within: "a", named: true}
			s := newSearch([]candidate{c}, nil)
			s.charts["/none"], s.current = true, absolute
			f := &file{candidate: c, text: text}
			s.searchFile(f, f.documents(func(string) bool { return true }))
			for _, e := range s.entries()[absolute] {
				check(*e)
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
