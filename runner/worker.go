package runner

import (
	"context"
	"errors"
	"runtime/pprof"
	"time"
)

// There is no scheduler goroutine and no pool. The timer starts a worker, which
// does whatever is due, one thing after another, and exits when nothing is.
//
// Before a worker enters the user's code, which may never return, it sees to it
// that somebody else will do the rest: a spare worker if more is due, the timer
// if not. So quick jobs share a few goroutines, and each slow one gets its own.

var errGoexit = errors.New("runtime.Goexit was called")

// call runs f, the user's code, without the lock. Then it calls after, with the
// lock, whether f returned, panicked or ended the goroutine.
func (h *shard) call(f func() error, after func(error)) {
	h.leave()
	err := errGoexit
	defer func() {
		err = orPanic(err, recover())
		h.mu.Lock()
		after(err)
	}()
	err = f()
}

// leave releases the lock on the way into the user's code.
func (h *shard) leave() {
	h.dispatch()
	h.mu.Unlock()
}

// dispatch makes sure that a worker will come for the next thing to do.
func (h *shard) dispatch() {
	if h.spare || h.idle() && h.sleep() {
		return
	}
	h.spare = true
	h.workers++
	go h.asSpare()
}

// sleep sets the timer for the next job, unless one is due now. A timer that
// goes off early does no harm.
func (h *shard) sleep() (ok bool) {
	now, wait := h.clock.read(), forever
	for c := range h.queues {
		if heap := h.queues[c].heap; len(heap) > 0 && !h.closed {
			elapsed := h.sinceEpoch(clockID(c), now.on(clockID(c)))
			if heap[0].due <= elapsed {
				return false
			}
			if left := heap[0].due - elapsed; left > 0 { // else it overflowed
				wait = min(wait, left)
			}
		}
	}
	at := now.mono.Add(wait)
	if wait == forever || reached(h.wakeAt, at) {
		return true
	}
	if h.wakeAt = at; h.timer == nil {
		h.timer = time.AfterFunc(wait, h.wake)
	} else {
		h.timer.Reset(wait)
	}
	return true
}

// wake is the timer's function.
func (h *shard) wake() {
	h.mu.Lock()
	if h.closed {
		h.mu.Unlock()
		return
	}
	h.wakeAt = time.Time{}
	h.workers++
	h.work()
}

// work is the life of a worker. It releases the lock as it ends.
func (h *shard) work() {
	defer func() { // also on runtime.Goexit, when work may be left
		h.dispatch()
		h.workers--
		h.finishIfIdle()
		h.mu.Unlock()
	}()
	if h.idle() {
		h.fireDue()
	}
	// Each kind of work has its turn, so that none can starve the others.
	for !h.idle() {
		if h.chores.len() > 0 {
			dropLabel()
			h.chores.pop()()
		}
		if h.ready.len() > 0 {
			h.execute(h.ready.pop())
		}
		if h.turns++; h.turns > 2*batch {
			h.fireDue()
		}
	}
}

// batch is how many jobs are fired in a row. That takes a deeper stack than
// running them, so the workers that then block mostly keep the smallest.
const batch = 128

// fireDue fires a batch of the jobs that are due on each clock.
func (h *shard) fireDue() {
	h.turns = 0
	dropLabel()
	for c := range h.queues {
		q := &h.queues[c]
		var l timeline
		var elapsed time.Duration
		for n, stale := 0, true; n < batch && len(q.heap) > 0 && !h.closed; n++ {
			e := q.heap[0].entry
			if stale {
				l = h.timeline(e, h.clock.read())
				elapsed = h.sinceEpoch(e.clock, l.now)
			}
			if q.heap[0].due > elapsed {
				break
			}
			q.remove(e)
			l.turnTo(e)
			if stale = !e.plain() || e.exclude != nil; stale { // the user's code may take any time
				h.reschedule(e, &l, l.fire)
			} else {
				l.fire()
				h.apply(e, &l, l.err)
			}
			if reached(l.due, l.now) {
				break // its next slot is due too, and would overlap a run that has had no chance
			}
		}
	}
}

// idle reports whether no run or chore is waiting for a worker.
func (h *shard) idle() bool { return h.ready.len() == 0 && h.chores.len() == 0 }

// dropLabel rids a worker of the pprof label of its last run, or of the job that
// started it. Between two runs there is no need.
func dropLabel() { pprof.SetGoroutineLabels(context.Background()) }
