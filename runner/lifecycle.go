package runner

import (
	"context"
	"fmt"
	"sync"
)

// Start starts firing jobs, and returns once their first fire times are known.
// It does nothing if the Runner has already started or stopped.
func (r *Runner) Start() { r.startShards().Wait() }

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
	select {
	case <-r.done:
		return nil
	default:
		r.cancel()
		return ctx.Err()
	}
}

// Close stops the Runner for good, cancels the runs that are going and waits
// for them to return. The error is always nil.
//
// A job or handler that called Close would wait for itself. It should write
// "go r.Close()", or use [Runner.Shutdown].
func (r *Runner) Close() error {
	r.stop()
	r.cancel()
	<-r.done
	return nil
}

// Run starts the Runner and blocks until ctx ends or the Runner is stopped.
// Then it gives the runs that are going [Config.StopTimeout] to finish, cancels
// them, and gives them as long again to return. It returns nil unless a run had
// to be cancelled.
func (r *Runner) Run(ctx context.Context) error {
	if ctx.Err() == nil {
		r.startShards() // not Start, which a hung Schedule would keep from seeing ctx end
	}
	select {
	case <-ctx.Done():
	case <-r.stopped:
	}
	shutdown := func() error {
		ctx, cancel := context.WithTimeout(context.Background(), r.config.StopTimeout)
		defer cancel()
		return r.Shutdown(ctx)
	}
	err := shutdown()
	if err == nil {
		return nil
	}
	if shutdown() != nil {
		return fmt.Errorf("runner: jobs are still running %v after being cancelled: %w", r.config.StopTimeout, err)
	}
	return fmt.Errorf("runner: cancelled jobs that did not finish in %v: %w", r.config.StopTimeout, err)
}

func (r *Runner) startShards() (planned *sync.WaitGroup) {
	now, planned := r.clock.read(), new(sync.WaitGroup)
	for i := range r.shards {
		r.shards[i].start(now, planned)
	}
	return planned
}

func (r *Runner) closeShards() {
	for i := range r.shards {
		r.shards[i].close()
	}
	close(r.stopped)
}
