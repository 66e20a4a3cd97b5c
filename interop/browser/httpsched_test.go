package browser

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/cronexpr/cronexpr/httpsched"
)

func scheduleID(n int) string { return fmt.Sprintf("77916239-0dfe-4217-9e2a-%012d", n) }

// scheduleLists returns the address of a Service, mounted under a prefix, whose
// first three schedules have run. Of them, the second and third have failed.
func scheduleLists(t *testing.T) string {
	logger := slog.Default()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	t.Cleanup(func() { slog.SetDefault(logger) })

	app := http.NewServeMux()
	app.HandleFunc("/reports/{name}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "built the ", r.PathValue("name"), " report")
	})
	app.HandleFunc("/invoices/send", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<b>mail is down</b> "+strings.Repeat("=", 300), http.StatusBadGateway)
	})
	service, err := httpsched.New(httpsched.Config{App: app, Authorize: func(*http.Request) bool { return true }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { service.Close() })
	send := func(method, target, body string) string {
		w := httptest.NewRecorder()
		service.ServeHTTP(w, httptest.NewRequest(method, target, strings.NewReader(body)))
		if w.Code >= http.StatusMultipleChoices {
			t.Fatalf("%s %s: %d %s", method, target, w.Code, w.Body)
		}
		return w.Body.String()
	}
	for n, body := range []string{
		`{"seconds": 3600, "path": "/jobs/run/reports/hourly", "body": {"to": "sales"}}`,
		`{"seconds": 86400, "path": "/jobs/run/invoices/send"}`,
		`{"seconds": 604800, "path": "/gone?token=` + strings.Repeat("0123456789", 30) + `"}`,
		`{"cron": "0 15 10 ? * 6L", "zone": "America/Argentina/Buenos_Aires", "method": "GET", "path": "/reports/month-end"}`,
		`{"trigger": "@every 2w from 2100-01-04T09:00", "zone": "Europe/Berlin", "path": "/reports/sprint"}`,
	} {
		send(http.MethodPut, "/schedules/"+scheduleID(n), body)
	}
	send(http.MethodPost, "/jobs/run/reports/urgent", "")
	for strings.Count(send(http.MethodGet, "/schedules/list", "")+send(http.MethodGet, "/jobs/list", ""), `"outcome":"completed"`) < 6 {
		time.Sleep(time.Millisecond)
	}
	return serve(t, http.StripPrefix("/admin", service)) + "/admin"
}

// follow clicks a link, and waits for the page whose address ends so.
func (b *tab) follow(selector, ending string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
	b.waitFor(fmt.Sprintf(`location.href.endsWith(%q) && document.readyState == "complete"`, ending))
}

// checkCells fails the test if the text of a cell runs out of it.
func (b *tab) checkCells() {
	b.t.Helper()
	spilled := eval[[]string](b, `[...document.querySelectorAll("td")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)`)
	if len(spilled) > 0 {
		b.t.Errorf("these do not fit their cells: %q", spilled)
	}
}

func TestScheduleLists(t *testing.T) {
	browser, url := newTab(t), scheduleLists(t)
	for _, width := range []int64{desktop, 1060, tablet, phone} { // 1060 is about the narrowest that has columns
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			b := browser.with(t)
			look := func(name string) {
				t.Helper()
				b.checkFits(width)
				b.checkCells()
				b.screenshot(fmt.Sprint(name, "-", width))
			}
			b.open(url+"/schedules/list", width)
			look("schedules")
			b.want(".status", "idle", "idle", "idle", "idle", "idle")
			b.wantSome(".next", "2100-01-04 08:00:00")
			b.wantSome(".result", "<b>mail is down</b>")
			if !eval[bool](b, `[".status", ".next"].every(s => document.querySelector(s).getBoundingClientRect().bottom < innerHeight)`) {
				t.Error("the first schedule's status or next run is off the screen")
			}

			b.follow(`a[href$="only=failed"]`, "/admin/schedules/list?only=failed")
			look("schedules-failed")
			b.want("[aria-current]", "Only failed")
			b.want(".what .line", scheduleID(1), scheduleID(2))
			b.want(".result .failed", "502 Bad Gateway", "404 Not Found")

			b.follow("td a", "/admin/jobs/list?schedule="+scheduleID(1))
			look("jobs-of-one")
			b.want(".request", "POST /invoices/send")
			b.follow("td a", "/admin/schedules/list?schedule="+scheduleID(1))
			b.want(".request", "POST /jobs/run/invoices/send")

			b.follow("a.other", "/admin/jobs/list")
			look("jobs")
			b.want(".status", "completed", "completed", "completed")
			b.follow(`a[href$="only=failed"]`, "/admin/jobs/list?only=failed")
			b.want(".request", "POST /invoices/send")
		})
	}
}
