package runner

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

// Every test in a bubble also fails if it leaves a goroutine behind.

var _ io.Closer = (*Runner)(nil)

// stubborn returns a job function that takes d more once it is cancelled.
func stubborn(d time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		<-ctx.Done()
		time.Sleep(d)
		return ctx.Err()
	}
}

func (g *rig) wantNow(d time.Duration) { g.t.Helper(); equal(g.t, "time", time.Since(midnight), d) }

func TestShutdownLetsJobsFinish(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Name: "quick", Trigger: FixedRate(sec)})
		g.start(Job{Trigger: FixedRate(hour), Run: takes(5 * sec)})
		g.until(1500 * ms)
		g.must(g.Shutdown(g.t.Context()))
		g.wantNow(5 * sec)
		g.wantStarts("quick", 0, sec)
		g.wantErrors(0, "")
	})
}

func TestShutdownCancelsWhenContextEnds(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(hour), Run: stubborn(sec)})
		g.until(0)
		ctx, cancel := context.WithTimeout(g.t.Context(), 3*sec)
		defer cancel()
		equal(t, "Shutdown", g.Shutdown(ctx), context.DeadlineExceeded)
		g.wantNow(3 * sec)
		g.must(g.Close())
		g.wantNow(4 * sec)
		equal(t, "Shutdown with nothing left", g.Shutdown(ctx), nil)
	})
}

func TestCloseCancelsAndWaits(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(hour), Run: stubborn(sec)})
		g.until(sec)
		g.must(g.Close())
		g.wantNow(2 * sec)
		g.wantErrors(1, "canceled")
	})
}

func TestCloseGivesUp(t *testing.T) {
	bubble(t, Config{StopTimeout: 3 * sec}, func(g *rig) {
		g.add(Job{Name: "quick", Trigger: FixedRate(hour), Run: stubborn(sec)})
		g.add(Job{Name: "removed", Trigger: FixedRate(hour), Run: stubborn(hour)})
		g.add(Job{Name: "hung", Trigger: FixedRate(hour), Run: stubborn(hour)})
		g.start(Job{Name: "closer", Trigger: cron("1 * * * * *"), Run: func(context.Context) error {
			g.must(g.Remove("removed"))
			return g.Close()
		}})
		g.until(4 * sec)
		last := g.snapshot("closer").Last
		equal(t, "time spent waiting", last.Duration, 3*sec)
		wantError(t, last.Err, `jobs ["closer" "hung" "removed"] still running 3s after`)
	})
	bubble(t, Config{}, func(g *rig) {
		for name := range strings.SplitSeq("abcdefghijkl", "") {
			g.start(Job{Name: name, Trigger: FixedRate(hour), Run: stubborn(hour)})
		}
		g.until(0)
		wantError(t, g.Close(), `"j"] and 2 more`)
	})
}

func TestStopIsFinal(t *testing.T) {
	for _, started := range []bool{false, true} {
		for _, stop := range []func(*Runner) error{(*Runner).Close, func(r *Runner) error { return r.Shutdown(context.Background()) }} {
			bubble(t, Config{}, func(g *rig) {
				job := Job{Name: "job", Trigger: cron("@hourly"), Run: nothing}
				g.add(job)
				if started {
					g.Start()
				}
				g.must(errors.Join(stop(g.Runner), stop(g.Runner)))
				g.wantNow(0)
				log := captureLog(g.t)
				g.Start()
				equal(t, "log", log.count("ERROR runner: cannot start again"), 1)
				g.must(errors.Join(g.Pause("job"), g.Resume("job")))
				equal(t, "Run", g.Run(g.t.Context()), ErrClosed)
				equal(t, "Add", g.Add(job), ErrClosed)
				equal(t, "Replace", g.Replace(job), ErrClosed)
				equal(t, "RunNow", g.RunNow("job"), ErrClosed)
				g.until(day)
				g.wantStarts("job")
			})
		}
	}
}

func TestRunNowThenShutdown(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Trigger: Off(), Run: takes(sec)})
		g.must(errors.Join(g.RunNow("job"), g.Shutdown(g.t.Context())))
		g.wantEvents(Ran, 0)
	})
}

func TestJobStopsItsOwnRunner(t *testing.T) {
	tests := []struct {
		name string
		stop func(context.Context, *Runner) error
		end  time.Duration
	}{
		{"Shutdown", func(ctx context.Context, r *Runner) error { return r.Shutdown(ctx) }, 5 * sec},
		{"Shutdown, derived context", func(ctx context.Context, r *Runner) error { return r.Shutdown(context.WithoutCancel(ctx)) }, 5 * sec},
		{"go Close", func(_ context.Context, r *Runner) error { go r.Close(); return nil }, sec},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.add(Job{Name: "other", Trigger: FixedRate(hour), Run: takes(5 * sec)})
				g.add(Job{Trigger: cron("* * * * * *"), Run: func(ctx context.Context) error { return tt.stop(ctx, g.Runner) }})
				g.must(g.Run(g.t.Context()))
				g.wantNow(tt.end)
				g.wantStarts("job", sec)
			})
		})
	}
}

func TestJobStopsAnotherRunner(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		other := New(Config{})
		g.must(errors.Join(other.Add(Job{Name: "slow", Trigger: Off(), Run: takes(sec)}), other.RunNow("slow")))
		g.start(Job{Trigger: FixedRate(hour), Run: other.Shutdown})
		g.until(2 * sec)
		equal(t, "time spent waiting", g.snapshot("job").Last.Duration, sec)
	})
}

func TestJobOfAClosedRunnerWaitsForAnother(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		other := New(Config{})
		slow := func(context.Context) error { time.Sleep(3 * sec); return nil }
		g.must(errors.Join(other.Add(Job{Name: "slow", Trigger: Off(), Run: slow}), other.RunNow("slow")))
		g.start(Job{Trigger: FixedRate(hour), Run: func(ctx context.Context) error {
			time.Sleep(2 * sec)
			return other.Shutdown(context.WithoutCancel(ctx))
		}})
		g.until(sec)
		go other.Close()
		g.must(g.Close())
		g.wantNow(3 * sec)
	})
}

func TestRun(t *testing.T) {
	tests := []struct {
		name string
		run  func(context.Context) error
		end  time.Duration
		err  string
	}{
		{"idle", nothing, sec, ""},
		{"finishes", takes(4 * sec), 4 * sec, ""},
		{"is cancelled", stubborn(sec), 12 * sec, `["job"], which did not finish in 10s`},
		{"hangs", stubborn(hour), 21 * sec, "still running"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.add(Job{Trigger: FixedRate(1500 * ms), Run: tt.run})
				ctx, cancel := context.WithTimeout(g.t.Context(), sec)
				defer cancel()
				if err := g.Run(ctx); tt.err == "" {
					g.must(err)
				} else {
					wantError(t, err, tt.err)
				}
				g.wantNow(tt.end)
				g.wantStarts("job", 0)
			})
		})
	}
}

func TestRunReturnsDespiteAHungSchedule(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Trigger: slowly(cron("@daily"), hour)})
		ctx, cancel := context.WithTimeout(g.t.Context(), sec)
		defer cancel()
		wantError(t, g.Run(ctx), `["job"] still running`)
		g.wantNow(21 * sec)
	})
}
