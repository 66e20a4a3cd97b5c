package main

import (
	"fmt"
	"os"
	"slices"
)

// runnerRows measures the runners with 100,000 jobs, and ours with ten times as
// many. It takes about a minute and a half.
func runnerRows() []row {
	const jobs, rounds = 100_000, 3
	samples := map[string]runnerSamples{ourRunner.name: {}}
	for _, lib := range peerRunners {
		samples[lib.name] = runnerSamples{}
	}
	ours, million := samples[ourRunner.name], runnerSamples{}

	for _, trial := range []func(runnerLibrary, int, runnerSamples) error{idleTrial, burstTrial} {
		// Libraries take turns, so that a noisy spell falls on all of them.
		peers := slices.Clone(peerRunners)
		for range rounds {
			if err := trial(ourRunner, jobs, ours); err != nil {
				panic(err)
			}
			peers = slices.DeleteFunc(peers, func(lib runnerLibrary) bool {
				err := trial(lib, jobs, samples[lib.name])
				if err != nil {
					fmt.Fprintf(os.Stderr, "%s drops out of a runner trial: %v\n", lib.name, err)
				}
				return err != nil
			})
		}
		if err := trial(ourRunner, 10*jobs, million); err != nil {
			panic(err)
		}
	}

	var rows []row
	metrics := []runnerMetric{startLateness, cpuPerFire, addTime, removeTime, idleMemory}
	for _, m := range metrics {
		var best, robfig row
		for _, lib := range peerRunners {
			if len(samples[lib.name][m]) == 0 {
				continue
			}
			r := row{"100,000 jobs: " + m.name, m.unit, ours.median(m), lib.name, samples[lib.name].median(m)}
			if best.peer == "" || r.theirs < best.theirs {
				best = r
			}
			if lib.name == robfigRunner.name {
				robfig = r
			}
		}
		if best.peer == "" {
			panic("no peer finished the trial of " + m.name)
		}
		rows = append(rows, best)
		if (m == startLateness || m == cpuPerFire) && robfig.peer != "" && robfig != best {
			rows = append(rows, robfig)
		}
	}
	// A ratio near 1 in these rows means that the total cost is linear.
	for _, m := range metrics[1:] {
		rows = append(rows, row{"1,000,000 jobs: " + m.name, m.unit, million.median(m), "ours, 100,000 jobs", ours.median(m)})
	}
	return rows
}
