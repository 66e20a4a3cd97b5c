package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

func isBad(p *rivertype.JobInsertParams) bool {
	return strings.Contains(string(p.EncodedArgs), `"bad"`)
}

// crowd stores "bad" in the middle of forty other hourly schedules.
func (w *world) crowd(s *Scheduler) {
	schedules := []Schedule{stored(w.T, "bad", hourly)}
	for i := range 20 {
		schedules = append(schedules, stored(w.T, fmt.Sprint("a", i), hourly), stored(w.T, fmt.Sprint("z", i), hourly))
	}
	w.put(s, schedules...)
}

func (w *world) wantOthers(jobs int) {
	w.Helper()
	if n := column[int](w, "SELECT count(*) FROM river_job WHERE args->>'cron_name' <> 'bad'")[0]; n != jobs {
		w.Errorf("the other schedules have %d jobs, want %d", n, jobs)
	}
}

func TestBadRowHoldsUpNoOtherAndIsReportedOnce(t *testing.T) {
	const set = "UPDATE cronexpr_schedule SET %s WHERE name = 'bad'"
	for want, test := range map[string]struct{ spoil, mend string }{
		"reading the stored trigger": {spoil: fmt.Sprintf(set, "trigger = 'CRON_TZ=Mars/Olympus @hourly'")},
		"has no zone":                {spoil: fmt.Sprintf(set, "trigger = '0 * * * *'")},
		"reading the stored options": {spoil: fmt.Sprintf(set, "options = '[]'")},
		"queue name is invalid":      {spoil: fmt.Sprintf(set, `options = '{"queue": "no spaces"}'`)},
		"violates check constraint": {
			"ALTER TABLE river_job ADD CONSTRAINT no CHECK (args->>'cron_name' <> 'bad')", "ALTER TABLE river_job DROP CONSTRAINT no",
		},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			s, other := w.replica(nil), w.replica(nil)
			w.crowd(s)
			w.exec(test.spoil)
			for _, now := range []string{"01:00", "01:00:01", "01:00:40", "02:00"} {
				w.pass(now, s, other)
				s, other = other, s
			}
			w.wantOthers(80)
			w.wantReports(want)
			if got := w.get(s, "bad").Error; !strings.Contains(got, want) {
				t.Errorf("its status has the error %q", got)
			}

			w.exec(test.mend)
			w.put(s, stored(t, "bad", hourly))
			w.pass("03:00", s)
			if times, status := w.fireTimes("bad"), w.get(s, "bad"); !slices.ContainsFunc(times, w.now.Equal) || status.Error != "" {
				t.Errorf("once mended it has jobs for %v and the status %+v", times, status)
			}
		})
	}
}

func TestFailingHookHoldsUpNoOtherAndLosesNothing(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error": func() error { return errors.New("boom") },
		"panic": func() error { panic("boom") },
	} {
		for _, place := range []string{"hook", "middleware"} {
			t.Run(name+" in "+place, func(t *testing.T) {
				w := newWorld(t)
				var mended atomic.Bool
				var calls atomic.Int32
				try := func(jobs ...*rivertype.JobInsertParams) error {
					if mended.Load() || !slices.ContainsFunc(jobs, isBad) {
						return nil
					}
					calls.Add(1)
					return fail()
				}
				config := withHook(func(_ context.Context, job *rivertype.JobInsertParams) error { return try(job) })
				if place == "middleware" {
					config = withMiddleware(func(ctx context.Context, jobs []*rivertype.JobInsertParams, insert insertFunc) ([]*rivertype.JobInsertResult, error) {
						results, err := insert(ctx)
						return results, errors.Join(err, try(jobs...))
					})
				}
				s := w.replica(config)
				w.crowd(s)
				w.pass("01:00", s)
				if place == "hook" && calls.Load() != 1 {
					t.Errorf("it took %d calls to find whose hook fails", calls.Load())
				}
				w.pass("01:00:05", s)
				w.wantOthers(40)
				w.wantJobs("bad")

				mended.Store(true)
				w.pass("01:00:10", s)
				w.wantJobs("bad", "01:00")
				w.wantReports("boom")
				if status := w.get(s, "bad"); status.Error != "" {
					t.Errorf("got %+v", status)
				}
			})
		}
	}
}

func TestFaultyArgsHoldUpNoLaterFireTime(t *testing.T) {
	w := newWorld(t)
	job := coded(t, "bad", hourly)
	job.Args = func(k Tick) river.JobArgs {
		switch k.At.Hour() + 24*(k.At.Year()-2000) {
		case 2, 3:
			panic("boom")
		case 5:
			return note{k, "\x00"}
		}
		return note{Tick: k}
	}
	s := w.replica(nil, job, coded(t, "other", hourly))
	for hour := range 6 {
		w.pass(fmt.Sprintf("%02d:00", hour+1), s)
	}
	w.wantJobs("bad", "01:00", "04:00", "06:00")
	w.wantMissed(s, "bad", 3)
	w.wantOthers(6)
	w.wantReports("bad: fire time 2000-01-01T02:00:00Z: will retry: bad Args: panic: boom", "bad: fire time 2000-01-01T05:00:00Z")
}

// withBrokenArgs starts a replica whose hourly job "bad" panics while broken is true.
func (w *world) withBrokenArgs(catchUp CatchUp) (s *Scheduler, broken *atomic.Bool) {
	broken = new(atomic.Bool)
	job := coded(w.T, "bad", hourly)
	job.CatchUp, job.Args = catchUp, func(k Tick) river.JobArgs {
		if broken.Load() {
			panic("boom")
		}
		return note{Tick: k}
	}
	s = w.replica(nil, job)
	broken.Store(true)
	return s, broken
}

func TestFaultyArgsAreRetriedUntilTheNextIsDue(t *testing.T) {
	w := newWorld(t)
	s, broken := w.withBrokenArgs(CatchUpLatest)
	w.pass("01:00", s)
	w.pass("01:59:59.9", s)
	if due := column[time.Time](w, "SELECT due_at FROM cronexpr_schedule")[0]; !due.Equal(at("02:00")) {
		t.Errorf("the pause lasts until %v, past the next fire time", due)
	}
	broken.Store(false)
	w.pass("02:00", s)
	w.wantJobs("bad", "02:00")
	w.wantEvents("bad", "failed 0 01:00:00 0s", "failed 0 01:00:00 59m59.9s", "missed 1 01:00:00 1h0m0s", "enqueued 1 02:00:00 0s")
	w.wantReports("boom")
}

func TestArgsThatAreMendedInTimeLoseNothing(t *testing.T) {
	w := newWorld(t)
	s, broken := w.withBrokenArgs(CatchUpLatest)
	w.pass("01:00", s)
	broken.Store(false)
	w.pass("01:59", s)
	w.pass("02:00", s)
	w.wantJobs("bad", "01:00", "02:00")
}

func TestFaultyArgsLoseNothingUnderCatchUpAll(t *testing.T) {
	w := newWorld(t)
	s, broken := w.withBrokenArgs(CatchUpAll)
	w.pass("01:00", s)
	w.pass("03:00", s)
	broken.Store(false)
	w.pass("03:01", s)
	w.wantJobs("bad", "01:00", "02:00", "03:00")
	w.wantReports("boom")
}

func TestStopFinishesTheBatchInHand(t *testing.T) {
	w := newWorld(t)
	ctx, stop := context.WithCancel(t.Context())
	s := w.scheduler(withHook(func(context.Context, *rivertype.JobInsertParams) error { stop(); return nil }))
	w.put(s, stored(t, "a", "@once 2000-01-01T00:10:00Z"))
	must(t, s.Run(ctx))
	w.wantJobs("a", "00:10")
	w.wantReports()
}

// The hook ignores its context, and ends only when the others have their jobs.
func TestSlowCodeHoldsUpNoOther(t *testing.T) {
	for _, place := range []string{"Args", "hook", "middleware"} {
		t.Run(place, func(t *testing.T) {
			w := newWorld(t)
			release, calls := make(chan struct{}), make(chan struct{}, 1000)
			defer close(release)
			var freed atomic.Bool
			stall := func(bad bool) {
				if bad {
					calls <- struct{}{}
					for begin := time.Now(); !freed.Load() || time.Since(begin) < 2*bulkPatience; {
						select {
						case <-release:
							return
						case <-time.After(10 * time.Millisecond):
						}
					}
				}
			}
			var s *Scheduler
			switch place {
			case "Args":
				job := coded(t, "bad", hourly)
				job.Args = func(k Tick) river.JobArgs { stall(k.At.Year() == 2000); return note{Tick: k} }
				jobs := []Job{job}
				for i := range 40 {
					jobs = append(jobs, coded(t, fmt.Sprint(i), hourly))
				}
				s = w.replica(nil, jobs...)
			case "hook":
				s = w.replica(withHook(func(_ context.Context, job *rivertype.JobInsertParams) error { stall(isBad(job)); return nil }))
				w.crowd(s)
			case "middleware":
				s = w.replica(withMiddleware(func(ctx context.Context, jobs []*rivertype.JobInsertParams, insert insertFunc) ([]*rivertype.JobInsertResult, error) {
					defer stall(slices.ContainsFunc(jobs, isBad))
					return insert(ctx)
				}))
				w.crowd(s)
			}
			for hour := 1; hour <= 2; hour++ {
				freed.Store(false)
				before := len(calls)
				w.jump(fmt.Sprintf("%02d:00", hour))
				w.sweep(s.bulk)
				if hour == 2 && len(calls) != before {
					t.Error("a schedule that is known to be slow was put in a batch")
				}
				if n := column[int](w, "SELECT count(*) FROM cronexpr_schedule WHERE name <> 'bad' AND last_at IS DISTINCT FROM now() AND NOT alone")[0]; n > 0 {
					t.Errorf("%d other schedules are held up", n)
				}
				freed.Store(true)
				w.settle(s)
			}
			w.wantOthers(80)
			w.wantJobs("bad", "01:00", "02:00")
			w.wantReports("bad: its Args or River's hooks are slow")
		})
	}
}

func TestFaultyHandlersHoldUpNothing(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	release := make(chan struct{})
	defer close(release)
	s.onError = func(string, error) { <-release; panic("boom") }
	s.onEvent = func(Event) { <-release; panic("boom") }
	w.crowd(s)
	w.exec("UPDATE cronexpr_schedule SET options = '[]' WHERE name = 'bad'")
	w.pass("01:00", s)
	w.wantOthers(40)
}

func TestFaultOfTheDatabaseIsNoSchedulesFault(t *testing.T) {
	w := newWorld(t)
	s := w.scheduler(nil, coded(t, "added", hourly))
	w.crowd(s)
	start(t, s)
	w.await("SELECT count(next_at) = 42 FROM cronexpr_schedule")
	w.exec("CREATE SEQUENCE attempts")
	w.exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('attempts'); RAISE disk_full; END $$;
		CREATE TRIGGER refuse BEFORE INSERT ON river_job EXECUTE FUNCTION refuse()`)
	w.jump("01:00")
	w.await("SELECT last_value >= 4 FROM attempts")
	w.exec("DROP TRIGGER refuse ON river_job")
	w.await("SELECT count(*) = 42 FROM river_job")
	w.wantReports(": the database failed, will retry")
}

// A Put or an Add may wake the sweeper at any time during an outage.
func TestOutageLastsUntilAJobIsEnqueued(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "a", hourly))
	w.exec("ALTER TABLE river_job RENAME TO away")
	w.jump("01:00")
	for range 2 {
		_, err := s.bulk.turn(t.Context())
		wantError(t, err, "does not exist")
	}
}

func TestRunHoldsAtMostTwoConnections(t *testing.T) {
	w := newWorld(t)
	w.reconnect(func(c *pgxpool.Config) { c.MaxConns = 20 })
	s := w.scheduler(withHook(func(_ context.Context, job *rivertype.JobInsertParams) error {
		if isBad(job) {
			time.Sleep(2 * bulkPatience)
		}
		return nil
	}))
	w.crowd(s)
	pool := w.pool
	w.reconnect(func(*pgxpool.Config) {})
	start(t, s)
	w.jump("01:00")
	w.await("SELECT count(*) = 41 FROM river_job")
	if n := pool.Stat().TotalConns(); n > 2 {
		t.Errorf("it opened %d connections", n)
	}
}

// To the server, a replica that keeps its connection and says no more is frozen,
// or on a machine that lost power.
func TestFrozenReplicaIsEvicted(t *testing.T) {
	for name, freeze := range map[string]func(context.Context, table.Tx){
		"between statements": func(context.Context, table.Tx) {},
		"in mid-result": func(ctx context.Context, tx table.Tx) {
			_, _ = tx.Query(ctx, "SELECT repeat('x', 1000), generate_series(1, 1000000)") // and reads no more than it must
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := realWorld(t)
			s := w.scheduler(nil)
			w.put(s, stored(t, "a", "@once 2000-01-01T00:00:00Z"))
			var frozen sync.WaitGroup
			defer frozen.Wait()
			locked, thaw := make(chan struct{}), make(chan struct{})
			defer close(thaw)
			frozen.Go(func() {
				_ = s.table.Tx(t.Context(), 0, func(tx table.Tx) error {
					_, err := tx.Lock(t.Context(), "a")
					wantError(t, err, "")
					freeze(t.Context(), tx)
					close(locked)
					<-thaw
					return errors.New("thawed")
				})
			})
			<-locked
			start(t, s)
			pgtest.Wait(t, "the job", func() bool { return len(w.fireTimes("a")) == 1 })
		})
	}
}

func TestLockedRowHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "added", hourly), coded(t, "locked job", hourly))
	w.crowd(s)
	tx, err := w.pool.Begin(t.Context())
	must(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	must(t, s.PutTx(t.Context(), tx, stored(t, "bad", hourly)))
	_, err = s.table.In(tx).Lock(t.Context(), "locked job")
	must(t, err)
	w.jump("01:00")
	w.sweep(s.bulk)
	w.wantJobs("z19", "01:00")
	w.wantJobs("added", "01:00")

	must(t, tx.Commit(t.Context()))
	w.pass("01:00:01", s)
	w.wantJobs("bad", "01:00")
	w.wantJobs("locked job", "01:00")
}

func TestJobThatPostgreSQLCannotStoreHoldsUpNoLaterFireTime(t *testing.T) {
	w := newWorld(t)
	s := w.replica(withHook(func(_ context.Context, job *rivertype.JobInsertParams) error {
		if job.Args.(note).At.Hour() == 1 {
			job.Metadata = []byte(`{"a": "\u0000"}`)
		}
		return nil
	}), coded(t, "a", hourly))
	w.pass("01:00", s)
	w.pass("02:00", s)
	w.wantJobs("a", "02:00")
	w.wantMissed(s, "a", 1)
	w.wantReports("PostgreSQL cannot store the job")
}

// A failure changes nothing in the rule that lateness alone decides.
func TestFrequentJobWhoseArgsFail(t *testing.T) {
	for failsUntil, missed := range map[string]int{"00:10:45": 0, "09:00": 1} {
		t.Run(failsUntil, func(t *testing.T) {
			w := newWorld(t)
			var mended atomic.Bool
			job := coded(t, "a", everyTenSeconds)
			job.Args = func(k Tick) river.JobArgs {
				if k.At.Equal(at("00:10:10")) && !mended.Load() {
					panic("boom")
				}
				return note{Tick: k}
			}
			s := w.replica(nil, job)
			for range 9 {
				mended.Store(w.now.After(at(failsUntil)))
				w.pass(w.now.Add(10*time.Second).Format(stamp), s)
			}
			if got := w.fireTimes("a"); len(got) != 9-missed {
				t.Errorf("got jobs for %v", got)
			}
			w.wantMissed(s, "a", int64(missed))
		})
	}
}

func TestScheduleThatKeepsFailingCountsWhatItMisses(t *testing.T) {
	w := newWorld(t)
	s := w.replica(withHook(func(context.Context, *rivertype.JobInsertParams) error { return errors.New("boom") }))
	w.put(s, stored(t, "a", hourly))
	w.pass("01:00", s)
	w.pass("03:00", s)
	w.wantEvents("a", "failed 0 01:00:00 0s", "missed 2 01:00:00 2h0m0s", "failed 0 03:00:00 0s")
	w.wantMissed(s, "a", 2)
}

func TestPausesGrowToALimitAndAPutEndsThem(t *testing.T) {
	w := newWorld(t)
	s := w.replica(withHook(func(_ context.Context, job *rivertype.JobInsertParams) error {
		if isBad(job) {
			return errors.New("boom")
		}
		return nil
	}))
	w.put(s, Schedule{Name: "a", Trigger: parse(t, hourly), Args: note{Text: "bad"}})
	var pauses []float64
	for due := at("01:00"); len(pauses) < 9; {
		w.pass(due.Format(stamp), s)
		due = column[time.Time](w, "SELECT due_at FROM cronexpr_schedule")[0].UTC()
		pauses = append(pauses, due.Sub(w.now).Seconds())
	}
	if want := []float64{0.25, 0.5, 1, 2, 4, 8, 16, 30, 30}; !slices.Equal(pauses, want) {
		t.Errorf("got pauses of %v seconds, want %v", pauses, want)
	}
	w.put(s, stored(t, "a", hourly))
	w.settle(s)
	w.wantJobs("a", "01:00")
}

func TestBatchesGrowAgainAfterAFault(t *testing.T) {
	w := newWorld(t)
	var batches atomic.Int32
	s := w.replica(withMiddleware(func(ctx context.Context, _ []*rivertype.JobInsertParams, insert insertFunc) ([]*rivertype.JobInsertResult, error) {
		if batches.Add(1) <= 3 {
			return nil, errors.New("boom")
		}
		return insert(ctx)
	}))
	w.crowd(s)
	w.pass("01:00", s)
	w.wantOthers(40)
	if n := batches.Load(); n > 20 {
		t.Errorf("41 times took %d batches", n)
	}
}
