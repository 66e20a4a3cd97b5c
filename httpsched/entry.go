package httpsched

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/runner"
)

// An entry is the schedule in force under an id, and what it is doing.
type entry struct {
	id     string
	runner *runner.Runner

	// mu is held from the start of a change until it is stored and in force, so
	// that the disk, the runner and callers see the changes in one order.
	mu sync.Mutex
	schedule
	text string // of the trigger, which with many dates is slow to make for each list
	gone bool   // deleted, or its creation failed

	uninstall   context.CancelFunc // tells its job in the runner to send no more runs
	runnerSkips int64              // that job's Skipped, when it was last added to the progress
	gaps        int64              // that job's Missed, when the last run began

	waiting  bool          // the runner has handed over a run, which has not been sent
	intended bool          // that run has stored its intent
	unstored bool          // a run is due, and the disk would not record it
	retry    *time.Timer   // set while another try of that run is planned
	going    int           // runs that have been sent, perhaps of what this schedule replaced
	stuck    *atomic.Int32 // the handlers of this request that have outlasted their timeout
}

// A snapshot is the state of an entry at one moment.
type snapshot struct {
	schedule
	text   string
	status string
	next   time.Time
	stuck  int32
}

func (e *entry) set(c schedule) { e.schedule, e.text = c, c.Trigger.String() }

// snapshot expects e.mu to be held.
func (e *entry) snapshot() snapshot {
	status, _ := e.runner.Status(e.id)
	c := snapshot{e.schedule, e.text, "idle", status.Next, e.stuck.Load()}
	c.Skipped += e.newSkips(status)
	if e.waiting || e.unstored || status.Queued > 0 {
		c.status = "waiting"
	} else if e.going > 0 {
		c.status = "running"
	}
	return c
}

// countSkips adds the new skips to the progress, and returns how many
// they are. It expects e.mu to be held.
func (e *entry) countSkips() int64 {
	status, _ := e.runner.Status(e.id)
	n := e.newSkips(status)
	e.Skipped, e.runnerSkips = e.Skipped+n, status.Skipped
	return n
}

func (e *entry) newSkips(status runner.Status) int64 {
	if e.unstored {
		return 0 // the run that ends the wait counts all fire times before it as missed
	}
	return status.Skipped - e.runnerSkips
}

func (e *entry) cursor() string { return e.id }

func (e *entry) current() (c snapshot, ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.gone {
		return snapshot{}, false
	}
	return e.snapshot(), true
}

func (e *entry) passes(f filter) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return f.passes(e.id, e.Run)
}
