package httpsched

import (
	"fmt"
	"net/http"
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
		equal(t, "Location", location, "/jobs/"+decode[jobView](t, w).ID)
		replay := g.take()[0]
		equal(t, "replay", replay.line+" "+replay.body, "POST /some/request?x=1 hi")

		j := decode[jobView](t, g.must(200, "GET", location, ""))
		equal(t, "while running", fmt.Sprintf("%v %v %v", j.Status, j.Response, j.Duration), "running <nil> <nil>")
		pass(time.Minute)
		j = decode[jobView](t, g.must(200, "GET", location, ""))
		equal(t, "afterwards", fmt.Sprintf("%v %v %v", j.Status, j.Response.Code, *j.Duration), "completed 200 3")
		equal(t, "list", g.jobList(), []jobView{j})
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
		contains(t, got.Response.Raw, "HTTP/1.1 202 Accepted\r\n", "Location: /jobs/"+j.ID, `"id":"`+j.ID)
		equal(t, "job's schedule", *j.Schedule, idA)
	})
}

func TestAFullPoolRefusesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deaf := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Minute) })
		g := newRig(t, Config{App: deaf, MaxJobs: 2, Timeout: time.Second})
		g.must(202, "POST", "/jobs/run/x", "")
		g.must(202, "POST", "/jobs/run/x", "")
		equal(t, "Retry-After", g.must(503, "POST", "/jobs/run/x", "").Header().Get("Retry-After"), "1")
		g.must(201, "POST", postA+"/3600/jobs/run/x", "")
		pass(59 * time.Second)
		contains(t, *g.a().Error, "too many jobs")
		g.must(503, "POST", "/jobs/run/x", "") // they have timed out, but are still there
		pass(time.Second)
		g.must(202, "POST", "/jobs/run/x", "")
		pass(time.Minute)
		equal(t, "replays", len(g.take()), 3)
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
