package httpsched

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// maxHistory is how many finished jobs are remembered, beside each schedule's latest.
const maxHistory = 1000

// A job is a request that runs once, in the background.
type job struct {
	id       string
	serial   uint64
	schedule string // the id of the schedule that started it, if one did
	request  replay.Request
	run      *replay.Run
	stuck    bool // its handler goes on after the run has failed
	expiring bool // it is in jobTable.history
}

// cursor sorts the newest job first.
func (j job) cursor() string { return fmt.Sprintf("%016x", ^j.serial) }

func (j job) current() (job, bool) { return j, true }

func (j job) passes(f filter) bool { return f.passes(j.schedule, j.run) }

// A jobTable runs jobs, and remembers the recent ones.
type jobTable struct {
	app    *replay.Player
	places *places
	going  sync.WaitGroup

	// A run gives up its place at its timeout, or a few handlers that never return
	// would stop every schedule. Those of callers' jobs are bounded here.
	stuck atomic.Int32

	mu      sync.Mutex
	jobs    map[string]*job // by id
	latest  map[string]*job // by the id of the schedule that links to it
	history []string        // the ids of jobs that may be forgotten, oldest first
	serial  uint64
}

func newJobTable(app *replay.Player, p *places) *jobTable {
	return &jobTable{app: app, places: p, jobs: map[string]*job{}, latest: map[string]*job{}}
}

// start begins a caller's job, or fails at once if there is no place for it.
func (t *jobTable) start(q replay.Request) (job, error) {
	if n := int(t.stuck.Load()); n/maxStuck >= t.places.limit {
		return job{}, refusal(http.StatusServiceUnavailable, "%d jobs timed out and their handlers have not returned", n)
	}
	place := t.places.tryTake()
	if place == nil {
		return job{}, errNoPlace
	}
	j := &job{id: newID(), request: q, run: replay.Begin()}
	accepted := t.add(j)
	t.going.Go(func() {
		call := replay.Call{Enter: func() bool { return true }, Stuck: &t.stuck}
		if t.send(j, call, func() { t.places.leave(place) }) == nil {
			slog.Warn("httpsched: job was not run, as the service stopped", "replay", j.origin())
		}
	})
	return accepted, nil
}

func (j *job) origin() string { return "job/" + j.id }

// add lists j, and returns a copy of it.
func (t *jobTable) add(j *job) job {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.serial++
	j.serial, t.jobs[j.id] = t.serial, j
	return *j
}

// send makes the request of j, and returns the outcome, or nil if it was not sent.
// It calls onEnd before anyone can see that the job is over.
func (t *jobTable) send(j *job, call replay.Call, onEnd func()) *replay.Run {
	call.Origin, call.Request = j.origin(), j.request
	call.OnStuck = func(stuck bool) { t.update(j, func() { j.stuck = stuck }) }
	run := t.app.Send(call)
	onEnd()
	if run != nil {
		run.Log(call.Origin)
	}
	t.update(j, func() { j.run = run })
	return run
}

// setLatest keeps j, which may be nil, for as long as it is the latest job of a
// schedule, so that the schedule's link to it holds.
func (t *jobTable) setLatest(schedule string, j *job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.latest[schedule]
	if j == nil {
		delete(t.latest, schedule)
	} else {
		t.latest[schedule] = j
	}
	if before != nil {
		t.expire(before)
	}
}

func (t *jobTable) update(j *job, change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	t.expire(j)
}

// expire forgets a job that was never sent. One that is over joins the history, and
// pushes out the oldest there. It expects t.mu to be held.
func (t *jobTable) expire(j *job) {
	if j.run == nil {
		delete(t.jobs, j.id)
		return
	}
	if j.run.Response == nil || j.stuck || j.expiring || t.latest[j.schedule] == j {
		return
	}
	j.expiring, t.history = true, append(t.history, j.id)
	if len(t.history) > maxHistory {
		if oldest := t.jobs[t.history[0]]; t.latest[oldest.schedule] == oldest {
			oldest.expiring = false // it failed before it was sent, and became the latest afterwards
		} else {
			delete(t.jobs, oldest.id)
		}
		t.history = t.history[1:]
	}
}

func (t *jobTable) get(id string) (job, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if j := t.jobs[id]; j != nil {
		return *j, true
	}
	return job{}, false
}

// list returns the jobs, newest first.
func (t *jobTable) list() []job {
	t.mu.Lock()
	jobs := make([]job, 0, len(t.jobs))
	for _, j := range t.jobs {
		jobs = append(jobs, *j)
	}
	t.mu.Unlock()
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(b.serial, a.serial) })
	return jobs
}
