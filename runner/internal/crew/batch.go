package crew

import (
	"context"
	"runtime/pprof"
	"sync/atomic"
)

// A batch is tasks that came together. There is no pool: a batch gets a worker, which
// does one task after another and then exits.
//
// Before a worker begins a task, which may never return, it sees to it that a spare
// is on its way for the rest. So quick tasks share a goroutine, and each slow one gets
// its own. Batches share nothing, so a crowd of them keeps all processors busy.
type batch struct {
	lock     *Lock
	tasks    []func()
	taken    atomic.Int64 // how many of tasks
	workers  atomic.Int64
	hasSpare atomic.Bool // a worker has been started, and has not yet looked for a task
}

func (b *batch) addSpare() {
	hadOne := b.hasSpare.Swap(true)
	if !hadOne {
		b.workers.Add(1)
		go b.work()
	}
}

func (b *batch) work() {
	defer b.leave() // also if a task calls runtime.Goexit
	b.hasSpare.Store(false)
	for {
		i := int(b.taken.Add(1) - 1)
		if i >= len(b.tasks) {
			return
		}
		if i < len(b.tasks)-1 {
			b.addSpare()
		}
		task := b.tasks[i]
		b.tasks[i] = nil // else a task that hangs would keep all the others in memory
		pprof.SetGoroutineLabels(context.Background())
		task()
	}
}

func (b *batch) leave() {
	left := b.workers.Add(-1)
	if left == 0 {
		b.lock.Lock()
		defer b.lock.Unlock()
		b.lock.batches--
	}
}
