package httpsched

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// standstill is how long the same runs may hold every place, or one sync may take,
// before that is logged.
const standstill = 10 * time.Second

// places bounds the replays that are going: each holds one of MaxJobs places.
//
// The runs of schedules stand in line for them. A run keeps its position while it
// waits for the disk, so no later run overtakes it, but it holds no place, so a
// caller's job may.
type places struct {
	limit int

	mu       sync.Mutex
	line     []*ticket
	taken    int
	going    map[string]int // the places that each group has taken
	overlaps int            // of those, the ones beyond each group's first
	alarm    *time.Timer    // set while every place is taken
}

// A ticket is a run's position in the line, and then its place.
type ticket struct {
	group  string        // names the schedule, if its runs may overlap
	turn   chan struct{} // closed when a place is free for it
	placed chan struct{} // closed when it has taken one

	hadTurn, ready, hasPlace bool
}

// maxOverlaps leaves some places to others. Else one frequent schedule whose jobs
// hang would soon have them all.
func (p *places) maxOverlaps() int { return p.limit - p.limit/4 }

// tryTake gives a caller's job a place, or returns nil if none is free.
func (p *places) tryTake() *ticket {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken == p.limit {
		return nil
	}
	t := new(ticket)
	p.give(t)
	return t
}

// lineUp puts a run at the end of the line, and reports whether it must also wait
// because too many others overlap.
func (p *places) lineUp(group string) (t *ticket, held bool) {
	t = &ticket{group: group, turn: make(chan struct{}), placed: make(chan struct{})}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line = append(p.line, t)
	p.advance()
	return t, p.going[group] > 0 && p.overlaps >= p.maxOverlaps()
}

// take waits for a place. If ctx or a limit above zero ends first, t stays in line.
func (p *places) take(ctx context.Context, t *ticket, limit time.Duration) bool {
	if p.setReady(t, true) {
		return true
	}
	var timeout <-chan time.Time
	if limit > 0 {
		timer := time.NewTimer(limit)
		defer timer.Stop()
		timeout = timer.C
	}
	select {
	case <-t.placed:
		return true
	case <-ctx.Done():
	case <-timeout:
	}
	return p.setReady(t, false)
}

func (p *places) setReady(t *ticket, ready bool) (hasPlace bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t.ready = ready
	p.advance()
	return t.hasPlace
}

// leave gives up t's place, or its position in the line.
func (p *places) leave(t *ticket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.advance()
	if !t.hasPlace {
		p.line = slices.DeleteFunc(p.line, func(other *ticket) bool { return other == t })
		return
	}
	if p.taken == p.limit {
		p.alarm.Stop()
	}
	p.taken--
	if p.going[t.group] > 1 {
		p.going[t.group]--
		p.overlaps--
	} else {
		delete(p.going, t.group)
	}
}

// advance offers the free places to the first in line. A place that is offered to
// a run which is not ready goes to none behind it. It and give expect p.mu to be held.
func (p *places) advance() {
	free, freeOverlaps := p.limit-p.taken, p.maxOverlaps()-p.overlaps
	for i := 0; i < len(p.line) && free > 0; i++ {
		t := p.line[i]
		if t.group != "" && p.going[t.group] > 0 {
			if freeOverlaps == 0 {
				continue
			}
			freeOverlaps--
		}
		free--
		if !t.hadTurn {
			t.hadTurn = true
			close(t.turn)
		}
		if t.ready {
			p.give(t)
			close(t.placed)
			copy(p.line[1:], p.line[:i]) // those ahead of it are few
			p.line = p.line[1:]
			i--
		}
	}
}

func (p *places) give(t *ticket) {
	t.hasPlace = true
	if t.group != "" {
		p.overlaps += min(p.going[t.group], 1)
		p.going[t.group]++
	}
	p.taken++
	if p.taken == p.limit {
		p.alarm = time.AfterFunc(standstill, func() {
			slog.Warn("httpsched: every place is taken and no run is ending, so due runs wait and jobs are refused",
				"MaxJobs", p.limit, "for", standstill)
		})
	}
}
