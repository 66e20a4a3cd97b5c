package cluster

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
	"github.com/cronexpr/cronexpr/runner"
)

// An Example cannot skip itself when there is no database.
func TestMain(m *testing.M) {
	if os.Getenv("CRONEXPR_TEST_DATABASE_URL") == "" {
		_ = flag.Set("test.skip", "^Example") // fails only for a flag that does not exist
	}
	m.Run()
}

type note struct {
	Tick
	Text string `json:"text,omitzero"`
}

func (note) Kind() string { return "note" }

const (
	hourly   = "CRON_TZ=UTC @hourly"
	secondly = "CRON_TZ=UTC * * * * * *"
)

func stored(t *testing.T, name, trigger string) Schedule {
	t.Helper()
	return Schedule{Name: name, Trigger: parse(t, trigger), Args: note{}}
}

func coded(t *testing.T, name, trigger string) Job {
	t.Helper()
	return Job{Name: name, Trigger: parse(t, trigger), Args: func(k Tick) river.JobArgs { return note{Tick: k} }}
}

func parse(t *testing.T, text string) runner.Trigger {
	t.Helper()
	trigger, err := runner.ParseTrigger(text)
	must(t, err)
	return trigger
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks that err mentions text, or is nil if text is empty.
func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want %q", err, text)
	}
}

// offline returns a Scheduler whose pool would panic if it were used.
func offline(t *testing.T, config Config) *Scheduler {
	t.Helper()
	s, err := New(new(pgxpool.Pool), config)
	must(t, err)
	return s
}

// start runs s until the test ends.
func start(t *testing.T, s *Scheduler) {
	done := make(chan error, 1)
	go func() { done <- s.Run(t.Context()) }()
	t.Cleanup(func() { must(t, <-done) })
}

// A world is a schema, and what its replicas have told OnError and OnEvent.
type world struct {
	*testing.T
	pool     *pgxpool.Pool
	now      time.Time
	setClock func(time.Time)

	mu      sync.Mutex
	reports []string
	events  []Event
}

// realWorld has the server's own clock.
func realWorld(t *testing.T) *world {
	t.Parallel()
	return &world{T: t, pool: pgtest.River(t)}
}

// newWorld has a database whose clock stands at 00:10 on Saturday 1 January 2000
// until the test moves it. So a replica that went by its own would be years out.
func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{T: t, now: at("00:10")}
	w.pool, w.setClock = pgtest.WithClock(t, w.now)
	return w
}

func (w *world) reconnect(change func(*pgxpool.Config)) {
	config := w.pool.Config()
	change(config)
	w.pool.Reset()
	var err error
	w.pool, err = pgxpool.NewWithConfig(w.Context(), config)
	must(w.T, err)
	w.Cleanup(w.pool.Close)
}

const stamp = "2006-01-02 15:04:05.999999999"

// at reads a time in UTC. The year is 2000, the day 1 January and the second 0 unless given.
func at(text string) time.Time {
	date, clock, found := strings.Cut(text, " ")
	if !found {
		date, clock = "01-01", text
	}
	if len(date) == len("01-01") {
		date = "2000-" + date
	}
	if len(clock) == len("00:00") {
		clock += ":00"
	}
	t, err := time.Parse(stamp, date+" "+clock)
	if err != nil {
		panic(err)
	}
	return t
}

// jump sets the clock.
func (w *world) jump(to string) {
	w.now = at(to)
	w.setClock(w.now)
}

// pass sets the clock, and has the replicas do all there is to do.
func (w *world) pass(to string, replicas ...*Scheduler) {
	w.Helper()
	w.jump(to)
	for _, s := range replicas {
		w.settle(s)
	}
}

func (w *world) settle(s *Scheduler) {
	w.Helper()
	const state = "SELECT coalesce(string_agg(s::text, '' ORDER BY name), '') FROM cronexpr_schedule AS s"
	for range 5000 {
		before := column[string](w, state)[0]
		w.sweep(s.bulk)
		w.sweep(s.alone)
		if column[string](w, state)[0] == before {
			return
		}
	}
	w.Fatal("the replica never comes to rest")
}

func (w *world) sweep(s *sweeper) {
	w.Helper()
	_, err := s.turn(w.Context())
	must(w.T, err)
}

func (w *world) scheduler(config *river.Config, jobs ...Job) *Scheduler {
	w.Helper()
	s, err := New(w.pool, Config{River: config, OnError: func(name string, err error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.reports = append(w.reports, name+": "+err.Error())
	}, OnEvent: func(ev Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, ev)
	}})
	must(w.T, err)
	for _, job := range jobs {
		must(w.T, s.Add(job))
	}
	return s
}

// replica does what Run does at its start, and leaves the rest to pass.
func (w *world) replica(config *river.Config, jobs ...Job) *Scheduler {
	w.Helper()
	s := w.scheduler(config, jobs...)
	names, err := s.begin()
	must(w.T, err)
	must(w.T, s.prepare(w.Context(), names))
	s.started = time.Now().Add(time.Hour) // or a slow test would pass for a database that was down
	w.settle(s)
	return s
}

func (w *world) exec(sql string, args ...any) {
	w.Helper()
	_, err := w.pool.Exec(w.Context(), sql, args...)
	must(w.T, err)
}

func column[T any](w *world, query string, args ...any) []T {
	w.Helper()
	rows, _ := w.pool.Query(w.Context(), query, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	must(w.T, err)
	return values
}

func (w *world) put(s *Scheduler, schedules ...Schedule) {
	w.Helper()
	must(w.T, s.Put(w.Context(), schedules...))
}

func (w *world) get(s *Scheduler, name string) Status {
	w.Helper()
	status, err := s.Get(w.Context(), name)
	must(w.T, err)
	return status
}

// fireTimes returns the fire time of each of a schedule's jobs, in the order of insertion.
func (w *world) fireTimes(name string) (times []time.Time) {
	w.Helper()
	for _, text := range column[string](w, "SELECT args->>'cron_at' FROM river_job WHERE args->>'cron_name' = $1 AND args ? 'cron_at' ORDER BY id", name) {
		fire, err := time.Parse(time.RFC3339Nano, text)
		must(w.T, err)
		times = append(times, fire)
	}
	return times
}

func (w *world) wantJobs(name string, want ...string) {
	w.Helper()
	if got := w.fireTimes(name); !slices.EqualFunc(got, want, func(t time.Time, text string) bool { return t.Equal(at(text)) }) {
		w.Errorf("%s has jobs for %v\nwant %v", name, got, want)
	}
}

// clean does as River's cleaner, after which no unique key can hide a repeat.
func (w *world) clean() { w.exec("DELETE FROM river_job") }

func (w *world) told() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.reports)
}

// wantReports checks all that OnError has been told, by a part of each.
func (w *world) wantReports(want ...string) {
	w.Helper()
	pgtest.Wait(w.T, "OnError", func() bool { return len(w.told()) >= len(want) })
	if got := w.told(); !slices.EqualFunc(got, want, strings.Contains) {
		w.Errorf("OnError was told %q\nwant %q", got, want)
	}
}

// wantEvents checks all that OnEvent has been told of a schedule, each as its
// outcome, count, fire time and lateness.
func (w *world) wantEvents(name string, want ...string) {
	w.Helper()
	var got []string
	pgtest.Wait(w.T, fmt.Sprintf("the events %q", want), func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		got = nil
		for _, ev := range w.events {
			if ev.Name == name {
				got = append(got, fmt.Sprint(ev.Outcome, " ", ev.Count, " ", ev.Scheduled.Format(time.TimeOnly), " ", ev.Lateness))
			}
		}
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		w.Errorf("OnEvent was told of %s:\n%q, want\n%q", name, got, want)
	}
}

func (w *world) wantMissed(s *Scheduler, name string, want int64) {
	w.Helper()
	if got := w.get(s, name).Missed; got != want {
		w.Errorf("%s has missed %d, want %d", name, got, want)
	}
}

type insertFunc = func(context.Context) ([]*rivertype.JobInsertResult, error)

func withHook(f func(context.Context, *rivertype.JobInsertParams) error) *river.Config {
	return &river.Config{Hooks: []rivertype.Hook{river.HookInsertBeginFunc(f)}}
}

func withMiddleware(f river.JobInsertMiddlewareFunc) *river.Config {
	return &river.Config{Middleware: []rivertype.Middleware{f}}
}

// await polls a query until it is true.
func (w *world) await(query string, args ...any) {
	w.Helper()
	pgtest.Wait(w.T, query, func() bool { return column[bool](w, query, args...)[0] })
}
