package httpsched

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

const (
	// maxHistory is how many finished jobs are remembered.
	maxHistory = 1000

	// standstill is how long the same runs may hold every place before that is logged.
	standstill = 10 * time.Second
)

// A job is a request that runs once, in the background.
type job struct {
	id       string
	serial   uint64
	schedule string // the id of the schedule that started it, if one did
	request  replay.Request
	run      *replay.Run
	stuck    int32 // 1 while its handler goes on after the run has failed
}

// cursor sorts the newest job first.
func (j job) cursor() string { return fmt.Sprintf("%016x", ^j.serial) }

func (j job) current() (job, bool) { return j, true }

// A pool bounds the replays that are going, those of schedules included. It runs
// the jobs, and remembers the latest.
//
// A run gives up its place at its timeout, or a few handlers that never return
// would stop every schedule. Those are counted and bounded apart.
type pool struct {
	app      *replay.Player
	places   chan struct{} // holds a token for each run; senders queue in order
	overlaps lane          // for the runs whose schedule has a job going
	filled   *time.Timer   // set whenever the last place is taken
	stuck    atomic.Int32  // handlers of the jobs that callers started
	going    sync.WaitGroup

	mu       sync.Mutex
	jobs     map[string]*job
	finished []string // ids, oldest first
	serial   uint64
}

func newPool(app *replay.Player, size int) *pool {
	p := &pool{app: app, places: make(chan struct{}, size), overlaps: make(lane, size-size/4), jobs: map[string]*job{}}
	p.filled = time.AfterFunc(standstill, func() {
		if len(p.places) == size {
			slog.Warn("httpsched: every place is taken and no run is ending, so due runs wait and jobs are refused",
				"MaxJobs", size, "for", standstill)
		}
	})
	return p
}

// A lane holds a token for each run that is in it, from before the run asks for a
// place until it gives that up. Each schedule has a lane for one run. Jobs that
// overlap it share another, which is narrower than the pool: else one frequent
// schedule whose jobs hang would soon have every place.
type lane chan struct{}

// enter returns the lane that a run has entered, which is its own if that is free.
// It returns nil if ctx ends first.
func (p *pool) enter(ctx context.Context, own lane, origin string) lane {
	for _, l := range []lane{own, p.overlaps} {
		select {
		case l <- struct{}{}:
			return l
		default:
		}
	}
	slog.Warn("httpsched: too many jobs overlap earlier ones, so a run waits", "replay", origin, "limit", cap(p.overlaps))
	select {
	case own <- struct{}{}:
		return own
	case p.overlaps <- struct{}{}:
		return p.overlaps
	case <-ctx.Done():
		return nil
	}
}

func (l lane) leave() { <-l }

// take takes a place if one is free.
func (p *pool) take() bool {
	select {
	case p.places <- struct{}{}:
		p.watch()
		return true
	default:
		return false
	}
}

// await takes a place when its turn comes, unless ctx or the limit ends first.
func (p *pool) await(ctx context.Context, limit time.Duration) bool {
	if p.take() {
		return true
	}
	select {
	case p.places <- struct{}{}:
		p.watch()
		return true
	case <-ctx.Done():
	case <-time.After(limit):
	}
	return false
}

// watch follows the taking of a place. The pool looks for a standstill itself, as
// the runs that it holds up may be in the runner's queue.
func (p *pool) watch() {
	if len(p.places) == cap(p.places) {
		p.filled.Reset(standstill)
	}
}

func (p *pool) leave() { <-p.places }

// start begins a caller's job, or fails at once if there is no place for it.
func (p *pool) start(q replay.Request) (job, error) {
	if n := int(p.stuck.Load()); n/maxStuck >= cap(p.places) {
		return job{}, refusal(http.StatusServiceUnavailable, "%d jobs timed out and their handlers have not returned", n)
	}
	if !p.take() {
		return job{}, errPoolFull
	}
	call := replay.Call{Request: q, Enter: func() bool { return true }, Stuck: func(change int32) { p.stuck.Add(change) }}
	return p.launch("", call, func(bool) {}), nil
}

// startFor begins a schedule's job, in a lane and a place already taken. It returns
// the schedule's run once the job has been sent or has failed, and else nil.
func (p *pool) startFor(schedule string, in lane, call replay.Call) *replay.Run {
	run, settled, enter := replay.Begin(), make(chan bool, 2), call.Enter
	call.Enter = func() bool {
		entered := enter()
		settled <- entered
		return entered
	}
	j := p.launch(schedule, call, func(ran bool) { in.leave(); settled <- ran })
	if !<-settled {
		return nil
	}
	return run.End(j.accepted(""), nil)
}

// launch makes call as a job, and then tells ended whether there was a run.
func (p *pool) launch(schedule string, call replay.Call, ended func(ran bool)) job {
	j := &job{id: newID(), schedule: schedule, request: call.Request, run: replay.Begin()}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serial++
	j.serial, p.jobs[j.id] = p.serial, j

	call.Origin = "job/" + j.id
	countStuck := call.Stuck
	call.Stuck = func(change int32) {
		countStuck(change)
		p.update(j, func() { j.stuck += change })
	}
	p.going.Go(func() {
		run := p.app.Send(call)
		p.leave() // first, so that whoever sees the job end finds its place free
		p.update(j, func() { j.run = run })
		if run != nil {
			run.Log(call.Origin)
		} else if schedule == "" { // a schedule makes it up
			slog.Warn("httpsched: job was not run, as the service stopped", "replay", call.Origin)
		}
		ended(run != nil)
	})
	return *j
}

// update changes j. Once it has both a result and a handler that has returned,
// it takes its place in the history.
func (p *pool) update(j *job, change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch change(); {
	case j.run == nil: // it was never sent
		delete(p.jobs, j.id)
	case j.run.Response != nil && j.stuck == 0:
		if p.finished = append(p.finished, j.id); len(p.finished) > maxHistory {
			delete(p.jobs, p.finished[0])
			p.finished = p.finished[1:]
		}
	}
}

func (p *pool) get(id string) (job, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if j := p.jobs[id]; j != nil {
		return *j, true
	}
	return job{}, false
}

// list returns the jobs, newest first.
func (p *pool) list() []job {
	p.mu.Lock()
	jobs := make([]job, 0, len(p.jobs))
	for _, j := range p.jobs {
		jobs = append(jobs, *j)
	}
	p.mu.Unlock()
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(b.serial, a.serial) })
	return jobs
}

// wait returns when every job has its outcome. No job may start meanwhile.
func (p *pool) wait() {
	p.going.Wait()
	p.filled.Stop()
}
