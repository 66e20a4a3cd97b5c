package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/runner"
)

// A runnerMetric is one thing measured about a runner.
type runnerMetric struct{ name, unit string }

var (
	startLateness = runnerMetric{"p99 start lateness", "ms"}
	cpuPerFire    = runnerMetric{"CPU per fire", "ns"}
	addTime       = runnerMetric{"Add while running", "ns"}
	removeTime    = runnerMetric{"Remove while running", "ns"}
	idleMemory    = runnerMetric{"memory per job", "B"}
	keptMemory    = runnerMetric{"memory kept once all are removed", "kB"}
	loadTime      = runnerMetric{"time to add them and start", "ms"}
)

// runnerSamples holds one library's measurements, from all rounds, by metric.
type runnerSamples map[string][]float64

func (s runnerSamples) add(m runnerMetric, v float64) { s[m.name] = append(s[m.name], v) }

func (s runnerSamples) median(m runnerMetric) float64 {
	v := slices.Sorted(slices.Values(s[m.name]))
	return (v[(len(v)-1)/2] + v[len(v)/2]) / 2
}

// loadBudget is how long a library may take, on average, to accept one job. It
// keeps out one whose Add is linear, which would take minutes to fill.
const loadBudget = 50 * time.Microsecond

func loadJobs(r jobRunner, n int, job func(i int) (expr string, run benchJob)) error {
	budget := loadBudget * time.Duration(n)
	deadline := time.Now().Add(budget)
	for i := range n {
		expr, run := job(i)
		if err := r.add(i, expr, run); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("accepted only %d of %d jobs in %v", i+1, n, budget)
		}
	}
	return nil
}

// A burst is so many jobs that fire together, each period, and sleep so long.
type burst struct {
	jobs          int
	period, sleep time.Duration
}

// trial watches a few bursts in a row. It fails unless each job starts exactly
// once in each.
func (b burst) trial(lib runnerLibrary, s runnerSamples) error {
	const bursts = 3
	n, period := b.jobs, b.period
	expr := fmt.Sprintf("*/%d * * * * ?", period/time.Second)

	var first atomic.Int64 // the first burst to watch, in Unix nanoseconds
	late, starts := make([]atomic.Int64, bursts*n), make([]atomic.Int32, bursts*n)
	record := func(i int) {
		since := time.Duration(time.Now().UnixNano() - first.Load())
		if since >= 0 && since < bursts*period {
			k := int(since/period)*n + i
			late[k].Store(int64(since % period))
			starts[k].Add(1)
		}
		time.Sleep(b.sleep)
	}
	r := lib.open(n)
	err := loadJobs(r, n, func(i int) (string, benchJob) {
		return expr, benchJob{func() { record(i) }, func(context.Context) error { record(i); return nil }}
	})
	if err != nil {
		r.stop()
		return err
	}
	runtime.GC()
	r.start()

	// Leave time to finish starting up, and count CPU from just before a burst.
	const lead = 20 * time.Millisecond
	begin := time.Now().Add(period * 3 / 2).Truncate(period)
	first.Store(begin.UnixNano())
	time.Sleep(time.Until(begin) - lead)
	cpu := processCPU()
	time.Sleep(time.Until(begin) + bursts*period - lead)
	cpu = processCPU() - cpu
	r.stop()

	lateness := make([]int64, bursts*n)
	for k := range lateness {
		if c := starts[k].Load(); c != 1 {
			return fmt.Errorf("job %d of %d started %d times within %v of its fire time", k%n, n, c, period)
		}
		lateness[k] = late[k].Load()
	}
	for burst := range slices.Chunk(lateness, n) {
		slices.Sort(burst)
		s.add(startLateness, float64(burst[n*99/100])/1e6)
	}
	s.add(cpuPerFire, float64(cpu)/float64(bursts*n))
	return nil
}

// mixedZones differ in their offsets, one by half an hour, and in their clock changes.
var mixedZones = []string{"UTC", "America/New_York", "Europe/Berlin", "Asia/Kolkata", "Australia/Sydney"}

// mixedCrowd returns expressions that are minutely, hourly and daily in equal parts,
// in each of mixedZones. They all fire at t, as such jobs do at midnight.
func mixedCrowd(t time.Time) (exprs []string) {
	for _, zone := range mixedZones {
		hour, minute, second := t.In(must(time.LoadLocation(zone))).Clock()
		exprs = append(exprs,
			fmt.Sprintf("CRON_TZ=%s %d * * * * ?", zone, second),
			fmt.Sprintf("CRON_TZ=%s %d %d * * * ?", zone, second, minute),
			fmt.Sprintf("CRON_TZ=%s %d %d %d * * ?", zone, second, minute, hour))
	}
	return exprs
}

// mixTrial times the adding of a mixed crowd, and then its one run. It fails
// unless each job starts exactly once.
func mixTrial(lib runnerLibrary, s runnerSamples) error {
	late, starts := make([]time.Duration, crowd), make([]atomic.Int32, crowd)
	var left atomic.Int32
	done := make(chan struct{})
	load := func(due time.Time) (r jobRunner, took time.Duration, err error) {
		exprs, rng := mixedCrowd(due), rand.New(rand.NewPCG(1, 2))
		r = lib.open(crowd + 1)
		begin := time.Now()
		err = loadJobs(r, crowd+1, func(i int) (string, benchJob) {
			record := func() {
				late[i] = time.Since(due)
				n := starts[i].Add(1)
				if n > 1 {
					return
				}
				n = left.Add(-1)
				if n == 0 {
					close(done)
				}
			}
			return exprs[rng.IntN(len(exprs))], benchJob{record, func(context.Context) error { record(); return nil }}
		})
		if err == nil {
			r.start()
			err = r.remove(crowd) // some libraries start up in the background; a removal waits for that
		}
		return r, time.Since(begin), err
	}
	// The first load shows how far ahead the fire time of the second must be.
	r, took, err := load(time.Now().Add(-time.Second))
	r.stop()
	if err != nil {
		return err
	}
	s.add(loadTime, float64(took)/1e6)

	left.Store(crowd)
	due := time.Now().Add(2*took + 1500*time.Millisecond).Truncate(time.Second)
	r, _, err = load(due)
	runtime.GC()
	if err == nil && time.Now().After(due) {
		err = errors.New("it was not ready by the fire time")
	}
	if err == nil {
		select {
		case <-done:
		case <-time.After(time.Until(due) + 5*time.Second):
		}
	}
	r.stop()
	if err != nil {
		return err
	}
	for i := range starts {
		if n := starts[i].Load(); n != 1 {
			return fmt.Errorf("job %d of %d started %d times within 5s of its fire time", i, crowd, n)
		}
	}
	slices.Sort(late)
	s.add(startLateness, float64(late[crowd*99/100])/1e6)
	return nil
}

// idleTrial starts n daily jobs that are not due for hours, weighs them, and
// then adds some more and removes some, chosen at random.
func idleTrial(lib runnerLibrary, n int, s runnerSamples) error {
	const changes = 5000
	rng := rand.New(rand.NewPCG(1, 2))
	exprs := make([]string, n+changes)
	for i := range exprs {
		at := time.Now().Add(2*time.Hour + time.Duration(rng.Int64N(int64(20*time.Hour))))
		exprs[i] = fmt.Sprintf("%d %d %d * * ?", at.Second(), at.Minute(), at.Hour())
	}
	idle := benchJob{func() {}, func(context.Context) error { return nil }}
	victims := rng.Perm(n)

	r := lib.open(n + changes)
	defer r.stop()
	before := memoryInUse()
	if err := loadJobs(r, n, func(i int) (string, benchJob) { return exprs[i], idle }); err != nil {
		return err
	}
	r.start()
	// Some libraries start up in the background; a removal waits for that.
	if err := r.remove(victims[changes]); err != nil {
		return err
	}
	s.add(idleMemory, (memoryInUse()-before)/float64(n-1))

	timeEach := func(m runnerMetric, op func(i int) error) error {
		start, done := time.Now(), 0
		for done < changes && (done%50 != 0 || time.Since(start) < 200*time.Millisecond) {
			if err := op(done); err != nil {
				return err
			}
			done++
		}
		s.add(m, float64(time.Since(start))/float64(done))
		return nil
	}
	if err := timeEach(addTime, func(i int) error { return r.add(n+i, exprs[n+i], idle) }); err != nil {
		return err
	}
	if err := timeEach(removeTime, func(i int) error { return r.remove(victims[i]) }); err != nil || lib.name != ourRunner.name {
		return err // the peers would take minutes over the rest
	}
	for i := range exprs {
		if err := r.remove(i); err != nil && !errors.Is(err, runner.ErrNotFound) {
			return err
		}
	}
	s.add(keptMemory, (memoryInUse()-before)/1e3)
	runtime.KeepAlive(exprs) // these were counted in before
	runtime.KeepAlive(victims)
	return nil
}

func memoryInUse() float64 {
	runtime.GC()
	runtime.GC() // what the first left in pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc + m.StackInuse)
}
