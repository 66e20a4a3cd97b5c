package httpsched

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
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

func TestFireTimesThatOneRunMakesUpForAreCountedAndLogged(t *testing.T) {
	for _, timing := range []string{`"seconds": 600`, `"cron": "*/10 * * * *"`, `"trigger": "DTSTART:19990101T000000Z RRULE:FREQ=MINUTELY;INTERVAL=10"`} {
		synctest.Test(t, func(t *testing.T) {
			log := captureLog(t)
			g := newRig(t, Config{Dir: t.TempDir()})
			g.must(201, "PUT", putA, `{"path": "/x", `+timing+`}`)
			pass(time.Minute)
			g.restart(10 * time.Minute)
			equal(t, "missed and logged when one has passed", fmt.Sprint(g.a().Missed, log), "0 ")
			g.restart(time.Hour)
			pass(time.Hour)
			g.restart(0)
			equal(t, "missed when six have", g.a().Missed, 5)
			equal(t, "times logged", strings.Count(log.String(), "missed=5"), 1)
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
		crashed := copyOf(t, g.config.Dir)
		log := captureLog(t)
		after := newRig(t, Config{Dir: crashed})
		after.expect()
		got := after.a()
		equal(t, "status and start", got.Status+" "+got.Started.Format(time.TimeOnly), "idle 00:00:00")
		equal(t, "completed", got.Completed, nil)
		contains(t, *got.Error, "process ended")
		contains(t, log.String(), "schedule/"+idA, "process ended")
		equal(t, "outcome", *got.Outcome, "unknown")
		contains(t, after.must(200, "GET", "/schedules/list", "", "Accept", browserAccept).Body.String(), ">Unknown")
		after.restart(0)
		equal(t, "times logged", strings.Count(log.String(), "process ended"), 1)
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
		equal(t, "status during the old run", g.a().Status, "running")
		pass(time.Minute)
		equal(t, "status after it", g.a().Status, "idle")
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

func TestARunThatWasNeverSentIsMadeUp(t *testing.T) {
	for _, stage := range []string{"its turn", "the disk", "Prepare"} {
		for _, prefix := range []string{"", "/jobs/run"} {
			t.Run("waiting for "+stage+prefix, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					if _, err := os.Stat("/proc/sys/kernel/random/boot_id"); err != nil && stage != "its turn" {
						t.Skip("this system cannot tell a crash from a power cut")
					}
					release := make(chan struct{})
					g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 1, Prepare: func(*http.Request) error { <-release; return nil }})
					g.must(201, "POST", postA+"/0001/3600"+prefix+"/x", "")
					switch stage {
					case "its turn":
						g.must(202, "POST", "/jobs/run/ahead", "")
					case "the disk":
						g.setSync(func(*os.File) error { <-release; return nil })
					}
					pass(time.Minute)
					killed := newRig(t, Config{Dir: copyOf(t, g.config.Dir)})
					killed.expect("00:01:00 POST /x")

					go func() { time.Sleep(time.Second); close(release) }()
					g.restart(time.Minute)
					g.expect("00:02:01 POST /x")
				})
			})
		}
	}
}

func TestCloseInACrowdLosesNoRunAndRepeatsNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(time.Second)})
		for i := range 300 {
			g.must(201, "POST", fmt.Sprint("/schedules/schedule/", numberedID(i), "/0001/3600/", i), "")
		}
		pass(time.Minute + 1500*time.Millisecond)
		g.restart(0)
		pass(time.Minute)
		replays, paths, outcomes := g.take(), map[string]bool{}, map[string]int{}
		for _, r := range replays {
			paths[r.line] = true
		}
		for _, v := range g.list() {
			outcomes[*v.Outcome]++
		}
		equal(t, "replays and different paths", []int{len(replays), len(paths)}, []int{300, 300})
		equal(t, "outcomes", outcomes, map[string]int{"completed": 300 - 64, "unknown": 64})
	})
}

func TestRunsThatAreDueTogetherShareASyncAndWaitForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir()})
		for i := range 64 {
			g.must(201, "POST", "/schedules/schedule/"+numberedID(i)+"/0001/3600/x", "")
		}
		disk := g.holdSyncs()
		pass(time.Minute)
		g.expect()
		close(disk.open)
		equal(t, "replays", len(g.take()), 64)
		if n := disk.held.Load(); n > 2 {
			t.Errorf("%d syncs, want the first and one for all who came during it", n)
		}
	})
}

func TestACrowdSharesSyncsOnADiskOfAnySpeed(t *testing.T) {
	if _, err := os.Stat("/proc/sys/kernel/random/boot_id"); err != nil {
		t.Skip("this system stores no intent ahead of its turn")
	}
	for _, latency := range []time.Duration{time.Millisecond, patience / 3, patience + time.Millisecond, 7 * patience / 2} {
		synctest.Test(t, func(t *testing.T) {
			const crowd = 3 * lookahead
			g := newRig(t, Config{Dir: t.TempDir()})
			for i := range crowd {
				g.must(201, "POST", "/schedules/schedule/"+numberedID(i)+"/0001/3600/x", "")
			}
			var syncs atomic.Int32
			g.setSync(func(*os.File) error { syncs.Add(1); time.Sleep(latency); return nil })
			pass(2 * time.Minute)
			equal(t, "replays", len(g.take()), crowd)
			if n := syncs.Load(); n > 10 {
				t.Errorf("%d syncs of %v for %d runs", n, latency, crowd)
			}
		})
	}
}

func TestAStalledDiskHoldsUpNoCallersJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 4})
		for i := range 10 {
			g.must(201, "POST", "/schedules/schedule/"+numberedID(i)+"/0001/3600/x", "")
		}
		disk := g.holdSyncs()
		defer close(disk.open)
		pass(time.Minute)
		g.must(202, "POST", "/jobs/run/y", "")
		g.expect("00:01:00 POST /y")
	})
}

func TestAStalledDiskIsLoggedAndLosesNoRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := captureLog(t)
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 4})
		for i := range 10 {
			g.must(201, "POST", "/schedules/schedule/"+numberedID(i)+"/0001/3600/x", "")
		}
		disk := g.holdSyncs()
		pass(time.Minute + standstill)
		g.expect()
		contains(t, log.String(), "the disk does not answer")
		close(disk.open)
		equal(t, "replays", len(g.take()), 10)
	})
}

func TestRunsThatWaitedLongHoldNoPlaceOnAStalledDiskAndKeepTheirTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 1, App: sleeper(time.Minute)})
		g.must(202, "POST", "/jobs/run/ahead", "")
		g.must(201, "POST", postA+"/3600/a", "")
		pass(time.Second)
		g.must(201, "POST", postB+"/3600/b", "")
		pass(time.Second)
		disk := g.holdSyncs()
		pass(time.Minute)
		g.must(202, "POST", "/jobs/run/caller", "")
		close(disk.open)
		pass(time.Minute)
		g.must(503, "POST", "/jobs/run/another", "")
		pass(time.Minute)
		g.expect("00:00:00 POST /ahead", "00:01:02 POST /caller", "00:02:02 POST /a", "00:03:02 POST /b")
	})
}

func TestOverloadOnASlowDiskKeepsTheTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 150
		captureLog(t)
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 4, App: sleeper(20 * time.Millisecond)})
		for i := range n {
			g.must(201, "POST", fmt.Sprint("/schedules/schedule/", numberedID(i), "/0001/1/", i), "")
			time.Sleep(time.Second / n)
		}
		g.setSync(func(*os.File) error { time.Sleep(30 * time.Millisecond); return nil })
		pass(80 * time.Second)
		g.setSync(nil)
		last := map[string]int{}
		for i, r := range g.take() {
			if before, ran := last[r.line]; ran && i-before > 2*n {
				t.Fatalf("%s waited for %d runs of the %d others", r.line, i-before, n-1)
			}
			last[r.line] = i
		}
		equal(t, "schedules that ran", len(last), n)
	})
}

func TestARunWaitsForAFailingDiskAndIsThenSentOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := captureLog(t)
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 1})
		g.must(201, "POST", postA+"/0001/86400/x", "")
		full := func(*os.File) error { return errors.New("no space left") }
		g.setSync(full)
		pass(10*time.Minute - time.Second)
		equal(t, "status", g.a().Status, "waiting")
		equal(t, "times logged", strings.Count(log.String(), "no space left"), 1)
		g.must(202, "POST", "/jobs/run/job", "")
		g.expect("00:09:59 POST /job")

		_, err := New(Config{App: g, Authorize: allow, Dir: copyOf(t, g.config.Dir), sync: full})
		contains(t, fmt.Sprint(err), "cannot write", "no space left")

		g.setSync(nil)
		pass(retryPause)
		g.restart(time.Hour)
		g.expect("00:10:00 POST /x")
	})
}

func TestAClockThatIsSetBack(t *testing.T) {
	const year = 365 * 24 * time.Hour
	// Each is put so far ahead of midnight, runs for so long, and starts again at
	// midnight, to be watched for 100 minutes.
	for name, c := range map[string]struct {
		timing    string
		ahead, up time.Duration
		want      []string
	}{
		"cron, a year":        {`"cron": "30 0 * * *"`, year, time.Hour, []string{"00:30"}},
		"interval, a year":    {`"seconds": 3600`, year + 10*time.Minute, time.Hour, []string{"00:10", "01:10"}},
		"start, a year":       {`"seconds": 3600, "start": "0020"`, year, time.Hour, []string{"00:20", "01:20"}},
		"start ahead, a year": {`"seconds": 86400, "start": "0020"`, year, 0, []string{"00:20"}},
		"time of day, 1 hour": {`"cron": "30 0,1 * * *"`, 0, time.Hour, []string{"01:30"}},
		"cadence, 1 hour":     {`"cron": "10,50 * * * *"`, 0, time.Hour, []string{"00:10", "00:50", "01:10"}},
		"interval, 1 hour":    {`"seconds": 2400`, 10 * time.Minute, time.Hour, []string{"00:10", "00:50", "01:30"}},
		"daily, 1 hour":       {`"seconds": 86400`, 30 * time.Minute, time.Hour, nil},
		"start ahead, 1 hour": {`"seconds": 1200, "start": "0130"`, time.Hour, 0, []string{"01:30"}},
		"started, 1 hour":     {`"seconds": 2400, "start": "0110"`, time.Hour, time.Hour, []string{"00:30", "01:10"}},
		"a few seconds":       {`"seconds": 3000`, 5 * time.Second, 5 * time.Second, []string{"00:50"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(c.ahead)
				newRig(t, Config{Dir: dir}).must(201, "PUT", putA, `{"path": "/x", `+c.timing+`}`)
				pass(c.up)
			})
			synctest.Test(t, func(t *testing.T) { // its clock starts at midnight again
				g := newRig(t, Config{Dir: dir})
				pass(100 * time.Minute)
				var got []string
				for _, r := range g.take() {
					got = append(got, r.at.Format("15:04"))
				}
				equal(t, "replays", got, c.want)
			})
		})
	}
}

func TestAFireTimeMissedAfterTheClockWasCorrectedIsMadeUp(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(1000 * time.Hour)
		newRig(t, Config{Dir: dir}).must(201, "PUT", putA, `{"cron": "0 9 * * *", "path": "/x"}`)
	})
	synctest.Test(t, func(t *testing.T) {
		newRig(t, Config{Dir: dir})
		synctest.Wait()
		killed := copyOf(t, dir)
		pass(10 * time.Hour)
		newRig(t, Config{Dir: killed}).expect("10:00:00 POST /x")
	})
}

func TestAPowerCutRepeatsNoRunAndLosesNoneThatWaitedLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 2, App: sleeper(time.Minute)})
		for i := range 20 {
			g.must(201, "POST", "/schedules/schedule/"+numberedID(i)+"/0001/3600/x", "")
		}
		cut := g.watchSyncs()
		pass(time.Minute + 5*time.Second)
		for _, want := range []int{18, 16} { // the second pair has been sent in this very instant
			equal(t, "runs made up", len(newRig(t, Config{Dir: cut()}).take()), want)
			pass(55 * time.Second)
		}
	})
}

func TestShutdownSendsNoRunThatIsStillBeingWrittenDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir()})
		g.must(201, "POST", postA+"/0001/3600/x", "")
		disk := g.holdSyncs()
		pass(time.Minute)
		time.AfterFunc(time.Second, func() { close(disk.open) })
		check(t, g.Shutdown(t.Context()))
		g.restart(time.Minute)
		g.expect("00:02:01 POST /x")
	})
}

func TestARunWaitsForADiskThatFailsAtTheLastMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), Prepare: func(*http.Request) error { time.Sleep(90 * time.Second); return nil }})
		g.must(201, "POST", postA+"/0001/86400/x", "")
		g.must(201, "POST", postB+"/0002/86400/x", "") // finds the fault while the first is in Prepare
		pass(time.Minute)
		g.setSync(func(*os.File) error { return errors.New("no space left") })
		pass(5 * time.Minute)
		g.expect()
		g.setSync(nil)
		pass(time.Hour)
		equal(t, "replays", len(g.take()), 2)
	})
}
