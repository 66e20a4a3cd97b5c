package runner

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// Add adds a job. It fails if the job is not valid, its name is taken
// ([ErrDuplicate]) or the Runner has stopped ([ErrClosed]).
func (r *Runner) Add(job Job) error { return r.put(job, false) }

// Replace is like Add, but takes the place of any job of the same name. That
// job's counts and pause carry over, and a run of it that is still going counts
// for the new job's Overlap. A trigger that is [Trigger.Equal] to the old one, or
// differs only in its bounds, keeps its timing. Any other counts from now. If
// Replace fails, the old job is untouched.
func (r *Runner) Replace(job Job) error { return r.put(job, true) }

// put is called without the lock.
func (r *Runner) put(given Job, replace bool) error {
	j, err := r.newJob(given)
	if err != nil {
		return jobError(given.Name, err)
	}
	planned, err := r.insert(j, replace)
	if err != nil {
		return jobError(j.name, err)
	}
	r.awaitChange(planned)
	return nil
}

// insert takes the lock and gives j its entry. It returns a channel that is closed once
// the first fire time is known, or nil if it is already.
func (r *Runner) insert(j *job, replace bool) (planned chan struct{}, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.jobs[j.name]
	isNew := e == nil || e.state == removed
	switch {
	case r.closed:
		return nil, ErrClosed
	case e == nil:
		e = new(entry)
		r.jobs[j.name] = e
	case e.state == removed:
		e.setState(unplanned)
	case !replace:
		return nil, ErrDuplicate
	}
	e.job = j
	if r.started {
		r.install(e, r.now())
	} else if isNew {
		r.unstarted.Push(&e.item, e, 0)
	}
	r.lineUp(e) // runs that wait may now be allowed to overlap
	r.promote()
	return e.planned, nil
}

// Remove forgets a job. A run that is going is left to finish; runs that are
// waiting are skipped. If a job of the same name is added meanwhile, its first
// run waits for that one, unless its Overlap is [Allow].
func (r *Runner) Remove(name string) error {
	return r.change(name, func(e *entry) {
		e.item.Remove() // from r.unstarted, which setState does not know of
		e.setState(removed)
		for _, x := range e.runs {
			x.orphan = true
		}
		for _, x := range slices.Clone(e.waiting()) {
			r.withdraw(x, errWithdrawn)
		}
		e.position, e.tally = timing.Position{}, tally{} // for a new job of its name
		r.forget(e)
		if r.file != nil {
			r.file.Forget(name)
		}
	})
}

// forget drops a removed entry, unless it has runs left.
func (r *Runner) forget(e *entry) {
	if len(e.runs) > 0 {
		return
	}
	r.mostJobs = max(r.mostJobs, len(r.jobs))
	delete(r.jobs, e.job.name)
	if len(r.jobs) < r.mostJobs/4 { // a map never gives memory back
		r.jobs, r.mostJobs = maps.Collect(maps.All(r.jobs)), 0
	}
}

// Pause stops a job from firing until Resume. A run that is going is left to
// finish; scheduled runs that are waiting are skipped when their turn comes.
func (r *Runner) Pause(name string) error {
	return r.change(name, func(e *entry) {
		e.setState(paused)
		r.touch(e)
	})
}

// Resume undoes Pause. The job goes on at its next fire time, and does not
// make up for those that passed.
func (r *Runner) Resume(name string) error {
	return r.change(name, func(e *entry) {
		if e.state != paused {
			return
		}
		e.setState(unplanned)
		if r.started {
			now := r.now()
			e.position.PassOver(now)
			r.touch(e)
			r.plan(e, now)
		}
	})
}

// RunNow starts an extra run of a job and does not wait for it. It works on a
// job that is paused, off or ended, and before Start. The job's Overlap
// applies: if the run is skipped, RunNow returns [ErrBusy].
func (r *Runner) RunNow(name string) error {
	return r.with(name, func(e *entry) error {
		x := e.newRun(r.now().Wall)
		x.extra = true
		switch {
		case r.closed:
			return jobError(name, ErrClosed)
		case !r.admit(x):
			return jobError(name, ErrBusy)
		}
		return nil
	})
}

// change is like with, and then waits for any plan that f has begun, and for the file.
func (r *Runner) change(name string, f func(*entry)) error {
	var planned chan struct{}
	err := r.with(name, func(e *entry) error {
		before := e.planned // the caller may be the Exclude that this one waits for
		f(e)
		if e.planned != before {
			planned = e.planned
		}
		return nil
	})
	if err == nil {
		r.awaitChange(planned)
	}
	return err
}

// with takes the lock and calls f on the named job.
func (r *Runner) with(name string, f func(*entry) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.jobs[name]
	if e == nil || e.state == removed {
		return jobError(name, ErrNotFound)
	}
	return f(e)
}

// awaitChange is called without the lock. It waits for the plans that are not nil, and
// then until the changes so far would outlast a kill.
func (r *Runner) awaitChange(plans ...chan struct{}) {
	for _, planned := range plans {
		if planned != nil {
			<-planned
		}
	}
	if r.file == nil || r.hasStopped() {
		return
	}
	r.mu.Lock()
	r.storeChanged(len(r.file.changed))
	flush := r.file.flush
	r.saveSoon() // if this flush fails, so will that of the task, which logs it
	r.mu.Unlock()
	_ = flush() // the journal keeps trying
}

func jobError(name string, err error) error { return fmt.Errorf("runner: job %q: %w", name, err) }
