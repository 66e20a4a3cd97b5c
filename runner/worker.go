package runner

import (
	"errors"
	"runtime/debug"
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
func (r *Runner) call(f func() error, after func(error)) {
	r.dispatch()
	r.mu.Unlock()
	err := errGoexit
	defer func() {
		if v := recover(); v != nil {
			err = &PanicError{Value: v, Stack: debug.Stack()}
		}
		r.mu.Lock()
		after(err)
	}()
	err = f()
}

// dispatch makes sure that a worker will come for the next thing to do.
func (r *Runner) dispatch() {
	if r.spare {
		return
	}
	if r.ready.len() == 0 && r.chores.len() == 0 {
		now := r.clock.read()
		if e, wait := r.earliest(now); e == nil {
			r.setTimer(now, wait)
			return
		}
	}
	r.spare = true
	r.workers++
	go func() {
		r.mu.Lock()
		r.spare = false
		r.work()
	}()
}

// earliest returns the entry that has been due the longest. If none is due, it
// returns how long to sleep.
func (r *Runner) earliest(now reading) (due *entry, wait time.Duration) {
	wait = forever
	if r.closed {
		return nil, wait
	}
	for c, h := range r.heaps {
		if len(h) == 0 {
			continue
		}
		elapsed := now.on(clockID(c)).Sub(r.epoch)
		left := h[0].due - elapsed
		if (left <= 0) != (h[0].due <= elapsed) { // overflow, centuries away
			left = ^left
		}
		if clockID(c) == wallClock {
			left = min(left, r.clock.poll)
		}
		if left < wait {
			due, wait = h[0].entry, left
		}
	}
	if wait > 0 {
		return nil, wait
	}
	return due, 0
}

// setTimer has a worker start within wait. One that comes early does no harm.
func (r *Runner) setTimer(now reading, wait time.Duration) {
	if wait == forever {
		return
	}
	at := now.mono.Add(wait)
	if reached(r.wakeAt, at) {
		return
	}
	r.wakeAt = at
	if r.timer == nil {
		r.timer = time.AfterFunc(wait, r.wake)
	} else {
		r.timer.Reset(wait)
	}
}

// wake is the timer's function.
func (r *Runner) wake() {
	r.mu.Lock()
	if r.closed {
		r.mu.Unlock()
		return
	}
	r.wakeAt = time.Time{}
	r.workers++
	r.work()
}

// work is the life of a worker. It releases the lock as it ends.
func (r *Runner) work() {
	defer func() { // also on runtime.Goexit, when work may be left
		r.dispatch()
		r.workers--
		r.finishIfIdle()
		r.mu.Unlock()
	}()
	for {
		switch {
		case r.chores.len() > 0:
			r.chores.pop()()
		case r.ready.len() > 0:
			r.execute(r.ready.pop())
		default:
			now := r.clock.read()
			e, _ := r.earliest(now)
			if e == nil {
				return
			}
			r.dequeue(e)
			r.plan(e, now, (*timeline).fire)
		}
	}
}
