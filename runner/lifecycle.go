package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// Start starts firing jobs, and returns once their first fire times are known.
// It does nothing if the Runner has already started. A Runner that has stopped
// cannot start again, and Start logs that as an error.
func (r *Runner) Start() {
	if r.hasStopped() {
		slog.Error("runner: cannot start again; make a new Runner", "error", ErrClosed)
		return
	}
	r.awaitChange(r.start()...)
}

// Shutdown stops the Runner for good: it starts no more runs, and waits for
// those that are going. If ctx ends first, Shutdown cancels them and returns
// the context's error; Close then waits for them to return.
//
// A job stops its own Runner by calling Shutdown with the context it was given,
// or one derived from it. That call returns nil without waiting.
func (r *Runner) Shutdown(ctx context.Context) error {
	r.stop()
	if ctx.Value(runnerKey{}) == r {
		return nil
	}
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	if isClosed(r.done) {
		return r.closeFile()
	}
	r.cancel()
	return ctx.Err()
}

// Close stops the Runner for good, cancels the runs that are going and waits
// for them to return. After [Config.StopTimeout] it gives up, with an error that
// names them. That is what a job that calls Close gets; see [Runner.Shutdown].
func (r *Runner) Close() error {
	r.stop()
	r.cancel()
	if late := r.awaitRuns(); late != "" {
		err := fmt.Errorf("runner: %s still running %v after being cancelled: %w", late, r.config.StopTimeout, context.DeadlineExceeded)
		return errors.Join(err, r.closeFile())
	}
	return r.closeFile()
}

// Run starts the Runner and blocks until ctx ends or the Runner is stopped.
// Then it gives the runs that are going [Config.StopTimeout] to finish, and
// calls Close. It returns nil unless a run had to be cancelled, or the Runner
// had stopped before the call ([ErrClosed]).
func (r *Runner) Run(ctx context.Context) (err error) {
	if r.hasStopped() {
		err = fmt.Errorf("runner: cannot run again: %w", ErrClosed)
	} else if ctx.Err() == nil {
		r.start() // without waiting, or a hung Schedule would keep it from seeing ctx end
	}
	select {
	case <-ctx.Done():
	case <-r.stopped:
	}
	r.stop()
	late := r.awaitRuns()
	if late == "" {
		return cmp.Or(err, r.closeFile())
	}
	if err := r.Close(); err != nil {
		return err
	}
	return fmt.Errorf("runner: cancelled %s, which did not finish in %v: %w", late, r.config.StopTimeout, context.DeadlineExceeded)
}

// awaitRuns waits, without the lock, up to StopTimeout for a stopped Runner to leave
// the user's code. It names the jobs that have not, or returns "".
func (r *Runner) awaitRuns() (late string) {
	select {
	case <-r.done:
		return ""
	case <-time.After(r.config.StopTimeout):
	}
	names := r.names(func(e *entry) bool { return e.running > 0 || e.state == planning || e.reporting.Load() > 0 })
	const most = 10
	switch {
	case isClosed(r.done):
		return ""
	case len(names) == 0:
		return "a handler or the logger"
	case len(names) > most:
		return fmt.Sprintf("jobs %q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("jobs %q", names)
}

// names takes the lock and returns the names of the entries that match, in order.
func (r *Runner) names(match func(*entry) bool) (names []string) {
	r.mu.Lock()
	for name, e := range r.jobs {
		if match(e) {
			names = append(names, name)
		}
	}
	r.mu.Unlock()
	slices.Sort(names)
	return names
}

// start takes the lock and plans the jobs added so far. Every call returns the same
// channels: one for each job with a Schedule of the user's, which is closed when its
// first fire time is known.
func (r *Runner) start() []chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.started || r.closed {
		return r.firstPlans
	}
	r.started = true
	now := r.now()
	for item := r.unstarted.First(); item != nil; item = r.unstarted.First() {
		e := item.Value
		item.Remove()
		r.install(e, now)
		if e.planned != nil {
			r.firstPlans = append(r.firstPlans, e.planned)
		}
	}
	if r.poll > 0 {
		r.watchClock(timing.Watch{Last: now})
	}
	if r.file != nil {
		r.sweepAfter(time.Hour) // by when the jobs that are added after Start have come
	}
	return r.firstPlans
}

// stop takes the lock and ends all scheduling.
func (r *Runner) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	r.closed = true
	close(r.stopped)
	for i := range r.agendas {
		if timer := r.agendas[i].timer; timer != nil {
			timer.Stop()
		}
	}
	r.promote()
	r.mu.WhenIdle(func() {
		r.cancel()
		close(r.done)
		if r.file != nil {
			go r.closeFile() //nolint:errcheck // Whoever waits for the Runner calls it too, and gets the error.
		}
	})
}

func (r *Runner) hasStopped() bool { return isClosed(r.stopped) }

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
