package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riverqueue/river"
)

// These tests run on synctest's clock, which starts on Saturday 1 January 2000.

// A memory is a store that logs every insert, duplicates too.
type memory struct {
	mu       sync.Mutex
	fault    func(context.Context) error
	since    map[record]time.Time
	inserted []time.Time
	errors   []string
}

var errDown = errors.New("the database is down")

func refuse(context.Context) error { return errDown }

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// do calls f with the lock, unless there is a fault.
func (m *memory) do(ctx context.Context, f func()) error {
	m.mu.Lock()
	if fault := m.fault; fault != nil {
		m.mu.Unlock()
		return fault(ctx)
	}
	defer m.mu.Unlock()
	f()
	return nil
}

func (m *memory) insert(ctx context.Context, args river.JobArgs) error {
	return m.do(ctx, func() { m.inserted = append(m.inserted, args.(report).At) })
}

func (m *memory) record(ctx context.Context, r record) (since time.Time, err error) {
	err = m.do(ctx, func() {
		key := record{Name: r.Name, Schedule: r.Schedule}
		if m.since[key].IsZero() {
			m.since[key] = r.Since
		}
		since = m.since[key]
	})
	return since, err
}

func (m *memory) setFault(fault func(context.Context) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fault = fault
}

func (m *memory) replica(t *testing.T, jobs ...Job) *Scheduler {
	t.Helper()
	s := offline(t, Config{OnError: func(job string, err error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.errors = append(m.errors, job+": "+err.Error())
	}})
	s.store = m
	for _, job := range jobs {
		must(t, s.Add(job))
	}
	return s
}

func (m *memory) want(t *testing.T, ticks ...time.Time) {
	t.Helper()
	synctest.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Equal(m.inserted, ticks) {
		t.Errorf("inserted %v\nwant %v", m.inserted, ticks)
	}
}

func (m *memory) wantReport(t *testing.T, text string) {
	t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if all := strings.Join(m.errors, "\n"); !strings.Contains(all, text) {
		t.Errorf("OnError was not told %q, but:\n%s", text, all)
	}
}

func inMemory(t *testing.T, test func(*testing.T, *memory)) {
	synctest.Test(t, func(t *testing.T) { test(t, &memory{since: map[record]time.Time{}}) })
}

func jan(day, hour, minute, second int) time.Time {
	return time.Date(2000, 1, day, hour, minute, second, 0, time.UTC)
}

func sleepUntil(t time.Time) {
	time.Sleep(time.Until(t))
	synctest.Wait()
}

func TestFirstDeploymentMissedNothing(t *testing.T) {
	inMemory(t, func(t *testing.T, m *memory) {
		job := reportJob(t, "CRON_TZ=Europe/Paris 0 9 * * *")
		for minute := range 3 { // the second and third find the first one's record
			sleepUntil(jan(1, 8, 1+minute, 0))
			start(t, m.replica(t, job))
		}
		m.want(t)
		sleepUntil(jan(2, 8, 0, 0))
		m.want(t, jan(2, 8, 0, 0), jan(2, 8, 0, 0), jan(2, 8, 0, 0))
	})
}

func TestCatchUp(t *testing.T) {
	const hourly, anchored = "CRON_TZ=UTC @hourly", "@every 90m from 1999-12-31T23:00:00Z"
	for name, test := range map[string]struct {
		before, after string // the trigger of a replica that stops at 00:10, and of the next
		window        time.Duration
		restart, want time.Time
	}{
		"nothing missed":     {hourly, hourly, 0, jan(1, 0, 59, 59), time.Time{}},
		"latest of many":     {hourly, hourly, 0, jan(1, 5, 30, 0), jan(1, 5, 0, 0)},
		"on the tick":        {hourly, hourly, 0, jan(1, 5, 0, 0), jan(1, 5, 0, 0)},
		"inside the window":  {hourly, hourly, time.Minute, jan(1, 5, 0, 59), jan(1, 5, 0, 0)},
		"outside the window": {hourly, hourly, time.Minute, jan(1, 5, 1, 0), time.Time{}},
		"weekly":             {"CRON_TZ=UTC @weekly", "CRON_TZ=UTC @weekly", 0, jan(16, 11, 0, 0), jan(16, 0, 0, 0)},
		"weekly, too late":   {"CRON_TZ=UTC @weekly", "CRON_TZ=UTC @weekly", 0, jan(16, 13, 0, 0), time.Time{}},
		"rate":               {anchored, anchored, 0, jan(1, 4, 0, 0), jan(1, 3, 30, 0)},
		"anchor respelled":   {anchored, "@every 1h30m from 2000-01-01T08:00:00+09:00", 0, jan(1, 4, 0, 0), jan(1, 3, 30, 0)},
		"schedule changed":   {hourly, "CRON_TZ=UTC 15 * * * *", 0, jan(1, 5, 30, 0), time.Time{}},
		"ended meanwhile":    {hourly, hourly + " until 2000-01-01T03:30:00Z", 0, jan(1, 5, 30, 0), jan(1, 3, 0, 0)},
		"not yet begun":      {hourly, hourly + " from 2000-01-01T05:10:00Z", 0, jan(1, 5, 30, 0), time.Time{}},
		"switched off":       {hourly, "-", 0, jan(1, 5, 30, 0), time.Time{}},
	} {
		t.Run(name, func(t *testing.T) {
			inMemory(t, func(t *testing.T, m *memory) {
				sleepUntil(jan(1, 0, 5, 0))
				stop := start(t, m.replica(t, reportJob(t, test.before)))
				sleepUntil(jan(1, 0, 10, 0))
				must(t, stop())

				sleepUntil(test.restart)
				job := reportJob(t, test.after)
				job.Window = test.window
				start(t, m.replica(t, job))
				m.want(t, slices.DeleteFunc([]time.Time{test.want}, time.Time.IsZero)...)
				if len(m.errors) > 0 {
					t.Error(m.errors)
				}
			})
		})
	}
}

func TestJobAddedDuringRunCatchesUp(t *testing.T) {
	inMemory(t, func(t *testing.T, m *memory) {
		job := reportJob(t, "CRON_TZ=UTC 30 * * * *")
		stop := start(t, m.replica(t, job))
		synctest.Wait()
		must(t, stop())
		s := m.replica(t)
		start(t, s)
		sleepUntil(jan(1, 2, 45, 0))
		must(t, s.Add(job))
		m.want(t, jan(1, 2, 30, 0))
	})
}

const secondly = "CRON_TZ=UTC * * * * * *"

// The outage is several times as long as the runner's backlog.
func TestOutageLosesNoTick(t *testing.T) {
	for name, begin := range map[string]time.Time{"from the start": jan(1, 0, 0, 0), "later": jan(1, 0, 0, 5)} {
		t.Run(name, func(t *testing.T) {
			inMemory(t, func(t *testing.T, m *memory) {
				if begin.Equal(time.Now()) {
					m.setFault(refuse)
				}
				start(t, m.replica(t, reportJob(t, secondly)))
				sleepUntil(begin)
				m.setFault(refuse)
				sleepUntil(jan(1, 0, 6, 0))
				m.setFault(nil)
				time.Sleep(longestPause)
				m.want(t, everySecond(jan(1, 0, 0, 0), time.Now())...)
				m.wantReport(t, "will retry: the database is down")
			})
		})
	}
}

func TestRetriesEndWithTheWindow(t *testing.T) {
	for name, fault := range map[string]func(context.Context) error{"refused": refuse, "hung": hang} {
		t.Run(name, func(t *testing.T) {
			inMemory(t, func(t *testing.T, m *memory) {
				job := reportJob(t, "CRON_TZ=UTC 30 * * * *")
				job.Window = 10 * time.Minute
				start(t, m.replica(t, job))
				synctest.Wait()
				m.setFault(fault)
				sleepUntil(jan(1, 0, 40, 0))
				m.setFault(nil)
				sleepUntil(jan(1, 1, 30, 0))
				m.want(t, jan(1, 1, 30, 0))
				m.wantReport(t, "report: gave up on the ticks from 2000-01-01T00:30:00Z to 2000-01-01T00:30:00Z")
			})
		})
	}
}

func TestOutageLongerThanTheWindow(t *testing.T) {
	inMemory(t, func(t *testing.T, m *memory) {
		job := reportJob(t, "CRON_TZ=UTC @hourly")
		job.Window = 150 * time.Minute
		m.setFault(refuse)
		start(t, m.replica(t, job))
		sleepUntil(jan(1, 5, 10, 0))
		m.setFault(nil)
		time.Sleep(longestPause)
		m.want(t, jan(1, 3, 0, 0), jan(1, 4, 0, 0), jan(1, 5, 0, 0))
		m.wantReport(t, "from 2000-01-01T00:00:00Z to 2000-01-01T02:00:00Z")
	})
}

func TestFaultyArgsHoldUpNoLaterTick(t *testing.T) {
	inMemory(t, func(t *testing.T, m *memory) {
		job := reportJob(t, secondly)
		job.Args = func(k Tick) river.JobArgs {
			switch k.At.Second() {
			case 2:
				panic("boom")
			case 3:
				return report{}
			}
			return report{Tick: k}
		}
		start(t, m.replica(t, job))
		sleepUntil(jan(1, 0, 0, 4))
		m.want(t, jan(1, 0, 0, 0), jan(1, 0, 0, 1), jan(1, 0, 0, 4))
		m.wantReport(t, "gave up on tick 2000-01-01T00:00:02Z: panic: boom")
		m.wantReport(t, "gave up on tick 2000-01-01T00:00:03Z")
	})
}

func TestStopDuringOutage(t *testing.T) {
	outage := func(t *testing.T, m *memory) (stop func() error) {
		stop = start(t, m.replica(t, reportJob(t, "CRON_TZ=UTC 30 * * * *")))
		synctest.Wait()
		m.setFault(refuse)
		sleepUntil(jan(1, 0, 31, 0))
		return stop
	}
	inMemory(t, func(t *testing.T, m *memory) {
		stop := outage(t, m)
		time.AfterFunc(3*time.Second, func() { m.setFault(nil) })
		must(t, stop())
		m.want(t, jan(1, 0, 30, 0))
	})
	inMemory(t, func(t *testing.T, m *memory) {
		wantError(t, outage(t, m)(), "stopped before every tick that was due could be inserted")
		m.wantReport(t, "stopped while inserting tick 2000-01-01T00:30:00Z")
	})
}

func TestRunsOnlyOnce(t *testing.T) {
	inMemory(t, func(t *testing.T, m *memory) {
		s := m.replica(t)
		must(t, start(t, s)())
		wantError(t, s.Run(t.Context()), "only once")
	})
}
