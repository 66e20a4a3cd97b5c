package httpsched

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
	"github.com/cronexpr/cronexpr/runner"
)

// A schedule is the content of an id's file. The JSON names here, in timing and
// in package replay are a stored format.
type schedule struct {
	ID string `json:"id"`
	timing
	Request  replay.Request `json:"request"`
	progress                // when the file was written
}

// A progress is how far a schedule has got. The journal has the latest.
type progress struct {
	// Series changes when the schedule starts afresh, so that no run of what it
	// replaced is taken for its own.
	Series string `json:"series,omitempty"`

	// Through is the time up to which every fire time has been dealt with. After
	// a restart, the latest one that has passed since is run.
	Through time.Time   `json:"through"`
	Run     *replay.Run `json:"run,omitempty"` // the latest
	Skipped int64       `json:"skipped,omitempty"`
}

// newSchedule returns a schedule that counts its fire times from now.
func newSchedule(id string, t timing, q replay.Request, now time.Time) schedule {
	c := schedule{id, t, q, progress{Series: rand.Text()[:12], Through: now.UTC()}}
	if t.Anchor.Equal(now) {
		c.Through = c.Through.Add(-1) // the first run is at once
	}
	return c
}

// Check implements store.Schedule.
func (c schedule) Check(id string) error {
	if c.ID != id {
		return fmt.Errorf("it holds the schedule %s, and must be named after it", quote(c.ID))
	}
	return cmp.Or(c.check(), checkRequest(c.Request))
}

// continues reports whether c, put in place of old, goes on from where old has
// got to. One that is put again at each deployment must neither lose a run nor
// gain one.
func (c *schedule) continues(old *schedule) bool {
	if c.Seconds != 0 && c.Start == "" && (c.Request.Method != old.Request.Method || c.Request.URI != old.Request.URI) {
		// A new target with no time of its own runs at once. A body does not count:
		// the order of its members, or a multipart boundary, may differ each time.
		return false
	}
	return c.sameTimes(&old.timing)
}

// An entry is the schedule in force under an id.
type entry struct {
	id     string
	runner *runner.Runner

	// mu is held from the start of a change until it is stored and in force, so
	// that the disk, the runner and callers see the changes in one order.
	mu sync.Mutex
	schedule
	gone    bool          // deleted, or its creation failed
	waiting bool          // a run is due, and has not been sent
	going   bool          // a run has been sent, perhaps of what this schedule replaced
	stuck   *atomic.Int32 // the handlers of this request that have outlasted their timeout
	earlier int64         // Skipped, less what this process's runner has counted
	retire  func()        // ends the wait of a run of this series
}

// A snapshot is a schedule and what it is doing.
type snapshot struct {
	schedule
	status string
	next   time.Time
	stuck  int32
}

// snapshot expects e.mu to be held.
func (e *entry) snapshot() snapshot {
	status, _ := e.runner.Status(e.id)
	c := snapshot{e.schedule, "idle", status.Next, e.stuck.Load()}
	c.Skipped = e.earlier + status.Skipped
	if e.waiting || status.Queued > 0 {
		c.status = "waiting"
	} else if e.going {
		c.status = "running"
	}
	return c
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
