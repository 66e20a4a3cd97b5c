package runner

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/internal/journal"
)

// A run of a Runner from Open is written to the file before it begins, so that no
// restart repeats it. One goroutine at a time writes, for a batch of runs and for
// whatever else has changed. The journal syncs by itself soon after.

// retryPause is how long runs wait for the next try, when the file cannot be written.
const retryPause = time.Second

// A file is where a Runner from Open keeps its jobs' progress.
type file struct {
	journal *journal.Journal
	flush   func() error      // the journal's Flush, except in tests
	absent  map[string]record // of jobs that have not been added
	sweeper *time.Timer

	changed fifo[*entry] // entries whose record is out of date
	unsaved fifo[*run]   // runs that have a place, and wait to be written

	writing    bool
	writeEnded sync.Cond // on Runner.mu
	updates    []update  // the writer's
	value      []byte    // the writer's

	failing         bool // the last write failed
	holding         bool // runs get no place until the next try
	closing, closed bool
}

// An update is a record on its way to the file, or the removal of one.
type update struct {
	name    string
	removed bool
	record
}

// A ledger is what an entry needs, apart from its position, to make its record.
type ledger struct {
	runs    []*run // those that are accepted and not over, in order
	changed bool   // the entry is in file.changed
}

func (e *entry) track(x *run) {
	if e.ledger != nil {
		e.ledger.runs = append(e.ledger.runs, x)
	}
}

func (r *Runner) untrack(x *run) {
	if l := x.entry.ledger; l != nil && !x.isOrphan() {
		l.runs = slices.DeleteFunc(l.runs, func(other *run) bool { return other == x })
		r.touch(x.entry)
	}
}

// touch has the record of e written soon.
func (r *Runner) touch(e *entry) {
	if l := e.ledger; l != nil && !l.changed && !r.file.closed {
		l.changed = true
		r.file.changed.push(e)
	}
}

// prepare adds the record of e, as it is now, to the next write.
func (r *Runner) prepare(e *entry, now reading) {
	f, u, p := r.file, update{name: e.job.Name, removed: e.state == removed}, e.position
	switch {
	case u.removed:
		if other := r.jobs[u.name]; other != nil && other != e {
			return // the record is now that of another job
		}
	case !r.started:
		return // the job has no position yet, and what the file has for it stays
	}
	for _, x := range e.ledger.runs {
		if x.begun {
			u.Going = append(u.Going, x.fireTime)
		} else {
			p = p.without(x, now) // so that a restart makes it up
		}
	}
	u.Trigger, u.Cursor, u.Fired = e.job.text, now.toWall(e.job.clock, p.cursor), p.fired
	u.Paused, u.Seen = e.state == paused && !r.file.closing, now.wall.Truncate(time.Second)
	f.updates = append(f.updates, u)
}

// needsSave reports whether a worker should write now. Runs are written little ahead
// of their turn, as a kill in between cuts them short. Other changes wait to share
// a write for as long as runs are starting.
func (r *Runner) needsSave() bool {
	f := r.file
	switch {
	case f == nil || f.writing:
		return false
	case len(f.unsaved) > 0:
		return len(r.ready) < batch
	}
	return len(f.changed) > 0 && len(r.ready) == 0
}

// awaitSaved returns when the changes so far are written, or that has failed.
func (r *Runner) awaitSaved() {
	f := r.file
	if f == nil || f.closed {
		return
	}
	r.workers++ // the Runner is not done before this is
	r.dispatch()
	for f.writing {
		f.writeEnded.Wait()
	}
	if len(f.changed) > 0 {
		r.save(0, len(f.changed))
	}
	r.workers--
	r.dispatch()
	r.finishIfIdle()
}

// saveBatch writes a batch of records. Those that runs are waiting for go first.
func (r *Runner) saveBatch() {
	runs := min(len(r.file.unsaved), batch)
	r.save(runs, min(len(r.file.changed), batch-runs))
}

// save writes the records of so many unsaved runs, which may then begin, and of so
// many changed entries. It lets go of the lock meanwhile.
func (r *Runner) save(unsaved, changed int) {
	f, now := r.file, r.clock.read()
	runs := f.unsaved[:unsaved]
	f.unsaved = f.unsaved[unsaved:]
	for range changed {
		e := f.changed.pop()
		e.ledger.changed = false
		r.prepare(e, now)
	}
	for _, x := range runs {
		x.begun = true
		r.prepare(x.entry, now)
	}
	f.writing = true
	r.unlock()
	err := f.write()
	r.mu.Lock()
	f.writing = false
	f.writeEnded.Broadcast()

	if err != nil && !f.failing {
		r.logLater(slog.LevelError, "cannot save progress; runs wait until it can", slog.Any("error", err))
	}
	f.failing = err != nil
	if err == nil {
		r.ready = append(r.ready, runs...)
	} else {
		r.holdBack(slices.Concat(runs, f.unsaved), err)
		f.unsaved = nil
		r.promote()
	}
	clear(runs)
}

// write is called without the lock.
func (f *file) write() error {
	for i := range f.updates {
		if u := &f.updates[i]; u.removed {
			f.journal.Delete(u.name)
		} else {
			f.value = u.appendTo(f.value[:0])
			f.journal.Set(u.name, f.value)
		}
	}
	f.updates = f.updates[:0]
	if cap(f.updates) > 8*batch { // give back the memory of a sweep
		f.updates = nil
	}
	return f.flush()
}

// holdBack takes their places from runs that could not be written, since a restart
// would repeat them. They go back to the head of the line, until the next try.
func (r *Runner) holdBack(runs []*run, cause error) {
	for _, x := range runs {
		r.running--
		x.entry.running--
		if x.isOrphan() {
			x.entry.orphans++
		}
		x.begun = false
		r.touch(x.entry)
		if !x.held {
			x.held = true
			r.announce(x, Event{Outcome: Failed, Err: fmt.Errorf("the run waits until it can be recorded: %w", cause)})
		}
	}
	r.waiting = append(runs, r.waiting...)
	if f := r.file; len(runs) > 0 && !f.holding && !r.closed {
		f.holding = true
		time.AfterFunc(retryPause, func() {
			r.mu.Lock()
			defer r.unlock()
			f.holding = false
			r.promote()
		})
	}
}
