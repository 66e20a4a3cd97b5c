package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

func instant(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

// firstFires returns up to n fire times after from in UTC, and "none" if they end.
func firstFires(trigger Trigger, from time.Time, n int) (texts []string) {
	for fire := range trigger.After(from) {
		texts = append(texts, fire.UTC().Format(time.RFC3339Nano))
		if len(texts) == n {
			return texts
		}
	}
	return append(texts, "none")
}

// Each row has a trigger, a time, and the fire times after it.
func TestFireTimeTables(t *testing.T) {
	for _, table := range []string{"recurrence", "days-off", "corners"} {
		for _, row := range tabletest.Read(t, "testdata/"+table+".tsv") {
			text, from, want := tabletest.Unescape(row[0]), instant(t, row[1]), strings.Split(row[2], ",")
			trigger, err := ParseTrigger(text)
			if isError := errors.As(err, new(*cronexpr.SyntaxError)); isError || want[0] == "error" {
				equal(t, text+": refused", isError, want[0] == "error")
				continue
			}
			stored, err := trigger.MarshalText()
			equal(t, text+": MarshalText", err, nil)
			back := parsed(t, string(stored))
			equal(t, text+": equal to its text", back.Equal(trigger), true)
			equal(t, text, firstFires(trigger, from, len(want)), want)
			equal(t, string(stored), firstFires(back, from, len(want)), want)

			want = slices.DeleteFunc(want, func(cell string) bool { return cell == "none" })
			for i, cell := range want {
				equal(t, text+": Count", trigger.Count(from, instant(t, cell)), int64(i+1))
				if i > 0 {
					equal(t, text+": Prev", trigger.Prev(instant(t, cell)).UTC().Format(time.RFC3339Nano), want[i-1])
				}
			}
		}
	}
}

// These tables hold wording, which "go test -update" rewrites.

func TestErrorsPointAtTheFault(t *testing.T) {
	tabletest.Check(t, "testdata/errors.tsv", 1, func(row []string) []string {
		text := tabletest.Unescape(row[0])
		var fault *cronexpr.SyntaxError
		if _, err := ParseTrigger(text); !errors.As(err, &fault) {
			t.Fatalf("%q: the error is %v", text, err)
		}
		return []string{fault.Code, fault.Field, fmt.Sprintf("%q at %d", fault.Excerpt, fault.Offset), fault.Reason, fault.Hint}
	})
}

func TestTextsAndDescriptions(t *testing.T) {
	tabletest.Check(t, "testdata/descriptions.tsv", 1, func(row []string) []string {
		trigger := parsed(t, row[0])
		return []string{trigger.String(), trigger.Describe()}
	})
}

func textOr(text fmt.Stringer, err error) []string {
	if err != nil {
		return []string{err.Error()}
	}
	return []string{text.String()}
}

func TestConversions(t *testing.T) {
	from := instant(t, "2027-02-01T00:00:00Z")
	tabletest.Check(t, "testdata/to-cron.tsv", 1, func(row []string) []string { return textOr(parsed(t, row[0]).Expression(from)) })
	tabletest.Check(t, "testdata/to-rule.tsv", 1, func(row []string) []string { return textOr(RuleOf(cronexpr.MustParse(row[0]), from)) })
}

// Where a trigger becomes an expression, the two differ only around clock changes.
func TestExpressionHasTheTriggersFireTimes(t *testing.T) {
	converted := 0
	for _, table := range []string{"recurrence", "days-off", "corners"} {
		for i, row := range tabletest.Read(t, "testdata/"+table+".tsv") {
			if row[2] == "error" || table == "recurrence" && i%16 != 0 { // rules convert often, which takes time
				continue
			}
			trigger, from := parsed(t, tabletest.Unescape(row[0])), instant(t, row[1])
			e, err := trigger.Expression(from)
			if err != nil {
				continue
			}
			converted++
			for fire := range Union(trigger, Cron(e)).Until(from.AddDate(1, 0, 0)).After(from) {
				change, _ := fire.ZoneBounds()
				if fire.Sub(change) > 2*hour && (!e.Matches(fire) || !trigger.Next(fire.Add(-1)).Equal(fire)) {
					t.Fatalf("%s after %v became %v, which differs at %v", row[0], from, e, fire)
				}
			}
		}
	}
	equal(t, "enough were converted", converted > 20, true)
}
