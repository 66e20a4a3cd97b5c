// Bench times cronexpr beside other Go libraries, and prints the ratios as Markdown.
//
//	go run . -repos A,B,C     the table of docs/performance.md, in about five minutes
//	go run . unseen runner    every row behind some of its lines
//	go run . -h               the names of the subjects, some of which are not in that table
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
)

// A subject is what one table measures.
type subject struct {
	key, title string
	rows       func() []row
	target     string // empty if the subject is not in the manual's table
	summary    func(subject, []row) []line
}

var subjects = []subject{
	{"unseen", "`Next`", unseenNextRows, "15; 5", meanAndWorst(timesAsFast)},
	{"unseen", "`Parse`", unseenParseRows, "8; 5", meanAndWorst(timesAsFast)},
	{"trigger", "`Next` through a `Trigger`", triggerRows, "1.5", meanAndWorst(timesAsLong)},
	{"recurrence", "A rule's `Next` in its first week", recurrenceRows, "30", meanAndWorst(timesAsFast)},
	{"recurrence", "A rule's `Next` at 50 years", ageRows, "1", meanAndWorst(timesAsLong)},
	{"daysoff", "`Next` with 1,000 days off", daysOffRows, "5", meanAndWorst(timesAsLong)},
	{"count", "`Count` of a year", countRows, "100", firstRow(timesAsFast)},
	{"runner", "The runner", mixRows, "2", eachRow(timesAsFast)},
	{"runner", "`Open`", openRows, "3", eachRow(timesAsLong)},
	{"http", "`httpsched`", httpRows, "3", eachRow(timesAsLong)},
	{"cluster", "`cluster`", clusterRows, "1.25", eachRow(timesAsLong)},
	{"check", "`check -f`", checkRows, "2", eachRow(timesAsLong)},

	{key: "next", title: "Next of the expressions that it is tuned to", rows: nextRows},
	{key: "parse", title: "Parse of the expressions that it is tuned to", rows: parseRows},
	{key: "zones", title: "Next where a zone's changes come from a yearly rule", rows: yearlyZoneRows},
	{key: "scattered", title: "A rule's Next at times all over 50 years", rows: scatteredRows},
	{key: "walk", title: "Prev, Matches and iteration", rows: walkRows},
	{key: "load", title: "Unusual loads", rows: loadRows},
	{key: "idle", title: "Idle jobs", rows: idleRows},
	{key: "blocking", title: "Jobs that block", rows: blockingRows},
	{key: "million", title: "A million jobs", rows: millionRows},
}

var (
	seed         = flag.Uint64("seed", 1, "draws the unseen expressions")
	repositories = flag.String("repos", "", "large checkouts to time check -f on, between commas")
)

func usage() {
	fmt.Fprintln(os.Stderr, "usage: go run . [flags] [subject...]")
	flag.PrintDefaults()
	for _, t := range subjects {
		fmt.Fprintf(os.Stderr, "  %-12s%s\n", t.key, t.title)
	}
	os.Exit(2)
}

func main() {
	serveTrial()
	flag.Usage = usage
	flag.Parse()
	keys := flag.Args()
	for _, key := range keys {
		if !slices.ContainsFunc(subjects, func(t subject) bool { return t.key == key }) {
			usage()
		}
	}
	fmt.Printf("%s %s/%s, %d CPUs, seed %d\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *seed)
	if len(keys) == 0 {
		printSummary()
	}
	for _, t := range subjects {
		if slices.Contains(keys, t.key) {
			t.printRows()
		}
	}
}
