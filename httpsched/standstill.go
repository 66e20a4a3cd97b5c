package httpsched

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// standstill is how long the same runs may hold every place before that is logged.
const standstill = 10 * time.Second

// A standstillWatch counts the runs that hold one of the runner's places.
type standstillWatch struct {
	places int

	mu    sync.Mutex
	taken int
	alarm *time.Timer // set while every place is taken
}

// wrap is for [runner.Config.Wrap].
func (w *standstillWatch) wrap(ctx context.Context, run func(context.Context) error) error {
	w.count(1)
	defer w.count(-1)
	return run(ctx)
}

func (w *standstillWatch) count(change int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.taken == w.places {
		w.alarm.Stop()
	}
	w.taken += change
	if w.taken == w.places {
		w.alarm = time.AfterFunc(standstill, func() {
			slog.Warn("httpsched: every place is taken and no run is ending, so due runs wait and jobs are refused",
				"MaxJobs", w.places, "for", standstill)
		})
	}
}
