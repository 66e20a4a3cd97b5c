package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// printRows prints all that a subject measures.
func (t subject) printRows() {
	rows := t.rows()
	fmt.Printf("\n### %s\n\n| What | Ours | Beside | Theirs | Theirs over ours |\n|---|--:|---|--:|--:|\n", t.title)
	for _, r := range rows {
		fmt.Printf("| %s | %s %s | %s | %s %s | %s |\n", r.name, figure(r.ours), r.unit, r.peer, figure(r.theirs), r.unit, figure(r.ratio()))
	}
	if len(rows) > 0 {
		fmt.Printf("\nGeometric mean %s, lowest %s.\n", figure(mean(rows, row.ratio)), figure(worst(rows).ratio()))
	}
}

// A line is one of the manual's table.
type line struct{ work, ours, peer, result string }

func printSummary() {
	fmt.Print("\n| Work | Ours | Beside | Result | Target |\n|---|--:|---|--:|--:|\n")
	for _, t := range subjects {
		if t.target == "" {
			continue
		}
		rows := t.rows()
		if len(rows) == 0 {
			fmt.Printf("| %s | | | not measured | %s |\n", t.title, t.target)
			continue
		}
		for _, l := range t.summary(t, rows) {
			fmt.Printf("| %s | %s | %s | %s | %s |\n", l.work, l.ours, l.peer, l.result, t.target)
		}
	}
}

// A wording says ratios, each of which is theirs over ours, as its target does.
type wording struct {
	turn   func(ratio float64) float64
	suffix string
}

var (
	timesAsFast = wording{func(ratio float64) float64 { return ratio }, "as fast"}
	timesAsLong = wording{func(ratio float64) float64 { return 1 / ratio }, "as long"}
)

func (w wording) times(ratio float64) string { return figure(w.turn(ratio)) + "x" }

func meanAndWorst(w wording) func(subject, []row) []line {
	return func(t subject, rows []row) []line {
		peer := rows[0].peer
		if slices.ContainsFunc(rows, func(r row) bool { return r.peer != peer }) {
			peer = "the fastest peer"
		}
		return []line{{
			t.title + ": mean; worst", figure(mean(rows, func(r row) float64 { return r.ours })) + " " + rows[0].unit, peer,
			fmt.Sprintf("%s; %s %s", w.times(mean(rows, row.ratio)), w.times(worst(rows).ratio()), w.suffix),
		}}
	}
}

func eachRow(w wording) func(subject, []row) []line {
	return func(t subject, rows []row) (lines []line) {
		for _, r := range rows {
			lines = append(lines, line{t.title + ", " + r.name, figure(r.ours) + " " + r.unit, r.peer, w.times(r.ratio()) + " " + w.suffix})
		}
		return lines
	}
}

func firstRow(w wording) func(subject, []row) []line {
	return func(t subject, rows []row) []line { return eachRow(w)(t, rows[:1]) }
}

// mean is geometric. It leaves out the searches that find nothing: peers go on
// for years before they give up, which would flatter us.
func mean(rows []row, of func(row) float64) float64 {
	logs, counted := 0.0, 0.0
	for _, r := range rows {
		if !strings.HasPrefix(r.name, "never") {
			logs, counted = logs+math.Log(of(r)), counted+1
		}
	}
	return math.Exp(logs / counted)
}

func worst(rows []row) row { return slices.MinFunc(rows, byRatio) }

func byRatio(a, b row) int { return cmp.Compare(a.ratio(), b.ratio()) }

func figure(x float64) string {
	switch {
	case x < 2:
		return fmt.Sprintf("%.2f", x)
	case x < 100:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}
