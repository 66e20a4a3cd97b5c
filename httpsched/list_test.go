package httpsched

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPagesHoldEachScheduleOnceWhileOthersChange(t *testing.T) {
	g := newRig(t, Config{})
	h := http.StripPrefix("/admin", g)
	put := func(n int) { g.must(201, "PUT", "/schedules/"+numberedID(n), `{"cron": "0 0 31 2 *", "path": "/x"}`) }
	var want, got []string
	for n := 10; n > 0; n-- {
		put(n)
		want = slices.Insert(want, 0, numberedID(n))
	}
	for target := "/admin/schedules/list?limit=4"; target != ""; {
		w := send(h, "GET", target, "")
		list := decode[scheduleList](t, w)
		for _, v := range list.Schedules {
			got = append(got, v.ID)
		}
		equal(t, "size of the page", len(list.Schedules), min(4, 10-(len(got)-1)/4*4))
		target = list.Next
		if target != "" {
			equal(t, "Link", w.Header().Get("Link"), "<"+target+`>; rel="next"`)
		}
		if len(got) == 4 {
			g.must(200, "DELETE", "/schedules/"+got[3], "") // the cursor itself
			put(0)
		}
	}
	equal(t, "ids", got, want)
	for _, limit := range []string{"0", "-1", "ten", "1.5"} {
		contains(t, g.must(400, "GET", "/schedules/list?limit="+limit, "").Body.String(), "limit")
	}
	equal(t, "past the end", g.must(200, "GET", "/schedules/list?limit=9223372036854775807&after="+strings.ToUpper(idB), "").Body.String(),
		`{"schedules":[],"anyExists":true}`+"\n")
}

func TestJobsComeInPagesNewestFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{})
		for i := range 20 {
			g.must(202, "POST", fmt.Sprint("/jobs/run/", i), "")
		}
		var got []string
		for target := "/jobs/list?limit=7"; target != ""; {
			list := decode[jobList](t, g.must(200, "GET", target, ""))
			got, target = append(got, fmt.Sprint(list.Jobs[0].Request.URI, " ", len(list.Jobs))), list.Next
			g.must(202, "POST", "/jobs/run/later", "")
		}
		equal(t, "first and size of each page", got, []string{"/19 7", "/12 7", "/5 6"})
	})
}

func TestABrowserGetsPagesAndAProgramAll(t *testing.T) {
	g := newRig(t, Config{})
	for n := range 250 {
		g.must(201, "PUT", "/schedules/"+numberedID(n), `{"cron": "0 0 31 2 *", "path": "/x"}`)
	}
	equal(t, "schedules in JSON", len(g.list()), 250)
	page := g.must(200, "GET", "/schedules/list", "", "Accept", browserAccept).Body.String()
	lacks(t, page, "Previous")
	for _, step := range []struct {
		rel, want string
		rows      int
	}{{"next", "Rows 101 to 200", 100}, {"next", "Rows 201 to 250", 50}, {"prev", "Rows 101 to 200", 100}, {"prev", "Rows 1 to 100", 100}} {
		link := regexp.MustCompile(`rel="` + step.rel + `" href="([^"]+)"`).FindStringSubmatch(page)[1]
		page = g.must(200, "GET", html.UnescapeString(link), "", "Accept", browserAccept).Body.String()
		contains(t, page, "250 in all", step.want)
		equal(t, "rows", strings.Count(page, "<tr><td "), step.rows)
		equal(t, "a link to more", strings.Contains(page, "Next</a>"), step.rows == 100)
	}
}

// A sink is a client that keeps nothing.
type sink struct {
	http.ResponseWriter
	bytes int
}

func (w *sink) Write(p []byte) (int, error) { w.bytes += len(p); return len(p), nil }

func TestAListMakesNoCopyOfTheBodies(t *testing.T) {
	const count, size = 200, 64 << 10
	g := newRig(t, Config{})
	start := time.Now().UTC().Add(12 * time.Hour).Format("/1504")
	for n := range count {
		g.must(201, "POST", "/schedules/schedule/"+numberedID(n)+start+"/60/x", strings.Repeat("x", size))
	}
	var before, after runtime.MemStats
	w := &sink{ResponseWriter: httptest.NewRecorder()}
	runtime.ReadMemStats(&before)
	g.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/schedules/list", nil))
	runtime.ReadMemStats(&after)
	if made := after.TotalAlloc - before.TotalAlloc; w.bytes < 2*count*size || made > count*size/4 && !raceDetector() {
		t.Errorf("a list of %d bytes allocated %d", w.bytes, made)
	}
}

// raceDetector reports whether it is on, when sync.Pool drops buffers on purpose.
func raceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestHeadOfAListHasTheHeadersOfGetAndNoBody(t *testing.T) {
	g := newRig(t, Config{})
	g.must(201, "PUT", putA, putPath("/x"))
	g.must(201, "PUT", putB, putPath("/x"))
	for _, accept := range []string{"*/*", browserAccept} {
		head := g.must(200, "HEAD", "/schedules/list?limit=1", "", "Accept", accept)
		equal(t, "headers", head.Header(), g.must(200, "GET", "/schedules/list?limit=1", "", "Accept", accept).Header())
		equal(t, "body", head.Body.String(), "")
	}
}

func TestAListMayShowOnlyWhatFailedOrOneSchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mux := http.NewServeMux()
		mux.HandleFunc("/fine", func(http.ResponseWriter, *http.Request) {})
		mux.HandleFunc("/panic", func(http.ResponseWriter, *http.Request) { panic("boom") })
		mux.Handle("/going", sleeper(time.Hour))
		g := newRig(t, Config{App: mux})
		for n, path := range []string{"/fine", "/missing", "/going", "/jobs/run/panic", "/jobs/run/fine", "/panic"} {
			g.must(201, "POST", "/schedules/schedule/"+numberedID(n)+"/60"+path, "")
			synctest.Wait()
		}
		g.must(202, "POST", "/jobs/run/caller", "")
		synctest.Wait()
		for target, want := range map[string]string{
			"/schedules/list?only=failed":                           "/missing /jobs/run/panic /panic",
			"/schedules/list?only=FAILED&limit=1":                   "/missing /jobs/run/panic /panic",
			"/schedules/list?schedule=" + numberedID(2):             "/going",
			"/schedules/list?only=failed&schedule=" + numberedID(2): "",
			"/jobs/list?only=failed&limit=1":                        "/caller /panic",
			"/jobs/list?schedule=" + numberedID(4):                  "/fine",
			"/jobs/list?only=failed&schedule=" + numberedID(3):      "/panic",
		} {
			var got []string
			for next := target; next != ""; {
				w := g.must(200, "GET", next, "")
				for _, v := range decode[scheduleList](t, w).Schedules {
					got = append(got, v.Request.URI)
				}
				for _, v := range decode[jobList](t, w).Jobs {
					got = append(got, v.Request.URI)
				}
				next = decode[jobList](t, w).Next
			}
			equal(t, target, strings.Join(got, " "), want)
		}
		contains(t, g.must(400, "GET", "/jobs/list?only=running", "").Body.String(), "only=failed")
		contains(t, g.must(400, "GET", "/jobs/list?schedule=nightly", "").Body.String(), "not a UUID")
	})
}
