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
	mu        sync.Mutex
	started   bool
	closed    bool
	jobs      map[string]*entry
	unplanned []*entry     // added before Start
	queues    [2]dueQueue  // by clockID
	waiting   fifo[run]    // held back by MaxConcurrent
	ready     fifo[run]    // waiting only for a worker
	chores    fifo[func()] // reports that belong to no run
	running   int          // runs that are ready or going

	workers int
	lead    uint64 // the number of the newest worker
	spare   bool   // a worker has been started and has not yet looked for work
	timer   *time.Timer
	wakeAt  time.Time // when timer goes off, on the monotonic clock; zero if unset
}

// start takes the lock and plans the jobs added so far.
func (h *shard) start(now reading) {
	h.mu.Lock()
	defer h.mu.Unlock()
	entries := h.unplanned
	h.started, h.unplanned = true, nil
	for _, e := range entries {
		// begin lets go of the lock, so a Replace may have got here first.
		if !e.begun && !e.removed && !h.closed {
			h.begin(e, e.spec, now)
		}
	}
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
