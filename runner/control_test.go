package runner

import (
	"context"
	"errors"
	"math"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

func TestAddRefusesBadJobs(t *testing.T) {
	good := FixedRate(sec)
	for text, job := range map[string]Job{
		"no Name":                  {Trigger: good, Run: nothing},
		"no Run":                   {Name: "a", Trigger: good},
		"no Trigger":               {Name: "a", Run: nothing},
		"nil Schedule":             {Name: "a", Trigger: Cron(nil), Run: nothing},
		"must be positive, not 0s": {Name: "a", Trigger: FixedRate(0), Run: nothing},
		"must be positive, not -1": {Name: "a", Trigger: FixedDelay(-sec), Run: nothing},
		"ends before it starts":    {Name: "a", Trigger: good.From(midnight).Until(midnight.Add(-1)), Run: nothing},
		"no time for Once":         {Name: "a", Trigger: Once(time.Time{}), Run: nothing},
		"no anchor":                {Name: "a", Trigger: EveryDays(1, time.Time{}), Run: nothing},
		"period must be positive":  {Name: "a", Trigger: EveryWeeks(-1, midnight), Run: nothing},
		"over 292 years":           {Name: "a", Trigger: EveryWeeks(math.MaxInt, midnight), Run: nothing},
		"union of no triggers":     {Name: "a", Trigger: Union(), Run: nothing},
		"no instants of its own":   {Name: "a", Trigger: Union(good), Run: nothing},
		"unknown Overlap":          {Name: "a", Trigger: good, Run: nothing, Overlap: 3},
		"negative InitialDelay":    {Name: "a", Trigger: good, Run: nothing, InitialDelay: -1},
		"negative Timeout":         {Name: "a", Trigger: good, Run: nothing, Timeout: -1},
		"negative Jitter":          {Name: "a", Trigger: good, Run: nothing, Jitter: -1},
		"negative Grace":           {Name: "a", Trigger: good, Run: nothing, Grace: -1},
	} {
		r := New(Config{})
		wantError(t, r.Add(job), text)
		wantError(t, r.Replace(job), text)
		equal(t, "jobs", r.Jobs(), nil)
	}
}

func TestNameErrors(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		job := Job{Name: "job", Trigger: FixedRate(sec), Run: nothing}
		g.start(job)
		equal(t, "Add", g.Add(job), ErrDuplicate)
		for _, op := range []func(string) error{g.Remove, g.Pause, g.Resume, g.RunNow} {
			err := op("other")
			equal(t, "error", err, ErrNotFound)
			wantError(t, err, `"other"`)
		}
		wantError(t, g.Replace(Job{Name: "job"}), "no Run")
		g.until(sec)
		g.wantStarts("job", 0, sec)
	})
}

func TestControlBeforeStart(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		for _, name := range []string{"removed", "replaced", "paused", "resumed", "run"} {
			g.add(Job{Name: name, Trigger: FixedRate(10 * sec)})
		}
		g.must(errors.Join(
			g.Remove("removed"), g.Replace(g.recorded(Job{Name: "replaced", Trigger: FixedRate(4 * sec)})),
			g.Pause("paused"), g.Pause("resumed"), g.Resume("resumed"), g.RunNow("run"),
		))
		g.until(sec)
		equal(t, "next before Start", g.snapshot("run").Next, time.Time{})
		g.Start()
		g.until(3 * sec)
		g.must(g.Resume("paused"))
		g.until(13 * sec)
		g.wantStarts("removed")
		g.wantStarts("replaced", sec, 5*sec, 9*sec, 13*sec)
		g.wantStarts("paused", 3*sec, 13*sec)
		g.wantStarts("resumed", sec, 11*sec)
		g.wantStarts("run", 0, sec, 11*sec)
	})
}

func TestControlFromInsideJob(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		self := func(name string, op func(string) error) {
			g.add(Job{Name: name, Trigger: FixedRate(sec), Run: func(ctx context.Context) error { return op(JobName(ctx)) }})
		}
		self("remove", g.Remove)
		self("pause", g.Pause)
		self("both", func(name string) error { return errors.Join(g.Pause(name), g.Resume(name)) })
		self("replace", func(name string) error { return g.Replace(g.recorded(Job{Name: name, Trigger: FixedDelay(700 * ms)})) })
		self("add", func(name string) error {
			return errors.Join(g.Remove(name), g.Add(g.recorded(Job{Name: "added", Trigger: Off()})), g.RunNow("added"))
		})
		self("again", func(name string) error {
			equal(t, "RunNow of a running job", g.RunNow(name), ErrBusy)
			equal(t, "state", g.snapshot(name).State, Running)
			return nil
		})
		g.Start()
		g.until(2 * sec)
		for _, name := range []string{"remove", "pause", "add", "added"} {
			g.wantStarts(name, 0)
		}
		g.wantStarts("both", 0, sec, 2*sec)
		g.wantStarts("replace", millis(0, 700, 1400)...)
		g.wantErrors(0, "")
	})
}

func TestPauseAndResume(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		triggers := map[string]Trigger{
			"cron": cron("*/10 * * * * *"), "rate": FixedRate(10 * sec), "delay": FixedDelay(10 * sec), "long": FixedDelay(40 * sec),
		}
		for name, trigger := range triggers {
			g.start(Job{Name: name, Trigger: trigger})
		}
		g.until(12 * sec)
		for name := range triggers {
			g.must(errors.Join(g.Pause(name), g.Pause(name)))
			equal(t, "next", g.snapshot(name).Next, time.Time{})
		}
		g.until(35 * sec)
		for name := range triggers {
			g.must(errors.Join(g.Resume(name), g.Resume(name)))
		}
		equal(t, "next", g.snapshot("cron").Next, midnight.Add(40*sec))
		g.until(50 * sec)
		g.wantStarts("cron", 10*sec, 40*sec, 50*sec)
		g.wantStarts("rate", 0, 10*sec, 40*sec, 50*sec)
		g.wantStarts("delay", 0, 10*sec, 35*sec, 45*sec)
		g.wantStarts("long", 0, 40*sec)
		g.wantEvents(Missed)
	})
}

func TestBacklogIsWithdrawn(t *testing.T) {
	for name, op := range map[string]func(*rig) error{
		"Pause":    func(g *rig) error { return g.Pause("job") },
		"Remove":   func(g *rig) error { return g.Remove("job") },
		"Shutdown": func(g *rig) error { return g.Shutdown(context.Background()) },
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: FixedRate(sec), Overlap: Queue, Run: takes(5 * sec)})
				g.until(2500 * ms)
				g.must(op(g))
				g.until(hour)
				g.wantEvents(Ran, 0)
				g.wantEvents(Skipped, sec, 2*sec)
				why := g.event(1).Err // a skip, whether those came before the run's end or after
				equal(t, "busy, closed", []bool{errors.Is(why, ErrBusy), errors.Is(why, ErrClosed)}, []bool{true, name == "Shutdown"})
			})
		})
	}
}

func TestReplaceKeepsState(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.Start()
		g.must(g.Replace(g.recorded(Job{Trigger: FixedRate(hour), Run: takes(2500 * ms)})))
		g.until(sec)
		g.must(g.Replace(g.recorded(Job{Trigger: FixedRate(sec)})))
		g.until(3 * sec)
		g.must(g.Pause("job"))
		g.must(g.Replace(g.recorded(Job{Trigger: FixedRate(ms)})))
		g.until(2 * hour)
		g.wantStarts("job", 0, 3*sec)
		s := g.snapshot("job")
		equal(t, "ran and skipped", []int64{s.Ran, s.Skipped}, []int64{2, 2})
	})
}

func TestUnchangedTriggerKeepsItsTiming(t *testing.T) {
	own := scheduleFunc(cron("*/10 * * * * *").Next)
	for name, tt := range map[string]struct {
		first, reloaded Trigger
		job             Job
		want            []time.Duration
	}{
		"rate":         {FixedRate(10 * sec), parsed(t, "@every 10000"), Job{}, millis(0, 10000, 20000)},
		"rate, held":   {FixedRate(10 * sec), FixedRate(10 * sec), Job{InitialDelay: 5 * sec}, millis(5000, 15000, 25000)},
		"delay":        {FixedDelay(10 * sec), FixedDelay(10 * sec), Job{Run: takes(2500 * ms)}, millis(0, 12500, 25000)},
		"cron, held":   {cron("*/10 * * * * *"), cron("0,10,20,30,40,50 * * ? * *"), Job{InitialDelay: 15 * sec}, millis(15000, 20000)},
		"own, held":    {Cron(&own), Cron(&own), Job{InitialDelay: 15 * sec}, millis(15000, 20000)},
		"once":         {Once(midnight.Add(-day)), Once(midnight.Add(-day)), Job{}, millis(0)},
		"once, held":   {Once(midnight.Add(3 * sec)), Once(midnight.Add(3 * sec)), Job{InitialDelay: 5 * sec}, millis(5000)},
		"changed rate": {FixedRate(10 * sec), FixedRate(11 * sec), Job{InitialDelay: 5 * sec}, millis(6100, 17100)},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				job := tt.job
				job.Trigger = tt.first
				g.start(job)
				job.Trigger = tt.reloaded
				for at := 1100 * ms; at < 27*sec; at += 2 * sec {
					g.until(at)
					g.must(g.Replace(g.recorded(job)))
				}
				g.until(27 * sec)
				g.wantStarts("job", tt.want...)
			})
		})
	}
}

func TestUnchangedTriggerTakesTheRestOfTheJob(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		times := scheduleFunc(Once(midnight.Add(day)).Next)
		g.add(Job{Name: "own", Trigger: Cron(&times)})
		g.add(Job{Name: "cron", Trigger: cron("0 1,2 * * *")})
		g.start(Job{Trigger: FixedRate(2 * hour)})
		g.until(sec)
		times = Once(midnight.Add(hour)).Next
		g.must(errors.Join(
			g.Replace(g.recorded(Job{Name: "own", Trigger: Cron(&times)})),
			g.Replace(g.recorded(Job{Name: "cron", Trigger: cron("0 1,2 * * *"), LastRun: midnight.Add(hour)})),
			g.Replace(Job{Name: "job", Trigger: FixedRate(2 * hour), Run: explode}),
		))
		g.until(2 * hour)
		g.wantStarts("own", hour)
		g.wantStarts("cron", 2*hour)
		g.wantEvents(Failed, 2*hour)
	})
}

func TestAddAfterRemoveWaitsForTheOldRun(t *testing.T) {
	for overlap, want := range map[Overlap][]time.Duration{
		Skip:  millis(0, 5500, 7000),
		Queue: millis(0, 5500, 5500, 5500, 7000),
		Allow: millis(0, 1000, 3000, 5000, 7000),
	} {
		bubble(t, Config{}, func(g *rig) {
			g.start(Job{Trigger: FixedRate(hour), Run: takes(5500 * ms)})
			g.until(sec)
			g.must(errors.Join(g.Pause("job"), g.Remove("job")))
			equal(t, "listed", g.Jobs(), nil)
			equal(t, "Remove", g.Remove("job"), ErrNotFound)
			g.add(Job{Trigger: FixedRate(2 * sec), Overlap: overlap})
			g.until(7 * sec)
			g.wantStarts("job", want...)
			equal(t, "runs of the new job", g.snapshot("job").Ran, int64(len(want)-1))
		})
	}
}

func TestJobAddedAgainKeepsNoProgressOfTheRemovedOne(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(hour), Run: takes(2 * sec)})
		g.until(sec)
		g.must(g.Remove("job"))
		g.add(Job{Trigger: FixedRate(hour), LastRun: midnight.Add(-30 * minute)})
		g.until(hour)
		g.wantStarts("job", 0, 30*minute)
	})
}

func TestStatusAsksExcludeAfresh(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		var holiday int
		g.start(Job{Trigger: cron("@daily"), Exclude: func(t time.Time) bool { return t.Day() == holiday }})
		equal(t, "next", g.snapshot("job").Next, midnight.Add(day))
		holiday = 2
		equal(t, "next after a change", g.snapshot("job").Next, midnight.Add(2*day))
	})
}

func TestWaitingRunsOfARemovedJobDoNotComeBack(t *testing.T) {
	bubble(t, Config{MaxConcurrent: 1}, func(g *rig) {
		g.add(Job{Name: "slow", Trigger: Off(), Run: takes(sec)})
		g.add(Job{Trigger: Off(), Overlap: Queue})
		g.must(errors.Join(g.RunNow("slow"), g.RunNow("job"), g.RunNow("job"), g.Remove("job")))
		g.add(Job{Trigger: Off()})
		equal(t, "Queued", g.snapshot("job").Queued, 0)
		g.until(hour)
		g.wantStarts("job")
		g.wantEvents(Skipped, 0, 0)
		equal(t, "status", g.snapshot("job"), Status{Name: "job", Trigger: Off(), State: Disabled})
	})
}

func TestWaitingRunUsesTheReplacement(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(sec), Overlap: Queue, Run: takes(1500 * ms)})
		g.until(1200 * ms)
		g.must(g.Replace(Job{Name: "job", Trigger: Off(), Run: explode}))
		g.until(hour)
		g.wantEvents(Failed, sec)
	})
}

func TestStatusKeepsTheLastRun(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.start(Job{Trigger: FixedRate(2 * sec), Timeout: 9 * sec, Run: takes(ms, hour, ms)})
		g.until(7 * sec)
		s := g.snapshot("job")
		equal(t, "skipped", s.Skipped, 2)
		equal(t, "last", s.Last, Event{"job", Ran, midnight, midnight, ms, nil})
		equal(t, "reason", g.event(1).Err, ErrBusy)
		g.until(11 * sec)
		equal(t, "then", g.snapshot("job").Last.Outcome, Failed)
		g.until(13 * sec)
		equal(t, "and then", g.snapshot("job").Last.Outcome, Ran)
	})
}

func TestExcludeMayAskForAStatus(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		for i := range 30 {
			g.add(Job{Name: strconv.Itoa(i), Trigger: cron("@daily"), Exclude: func(t time.Time) bool {
				return len(g.Jobs()) == 30 && t.Day() == 2
			}})
		}
		g.Start()
		for _, s := range g.Jobs() {
			equal(t, "next", s.Next, midnight.Add(2*day))
		}
		g.until(2 * day)
		g.wantStarts("0", 2*day)
	})
}

func TestReplaceChangesOverlap(t *testing.T) {
	for overlap, want := range map[Overlap][]time.Duration{
		Queue: {0, 0, 5 * sec, 6 * sec}, // the backlog waits for both runs
		Allow: {0, 0, 0, 0},             // it need not wait any more
	} {
		bubble(t, Config{}, func(g *rig) {
			run := takes(3*sec, 5*sec, sec)
			for _, o := range []Overlap{Allow, Allow, Queue, Queue} {
				g.must(g.Replace(g.recorded(Job{Trigger: Off(), Overlap: o, Run: run})))
				g.must(g.RunNow("job"))
			}
			g.must(g.Replace(g.recorded(Job{Trigger: Off(), Overlap: overlap, Run: run})))
			g.until(hour)
			g.wantStarts("job", want...)
		})
	}
}

func TestReplaceAtFireTime(t *testing.T) {
	for name, job := range map[string]Job{
		"plain":       {Trigger: cron("* * * * * *")},
		"jitter":      {Trigger: cron("* * * * * *"), Jitter: 400 * ms},
		"old LastRun": {Trigger: cron("* * * * * *"), LastRun: midnight},
		"anchored":    {Trigger: FixedRate(sec).From(midnight.Add(sec))},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(job)
				var want []time.Duration
				for range 200 {
					time.Sleep(sec) // wakes in a race with the job's timer
					g.must(g.Replace(g.recorded(job)))
					want = append(want, time.Since(midnight))
				}
				g.until(200500 * ms)
				g.wantFireTimes("job", want...)
			})
		})
	}
}

func TestRunNow(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Name: "off", Trigger: Off()})
		g.add(Job{Name: "paused", Trigger: FixedRate(sec)})
		g.add(Job{Name: "ended", Trigger: cron("0 0 30 2 *")})
		g.add(Job{Name: "rate", Trigger: FixedRate(10 * sec)})
		g.add(Job{Name: "delay", Trigger: FixedDelay(5 * sec), Run: takes(0, 4*sec, 0)})
		g.add(Job{Name: "not yet", Trigger: FixedDelay(sec), InitialDelay: 12 * sec})
		g.must(g.Pause("paused"))
		g.Start()
		g.until(3 * sec)
		for _, s := range g.Jobs() {
			g.must(g.RunNow(s.Name))
		}
		g.until(12 * sec)
		for _, name := range []string{"off", "paused", "ended"} {
			g.wantFireTimes(name, 3*sec)
		}
		g.wantStarts("rate", 0, 3*sec, 10*sec)
		g.wantStarts("delay", 0, 3*sec, 12*sec)
		g.wantStarts("not yet", 3*sec, 12*sec)
	})
}

func TestStatus(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		failure := errors.New("failure")
		g.add(Job{Name: "ran", Trigger: FixedRate(4 * sec), Run: takes(ms)})
		g.add(Job{Name: "failed", Trigger: cron("*/3 * * * * *"), Run: func(context.Context) error { return failure }})
		g.add(Job{Name: "skipped", Trigger: FixedRate(2 * sec), Run: takes(hour)})
		g.add(Job{Name: "queued", Trigger: FixedRate(2 * sec), Run: takes(hour), Overlap: Queue})
		g.add(Job{Name: "delay", Trigger: FixedDelay(sec), Run: takes(hour)})
		g.add(Job{Name: "off", Trigger: Off()})
		g.add(Job{Name: "paused", Trigger: FixedRate(sec)})
		g.must(g.Pause("paused"))
		g.Start()
		g.until(5 * sec)
		at := func(n time.Duration) time.Time { return midnight.Add(n * sec) }
		equal(t, "jobs", g.Jobs(), []Status{
			{Name: "delay", Trigger: FixedDelay(sec), State: Running, Running: 1},
			{Name: "failed", Trigger: cron("*/3 * * * * *"), Next: at(6), Failed: 1, Last: Event{"failed", Failed, at(3), at(3), 0, failure}},
			{Name: "off", Trigger: Off(), State: Disabled},
			{Name: "paused", Trigger: FixedRate(sec), State: Paused},
			{Name: "queued", Trigger: FixedRate(2 * sec), State: Running, Next: at(6), Running: 1, Queued: 2},
			{Name: "ran", Trigger: FixedRate(4 * sec), Next: at(8), Ran: 2, Last: Event{"ran", Ran, at(4), at(4), ms, nil}},
			{Name: "skipped", Trigger: FixedRate(2 * sec), State: Running, Next: at(6), Running: 1, Skipped: 2},
		})
		g.must(g.Close())
		equal(t, "state after Close", g.snapshot("ran").State, Ended)
		_, found := g.Status("other")
		equal(t, "found", found, false)
	})
}

func TestNames(t *testing.T) {
	equal(t, "states", []string{Idle.String(), Ended.String(), Disabled.String(), Running.String(), Paused.String(), State(9).String()},
		[]string{"idle", "ended", "disabled", "running", "paused", "9"})
	equal(t, "outcomes", []string{Outcome(0).String(), Ran.String(), Failed.String(), Skipped.String(), Missed.String()},
		[]string{"none", "ran", "failed", "skipped", "missed"})
}

func TestMaxConcurrent(t *testing.T) {
	bubble(t, Config{MaxConcurrent: 2}, func(g *rig) {
		for i, name := range []string{"a", "b", "c", "d", "e"} {
			g.add(Job{Name: name, Trigger: FixedRate(hour), InitialDelay: time.Duration(i) * ms, Run: takes(sec)})
		}
		g.Start()
		g.until(10 * ms)
		equal(t, "queued", g.snapshot("d").Queued, 1)
		equal(t, "RunNow of a waiting job", g.RunNow("d"), ErrBusy)
		g.until(1500 * ms)
		go g.Close()
		synctest.Wait()
		g.wantStarts("a", 0)
		g.wantStarts("b", ms)
		g.wantStarts("c", sec)
		g.wantStarts("d", sec+ms)
		g.wantFireTimes("d", 3*ms)
		g.wantStarts("e")
		g.wantEvents(Skipped, 4*ms, 10*ms)
	})
}

// A fire is planned without the lock. A slow Exclude holds that window open.
func TestControlWhileFireIsPlanned(t *testing.T) {
	tests := []struct {
		name string
		op   func(*rig) error
		want []time.Duration
	}{
		{"Remove", func(g *rig) error { return g.Remove("job") }, nil},
		{"Pause", func(g *rig) error { return g.Pause("job") }, nil},
		{"Pause and Resume", func(g *rig) error { return errors.Join(g.Pause("job"), g.Resume("job")) }, millis(200, 1100)}, // it has yet to fire, so it starts again
		{"Replace", func(g *rig) error { return g.Replace(g.recorded(Job{Trigger: FixedRate(1500 * ms)})) }, millis(100, 1600)},
		{"Replace, unchanged", func(g *rig) error { return g.Replace(g.recorded(Job{Trigger: FixedRate(sec)})) }, millis(100, 1000, 2000)},
		{"Close", func(g *rig) error { return g.Close() }, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			bubble(t, Config{}, func(g *rig) {
				g.start(Job{Trigger: FixedRate(sec), Exclude: func(time.Time) bool {
					time.Sleep(time.Until(midnight.Add(200 * ms)))
					return false
				}})
				g.until(100 * ms)
				g.must(tt.op(g))
				g.until(2 * sec)
				g.wantStarts("job", tt.want...)
				g.wantEvents(Skipped)
			})
		})
	}
}

// slowly returns s with each call of Next taking d.
func slowly(s Trigger, d time.Duration) Trigger {
	return Cron(scheduleFunc(func(t time.Time) time.Time {
		time.Sleep(d)
		return s.Schedule().Next(t)
	}))
}

func TestResumeWaitsOnlyForThePlanThatItBegan(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Name: "slow", Trigger: slowly(cron("@daily"), sec)})
		g.must(g.Pause("slow"))
		g.start(Job{Trigger: FixedRate(day), Exclude: func(time.Time) bool { return g.Resume("job") != nil }})
		g.must(g.Resume("slow"))
		g.wantNow(sec)
		equal(t, "next", g.snapshot("slow").Next, midnight.Add(day))
		g.wantStarts("job", 0)
	})
}

func TestSlowScheduleAtStartDelaysNoOtherJob(t *testing.T) {
	bubble(t, Config{MaxConcurrent: 1}, func(g *rig) {
		g.add(Job{Name: "slow", Trigger: slowly(cron("@daily"), sec)})
		g.add(Job{Name: "replaced", Trigger: slowly(cron("@daily"), sec)})
		g.add(Job{Trigger: FixedRate(hour)})
		time.AfterFunc(ms, func() {
			equal(t, "Replace", g.Replace(g.recorded(Job{Name: "replaced", Trigger: FixedRate(hour)})), nil)
		})
		g.Start()
		equal(t, "next once started", g.snapshot("slow").Next, midnight.Add(day))
		g.until(5 * sec)
		g.wantStarts("job", 0)
		g.wantStarts("replaced", ms)
	})
}

func TestReplaceOvertakenKeepsTheDueFireTime(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		hourly := cron("@hourly")
		g.start(Job{Trigger: hourly})
		g.until(hour - sec)
		go func() { equal(t, "Replace", g.Replace(g.recorded(Job{Trigger: slowly(hourly, 3*sec)})), nil) }()
		g.until(hour + sec)
		g.must(g.Replace(g.recorded(Job{Trigger: hourly})))
		g.until(hour + 5*sec)
		g.wantFireTimes("job", hour)
	})
}

func TestJobThatOverlapsItselfTakesTurnsWithOthers(t *testing.T) {
	bubble(t, Config{MaxConcurrent: 2}, func(g *rig) {
		g.add(Job{Name: "many", Trigger: Off(), Overlap: Allow, Run: takes(sec, 2*sec)})
		g.add(Job{Trigger: Off(), Run: takes(2 * sec)})
		for range 4 {
			g.must(g.RunNow("many"))
		}
		g.must(g.RunNow("job"))
		g.until(minute)
		g.wantStarts("many", 0, 0, sec, 3*sec)
		g.wantStarts("job", 2*sec)
	})
}
