package main

import (
	"context"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Each curl line in the manual follows a comment that ends with its status.
var curlLine = regexp.MustCompile(`(?m)^# .*: (\d{3})\n(curl (?:.*\\\n)*.*)$`)

func TestTheManualsCurlLines(t *testing.T) {
	for _, tool := range []string{"sh", "curl"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	manual, err := os.ReadFile("../../docs/http.md")
	if err != nil {
		t.Fatal(err)
	}
	lines := curlLine.FindAllStringSubmatch(string(manual), -1)
	if all := strings.Count(string(manual), "curl -"); len(lines) != all || all == 0 {
		t.Fatalf("found a status for %d of the %d curl lines", len(lines), all)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- serve(ctx, listener, dir, "choose-one") }()
	defer func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	}()
	run := func(line string) string {
		cmd := exec.CommandContext(ctx, "sh", "-c", line)
		cmd.Env = append(os.Environ(), "no_proxy=*", "PASSWORD=choose-one", "URL=http://"+listener.Addr().String(), "ID=77916239-0dfe-4217-9e2a-ceaa9e5bed42")
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		return string(out)
	}

	for _, m := range lines {
		if out := run(m[2]); !strings.HasPrefix(out, "HTTP/1.1 "+m[1]) {
			t.Errorf("%s\nwant %s, got %s", m[2], m[1], out)
		}
	}
	if out := run(`curl -i "$URL/schedules/list"`); !strings.HasPrefix(out, "HTTP/1.1 401") {
		t.Errorf("without the password, got %s", out)
	}
	// The job gets past the application's login only if Prepare works.
	jobs := `"running"`
	for strings.Contains(jobs, `"running"`) {
		jobs = run(`curl -u "admin:$PASSWORD" "$URL/jobs/list"`)
	}
	if !strings.Contains(jobs, "built the urgent report") {
		t.Errorf("the job did not build its report: %s", jobs)
	}
}

func TestTheServerSaysHowToLogInAndWhatARestartKeeps(t *testing.T) {
	var out strings.Builder
	password := introduce(&out, "", "")
	for _, want := range []string{"user name is admin", "password is " + password + "\n", "will not outlast a restart"} {
		if password == "" || !strings.Contains(out.String(), want) {
			t.Errorf("no %q in %q", want, &out)
		}
	}
	out.Reset()
	password = introduce(&out, "choose-one", "state")
	if text := out.String(); password != "choose-one" || strings.Contains(text, password) ||
		!strings.Contains(text, "user name is admin") || !strings.Contains(text, "kept in state") {
		t.Errorf("with a password and a directory: %q, and %q", password, text)
	}
}
