package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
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
		"waiting first": {"@every 90m wait first", "03:30", []string{"01:40", "03:10"}},
		"rule": {
			"DTSTART;TZID=Europe/Paris:19991221T090000\nRRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH;COUNT=5\nEXDATE;TZID=Europe/Paris:20000106T090000",
			"03-01 00:00", []string{"01-04 08:00", "01-18 08:00"},
		},
		"rule, across a clock change": {
			"DTSTART;TZID=Europe/Berlin:20000325T023000 RRULE:FREQ=DAILY;COUNT=3", "04-01 00:00", []string{"03-25 01:30", "03-26 01:30", "03-27 00:30"},
		},
		"days off":          {"CRON_TZ=Asia/Tokyo 0 8 * * * except SAT,SUN,01-04", "01-05 12:00", []string{"01-02 23:00", "01-04 23:00"}},
		"moved":             {"CRON_TZ=UTC 0 9 1 * * except SAT,SUN move earlier", "04-02 00:00", []string{"02-01 09:00", "03-01 09:00", "03-31 09:00"}},
		"business day":      {"CRON_TZ=UTC 0 9 * * MON-FRI except 01-03 nth 3", "03-01 00:00", []string{"01-06 09:00", "02-03 09:00"}},
		"a date as the end": {"CRON_TZ=UTC 0 23 * * * until 2000-01-02", "01-09 00:00", []string{"23:00", "01-02 23:00"}},
		"a thousand dates":  {"CRON_TZ=UTC 0 9 * * * except " + everyOtherDay(1000), "01-07 00:00", []string{"01-02 09:00", "01-04 09:00", "01-06 09:00"}},
		"union of a rule and days off": {
			"(DTSTART:20000103T090000Z RRULE:FREQ=DAILY;INTERVAL=2); (CRON_TZ=UTC 0 9 * * MON-FRI except 01-04)",
			"01-10 00:00", []string{"01-03 09:00", "01-05 09:00", "01-06 09:00", "01-07 09:00", "01-09 09:00"},
		},
		"weeks, across a clock change": {
			"CRON_TZ=Europe/Berlin @every 2w from 2000-03-20T09:00:00+01:00", "04-10 00:00", []string{"03-20 08:00", "04-03 07:00"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			job, schedule := coded(t, "added", test.trigger), stored(t, "stored", test.trigger)
			job.CatchUp, schedule.CatchUp = CatchUpAll, CatchUpAll
			s := w.replica(nil, job)
			w.put(s, schedule)
			since := column[time.Time](w, "SELECT since FROM cronexpr_schedule ORDER BY name")

			// A new replica that brings the same triggers leaves them in their place.
			w.jump(test.until)
			w.put(w.scheduler(nil), schedule)
			s = w.replica(nil, job)
			if got := column[time.Time](w, "SELECT since FROM cronexpr_schedule ORDER BY name"); !slices.EqualFunc(got, since, time.Time.Equal) {
				t.Errorf("they count from %v, and did from %v", got, since)
			}
			if got := w.get(s, "stored").Trigger; !got.Equal(schedule.Trigger) {
				t.Errorf("it is stored as %v", got)
			}
			w.wantJobs("stored", test.want...)
			w.wantJobs("added", test.want...)

			w.clean()
			w.put(s, schedule)
			w.replica(nil, job)
			w.wantJobs("stored")
			w.wantJobs("added")
			w.wantReports()
		})
	}
}

// everyOtherDay lists n dates, from 1 January 2000.
func everyOtherDay(n int) string {
	dates := make([]string, n)
	for i := range dates {
		dates[i] = at("00:00").AddDate(0, 0, 2*i).Format(time.DateOnly)
	}
	return strings.Join(dates, ",")
}

func TestBusinessScheduleCountsWhatItMissesAndTakesANewHoliday(t *testing.T) {
	const weekdays = "CRON_TZ=UTC 0 9 * * MON-FRI except 01-03"
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, stored(t, "a", weekdays))
	w.pass("01-10 12:00", s)
	w.wantMissed(s, "a", 4)
	w.put(s, stored(t, "a", weekdays+",2000-01-11"))
	w.pass("01-11 09:00", s)
	w.pass("01-12 09:00", s)
	w.wantJobs("a", "01-10 09:00", "01-12 09:00")
}

func TestRateWithNoAnchorCountsFromItsFirstPut(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.jump("00:10:00.7")
	for _, now := range []string{"00:20", "01:40", "01:41", "03:10"} {
		w.put(s, stored(t, "a", "@every 90m"))
		w.pass(now, s)
	}
	w.wantJobs("a", "00:10", "01:40", "03:10")
}

func TestOnceIsNotRepeatedByAChangeAndBack(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	once := stored(t, "a", "@once 2000-01-01T00:05:00Z")
	w.put(s, once)
	w.settle(s)
	w.wantJobs("a", "00:05")
	w.clean()
	w.put(s, stored(t, "a", "-"))
	w.put(s, once)
	w.settle(s)
	w.wantJobs("a")
}

func TestLongCatchUpWaitsItsTurn(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, Schedule{Name: "backlog", Trigger: parse(t, secondly), Args: note{}, CatchUp: CatchUpAll}, stored(t, "punctual", "CRON_TZ=UTC 15 * * * *"))
	s.bulk.limit = 1
	w.pass("00:15:30", s)
	if got := column[string](w, "SELECT args->>'cron_name' FROM river_job ORDER BY id"); slices.Index(got, "punctual") != 1 {
		t.Errorf("the punctual schedule got job %d", slices.Index(got, "punctual"))
	}
	w.wantJobs("punctual", "00:15")
	if times := w.fireTimes("backlog"); len(times) != 330 || !slices.IsSortedFunc(times, time.Time.Compare) {
		t.Errorf("got %d jobs, want 330 in order: %v", len(times), times)
	}
}

func TestPutOfTheSameTriggerKeepsItsPlace(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, stored(t, "a", "CRON_TZ=UTC 0 1 1-7 * */7"))
	w.jump("01-02 01:00:30") // the fire time is due, and has no job yet
	respelled := Schedule{Name: "a", Trigger: parse(t, "CRON_TZ=UTC 0 0 1 ? * SUN#1"), Args: note{Text: "new"}}
	w.put(s, respelled)
	w.wantJobs("a")
	w.settle(s)
	w.wantJobs("a", "01-02 01:00")
	if got := column[string](w, "SELECT args->>'text' FROM river_job"); !slices.Equal(got, []string{"new"}) {
		t.Errorf("the job has the arguments %q", got)
	}

	w.clean()
	const version = "SELECT ctid::text FROM cronexpr_schedule"
	before := column[string](w, version)
	w.put(s, respelled)
	w.settle(s)
	w.wantJobs("a")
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
	w.wantJobs("a", "01:00", "02:00", "03:30")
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
			w.wantJobs("added", "02:00")
			w.wantJobs(name, "01:00")
			if got := column[string](w, "SELECT args->>'text' FROM river_job WHERE args ? 'text'"); !slices.Equal(got, []string{name}) {
				t.Errorf("the job has the arguments %q", got)
			}
			if got := w.get(s, name); got.Window != 49*time.Hour || got.LastState != "available" || !got.Next.Equal(at("03:00")) {
				t.Errorf("got %+v", got)
			}
			if page, err := s.List(t.Context(), "", "", 9, Skipping, Late); len(page) != 1 || err != nil {
				t.Errorf("got %+v and %v, want the schedule that skipped", page, err)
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
				t.Error("only River's unique key kept a fire time from a second job")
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
		w.pass(now, s)
		if finished {
			want = append(want, now)
		}
	}
	w.wantJobs("a", want...)
	if skipped, others := w.get(s, "a").Skipped, len(w.fireTimes("overlaps")); skipped != 6 || others != 9 {
		t.Errorf("%d times skipped, want 6; %d jobs of a schedule that may overlap, want 9", skipped, others)
	}
	w.clean()
	w.pass("11:00", s)
	w.wantJobs("a", "11:00")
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

func TestClockSetBack(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "added", "CRON_TZ=UTC 0 12 * * *"))
	w.put(s, stored(t, "stored", "CRON_TZ=UTC 0 12 * * *"))
	check := func(want ...string) {
		t.Helper()
		w.wantJobs("added", want...)
		w.wantJobs("stored", want...)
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
