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
	h.dispatch()
	h.mu.Unlock()
	err := errGoexit
	defer func() {
		err = orPanic(err, recover())
		h.mu.Lock()
		after(err)
	}()
	err = f()
}

// dispatch makes sure that a worker will come for the next thing to do.
func (h *shard) dispatch() {
	if h.spare {
		return
	}
	if h.idle() {
		now := h.clock.read()
		if e, wait := h.earliest(now); e == nil {
			h.setTimer(now, wait)
			return
		}
	}
	h.spare = true
	h.workers++
	go func() {
		h.mu.Lock()
		h.spare = false
		h.work()
	}()
}

// earliest returns the entry that has been due the longest. If none is due, it
// returns how long to sleep.
func (h *shard) earliest(now reading) (due *entry, wait time.Duration) {
	wait = forever
	if h.closed {
		return nil, wait
	}
	for c := range h.queues {
		heap := h.queues[c].heap
		if len(heap) == 0 {
			continue
		}
		elapsed := now.on(clockID(c)).Sub(h.epoch)
		left := heap[0].due - elapsed
		if left < 0 && heap[0].due > elapsed {
			left = forever // it overflowed
		}
		if left < wait {
			due, wait = heap[0].entry, left
		}
	}
	if wait > 0 {
		return nil, wait
	}
	return due, 0
}

// setTimer has a worker start within wait. One that comes early does no harm.
func (h *shard) setTimer(now reading, wait time.Duration) {
	if wait == forever {
		return
	}
	at := now.mono.Add(wait)
	if reached(h.wakeAt, at) {
		return
	}
	h.wakeAt = at
	if h.timer == nil {
		h.timer = time.AfterFunc(wait, h.wake)
	} else {
		h.timer.Reset(wait)
	}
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
	pprof.SetGoroutineLabels(context.Background()) // not those of the job that started it
	for now := h.clock.read(); ; {
		// One of each kind of work in turn, so that none can starve the others.
		e, _ := h.earliest(now)
		if e != nil {
			h.dequeue(e)
			l := h.timeline(e, now)
			h.reschedule(e, &l, l.fire)
		} else if h.idle() {
			return
		}
		if h.chores.len() > 0 {
			h.chores.pop()()
		}
		if h.ready.len() > 0 {
			now = h.execute(h.ready.pop())
		} else {
			now = h.clock.read()
		}
	}
}

// idle reports whether no run or chore is waiting for a worker.
func (h *shard) idle() bool { return h.ready.len() == 0 && h.chores.len() == 0 }
