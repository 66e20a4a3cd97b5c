package main

import (
	"time"

	"github.com/cronexpr/cronexpr"
)

func parseRows() []row {
	texts := []string{"*/5 * * * *", "0 9 * * 1-5", "5,20,35,50 8-18/2 1,15 JAN-JUN *"}
	for _, search := range searches {
		texts = append(texts, search.text)
	}
	return raceParses(texts)
}

func raceParses(texts []string) (rows []row) {
	for _, text := range texts {
		rows = append(rows, raceParse("`"+text+"`", text))
	}
	return rows
}

const parseCount = 200

func parseWork(text string) func() {
	return func() {
		for range parseCount {
			must(cronexpr.Parse(text))
		}
	}
}

func raceParse(name, text string) row {
	var others []entrant
	for _, p := range rightPeers(text, cronexpr.MustParse(text), randomStarts(2027, time.UTC)[:100]) {
		spelled := p.spell(text)
		others = append(others, entrant{p.name, func() {
			for range parseCount {
				must(p.parse(spelled, time.UTC))
			}
		}})
	}
	return race(name, parseCount, parseWork(text), others)
}
