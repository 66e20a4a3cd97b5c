package httpsched

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAGuardedWriteOverwritesNothing(t *testing.T) {
	for _, write := range [][2]string{{"PUT", putA}, {"POST", postA + "/60/new"}, {"DELETE", putA}, {"POST", "/schedules/delete/" + idA}} {
		synctest.Test(t, func(t *testing.T) {
			g := newRig(t, Config{Dir: t.TempDir()})
			tag := func() string { return g.must(200, "GET", putA, "").Header().Get("ETag") }
			try := func(code int, name, value string) {
				t.Helper()
				g.must(code, write[0], write[1], putPath("/new"), name, value)
			}
			g.must(201, "PUT", putA, putPath("/first"))
			stale := tag()
			g.must(200, "PUT", putA, putPath("/second"))
			synctest.Wait()
			current := tag()
			g.restart(time.Second) // which spoils no tag

			for _, value := range []string{stale, "W/" + current, current[:17] + `"`, strings.TrimSuffix(current, `"`) + `.zzz"`, `"*"`, `"x,*,y"`, `""`, ""} {
				try(412, "If-Match", value)
				g.must(412, "GET", putA, "", "If-Match", value)
			}
			for _, value := range []string{"*", current, stale + ", W/" + current} {
				try(412, "If-None-Match", value)
			}
			equal(t, "path", g.a().Request.URI, "/second")
			try(200, "If-Match", stale+" , "+current)
		})
	}
}

func TestAGuardedCreate(t *testing.T) {
	g := newRig(t, Config{MaxSchedules: 1})
	for _, value := range []string{"*", `"x"`, `""`} {
		g.must(412, "PUT", putA, putPath("/x"), "If-Match", value)
		g.must(412, "POST", "/jobs/run/x", "", "If-Match", value)
		g.must(404, "DELETE", putA, "", "If-Match", value)
	}
	g.must(400, "PUT", putA, "{}", "If-Match", "*") // another fault comes first
	g.must(201, "PUT", putA, putPath("/x"), "If-None-Match", "*")
	g.must(200, "PUT", putA, putPath("/x"), "If-Match", "*")
}

func TestOfWritersWithOneTagOneWins(t *testing.T) {
	g := newRig(t, Config{Dir: t.TempDir()})
	g.must(201, "PUT", putA, `{"cron": "0 0 31 2 *", "path": "/x"}`)
	tag, codes := g.must(200, "HEAD", putA, "").Header().Get("ETag"), make(chan int)
	for i := range 20 {
		go func() { codes <- send(g, "PUT", putA, putPath(fmt.Sprint("/v", i)), "If-Match", tag).Code }()
	}
	got := map[int]int{}
	for range 20 {
		got[<-codes]++
	}
	equal(t, "codes", got, map[int]int{200: 1, 412: 19})
}

func TestAConditionalReadHidesNoRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{})
		g.must(201, "PUT", putA, putPath("/x"))
		job := g.must(202, "POST", "/jobs/run/x", "").Header().Get("Location")
		synctest.Wait()
		tag := g.must(200, "GET", putA, "").Header().Get("ETag")
		w := g.must(304, "GET", putA, "", "If-None-Match", "W/"+tag)
		equal(t, "tag and body", w.Header().Get("ETag")+w.Body.String(), tag)
		pass(time.Minute)
		g.must(200, "GET", putA, "", "If-None-Match", tag)
		g.must(412, "GET", putA, "", "If-Match", tag)
		g.must(412, "PUT", putA, putPath("/y"), "If-Match", tag)
		for _, path := range []string{"/schedules/list", "/jobs/list", job} {
			g.must(304, "HEAD", path, "", "If-None-Match", "*")
			g.must(412, "GET", path, "", "If-Match", tag)
			g.must(200, "GET", path, "", "If-Match", "*", "If-None-Match", tag)
		}
	})
}

func TestNoRunChangesTheTagOfADefinition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const definition = putA + "/definition"
		g := newRig(t, Config{Dir: t.TempDir()})
		g.must(404, "GET", definition, "")
		g.must(201, "POST", postA+"/1/x", "\xfe")
		before := g.must(200, "GET", definition, "")
		tag := before.Header().Get("ETag")
		contains(t, before.Body.String(), `"seconds":1,`, `"uri":"/x"`)
		pass(time.Minute)
		g.restart(time.Minute)
		equal(t, "definition", g.must(200, "GET", definition, "", "If-Match", tag).Body.String(), before.Body.String())
		g.must(304, "GET", definition, "", "If-None-Match", tag)
		g.must(412, "DELETE", putA, "", "If-Match", tag) // another resource, with a tag of its own

		g.must(200, "POST", postA+"/1/x", "\xff") // a body that is listed alike
		g.must(412, "PUT", definition, putPath("/y"), "If-Match", tag)
		tag = g.must(200, "HEAD", definition, "").Header().Get("ETag")
		pass(time.Minute)
		g.must(200, "PUT", definition, putPath("/y"), "If-Match", tag)
		g.must(412, "DELETE", definition, "", "If-Match", tag)
		g.must(200, "DELETE", definition, "", "If-Match", g.must(200, "HEAD", definition, "").Header().Get("ETag"))
		g.must(404, "GET", putA, "")
	})
}

func TestAllowNamesEveryMethodThatWorks(t *testing.T) {
	g := newRig(t, Config{})
	for path, want := range map[string]string{
		"/schedules/list": "GET, HEAD, POST", "/jobs/list": "GET, HEAD, POST", putA: "DELETE, GET, HEAD, PUT",
		"/jobs/" + idA: "GET, HEAD", "/jobs/run/x": "POST", postA + "/60/x": "POST", "/schedules/delete/" + idA: "POST",
	} {
		equal(t, path, g.must(405, "PATCH", path, "").Header().Get("Allow"), want)
		for _, method := range []string{"DELETE", "GET", "HEAD", "POST", "PUT"} {
			equal(t, method+" "+path, send(g, method, path, "").Code != 405, strings.Contains(want, method))
		}
	}
}

func TestAPartOfABodyIsNotTakenForTheWhole(t *testing.T) {
	g := newRig(t, Config{})
	contains(t, g.must(400, "PUT", putA, putPath("/x"), "Content-Range", "bytes 0-29/60").Body.String(), "Content-Range")
}
