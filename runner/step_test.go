package runner

import (
	"errors"
	"slices"
	"testing"
	"time"
)

const minute = time.Minute

// steppableSlowly is steppable with a slower poll, so that hours pass quickly.
func steppableSlowly(t *testing.T, f func(*rig)) {
	t.Helper()
	bubble(t, Config{}, func(g *rig) {
		g.poll = 7 * sec
		f(g)
	})
}

type cadence struct{ Schedule }

func (cadence) IsCadence() bool { return true }

// At 00:55 the clock is set back. Each row lists the fire times of the next 130 minutes.
func TestClockSetBack(t *testing.T) {
	minutes := func(list ...time.Duration) []time.Duration {
		for i := range list {
			list[i] *= minute
		}
		return list
	}
	hourly, timesOfDay := cron("50 * * * *"), cron("50 0,1,21,23 * * *")
	tests := []struct {
		name    string
		trigger Trigger
		back    time.Duration
		want    []time.Duration
	}{
		{"cadence", hourly, hour, minutes(50, 110)},
		{"own cadence", Cron(cadence{hourly}), hour, minutes(50, 110)},
		{"hourly rate", FixedRate(hour).From(midnight.Add(-day + 50*minute)), hour, minutes(50, 110)},
		{"slower rate", FixedRate(70 * minute).From(midnight.Add(50 * minute)), hour, minutes(120)},
		{"time of day", timesOfDay, hour, minutes(110)},
		{"own schedule", Cron(scheduleFunc(hourly.Next)), hour, minutes(110)},
		{"once", Once(midnight.Add(50 * minute)), hour, nil},
		{"days", EveryDays(1, midnight.Add(50*minute)), hour, nil},
		{"union", Union(timesOfDay, cron("20 * * * *")), hour, minutes(20, 80, 110)},
		{"time of day that has not run", cron("0 0 * * *"), hour, minutes(0)},
		{"three hours", timesOfDay, 3 * hour, nil},
		{"correction", timesOfDay, 3*hour + 20*minute, minutes(-130)},
		{"correction by a year", timesOfDay, 365 * day, []time.Duration{-365*day + 110*minute}},
		{"correction to before the end", hourly.Until(midnight.Add(hour)), day, []time.Duration{-day + 110*minute, -day + 170*minute}},
	}
	for how, meddle := range map[string]func(*rig, Job){
		"left alone": func(*rig, Job) {},
		"replaced":   func(g *rig, job Job) { g.must(g.Replace(g.recorded(job))) },
		"resumed":    func(g *rig, _ Job) { g.must(errors.Join(g.Pause("job"), g.Resume("job"))) },
	} {
		for _, tt := range tests {
			t.Run(tt.name+", "+how, func(t *testing.T) {
				log := captureLog(t)
				steppableSlowly(t, func(g *rig) {
					g.until(sec)
					job := Job{Trigger: tt.trigger}
					g.add(Job{Name: "rate", Trigger: FixedRate(hour)})
					g.start(job)
					g.until(55 * minute)
					want := slices.Concat(g.copyOf(g.fireTimes, "job"), tt.want)
					g.wallStep.Store(int64(-tt.back))
					for at := 55 * minute; at <= 185*minute; at += 13 * minute {
						g.until(at)
						meddle(g, job)
					}
					g.wantFireTimes("job", want...)
					g.wantStarts("rate", sec, hour+sec, 2*hour+sec, 3*hour+sec)
				})
				equal(t, "log", log.count("WARN runner: the clock has stepped"), 1)
			})
		}
	}
}

func TestSmallStepRepeatsNothing(t *testing.T) {
	for back, want := range map[time.Duration][]time.Duration{
		59 * sec: {20 * sec, 40 * sec},
		60 * sec: {20 * sec, -20 * sec, 0, 20 * sec, 40 * sec},
	} {
		steppable(t, func(g *rig) {
			job := Job{Trigger: Union(cron("*/20 * * * * *"))}
			g.start(job)
			g.until(25 * sec)
			g.wallStep.Store(int64(-back))
			g.until(30 * sec)
			g.must(g.Replace(g.recorded(job)))
			g.until(105 * sec)
			g.wantFireTimes("job", want...)
		})
	}
}

func TestStepsAddUp(t *testing.T) {
	for pause, want := range map[time.Duration][]time.Duration{
		10 * minute: {minute, minute}, // nearly four hours behind: a correction
		90 * minute: {minute},
	} {
		steppableSlowly(t, func(g *rig) {
			g.start(Job{Trigger: cron("1 0 * * *")})
			g.until(2 * minute)
			g.wallStep.Add(int64(-2 * hour))
			g.until(2*minute + pause)
			g.wallStep.Add(int64(-2 * hour))
			g.until(5 * hour)
			g.wantFireTimes("job", want...)
		})
	}
}

func TestCorrectionDoesNotCountTowardsTheNextStep(t *testing.T) {
	steppableSlowly(t, func(g *rig) {
		g.start(Job{Trigger: cron("1 0 * * *")})
		g.wallStep.Add(int64(-day))
		g.until(2 * minute)
		g.wallStep.Add(int64(-hour))
		g.until(2 * hour)
		g.wantFireTimes("job", minute-day)
	})
}

func TestStepWhileAFireIsPlanned(t *testing.T) {
	steppable(t, func(g *rig) {
		g.start(Job{Trigger: cron("* * * * *"), Exclude: func(time.Time) bool {
			time.Sleep(time.Until(midnight.Add(70 * sec)))
			return false
		}})
		g.until(61 * sec)
		g.wallStep.Store(int64(-day))
		g.until(3 * minute)
		g.wantFireTimes("job", 2*minute-day, 3*minute-day)
	})
}

func TestClockThatWasAYearAhead(t *testing.T) {
	steppableSlowly(t, func(g *rig) {
		g.wallStep.Store(int64(366 * day))
		g.add(Job{Name: "held", Trigger: cron("@hourly"), InitialDelay: 90 * minute})
		g.add(Job{Name: "ended", Trigger: FixedRate(day).Until(midnight.Add(9 * day))})
		g.add(Job{Name: "replaced", Trigger: FixedRate(day)})
		g.start(Job{Trigger: cron("@hourly")})
		g.until(69 * sec)
		g.wallStep.Store(0)
		g.until(2 * minute)
		equal(t, "next", g.snapshot("job").Next, midnight.Add(hour))
		g.must(g.Replace(g.recorded(Job{Name: "replaced", Trigger: cron("0 2 * * *")})))
		g.until(2 * hour)
		g.wantStarts("job", hour, 2*hour)
		g.wantStarts("held", 90*minute, 2*hour)
		g.wantStarts("ended", 70*sec)
		g.wantStarts("replaced", 0, 2*hour)
	})
}

func TestLastRunInTheFutureIsLoggedOnce(t *testing.T) {
	log := captureLog(t)
	bubble(t, Config{}, func(g *rig) {
		for _, name := range []string{"a", "b"} {
			g.start(Job{Name: name, Trigger: cron("@hourly"), LastRun: midnight.Add(day)})
		}
		g.until(0)
	})
	equal(t, "log", log.count("the last run is in the future"), 1)
}

func TestSmallStepsAddUp(t *testing.T) {
	steppable(t, func(g *rig) {
		g.start(Job{Trigger: cron("*/5 * * * * *")})
		g.until(5500 * ms)
		g.wallStep.Add(int64(-40 * sec))
		g.until(7500 * ms)
		g.wallStep.Add(int64(-40 * sec))
		g.until(20 * sec)
		g.wantStarts("job", 5*sec, 10*sec, 15*sec, 20*sec)
	})
}

func TestOnRewind(t *testing.T) {
	for name, tt := range map[string]struct {
		trigger Trigger
		by      time.Duration
		called  bool
	}{
		"small step":  {cron("@hourly"), 30 * sec, false},
		"cadence":     {cron("@hourly"), hour, true},
		"time of day": {cron("@daily"), hour, false},
		"correction":  {cron("@daily"), day, true},
	} {
		for _, how := range []string{"a step", "LastRun"} {
			t.Run(name+", "+how, func(t *testing.T) {
				steppable(t, func(g *rig) {
					var got, want []time.Time
					job := Job{Trigger: tt.trigger, OnRewind: func(now time.Time) { got = append(got, now) }}
					now := midnight
					if how == "LastRun" {
						job.LastRun = midnight.Add(tt.by)
					}
					g.start(job)
					if how == "a step" {
						g.wallStep.Store(int64(-tt.by))
						now = midnight.Add(sec - tt.by)
					}
					g.until(5 * sec)
					if tt.called {
						want = append(want, now)
					}
					equal(t, "calls", got, want)
				})
			})
		}
	}
}
