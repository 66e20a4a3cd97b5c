package runner

import (
	"testing"
	"time"
)

// hourlyTriggers fire on the hour, from one hour after midnight.
func hourlyTriggers() map[string]Trigger {
	type own struct{ Schedule }
	return map[string]Trigger{
		"cron":     cron("@hourly"),
		"anchored": FixedRate(hour).From(midnight.Add(hour)),
		"union":    Union(cron("0 */2 * * *"), cron("0 1/2 * * *")),
		"own":      Cron(own{cron("@hourly")}),
	}
}

func TestReloadDoesNotDrawOutJitter(t *testing.T) {
	for name, trigger := range hourlyTriggers() {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				job := g.recorded(Job{Trigger: trigger, Jitter: 10 * time.Minute})
				g.Start()
				for at := time.Duration(0); at < 40*hour+30*time.Minute; at += 30 * sec {
					g.until(at)
					g.must(g.Replace(job))
				}
				fireTimes := g.copyOf(g.fireTimes, "job")
				equal(t, "runs", len(fireTimes), 40)
				for i, start := range g.copyOf(g.starts, "job") {
					if late := start - fireTimes[i]; late >= job.Jitter {
						t.Fatalf("the run for %v is %v late", fireTimes[i], late)
					}
				}
			})
		})
	}
}

func TestReloadDoesNotMakeUpForAPause(t *testing.T) {
	for name, trigger := range hourlyTriggers() {
		for stored, lastRun := range map[string]time.Duration{"the same LastRun": 0, "LastRun up to date": hour} {
			t.Run(name+", "+stored, func(t *testing.T) {
				bubble(t, Config{}, func(g *rig) {
					g.start(Job{Trigger: trigger, LastRun: midnight})
					g.until(hour)
					g.must(g.Pause("job"))
					g.until(3*hour + sec)
					g.must(g.Resume("job"))
					g.must(g.Replace(g.recorded(Job{Trigger: trigger, LastRun: midnight.Add(lastRun)})))
					g.until(4 * hour)
					g.wantFireTimes("job", hour, 4*hour)
					g.wantEvents(Missed)
				})
			})
		}
	}
}

func TestReloadReportsAMissOnce(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		job := Job{Trigger: EveryDays(1, midnight.Add(-hour)), LastRun: midnight.Add(-day), Grace: sec}
		g.start(job)
		g.until(sec)
		g.must(g.Replace(g.recorded(job)))
		g.until(2 * sec)
		g.wantEvents(Missed, -hour)
	})
}

func TestOnceOutlastsAPauseAsItFires(t *testing.T) {
	t.Run("waiting for its turn", func(t *testing.T) {
		bubble(t, Config{MaxConcurrent: 1}, func(g *rig) {
			g.add(Job{Name: "slow", Trigger: FixedRate(day), Run: takes(3 * sec)})
			g.start(Job{Trigger: Once(midnight.Add(sec))})
			g.until(2 * sec)
			g.must(g.Pause("job"))
			g.until(5 * sec)
			g.must(g.Resume("job"))
			g.until(hour)
			g.wantStarts("job", 5*sec)
			g.wantFireTimes("job", sec)
		})
	})
	t.Run("in Exclude", func(t *testing.T) {
		bubble(t, Config{}, func(g *rig) {
			g.start(Job{Trigger: Once(midnight.Add(sec)), Exclude: func(time.Time) bool { time.Sleep(2 * sec); return false }})
			g.until(2 * sec)
			g.must(g.Pause("job"))
			g.until(5 * sec)
			g.must(g.Resume("job"))
			g.until(hour)
			g.wantFireTimes("job", sec)
		})
	})
}

func TestResumeKeepsInitialDelay(t *testing.T) {
	for name, job := range map[string]Job{
		"once":  {Trigger: Once(midnight)},
		"rate":  {Trigger: FixedRate(day), LastRun: midnight.Add(-2 * day)},
		"delay": {Trigger: FixedDelay(day), LastRun: midnight.Add(-2 * day)},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				job.InitialDelay = hour
				g.start(job)
				g.must(g.Pause("job"))
				g.until(sec)
				g.must(g.Resume("job"))
				g.until(2 * hour)
				g.wantStarts("job", hour)
			})
		})
	}
}

func TestDelayAddedAgainWaitsOnlyForTheRun(t *testing.T) {
	for name, tt := range map[string]struct {
		job  Job
		want []time.Duration
	}{
		"skip":      {Job{}, []time.Duration{0, 3 * sec, hour + 3*sec}},
		"allow":     {Job{Overlap: Allow}, []time.Duration{0, sec, hour + sec}},
		"held back": {Job{InitialDelay: 9 * sec}, []time.Duration{0, 10 * sec, hour + 10*sec}},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: FixedDelay(hour), Run: takes(3 * sec)})
				g.until(sec)
				g.must(g.Remove("job"))
				tt.job.Trigger = FixedDelay(hour)
				g.add(tt.job)
				g.until(2 * hour)
				g.wantStarts("job", tt.want...)
			})
		})
	}
}

func TestOnceInAUnionRunsLate(t *testing.T) {
	trigger := Union(Once(midnight.Add(90*time.Minute)), cron("@hourly"))
	const late = 150 * time.Minute
	t.Run("after a run", func(t *testing.T) {
		bubble(t, Config{}, func(g *rig) {
			g.start(Job{Trigger: trigger, Run: takes(40*time.Minute, 0)})
			g.until(late)
			g.wantStarts("job", hour, 100*time.Minute, 2*hour)
		})
	})
	t.Run("after a pause", func(t *testing.T) {
		bubble(t, Config{}, func(g *rig) {
			g.start(Job{Trigger: trigger})
			for _, at := range []time.Duration{late, late + hour} {
				g.must(g.Pause("job"))
				g.until(at)
				g.must(g.Resume("job"))
				g.until(at + sec)
			}
			g.wantStarts("job", late)
		})
	})
	t.Run("after InitialDelay", func(t *testing.T) {
		bubble(t, Config{}, func(g *rig) {
			g.start(Job{Trigger: trigger, InitialDelay: late})
			g.until(3 * hour)
			g.wantStarts("job", late, 3*hour)
		})
	})
}

func TestChangedTriggerCountsFromNow(t *testing.T) {
	for name, lastRun := range map[string]time.Duration{"the same LastRun": -15 * hour, "LastRun up to date": 9 * hour} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: cron("0 9 * * *"), LastRun: midnight.Add(-15 * hour)})
				g.until(15 * hour)
				g.must(g.Replace(g.recorded(Job{Trigger: cron("0 10 * * *"), LastRun: midnight.Add(lastRun)})))
				g.until(2 * day)
				g.wantStarts("job", 9*hour, day+10*hour)
				g.wantEvents(Missed)
			})
		})
	}
}

func TestOnceThatHasRunStaysDoneInAnotherUnion(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		once := Once(midnight.Add(hour))
		g.start(Job{Trigger: once})
		g.until(2 * hour)
		g.must(g.Replace(g.recorded(Job{Trigger: Union(once, cron("0 5 * * *"))})))
		g.until(day)
		g.wantStarts("job", hour, 5*hour)
	})
}

// The bounds change at 250 minutes.
func TestChangeOfBoundsKeepsTheGrid(t *testing.T) {
	at := midnight.Add
	list := func(d ...time.Duration) []time.Duration { return d }
	rate, delay, even := FixedRate(2*hour), FixedDelay(2*hour), cron("0 */2 * * *")
	for name, tt := range map[string]struct {
		before, after Trigger
		want          []time.Duration
	}{
		"rate, later end":     {rate.Until(at(5 * hour)), rate.Until(at(7 * hour)), list(0, 2*hour, 4*hour, 6*hour)},
		"rate, no end":        {rate.Until(at(5 * hour)), rate, list(0, 2*hour, 4*hour, 6*hour, 8*hour)},
		"rate, earlier end":   {rate, rate.Until(at(5 * hour)), list(0, 2*hour, 4*hour)},
		"rate that had ended": {rate.Until(at(hour)), rate, list(0, 6*hour, 8*hour)},
		"delay, later end":    {delay.Until(at(5 * hour)), delay.Until(at(7 * hour)), list(0, 2*hour, 4*hour, 6*hour)},
		"delay, new start":    {delay, delay.From(at(hour)), list(0, 2*hour, 4*hour, 6*hour, 8*hour)},
		"cron that had ended": {even.Until(at(3 * hour)), even, list(2*hour, 6*hour, 8*hour)},
		"cron, earlier start": {even.From(at(day)), even.From(at(hour)), list(6*hour, 8*hour)},
		"once that has run":   {Once(at(hour)), Once(at(hour)).Until(at(day)), list(hour)},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: tt.before})
				g.until(250 * minute)
				g.must(g.Replace(g.recorded(Job{Trigger: tt.after})))
				g.until(9 * hour)
				g.wantStarts("job", tt.want...)
				g.wantEvents(Missed)
			})
		})
	}
}
