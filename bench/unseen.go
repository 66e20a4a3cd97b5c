package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// hardest are the texts on which we gain least: the very next second matches, so
// a peer has nothing to search for. They are timed with every draw.
var hardest = []string{"* * 8-19 * * *", "* * 9-17 * * MON-FRI", "* * * 1-20 * *", "*/2 * * * * *"}

// unseenTexts draws everyday expressions from a seed. No tuning can have seen
// those of a new seed, so they show whether a gain is general.
func unseenTexts() []string {
	d := draw{rand.New(rand.NewPCG(*seed, 0))}
	texts := slices.Clone(hardest)
	for len(texts) < 48 {
		if text := d.expression(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

type draw struct{ *rand.Rand }

// oneOf picks a choice. One that is given twice is twice as likely.
func (d draw) oneOf(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d draw) value(low, high int) string { return fmt.Sprint(low + d.IntN(high-low+1)) }

// pair joins a value from the lower half of a field to one from the upper half.
func (d draw) pair(low, high int, join string) string {
	middle := (low + high) / 2
	return d.value(low, middle) + join + d.value(middle+1, high)
}

func (d draw) expression() string {
	step := "*/" + d.oneOf("2", "3", "5", "5", "7", "10", "15", "20", "30")
	minute := d.oneOf("0", "0", d.value(0, 59), d.value(0, 59), step, step, d.pair(0, 59, ","), "*")
	hour := d.oneOf(d.value(0, 23), d.value(0, 23), d.value(0, 23), "*", "*/"+d.oneOf("2", "4", "6"), d.pair(0, 23, "-"), d.pair(0, 23, ","))
	if strings.HasPrefix(minute, "*") {
		hour = d.oneOf("*", "*", d.pair(0, 23, "-"))
	}
	weekday := d.oneOf("MON-FRI", "1-5", "SAT,SUN", "MON,WED,FRI", "SUN", d.value(0, 6))
	day := d.oneOf("1", d.value(1, 28), d.pair(1, 28, ","), d.pair(1, 28, "-"))
	month := d.oneOf("*", "*", "*", "*/3", d.value(1, 12), "JAN,JUL")
	date := d.oneOf("* * *", "* * *", "* * *", "* * "+weekday, "* * "+weekday, day+" "+month+" *")
	second := d.oneOf("", "", "", "", "0 ", d.value(0, 59)+" ")
	if minute == "*" {
		second = d.oneOf("", "* ", step+" ")
	}
	return second + minute + " " + hour + " " + date
}

func unseenNextRows() []row {
	var searches []search
	for _, text := range unseenTexts() {
		searches = append(searches, search{"`" + text + "`", text})
	}
	return raceSearches(searches, time.UTC, must(time.LoadLocation("Europe/Berlin")))
}

func unseenParseRows() []row { return raceParses(unseenTexts()) }
