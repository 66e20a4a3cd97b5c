package httpsched

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func putPath(path string) string {
	text, _ := json.Marshal(path)
	return `{"seconds": 60, "path": ` + string(text) + `}`
}

var forbiddenPaths = []string{
	"/schedules", "/schedules/", "/schedules/list?x", "/SCHEDULES/list", "/ſchedules/list",
	"/%73chedules/list", "/%2573chedules/list", "/%25%37%33chedules/list", "/schedules%2Flist", "/%2Fschedules/list",
	"//schedules//list", "/./schedules/list", "/x/../schedules/list", "/%2e%2e/schedules/list",
	"/a%2Fb/../schedules/list", "/x/..;/schedules/list", "/schedules/../x",
	`/\schedules\list`, "/%5Cschedules%5clist", `/x\..\schedules`, "/schedules;v=1/list", "/schedules./list",
	"/schedules%20/list", "/schedules%00/list", "/schedules%3Fx",
	"/jobs/run", "/Jobs/Run/x", "/jobs//run/x", "/jobs/./run/x", "/jobs%2Frun/x", `/jobs\run\x`, "//jobs/run/x",
	"/jobs/run/jobs/run/x", "/jobs/run//jobs/%72un/x",
}

func TestTheServiceIsNoTargetHoweverSpelled(t *testing.T) {
	g := newRig(t, Config{})
	for _, path := range forbiddenPaths {
		for _, p := range []string{path, "/jobs/run" + path} {
			g.must(400, "POST", postA+"/60"+p, "")
			g.must(400, "PUT", putA, putPath(p))
		}
		g.must(400, "POST", "/jobs/run"+path, "")
	}
	g.must(400, "POST", "/jobs/run/jobs/run/x", "")
	equal(t, "schedules and jobs", len(g.list())+len(g.jobList()), 0)
}

func TestLookalikesAreTargets(t *testing.T) {
	g := newRig(t, Config{})
	for _, path := range []string{
		"/schedules-export", "/api/schedules/1", "/jobs/running", "/jobs/cleanup", "/run/jobs",
		"/x?next=/../schedules/", "/a..b/...", "/100%25",
	} {
		g.must(202, "POST", "/jobs/run"+path, "")
	}
}

func TestEveryRespellingIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{"/", "//", `\`, "/./", "/x/../", ";a=b/"})
		path := ""
		for _, name := range rapid.SampledFrom([][]string{{"schedules"}, {"schedules", "list"}, {"jobs", "run", "x"}}).Draw(t, "names") {
			path += separator.Draw(t, "separator") + name
		}
		for range rapid.IntRange(0, 3).Draw(t, "layers") {
			var next strings.Builder
			for _, c := range path {
				next.WriteString(rapid.SampledFrom([]string{string(c), strings.ToUpper(string(c)), fmt.Sprintf("%%%02x", c)}).Draw(t, "as"))
			}
			path = next.String()
		}
		if checkTarget("/"+path) == nil {
			t.Fatalf("/%s is accepted", path)
		}
	})
}

// The mark must hold alone, so these jobs start without the check of their path.
func TestNoSpellingGetsThroughTheMuxThatMountsTheService(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mux := http.NewServeMux()
		g := newRig(t, Config{App: mux})
		mux.Handle("/schedules/", g)
		mux.Handle("/jobs/", g)
		mux.HandleFunc("/work", func(http.ResponseWriter, *http.Request) {})
		for _, path := range forbiddenPaths {
			q, err := newRequest("POST", path, nil, nil)
			check(t, err)
			_, err = g.jobs.start(q)
			check(t, err)
			synctest.Wait()
			if r := g.jobList()[0].Response; r.Code != 403 && r.Code != 404 && r.Code/100 != 3 {
				t.Errorf("%s: %s", path, r.Raw)
			}
		}
		equal(t, "jobs", len(g.jobList()), len(forbiddenPaths))

		send(mux, "POST", postA+"/60/jobs/run/work", "")
		synctest.Wait()
		equal(t, "a schedule and its job", []int{g.a().Response.Code, g.jobList()[0].Response.Code}, []int{200, 200})
	})
}

// No check of the path can see through these applications.
func TestAReplayThatAppRoutesBackIsRefused(t *testing.T) {
	for name, disguise := range map[string]func(*http.Request) *http.Request{
		"as it is":    func(r *http.Request) *http.Request { return r },
		"new context": func(r *http.Request) *http.Request { return r.WithContext(context.Background()) },
		"new headers": func(r *http.Request) *http.Request {
			return httptest.NewRequestWithContext(r.Context(), r.Method, r.URL.String(), nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				mux := http.NewServeMux()
				g := newRig(t, Config{App: mux})
				mux.Handle("/schedules/", g)
				mux.Handle("/jobs/", g)
				mux.Handle("/alias/", http.StripPrefix("/alias", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					mux.ServeHTTP(w, disguise(r))
				})))
				for _, path := range []string{"/alias/schedules/delete/" + idA, "/alias" + postB + "/1/x", "/alias/jobs/run/x", "/jobs/list"} {
					send(mux, "POST", postA+"/60"+path, "")
					synctest.Wait()
					equal(t, "schedule for "+path, g.a().Response.Code, 403)
					send(mux, "POST", "/jobs/run"+path, "")
					synctest.Wait()
					equal(t, "job for "+path, g.jobList()[0].Response.Code, 403)
				}
				equal(t, "schedules", len(g.list()), 1)
				equal(t, "jobs", len(g.jobList()), 4)
			})
		})
	}
}

var writeRoutes = [][2]string{
	{"POST", postB + "/60/x"}, {"POST", postB + "/1000/60/x"}, {"PUT", putB},
	{"POST", "/schedules/delete/" + idA}, {"DELETE", putA}, {"POST", "/jobs/run/x"},
}

func TestEveryRouteNeedsAuthorize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Authorize: func(r *http.Request) bool { return r.Header.Get("X-Key") == "k" }})
		g.must(201, "POST", postA+"/1000/60/x", "", "X-Key", "k")
		for _, r := range append([][2]string{
			{"GET", "/schedules/list"}, {"POST", "/schedules/list"}, {"HEAD", "/schedules/"}, {"GET", putA},
			{"GET", "/jobs/list"}, {"GET", "/jobs/" + idA}, {"OPTIONS", putA}, {"GET", "/elsewhere"},
		}, writeRoutes...) {
			for _, header := range [][]string{nil, {"Httpsched-Replay", "schedule/" + idA}} {
				equal(t, "body", g.must(403, r[0], r[1], putPath("/x"), header...).Body.String(), "not authorized\n")
			}
		}
		g.must(200, "GET", putA, "", "X-Key", "k")
		g.must(404, "GET", putB, "", "X-Key", "k")
		pass(time.Minute)
		g.expect()
	})
}

func TestCrossOriginWritesAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{})
		g.must(201, "POST", postA+"/1000/60/x", "", "Sec-Fetch-Site", "same-origin")
		for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.example"}} {
			for _, r := range writeRoutes {
				contains(t, g.must(403, r[0], r[1], putPath("/x"), header...).Body.String(), "cross-origin")
			}
			g.must(200, "GET", "/schedules/list", "", header...)
		}
		equal(t, "schedules", len(g.list()), 1)
		g.expect()
	})
}
