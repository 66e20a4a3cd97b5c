package runner

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// Start starts firing jobs, and returns once their first fire times are known.
// It does nothing if the Runner has already started. A Runner that has stopped
// cannot start again, and Start logs that as an error.
func (r *Runner) Start() {
	if r.hasStopped() {
		slog.Error("runner: cannot start again; make a new Runner", "error", ErrClosed)
		return
	}
	r.start().Wait()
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
		return nil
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
		return fmt.Errorf("runner: %s still running %v after being cancelled: %w", late, r.config.StopTimeout, context.DeadlineExceeded)
	}
	return nil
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
		return err
	}
	if err := r.Close(); err != nil {
		return err
	}
	return fmt.Errorf("runner: cancelled %s, which did not finish in %v: %w", late, r.config.StopTimeout, context.DeadlineExceeded)
}

// awaitRuns waits up to StopTimeout for a stopped Runner to leave the user's
// code. It names the jobs that have not, or returns "".
func (r *Runner) awaitRuns() (late string) {
	select {
	case <-r.done:
		return ""
	case <-time.After(r.config.StopTimeout):
	}
	names := r.names(func(e *entry) bool { return e.running > 0 || e.planning || e.reporting > 0 })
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

// names returns the names of the entries that match, in order.
func (r *Runner) names(match func(*entry) bool) (names []string) {
	for i := range r.shards {
		h := &r.shards[i]
		h.mu.Lock()
		for name, e := range h.jobs {
			if match(e) {
				names = append(names, name)
			}
		}
		h.mu.Unlock()
	}
	slices.Sort(names)
	return names
}

func (r *Runner) openShards() (planned *sync.WaitGroup) {
	now, planned := r.clock.read(), new(sync.WaitGroup)
	for i := range r.shards {
		r.shards[i].open(now, planned)
	}
	if r.clock.poll > 0 {
		r.watchClock(now, 0)
	}
	return planned
}

func (r *Runner) closeShards() {
	for i := range r.shards {
		r.shards[i].close()
	}
	close(r.stopped)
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
