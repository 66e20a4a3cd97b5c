package cronexpr_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// These are for profiling. The module in bench/ compares with other libraries.

var benchmarkTexts = []string{
	"* * * * * ?", "* * 8-19 * * *", "*/5 * * * *", "25 3 * * *", "0 9-17 * * 1-5", "0 */15 9-17 ? * MON-FRI", "0 0 6 1 * ?", "0 0 9 ? * FRI#3", "0 0 12 29 2 ?", "5,20,35,50 8-18/2 1,15 JAN-JUN *",
}

func BenchmarkNext(b *testing.B) {
	for _, zone := range []string{"UTC", "Europe/Paris"} {
		var starts [1 << 14]time.Time
		for i, loc := 0, zoneNamed(b, zone); i < len(starts); i++ {
			starts[i] = time.Unix(1.8e9+rand.Int64N(1e8), 0).In(loc)
		}
		for _, text := range benchmarkTexts {
			b.Run(zone+" "+text, func(b *testing.B) {
				next := cronexpr.MustParse(text).Next
				for i := 0; b.Loop(); i++ {
					next(starts[i%len(starts)])
				}
			})
		}
	}
}

// BenchmarkNewZone has a Location for each call, far more than the cache keeps.
func BenchmarkNewZone(b *testing.B) {
	for _, zone := range []*time.Location{zoneNamed(b, "Europe/Paris"), time.FixedZone("IST", 19800)} {
		b.Run(zone.String(), func(b *testing.B) {
			var starts [1 << 14]time.Time
			for i := range starts {
				loc := *zone
				starts[i] = time.Unix(1.8e9+rand.Int64N(1e8), 0).In(&loc)
			}
			next := cronexpr.MustParse("25 3 * * *").Next
			for i := 0; b.Loop(); i++ {
				next(starts[i%len(starts)])
			}
		})
	}
}

// BenchmarkAfter times a hundred fire times.
func BenchmarkAfter(b *testing.B) {
	from := time.Date(2027, 1, 4, 0, 0, 0, 0, zoneNamed(b, "Europe/Paris"))
	for _, text := range benchmarkTexts {
		b.Run(text, func(b *testing.B) {
			e := cronexpr.MustParse(text)
			for b.Loop() {
				left := 100
				for range e.After(from) {
					left--
					if left == 0 {
						break
					}
				}
			}
		})
	}
}

func BenchmarkParse(b *testing.B) {
	for _, text := range benchmarkTexts {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				cronexpr.MustParse(text)
			}
		})
	}
}

// BenchmarkExplain runs the calls behind explain, check and convert over every
// valid row of the largest table.
func BenchmarkExplain(b *testing.B) {
	var samples []sample
	var parsed []cronexpr.Expression
	for _, row := range tabletest.Read(b, "testdata/fire-times.tsv") {
		if s := (sample{tabletest.Parser(b, row[0]).Dialect, row[1]}); row[4] != "error" {
			samples, parsed = append(samples, s), append(parsed, s.parse(b))
		}
	}
	now := time.Date(2027, 1, 2, 0, 0, 0, 0, zoneNamed(b, "Europe/Paris"))
	for name, call := range map[string]func(i int){
		"String":   func(i int) { _ = parsed[i].String() },
		"Describe": func(i int) { _ = parsed[i].Describe() },
		"Format":   func(i int) { _, _ = parsed[i].Format(cronexpr.Quartz) },
		"Check":    func(i int) { _, _ = cronexpr.Parser{Dialect: samples[i].Dialect}.Check(samples[i].Text, now) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				call(i % len(parsed))
			}
		})
	}
}

// BenchmarkAlgebra times questions about a whole schedule, and the iteration that
// Count replaces.
func BenchmarkAlgebra(b *testing.B) {
	from := time.Date(2027, 1, 1, 0, 0, 0, 0, zoneNamed(b, "America/New_York"))
	to, minutely := from.AddDate(1, 0, 0), cronexpr.MustParse("* * * * *")
	ragged := cronexpr.MustParse("*/2 1-59/2 */2 1-31/2,L * ?")
	gaza := from.In(oddLocations()[2*slices.Index(oddZones, "Asia/Gaza")+1]).AddDate(-2026, 0, 0)
	for _, c := range []struct {
		name string
		call func()
	}{
		{"Count", func() { minutely.Count(from, to) }},
		{"iterating", func() {
			for t := from; !t.After(to); t = minutely.Next(t) {
			}
		}},
		{"Gaps with no end", func() { ragged.Gaps(from, time.Time{}) }},
		{"Gaps from year 1 in Gaza", func() { ragged.Gaps(gaza, time.Time{}) }},
		{"Equal", func() { ragged.Equal(minutely) }},
		{"Rezone for a season", func() { _, _, _ = cronexpr.MustParse("0 22 * * MON-FRI").Rezone(time.UTC, from) }},
		{"Rezone for ever", func() { _, _, _ = minutely.Rezone(time.UTC, from) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.call()
			}
		})
	}
}
