package runner

import (
	"hash/maphash"
	"maps"
)

// Firing a crowd is mostly waiting for memory, so this file lays out a shard's jobs.

type memory struct {
	entries     stock[entry]
	definitions stock[definition]
	expressions [64]Trigger // of recent jobs, by a hash
}

// A stock allocates several values at a time, so that one shard's lie side by side
// and not among those that another core is writing. Each is freed on its own.
type stock[T any] struct{ fifo[*T] }

// take returns a copy of v. A small shard has few in stock.
func (s *stock[T]) take(v T, jobs int) *T {
	if s.len() == 0 {
		for range min(1+jobs/8, 64) {
			s.push(new(T))
		}
	}
	p := s.pop()
	*p = v
	return p
}

// keep returns a copy of d to hold on to. The jobs of a crowd have few Expressions
// between them, and sharing one saves each a third of its memory.
func (h *shard) keep(d definition) *definition {
	s := h.definitions.take(d, len(h.jobs))
	if s.kind == kindSchedule && s.plain() {
		recent := &h.expressions[maphash.Comparable(h.seed, s.when)%uint64(len(h.expressions))]
		if *recent != s.when {
			*recent = s.when
		}
		s.when = *recent
	}
	return s
}

// forget drops a removed entry that has no runs. A map never shrinks, nor does a
// slice, so when three jobs in four have gone they are made anew.
func (h *shard) forget(e *entry) {
	h.mostJobs = max(h.mostJobs, len(h.jobs))
	delete(h.jobs, e.name)
	if len(h.jobs) >= h.mostJobs/4 || h.mostJobs < 256 {
		return
	}
	jobs := make(map[string]*entry, len(h.jobs))
	maps.Copy(jobs, h.jobs)
	h.jobs, h.mostJobs = jobs, 0
	for c := range h.queues {
		h.queues[c].heap = append(dueHeap(nil), h.queues[c].heap...)
	}
	h.waiting.shrink()
	h.ready.shrink()
	h.chores.shrink()
}
