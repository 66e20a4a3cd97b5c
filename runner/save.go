package runner

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/journal"
)

// A run of a Runner from Open is on the disk before it begins, so that no restart
// repeats it. Runs that are due together share a sync. Other changes are only
// written, and the journal syncs them by itself soon after.

// retryPause is how long runs wait for the next try, when the file cannot be written.
const retryPause = time.Second

// A file is where a Runner from Open keeps its jobs' progress.
type file struct {
	journal  *journal.Journal
	absent   map[string]record      // of jobs that have not been added
	cutShort map[string][]time.Time // by job: runs of an earlier process that are yet to be reported
	sweeper  *time.Timer
	buffer   []byte

	flush, sync func() error // the journal's, except in tests

	changed  fifo[*entry] // entries whose record is out of date
	unsynced fifo[*run]   // runs that have a place, and wait for the disk

	saving  bool // a worker is waiting for the disk
	failing bool // the last write failed
	holding bool // runs get no place until the next try
}

// store gives the journal the record of e. Before Start a job has no position, and
// what the file has for it stays.
func (r *Runner) store(e *entry) {
	if !r.started || e.state == removed {
		return
	}
	now, p := r.clock.read(), e.position
	for _, x := range e.waiting() {
		p = p.without(x, now) // so that a restart makes it up
	}
	rec := record{
		Trigger: e.job.text, Cursor: now.toWall(e.job.clock, p.cursor), Fired: p.fired,
		Going: slices.Clone(r.file.cutShort[e.job.Name]), Paused: e.state == paused, Seen: now.wall.Truncate(time.Second),
	}
	_, rec.Offset = rec.Seen.In(r.config.Location).Zone()
	for _, x := range e.runs[:e.running] {
		if !x.orphan {
			rec.Going = append(rec.Going, x.fireTime)
		}
	}
	r.file.buffer = rec.appendTo(r.file.buffer[:0])
	r.file.journal.Set(e.job.Name, r.file.buffer)
}

// touch has the record of e stored soon, once no run would wait for that.
func (r *Runner) touch(e *entry) {
	if r.file != nil && !e.unsaved {
		e.unsaved = true
		r.file.changed.push(e)
	}
}

// storeChanged stores up to n of the entries that were touched.
func (r *Runner) storeChanged(n int) {
	for range min(n, len(r.file.changed)) {
		e := r.file.changed.pop()
		e.unsaved = false
		r.store(e)
	}
}

// flush returns when the changes so far would outlast a kill, or writing has failed.
// It lets go of the lock meanwhile.
func (r *Runner) flush() {
	if r.file != nil && !r.closed {
		r.storeChanged(len(r.file.changed))
		_ = r.awaitDisk(r.file.flush) // the journal keeps trying
	}
}

// awaitDisk calls write without the lock, and logs the first of a series of failures.
func (r *Runner) awaitDisk(write func() error) error {
	r.unlock()
	err := write()
	r.mu.Lock()
	if err != nil && !r.file.failing && !r.closed {
		r.logLater(slog.LevelError, "cannot save progress; runs wait until it can", slog.Any("error", err))
	}
	r.file.failing = err != nil
	return err
}

// needsSave reports whether a worker should call save.
func (r *Runner) needsSave() bool {
	f := r.file
	return f != nil && !f.saving && (len(f.unsynced) > 0 || len(f.changed) > 0 && len(r.ready) == 0)
}

// save syncs the runs that wait for that, or else writes a batch of other changes.
func (r *Runner) save() {
	f := r.file
	f.saving = true
	defer func() { f.saving = false }()
	runs := f.unsynced
	if len(runs) == 0 {
		r.storeChanged(batch)
		_ = r.awaitDisk(f.flush) // the journal keeps trying
		return
	}
	f.unsynced = nil
	if err := r.awaitDisk(f.sync); err != nil {
		r.holdBack(append(runs, f.unsynced...), err)
		f.unsynced = nil
		r.promote()
		return
	}
	r.ready = append(r.ready, runs...)
}

// holdBack takes their places from runs that could not be recorded, since a restart
// would repeat them. They wait in line again, until the next try.
func (r *Runner) holdBack(runs []*run, cause error) {
	for _, x := range runs {
		r.running--
		x.entry.running--
		r.lineUp(x.entry)
		r.touch(x.entry)
		switch {
		case x.orphan:
			r.withdraw(x, errWithdrawn)
		case !x.held:
			x.held = true
			r.announce(x, Event{Outcome: Failed, Err: fmt.Errorf("the run waits until it can be recorded: %w", cause)})
		}
	}
	r.file.holding = true
	r.after(retryPause, func() {
		r.file.holding = false
		r.promote()
	})
}
