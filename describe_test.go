package cronexpr_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// The descriptions in the table were reviewed by a model.
func TestDescriptions(t *testing.T) {
	tabletest.Check(t, "testdata/descriptions.tsv", 2, func(row []string) []string {
		return []string{sample{tabletest.Parser(t, row[0]).Dialect, row[1]}.parse(t).Describe()}
	})
}

// If a description is exact, no two different schedules share one.
func TestDescriptionsTellSchedulesApart(t *testing.T) {
	seen := map[string]cronexpr.Expression{}
	check := func(t rapid.TB, e cronexpr.Expression) {
		text := e.Describe()
		if other, ok := seen[text]; ok && !cronexpr.SameWallTimes(e, other) {
			t.Fatalf("%q and %q are both %q", e, other, text)
		}
		seen[text] = e
		if strings.Contains(text, "  ") || strings.Contains(text, " ,") || len(e.DescribeFields()) < 5 {
			t.Fatalf("%q is %q, with fields %v", e, text, e.DescribeFields())
		}
	}
	rapid.Check(t, func(t *rapid.T) { check(t, drawSample(t).parse(t)) })

	sixty := strings.Fields("0 5 * */15 5/15 */30 5/30 */45 */7 0-10 20-40/5 1,2,9")
	for _, second := range sixty {
		for _, minute := range sixty {
			for _, hour := range strings.Fields("0 9 * */2 1/2 */5 */6 9-17 22-2 23-2 1,2,9 8-18/2 1-3,7-9") {
				for _, date := range []string{"* * *", "* * MON"} {
					check(t, cronexpr.MustParse(second+" "+minute+" "+hour+" "+date))
				}
			}
		}
	}
}

// "Every N minutes" with nothing after it must be true of every gap.
func TestPlainEveryIsEven(t *testing.T) {
	plain := regexp.MustCompile(`^Every (\d+) (second|minute)s( starting at \S+)?$`)
	found := 0
	for step := 2; step < 60; step++ {
		for last := range 60 {
			for _, format := range []string{"*/%d 0-%d * * * *", "0 1/%d 0-%d * * *"} {
				e, err := cronexpr.Parse(fmt.Sprintf(format, step, last))
				match := plain.FindStringSubmatch(e.Describe())
				if err != nil || match == nil {
					continue
				}
				found++
				gap, _ := time.ParseDuration(match[1] + match[2][:1])
				fires := take(e.After(time.Unix(0, 0).UTC()), 2000)
				for i := range fires[1:] {
					if fires[i+1].Sub(fires[i]) != gap {
						t.Fatalf("%q is not %q", e, e.Describe())
					}
				}
			}
		}
	}
	if found < 10 {
		t.Errorf("checked only %d descriptions", found)
	}
}

func TestDescribeFields(t *testing.T) {
	want := []cronexpr.FieldDescription{
		{"minute", "*/20", "minutes 0, 20 and 40", false},
		{"hour", "9-17", "hours 9 through 17", false},
		{"day of month", "?", "any day", false},
		{"month", "*", "every month", false},
		{"weekday", "FRIL", "the last Friday of the month", false},
		{"year", "2030", "2030", false},
	}
	expect.Equal(t, "fields", cronexpr.MustParse("cron(0/20 9-17 ? * 6L 2030)").DescribeFields(), want)
	if zero := (cronexpr.Expression{}); zero.Describe() != "Never" || zero.DescribeFields() != nil {
		t.Errorf("the zero Expression is %q", zero.Describe())
	}
}
