package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/outage"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
	"github.com/cronexpr/cronexpr/internal/doctest"
)

func TestServiceThatStartsBeforeItsDatabase(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	pool := pgtest.Schema(t, -1)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	call := func(request, body string) string {
		method, path, _ := strings.Cut(request, " ")
		r, err := http.NewRequest(method, "http://"+listener.Addr().String()+path, strings.NewReader(body))
		must(err)
		response, err := http.DefaultClient.Do(r)
		must(err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(err)
		return response.Status + " " + string(text)
	}
	want := func(request, body, status, text string) {
		t.Helper()
		if got := call(request, body); !strings.HasPrefix(got, status) || !strings.Contains(got, text) {
			t.Errorf("%s: got %s, want %s with %s", request, got, status, text)
		}
	}

	ctx, stop := context.WithCancel(t.Context())
	result := make(chan error, 1)
	must(outage.Crash(func() {
		go func() { result <- serve(ctx, pool, listener) }()
		want("GET /customers", "", "503", "not available")
	}))
	pgtest.Wait(t, "the service", func() bool { return strings.HasPrefix(call("GET /customers", ""), "200") })

	want("GET /customers", "", "200", "[]")
	want("PUT /customers/acme", "0 9 * * *", "400", "bind a named zone")
	want("PUT /customers/acme", "CRON_TZ=UTC 0 25 * * *", "400", "25")
	want("PUT /customers/acme", "@every 1h\n", "200", `"customer":"acme"`)
	pgtest.Wait(t, "a report", func() bool { return strings.Contains(call("GET /customers", ""), `"LastState":"completed"`) })
	want("POST /customers/acme/pause", "", "200", `"Paused":true`)
	want("POST /customers/acme/run", "", "200", `"LastJob":2`)
	want("POST /customers/acme/resume", "", "200", `"Paused":false`)
	const thirdBusinessDay = `{"nth": 3, "zone": "Europe/Berlin", "holidays": ["2099-01-01"]}`
	want("PUT /customers/birch/business-day", thirdBusinessDay, "200", `MON-FRI except 2099-01-01 nth 3"`)
	want("PUT /customers/birch/business-day", `{"nth": -1, "zone": "UTC"}`, "200", `MON-FRI nth -1"`)
	want("PUT /customers/birch/business-day", `{"nth": 0, "zone": "UTC"}`, "400", "nth")
	want("PUT /customers/birch/business-day", `{"nth": 3}`, "400", "zone")
	want("DELETE /customers/acme", "", "204", "")
	want("GET /customers/acme", "", "404", "no such customer")
	stop()
	must(<-result)
}

func TestBusinessDay(t *testing.T) {
	trigger, err := businessDay{3, "Europe/Berlin", []string{"2027-01-01"}}.trigger()
	next := trigger.Next(time.Date(2026, 12, 20, 0, 0, 0, 0, time.UTC))
	if want := time.Date(2027, 1, 6, 8, 0, 0, 0, time.UTC); err != nil || !next.Equal(want) {
		t.Errorf("got %v and %v, want %v", next, err, want)
	}
}

func TestDocsQuoteTheExamples(t *testing.T) {
	doctest.Quotes(t, "../../docs/cluster.md", "main.go", "../example_test.go", "../pgtest/pgtest_test.go",
		"../../interop/clustermetrics/metrics_test.go")
}
