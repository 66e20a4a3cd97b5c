package cronexpr_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cronexpr/cronexpr"
)

var (
	extraCases = flag.String("cases", "", "also run this table of fire times")
	update     = flag.Bool("update", false, "rewrite the tables of messages from the current output")
)

var fireTimeTables = []string{"testdata/fire-times.tsv", "testdata/reported.tsv", "testdata/typed.tsv"}

// readTable returns the rows of a tab-separated file, without its header.
func readTable(t testing.TB, path string) (rows [][]string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	if len(rows) < 2 {
		t.Fatalf("%s has no rows", path)
	}
	return rows[1:]
}

// checkTable compares a table's rows with what answer gives for their first
// inputs columns.
func checkTable(t *testing.T, path string, inputs int, answer func(row []string) []string) {
	t.Helper()
	var rewritten strings.Builder
	for i, row := range readTable(t, path) {
		got := slices.Concat(row[:inputs], answer(row))
		rewritten.WriteString(strings.Join(got, "\t") + "\n")
		if diff := cmp.Diff(row, got); diff != "" && !*update {
			t.Errorf("%s:%d (-want +got):\n%s", path, i+2, diff)
		}
	}
	if *update {
		old, err := os.ReadFile(path)
		header, _, _ := strings.Cut(string(old), "\n")
		if err := errors.Join(err, os.WriteFile(path, []byte(header+"\n"+rewritten.String()), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func dialectNamed(t testing.TB, name string) (d cronexpr.Dialect) {
	t.Helper()
	if err := d.UnmarshalText([]byte(name)); err != nil {
		t.Fatal(err)
	}
	return d
}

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
		for i, row := range readTable(t, path) {
			if problem := checkFireTimes(t, row); problem != "" {
				t.Errorf("%s:%d: %s %q in %s: %s", path, i+2, row[0], row[1], row[2], problem)
			}
		}
	}
}

func checkFireTimes(t *testing.T, row []string) (problem string) {
	e, err := cronexpr.Parser{Dialect: dialectNamed(t, row[0])}.Parse(row[1])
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
