// Package tabletest runs tests from tab-separated files.
package tabletest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

var update = flag.Bool("update", false, "rewrite the tables of messages from the current output")

// Read returns the rows of a tab-separated file, without its header.
func Read(t testing.TB, path string) (rows [][]string) {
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

// Check compares a table's rows with what answer gives for their first
// inputs columns. With the flag -update it rewrites the table instead.
func Check(t *testing.T, path string, inputs int, answer func(row []string) []string) {
	t.Helper()
	var rewritten strings.Builder
	for i, row := range Read(t, path) {
		got := slices.Concat(row[:inputs], answer(row))
		rewritten.WriteString(strings.Join(got, "\t") + "\n")
		if !slices.Equal(row, got) && !*update {
			t.Errorf("%s:%d:\n got %q\nwant %q", path, i+2, got, row)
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

// Unescape turns \t and \n in a cell into the characters that a table cannot hold.
func Unescape(cell string) string { return strings.NewReplacer(`\t`, "\t", `\n`, "\n").Replace(cell) }

// Parser returns a parser for the dialect that a cell names.
func Parser(t testing.TB, cell string) (p cronexpr.Parser) {
	t.Helper()
	if err := p.Dialect.UnmarshalText([]byte(cell)); err != nil {
		t.Fatal(err)
	}
	return p
}

// Findings returns a cell for each finding on a text at the start of 2027 in a
// zone, or "error" and a cell for the first syntax error.
func Findings(p cronexpr.Parser, text string, loc *time.Location) (cells []string) {
	findings, err := p.Check(Unescape(text), time.Date(2027, 1, 2, 0, 0, 0, 0, loc))
	if e := new(cronexpr.SyntaxError); errors.As(err, &e) {
		cells, findings = []string{"error"}, []cronexpr.Finding{cronexpr.Finding(*e)}
	}
	for _, f := range findings {
		cells = append(cells, fmt.Sprintf("%s: %s %q at %d: %s (%s)", f.Code, f.Field, f.Excerpt, f.Offset, f.Reason, f.Hint))
	}
	return cells
}
