package crew

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/internal/expect"
)

// A bubble also fails its test if a worker is left in it.

func TestATaskThatDoesNotReturnDelaysNoOther(t *testing.T) {
	for name, mishap := range map[string]func(){"blocks": func() { time.Sleep(time.Hour) }, "Goexit": runtime.Goexit} {
		synctest.Test(t, func(t *testing.T) {
			var c Crew
			var begun atomic.Int64
			for range 1000 {
				c.Go(func() {
					begun.Add(1)
					mishap()
				})
			}
			synctest.Wait()
			expect.Equal(t, name, begun.Load(), 1000)
			time.Sleep(time.Hour)
		})
	}
}

func TestQuickTasksShareWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // a worker whose thread is held up counts as a slow one
	synctest.Test(t, func(t *testing.T) {
		const n = 1000
		var c Crew
		most := 0
		for range n {
			c.Go(func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				most = max(most, c.workers)
			})
		}
		synctest.Wait()
		if most > n/10 {
			t.Errorf("%d tasks had %d workers", n, most)
		}
	})
}

func TestWhenIdleWaitsForTasksThatOthersAdd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Crew
		start, calls := time.Now(), make(chan time.Duration, 3)
		note := func() { calls <- time.Since(start) }
		c.WhenIdle(note)
		expect.Equal(t, "calls with no task", len(calls), 1)
		c.Go(func() {
			time.Sleep(time.Second)
			c.Go(func() {
				time.Sleep(time.Second)
				runtime.Goexit()
			})
		})
		c.WhenIdle(note)
		time.Sleep(time.Minute)
		c.Go(func() {})
		synctest.Wait()
		expect.Equal(t, "calls", len(calls), 2)
		expect.Equal(t, "their times", []time.Duration{<-calls, <-calls}, []time.Duration{0, 2 * time.Second})
	})
}
