// Bench times cronexpr beside other Go cron libraries in one process, and prints
// the ratios as Markdown tables.
//
//	go run .              every table, in about ten minutes
//	go run . next parse   only these
package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
)

type table struct {
	key, title string
	rows       func() []row
	summarize  bool
}

var tables = []table{
	{"next", "Next", nextRows, true},
	{"rules", "Next where zones are described by rule", ruleRows, false},
	{"walk", "Prev, Matches and iteration", walkRows, false},
	{"parse", "Parse", parseRows, true},
	{"unseen", "Next, unseen", unseenNextRows, true},
	{"unseen", "Parse, unseen", unseenParseRows, true},
	{"trigger", "Next through a Trigger", triggerRows, true},
	{"recurrence", "Next of a recurrence rule", recurrenceRows, true},
	{"recurrence", "Next of an old recurrence rule", ageRows, false},
	{"daysoff", "Next with 1,000 days off", daysOffRows, true},
	{"count", "Count of a year of a trigger", countRows, false},
	{"load", "Unusual loads", loadRows, false},
	{"runner", "The runner", runnerRows, false},
	{"blocking", "Jobs that block", blockingRows, false},
	{"million", "A million jobs", millionRows, false},
}

var seed = flag.Uint64("seed", 1, "draws the unseen expressions")

func main() {
	serveTrial()
	flag.Parse()
	keys := flag.Args()
	for _, key := range keys {
		if !slices.ContainsFunc(tables, func(t table) bool { return t.key == key }) {
			fmt.Fprintln(os.Stderr, "usage: go run . [next] [rules] [walk] [parse] [unseen] [trigger] [recurrence] [daysoff] [count] [load] [runner] [blocking] [million]")
			os.Exit(2)
		}
	}
	fmt.Printf("%s %s/%s, %d CPUs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, t := range tables {
		if len(keys) == 0 || slices.Contains(keys, t.key) {
			t.print()
		}
	}
}

func (t table) print() {
	rows := t.rows()
	fmt.Printf("\n### %s\n\n| What | Ours | Compared with | Theirs | Ratio |\n|---|--:|---|--:|--:|\n", t.title)
	logs, counted, lowest := 0.0, 0, math.Inf(1)
	for _, r := range rows {
		fmt.Printf("| %s | %s %s | %s | %s %s | %s |\n", r.name, figure(r.ours), r.unit, r.peer, figure(r.theirs), r.unit, figure(r.ratio()))
		// The peers search for years before they give up, which would flatter us.
		if !strings.HasPrefix(r.name, "never") {
			logs, counted, lowest = logs+math.Log(r.ratio()), counted+1, min(lowest, r.ratio())
		}
	}
	if t.summarize {
		fmt.Printf("\nGeometric mean %s, lowest %s.\n", figure(math.Exp(logs/float64(counted))), figure(lowest))
	}
}

func figure(x float64) string {
	switch {
	case x < 2:
		return fmt.Sprintf("%.2f", x)
	case x < 100:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}
