package find

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// repeated returns count lines, each with its number for %[1]d.
func repeated(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// doubling returns lines of which each uses the one before twice.
func doubling(format string) (text string) {
	for i := range 60 {
		text += fmt.Sprintf(format+"\n", i+1, i, i)
	}
	return text
}

// Past a limit, a file gets one finding that says so.
func TestLimits(t *testing.T) {
	const job = job + "---\n"
	for name, text := range map[string]string{
		"large.yaml": job + strings.Repeat("#", maxFile),
		"deep.yaml":  "kind: CronJob\nspec: {schedule: '@daily', a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}",
		"joins.yaml": "a0: &a0 ''\n" + doubling("a%[1]d: &a%[1]d !Join ['', [*a%d, *a%d]]") + "lists0: &lists0 [a]\n" + doubling("lists%[1]d: &lists%[1]d [*lists%d, *lists%d]") +
			"Resources: {R: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: *lists60}}}",
		"deep.tf":   "schedule = \"@daily\"\na " + strings.Repeat("{", 1<<20),
		"crontab":   "0 1 * * * x\x00",
		"a.crontab": strings.Repeat("#", maxLine+1),
	} {
		t.Run(name, func(t *testing.T) {
			fileTree{name: text}.enter(t)
			got := strings.Join(summaries(new(Finder), "."), "\n")
			if strings.Count(got, " unreadable") != 1 {
				t.Errorf("got %.200q", got)
			}
		})
	}
}

func TestNamesThatDoubleAreUnresolved(t *testing.T) {
	for name, text := range map[string]string{
		"Sum.java":  `String A0 = "x";` + doubling("String A%d = A%d + A%d;") + "@Scheduled(cron = A60)",
		"locals.tf": "locals {\na0 = \"x\"\n" + doubling(`a%d = "${local.a%d}${local.a%d}"`) + "}\n" + `resource "aws_scheduler_schedule" "a" { schedule_expression = local.a60 }`,
		"loop.tf":   "locals { a = local.a }\n" + `resource "aws_scheduler_schedule" "a" { schedule_expression = local.a }`,
	} {
		t.Run(name, func(t *testing.T) {
			fileTree{name: text}.enter(t)
			if got := summaries(new(Finder), "."); len(got) != 1 || !strings.HasSuffix(got[0], " unresolved") {
				t.Errorf("got %.200q", got)
			}
		})
	}
}

const cronJobTemplate = "kind: CronJob\nspec:\n  schedule: {{ .Values.at }}\n  timeZone: {{ .Values.zone }}\n"

// costly has trees whose cost could grow with the square of n, each with n schedules.
var costly = map[string]func(n int) fileTree{
	"long keys over many entries": func(n int) fileTree {
		return fileTree{"a.tf": "locals {\n" + strings.Repeat(strings.Repeat("k", n)+" = {\n", 50) + repeated("a%d = \"rate(1 day)\"\n", n) + strings.Repeat("}\n", 51)}
	},
	"spaces after a heredoc's opener": func(n int) fileTree {
		return fileTree{"a.tf": "a = <<E" + strings.Repeat(" ", 15*n) + strings.Repeat("\n", 15*n) + "E\n" + repeated("a%d = \"rate(1 day)\"\n", n)}
	},
	"values files over a large base": func(n int) fileTree {
		files := fileTree{"Chart.yaml": "", "templates/a.yaml": cronJobTemplate, "values.yaml": "zone: UTC\n" + repeated("a%d: b\n", n)}
		for i := range n / 10 {
			files[fmt.Sprintf("values-%d.yaml", i)] = "at: '@daily'\n" + repeated("cron%d: '@daily'\n", 9)
		}
		return files
	},
	"templates beside values files": func(n int) fileTree {
		files := fileTree{"Chart.yaml": "", "values.yaml": ""}
		for i := range n / 10 {
			job := fmt.Sprintf("j%d_%%d", i)
			files[fmt.Sprintf("templates/%d.yaml", i)] = repeated("---\n"+strings.Replace(cronJobTemplate, ".at", ".jobs."+job+".at", 1), 10)
			files[fmt.Sprintf("values-%d.yaml", i)] = "zone: UTC\njobs:\n" + repeated("  "+job+": {at: '@daily'}\n", 10)
		}
		return files
	},
	"one line of JSON": func(n int) fileTree {
		return fileTree{"a.json": "[" + repeated(`{"kind":"CronJob","metadata":{"name":"é%d"},"spec":{"schedule":"0 1 * * 7"}},`, n) + "{}]"}
	},
	"one line of YAML": func(n int) fileTree {
		return fileTree{"a.yaml": "[" + repeated(`{kind: CronJob, metadata: {name: é%d}, spec: {schedule: "0 1 * * 7"}},`, n) + "]"}
	},
	"constants of one class": func(n int) fileTree {
		return fileTree{"A.java": "class A {" + repeated("String C%[1]d = \"0 0 1 * * *\"; @Scheduled(cron = C%[1]d) void f%[1]d() {}\n", n) + "}"}
	},
	"a range over many values": func(n int) fileTree {
		return fileTree{
			"Chart.yaml": "", "templates/a.yaml": "{{ range .Values.jobs }}\nkind: CronJob\nspec:\n  schedule: {{ .at }}\n{{ end }}",
			"values.yaml": "jobs:\n" + repeated("  j%d: {at: '@daily'}\n", n),
		}
	},
	"drop-ins of one timer": func(n int) fileTree {
		files := fileTree{"a.timer": ""}
		for i := range n / 10 {
			files[fmt.Sprintf("a.timer.d/%d.conf", i)] = "[Timer]\n" + strings.Repeat("OnCalendar=\nOnCalendar=daily\n", 10)
		}
		return files
	},
}

func TestMemoryIsLinear(t *testing.T) {
	for name, files := range costly {
		t.Run(name, func(t *testing.T) {
			allocated := func(n int) uint64 {
				files(n).enter(t)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				schedules := 0
				for e := range new(Finder).Find([]string{"."}) {
					if e.System != "" && !e.Schedule.Unresolved {
						schedules++
					}
				}
				runtime.ReadMemStats(&after)
				if schedules != n {
					t.Errorf("found %d of %d", schedules, n)
				}
				return after.TotalAlloc - before.TotalAlloc
			}
			if small, large := allocated(300), allocated(1200); large > 6*small {
				t.Errorf("four times the input takes %d bytes, from %d", large, small)
			}
		})
	}
}

// BenchmarkCostly should take the same time a schedule at both sizes.
func BenchmarkCostly(b *testing.B) {
	for name, files := range costly {
		for _, n := range []int{2_000, 20_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				files(n).enter(b)
				for b.Loop() {
					for range new(Finder).Find([]string{"."}) {
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/schedule")
			})
		}
	}
}
