package cronexpr_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

var extraCases = flag.String("cases", "", "also run this table of fire times")

var fireTimeTables = []string{"testdata/fire-times.tsv", "testdata/reported.tsv", "testdata/typed.tsv"}

func zoneNamed(t testing.TB, name string) *time.Location {
	t.Helper()
	loc, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return loc
}

func instant(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return "none"
	}
	return t.Format(time.RFC3339Nano)
}

func TestFireTimes(t *testing.T) {
	tables := fireTimeTables
	if *extraCases != "" {
		tables = append(slices.Clone(tables), *extraCases)
	}
	for _, path := range tables {
		for i, row := range tabletest.Read(t, path) {
			if problem := checkFireTimes(t, row); problem != "" {
				t.Errorf("%s:%d: %s %q in %s: %s", path, i+2, row[0], row[1], row[2], problem)
			}
		}
	}
}

func checkFireTimes(t *testing.T, row []string) (problem string) {
	e, err := tabletest.Parser(t, row[0]).Parse(row[1])
	if row[4] == "error" {
		if syntax := (*cronexpr.SyntaxError)(nil); !errors.As(err, &syntax) {
			return fmt.Sprintf("got %v, want a SyntaxError", err)
		}
		return ""
	}
	if err != nil {
		return err.Error()
	}
	reread, err := cronexpr.Parse(e.String())
	if err != nil {
		return fmt.Sprintf("String gave %q: %v", e, err)
	}

	want := strings.Split(row[4], ",")
	from := instant(t, row[3]).In(zoneNamed(t, row[2]))
	for _, e := range []cronexpr.Expression{e, reread} {
		var got []string
		for at := from; len(got) < len(want); {
			next := e.Next(at)
			if !next.IsZero() && !e.Matches(next) {
				return stamp(next) + " does not match"
			}
			if len(got) > 0 && !next.IsZero() && !e.Prev(next).Equal(at) {
				return fmt.Sprintf("Prev(%s) = %s, want %s", stamp(next), stamp(e.Prev(next)), stamp(at))
			}
			got, at = append(got, stamp(next)), next
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return fmt.Sprintf("as %q (-want +got):\n%s", e, diff)
		}
	}
	return ""
}
