package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	for _, format := range []string{"--json", "--html"} {
		if r := runWith("", "timeline", "-f", file, format); !strings.Contains(r.Stdout, "switched off") {
			t.Errorf("%s: got %+v", format, r)
		}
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

func writeFiles(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func timelineOf(t *testing.T, args ...string) (report timelineJSON) {
	t.Helper()
	r := runWith("", append([]string{"timeline", "-f", ".", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil {
		t.Fatal(err, r)
	}
	return report
}

func cronJob(name, spec string) string {
	return "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: " + name + "}\nspec: {" + spec + "}\n"
}

func TestMachineZoneMovesAllThatFollowTheirHost(t *testing.T) {
	writeFiles(t, map[string]string{
		"crontab":                 "0 9 * * * root follows\n",
		"follows.timer":           "[Timer]\nOnCalendar=09:00\n",
		"own.timer":               "[Timer]\nOnCalendar=09:00 UTC\n",
		"jobs.yaml":               cronJob("follows", "schedule: '0 9 * * *'") + "---\n" + cronJob("own", "schedule: '0 9 * * *', timeZone: UTC"),
		".github/workflows/a.yml": "name: own\non: {schedule: [{cron: '0 9 * * *'}]}\n",
		"once.tf":                 "resource \"aws_scheduler_schedule\" \"own\" {\n  schedule_expression = \"at(2027-01-03T09:00:00)\"\n}\n",
	})
	rows := timelineOf(t, "--machine-zone", "Asia/Tokyo").Schedules
	for _, row := range rows {
		if follows := strings.Contains(row.Name, "follows"); len(row.Next) != 1 || row.Next[0].Hour() != map[bool]int{true: 0, false: 9}[follows] {
			t.Errorf("%s in %s starts at %v", row.Name, row.File, row.Next)
		}
	}
	if len(rows) != 7 {
		t.Errorf("got %d rows", len(rows))
	}
}

func TestMovesFlattenThePeakWhenMade(t *testing.T) {
	files := map[string]string{
		"crontab":                 "0 3 * * 0 root a\n@hourly root b\n*/15 * * * * root c\n",
		"d.timer":                 "[Timer]\nOnCalendar=Sun 03:00\n",
		"e.yaml":                  cronJob("e", "schedule: '0 */3 * * *'"),
		".github/workflows/f.yml": "on: {schedule: [{cron: '0 3 * * SUN'}]}\n",
		"G.java":                  "class G {\n@Scheduled(cron = \"20 0 3 * * *\") void g() {}\n}\n",
		"h.tf":                    "resource \"aws_scheduler_schedule\" \"h\" {\n  schedule_expression = \"cron(0 3 ? * SUN *)\"\n}\n",
	}
	writeFiles(t, files)
	before := timelineOf(t)
	for _, p := range before.PileUps {
		for _, m := range p.Moves {
			name := filepath.ToSlash(m.File)
			files[name] = strings.Replace(files[name], before.Schedules[m.Schedule].Text, m.Text, 1)
		}
	}
	writeFiles(t, files)
	if after := timelineOf(t); before.Peak != 8 || before.PeakAfter != 1 || after.Peak != 1 {
		t.Errorf("peak %d, promised %d, got %d", before.Peak, before.PeakAfter, after.Peak)
	}
	if r := runWith("", "check", "-f", ".", "--strict"); r.Code != 0 || !strings.Contains(r.Stdout, "Checked 8 ") {
		t.Errorf("got %+v", r)
	}
}

func TestAMacroThatCannotBeMovedIsTold(t *testing.T) {
	writeFiles(t, map[string]string{"jobs.yaml": "a: {schedule: '@daily'}\nb: {schedule: '@daily'}\n"})
	for _, format := range []string{"--json=false", "--html"} {
		if got := runWith("", "timeline", "-f", ".", format).Stdout; !strings.Contains(got, "Move by hand: 2 macros") {
			t.Errorf("got %s", got)
		}
	}
}

func TestOneTextIsNotMovedTwoWays(t *testing.T) {
	files := map[string]string{"Chart.yaml": "name: shop\n", "values.yaml": "nightly: '0 2 * * *'\n", "crontab": "0 2 * * * root own\n"}
	for _, name := range []string{"a", "b", "c"} {
		files["templates/"+name+".yaml"] = "kind: CronJob\nmetadata:\n  name: " + name + "\nspec:\n  schedule: {{ .Values.nightly | quote }}\n"
	}
	writeFiles(t, files)
	if p := timelineOf(t).PileUps[0]; p.Peak != 4 || p.PeakAfter != 3 || len(p.Moves) != 1 || p.Moves[0].File != "crontab" {
		t.Errorf("got %+v", p)
	}
	if got := runWith("", "timeline", "-f", ".").Stdout; !strings.Contains(got, "Move by hand: 3 schedules") {
		t.Errorf("got %s", got)
	}
}

func TestRowsFollowTheirSystemAtAClockChange(t *testing.T) {
	writeFiles(t, map[string]string{"job.yaml": cronJob("a", "schedule: '30 2 * * *', timeZone: Europe/Berlin")})
	for from, want := range map[string]int64{"2027-03-28": 0, "2027-10-31": 2} {
		if got := timelineOf(t, "--from", from, "--until", "+12h").Schedules[0].Starts; got != want {
			t.Errorf("%d starts on %s", got, from)
		}
	}
}

func TestEnvironmentsAreLabelledAndChosen(t *testing.T) {
	writeFiles(t, map[string]string{
		"shop/Chart.yaml":          "name: shop\n",
		"shop/values.yaml":         "backup: {schedule: '0 2 * * *'}\n",
		"shop/values-staging.yaml": "backup: {schedule: '0 2 * * SUN'}\n",
		"shop/templates/job.yaml":  "kind: CronJob\nmetadata:\n  name: backup\nspec:\n  schedule: {{ .Values.backup.schedule | quote }}\n",
	})
	if all := timelineOf(t); all.Peak != 1 || !slices.Equal(all.Environments, []string{"base", "staging"}) {
		t.Errorf("peak %d in %v", all.Peak, all.Environments)
	}
	got := runWith("", "timeline", "-f", ".", "--env", "staging").Stdout
	if !strings.Contains(got, "[staging]") || !strings.Contains(got, "values-staging.yaml:1") || strings.Contains(got, "values.yaml") {
		t.Errorf("got %s", got)
	}
}
