package httpsched

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/cronexpr/cronexpr/httpsched/internal/store"
)

const (
	idA = "77916239-0dfe-4217-9e2a-ceaa9e5bed42"
	idB = "b0000000-0000-4000-8000-00000000000b"

	postA = "/schedules/schedule/" + idA
	postB = "/schedules/schedule/" + idB
	putA  = "/schedules/" + idA
	putB  = "/schedules/" + idB
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if dir := os.Getenv(crowdDirVariable); dir != "" {
		runUntilKilled(dir)
	}
	if dir := os.Getenv(victimDirVariable); dir != "" {
		writeUntilKilled(dir, os.Getenv(victimLifeVariable))
	}
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line overrides it
		panic(err)
	}
	os.Exit(m.Run())
}

func numberedID(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

func allow(*http.Request) bool { return true }

// A seen is a request that reached the application.
type seen struct {
	at     time.Time
	line   string // such as "POST /path?query"
	header http.Header
	body   string
}

// A rig is a Service and an application that notes what reaches it.
type rig struct {
	*Service
	t      testing.TB
	config Config

	syncHook atomic.Pointer[func(*os.File) error]

	mu   sync.Mutex
	seen []seen
}

func newRig(t testing.TB, config Config) *rig {
	t.Helper()
	g := &rig{t: t}
	app := config.App
	config.App = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		g.mu.Lock()
		g.seen = append(g.seen, seen{time.Now().UTC(), r.Method + " " + r.URL.RequestURI(), r.Header.Clone(), string(body)})
		g.mu.Unlock()
		if app != nil {
			app.ServeHTTP(w, r)
		} else {
			fmt.Fprint(w, "done")
		}
	})
	if config.Authorize == nil {
		config.Authorize = allow
	}
	g.config = config
	g.open()
	t.Cleanup(func() { g.Close() })
	return g
}

func (g *rig) open() {
	g.t.Helper()
	g.config.sync = func(f *os.File) error {
		if hook := g.syncHook.Load(); hook != nil && *hook != nil {
			return (*hook)(f)
		}
		return nil // a copy of the files needs no sync
	}
	s, err := New(g.config)
	if err != nil {
		g.t.Fatal(err)
	}
	g.Service = s
}

// restart closes the Service and, after a while, opens another like it.
func (g *rig) restart(down time.Duration) {
	g.t.Helper()
	if err := g.Close(); err != nil {
		g.t.Fatal(err)
	}
	time.Sleep(down)
	g.open()
	synctest.Wait()
}

// send serves a request, whose headers are given as name, value, name, value.
func send(h http.Handler, method, target, body string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	for pair := range slices.Chunk(header, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

// must is send, and fails the test unless the status is code.
func (g *rig) must(code int, method, target, body string, header ...string) *httptest.ResponseRecorder {
	g.t.Helper()
	w := send(g, method, target, body, header...)
	if w.Code != code {
		g.t.Fatalf("%s %s: %d %s, want %d", method, target, w.Code, w.Body, code)
	}
	return w
}

func decode[T listedSchedule | listedJob | scheduleList | jobList](t testing.TB, w *httptest.ResponseRecorder) T {
	t.Helper()
	var v T
	if err := json.Unmarshal(w.Body.Bytes(), &v); err != nil {
		t.Fatalf("%v in %s", err, w.Body)
	}
	return v
}

// The listed types are a client's reading of the JSON.

type listedRun struct {
	Request  struct{ Raw, Method, URI, Entity string }
	Response *struct {
		Raw, Status, Entity string
		Code                int
		Truncated           bool
	}
	Started, Completed *time.Time
	Duration           *float64
	Error, Outcome     *string
	Stuck              int
}

type listedSchedule struct {
	ID, Status                    string
	Start, Cron, Expression, Zone *string
	Seconds                       *int64
	Next                          *time.Time
	Trigger                       string
	Job                           *string
	Skipped, Missed               int
	listedRun
}

type listedJob struct {
	ID, Status string
	Schedule   *string
	listedRun
}

type scheduleList struct {
	Schedules []listedSchedule
	Next      string
}

type jobList struct {
	Jobs []listedJob
	Next string
}

func (g *rig) list() []listedSchedule {
	g.t.Helper()
	return decode[scheduleList](g.t, g.must(200, "GET", "/schedules/list", "")).Schedules
}

// a returns the schedule idA.
func (g *rig) a() listedSchedule {
	g.t.Helper()
	return decode[listedSchedule](g.t, g.must(200, "GET", putA, ""))
}

func (g *rig) jobList() []listedJob {
	g.t.Helper()
	return decode[jobList](g.t, g.must(200, "GET", "/jobs/list", "")).Jobs
}

// take returns the requests that reached the application since the last call.
func (g *rig) take() []seen {
	synctest.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	taken := g.seen
	g.seen = nil
	return taken
}

// expect checks what take returns, each as "15:04:05 POST /path" in UTC. The
// clock of testing/synctest starts at midnight on Saturday 1 January 2000.
func (g *rig) expect(want ...string) {
	g.t.Helper()
	var got []string
	for _, s := range g.take() {
		got = append(got, s.at.Format(time.TimeOnly)+" "+s.line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		g.t.Errorf("replays (-want +got):\n%s", diff)
	}
}

// pass lets d go by, and everything that is then due happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// sleeper is a handler that takes d, or until it is cancelled.
func sleeper(d time.Duration) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(d):
		case <-r.Context().Done():
		}
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(listedSchedule{}, listedJob{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in: %s", part, excerpt(text, 2000))
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	loc, err := time.LoadLocation(name)
	check(t, err)
	return loc
}

// files returns the content of each file in dir, by name.
func files(t testing.TB, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	content := map[string]string{}
	for _, e := range entries {
		if !e.IsDir() && e.Name() != "httpsched.lock" {
			data, err := os.ReadFile(filepath.Join(dir, e.Name()))
			check(t, err)
			content[e.Name()] = string(data)
		}
	}
	return content
}

// A logBuffer may be read while the Service is running.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func captureLog(t testing.TB) *logBuffer {
	log, before := new(logBuffer), slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	t.Cleanup(func() { slog.SetDefault(before) })
	return log
}

// setSync has f called in place of each sync of a file or directory.
func (g *rig) setSync(f func(*os.File) error) { g.syncHook.Store(&f) }

// stored returns the schedules that a copy of dir opens with.
func stored(t testing.TB, dir string) (all []schedule) {
	t.Helper()
	disk, saved, err := store.Open[schedule, progress](copyOf(t, dir), noSync, (*schedule).load)
	check(t, err)
	check(t, disk.Close())
	for _, c := range saved {
		if c.Note != nil && c.Note.Series == c.Schedule.Series {
			c.Schedule.progress = *c.Note
		}
		all = append(all, c.Schedule)
	}
	return all
}

// copyOf returns a copy of dir, which is what kill -9 would leave of it now.
func copyOf(t testing.TB, dir string) string {
	t.Helper()
	clone := t.TempDir()
	for name, data := range files(t, dir) {
		check(t, os.WriteFile(filepath.Join(clone, name), []byte(data), 0o600))
	}
	return clone
}

// A gate holds up the syncs of a rig until it is opened.
type gate struct {
	open chan struct{}
	held atomic.Int32
}

func (g *rig) holdSyncs() *gate {
	h := &gate{open: make(chan struct{})}
	g.setSync(func(*os.File) error {
		h.held.Add(1)
		<-h.open
		return nil
	})
	return h
}

func noSync(*os.File) error { return nil }

const (
	fileSuffix = ".json"
	tempSuffix = ".json.tmp"
)

// watchSyncs returns a function that gives what a power cut would leave of g's
// directory: the journal as it was last synced, and as if from an earlier boot.
func (g *rig) watchSyncs() (powerCut func() (dir string)) {
	var synced atomic.Pointer[[]byte]
	g.setSync(func(f *os.File) error {
		if data, err := os.ReadFile(f.Name()); err == nil && strings.Contains(f.Name(), "runs.log") {
			synced.Store(&data)
		}
		return nil
	})
	return func() string {
		synctest.Wait()
		dir := copyOf(g.t, g.config.Dir)
		_, lines, _ := bytes.Cut(*synced.Load(), []byte("\n"))
		header := fmt.Sprintf(`httpsched 3 %019d "earlier" `, 0)
		data := fmt.Appendf(nil, "%s%08x\n%s", header, crc32.ChecksumIEEE([]byte(header)), lines)
		check(g.t, os.WriteFile(filepath.Join(dir, "runs.log"), data, 0o600))
		return dir
	}
}
