package main

import (
	"strings"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr"
)

const daily = "0 30 9 * * ?"

// loadRows times what a cache or a shortcut could make worse.
func loadRows() []row {
	starts := randomStarts(2027, newYork())
	inParallel := func(starts []time.Time) func(schedule) func() {
		return func(s schedule) func() {
			return func() {
				var group sync.WaitGroup
				for range 8 {
					group.Go(func() {
						for _, t := range starts[:len(starts)/8] {
							keep(s.Next(t))
						}
					})
				}
				group.Wait()
			}
		}
	}
	manyZones := inManyZones(starts, 400)
	rows := []row{
		raceParse("Parse with a CRON_TZ prefix seen before", "CRON_TZ=America/New_York "+daily),
		raceParse("Parse `@daily`", "@daily"),
		raceNext("Next from 8 goroutines", daily, starts, inParallel(starts)),
		raceNext("Next from 8 goroutines across 400 zones", daily, manyZones, inParallel(manyZones)),
	}

	// Each start has a Location of its own, far more than any cache would keep.
	// Parsing a time with an offset makes a fixed zone.
	fixed, named := randomStarts(2027, time.FixedZone("", 19800)), randomStarts(2027, time.FixedZone("IST", 19800))
	for _, c := range []struct {
		zone   string
		starts []time.Time
		search int
	}{{"New York", starts, 0}, {"New York", starts, 2}, {"fixed offset", fixed, 0}, {"fixed offset", fixed, 2}, {"named offset", named, 0}} {
		search := searches[c.search]
		name := "Next with a new Location on every call, " + search.name + ", " + c.zone
		own := make([]time.Time, len(c.starts))
		for i, t := range c.starts {
			loc := *t.Location()
			own[i] = t.In(&loc)
		}
		rows = append(rows, raceNext(name, search.text, own, func(s schedule) func() { return randomWork(s, own) }))
	}

	list := func(bytes int) string { return strings.Repeat("10-20/5,", bytes/8-2) + "1 * * * *" }
	short := parseWork(list(256))
	return append(rows, race("Parse 4,096 bytes", parseCount, parseWork(list(4096)), []entrant{{"ours, 16 of 256 bytes", func() {
		for range 16 {
			short()
		}
	}}}))
}

// inManyZones deals starts out among n zones.
func inManyZones(starts []time.Time, n int) []time.Time {
	archive := goZones()
	defer archive.Close()
	dealt := make([]time.Time, len(starts))
	for z, file := range archive.File[:n] {
		loc := must(cronexpr.LoadZone(file.Name))
		for i := z; i < len(starts); i += n {
			dealt[i] = starts[i].In(loc)
		}
	}
	return dealt
}
