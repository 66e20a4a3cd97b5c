package runner

import (
	"sync"
	"time"
)

// maxShards keeps the timers of a Runner few on a machine with many cores.
const maxShards = 8

// A shard schedules a share of a Runner's jobs, chosen by a hash of the name.
// Shards are independent, so cores can start jobs without contending for a lock.
type shard struct {
	*Runner

	// mu guards the rest, and the shard's entries. Methods expect it to be held
	// unless they say otherwise. It is never held around the user's code.
	//
	// The fields that every run writes come first, to share few cache lines.
	mu      sync.Mutex
	started bool
	closed  bool
	spare   bool // a worker has been started and has not yet looked for work
	running int  // runs that are ready or going
	workers int
	turns   int          // that workers have taken since the last batch was fired
	ready   fifo[*run]   // waiting only for a worker
	waiting fifo[*run]   // held back by MaxConcurrent
	chores  fifo[func()] // reports that belong to no run, and first plans

	queues    [2]dueQueue // by clockID
	unplanned dueQueue    // added before Start, all due at 0
	timer     *time.Timer
	wakeAt    time.Time // when timer goes off, on the monotonic clock; zero if unset
	asSpare   func()    // the life of a spare worker, made once to save an allocation on each

	jobs     map[string]*entry
	mostJobs int // the most that the map has held
	memory
}

func (h *shard) init(r *Runner) {
	h.Runner, h.jobs = r, make(map[string]*entry)
	h.asSpare = func() {
		h.mu.Lock()
		h.spare = false
		h.work()
	}
}

// open takes the lock and has workers plan the jobs added so far, so that a
// slow Schedule holds up no other job.
func (h *shard) open(now reading, planned *sync.WaitGroup) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return
	}
	h.started = true
	var planNext func()
	planNext = func() {
		defer planned.Done()
		if len(h.unplanned.heap) > 0 && !h.closed {
			planned.Add(1)
			h.chores.push(planNext)
			e := h.unplanned.heap[0].entry
			h.begin(e, e.definition, now)
		}
	}
	planned.Add(1)
	h.chores.push(planNext)
	h.dispatch()
}

// close takes the lock and ends all scheduling.
func (h *shard) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	if h.timer != nil {
		h.timer.Stop()
	}
	h.promote()
	h.dispatch()
	h.finishIfIdle()
}

func (h *shard) finishIfIdle() {
	if h.closed && h.workers == 0 && h.live.Add(-1) == 0 {
		h.cancel()
		close(h.done)
	}
}
