package runner

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/internal/journal"
)

// ErrInterrupted is the error of the [Failed] event with which a Runner from [Open]
// reports a run that an earlier process did not see to its end.
var ErrInterrupted = errors.New("the run was cut short: the process ended before its outcome was recorded")

// keepAbsent is how long the file keeps the progress of a job that is no longer
// added. A release that lacks the job can be rolled back within that time.
const keepAbsent = 30 * 24 * time.Hour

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
	absent := map[string]record{}
	j, err := journal.Open(path, fileFormat, syncFile, func(values map[string][]byte) (err error) {
		for name, value := range values {
			absent[name], err = parseRecord(value)
			if err != nil {
				return fmt.Errorf("%s: the record of job %q is %w", path, name, err)
			}
		}
		return nil
	})
	if err != nil {
		r.cancel()
		return nil, fmt.Errorf("runner: %w", err)
	}
	r.file = &file{journal: j, flush: j.Flush, sync: j.Sync, absent: absent, cutShort: map[string][]time.Time{}}
	r.closeFile = sync.OnceValue(r.saveAndClose)
	return r, nil
}

// restore gives a new entry the position that the file has for its name. It returns
// the job as the file knew it, for the new one to replace, or nil; and whether the
// two have the same grid.
func (r *Runner) restore(e *entry, now reading) (old *job, goesOn bool) {
	j := e.job
	rec, ok := r.file.absent[j.Name]
	if !ok {
		return nil, false
	}
	delete(r.file.absent, j.Name)
	if len(rec.Going) > 0 {
		r.reportCutShort(e, rec.Going)
	}
	// By its text, a Schedule of the user's is known again in another process.
	old, goesOn = &job{Job: Job{Trigger: j.Trigger}}, true
	if rec.Trigger != j.text {
		old.Trigger = rec.trigger()
		goesOn = sameGrid(old.Trigger, j.Trigger)
	}
	if !old.Trigger.followsWall() {
		old.clock = monoClock
	} else if _, offset := rec.Seen.In(r.config.Location).Zone(); offset != rec.Offset && j.Trigger.NeedsZone() {
		goesOn = false // in another zone, the same text means other times
	}
	e.position = position{now.fromWall(old.clock, rec.Cursor), rec.Fired, now.mono.Add(j.InitialDelay)}
	// The clock may have been set back since.
	if old.clock == wallClock {
		r.checkLastRun(e, later(rec.Fired, rec.Cursor), now)
	} else {
		e.cursor = earlier(e.cursor, e.notBefore.Add(j.period))
		r.checkLastRun(e, rec.Fired, now)
	}
	if !goesOn {
		r.logLater(slog.LevelInfo, "the trigger or its zone has changed, so the job counts from now", slog.String("job", j.Name))
	} else if rec.Paused {
		e.passOver(now) // nobody knows when the process, and so the pause, ended
	}
	return old, goesOn
}

// reportCutShort reports the runs that an earlier process left going. They stay in
// the file until the handlers have returned, in case this process ends early too.
func (r *Runner) reportCutShort(e *entry, fireTimes []time.Time) {
	name, cutShort := e.job.Name, r.file.cutShort
	cutShort[name] = slices.Clone(fireTimes)
	for _, t := range fireTimes {
		x, ev := e.newRun(t), Event{Job: name, Outcome: Failed, Scheduled: t, Err: ErrInterrupted}
		x.count(&ev)
		r.chores.push(func() {
			defer func() {
				cutShort[name] = slices.DeleteFunc(cutShort[name], t.Equal)
				r.touch(e)
			}()
			r.report(x.job, &ev)
		})
	}
}

// sweep notes that the Runner still has its jobs, and drops from the file those
// that it has lacked for keepAbsent.
func (r *Runner) sweep() {
	now := r.clock.read()
	for _, e := range r.jobs {
		r.touch(e)
	}
	for name, rec := range r.file.absent {
		if now.wall.Sub(rec.Seen) > keepAbsent {
			delete(r.file.absent, name)
			r.file.journal.Delete(name)
		}
	}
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
				e.passOver(r.clock.read())
				e.setState(unplanned)
			}
		}
		r.storeChanged(len(r.file.changed))
	}
	r.mu.Unlock()
	if err := r.file.journal.Close(); err != nil {
		return fmt.Errorf("runner: %w", err)
	}
	return nil
}
