package httpsched

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestRestartKeepsTheGridAndCatchesUpOnce(t *testing.T) {
	const (
		atOnce  = `{"seconds": 600, "path": "/x"}`
		started = `{"seconds": 600, "start": "0015", "path": "/x"}`
		cron    = `{"cron": "*/10 * * * *", "path": "/x"}`
	)
	// Each is created at 00:01, and watched until ten minutes after the restart.
	for name, c := range map[string]struct {
		body     string
		up, down time.Duration // in minutes
		want     []string
	}{
		"nothing missed":            {atOnce, 2, 2, []string{"00:01", "00:11"}},
		"no time down":              {atOnce, 0, 0, []string{"00:01", "00:11"}},
		"one missed":                {atOnce, 2, 12, []string{"00:01", "00:15", "00:21"}},
		"a year missed":             {atOnce, 2, 365*24*60 + 2, []string{"00:01", "00:05", "00:11"}},
		"start still ahead":         {started, 2, 5, []string{"00:15"}},
		"start missed":              {started, 2, 35, []string{"00:38", "00:45"}},
		"cron, yet to run":          {cron, 2, 2, []string{"00:10"}},
		"cron, first missed":        {cron, 2, 42, []string{"00:45", "00:50"}},
		"cron, ran and none missed": {cron, 10, 2, []string{"00:10", "00:20"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newRig(t, Config{Dir: t.TempDir()})
				pass(time.Minute)
				g.must(201, "PUT", putA, c.body)
				pass(c.up * time.Minute)
				g.restart(c.down * time.Minute)
				listed := g.list()
				g.restart(0) // must not make up the same run again
				equal(t, "list", g.list(), listed)
				pass(10 * time.Minute)
				var want []string
				for _, at := range c.want {
					want = append(want, at+":00 POST /x")
				}
				g.expect(want...)
			})
		})
	}
}

func TestAFireTimeSkippedDuringARunWasNotMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(70 * time.Second)})
		g.must(201, "POST", postA+"/60/x", "")
		pass(80 * time.Second)
		g.restart(10 * time.Second)
		pass(30 * time.Second)
		g.expect("00:00:00 POST /x", "00:02:00 POST /x")
	})
}

func TestARunThatACrashCutShortIsListedAndNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(time.Minute)})
		g.must(201, "POST", postA+"/3600/x", "")
		pass(time.Second)
		crashed := t.TempDir()
		for name, data := range files(t, g.config.Dir) {
			check(t, os.WriteFile(filepath.Join(crashed, name), []byte(data), 0o600))
		}
		log := captureLog(t)
		after := newRig(t, Config{Dir: crashed})
		after.expect()
		got := after.a()
		equal(t, "status and start", got.Status+" "+got.Started.Format(time.TimeOnly), "idle 00:00:00")
		equal(t, "completed", got.Completed, nil)
		contains(t, *got.Error, "process ended")
		contains(t, log.String(), "schedule/"+idA, "process ended")
	})
}

func TestARunThatCloseForestalledIsLeftForTheRestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir()})
		g.must(201, "POST", postA+"/0001/3600/x", "")
		g.setSync(func(*os.File) error { g.cancel(); return nil }) // while the run is being claimed
		pass(time.Minute)
		g.setSync(nil)
		g.restart(time.Minute)
		g.expect("00:02:00 POST /x")
	})
}

func TestARunDoesNotBringBackWhatWasDeletedOrReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(time.Minute)})
		g.must(201, "POST", postA+"/3600/old", "")
		g.must(201, "POST", postB+"/3600/deleted", "")
		pass(time.Second)
		g.must(200, "POST", postA+"/1000/3600/new", "")
		g.must(200, "DELETE", putB, "")
		pass(time.Minute)
		g.restart(0)
		equal(t, "schedules", len(g.list()), 1)
		equal(t, "uri", g.a().Request.URI, "/new")
		equal(t, "response", g.a().Response, nil)
	})
}

func TestRestartInAnotherZone(t *testing.T) {
	for _, c := range []struct {
		first *time.Location
		want  string
	}{
		{zone(t, "Asia/Kolkata"), "Asia/Kolkata 12:30"},
		{time.FixedZone("office", 3600), "UTC 18:00"}, // it has no name to store
	} {
		synctest.Test(t, func(t *testing.T) {
			g := newRig(t, Config{Dir: t.TempDir(), Location: c.first})
			g.must(201, "PUT", putA, `{"cron": "0 18 * * *", "path": "/x"}`)
			equal(t, "next before", g.a().Next.Format("15:04"), "18:00")
			g.config.Location = nil
			g.restart(0)
			equal(t, "zone and next", *g.a().Zone+" "+g.a().Next.Format("15:04"), c.want)
		})
	}
}

func TestWithoutDirNothingComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{})
		g.must(201, "POST", postA+"/60/x", "")
		g.restart(0)
		equal(t, "schedules", len(g.list()), 0)
	})
}

func TestAClockSetBackFiveHoursIsACorrection(t *testing.T) {
	const body = `{"cron": "@hourly", "path": "/x"}`
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		newRig(t, Config{Dir: dir}).must(201, "PUT", putA, body)
		pass(5 * time.Hour)
	})
	synctest.Test(t, func(t *testing.T) { // its clock starts at midnight again
		g := newRig(t, Config{Dir: dir})
		equal(t, "next", g.a().Next.Hour(), 1)
		g.must(200, "PUT", putA, body)
		pass(time.Hour)
		g.expect("01:00:00 POST /x")
	})
}

func TestShutdownLeavesARunThatIsWaitingForTheRestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(time.Minute)})
		g.must(201, "POST", postA+"/3600/old", "")
		pass(time.Second)
		g.must(200, "POST", postA+"/3600/new", "")
		synctest.Wait()
		check(t, g.Shutdown(t.Context()))
		g.expect("00:00:00 POST /old")
		g.restart(time.Minute)
		g.expect("00:02:00 POST /new")
	})
}
