package cluster

import (
	"slices"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

func TestJobAfterEveryReplicaWasDown(t *testing.T) {
	const anchored, weekly = "@every 90m from 1999-12-31T23:00:00Z", "CRON_TZ=UTC @weekly"
	for name, test := range map[string]struct {
		before, after string // the trigger of a replica that stops at 00:10, and of the next
		window        time.Duration
		restart       string
		want          []string
	}{
		"nothing missed":     {hourly, hourly, 0, "00:59:59", nil},
		"latest of many":     {hourly, hourly, 0, "05:30", []string{"05:00"}},
		"inside the window":  {hourly, hourly, time.Minute, "05:00:59", []string{"05:00"}},
		"outside the window": {hourly, hourly, time.Minute, "05:01", nil},
		"weekly":             {weekly, weekly, 0, "01-16 11:00", []string{"01-16 00:00"}},
		"weekly, days late":  {weekly, weekly, 0, "01-19 13:00", []string{"01-16 00:00"}},
		"for months":         {hourly, hourly, 0, "06-01 05:30", []string{"06-01 05:00"}},
		"anchor respelled":   {anchored, "@every 1h30m from 2000-01-01T08:00:00+09:00", 0, "04:00", []string{"03:30"}},
		"schedule changed":   {hourly, "CRON_TZ=UTC 15 * * * *", 0, "05:30", []string{"05:00"}}, // as after a Put
		"ended meanwhile":    {hourly, hourly + " until 2000-01-01T03:30:00Z", 0, "05:30", []string{"03:00"}},
		"not yet begun":      {hourly, hourly + " from 2000-01-01T05:10:00Z", 0, "05:30", nil},
		"switched off":       {hourly, "-", 0, "05:30", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.replica(nil, coded(t, "a", test.before))
			w.jump(test.restart)
			job := coded(t, "a", test.after)
			job.Window = test.window
			w.replica(nil, job)
			w.wantJobs("a", test.want...)
		})
	}
}

func TestOnceInTheCodeRunsHoweverLateAndNeverAgain(t *testing.T) {
	w := newWorld(t)
	job := coded(t, "a", "@once 1999-12-01T00:00:00Z")
	w.replica(nil, job)
	w.wantJobs("a", "1999-12-01 00:00")
	w.clean()
	w.jump("06-01 00:00")
	w.replica(nil) // another program, which forgets the rows that nobody seems to want
	w.replica(nil, job)
	w.wantJobs("a")
}

func TestJobAddedDuringRunCatchesUp(t *testing.T) {
	w := newWorld(t)
	w.replica(nil, coded(t, "a", hourly))
	s := w.replica(nil)
	w.pass("02:45", s)
	w.wantJobs("a") // no replica has it
	must(t, s.Add(coded(t, "a", hourly)))
	w.settle(s)
	w.wantJobs("a", "02:00")
}

// The same holds for another anchor, or another key for an H.
func TestReplicasThatDisagreeOnAJobsTrigger(t *testing.T) {
	w := newWorld(t)
	old := w.replica(nil, coded(t, "a", hourly))
	canary := w.replica(nil, coded(t, "a", "CRON_TZ=UTC 30 * * * *"))
	for _, now := range []string{"00:30", "00:30:05", "00:30:10", "00:30:15", "01:00", "01:30", "01:59:58"} {
		w.pass(now, old, canary)
	}
	w.wantJobs("a", "00:30", "01:30")

	// The canary is killed, and the others are never restarted.
	w.pass("02:00:03", old)
	w.pass("02:00:08", old)
	w.wantJobs("a", "00:30", "01:30")
	for _, now := range []string{"02:00:13", "02:30", "03:00"} {
		w.pass(now, old)
	}
	w.wantJobs("a", "00:30", "01:30", "02:00", "03:00")
	w.wantReports()
}

func TestRollbackOfAJobsSettings(t *testing.T) {
	w := newWorld(t)
	job := coded(t, "a", hourly)
	old := w.replica(nil, job)
	job.SkipIfUnfinished = true
	if status := w.get(w.replica(nil, job), "a"); !status.SkipIfUnfinished {
		t.Errorf("after a deployment: %+v", status)
	}
	for _, now := range []string{"00:10:05", "00:10:10", "00:10:15", "01:00", "02:00"} {
		w.pass(now, old)
	}
	w.wantJobs("a", "01:00", "02:00")
}

func TestRollbackOfAJobThatWasSwitchedOff(t *testing.T) {
	w := newWorld(t)
	job := coded(t, "a", hourly)
	old := w.replica(nil, job)
	job.Trigger, job.SkipIfUnfinished = runner.Off(), true
	if status := w.get(w.replica(nil, job), "a"); !status.SkipIfUnfinished || !status.Trigger.IsOff() {
		t.Errorf("after a deployment: %+v", status)
	}
	for _, now := range []string{"00:10:05", "00:10:10", "00:10:15", "01:00", "02:00"} {
		w.pass(now, old)
	}
	w.wantJobs("a", "01:00", "02:00")
}

func TestJobGivenByAPointerKeepsItsPlace(t *testing.T) {
	w := newWorld(t)
	start := func() {
		job := coded(t, "added", "-")
		job.Trigger, job.CatchUp = runner.Cron(new(cronexpr.MustParse(hourly))), CatchUpAll
		s := w.scheduler(nil)
		w.put(s, Schedule{Name: "stored", Trigger: job.Trigger, Args: note{}, CatchUp: CatchUpAll})
		w.replica(nil, job)
	}
	start()
	w.jump("05:30")
	start()
	for _, name := range []string{"added", "stored"} {
		w.wantJobs(name, "01:00", "02:00", "03:00", "04:00", "05:00")
	}
	w.await("SELECT bool_and(since = $1) FROM cronexpr_schedule", at("00:10"))
}

func TestChangedJobEnqueuesALongBacklogFirst(t *testing.T) {
	w := newWorld(t)
	job := coded(t, "a", secondly)
	job.CatchUp = CatchUpAll
	w.replica(nil, job)
	w.jump("00:50")
	job.Trigger = parse(t, hourly)
	s := w.replica(nil, job)
	w.pass("01:00", s)
	if n := len(w.fireTimes("a")); n != 2401 {
		t.Errorf("got %d jobs, want 2401", n)
	}
}

func TestChangedJobWhoseArgsFailForTheOldTrigger(t *testing.T) {
	w := newWorld(t)
	w.replica(nil, coded(t, "a", hourly))
	w.jump("01:00:10")
	job := coded(t, "a", "CRON_TZ=UTC 30 * * * *")
	job.Args = func(k Tick) river.JobArgs {
		if k.At.Minute() != 30 {
			panic("boom")
		}
		return note{Tick: k}
	}
	w.pass("01:30", w.replica(nil, job))
	w.wantEvents("a", "failed 0 01:00:00 10s", "missed 1 01:00:00 10s", "enqueued 1 01:30:00 0s")
}

func TestStoredScheduleTakesOverFromAJob(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "a", hourly))
	w.jump("01:00:10")
	w.put(w.scheduler(nil), Schedule{Name: "a", Trigger: parse(t, hourly), Args: note{Text: "stored"}})
	for _, now := range []string{"01:00:20", "02:00", "03:00"} {
		w.pass(now, s)
	}
	w.wantJobs("a", "01:00", "02:00", "03:00")
	if got := column[string](w, "SELECT DISTINCT args->>'text' FROM river_job"); !slices.Equal(got, []string{"stored"}) {
		t.Errorf("the jobs have the arguments %q", got)
	}
	w.wantReports("a: a stored schedule has this name")
}

func TestRowsThatNoProgramWantsAreForgotten(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "gone", hourly), coded(t, "kept", hourly), coded(t, "paused", hourly), coded(t, "yearly", "CRON_TZ=UTC @yearly"))
	w.put(s, stored(t, "stored", "-"))
	must(t, s.Pause(t.Context(), "paused"))
	for now, want := range [][]string{{"gone", "kept", "paused", "stored", "yearly"}, {"kept", "paused", "stored", "yearly"}} {
		w.jump([]string{"01-30 00:00", "02-01 00:00"}[now])
		w.replica(nil, coded(t, "kept", hourly))
		if got := column[string](w, "SELECT name FROM cronexpr_schedule ORDER BY 1"); !slices.Equal(got, want) {
			t.Errorf("at %v: got %q, want %q", w.now, got, want)
		}
	}
}
