package main

import (
	"cmp"
	"encoding/json"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const crowd = 100_000

// runnerTrials are run each in a process of its own. The Go runtime keeps its
// record of every goroutine, and sizes new stacks by the old, so in one process
// a library would pay for the one before it.
var runnerTrials = map[string]func(runnerLibrary, runnerSamples) error{
	"mix":           mixTrial,
	"small":         burst{crowd / 10, time.Second, 0}.trial,
	"idle":          func(lib runnerLibrary, s runnerSamples) error { return idleTrial(lib, crowd, s) },
	"idle-million":  func(lib runnerLibrary, s runnerSamples) error { return idleTrial(lib, 10*crowd, s) },
	"quick":         burst{crowd, time.Second, 0}.trial,
	"quick-million": burst{10 * crowd, 3 * time.Second, 0}.trial,
	"block-briefly": burst{crowd, time.Second, 50 * time.Millisecond}.trial,
	"block":         burst{crowd, 2 * time.Second, time.Second}.trial,
}

// trialVariable, as in BENCH_TRIAL='quick cronexpr', makes this process one trial.
const trialVariable = "BENCH_TRIAL"

// serveTrial runs the trial that trialVariable names, if any, and exits.
func serveTrial() {
	trial, name, ok := strings.Cut(os.Getenv(trialVariable), " ")
	if !ok {
		return
	}
	libraries := append([]runnerLibrary{ourRunner, ourRunnerWithFile, robfigWithZones, bareGo}, peerRunners...)
	i := slices.IndexFunc(libraries, func(lib runnerLibrary) bool { return lib.name == name })
	if i < 0 || runnerTrials[trial] == nil {
		log.Fatalf("no trial %q of %q", trial, name)
	}
	slog.SetLogLoggerLevel(slog.LevelError) // on a busy machine, a warning for each late job would bury the result
	samples := runnerSamples{}
	if err := runnerTrials[trial](libraries[i], samples); err != nil {
		log.Fatalf("%s drops out of the trial %s: %v", name, trial, err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(samples); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

// spawnTrial adds the results of one trial to s.
func spawnTrial(trial string, lib runnerLibrary, s runnerSamples) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(os.Environ(), trialVariable+"="+trial+" "+lib.name), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	var results runnerSamples
	err = json.Unmarshal(out, &results)
	for m, values := range results {
		s[m] = append(s[m], values...)
	}
	return err
}

// compete gives the libraries three rounds of a trial, in turns, so that a noisy
// spell falls on all of them. It returns the samples of those that never failed.
func compete(trial string, libraries ...runnerLibrary) map[string]runnerSamples {
	samples := map[string]runnerSamples{}
	for _, lib := range libraries {
		samples[lib.name] = runnerSamples{}
	}
	for range 3 {
		for _, lib := range libraries {
			if s := samples[lib.name]; s != nil && spawnTrial(trial, lib, s) != nil {
				delete(samples, lib.name)
			}
		}
	}
	if samples[ourRunner.name] == nil {
		log.Fatalf("we failed the trial %s", trial)
	}
	return samples
}

// trialRows compares us in each metric with robfig/cron, with the best peer if that is
// another, and with any others named.
func trialRows(trial, title string, metrics []runnerMetric, others ...runnerLibrary) (rows []row) {
	samples := compete(trial, slices.Concat([]runnerLibrary{ourRunner}, peerRunners, others)...)
	if !slices.ContainsFunc(peerRunners, func(lib runnerLibrary) bool { return samples[lib.name] != nil }) {
		log.Printf("no peer finished the trial %s, so it has no row; is the machine busy?", trial)
		return nil
	}
	for _, m := range metrics {
		beside := func(libraries []runnerLibrary) (rows []row) {
			for _, lib := range libraries {
				if s := samples[lib.name]; s != nil {
					rows = append(rows, row{title + ": " + m.name, m.unit, samples[ourRunner.name].median(m), lib.name, s.median(m)})
				}
			}
			return rows
		}
		best := slices.MinFunc(beside(peerRunners), func(a, b row) int { return cmp.Compare(a.theirs, b.theirs) })
		rows = append(rows, slices.Compact(slices.Concat(beside(peerRunners[:1]), []row{best}, beside(others)))...)
	}
	return rows
}

func mixRows() []row {
	return trialRows("mix", "100,000 mixed jobs", []runnerMetric{startLateness, loadTime}, robfigWithZones)
}

func idleRows() []row {
	return trialRows("idle", "100,000 idle jobs", []runnerMetric{addTime, removeTime, idleMemory})
}

func openRows() []row {
	samples := compete("small", ourRunner, ourRunnerWithFile)
	withFile := samples[ourRunnerWithFile.name]
	if withFile == nil {
		log.Fatal("we failed the trial of Open")
	}
	return []row{{
		"10,000 due at once: " + startLateness.name, startLateness.unit,
		withFile.median(startLateness), "`New`", samples[ourRunner.name].median(startLateness),
	}}
}

func blockingRows() []row {
	return append(
		trialRows("block-briefly", "100,000 jobs that block for 50 ms", []runnerMetric{startLateness}, bareGo),
		trialRows("block", "100,000 jobs that block for 1 s", []runnerMetric{startLateness}, bareGo)...)
}

// millionRows compares us with ourselves. A ratio near 1 means that cost is linear.
func millionRows() (rows []row) {
	scale := func(trial string, metrics ...runnerMetric) {
		few, many := compete(trial, ourRunner)[ourRunner.name], compete(trial+"-million", ourRunner)[ourRunner.name]
		for _, m := range metrics {
			rows = append(rows, row{"1,000,000 jobs: " + m.name, m.unit, many.median(m), "ours, 100,000 jobs", few.median(m)})
		}
	}
	scale("quick", cpuPerFire)
	scale("idle", addTime, removeTime, idleMemory, keptMemory)
	return rows
}
