package main

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

func TestExampleSendsAReport(t *testing.T) {
	pool := pgtest.Schema(t, -1)
	t.Setenv("DATABASE_URL", pool.Config().ConnString())
	if err := run([]string{"migrate"}); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error, 1)
	go func() { result <- serve(ctx, pool) }()
	pgtest.Wait(t, "a report", func() (sent bool) {
		const query = "SELECT EXISTS (SELECT FROM river_job WHERE kind = 'report' AND state = 'completed')"
		if err := pool.QueryRow(ctx, query).Scan(&sent); err != nil {
			t.Fatal(err)
		}
		return sent || len(result) > 0
	})
	cancel()
	if err := <-result; err != nil {
		t.Fatal(err)
	}
}

func TestDocsQuoteTheExample(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	source := read("main.go")
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../../docs/cluster.md"), -1)
	if len(blocks) == 0 {
		t.Error("the page has no Go code")
	}
	for _, block := range blocks {
		if !strings.Contains(source, block[1]) {
			t.Errorf("not in main.go:\n%s", block[1])
		}
	}
}
