package main

import (
	"math"
	"slices"
	"time"
)

// An entrant does a row's work once on each call of run.
type entrant struct {
	name string
	run  func()
}

// race times ours against the fastest of the others, in nanoseconds for each of
// the operations in a run. They take turns, so that a noisy spell falls on all,
// and each keeps its best round.
func race(name string, operations int, ours func(), others []entrant) row {
	const rounds, leastRound = 7, 5 * time.Millisecond
	entrants := append([]entrant{{"ours", ours}}, others...)
	best := slices.Repeat([]float64{math.Inf(1)}, len(entrants))
	for round := range rounds {
		for i, e := range entrants {
			if hopeless := i > 0 && round > 1 && best[i] > 2*slices.Min(best[1:]); hopeless {
				continue
			}
			start, runs := time.Now(), 0
			for ; time.Since(start) < leastRound; runs++ {
				e.run()
			}
			best[i] = min(best[i], float64(time.Since(start))/float64(runs*operations))
		}
	}
	winner := 1 + slices.Index(best[1:], slices.Min(best[1:]))
	return row{name, "ns", best[0], entrants[winner].name, best[winner]}
}
