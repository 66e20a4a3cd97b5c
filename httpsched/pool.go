package httpsched

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// maxHistory is how many finished jobs are remembered.
const maxHistory = 1000

// A job is a request that runs once, in the background.
type job struct {
	id       string
	schedule string // the id of the schedule that started it, if one did
	serial   uint64
	request  replay.Request
	run      *replay.Run
}

// A pool runs jobs, and remembers the latest.
type pool struct {
	app *replay.Player
	// slots holds a token for each handler that has not returned. One that
	// outlasts its timeout keeps it, or the pool would bound nothing.
	slots chan struct{}
	going sync.WaitGroup

	mu       sync.Mutex
	jobs     map[string]job
	finished []string // ids, oldest first
	serial   uint64
}

func newPool(app *replay.Player, size int) *pool {
	return &pool{app: app, slots: make(chan struct{}, size), jobs: map[string]job{}}
}

// start begins a job, or fails at once if the pool is full.
func (p *pool) start(q replay.Request, schedule string) (job, error) {
	select {
	case p.slots <- struct{}{}:
	default:
		return job{}, errPoolFull
	}
	j := job{id: newID(), schedule: schedule, request: q, run: replay.Begin()}
	p.mu.Lock()
	p.serial++
	j.serial = p.serial
	p.jobs[j.id] = j
	p.mu.Unlock()

	p.going.Go(func() {
		done, origin := j, "job/"+j.id
		done.run = p.app.Send(origin, q, func() { <-p.slots })
		done.run.Log(origin)
		p.remember(done)
	})
	return j, nil
}

func (p *pool) remember(j job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jobs[j.id] = j
	p.finished = append(p.finished, j.id)
	if len(p.finished) > maxHistory {
		delete(p.jobs, p.finished[0])
		p.finished = p.finished[1:]
	}
}

func (p *pool) get(id string) (job, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	j, ok := p.jobs[id]
	return j, ok
}

// list returns the jobs, newest first.
func (p *pool) list() []job {
	p.mu.Lock()
	jobs := slices.Collect(maps.Values(p.jobs))
	p.mu.Unlock()
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(b.serial, a.serial) })
	return jobs
}

// wait returns when every job has its outcome. No job may start meanwhile.
func (p *pool) wait() { p.going.Wait() }
