package runner

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

const (
	ms   = time.Millisecond
	sec  = time.Second
	hour = time.Hour
	day  = 24 * hour
)

// midnight is when every synctest bubble begins: a Saturday.
var midnight = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// A rig is a Runner in a bubble, with clocks that a test can step and a record
// of what happened. Times in it are measured from midnight.
type rig struct {
	*Runner
	t                  *testing.T
	wallStep, monoStep atomic.Int64

	logMu     sync.Mutex
	starts    map[string][]time.Duration // on the bubble's clock, which never steps
	fireTimes map[string][]time.Duration // from ScheduledAt
	events    []Event
	errs      []error
}

// bubble runs f on a rig that has not started. Config.Location defaults to UTC.
func bubble(t *testing.T, config Config, f func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, config)
		defer func() { g.Close(); <-g.done }()
		f(g)
	})
}

func newRig(t *testing.T, config Config) *rig {
	g := &rig{t: t, starts: map[string][]time.Duration{}, fireTimes: map[string][]time.Duration{}}
	if config.Location == nil {
		config.Location = time.UTC
	}
	if config.OnEvent == nil {
		config.OnEvent = func(ev Event) { g.locked(func() { g.events = append(g.events, ev) }) }
	}
	if config.OnError == nil {
		config.OnError = func(_ string, err error) { g.locked(func() { g.errs = append(g.errs, err) }) }
	}
	g.Runner = newRunner(config, func() timing.Reading {
		now := time.Now()
		return timing.Reading{Wall: now.Add(time.Duration(g.wallStep.Load())), Mono: now.Add(time.Duration(g.monoStep.Load()))}
	})
	return g
}

// steppable is bubble with the wall clock polled as it is outside tests.
func steppable(t *testing.T, f func(*rig)) {
	t.Helper()
	poll := pollInterval()
	bubble(t, Config{}, func(g *rig) {
		g.poll = poll
		f(g)
	})
}

func (g *rig) locked(f func()) {
	g.logMu.Lock()
	defer g.logMu.Unlock()
	f()
}

// recorded returns j with its starts recorded, named "job" by default.
func (g *rig) recorded(j Job) Job {
	if j.Name == "" {
		j.Name = "job"
	}
	run := j.Run
	j.Run = func(ctx context.Context) error {
		g.locked(func() {
			g.starts[j.Name] = append(g.starts[j.Name], time.Since(midnight))
			g.fireTimes[j.Name] = append(g.fireTimes[j.Name], ScheduledAt(ctx).Sub(midnight))
		})
		if run == nil {
			return nil
		}
		return run(ctx)
	}
	return j
}

func (g *rig) add(j Job) { g.t.Helper(); g.must(g.Add(g.recorded(j))) }

func (g *rig) start(j Job) { g.t.Helper(); g.add(j); g.Start() }

func (g *rig) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// until lets time pass up to d after midnight, and everything due by then run.
func (g *rig) until(d time.Duration) {
	time.Sleep(time.Until(midnight.Add(d)))
	synctest.Wait()
}

// jump moves the monotonic clock forward. Real timers count on that clock, so
// the bubble's are brought forward to match.
func (g *rig) jump(d time.Duration) {
	g.monoStep.Add(int64(d))
	g.mu.Lock()
	defer g.mu.Unlock()
	for i := range g.agendas {
		g.setTimer(&g.agendas[i])
	}
}

func (g *rig) snapshot(name string) Status {
	g.t.Helper()
	s, ok := g.Status(name)
	if !ok {
		g.t.Fatalf("no job %q", name)
	}
	return s
}

func (g *rig) wantStarts(name string, want ...time.Duration) {
	g.t.Helper()
	equal(g.t, "starts of "+name, g.copyOf(g.starts, name), want)
}

func (g *rig) wantFireTimes(name string, want ...time.Duration) {
	g.t.Helper()
	equal(g.t, "scheduled times of "+name, g.copyOf(g.fireTimes, name), want)
}

func (g *rig) copyOf(m map[string][]time.Duration, name string) (list []time.Duration) {
	g.locked(func() { list = slices.Clone(m[name]) })
	return list
}

func (g *rig) event(i int) (ev Event) {
	g.locked(func() { ev = g.events[i] })
	return ev
}

// wantEvents checks the scheduled times, in any order, of one outcome's events.
func (g *rig) wantEvents(o Outcome, want ...time.Duration) {
	g.t.Helper()
	var got []time.Duration
	g.locked(func() {
		for _, ev := range g.events {
			if ev.Outcome == o {
				got = append(got, ev.Scheduled.Sub(midnight))
			}
		}
	})
	slices.Sort(got)
	equal(g.t, o.String()+" events", got, want)
}

// wantErrors checks that Config.OnError got n errors, each containing text.
func (g *rig) wantErrors(n int, text string) {
	g.t.Helper()
	var errs []error
	g.locked(func() { errs = slices.Clone(g.errs) })
	equal(g.t, "number of errors", len(errs), n)
	for _, err := range errs {
		wantError(g.t, err, text)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateErrors()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("error = %v, want one with %q", err, text)
	}
}

func cron(text string) Trigger { return Cron(cronexpr.MustParse(text)) }

func nothing(context.Context) error { return nil }

// takes returns a job function whose runs last the given times, and the last of
// them from then on, unless cancelled.
func takes(times ...time.Duration) func(context.Context) error {
	var runs atomic.Int64
	return func(ctx context.Context) error {
		d := times[min(int(runs.Add(1)), len(times))-1]
		if d == 0 {
			return nil
		}
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func millis(list ...time.Duration) []time.Duration {
	for i := range list {
		list[i] *= ms
	}
	return list
}

type scheduleFunc func(time.Time) time.Time

func (f scheduleFunc) Next(t time.Time) time.Time { return f(t) }

// A logBook is a slog.Handler that keeps one line for each record.
type logBook struct {
	slog.Handler
	mu    sync.Mutex
	lines []string
}

func captureLog(t *testing.T) *logBook {
	b := &logBook{Handler: slog.DiscardHandler}
	old := slog.Default()
	slog.SetDefault(slog.New(b))
	t.Cleanup(func() { slog.SetDefault(old) })
	return b
}

func (*logBook) Enabled(context.Context, slog.Level) bool { return true }

func (b *logBook) Handle(_ context.Context, rec slog.Record) error {
	line := fmt.Sprint(rec.Level, " ", rec.Message)
	rec.Attrs(func(a slog.Attr) bool {
		line += " " + a.String()
		return true
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines = append(b.lines, line)
	return nil
}

func (b *logBook) count(text string) (n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, line := range b.lines {
		if strings.Contains(line, text) {
			n++
		}
	}
	return n
}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}
