// Package crew runs tasks as go statements would, but on few goroutines.
//
// There is no pool. A worker does one task after another, and exits when none is
// left. Before it begins a task, which may never return, it sees to it that a spare
// worker is on its way for the rest. So quick tasks share a few goroutines, and each
// slow one gets its own.
package crew

import (
	"context"
	"runtime/pprof"
	"sync"

	"github.com/cronexpr/cronexpr/runner/internal/queue"
)

// maxSpares is how many workers may be on their way at once. In a crowd of tasks
// that block, each worker starts the next, and one such chain uses one processor.
const maxSpares = 2

// A Crew begins tasks in the order in which they came. The zero Crew is ready to use.
type Crew struct {
	mu       sync.Mutex
	tasks    queue.FIFO[func()]
	workers  int
	spares   int // of those, the ones that have not yet looked for a task
	whenIdle func()
}

// Go has a worker call task, with no pprof labels. A task may block, or call
// [runtime.Goexit], and delay no other.
func (c *Crew) Go(task func()) {
	c.mu.Lock()
	c.tasks.Push(task)
	c.unlock()
}

// WhenIdle calls f once, as soon as no task is left, which may be before it returns.
func (c *Crew) WhenIdle(f func()) {
	c.mu.Lock()
	c.whenIdle = f
	c.unlock()
}

// unlock releases the lock, and then starts a spare or calls whenIdle, if it is time to.
func (c *Crew) unlock() {
	switch f := c.whenIdle; {
	case c.spares < min(len(c.tasks), maxSpares):
		c.spares++
		c.workers++
		c.mu.Unlock()
		go c.work()
	case c.workers == 0 && f != nil:
		c.whenIdle = nil
		c.mu.Unlock()
		f()
	default:
		c.mu.Unlock()
	}
}

func (c *Crew) work() {
	defer c.leave() // also on runtime.Goexit
	c.mu.Lock()
	c.spares--
	for len(c.tasks) > 0 {
		task := c.tasks.Pop()
		c.unlock()
		pprof.SetGoroutineLabels(context.Background())
		task()
		c.mu.Lock()
	}
	c.mu.Unlock()
}

func (c *Crew) leave() {
	c.mu.Lock()
	c.workers--
	c.unlock()
}
