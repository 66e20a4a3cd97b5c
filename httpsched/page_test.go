package httpsched

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
)

const browserAccept = "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,*/*;q=0.8"

func TestOnlyABrowserGetsThePage(t *testing.T) {
	g := newRig(t, Config{})
	for accept, want := range map[string]string{
		browserAccept: "text/html", "TEXT/HTML": "text/html", "application/json;q=0.5, text/html": "text/html",
		"": "application/json", "*/*": "application/json", "text/html;q=0": "application/json", "application/json, text/html": "application/json",
		"text/*": "text/html", "text/html;q=0.1, */*": "application/json", "text/html;q=0.5, application/*": "application/json",
		"application/json;q=0, */*": "text/html", "text/*, text/html;q=0.1, */*;q=0.5": "application/json", "*/*;q=0.1, text/html;Q=0.2": "text/html",
	} {
		h := g.must(200, "GET", "/schedules/list", "", "Accept", accept).Header()
		contains(t, h.Get("Content-Type"), want)
		equal(t, "caching", h.Get("Vary")+" "+h.Get("Cache-Control"), "Accept no-store")
	}
}

func TestPageSaysWhatTheListDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Location: zone(t, "Europe/Paris"), App: http.NotFoundHandler()})
		contains(t, g.must(200, "GET", "/schedules/list", "", "Accept", browserAccept).Body.String(), "There are none")
		g.must(201, "PUT", putA, `{"cron": "0 15 10 ? * 6L", "zone": "Asia/Tokyo", "method": "GET", "path": "/report"}`)
		g.must(201, "POST", postB+"/0930/7200/sync", "\xff\xfe")
		g.must(201, "POST", "/schedules/schedule/"+numberedID(1)+"/90/missing", "")
		synctest.Wait()
		rows := strings.Split(g.must(200, "GET", "/schedules/list", "", "Accept", browserAccept).Body.String(), "<tr>")
		contains(t, rows[0], "3 in all", "Europe/Paris")
		contains(t, rows[2], "POST /missing", "Every 90 seconds", "2000-01-01 01:01:30", "idle", "2000-01-01 01:00:00", `"failed">404 Not Found`)
		contains(t, rows[3], idA, "GET /report", "last Friday", "0 15 10 ? * 6L", "Asia/Tokyo", "2000-01-28 02:15:00", "not yet")
		contains(t, rows[4], idB, "Every 2 hours", "from 09:30 Europe/Paris", "(not text)", "</table>")
	})
}

func TestCallersTextStaysText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })})
		const markup = `"><marquee>`
		g.must(201, "POST", postA+"/60/x?"+markup, markup)
		g.must(202, "POST", "/jobs/run/x?"+markup, markup)
		synctest.Wait()
		for _, path := range []string{"/schedules/list", "/jobs/list"} {
			w := g.must(200, "GET", path, "", "Accept", browserAccept)
			lacks(t, w.Body.String(), "<marquee")
			equal(t, "escaped copies", strings.Count(w.Body.String(), "&#34;&gt;&lt;marquee&gt;"), 3)
			contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'")
		}
		w := g.must(400, "GET", "/schedules/<marquee>", "", "Accept", browserAccept)
		equal(t, "a refusal", w.Header().Get("Content-Type")+" "+w.Header().Get("X-Content-Type-Options"), "text/plain; charset=utf-8 nosniff")
	})
}
