package crew

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/internal/expect"
)

// A bubble also fails its test if a worker is left in it.

// begin starts n copies of task, as one batch.
func begin(l *Lock, n int, task func()) {
	l.Lock()
	defer l.Unlock()
	for range n {
		l.Go(task)
	}
}

func TestTasksBeginAtUnlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Lock
		var begun atomic.Bool
		l.Lock()
		l.Go(func() { begun.Store(true) })
		synctest.Wait()
		expect.Equal(t, "begun with the lock held", begun.Load(), false)
		l.Unlock()
		synctest.Wait()
		expect.Equal(t, "begun afterwards", begun.Load(), true)
	})
}

func TestATaskThatDoesNotReturnDelaysNoOther(t *testing.T) {
	for name, mishap := range map[string]func(){"blocks": func() { time.Sleep(time.Hour) }, "Goexit": runtime.Goexit} {
		synctest.Test(t, func(t *testing.T) {
			var begun atomic.Int64
			begin(new(Lock), 1000, func() {
				begun.Add(1)
				mishap()
			})
			synctest.Wait()
			expect.Equal(t, name, begun.Load(), 1000)
			time.Sleep(time.Hour)
		})
	}
}

func TestQuickTasksShareWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // a task whose thread is held up counts as a slow one
	synctest.Test(t, func(t *testing.T) {
		const n = 1000
		var crowded atomic.Int64
		limit := runtime.NumGoroutine() + n/10
		begin(new(Lock), n, func() {
			if runtime.NumGoroutine() > limit {
				crowded.Add(1)
			}
		})
		synctest.Wait()
		expect.Equal(t, "tasks that found many goroutines", crowded.Load(), 0)
	})
}

func TestWhatIsPostedIsDoneInOrderBeforeTheNextLockReturns(t *testing.T) {
	var l Lock
	var got []int
	l.Lock()
	for i := range 4 {
		l.Post(func() { got = append(got, i) })
	}
	expect.Equal(t, "done while another holds the lock", len(got), 0)
	l.Unlock()
	l.Lock()
	defer l.Unlock()
	expect.Equal(t, "done", got, []int{0, 1, 2, 3})
}

func TestNothingPostedIsLostOrLeftWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Lock
		got := make([]int, 8)
		for i := range got {
			go func() {
				for n := range 1000 {
					l.Post(func() {
						if got[i] == n {
							got[i]++
						}
					})
				}
			}()
		}
		synctest.Wait()
		expect.Equal(t, "done in order", got, slices.Repeat([]int{1000}, len(got)))
	})
}

func TestWhenIdleWaitsForTasksThatOthersAdd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Lock
		var calls []time.Duration
		start := time.Now()
		watch := func() {
			l.Lock()
			defer l.Unlock()
			l.WhenIdle(func() { calls = append(calls, time.Since(start)) })
		}
		watch()
		begin(&l, 1, func() {
			time.Sleep(time.Second)
			l.Post(func() {
				l.Go(func() {
					time.Sleep(time.Second)
					runtime.Goexit()
				})
			})
		})
		watch()
		time.Sleep(time.Minute)
		begin(&l, 1, func() {})
		synctest.Wait()
		expect.Equal(t, "calls", calls, []time.Duration{0, 2 * time.Second})
	})
}
