package httpsched

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

func TestAJobRunsInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(3 * time.Second)})
		equal(t, "list", g.must(200, "GET", "/jobs/list", "").Body.String(), `{"jobs":[],"anyExists":false}`+"\n")
		w := g.must(202, "POST", "/jobs/run/some/request?x=1", "hi")
		location := w.Header().Get("Location")
		equal(t, "Location", location, "/jobs/"+decode[listedJob](t, w).ID)
		replay := g.take()[0]
		equal(t, "replay", replay.line+" "+replay.body, "POST /some/request?x=1 hi")

		j := decode[listedJob](t, g.must(200, "GET", location, ""))
		equal(t, "while running", fmt.Sprintf("%v %v %v", j.Status, j.Response, j.Duration), "running <nil> <nil>")
		pass(time.Minute)
		j = decode[listedJob](t, g.must(200, "GET", location, ""))
		equal(t, "afterwards", fmt.Sprintf("%v %v %v", j.Status, j.Response.Code, *j.Duration), "completed 200 3")
		equal(t, "list", g.jobList(), []listedJob{j})
	})
}

func TestAScheduleMayStartJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Neither does App mount the Service, nor would Authorize pass a replay.
		g := newRig(t, Config{App: sleeper(90 * time.Second), Authorize: func(r *http.Request) bool { return !replay.Marked(r) }})
		g.must(201, "POST", postA+"/1000/60/jobs/run/some/request?x=1", "")
		pass(10*time.Hour + time.Minute)
		g.expect("10:00:00 POST /some/request?x=1", "10:01:00 POST /some/request?x=1")
		got, j := g.a(), g.jobList()[0]
		equal(t, "uri", got.Request.URI, "/jobs/run/some/request?x=1")
		equal(t, "status, job and outcome", fmt.Sprint(got.Status, " ", *got.Job, " ", got.Outcome), "running "+j.ID+" <nil>")
		equal(t, "job's schedule", *j.Schedule, idA)
		pass(45 * time.Second)
		equal(t, "once the earlier job has ended", g.a(), got)
	})
}

func TestAScheduleShowsWhatBecameOfItsLatestJob(t *testing.T) {
	for _, c := range []struct {
		app  http.HandlerFunc
		kill bool
		want string
	}{
		{http.NotFound, false, "completed 404"},
		{http.NotFound, true, "completed 404"},
		{func(http.ResponseWriter, *http.Request) { panic("boom") }, false, "failed 500"},
		{sleeper(time.Hour), false, "failed 504"},
		{sleeper(time.Hour), true, "unknown 503"},
	} {
		synctest.Test(t, func(t *testing.T) {
			g := newRig(t, Config{Dir: t.TempDir(), App: c.app, Timeout: time.Minute})
			g.must(201, "POST", postA+"/86400/jobs/run/x", "")
			pass(time.Second)
			if c.kill {
				g = newRig(t, Config{Dir: copyOf(t, g.config.Dir)})
				g.expect()
			}
			pass(time.Minute)
			for range 2 {
				got := g.a()
				j := decode[listedJob](t, g.must(200, "GET", "/jobs/"+*got.Job, ""))
				equal(t, "schedule", fmt.Sprint(got.Status, " ", *got.Outcome, " ", got.Response.Code), "idle "+c.want)
				equal(t, "job", fmt.Sprint(*j.Schedule, j.Request.URI, " ", *j.Outcome, " ", j.Response.Code), idA+"/x "+c.want)
				g.restart(0)
			}
		})
	}
}

func TestALinkToAJobHoldsUntilTheNextJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{})
		g.must(201, "POST", postA+"/3600/jobs/run/x", "")
		synctest.Wait()
		for _, c := range []struct {
			change func()
			code   int
		}{
			{func() {}, 200},
			{func() { pass(time.Hour) }, 404},
			{func() { g.must(200, "DELETE", putA, "") }, 404},
		} {
			link := "/jobs/" + *g.a().Job
			c.change()
			for range maxHistory {
				g.must(202, "POST", "/jobs/run/other", "")
				synctest.Wait()
			}
			g.must(c.code, "GET", link, "")
		}
		equal(t, "jobs", len(g.jobList()), maxHistory)
	})
}

func TestFireTimesThatFindAJobWaitingAreSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mux := http.NewServeMux()
		mux.Handle("/ahead", sleeper(55*time.Second))
		g := newRig(t, Config{Dir: t.TempDir(), App: mux, MaxJobs: 1})
		g.must(202, "POST", "/jobs/run/ahead", "")
		g.must(201, "POST", postA+"/10/jobs/run/x", "")
		pass(61 * time.Second)
		g.restart(0)
		g.expect("00:00:00 POST /ahead", "00:00:55 POST /x", "00:01:00 POST /x")
		equal(t, "skipped", g.a().Skipped, 5)
	})
}

func TestAJobThatEndsCancelsNoIntentOfTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(*http.Request) error { time.Sleep(10 * time.Second); return nil }
		g := newRig(t, Config{Dir: t.TempDir(), Prepare: slow, App: sleeper(55 * time.Second)})
		g.must(201, "POST", postA+"/60/jobs/run/x", "")
		cut := g.watchSyncs()
		pass(70 * time.Second) // the first ends at 65 s, while the second is being prepared
		equal(t, "replays", len(g.take()), 2)
		newRig(t, Config{Dir: cut()}).expect()
	})
}

func TestHistoryIsBoundedButKeepsRunningJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mux := http.NewServeMux()
		mux.Handle("/slow", sleeper(time.Minute))
		g := newRig(t, Config{App: mux})
		g.must(202, "POST", "/jobs/run/slow", "")
		var locations []string
		for i := range maxHistory + 1 {
			locations = append(locations, g.must(202, "POST", fmt.Sprint("/jobs/run/", i), "").Header().Get("Location"))
			synctest.Wait()
		}
		g.must(404, "GET", locations[0], "")
		g.must(200, "GET", locations[1], "")
		jobs := g.jobList()
		equal(t, "jobs", len(jobs), maxHistory+1)
		equal(t, "first and last", jobs[0].Request.URI+" "+jobs[maxHistory].Request.URI, "/1000 /slow")
	})
}

func TestAFullPoolRefusesACallerAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(time.Minute), MaxJobs: 2})
		g.must(202, "POST", "/jobs/run/x", "")
		g.must(201, "POST", postA+"/3600/x", "")
		synctest.Wait()
		equal(t, "Retry-After", g.must(503, "POST", "/jobs/run/x", "").Header().Get("Retry-After"), "1")
		pass(time.Minute)
		g.must(202, "POST", "/jobs/run/x", "")
		g.must(202, "POST", "/jobs/run/x", "")
	})
}

func TestRunsThatAreDueTogetherWaitTheirTurnUnderOneBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(time.Second)})
		for i := range 200 {
			g.must(201, "POST", fmt.Sprint("/schedules/schedule/", numberedID(i), "/0001/3600", []string{"/", "/jobs/run/"}[i%2], i), "")
		}
		pass(time.Minute)
		waiting := 0
		for _, v := range g.list() {
			if v.Status == "waiting" {
				waiting++
			}
		}
		equal(t, "waiting", waiting, 200-64)
		pass(time.Minute)
		bySecond, paths := map[int]int{}, map[string]bool{}
		for _, r := range g.take() {
			bySecond[r.at.Second()]++
			paths[r.line] = true
		}
		equal(t, "replays in each second", bySecond, map[int]int{0: 64, 1: 64, 2: 64, 3: 8})
		equal(t, "different paths", len(paths), 200)
		for _, v := range g.list() {
			equal(t, "status and outcome", v.Status+" "+*v.Outcome, "idle completed")
		}
	})
}

func TestAStandstillIsLoggedOnce(t *testing.T) {
	const message = "every place is taken"
	for _, target := range []string{"/x", "/jobs/run/x"} {
		synctest.Test(t, func(t *testing.T) {
			log := captureLog(t)
			g := newRig(t, Config{App: sleeper(time.Hour)})
			for i := range 65 {
				g.must(201, "POST", fmt.Sprint("/schedules/schedule/", numberedID(i), "/0001/86400", target), "")
			}
			pass(time.Minute + standstill)
			equal(t, "lines at first", strings.Count(log.String(), message), 1)
			pass(time.Hour)
			equal(t, "lines in all", strings.Count(log.String(), message), 1)
			equal(t, "replays", len(g.take()), 65)
		})
	}
}

func TestACrowdThatMovesIsNoStandstill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := captureLog(t)
		g := newRig(t, Config{App: sleeper(standstill - time.Second), MaxJobs: 2})
		for i := range 10 {
			g.must(201, "POST", fmt.Sprint("/schedules/schedule/", numberedID(i), "/0001/86400/x"), "")
		}
		pass(time.Hour)
		equal(t, "replays", len(g.take()), 10)
		equal(t, "log", log.String(), "")
	})
}

func TestAFrequentScheduleWhoseJobsHangLeavesRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, mux := captureLog(t), http.NewServeMux()
		mux.Handle("/hang", sleeper(time.Hour))
		mux.Handle("/slow", sleeper(90*time.Second))
		g := newRig(t, Config{App: mux})
		g.must(201, "POST", postA+"/1/jobs/run/hang", "")
		pass(2 * time.Minute)
		equal(t, "hung jobs", len(g.take()), 1+48)
		equal(t, "status", g.a().Status, "waiting")
		contains(t, log.String(), "too many jobs overlap", idA)

		g.must(202, "POST", "/jobs/run/caller", "")
		g.expect("00:02:00 POST /caller")
		// Its second job may not overlap, and goes as soon as the first has ended.
		g.must(201, "POST", postB+"/60/jobs/run/slow", "")
		pass(100 * time.Second)
		g.expect("00:02:00 POST /slow", "00:03:30 POST /slow")
		g.must(200, "DELETE", putB, "")

		g.must(200, "POST", postA+"/3600/mended", "")
		g.expect("00:03:40 POST /mended")

		pass(10 * time.Minute) // the hung jobs time out, and give up their places
		g.must(200, "POST", postA+"/1/jobs/run/hang", "")
		pass(2 * time.Minute)
		equal(t, "hung jobs again", len(g.take()), 1+48)
		pass(10 * time.Minute)
		contains(t, log.String(), "fire times were skipped while a run was waiting or going\" replay=schedule/"+idA)
	})
}

func TestHungJobsAreListedAndHoldUpNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release, mux := make(chan struct{}), http.NewServeMux()
		mux.HandleFunc("/hang", func(http.ResponseWriter, *http.Request) { <-release })
		g := newRig(t, Config{App: mux, MaxJobs: 2, Timeout: time.Second})
		first := g.must(202, "POST", "/jobs/run/hang", "").Header().Get("Location")
		g.must(202, "POST", "/jobs/run/hang", "")
		pass(time.Second)
		for range maxHistory + 1 {
			g.must(202, "POST", "/jobs/run/other", "")
			synctest.Wait()
		}
		j := decode[listedJob](t, g.must(200, "GET", first, ""))
		equal(t, "a hung job", fmt.Sprint(j.Status, " ", j.Stuck), "failed 1")

		for range 2*maxStuck - 2 {
			g.must(202, "POST", "/jobs/run/hang", "")
			pass(time.Second)
		}
		contains(t, g.must(503, "POST", "/jobs/run/other", "").Body.String(), "20 jobs timed out")
		contains(t, g.must(200, "GET", "/jobs/list", "", "Accept", browserAccept).Body.String(), "1 still running")
		g.must(201, "POST", postA+"/3600/other", "")
		synctest.Wait()
		equal(t, "a schedule meanwhile", *g.a().Outcome, "completed")

		close(release)
		synctest.Wait()
		equal(t, "stuck", decode[listedJob](t, g.must(200, "GET", first, "")).Stuck, 0)
		equal(t, "jobs", len(g.jobList()), maxHistory)
		g.must(202, "POST", "/jobs/run/other", "")
	})
}

func TestARunThatIsReplacedWhileItWaitsIsNotSentAndKeepsNoPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(time.Minute), MaxJobs: 1})
		g.must(202, "POST", "/jobs/run/ahead", "")
		g.must(201, "POST", postA+"/3600/old", "")
		synctest.Wait()
		g.must(201, "POST", postB+"/3600/behind", "")
		pass(time.Second)
		equal(t, "statuses", g.list()[0].Status+" "+g.list()[1].Status, "waiting waiting")
		g.must(200, "POST", postA+"/1000/3600/new", "")
		equal(t, "status once replaced", g.a().Status, "idle")
		pass(time.Hour - 2*time.Second)
		equal(t, "status", g.a().Status, "idle")
		g.expect("00:00:00 POST /ahead", "00:01:00 POST /behind")
	})
}

func TestARunThatWaitsSendsTheRequestThatWasPutLast(t *testing.T) {
	for _, old := range []string{"/old", "/jobs/run/old"} {
		for _, latest := range []string{"/new", "/jobs/run/new"} {
			synctest.Test(t, func(t *testing.T) {
				g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(2 * time.Minute), MaxJobs: 1})
				g.must(202, "POST", "/jobs/run/ahead", "")
				g.must(201, "POST", postA+"/0001/3600"+old, "")
				pass(90 * time.Second)
				g.must(200, "POST", postA+"/0001/3600"+latest, "")
				pass(time.Minute)
				g.expect("00:00:00 POST /ahead", "00:02:00 POST /new")
				equal(t, "it is a job", g.a().Job != nil, latest != "/new")
			})
		}
	}
}

func TestAChangeWhileARunWaitsCountsNoFireTimeTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mux := http.NewServeMux()
		mux.Handle("/ahead", sleeper(330*time.Second))
		g := newRig(t, Config{App: mux, MaxJobs: 1})
		g.must(202, "POST", "/jobs/run/ahead", "")
		g.must(201, "PUT", putA, putTrigger("* * * * *"))
		pass(210 * time.Second)
		g.must(200, "PUT", putA, putTrigger("* * * * * until 2001-01-01"))
		pass(130 * time.Second)
		equal(t, "replays", len(g.take()), 2)
		equal(t, "the other fire times", g.a().Skipped+g.a().Missed, 4)
	})
}

func TestADelayCountsFromTheEndOfItsJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(time.Minute)})
		g.must(201, "PUT", putA, `{"trigger": "@delay 10s", "path": "/jobs/run/x"}`)
		pass(2 * time.Minute)
		g.expect("00:00:00 POST /x", "00:01:10 POST /x")
	})
}

func TestAJobWhoseScheduleIsDeletedBeforeItIsSentIsNotListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Prepare: func(*http.Request) error { time.Sleep(time.Minute); return nil }})
		g.must(201, "POST", postA+"/3600/jobs/run/x", "")
		pass(time.Second)
		g.must(200, "DELETE", putA, "")
		pass(time.Minute)
		g.expect()
		equal(t, "jobs", len(g.jobList()), 0)
	})
}
