package cluster

import (
	"container/heap"
	"sync"
	"time"
)

// never stands for no time where the earliest of several is wanted.
var never = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

func orNever(t time.Time) time.Time {
	if t.IsZero() {
		return never
	}
	return t
}

// An agenda says when to look at the row of each added job. The table's index
// cannot, as it does not know which of those rows this replica has the code for.
type agenda struct {
	mu   sync.Mutex
	jobs byWake
}

func (a *agenda) push(job *added) {
	a.mu.Lock()
	defer a.mu.Unlock()
	heap.Push(&a.jobs, job)
}

func (a *agenda) first() time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.jobs) == 0 {
		return never
	}
	return a.jobs[0].wake
}

func (a *agenda) isDue(now time.Time) bool { return !a.first().After(now) }

// reset makes every job as if it had just been added.
func (a *agenda) reset() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, job := range a.jobs {
		job.addedAt, job.since, job.wake = time.Now(), time.Time{}, time.Time{}
	}
}

// pop removes at most limit jobs whose time has come.
func (a *agenda) pop(now time.Time, limit int) (jobs []*added) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for len(a.jobs) > 0 && len(jobs) < limit && !a.jobs[0].wake.After(now) {
		jobs = append(jobs, heap.Pop(&a.jobs).(*added))
	}
	return jobs
}

type byWake []*added

func (h byWake) Len() int           { return len(h) }
func (h byWake) Less(i, j int) bool { return h[i].wake.Before(h[j].wake) }
func (h byWake) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byWake) Push(job any)      { *h = append(*h, job.(*added)) }

func (h *byWake) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
