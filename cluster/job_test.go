package cluster

import (
	"slices"
	"testing"
	"time"

	"github.com/riverqueue/river"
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
		"schedule changed":   {hourly, "CRON_TZ=UTC 15 * * * *", 0, "05:30", nil},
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
			w.wantTicks("a", test.want...)
		})
	}
}

func TestRunningReplicaOwesEveryTickOfAJobWithinItsWindow(t *testing.T) {
	w := newWorld(t)
	job := coded(t, "a", hourly)
	job.Window = 150 * time.Minute
	w.pass("05:10", w.replica(nil, job))
	w.wantTicks("a", "03:00", "04:00", "05:00")
	w.wantReports("a: gave up on the ticks from 2000-01-01T01:00:00Z to 2000-01-01T02:00:00Z")
}

func TestBacklogOfAJobWithNoWindowIsBounded(t *testing.T) {
	w := newWorld(t)
	w.pass("06-01 01:00", w.replica(nil, coded(t, "a", "CRON_TZ=UTC 0 */6 * * *"), coded(t, "weekly", "CRON_TZ=UTC @weekly")))
	w.wantTicks("a", "05-31 18:00", "06-01 00:00")
	w.wantTicks("weekly", "05-28 00:00")
}

func TestJobKeepsWithinRiversRetentionBesideTheFirstRelease(t *testing.T) {
	w := newWorld(t)
	restart := func(now string) {
		w.jump(now)
		w.replica(&river.Config{CompletedJobRetentionPeriod: 30 * time.Minute}, coded(t, "a", hourly))
	}
	w.record("a", "CRON_TZ=UTC 0 * * * *", "00:05")
	restart("00:10")
	restart("01:40") // the first release may have given 01:00 a job that is gone by now
	restart("01-30 01:40")
	w.wantTicks("a")
	restart("02-01 01:40")
	w.wantTicks("a", "02-01 01:00")

	w.record("a", "CRON_TZ=UTC 0 * * * *", "02-01 01:50") // after a rollback
	restart("02-01 02:40")
	w.wantTicks("a", "02-01 01:00")
	w.wantReports(slices.Repeat([]string{"older than the Window of 15m"}, 3)...)
}

func TestOnceInTheCodeRunsHoweverLateAndNeverAgain(t *testing.T) {
	w := newWorld(t)
	job := coded(t, "a", "@once 1999-12-01T00:00:00Z")
	w.replica(nil, job)
	w.wantTicks("a", "1999-12-01 00:00")
	w.clean()
	w.jump("06-01 00:00")
	w.replica(nil) // another program, which forgets the rows that nobody seems to want
	w.replica(nil, job)
	w.wantTicks("a")
}

func TestJobAddedDuringRunCatchesUp(t *testing.T) {
	w := newWorld(t)
	w.replica(nil, coded(t, "a", hourly))
	s := w.replica(nil)
	w.pass("02:45", s)
	w.wantTicks("a") // no replica has it
	must(t, s.Add(coded(t, "a", hourly)))
	w.settle(s)
	w.wantTicks("a", "02:00")
}

// The same holds for another anchor, or another key for an H.
func TestReplicasThatDisagreeOnAJobsTrigger(t *testing.T) {
	w := newWorld(t)
	old := w.replica(nil, coded(t, "a", hourly))
	canary := w.replica(nil, coded(t, "a", "CRON_TZ=UTC 30 * * * *"))
	for _, now := range []string{"00:30", "01:00", "01:30", "01:59:58"} {
		w.pass(now, canary, old)
	}
	w.wantTicks("a", "00:30", "01:30")

	// The canary is killed, and the others are never restarted.
	w.pass("02:00", old)
	w.wantTicks("a", "00:30", "01:30")
	for _, now := range []string{"02:00:10", "02:30", "03:00"} {
		w.pass(now, old)
	}
	w.wantTicks("a", "00:30", "01:30", "02:00", "03:00")
	w.wantReports()
}

func TestJobHasTheSettingsOfTheReplicaThatEnqueuesIt(t *testing.T) {
	w := newWorld(t)
	job := coded(t, "a", hourly)
	old := w.replica(nil, job)
	job.SkipIfUnfinished = true
	if status := w.get(w.replica(nil, job), "a"); !status.SkipIfUnfinished {
		t.Errorf("after a deployment: %+v", status)
	}
	w.pass("02:00", old) // and its rollback
	w.wantTicks("a", "01:00", "02:00")
}

func TestStoredScheduleTakesOverFromAJob(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "a", hourly))
	w.jump("01:00:10")
	w.put(w.scheduler(nil), Schedule{Name: "a", Trigger: parse(t, hourly), Args: note{Text: "stored"}})
	for _, now := range []string{"01:00:20", "02:00", "03:00"} {
		w.pass(now, s)
	}
	w.wantTicks("a", "01:00", "02:00", "03:00")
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
	if n := column[int](w, "SELECT count(*) FROM cronexpr_replica")[0]; n != 1 {
		t.Errorf("%d replicas are remembered, want 1", n)
	}
}
