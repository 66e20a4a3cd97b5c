package main

import (
	"os"
	"strings"
	"testing"
	"time"

	robfig "github.com/robfig/cron/v3"

	"github.com/cronexpr/cronexpr"
)

// Kubernetes reads schedules with robfig/cron's standard parser.
func TestRobfigReadsKubernetesFormat(t *testing.T) {
	checked := 0
	for line := range strings.Lines(string(must(os.ReadFile("../testdata/fire-times.tsv")))) {
		row := strings.Split(line, "\t")
		var p cronexpr.Parser
		if p.Dialect.UnmarshalText([]byte(row[0])) != nil || row[4] == "error" {
			continue
		}
		e := must(p.Parse(row[1]))
		text, err := e.Format(cronexpr.Kubernetes)
		if err != nil {
			continue
		}
		theirs, err := robfig.ParseStandard(text)
		if err != nil {
			t.Errorf("%q as %q: %v", row[1], text, err)
			continue
		}
		checked++
		// robfig/cron looks five years ahead, so stay clear of 2100, which has
		// no leap day.
		at := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
		for i := 0; i < 40 && !at.IsZero() && at.Year() < 2090; i++ {
			want := e.Next(at)
			if got := theirs.Next(at); !got.Equal(want) {
				t.Errorf("%q as %q after %v: got %v, want %v", row[1], text, at, got, want)
				break
			}
			at = want
		}
	}
	if checked < 1000 {
		t.Errorf("checked only %d expressions", checked)
	}
	t.Logf("checked %d expressions", checked)
}
