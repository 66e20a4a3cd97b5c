package runner

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// mishaps are the ways in which the user's code can fail to return.
var mishaps = map[string]func(){"panic: boom": func() { panic("boom") }, "Goexit": runtime.Goexit}

func TestJobSurvivesMishap(t *testing.T) {
	for text, mishap := range mishaps {
		for _, trigger := range []Trigger{FixedRate(sec), FixedDelay(sec)} {
			bubble(t, Config{MaxConcurrent: 1}, func(g *rig) {
				g.add(Job{Name: "other", Trigger: trigger})
				g.start(Job{Trigger: trigger, Run: func(context.Context) error { mishap(); return nil }})
				g.until(2 * sec)
				g.wantStarts("job", 0, sec, 2*sec)
				g.wantStarts("other", 0, sec, 2*sec)
				g.wantEvents(Failed, 0, sec, 2*sec)
				g.wantErrors(3, text)
			})
		}
	}
}

func TestJobSurvivesMishapInHandlers(t *testing.T) {
	for text, mishap := range mishaps {
		log := captureLog(t)
		config := Config{OnError: func(string, error) { mishap() }, OnEvent: func(Event) { mishap() }}
		bubble(t, config, func(g *rig) {
			g.start(Job{Trigger: FixedDelay(sec), Run: func(context.Context) error { mishap(); return nil }})
			g.until(2 * sec)
			g.wantStarts("job", 0, sec, 2*sec)
			equal(t, "handler failures logged", log.count("handler failed job=job"), 6)
			equal(t, "with their cause", log.count(text), 6)
		})
	}
}

func TestJobSurvivesMishapInExclude(t *testing.T) {
	for text, mishap := range mishaps {
		bubble(t, Config{}, func(g *rig) {
			g.start(Job{Trigger: FixedRate(sec), Exclude: func(t time.Time) bool {
				if t.Second() == 1 {
					mishap()
				}
				return false
			}})
			g.until(2 * sec)
			g.wantStarts("job", 0, 2*sec)
			g.wantEvents(Failed, sec)
			g.wantErrors(1, text)
		})
	}
}

func explode(context.Context) error { panic(io.EOF) }

func TestErrorsGoToTheNearestHandler(t *testing.T) {
	log := captureLog(t)
	bubble(t, Config{}, func(g *rig) {
		var got error
		g.start(Job{Name: "own", Trigger: FixedRate(hour), Run: explode, OnError: func(err error) { got = err }})
		g.until(0)
		g.wantErrors(0, "")
		var p *PanicError
		if !errors.As(got, &p) || !errors.Is(got, io.EOF) || !strings.Contains(string(p.Stack), "runner.explode") {
			t.Errorf("Job.OnError got %v, want a PanicError with the value and the stack", got)
		}
		g.add(Job{Name: "shared", Trigger: FixedRate(hour), Run: explode})
		g.until(0)
		g.wantErrors(1, "runner.explode")
	})
	equal(t, "log", log.lines, nil)
}

func TestZeroConfigLogs(t *testing.T) {
	log := captureLog(t)
	synctest.Test(t, func(t *testing.T) {
		r := New(Config{})
		equal(t, "Add", errors.Join(
			r.Add(Job{Name: "bad", Trigger: FixedRate(hour), Run: explode}),
			r.Add(Job{Name: "slow", Trigger: FixedRate(sec), Run: takes(5500 * ms)}),
		), nil)
		r.Start()
		time.Sleep(10500 * ms)
		equal(t, "Shutdown", r.Shutdown(t.Context()), nil)
	})
	equal(t, "failures", log.count("ERROR runner: job failed job=bad error=panic: EOF"), 1)
	equal(t, "stacks", log.count("runner.explode"), 1)
	equal(t, "series of skips", log.count("WARN runner: run skipped job=slow"), 2)
}

func TestOnErrorCanPauseBeforeTheBacklogRuns(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{
			Trigger: FixedRate(sec), Overlap: Queue, Timeout: 2500 * ms, Run: takes(hour),
			OnError: func(err error) {
				equal(t, "error", err, context.DeadlineExceeded)
				equal(t, "Pause", g.Pause("job"), nil)
			},
		})
		g.until(hour)
		g.wantStarts("job", 0)
		equal(t, "first event", g.event(0), Event{"job", Failed, midnight, midnight, 2500 * ms, context.DeadlineExceeded})
	})
}

func TestRunThatHangsPastItsTimeoutFails(t *testing.T) {
	for timeout, reported := range map[time.Duration]time.Duration{sec: 2 * sec, time.Minute: 70 * sec} {
		bubble(t, Config{}, func(g *rig) {
			g.add(Job{Name: "patient", Trigger: FixedDelay(day), Timeout: forever, Run: takes(hour)})
			g.add(Job{Name: "prompt", Trigger: FixedDelay(day), Timeout: timeout, Run: stubborn(sec / 2), OnError: func(error) {}})
			g.start(Job{Trigger: FixedDelay(sec), Timeout: timeout, Run: stubborn(hour)})
			g.until(reported - 1)
			g.wantErrors(0, "")
			g.until(reported)
			g.wantErrors(1, "has not returned")
			g.until(hour)
			equal(t, "error", g.snapshot("job").Last.Err, context.DeadlineExceeded)
			equal(t, "failures of a run that heeds it", g.snapshot("prompt").Failed, 1)
			g.wantStarts("job", 0)
		})
	}
}

func TestWrap(t *testing.T) {
	type key struct{}
	var seen []error
	retry := func(ctx context.Context, run func(context.Context) error) error {
		_, hasDeadline := ctx.Deadline()
		equal(t, "context", []any{JobName(ctx), hasDeadline}, []any{"job", true})
		seen = append(seen, run(ctx))
		return run(context.WithValue(ctx, key{}, true))
	}
	bubble(t, Config{Wrap: retry}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(hour), Timeout: sec, Run: func(ctx context.Context) error {
			if ctx.Value(key{}) == nil {
				panic(io.EOF)
			}
			return nil
		}})
		g.until(0)
		g.wantEvents(Ran, 0)
		g.wantErrors(0, "")
	})
	equal(t, "first attempt", seen, []error{io.EOF})
}

func TestBaseContextGivesOnlyValues(t *testing.T) {
	type key struct{}
	base, cancel := context.WithCancel(context.WithValue(context.Background(), key{}, "value"))
	cancel()
	bubble(t, Config{BaseContext: base}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(hour), Run: func(ctx context.Context) error {
			equal(t, "value", ctx.Value(key{}), "value")
			return ctx.Err()
		}})
		g.until(0)
		g.wantEvents(Ran, 0)
	})
}

func TestContextAndLabel(t *testing.T) {
	equal(t, "name outside a job", JobName(t.Context()), "")
	equal(t, "time outside a job", ScheduledAt(t.Context()), time.Time{})
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Name: "nightly-report", Trigger: FixedRate(day), InitialDelay: sec, Timeout: hour, Run: func(ctx context.Context) error {
			equal(t, "name", JobName(ctx), "nightly-report")
			deadline, _ := ctx.Deadline()
			equal(t, "deadline", deadline, midnight.Add(hour+sec))
			<-ctx.Done()
			return nil
		}})
		labelled := func() int {
			var dump strings.Builder
			g.must(pprof.Lookup("goroutine").WriteTo(&dump, 1))
			return strings.Count(dump.String(), `"job":"nightly-report"`)
		}
		g.until(sec)
		equal(t, "labelled goroutines", labelled(), 1)
		g.until(2 * hour)
		equal(t, "labelled goroutines afterwards", labelled(), 0)
	})
}

func TestJobsThatShareAWorkerHaveTheirOwnLabels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := New(Config{}) // with no OnEvent, unlike the rig
		defer r.Close()
		periods := map[string]time.Duration{"a": sec, "b": sec, "rare": 2 * time.Minute}
		for name, period := range periods {
			err := r.Add(Job{Name: name, Trigger: FixedRate(period), Run: func(ctx context.Context) error {
				label, _ := pprof.Label(ctx, "job")
				equal(t, "label", label, name)
				equal(t, "scheduled", ScheduledAt(ctx), time.Now())
				time.Sleep(1500 * ms)
				return nil
			}})
			equal(t, "Add", err, nil)
		}
		r.Start()
		time.Sleep(3*time.Minute - ms)
		for name, ran := range map[string]int64{"a": 90, "b": 90, "rare": 2} {
			s, _ := r.Status(name)
			equal(t, "runs of "+name, s.Ran, ran)
		}
	})
}

// A worker inherits the label of the job whose call starts it.
func TestOtherCodeHasNoJobsLabel(t *testing.T) {
	slowExclude := func(time.Time) bool { time.Sleep(hour); return true }
	slowOnSkip := func(ev Event) {
		if ev.Outcome == Skipped {
			time.Sleep(hour)
		}
	}
	for name, startWorker := range map[string]func(*rig){
		"Exclude": func(g *rig) { g.add(Job{Trigger: FixedRate(day), Exclude: slowExclude}) },
		"OnEvent": func(g *rig) { _ = g.RunNow("starter") },
	} {
		bubble(t, Config{OnEvent: slowOnSkip}, func(g *rig) {
			g.start(Job{Name: "starter", Trigger: FixedRate(day), Run: func(context.Context) error {
				startWorker(g)
				time.Sleep(ms)
				return nil
			}})
			g.until(sec)
			var dump strings.Builder
			g.must(pprof.Lookup("goroutine").WriteTo(&dump, 1))
			equal(t, name+" is waiting", strings.Contains(dump.String(), "runner.guard+"), true)
			equal(t, name+" is labelled", strings.Contains(dump.String(), `"job":"starter"`), false)
			g.until(2 * hour)
		})
	}
}

func TestHungCodeDelaysNoOtherJob(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		release := make(chan struct{})
		defer close(release)
		const n = 300
		for i := range n {
			name := strconv.Itoa(i)
			g.add(Job{Name: "run" + name, Trigger: FixedRate(sec), Run: func(context.Context) error { <-release; return nil }})
			g.add(Job{Name: "handler" + name, Trigger: FixedRate(sec), Run: explode, OnError: func(error) { <-release }})
			g.add(Job{Name: "exclude" + name, Trigger: FixedRate(sec), Exclude: func(time.Time) bool { <-release; return true }})
			g.add(Job{Name: name, Trigger: FixedRate(sec)})
		}
		g.Start()
		g.until(2 * sec)
		for i := range n {
			g.wantStarts(strconv.Itoa(i), 0, sec, 2*sec)
			g.wantStarts("run"+strconv.Itoa(i), 0)
		}
	})
}

// workersAlive counts the goroutines that are in a Runner's code.
func workersAlive(t *testing.T) int {
	var dump strings.Builder
	equal(t, "dump", pprof.Lookup("goroutine").WriteTo(&dump, 2), nil)
	return strings.Count(dump.String(), "(*batch).work(")
}

func TestIdleJobsHoldNoGoroutine(t *testing.T) {
	bubble(t, Config{OnEvent: func(Event) {}}, func(g *rig) {
		const n = 20_000
		var runs atomic.Int64
		trigger := cron("@hourly")
		for i := range n {
			g.must(g.Add(Job{Name: strconv.Itoa(i), Trigger: trigger, Run: func(context.Context) error { runs.Add(1); return nil }}))
		}
		g.start(Job{Trigger: FixedRate(day), Run: takes(2 * hour)})
		g.until(hour)
		equal(t, "workers while one job runs", workersAlive(t), 1)
		g.until(2 * hour)
		equal(t, "workers", workersAlive(t), 0)
		equal(t, "runs", runs.Load(), 2*n)
	})
}

func TestGoexitInScheduleDuringAddIsReported(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.Start()
		g.until(0)
		exits := scheduleFunc(func(t time.Time) time.Time { runtime.Goexit(); return t })
		go g.add(Job{Trigger: Cron(exits)})
		g.until(sec)
		g.wantErrors(1, "Goexit")
	})
}

func TestDelayCountsFromTheEndOfHandlers(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedDelay(sec), Run: explode, OnError: func(error) { time.Sleep(3 * sec) }})
		g.until(9 * sec)
		g.wantStarts("job", 0, 4*sec, 8*sec)
	})
}

// A stuckLog is a log on a pipe that nobody reads until release is closed.
type stuckLog struct {
	slog.Handler
	release chan struct{}
}

func (l stuckLog) Handle(context.Context, slog.Record) error { <-l.release; return nil }

func TestHungReportingPilesNothingUp(t *testing.T) {
	for name, workers := range map[string]int{"logger": 2, "OnEvent": 1 + maxReporting} {
		t.Run(name, func(t *testing.T) {
			log := captureLog(t)
			synctest.Test(t, func(t *testing.T) {
				release := make(chan struct{})
				var config Config
				if name == "OnEvent" {
					config = Config{OnEvent: func(Event) { <-release }, OnError: func(string, error) {}}
				}
				slog.SetDefault(slog.New(stuckLog{log, release}))
				r := New(config)
				defer r.Close()
				defer close(release)
				equal(t, "Add", r.Add(Job{Name: "job", Trigger: FixedRate(sec), Run: explode}), nil)
				r.Start()
				time.Sleep(2 * maxReporting * sec)
				synctest.Wait()
				equal(t, "workers", workersAlive(t), workers)
				s, _ := r.Status("job")
				equal(t, "Skipped", s.Skipped, 2*maxReporting)
			})
		})
	}
}

func TestEventsThatNoHandlerGotAreLogged(t *testing.T) {
	log := captureLog(t)
	bubble(t, Config{OnEvent: func(Event) { time.Sleep(time.Until(midnight.Add((maxReporting+7)*sec + ms))) }}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(sec)})
		g.until((maxReporting + 8) * sec)
	})
	equal(t, "log", log.lines, []string{"WARN runner: handlers were too slow to be given every event job=job events=7"})
}
