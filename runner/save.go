package runner

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/progress"
	"github.com/cronexpr/cronexpr/runner/internal/queue"
)

// A run of a Runner from Open is on the disk before it begins, so that no restart
// repeats it. Runs that are due together share a sync. Other changes are only
// written, and the journal syncs them by itself soon after.

// retryPause is how long runs wait for the next try, when the file cannot be written.
const retryPause = time.Second

// A file is where a Runner from Open keeps its jobs' progress.
type file struct {
	*progress.File
	cutShort map[string][]time.Time // by job: runs of an earlier process that are yet to be reported
	sweeper  *time.Timer

	flush, sync func() error // the File's, except in tests

	changed  queue.FIFO[*entry] // entries whose record is out of date
	unsynced []*run             // runs that have a place, and wait for the disk

	saving  bool // a save task is running, or about to
	failing bool // the last write failed
	holding bool // runs get no place until the next try
}

// store gives the file the record of e. Before Start a job has no position, and
// what the file has for it stays.
func (r *Runner) store(e *entry) {
	if !r.started || e.state == removed {
		return
	}
	now, p := r.now(), e.position
	for _, x := range e.waiting() {
		x.takeBack(&p, now) // so that a restart makes it up
	}
	rec := progress.Record{
		Trigger: e.job.text, Going: slices.Clone(r.file.cutShort[e.job.name]),
		Paused: e.state == paused, Seen: now.Wall.Truncate(time.Second),
	}
	rec.Cursor, rec.Fired = p.Save(now)
	_, rec.Offset = rec.Seen.In(r.config.Location).Zone()
	for _, x := range e.runs[:e.running] {
		if !x.orphan {
			rec.Going = append(rec.Going, x.fireTime)
		}
	}
	r.file.Put(e.job.name, &rec)
}

// touch has the record of e stored soon.
func (r *Runner) touch(e *entry) {
	if r.file != nil && !e.unsaved {
		e.unsaved = true
		r.file.changed.Push(e)
		r.saveSoon()
	}
}

// storeChanged stores up to n of the entries that were touched.
func (r *Runner) storeChanged(n int) {
	for range min(n, len(r.file.changed)) {
		e := r.file.changed.Pop()
		e.unsaved = false
		r.store(e)
	}
}

// beginOnceSynced begins x when the disk has its record.
func (r *Runner) beginOnceSynced(x *run) {
	r.store(x.entry)
	r.file.unsynced = append(r.file.unsynced, x)
	r.saveSoon()
}

func (r *Runner) saveSoon() {
	if !r.file.saving {
		r.file.saving = true
		r.mu.Go(r.save)
	}
}

// save is a task that syncs the runs that wait for that, or else writes a batch of
// other changes.
func (r *Runner) save() {
	r.mu.Lock()
	f := r.file
	runs, write := f.unsynced, f.sync
	f.unsynced = nil
	if len(runs) == 0 {
		r.storeChanged(batchSize)
		write = f.flush
	}
	r.mu.Unlock()

	err := write()

	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil && !f.failing && !r.closed {
		r.logLater(slog.LevelError, "cannot save progress; runs wait until it can", slog.Any("error", err))
	}
	f.failing = err != nil
	if err == nil {
		for _, x := range runs {
			r.begin(x)
		}
	} else if len(runs) > 0 { // the journal itself keeps trying to write other changes
		runs, f.unsynced = append(runs, f.unsynced...), nil
		r.holdBack(runs, err)
	}
	f.saving = false
	if len(f.unsynced)+len(f.changed) > 0 {
		r.saveSoon()
	}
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
	r.promote() // which skips them all if the Runner has stopped
	r.after(retryPause, func() {
		r.file.holding = false
		r.promote()
	})
}
