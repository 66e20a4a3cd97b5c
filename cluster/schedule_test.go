package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/runner"
)

// Every trigger must give the same jobs whether it is stored or added.
func TestTriggers(t *testing.T) {
	for name, test := range map[string]struct {
		trigger, until string
		want           []string
	}{
		"cron":          {"CRON_TZ=Asia/Kathmandu 0 * * * *", "02:00", []string{"00:15", "01:15"}},
		"bounds":        {hourly + " from 2000-01-01T02:00:00Z until 2000-01-01T03:00:00Z", "09:00", []string{"02:00", "03:00"}},
		"anchored rate": {"@every 90m from 1999-12-31T23:00:00Z", "04:00", []string{"00:30", "02:00", "03:30"}},
		"odd rate":      {"@every 1h0m0.000000007s from 2000-01-01T00:00:00Z", "02:30", []string{"01:00:00.000000007", "02:00:00.000000014"}},
		"off":           {"-", "09:00", nil},
		"once":          {"@once 2000-01-01T05:00:00.000000001Z", "09:00", []string{"05:00:00.000000001"}},
		"once, passed":  {"@once 2000-01-01T00:03:00Z", "09:00", []string{"00:03"}},
		"union":         {"CRON_TZ=UTC 0 1,2 * * *; (@every 90m from 2000-01-01T00:30:00Z)", "03:00", []string{"00:30", "01:00", "02:00"}},
		"months":        {"CRON_TZ=UTC @every 1mo from 2000-01-31T09:00:00Z", "04-01 00:00", []string{"01-31 09:00", "02-29 09:00", "03-31 09:00"}},
		"weeks, across a clock change": {
			"CRON_TZ=Europe/Berlin @every 2w from 2000-03-20T09:00:00+01:00", "04-10 00:00", []string{"03-20 08:00", "04-03 07:00"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			job, schedule := coded(t, "added", test.trigger), stored(t, "stored", test.trigger)
			job.Window, schedule.CatchUp = 1000*24*time.Hour, CatchUpAll
			s := w.replica(nil, job)
			w.put(s, schedule)
			w.pass(test.until, s)
			w.wantTicks("stored", test.want...)
			w.wantTicks("added", test.want...)

			w.clean()
			w.put(s, schedule)
			w.replica(nil, job)
			w.wantTicks("stored")
			w.wantTicks("added")
			w.wantReports()
		})
	}
}

func TestRateWithNoAnchorCountsFromItsFirstPut(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.jump("00:10:00.7")
	for _, now := range []string{"00:20", "01:40", "01:41", "03:10"} {
		w.put(s, stored(t, "a", "@every 90m"))
		w.pass(now, s)
	}
	w.wantTicks("a", "00:10", "01:40", "03:10")
}

func TestOnceIsNotRepeatedByAChangeAndBack(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	once := stored(t, "a", "@once 2000-01-01T00:05:00Z")
	w.put(s, once)
	w.settle(s)
	w.wantTicks("a", "00:05")
	w.clean()
	w.put(s, stored(t, "a", "-"))
	w.put(s, once)
	w.settle(s)
	w.wantTicks("a")
}

func TestMissedTicks(t *testing.T) {
	const tenSeconds = "CRON_TZ=UTC */10 * * * * *"
	for name, test := range map[string]struct {
		trigger           string
		window            time.Duration
		running           bool
		until             string
		latest, all, none []string
		reports           int
	}{
		"down for hours":        {hourly, 0, false, "03:30", []string{"03:00"}, []string{"01:00", "02:00", "03:00"}, nil, 0},
		"down for seconds":      {tenSeconds, 0, false, "00:10:25", []string{"00:10:20"}, []string{"00:10:10", "00:10:20"}, nil, 0},
		"back just on the tick": {hourly, 0, false, "02:00:00.5", []string{"02:00"}, []string{"01:00", "02:00"}, []string{"02:00"}, 0},
		"late, not missed": {
			tenSeconds, 0, true, "00:10:25", []string{"00:10:10", "00:10:20"}, []string{"00:10:10", "00:10:20"}, []string{"00:10:10", "00:10:20"}, 0,
		},
		"over a minute late": {hourly, 0, true, "02:01:01", []string{"02:00"}, []string{"01:00", "02:00"}, nil, 0},
		"a window":           {hourly, 2 * time.Hour, false, "03:30", []string{"03:00"}, []string{"02:00", "03:00"}, nil, 1},
		"past the window":    {hourly, 30 * time.Minute, false, "03:30", nil, nil, nil, 2},
		"no window":          {"CRON_TZ=UTC @monthly", 0, false, "02-20 00:00", []string{"02-01 00:00"}, []string{"02-01 00:00"}, nil, 0},
		"ended meanwhile":    {hourly + " until 2000-01-01T02:30:00Z", 0, false, "09:00", []string{"02:00"}, []string{"01:00", "02:00"}, nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.replica(nil)
			for name, catchUp := range map[string]CatchUp{"latest": CatchUpLatest, "all": CatchUpAll, "none": CatchUpNone} {
				w.put(s, Schedule{Name: name, Trigger: parse(t, test.trigger), Args: note{}, CatchUp: catchUp, Window: test.window})
			}
			if test.running {
				w.pass(test.until, s)
			} else {
				w.jump(test.until)
				w.replica(nil)
			}
			w.wantTicks("latest", test.latest...)
			w.wantTicks("all", test.all...)
			w.wantTicks("none", test.none...)
			w.wantReports(slices.Repeat([]string{"older than the Window"}, test.reports)...)
		})
	}
}

func TestNewReplicaDropsNoneOfAnothersBacklog(t *testing.T) {
	w := newWorld(t)
	old := w.replica(nil)
	w.put(old, Schedule{Name: "a", Trigger: parse(t, "CRON_TZ=UTC */10 * * * * *"), Args: note{}, CatchUp: CatchUpNone})
	old.started = old.started.Add(-time.Minute)
	w.jump("00:10:25")
	_, err := old.bulk.poll(t.Context()) // and then it dies
	must(t, err)
	w.jump("00:10:45")
	w.replica(nil)
	w.wantTicks("a", "00:10:10", "00:10:20")
}

func TestLongCatchUpWaitsItsTurn(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, Schedule{Name: "backlog", Trigger: parse(t, secondly), Args: note{}, CatchUp: CatchUpAll}, stored(t, "punctual", "CRON_TZ=UTC 15 * * * *"))
	w.jump("00:15:30")
	for range 2 {
		s.bulk.limit = 1
		_, err := s.bulk.round(t.Context())
		must(t, err)
	}
	w.wantTicks("backlog", "00:10:01")
	w.wantTicks("punctual", "00:15")
	w.settle(s)
	if ticks := w.ticks("backlog"); len(ticks) != 330 || !slices.IsSortedFunc(ticks, time.Time.Compare) {
		t.Errorf("got %d jobs, want 330 in order: %v", len(ticks), ticks)
	}
}

func TestPutOfTheSameTriggerKeepsItsPlace(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, stored(t, "a", "CRON_TZ=UTC 0 1 1-7 * */7"))
	w.jump("01-02 01:00:30") // the tick is due, and has no job yet
	respelled := Schedule{Name: "a", Trigger: parse(t, "CRON_TZ=UTC 0 0 1 ? * SUN#1"), Args: note{Text: "new"}}
	w.put(s, respelled)
	w.wantTicks("a")
	w.settle(s)
	w.wantTicks("a", "01-02 01:00")
	if got := column[string](w, "SELECT args->>'text' FROM river_job"); !slices.Equal(got, []string{"new"}) {
		t.Errorf("the job has the arguments %q", got)
	}

	w.clean()
	const version = "SELECT ctid::text FROM cronexpr_schedule"
	before := column[string](w, version)
	w.put(s, respelled)
	w.settle(s)
	w.wantTicks("a")
	if !slices.Equal(column[string](w, version), before) {
		t.Error("an unchanged schedule was written again")
	}
}

func TestChangedTriggerCountsFromThePut(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, Schedule{Name: "a", Trigger: parse(t, hourly), Args: note{Text: "old"}, CatchUp: CatchUpAll})
	w.jump("02:40")
	w.put(s, Schedule{Name: "a", Trigger: parse(t, "CRON_TZ=UTC 30 * * * *"), Args: note{Text: "new"}, CatchUp: CatchUpAll})
	w.pass("04:00", s)
	w.wantTicks("a", "01:00", "02:00", "03:30")
	if got := column[string](w, "SELECT args->>'text' FROM river_job ORDER BY id"); !slices.Equal(got, []string{"old", "old", "new"}) {
		t.Errorf("the jobs have the arguments %q", got)
	}
}

func TestChangesInTheCallersTransaction(t *testing.T) {
	w := newWorld(t)
	must(t, w.scheduler(nil).Migrate(t.Context()))
	w.reconnect(func(c *pgxpool.Config) { c.MaxConns = 1 }) // so that nothing can use a second
	for _, commit := range []bool{false, true} {
		s := w.scheduler(nil)
		w.put(w.scheduler(nil), stored(t, "old", hourly))
		tx, err := w.pool.Begin(t.Context())
		must(t, err)
		must(t, s.PutTx(t.Context(), tx, stored(t, "new", hourly)))
		must(t, s.DeleteTx(t.Context(), tx, "old"))
		want, end := "old", tx.Rollback
		if commit {
			want, end = "new", tx.Commit
		}
		must(t, end(t.Context()))
		if got := column[string](w, "SELECT name FROM cronexpr_schedule"); !slices.Equal(got, []string{want}) {
			t.Errorf("got schedules %q, want %q", got, want)
		}
	}
}

func TestFirstCallHoldsThePoolsLastConnection(t *testing.T) {
	w := realWorld(t)
	w.reconnect(func(c *pgxpool.Config) { c.MaxConns = 1 })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s := w.scheduler(nil)
	must(t, pgx.BeginFunc(ctx, w.pool, func(tx pgx.Tx) error { return s.PutTx(ctx, tx, stored(t, "a", hourly)) }))
	w.get(s, "a")
}

// River works in all of them, and a pool behind PgBouncer may need to.
func TestEveryQueryModeOfPgx(t *testing.T) {
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		t.Run(mode.String(), func(t *testing.T) {
			w := newWorld(t)
			w.reconnect(func(c *pgxpool.Config) { c.ConnConfig.DefaultQueryExecMode = mode })
			const name = `it's "$1", \ {NULL}`
			s := w.replica(nil, coded(t, "added", hourly))
			for _, trigger := range []string{"-", hourly} {
				w.put(s, Schedule{name, parse(t, trigger), note{Text: name}, CatchUpAll, 49 * time.Hour, true})
			}
			w.pass("02:00", s)
			w.wantTicks("added", "01:00", "02:00")
			w.wantTicks(name, "01:00")
			if got := column[string](w, "SELECT args->>'text' FROM river_job WHERE args ? 'text'"); !slices.Equal(got, []string{name}) {
				t.Errorf("the job has the arguments %q", got)
			}
			if got := w.get(s, name); got.Window != 49*time.Hour || got.LastState != "available" || !got.Next.Equal(at("03:00")) {
				t.Errorf("got %+v", got)
			}
			must(t, s.Pause(t.Context(), name))
			must(t, s.Delete(t.Context(), name))
			w.wantReports()
		})
	}
}

func TestPutsRaceWithEachOtherAndWithReplicas(t *testing.T) {
	w := realWorld(t)
	var schedules []Schedule
	anchor := time.Now().Add(-time.Hour).Truncate(time.Second)
	for i := range 1100 {
		schedules = append(schedules, Schedule{Name: fmt.Sprint(i), Trigger: runner.Once(anchor), Args: note{}})
	}
	var puts sync.WaitGroup
	for range 3 {
		s := w.scheduler(withMiddleware(func(ctx context.Context, _ []*rivertype.JobInsertParams, insert insertFunc) ([]*rivertype.JobInsertResult, error) {
			results, err := insert(ctx)
			if slices.ContainsFunc(results, func(r *rivertype.JobInsertResult) bool { return r.UniqueSkippedAsDuplicate }) {
				t.Error("only River's unique key kept a tick from a second job")
			}
			return results, err
		}))
		start(t, s)
		slices.Reverse(schedules)
		mine := slices.Clone(schedules)
		puts.Go(func() { wantError(t, s.Put(t.Context(), mine...), "") })
	}
	puts.Wait()
	w.await("SELECT count(last_at) = 1100 FROM cronexpr_schedule")
	if n := column[int](w, "SELECT count(*) FROM river_job")[0]; n != 1100 {
		t.Errorf("got %d jobs, want 1100", n)
	}
	w.wantReports()
}

func TestSkipIfUnfinished(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, Schedule{Name: "a", Trigger: parse(t, hourly), Args: note{}, SkipIfUnfinished: true, CatchUp: CatchUpAll}, stored(t, "overlaps", hourly))
	w.pass("02:00", s)
	want := []string{"01:00"}
	for i, state := range rivertype.JobStates() {
		finished := slices.Contains([]rivertype.JobState{"cancelled", "completed", "discarded"}, state)
		w.exec("UPDATE river_job SET state = $1, finalized_at = CASE WHEN $2 THEN now() END", string(state), finished)
		now := fmt.Sprintf("%02d:00", 3+i)
		if w.pass(now, s); finished {
			want = append(want, now)
		}
	}
	w.wantTicks("a", want...)
	if skipped, others := w.get(s, "a").Skipped, len(w.ticks("overlaps")); skipped != 6 || others != 9 {
		t.Errorf("%d ticks skipped, want 6; %d jobs of a schedule that may overlap, want 9", skipped, others)
	}
	w.clean()
	w.pass("11:00", s)
	w.wantTicks("a", "11:00")
}

type urgent struct {
	Tick
	Big  int64  `json:"big"`
	Text string `json:"text"`
}

func (urgent) Kind() string { return "urgent" }

func (urgent) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "fast", Priority: 2, MaxAttempts: 3, Tags: []string{"red"}, UniqueOpts: river.UniqueOpts{ByQueue: true}}
}

// Replicas of two releases run side by side in a deployment. If either this
// package or River changed the key, they would each enqueue a job.
func TestJobsAreAStoredFormat(t *testing.T) {
	const name = `<é "x">`
	key := sha256.Sum256([]byte(`&args={"cron_at":"2000-01-01T01:00:00Z","cron_name":"\u003cé \"x\"\u003e"}`))
	want := fmt.Sprintf(`urgent fast 2 3 {red} available t %x 11111111 `, key) +
		`{"big": 9007199254740993, "text": "\\u0000", "cron_at": "2000-01-01T01:00:00Z", "cron_name": "<é \"x\">"}`
	args := func(k Tick) river.JobArgs { return urgent{k, 1<<53 + 1, `\u0000`} }
	for _, way := range []string{"Put", "Add"} {
		t.Run(way, func(t *testing.T) {
			w := newWorld(t)
			workers := river.NewWorkers()
			river.AddWorker(workers, river.WorkFunc[note](nil))
			var s *Scheduler
			if way == "Put" { // by one program, for another that does not know the type
				s = w.replica(&river.Config{Workers: workers})
				w.put(w.scheduler(nil), Schedule{Name: name, Trigger: parse(t, hourly), Args: args(Tick{"stale", at("09:00")})})
			} else {
				s = w.replica(nil, Job{Name: name, Trigger: parse(t, hourly), Args: args})
			}
			w.pass("01:00", s)
			got := column[string](w, `SELECT concat_ws(' ', kind, queue, priority, max_attempts, tags, state, scheduled_at = now(),
				encode(unique_key, 'hex'), unique_states, args) FROM river_job`)
			if !slices.Equal(got, []string{want}) {
				t.Errorf("got  %s\nwant [%s]", got, want)
			}
		})
	}
}

type stamped struct{ Tick }

func (stamped) Kind() string { return "stamped" }

func (stamped) Hooks() []rivertype.Hook {
	return []rivertype.Hook{river.HookInsertBeginFunc(func(_ context.Context, p *rivertype.JobInsertParams) error {
		p.Tags = []string{"stamped"}
		return nil
	})}
}

func TestHooksOfStoredArgsAreNeverLeftOut(t *testing.T) {
	w := newWorld(t)
	ignorant := w.replica(nil)
	w.put(ignorant, Schedule{Name: "a", Trigger: parse(t, hourly), Args: stamped{}})
	w.pass("01:00", ignorant)
	w.wantTicks("a")
	w.wantReports("a replica that has its worker")

	w.jump("01:00:05")
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc[stamped](nil))
	w.replica(&river.Config{Workers: workers})
	if got := column[string](w, "SELECT tags::text FROM river_job"); !slices.Equal(got, []string{"{stamped}"}) {
		t.Errorf("got jobs with the tags %q", got)
	}
}

func TestClockSetBack(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "added", "CRON_TZ=UTC 0 12 * * *"))
	w.put(s, stored(t, "stored", "CRON_TZ=UTC 0 12 * * *"))
	check := func(want ...string) {
		t.Helper()
		w.wantTicks("added", want...)
		w.wantTicks("stored", want...)
		w.clean()
	}
	w.pass("12:30", s)
	check("12:00")
	w.pass("10:00", s) // a small step repeats nothing
	w.pass("12:30", s)
	check()

	w.pass("2001-01-01 12:30", s) // a year ahead
	check("2001-01-01 12:00")
	w.pass("12:40", s) // and put right
	w.pass("01-02 12:00", s)
	check("01-02 12:00")
}
