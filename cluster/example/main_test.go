package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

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
	must(pgtest.Crash(func() {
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
	want("DELETE /customers/acme", "", "204", "")
	want("GET /customers/acme", "", "404", "no such customer")
	stop()
	must(<-result)
}

func TestDocsQuoteTheExamples(t *testing.T) {
	doctest.Quotes(t, "../../docs/cluster.md", "main.go", "../example_test.go")
}
