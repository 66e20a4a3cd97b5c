package httpsched_test

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/cronexpr/cronexpr/httpsched"
	"github.com/cronexpr/cronexpr/internal/doctest"
)

func TestTheManualQuotesCodeThatCompiles(t *testing.T) {
	doctest.Quotes(t, "../docs/http.md", "example_test.go")
}

func isAdmin(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer admin-token" }

// asAdmin serves one request, as a client of the server would send it.
func asAdmin(h http.Handler, method, target, body string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer admin-token")
	h.ServeHTTP(w, r)
	return w
}

func Example() {
	dir, err := os.MkdirTemp("", "schedules")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	built := make(chan string, 1)
	buildReport := func(_ http.ResponseWriter, r *http.Request) { built <- r.PathValue("name") }

	mux := http.NewServeMux()
	mux.HandleFunc("/reports/{name}", buildReport) // your routes first: New makes up missed runs at once

	service, err := httpsched.New(httpsched.Config{App: mux, Dir: dir, Authorize: isAdmin})
	if err != nil {
		log.Fatal(err)
	}
	defer service.Close() // or Shutdown(ctx), which lets running requests finish
	mux.Handle("/schedules/", service)
	mux.Handle("/jobs/", service)

	// Now and then every hour, POST /reports/hourly.
	w := asAdmin(mux, "POST", "/schedules/schedule/77916239-0dfe-4217-9e2a-ceaa9e5bed42/3600/reports/hourly", "")
	fmt.Println(w.Code, "built the", <-built, "report")
	// Output: 201 built the hourly report
}

func ExampleService_ServeHTTP_cron() {
	service, err := httpsched.New(httpsched.Config{App: http.NotFoundHandler(), Authorize: isAdmin})
	if err != nil {
		log.Fatal(err)
	}
	defer service.Close()

	// Quartz and Spring number the weekdays differently, so the first is refused.
	for _, body := range []string{
		`{"cron": "0 0 9 ? * 1-5", "path": "/reports/morning"}`,
		`{"cron": "0 0 9 ? * 1-5", "dialect": "spring", "path": "/reports/morning"}`,
	} {
		w := asAdmin(service, "PUT", "/schedules/77916239-0dfe-4217-9e2a-ceaa9e5bed42", body)
		var schedule struct{ Expression string }
		_ = json.Unmarshal(w.Body.Bytes(), &schedule) // a refusal is plain text
		fmt.Printf("%d %q\n", w.Code, schedule.Expression)
	}
	// Output:
	// 400 ""
	// 201 "0 0 9 * * MON-FRI"
}

// A caller's credentials are never kept, so Prepare gives each replay its own.
func ExampleConfig_prepare() {
	admitted := make(chan bool, 1)
	service, err := httpsched.New(httpsched.Config{
		App:       http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { admitted <- isAdmin(r) }),
		Authorize: isAdmin,
		Prepare: func(r *http.Request) error {
			r.Header.Set("Authorization", "Bearer admin-token")
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer service.Close()

	fmt.Println(asAdmin(service, "POST", "/jobs/run/reports/urgent", "").Code, <-admitted)
	// Output: 202 true
}
