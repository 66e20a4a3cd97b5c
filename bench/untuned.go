package main

import "time"

// untuned are everyday expressions to measure with and never to tune for, so
// that they show whether a gain is general.
var untuned = []string{
	"* * * * *", "17 * * * *", "*/10 * * * *", "*/7 * * * *", "0 */6 * * *", "25 3 * * *", "0 8,13,17 * * *", "30 4 * * SUN",
	"0 7 * * MON-FRI", "*/20 8-19 * * MON-SAT", "15 2 1,15 * *", "0 0 1 1,4,7,10 *",
	"*/2 * * * * *", "*/30 * * * * *", "* * 8-19 * * *", "0 0 22 ? * TUE#2",
}

func untunedNextRows() []row {
	var searches []search
	for _, text := range untuned {
		searches = append(searches, search{"`" + text + "`", text})
	}
	return raceSearches(searches, time.UTC, must(time.LoadLocation("Europe/Berlin")))
}

func untunedParseRows() []row { return raceParses(untuned) }
