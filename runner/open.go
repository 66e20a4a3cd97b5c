package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/progress"
	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// ErrInterrupted is the error of the [Failed] event with which a Runner from [Open]
// reports a run that an earlier process did not see to its end.
var ErrInterrupted = errors.New("the run was cut short: the process ended before its outcome was recorded")

// Open is like [New], but keeps the progress of each job, by its name, in the file
// at path, which it creates if need be. A job that is added again after a restart
// goes on where it was: if fire times have passed meanwhile, it runs once, within
// its Grace. No run is repeated, even after a kill or a power cut.
//
// The Runner has the file to itself until it stops. Open fails, and leaves the file
// as it was, if it is in use, damaged or from a newer release, or cannot be written.
func Open(path string, config Config) (*Runner, error) {
	return New(config).open(path, (*os.File).Sync)
}

// open gives a new Runner its file. It does not need the lock.
func (r *Runner) open(path string, syncFile func(*os.File) error) (*Runner, error) {
	f, err := progress.Open(path, syncFile)
	if err != nil {
		r.cancel()
		return nil, fmt.Errorf("runner: %w", err)
	}
	r.file = &file{File: f, flush: f.Flush, sync: f.Sync, cutShort: map[string][]time.Time{}}
	r.closeFile = sync.OnceValue(r.saveAndClose)
	return r, nil
}

// claim returns the record that an earlier process left for the job of e, if any.
func (r *Runner) claim(e *entry) (progress.Record, bool) {
	if r.file == nil {
		return progress.Record{}, false
	}
	return r.file.Claim(e.job.name)
}

// restore puts the job of e in force, where its record says that it was.
func (r *Runner) restore(e *entry, rec progress.Record, now timing.Reading) timing.Setback {
	r.reportCutShort(e, rec.Going)
	_, offset := rec.Seen.In(r.config.Location).Zone()
	saved := timing.Saved{Cursor: rec.Cursor, Fired: rec.Fired, Paused: rec.Paused, OtherZone: offset != rec.Offset}
	if rec.Trigger != e.job.text { // by its text, even a Schedule of the user's is known again
		var old Trigger // stays zero, and so unlike any job's, if it cannot be read
		_ = json.Unmarshal([]byte(rec.Trigger), &old)
		saved.Trigger = old.get()
	}
	goesOn, setback := e.position.Restore(&e.job.rules, saved, now)
	if !goesOn {
		r.logLater(slog.LevelInfo, "the trigger or its zone has changed, so the job counts from now", slog.String("job", e.job.name))
	}
	return setback
}

// reportCutShort reports the runs that an earlier process left going. They stay in
// the file until the handlers have returned, in case this process ends early too.
func (r *Runner) reportCutShort(e *entry, fireTimes []time.Time) {
	name, cutShort := e.job.name, r.file.cutShort
	for _, t := range fireTimes {
		cutShort[name] = append(cutShort[name], t)
		x, ev := e.newRun(t), Event{Job: name, Outcome: Failed, Scheduled: t, Err: ErrInterrupted}
		x.count(&ev)
		r.mu.Go(func() {
			defer func() {
				r.mu.Lock()
				defer r.mu.Unlock()
				cutShort[name] = slices.DeleteFunc(cutShort[name], t.Equal)
				r.touch(e)
			}()
			r.report(x.job, &ev)
		})
	}
}

// sweep notes that the Runner still has its jobs, and drops from the file those
// that it has long lacked.
func (r *Runner) sweep() {
	for _, e := range r.jobs {
		r.touch(e)
	}
	r.file.Sweep(r.now().Wall)
}

// sweepAfter sweeps after so long, and then daily.
func (r *Runner) sweepAfter(wait time.Duration) {
	r.file.sweeper = r.after(wait, func() {
		r.sweep()
		r.sweepAfter(24 * time.Hour)
	})
}

// saveAndClose takes the lock, and closes the file of a Runner that has stopped.
func (r *Runner) saveAndClose() error {
	r.mu.Lock()
	if r.started {
		r.file.sweeper.Stop()
		r.sweep()
		for _, e := range r.jobs {
			if e.state == paused { // a pause ends with the Runner
				e.position.PassOver(r.now())
				e.setState(unplanned)
			}
		}
		r.storeChanged(len(r.file.changed))
	}
	r.mu.Unlock()
	if err := r.file.Close(); err != nil {
		return fmt.Errorf("runner: %w", err)
	}
	return nil
}
