package main

import (
	"archive/zip"
	"fmt"
	"go/build"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"time"

	"github.com/cronexpr/cronexpr"
)

type search struct{ name, text string }

var searches = []search{
	{"every second", "* * * * * ?"},
	{"every 5 minutes", "0 */5 * * * ?"},
	{"daily", "0 30 9 * * ?"},
	{"business hours", "0 */15 9-17 ? * MON-FRI"},
	{"monthly", "0 0 6 1 * ?"},
	{"L", "0 0 18 L * ?"},
	{"W", "0 0 9 15W * ?"},
	{"#", "0 0 9 ? * FRI#3"},
	{"yearly", "0 0 0 1 1 ?"},
	{"29 February", "0 0 12 29 2 ?"},
	{"never", "0 0 0 30 2 ?"},
}

// Enough starts that the processor cannot learn the branches by heart.
const startCount = 1 << 14

// keep stops the compiler from dropping the work behind a result.
func keep(t time.Time) { runtime.KeepAlive(t.Location()) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newYork() *time.Location { return must(time.LoadLocation("America/New_York")) }

func goZones() *zip.ReadCloser {
	return must(zip.OpenReader(filepath.Join(build.Default.GOROOT, "lib", "time", "zoneinfo.zip")))
}

// goZone loads a zone as time/tzdata would.
func goZone(name string) *time.Location {
	archive := goZones()
	defer archive.Close()
	return must(time.LoadLocationFromTZData(name, must(fs.ReadFile(archive, name))))
}

func randomStarts(year int, loc *time.Location) []time.Time {
	random, first := rand.New(rand.NewPCG(1, 2)), time.Date(year, 1, 1, 0, 0, 0, 0, loc)
	starts := make([]time.Time, startCount)
	for i := range starts {
		starts[i] = first.Add(time.Duration(random.Int64N(int64(365 * 24 * time.Hour))))
	}
	return starts
}

// chainedWork feeds each answer back in, up to steps times from each start.
func chainedWork(s schedule, starts []time.Time, steps int) func() {
	return func() {
		var t time.Time
		for _, t = range starts {
			for range steps {
				t = s.Next(t)
			}
		}
		keep(t)
	}
}

func randomWork(s schedule, starts []time.Time) func() { return chainedWork(s, starts, 1) }

// chainLength keeps a chain within the years that system zone files list.
func chainLength(e cronexpr.Expression, start time.Time) (steps int) {
	for t := range e.After(start) {
		if steps == 256 || t.Year() > 2035 {
			break
		}
		steps++
	}
	return max(steps, 1)
}

func nextRows() []row { return raceSearches(searches, time.UTC, newYork()) }

func raceSearches(searches []search, zones ...*time.Location) (rows []row) {
	for _, loc := range zones {
		starts := randomStarts(2027, loc)
		for _, search := range searches {
			e := cronexpr.MustParse(search.text)
			steps := chainLength(e, starts[0])
			chains := starts[:startCount/steps]

			var chained []time.Time // every start that the chains pass through
			for _, t := range chains {
				for range steps {
					chained, t = append(chained, t), e.Next(t)
				}
			}
			name := fmt.Sprintf("%s, %s, ", search.name, loc)
			rows = append(rows,
				raceNext(name+"random", search.text, starts, func(s schedule) func() { return randomWork(s, starts) }),
				raceNext(name+"chained", search.text, chained, func(s schedule) func() { return chainedWork(s, chains, steps) }))
		}
	}
	return rows
}

func raceNext(name, text string, starts []time.Time, work func(schedule) func()) row {
	e := cronexpr.MustParse(text)
	var others []entrant
	for _, p := range rightPeers(text, e, starts) {
		others = append(others, entrant{p.name, work(p.schedule)})
	}
	return race(name, len(starts), work(e), others)
}

// mixedWork runs every search that fires, one after another.
func mixedWork(work func(cronexpr.Expression) func()) (run func(), operations int) {
	var runs []func()
	for _, search := range searches {
		if e := cronexpr.MustParse(search.text); e.CanFire() {
			runs = append(runs, work(e))
		}
	}
	return func() {
		for _, run := range runs {
			run()
		}
	}, len(runs) * startCount
}

func mixedNext(starts []time.Time) (func(), int) {
	return mixedWork(func(e cronexpr.Expression) func() { return randomWork(e, starts) })
}

func yearlyZoneRows() (rows []row) {
	baseline, operations := mixedNext(randomStarts(2027, newYork()))
	for _, c := range []struct {
		name   string
		starts []time.Time
	}{
		{"2045", randomStarts(2045, newYork())},
		{"2027, zoneinfo.zip", randomStarts(2027, goZone("America/New_York"))},
		{"2045, zoneinfo.zip", randomStarts(2045, goZone("America/New_York"))},
	} {
		ours, _ := mixedNext(c.starts)
		rows = append(rows, race("New York, "+c.name, operations, ours, []entrant{{"ours, 2027, system files", baseline}}))
	}
	return rows
}

func walkRows() (rows []row) {
	for _, loc := range []*time.Location{time.UTC, newYork()} {
		starts := randomStarts(2027, loc)
		next, operations := mixedNext(starts)
		prev, _ := mixedWork(func(e cronexpr.Expression) func() {
			return func() {
				for _, t := range starts {
					keep(e.Prev(t))
				}
			}
		})
		seconds := make([]time.Time, len(starts))
		for i, t := range starts {
			seconds[i] = t.Truncate(time.Second)
		}
		matches, _ := mixedWork(func(e cronexpr.Expression) func() {
			return func() {
				for _, t := range seconds {
					if e.Matches(t) {
						keep(t)
					}
				}
			}
		})

		const steps = 32
		chains := starts[:startCount/steps]
		chained, _ := mixedWork(func(e cronexpr.Expression) func() { return chainedWork(e, chains, steps) })
		after, _ := mixedWork(func(e cronexpr.Expression) func() {
			return func() {
				for _, start := range chains {
					n := 0
					for t := range e.After(start) {
						keep(t)
						n++
						if n == steps {
							break
						}
					}
				}
			}
		})
		rows = append(rows,
			race("Prev, "+loc.String(), operations, prev, []entrant{{"our Next", next}}),
			race("Matches, "+loc.String(), operations, matches, []entrant{{"our Next", next}}),
			race("After, "+loc.String(), operations, after, []entrant{{"our Next, chained", chained}}))
	}
	return rows
}
