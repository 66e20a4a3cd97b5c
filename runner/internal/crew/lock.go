// Package crew has the runner's lock, and its goroutines.
//
// Code that holds the lock must not block, so it leaves whatever may block to a task.
// A task that ends need not wait for the lock, but can leave its result with it.
package crew

import (
	"sync"
	"sync/atomic"
)

// A Lock is a mutex that calls posted functions when it is locked, and starts tasks when
// it is unlocked. The zero Lock is ready to use.
type Lock struct {
	inbox atomic.Pointer[letter] // the latest that was posted

	mu       sync.Mutex
	tasks    []func() // that begin at the next Unlock
	batches  int      // of tasks that have begun, and not all ended
	whenIdle func()
}

// A letter is a function that waits for the lock.
type letter struct {
	f    func()
	link *letter
}

// Lock takes the lock, and then calls the functions that were posted, in order.
func (l *Lock) Lock() {
	l.mu.Lock()
	var first *letter
	for m := l.inbox.Swap(nil); m != nil; { // the latest comes first, so turn the list round
		m.link, first, m = first, m, m.link
	}
	for m := first; m != nil; m = m.link {
		m.f()
	}
}

// Unlock releases the lock, and begins the tasks that were given to Go.
func (l *Lock) Unlock() {
	tasks := l.tasks
	l.tasks = nil
	if len(tasks) > 0 {
		l.batches++
		defer (&batch{lock: l, tasks: tasks}).addSpare()
	} else if l.batches == 0 && l.whenIdle != nil {
		l.whenIdle()
		l.whenIdle = nil
	}
	l.mu.Unlock()
}

// Go is like a go statement that takes effect at the next Unlock. Of tasks that come
// together, each begins when the one before it has ended or seems slow. They begin with
// no pprof labels. The lock must be held.
func (l *Lock) Go(task func()) { l.tasks = append(l.tasks, task) }

// WhenIdle has f called once, with the lock, at the first Unlock that leaves no task.
// The lock must be held.
func (l *Lock) WhenIdle(f func()) { l.whenIdle = f }

// Post has f called with the lock: soon, and before any later Lock returns. It never
// waits. When a crowd of tasks end together, one goroutine then does all that they
// post. If each took the lock, whoever else needs it would wait behind them all.
func (l *Lock) Post(f func()) {
	m := &letter{f: f}
	for {
		before := l.inbox.Load()
		m.link = before
		isPosted := l.inbox.CompareAndSwap(before, m)
		if !isPosted {
			continue
		}
		if before == nil {
			go l.deliver()
		}
		return
	}
}

func (l *Lock) deliver() {
	l.Lock()
	defer l.Unlock()
}
