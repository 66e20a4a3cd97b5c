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

// places is the one limit on replays: each that is going holds one of MaxJobs places.
//
// The runs of schedules stand in line for them. A run keeps its position while it
// waits for the disk, so no later run overtakes it, but it holds no place, so a
// caller's job may.
type places struct {
	limit     int
	lookahead int // how many at the front of the line are near

	mu       sync.Mutex
	line     []*ticket
	taken    int
	going    map[string]int // the places that each group has taken
	overlaps int            // of those, the ones beyond each group's first
	heldUp   bool           // a free place is kept for a run that waits for the disk
	alarm    *time.Timer    // set while every place is taken
}

// A ticket is a run's position in the line, and then its place.
type ticket struct {
	group   string // names the schedule, if its runs may overlap
	stage   stage
	wants   stage         // what the run is waiting for, or inLine if nothing
	reached chan struct{} // closed when it has that
}

// A stage says how far a ticket has got. It never goes back.
type stage uint8

const (
	inLine  stage = iota
	near          // it is likely to have a place soon
	offered       // a place has been free for it
	placed        // it has taken one, which it does only while it wants to
)

func (t *ticket) moveTo(s stage) {
	if t.stage < t.wants && t.wants <= s {
		close(t.reached)
	}
	t.stage = max(t.stage, s)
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
	t = &ticket{group: group}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line = append(p.line, t)
	if len(p.line) <= p.lookahead {
		t.moveTo(near)
	}
	p.advance()
	return t, p.going[group] > 0 && p.overlaps >= p.maxOverlaps()
}

// await reports whether t reaches a stage before ctx ends. A patience above zero limits
// the wait too, but starts again whenever it ends with the line held up by the disk.
func (p *places) await(ctx context.Context, t *ticket, s stage, patience time.Duration) bool {
	for waits := p.want(t, s) < s; waits; {
		var timeout <-chan time.Time
		if patience > 0 {
			timeout = time.After(patience)
		}
		select {
		case <-t.reached:
			return true
		case <-ctx.Done():
			waits = false
		case <-timeout:
			waits = p.isHeldUp()
		}
	}
	return p.want(t, inLine) >= s
}

func (p *places) isHeldUp() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.heldUp
}

// want says what t waits for, and returns what it has.
func (p *places) want(t *ticket, s stage) stage {
	p.mu.Lock()
	defer p.mu.Unlock()
	t.wants = s
	if t.stage < s {
		t.reached = make(chan struct{})
		p.advance()
	}
	return t.stage
}

// leave gives up t's place, or its position in the line.
func (p *places) leave(t *ticket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.advance()
	if t.stage != placed {
		p.remove(slices.Index(p.line, t))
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
// a run which does not want it yet goes to none behind it. It and the rest expect p.mu
// to be held.
func (p *places) advance() {
	free, freeOverlaps := p.limit-p.taken, p.maxOverlaps()-p.overlaps
	p.heldUp = false
	for i := 0; i < len(p.line) && free > 0; i++ {
		t := p.line[i]
		if t.group != "" && p.going[t.group] > 0 {
			if freeOverlaps == 0 {
				continue
			}
			freeOverlaps--
		}
		free--
		t.moveTo(offered)
		if t.wants == placed {
			p.give(t)
			p.remove(i)
			i--
		} else {
			p.heldUp = true
		}
	}
}

// remove takes a ticket out of the line, which brings one more near.
func (p *places) remove(i int) {
	copy(p.line[1:], p.line[:i]) // those ahead of it are mostly few
	p.line[0], p.line = nil, p.line[1:]
	if p.lookahead > 0 && len(p.line) >= p.lookahead {
		p.line[p.lookahead-1].moveTo(near)
	}
}

func (p *places) give(t *ticket) {
	t.moveTo(placed)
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
