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

// A crew is a Runner's workers, and the work that waits for them.
type crew struct {
	ready  fifo[*run]   // runs that have a place
	chores fifo[func()] // all other calls of the user's code

	workers int
	spares  int // of those, the ones that have not yet looked for work
	turns   int // that workers have taken since jobs were last fired

	timer  *time.Timer
	wakeAt time.Time // when timer goes off, on the monotonic clock; zero if it is not set
}

// idle reports whether a worker has nothing to do but to fire jobs.
func (r *Runner) idle() bool { return len(r.ready) == 0 && len(r.chores) == 0 && !r.needsSave() }

var errGoexit = errors.New("runtime.Goexit was called")

// call runs f, the user's code, without the lock. Then it calls after, with the
// lock, and with an error if f panicked or ended the goroutine.
func (r *Runner) call(f func(), after func(error)) {
	r.unlock()
	err := errGoexit
	defer func() {
		err = orPanic(err, recover())
		r.mu.Lock()
		after(err)
	}()
	f()
	err = nil
}

// unlock releases the lock, having made sure that a worker will come for the next
// thing to do.
func (r *Runner) unlock() {
	wanted := r.wantedWorkers()
	r.spares += wanted
	r.workers += wanted
	r.finishIfIdle()
	r.mu.Unlock()
	for range wanted {
		go r.work()
	}
}

// maxSpares is how many workers may be on their way at once. In a crowd of jobs
// that block, each worker starts the next, and one such chain uses one processor.
const maxSpares = 2

// wantedWorkers returns how many more workers to start now. If there is no work,
// it sets the timer instead. A timer that goes off early does no harm.
func (r *Runner) wantedWorkers() int {
	if r.spares == 0 && r.idle() {
		now := r.clock.read()
		if wait := r.untilDue(now); wait > 0 {
			r.setTimer(now, wait)
			return 0
		}
	}
	return max(min(max(len(r.ready), 1), maxSpares)-r.spares, 0)
}

// untilDue returns the time until the next job is due, which may be forever.
func (r *Runner) untilDue(now reading) time.Duration {
	wait := forever
	for c := range r.queues {
		e := r.queues[c].first()
		if e == nil || r.closed {
			continue
		}
		elapsed := now.since(r.epoch, clockID(c))
		if e.due <= elapsed {
			return 0
		}
		if left := e.due - elapsed; left > 0 { // else it overflowed
			wait = min(wait, left)
		}
	}
	return wait
}

func (r *Runner) setTimer(now reading, wait time.Duration) {
	at := now.mono.Add(wait)
	if wait == forever || reached(r.wakeAt, at) {
		return
	}
	r.wakeAt = at
	if r.timer == nil {
		r.timer = r.after(wait, func() { r.wakeAt = time.Time{} })
	} else {
		r.timer.Reset(wait)
	}
}

// after calls f with the lock when d has passed, unless the Runner has stopped. Then
// it starts a worker if anything is due. It does not need the lock itself.
func (r *Runner) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		r.mu.Lock()
		defer r.unlock()
		if !r.closed {
			f()
		}
	})
}

// work is the life of a worker. It takes the lock.
func (r *Runner) work() {
	r.mu.Lock()
	r.spares--
	defer r.endWork() // also on runtime.Goexit
	// Each kind of work has its turn, so that none can starve the others.
	for {
		if len(r.ready)+len(r.chores) == 0 || r.turns > 2*batch {
			r.turns = 0
			dropLabel()
			r.fireDue()
		}
		if r.idle() {
			return
		}
		r.turns++
		if r.needsSave() {
			dropLabel()
			r.save()
		}
		if len(r.chores) > 0 {
			dropLabel()
			r.chores.pop()()
		}
		if len(r.ready) > 0 {
			r.execute(r.ready.pop())
		}
	}
}

func (r *Runner) endWork() {
	r.workers--
	r.unlock()
}

// dropLabel rids a worker of the pprof label of its last run, or of the job that
// started it. Between two runs there is no need.
func dropLabel() { pprof.SetGoroutineLabels(context.Background()) }
