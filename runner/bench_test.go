package runner

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

const crowd = 100_000

func addCrowd(tb testing.TB, r *Runner, expression string, run func(context.Context) error) {
	for i := range crowd {
		if err := r.Add(Job{Name: "job-" + strconv.Itoa(i), Trigger: cron(expression), Run: run, Overlap: Queue}); err != nil {
			tb.Fatal(err)
		}
	}
}

func heapInUse() float64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// BenchmarkCrowd times jobs that are all due at once, and weighs them when idle.
func BenchmarkCrowd(b *testing.B) {
	for _, bb := range []struct {
		name, expression string
		period, sleep    time.Duration
	}{
		{"minutely", "* * * * *", time.Minute, 0},
		{"hourly", "0 * * * *", hour, 0},
		{"blocking", "* * * * *", time.Minute, 50 * ms},
	} {
		b.Run(bb.name, func(b *testing.B) {
			var ahead atomic.Int64
			at := midnight
			ahead.Store(int64(time.Until(at)))
			before := heapInUse()
			r := newRunner(Config{Location: time.UTC}, func() timing.Reading {
				t := time.Now().Add(time.Duration(ahead.Load()))
				return timing.Reading{Wall: t, Mono: t}
			})
			r.poll = 0 // its timer would keep the last Runner alive, and in the count
			defer r.Close()
			var runs sync.WaitGroup
			addCrowd(b, r, bb.expression, func(context.Context) error {
				time.Sleep(bb.sleep)
				runs.Done()
				return nil
			})
			r.Start()
			for b.Loop() {
				runs.Add(crowd)
				at = at.Add(bb.period)
				ahead.Store(int64(time.Until(at)))
				r.after(0, func() { r.fireRound(&r.agendas[timing.Wall]) })
				runs.Wait()
			}
			if bb.sleep == 0 { // the runtime keeps a record of every goroutine there has been
				b.ReportMetric((heapInUse()-before)/crowd, "B/job")
			}
		})
	}
}

// BenchmarkOpen reports the 99th percentile of lateness, as the median of several
// crowds of 10,000, with and without a file. Each crowd takes a second.
func BenchmarkOpen(b *testing.B) {
	for _, name := range []string{"New", "Open"} {
		b.Run(name, func(b *testing.B) {
			r := New(Config{})
			if name == "Open" {
				if _, err := r.open(filepath.Join(b.TempDir(), "jobs"), (*os.File).Sync); err != nil {
					b.Fatal(err)
				}
			}
			defer r.Close()
			late, ran := make([]time.Duration, 10_000), make(chan struct{})
			var runs atomic.Int64
			for i := range late {
				err := r.Add(Job{Name: "job-" + strconv.Itoa(i), Trigger: cron("* * * * * *"), Run: func(ctx context.Context) error {
					late[i] = time.Since(ScheduledAt(ctx))
					if runs.Add(1)%int64(len(late)) == 0 {
						ran <- struct{}{}
					}
					return nil
				}})
				if err != nil {
					b.Fatal(err)
				}
			}
			r.Start()
			var p99 []time.Duration
			for b.Loop() {
				<-ran
				p99 = append(p99, slices.Sorted(slices.Values(late))[len(late)*99/100])
			}
			slices.Sort(p99)
			b.ReportMetric(p99[len(p99)/2].Seconds()*1e3, "p99-ms")
		})
	}
}
