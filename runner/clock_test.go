package runner

import (
	"context"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

func TestForwardStep(t *testing.T) {
	steppable(t, func(g *rig) {
		g.add(Job{Name: "cron", Trigger: cron("@hourly")})
		g.add(Job{Name: "anchored", Trigger: FixedRate(hour).From(midnight.Add(10 * time.Minute))})
		g.add(Job{Name: "rate", Trigger: FixedRate(time.Minute)})
		g.add(Job{Name: "delay", Trigger: FixedDelay(time.Minute)})
		g.Start()
		g.until(10500 * ms)
		step := 5*hour + 59*time.Minute
		g.wallStep.Store(int64(step))
		g.until(90 * sec)

		g.wantStarts("cron", 11*sec, 60*sec)
		g.wantFireTimes("cron", 5*hour, 6*hour)
		g.wantStarts("anchored", 11*sec)
		g.wantFireTimes("anchored", 5*hour+10*time.Minute)
		g.wantEvents(Missed, 10*time.Minute, hour)
		for _, name := range []string{"rate", "delay"} {
			g.wantStarts(name, 0, 60*sec)
			g.wantFireTimes(name, 0, step+60*sec)
		}
	})
}

// On some systems the monotonic clock goes on during a suspend, and on all of
// them while the process is stopped.
func TestSuspendIsNoBurst(t *testing.T) {
	for _, overlap := range []Overlap{Skip, Allow, Queue} {
		steppable(t, func(g *rig) {
			g.add(Job{Name: "cron", Trigger: cron("*/10 * * * * *"), Overlap: overlap})
			g.add(Job{Name: "rate", Trigger: FixedRate(10 * sec), Overlap: overlap})
			g.add(Job{Name: "delay", Trigger: FixedDelay(10 * sec), Overlap: overlap})
			g.Start()
			g.until(1500 * ms)
			g.wallStep.Store(int64(hour + 3*sec))
			g.jump(hour + 3*sec)
			g.until(12 * sec)
			g.wantStarts("cron", 1500*ms, 7*sec)
			g.wantStarts("rate", 0, 1500*ms, 7*sec)
			g.wantFireTimes("rate", 0, hour, hour+10*sec)
			g.wantStarts("delay", 0, 1500*ms, 11500*ms)
		})
	}
}

func TestLateTimerLosesNoFireTime(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(ms), Overlap: Queue})
		g.until(0)
		g.jump(3 * ms)
		g.until(ms)
		equal(t, "Ran", g.snapshot("job").Ran, 5)
		g.wantEvents(Missed)
	})
}

func TestQuickJobRunsBetweenFireTimesThatAreDueTogether(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(ms)})
		g.until(0)
		g.monoStep.Add(int64(3 * ms))
		g.mu.Lock()
		defer g.mu.Unlock()
		g.fireRound(&g.agendas[timing.Mono])
		e := g.jobs["job"]
		equal(t, "runs and skips", []int{len(e.runs), int(e.needRare().skipped)}, []int{1, 0})
	})
}

// The clock moves on whenever it is read, as it does for a Runner that cannot keep up.
func TestQuickJobsThatAreAlwaysDueAreNotSkipped(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that a run that has begun also ends
	for name, exclude := range map[string]func(time.Time) bool{"plain": nil, "with Exclude": func(time.Time) bool { return false }} {
		synctest.Test(t, func(t *testing.T) {
			const jobs, runs = 3 * batchSize, 30 * batchSize
			var lag, ran atomic.Int64
			r := newRunner(Config{}, func() timing.Reading {
				if ran.Load() < runs {
					lag.Add(int64(ms / 2))
				}
				now := time.Now().Add(time.Duration(lag.Load()))
				return timing.Reading{Wall: now, Mono: now}
			})
			defer r.Close()
			for i := range jobs {
				job := Job{Name: strconv.Itoa(i), Trigger: FixedRate(ms), Exclude: exclude, Run: func(context.Context) error { ran.Add(1); return nil }}
				equal(t, "Add", r.Add(job), nil)
			}
			r.Start()
			time.Sleep(10 * ms)
			var skipped int64
			for _, s := range r.Jobs() {
				skipped += s.Skipped
			}
			if ran.Load() < runs || skipped > runs/100 { // the runtime may preempt a few runs
				t.Errorf("%s: %d ran, and %d were skipped", name, ran.Load(), skipped)
			}
		})
	}
}

func TestEndlessWorkStarvesNoJobThatIsDue(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		var left atomic.Int64
		left.Store(3 * batchSize)
		for i := range 3 * batchSize {
			g.start(Job{Name: strconv.Itoa(i), Trigger: FixedRate(day), InitialDelay: hour, Run: func(context.Context) error { left.Add(-1); return nil }})
		}
		const patience = 1000 * batchSize
		turns := 0
		var again func()
		again = func() {
			turns++
			if turns < patience && left.Load() > 0 {
				g.mu.Post(func() { g.mu.Go(again) })
			}
		}
		g.monoStep.Store(int64(hour))
		g.mu.Post(func() { g.mu.Go(again) })
		g.mu.Post(func() { g.fireRound(&g.agendas[timing.Mono]) })
		g.until(0)
		g.wantStarts("0", 0)
		equal(t, "fired before the work ran out", turns < patience, true)
	})
}

func TestGrace(t *testing.T) {
	tests := []struct {
		name              string
		step              time.Duration
		fireTimes, missed []time.Duration
	}{
		{"within", hour + 59*sec, []time.Duration{hour}, nil},
		{"beyond", hour + 60*sec, nil, []time.Duration{hour}},
		{"latest within", 3 * hour, []time.Duration{3 * hour}, []time.Duration{hour}},
		{"latest beyond", 3*hour + 5*time.Minute, nil, []time.Duration{hour}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			steppable(t, func(g *rig) {
				g.start(Job{Trigger: cron("@hourly"), Grace: time.Minute})
				g.until(0) // so that it is the poll, a second on, that finds the step
				g.wallStep.Store(int64(tt.step))
				g.until(sec)
				g.wantFireTimes("job", tt.fireTimes...)
				g.wantEvents(Missed, tt.missed...)
				equal(t, "next", g.snapshot("job").Next, midnight.Add(tt.step.Truncate(hour)+hour))
			})
		})
	}
}

func TestBackwardStepWithJobCenturiesAway(t *testing.T) {
	steppable(t, func(g *rig) {
		g.start(Job{Trigger: cron("@daily").From(midnight.AddDate(7000, 0, 0))})
		g.wallStep.Store(int64(-day))
		g.until(2 * sec)
		g.wantStarts("job")
	})
}

func TestEarlyWake(t *testing.T) {
	steppable(t, func(g *rig) {
		g.add(Job{Name: "rate", Trigger: FixedRate(sec)})
		g.start(Job{Trigger: cron("* * * * * *")})
		g.until(500 * ms)
		g.wallStep.Store(-1)
		g.monoStep.Store(-2)
		g.until(2500 * ms)
		g.wantStarts("job", sec+1, 2*sec+1)
		g.wantStarts("rate", 0, sec+2, 2*sec+2)
	})
}

func TestAnchoredGridStaysOnTheWallClock(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		anchor := 7*hour + 123
		g.start(Job{Trigger: FixedRate(day).From(midnight.Add(anchor)), Jitter: hour})
		var want []time.Duration
		for d := range time.Duration(200) {
			g.wallStep.Add(int64(37 * ms))
			g.until((d + 1) * day)
			want = append(want, anchor+d*day)
		}
		g.wantFireTimes("job", want...)
	})
}

func TestLastRun(t *testing.T) {
	at := midnight.Add
	weekend := func(t time.Time) bool { return t.Weekday() == time.Saturday || t.Weekday() == time.Sunday }
	list := func(d ...time.Duration) []time.Duration { return d }
	nine := cron("0 9 * * *")
	tests := []struct {
		name                      string
		job                       Job
		starts, fireTimes, missed []time.Duration
	}{
		{"nothing missed", Job{Trigger: nine, LastRun: at(-15 * hour)}, list(9 * hour), list(9 * hour), nil},
		{"one missed", Job{Trigger: nine, LastRun: at(-39 * hour)}, list(0, 9*hour), list(-15*hour, 9*hour), nil},
		{"many missed", Job{Trigger: nine, LastRun: at(-10 * day)}, list(0, 9*hour), list(-15*hour, 9*hour), list(-10*day + 9*hour)},
		{"in another zone", Job{Trigger: nine, LastRun: at(-39 * hour).In(time.FixedZone("", 7200))}, list(0, 9*hour), list(-15*hour, 9*hour), nil},
		{"3 hours ahead", Job{Trigger: cron("0 1,3,4 * * *"), LastRun: at(3 * hour)}, list(4 * hour), list(4 * hour), nil},
		{"further ahead", Job{Trigger: cron("0 1,3 * * *"), LastRun: at(3*hour + sec)}, list(hour, 3*hour), list(hour, 3*hour), nil},
		{"cadence, an hour ahead", Job{Trigger: cron("*/30 0 * * *"), LastRun: at(hour)}, list(hour / 2), list(hour / 2), nil},
		{"cadence, seconds ahead", Job{Trigger: cron("30 */30 0 * * *"), LastRun: at(30 * sec)}, list(hour/2 + 30*sec), list(hour/2 + 30*sec), nil},
		{"once, done", Job{Trigger: Once(at(-hour)), LastRun: at(-hour)}, nil, nil, nil},
		{"once, done by a wrong clock", Job{Trigger: Once(at(-hour)), LastRun: at(day)}, nil, nil, nil},
		{"once, not done", Job{Trigger: Once(at(-hour)), LastRun: at(-2 * hour)}, list(0), list(-hour), nil},
		{"beyond grace", Job{Trigger: nine, LastRun: at(-39 * hour), Grace: hour}, list(9 * hour), list(9 * hour), list(-15 * hour)},
		{"initial delay", Job{Trigger: nine, LastRun: at(-39 * hour), InitialDelay: hour}, list(hour, 9*hour), list(-15*hour, 9*hour), nil},
		{"latest is excluded", Job{Trigger: cron("@daily"), LastRun: at(-2 * day), Exclude: weekend}, list(0), list(-day), nil},
		{"first is excluded", Job{Trigger: nine, LastRun: at(-7 * day), Exclude: weekend}, list(0), list(-15 * hour), list(-5*day + 9*hour)},
		{"ended meanwhile", Job{Trigger: nine.Until(at(-day)), LastRun: at(-63 * hour)}, list(0), list(-39 * hour), nil},
		{"anchored", Job{Trigger: FixedRate(8 * hour).From(at(-25 * hour)), LastRun: at(-17 * hour)}, list(0, 7*hour), list(-hour, 7*hour), list(-9 * hour)},
		{"before the anchor", Job{Trigger: FixedRate(8 * hour).From(at(-hour)), LastRun: at(-day)}, list(0, 7*hour), list(-hour, 7*hour), nil},
		{"rate, not due", Job{Trigger: FixedRate(8 * hour), LastRun: at(-hour)}, list(7 * hour), list(7 * hour), nil},
		{"rate, overdue", Job{Trigger: FixedRate(8 * hour), LastRun: at(-9 * hour)}, list(0, 7*hour), list(-hour, 7*hour), nil},
		{"rate, in the future", Job{Trigger: FixedRate(8 * hour), LastRun: at(day)}, list(8 * hour), list(8 * hour), nil},
		{"delay, not due", Job{Trigger: FixedDelay(8 * hour), LastRun: at(-hour)}, list(7 * hour), list(7 * hour), nil},
		{"delay, overdue", Job{Trigger: FixedDelay(8 * hour), LastRun: at(-day)}, list(0, 8*hour), list(0, 8*hour), nil},
		{"delay, beyond grace", Job{Trigger: FixedDelay(8 * hour), LastRun: at(-day), Grace: hour}, list(8 * hour), list(8 * hour), list(-16 * hour)},
		{"delay, ended meanwhile", Job{Trigger: FixedDelay(8 * hour).Until(at(-hour)), LastRun: at(-day)}, nil, nil, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(tt.job)
				g.until(10 * hour)
				g.wantStarts("job", tt.starts...)
				g.wantFireTimes("job", tt.fireTimes...)
				g.wantEvents(Missed, tt.missed...)
			})
		})
	}
}

func TestCatchUpAfterLongGapIsCheap(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		calls, everySecond := 0, cron("* * * * * *").Schedule()
		counted := scheduleFunc(func(t time.Time) time.Time {
			calls++
			return everySecond.Next(t)
		})
		g.until(500 * ms)
		g.start(Job{Trigger: Cron(counted), LastRun: midnight.AddDate(-20, 0, 0)})
		g.until(500 * ms)
		g.wantFireTimes("job", 0)
		if calls > 70 {
			t.Errorf("%d calls of Next, want two for each bit of the gap", calls)
		}
	})
}

// A bubble's times have no monotonic part, so this is checked outside one.
func TestSystemClock(t *testing.T) {
	now := timing.Now()
	monotonic := func(t time.Time) bool { return strings.Contains(t.String(), " m=") }
	equal(t, "wall time has a monotonic part", monotonic(now.On(timing.Wall)), false)
	equal(t, "monotonic time has one", monotonic(now.On(timing.Mono)), true)
	equal(t, "poll", pollInterval(), sec)
}

func TestGraceForgivesALateTimer(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(sec), Grace: time.Microsecond})
		g.until(0)
		g.monoStep.Add(int64(timing.Slack))
		g.until(sec)
		g.monoStep.Add(int64(timing.Slack + 1))
		g.until(2 * sec)
		equal(t, "Ran", g.snapshot("job").Ran, 2)
		equal(t, "Missed", g.snapshot("job").Missed, 1)
	})
}

func TestBoundsHoldAcrossAStep(t *testing.T) {
	for _, trigger := range []Trigger{FixedRate(hour), FixedDelay(hour)} {
		bubble(t, Config{}, func(g *rig) {
			g.start(Job{Trigger: trigger.Until(midnight.Add(5 * hour))})
			g.until(sec)
			g.wallStep.Store(int64(day)) // also a suspend, where the monotonic clock stops
			g.until(3 * hour)
			g.wantStarts("job", 0)
			equal(t, "state", g.snapshot("job").State, Ended)
		})
	}
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedDelay(day).From(midnight.Add(hour))})
		g.wallStep.Store(int64(-hour))
		g.until(3 * hour)
		g.wantStarts("job", 2*hour)
		g.wantFireTimes("job", hour)
	})
}
