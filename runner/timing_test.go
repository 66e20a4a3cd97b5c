package runner

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"
)

func TestStartTimes(t *testing.T) {
	at := midnight.Add
	tests := []struct {
		name  string
		job   Job
		until time.Duration
		want  []time.Duration
	}{
		{"rate", Job{Trigger: FixedRate(100 * ms), Run: takes(30 * ms)}, 350 * ms, millis(0, 100, 200, 300)},
		{"delay", Job{Trigger: FixedDelay(100 * ms), Run: takes(30*ms, 250*ms, 0)}, 600 * ms, millis(0, 130, 480, 580)},
		{"rate of 1 ms", Job{Trigger: FixedRate(ms)}, 3 * ms, millis(0, 1, 2, 3)},
		{"delay of 1 ms", Job{Trigger: FixedDelay(ms), Run: takes(ms)}, 5 * ms, millis(0, 2, 4)},
		{"cron", Job{Trigger: cron("*/2 * * * * *")}, 6 * sec, millis(2000, 4000, 6000)},
		{"off", Job{Trigger: Off()}, day, nil},
		{"longest rate", Job{Trigger: FixedRate(forever)}, day, millis(0)},
		{"longest delay", Job{Trigger: FixedDelay(forever)}, day, millis(0)},
		{"longest initial delay", Job{Trigger: FixedRate(sec), InitialDelay: forever}, day, nil},
		{"year 9000", Job{Trigger: cron("@daily").From(midnight.AddDate(7000, 0, 0))}, day, nil},

		{"rate, initial delay", Job{Trigger: FixedRate(100 * ms), InitialDelay: 30 * ms}, 250 * ms, millis(30, 130, 230)},
		{"delay, initial delay", Job{Trigger: FixedDelay(100 * ms), InitialDelay: 30 * ms}, 150 * ms, millis(30, 130)},
		{"cron, initial delay", Job{Trigger: cron("*/2 * * * * *"), InitialDelay: 4 * sec}, 6 * sec, millis(4000, 6000)},

		{"anchor ahead", Job{Trigger: FixedRate(100 * ms).From(at(250 * ms))}, 400 * ms, millis(250, 350)},
		{"anchor now", Job{Trigger: FixedRate(100 * ms).From(at(0))}, 100 * ms, millis(0, 100)},
		{"anchor behind", Job{Trigger: FixedRate(14 * day).From(at(-31 * day))}, 30 * day, []time.Duration{11 * day, 25 * day}},
		{"anchor in 1600", Job{Trigger: FixedRate(7 * day).From(time.Date(1600, 1, 3, 0, 0, 0, 0, time.UTC))}, 10 * day, []time.Duration{2 * day, 9 * day}},
		{"cron from", Job{Trigger: cron("* * * * * *").From(at(3 * sec))}, 4 * sec, millis(3000, 4000)},
		{"delay from", Job{Trigger: FixedDelay(100 * ms).From(at(250 * ms))}, 400 * ms, millis(250, 350)},
		{"delay from the past", Job{Trigger: FixedDelay(100 * ms).From(at(-250 * ms))}, 100 * ms, millis(0, 100)},

		{"rate until", Job{Trigger: FixedRate(100 * ms).Until(at(200 * ms))}, sec, millis(0, 100, 200)},
		{"delay until", Job{Trigger: FixedDelay(100 * ms).Until(at(250 * ms)), Run: takes(40 * ms)}, sec, millis(0, 140)},
		{"cron until", Job{Trigger: cron("* * * * * *").Until(at(2500 * ms))}, hour, millis(1000, 2000)},
		{"until the past", Job{Trigger: FixedRate(sec).Until(at(-1))}, hour, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(tt.job)
				g.until(tt.until)
				g.wantStarts("job", tt.want...)
				g.wantFireTimes("job", tt.want...)
			})
		})
	}
}

func TestFirstRunCountsFromStartOrAdd(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Name: "before", Trigger: FixedRate(sec), InitialDelay: 10 * ms})
		g.until(500 * ms)
		g.Start()
		g.until(700 * ms)
		g.Start()
		g.add(Job{Name: "after", Trigger: FixedDelay(sec), InitialDelay: 10 * ms})
		g.until(2 * sec)
		g.wantStarts("before", millis(510, 1510)...)
		g.wantStarts("after", millis(710, 1710)...)
	})
}

func TestOnce(t *testing.T) {
	at := midnight.Add
	list := func(d ...time.Duration) []time.Duration { return d }
	for name, tt := range map[string]struct {
		job                       Job
		starts, fireTimes, missed []time.Duration
	}{
		"to come":        {Job{Trigger: Once(at(hour))}, list(hour), list(hour), nil},
		"now":            {Job{Trigger: Once(midnight)}, list(0), list(0), nil},
		"passed":         {Job{Trigger: Once(at(-day))}, list(0), list(-day), nil},
		"within grace":   {Job{Trigger: Once(at(-sec)), Grace: sec}, list(0), list(-sec), nil},
		"beyond grace":   {Job{Trigger: Once(at(-sec - 1)), Grace: sec}, nil, nil, list(-sec - 1)},
		"out of bounds":  {Job{Trigger: Once(at(-sec)).From(midnight)}, nil, nil, nil},
		"in a union":     {Job{Trigger: Union(Once(at(-sec)), cron("0 9 * * *"), Once(at(9*hour)))}, list(0, 9*hour), list(-sec, 9*hour), nil},
		"long overtaken": {Job{Trigger: Union(Once(at(-day)), cron("0 9 * * *"))}, list(9 * hour), list(9 * hour), nil},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(tt.job)
				g.until(sec)
				g.must(g.Replace(g.recorded(tt.job)))
				g.until(day)
				g.wantStarts("job", tt.starts...)
				g.wantFireTimes("job", tt.fireTimes...)
				g.wantEvents(Missed, tt.missed...)
			})
		})
	}
}

func TestOnceIsNotRepeated(t *testing.T) {
	log := captureLog(t)
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Name: "once", Trigger: Once(midnight)})
		g.start(Job{Trigger: Union(Once(midnight.Add(sec)), FixedRate(hour).From(midnight.Add(hour)))})
		g.until(2 * sec)
		g.must(errors.Join(g.Pause("job"), g.Pause("once")))
		g.until(hour)
		g.must(errors.Join(g.Resume("job"), g.Resume("once")))
		g.until(hour)
		g.wantFireTimes("job", sec, hour)
		g.wantFireTimes("once", 0)
	})
	equal(t, "log", log.lines, nil)
}

func TestOnceIsNotLost(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Name: "paused", Trigger: Once(midnight.Add(sec))})
		g.must(g.Pause("paused"))
		g.start(Job{Trigger: cron("2 * * * * *"), Run: takes(5 * sec)})
		g.until(3 * sec)
		g.must(g.Replace(g.recorded(Job{Trigger: Once(midnight.Add(sec))})))
		g.must(g.Resume("paused"))
		g.until(hour)
		g.wantStarts("paused", 3*sec)
		g.wantStarts("job", 2*sec, 7*sec)
	})
}

func TestOverlap(t *testing.T) {
	tests := []struct {
		name                       string
		overlap                    Overlap
		starts, fireTimes, skipped []time.Duration
	}{
		{"Skip", Skip, millis(0, 700, 800), millis(0, 700, 800), millis(100, 200, 300, 400, 500, 600)},
		{"Allow", Allow, millis(0, 100, 200, 300, 400, 500, 600, 700, 800), millis(0, 100, 200, 300, 400, 500, 600, 700, 800), nil},
		{"Queue", Queue, millis(0, 650, 650, 650, 650, 650, 650, 700, 800), millis(0, 100, 200, 300, 400, 500, 600, 700, 800), nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: FixedRate(100 * ms), Overlap: tt.overlap, Run: takes(650*ms, 0)})
				g.until(850 * ms)
				g.wantStarts("job", tt.starts...)
				g.wantFireTimes("job", tt.fireTimes...)
				g.wantEvents(Skipped, tt.skipped...)
				equal(t, "Skipped", g.snapshot("job").Skipped, int64(len(tt.skipped)))
			})
		})
	}
}

func TestBacklogIsBounded(t *testing.T) {
	for name, overlap := range map[string]Overlap{"Queue": Queue, "Allow, at the limit": Allow} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{MaxConcurrent: 1}, func(g *rig) {
				g.start(Job{Trigger: FixedRate(sec), Overlap: overlap, Run: takes((MaxBacklog+3)*sec+ms, 0)})
				g.until((MaxBacklog + 3) * sec)
				s := g.snapshot("job")
				equal(t, "Queued", s.Queued, MaxBacklog)
				equal(t, "reason", g.event(0).Err, errOverflow)
				g.until((MaxBacklog+3)*sec + ms)
				equal(t, "Ran", g.snapshot("job").Ran, MaxBacklog+1)
				g.wantEvents(Skipped, (MaxBacklog+1)*sec, (MaxBacklog+2)*sec, (MaxBacklog+3)*sec)
			})
		})
	}
}

func TestScheduleThatEnds(t *testing.T) {
	log := captureLog(t)
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Name: "never", Trigger: cron("0 0 5 31 2 ?")})
		g.start(Job{Trigger: cron("0 0 5 2 1 ? 2000")})
		equal(t, "state at first", g.snapshot("job").State, Idle)
		g.until(400 * day)
		g.wantStarts("job", day+5*hour)
		for _, s := range g.Jobs() {
			equal(t, "state", s.State, Ended)
			equal(t, "next", s.Next, time.Time{})
			equal(t, "log lines", log.count("no more fire times job="+s.Name), 1)
		}
		g.wantErrors(0, "")
	})
}

func TestFaultySchedule(t *testing.T) {
	tests := []struct {
		name, err string
		next      scheduleFunc
		want      []time.Duration
	}{
		{"same", "does not advance", func(t time.Time) time.Time { return t }, nil},
		{"backward", "does not advance", func(t time.Time) time.Time { return t.Add(-sec) }, nil},
		{"constant", "does not advance", func(time.Time) time.Time { return midnight.Add(sec) }, millis(1000)},
		{"panics", "panic: broken", func(time.Time) time.Time { panic("broken") }, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: Cron(tt.next)})
				g.until(hour)
				g.wantStarts("job", tt.want...)
				g.wantErrors(1, tt.err)
				s := g.snapshot("job")
				equal(t, "state", s.State, Ended)
				equal(t, "Failed", s.Failed, 1)
				if s.Last.Outcome == Failed { // in "constant", the run may end after the fault
					equal(t, "start of a fault", s.Last.Start, time.Time{})
				}
			})
		})
	}
}

func TestScheduleThatPanicsBesideAOnceDoesNotPanicAdd(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: Union(Once(midnight.Add(-hour)), Cron(scheduleFunc(func(time.Time) time.Time { panic("broken") })))})
		g.until(sec)
		g.wantErrors(1, "panic: broken")
	})
}

func TestJitter(t *testing.T) {
	tests := []struct {
		name          string
		trigger       Trigger
		jitter, bound time.Duration
	}{
		{"rate", FixedRate(sec), 300 * ms, 300 * ms},
		{"cron", cron("* * * * * *"), 300 * ms, 300 * ms},
		{"more than the gap", cron("* * * * * *"), hour, sec},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: tt.trigger, Jitter: tt.jitter, Grace: ms})
				g.until(201 * sec)
				starts, fireTimes := g.copyOf(g.starts, "job"), g.copyOf(g.fireTimes, "job")
				if len(fireTimes) < 200 {
					t.Fatalf("%d runs, want 200", len(fireTimes))
				}
				var halves [2]int
				for i, fireTime := range fireTimes {
					equal(t, "scheduled", fireTime, fireTimes[0].Truncate(sec)+time.Duration(i)*sec)
					late := starts[i] - fireTime
					if late < 0 || late >= tt.bound {
						t.Fatalf("run %d started %v late", i, late)
					}
					halves[2*late/tt.bound]++
				}
				if min(halves[0], halves[1]) < 40 { // 8 standard deviations
					t.Errorf("jitter is not spread: %v", halves)
				}
			})
		})
	}
}

func TestExclude(t *testing.T) {
	holiday := func(t time.Time) bool { return t.Day() == 2 || t.Day() == 3 }
	for name, trigger := range map[string]Trigger{"cron": cron("@daily"), "rate": FixedRate(day), "delay": FixedDelay(day)} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: trigger, InitialDelay: day, Exclude: holiday})
				equal(t, "next", g.snapshot("job").Next, midnight.Add(3*day))
				g.until(4 * day)
				g.wantStarts("job", 3*day, 4*day)
				equal(t, "Excluded", g.snapshot("job").Excluded, 2)
				g.wantEvents(Skipped)
				g.wantEvents(Missed)
			})
		})
	}
}

func TestExcludeSeesTheRunnersZone(t *testing.T) {
	tokyo := time.FixedZone("Tokyo", 9*60*60)
	for name, trigger := range map[string]Trigger{"cron": cron("0 */6 * * *"), "rate": FixedRate(hour), "delay": FixedDelay(hour)} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{Location: tokyo}, func(g *rig) {
				g.start(Job{Trigger: trigger, Exclude: func(t time.Time) bool { return t.Hour() != 12 }})
				g.until(day)
				g.wantStarts("job", 3*hour)
			})
		})
	}
}

func TestExcludeIsAskedWhenTheTimeComes(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		var open atomic.Bool
		g.start(Job{Trigger: FixedRate(sec), Exclude: func(time.Time) bool { return !open.Load() }})
		g.until(2500 * ms)
		equal(t, "state", g.snapshot("job").State, Idle)
		open.Store(true)
		g.until(4 * sec)
		g.wantStarts("job", 3*sec, 4*sec)
	})
}

func TestDaylightSavingNights(t *testing.T) {
	// In 2000 New York lost 02:00-03:00 on 2 April, and repeated 01:00-02:00 on
	// 29 October. Each case starts at local midnight.
	newYork, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	spring, autumn := time.Date(2000, 4, 2, 0, 0, 0, 0, newYork), time.Date(2000, 10, 29, 0, 0, 0, 0, newYork)
	tests := []struct {
		name    string
		night   time.Time
		trigger Trigger
		want    []string
	}{
		{"skipped time", spring, cron("30 2 * * *"), []string{"03:00 EDT"}},
		{"hourly in spring", spring, cron("30 * * * *"), []string{"00:30 EST", "01:30 EST", "03:30 EDT", "04:30 EDT"}},
		{"rate in spring", spring, FixedRate(90 * time.Minute), []string{"00:00 EST", "01:30 EST", "04:00 EDT"}},
		{"repeated time", autumn, cron("30 1 * * *"), []string{"01:30 EDT"}},
		{"hourly in autumn", autumn, cron("30 * * * *"), []string{"00:30 EDT", "01:30 EDT", "01:30 EST", "02:30 EST"}},
		{"anchored in autumn", autumn, FixedRate(2 * hour).From(autumn), []string{"00:00 EDT", "01:00 EST", "03:00 EST"}},
		{"days in spring", spring, EveryDays(2, spring.AddDate(0, 0, -2).Add(150*time.Minute)), []string{"03:00 EDT"}},
		{"weeks in autumn", autumn, EveryWeeks(1, autumn.AddDate(0, 0, -7).Add(90*time.Minute)), []string{"01:30 EDT"}},
		{"union in spring", spring, Union(cron("30 2 * * *"), cron("0 3,4 * * *")), []string{"03:00 EDT", "04:00 EDT"}},
		{"own zone", autumn, cron("CRON_TZ=UTC 30 6 * * *"), []string{"01:30 EST"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{Location: newYork}, func(g *rig) {
				g.until(tt.night.Sub(midnight))
				g.start(Job{Trigger: tt.trigger})
				g.until(tt.night.Sub(midnight) + 4*hour)
				var got []string
				for _, d := range g.copyOf(g.starts, "job") {
					got = append(got, midnight.Add(d).In(newYork).Format("15:04 MST"))
				}
				equal(t, "starts", got, tt.want)
			})
		})
	}
}

func TestFireTimeWithinInitialDelayIsOverdue(t *testing.T) {
	const nine = 9 * hour
	list := func(d ...time.Duration) []time.Duration { return d }
	for name, tt := range map[string]struct {
		job                       Job
		starts, fireTimes, missed []time.Duration
	}{
		"one":          {Job{Trigger: cron("0 9 * * *")}, list(nine + 30*sec), list(nine), nil},
		"beyond grace": {Job{Trigger: cron("0 9 * * *"), Grace: sec}, nil, nil, list(nine)},
		"several":      {Job{Trigger: FixedRate(25 * sec).From(midnight.Add(nine - 25*sec))}, list(nine + 30*sec), list(nine + 25*sec), list(nine - 25*sec)},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.until(nine - 30*sec)
				tt.job.InitialDelay = minute
				g.start(tt.job)
				g.until(nine + 40*sec)
				g.wantStarts("job", tt.starts...)
				g.wantFireTimes("job", tt.fireTimes...)
				g.wantEvents(Missed, tt.missed...)
			})
		})
	}
}

func TestCatchUpThatExcludeCutsShortIsMissed(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: cron("* * * * * *"), LastRun: midnight.Add(-day), Exclude: func(t time.Time) bool { return t.After(midnight.Add(-5 * hour)) }})
		g.until(0)
		g.wantStarts("job")
		g.wantEvents(Missed, sec-day)
	})
}

func TestRateThatWaitsFirst(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		trigger := parsed(t, "@every 1h wait first")
		g.until(1500 * ms)
		g.add(Job{Name: "held", Trigger: trigger, InitialDelay: minute})
		g.add(Job{Name: "paused", Trigger: trigger})
		g.add(Job{Name: "ends", Trigger: trigger.Until(midnight.Add(minute))})
		g.add(Job{Name: "goes on", Trigger: trigger, LastRun: midnight.Add(-10 * minute)})
		g.start(Job{Trigger: trigger})
		g.must(g.Pause("paused"))
		g.until(90 * minute)
		g.must(g.Resume("paused"))
		g.until(150 * minute)
		g.wantStarts("job", hour+sec, 2*hour+sec)
		g.wantStarts("held", 61*minute+sec, 121*minute+sec)
		g.wantStarts("paused", 2*hour+sec)
		g.wantStarts("ends")
		g.wantStarts("goes on", 50*minute, 110*minute)
	})
}

func TestDateWithNoZoneEndsInTheRunnersZone(t *testing.T) {
	bubble(t, Config{Location: time.FixedZone("Tokyo", 9*60*60)}, func(g *rig) {
		g.start(Job{Trigger: parsed(t, "@every 7h until 2000-01-01")})
		g.until(2 * day)
		g.wantStarts("job", 0, 7*hour, 14*hour)
	})
}
