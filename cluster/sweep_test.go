package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

type stamped struct{ Tick }

func (stamped) Kind() string { return "stamped" }

func (stamped) Hooks() []rivertype.Hook {
	return []rivertype.Hook{river.HookInsertBeginFunc(func(_ context.Context, p *rivertype.JobInsertParams) error {
		p.Tags = []string{"stamped"}
		return nil
	})}
}

func withStampedWorker() *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc[stamped](nil))
	return &river.Config{Workers: workers, SkipUnknownJobCheck: true}
}

func TestReplicaLeavesAloneWhatItCannotHandle(t *testing.T) {
	w := newWorld(t)
	able, unable := w.replica(withStampedWorker(), coded(t, "added", secondly)), w.replica(nil)
	w.put(unable, Schedule{Name: "hooks", Trigger: parse(t, secondly), Args: stamped{}}, stored(t, "any", secondly), stored(t, "zone", secondly))
	const setZone = "UPDATE cronexpr_schedule SET trigger = 'CRON_TZ=' || $1 || ' * * * * * *' WHERE name = 'zone'"
	for second := 1; second <= 3; second++ {
		w.exec(setZone, "Mars/Olympus")
		w.pass(fmt.Sprint("00:10:0", second), unable)
		if n := len(w.fireTimes("any")); n != second || len(w.fireTimes("hooks")) == second {
			t.Errorf("the replica has enqueued %d of its own, and %v of the other's", n, w.fireTimes("hooks"))
		}
		w.exec(setZone, "UTC")
		w.settle(able)
	}
	for _, name := range []string{"added", "hooks", "zone"} {
		w.wantEvents(name, "enqueued 1 00:10:01 0s", "enqueued 1 00:10:02 0s", "enqueued 1 00:10:03 0s")
	}
	w.wantReports()
}

func TestScheduleThatNoReplicaCanHandleIsReportedOnce(t *testing.T) {
	w := newWorld(t)
	s, other := w.replica(nil), w.replica(nil)
	w.put(s, Schedule{Name: "a", Trigger: parse(t, hourly), Args: stamped{}})
	for _, now := range []string{"01:00", "01:00:30", "01:01"} {
		w.pass(now, s, other)
	}
	w.wantJobs("a")
	w.wantReports("a: no replica has taken it, and this one cannot: the job's own hooks need a replica that has its worker")

	w.replica(withStampedWorker())
	if got := column[string](w, "SELECT tags::text FROM river_job"); !slices.Equal(got, []string{"{stamped}"}) || w.get(s, "a").Error != "" {
		t.Errorf("got jobs with the tags %q, and %+v", got, w.get(s, "a"))
	}
}

func TestManyRowsOfOthersHideNoneOfOnesOwn(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "1500", hourly))
	w.put(s, stored(t, "z", hourly))
	w.exec(`INSERT INTO cronexpr_schedule (name, trigger, kind, next_at, due_at)
		SELECT i, 'CRON_TZ=UTC 0 * * * *', 'note', $1, $1 FROM generate_series(1, 2500) AS i ON CONFLICT DO NOTHING`, at("01:00"))
	w.pass("01:00", s)
	w.wantJobs("1500", "01:00")
	w.wantOthers(2)
}

// The two zones stand for one whose rules differ by half the schedule's period.
func TestReplicasWithOtherZoneRules(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, Schedule{Name: "a", Trigger: parse(t, hourly), Args: note{}, CatchUp: CatchUpNone})
	for i := 0; w.get(s, "a").Next.Before(at("11:00")); i++ {
		w.exec("UPDATE cronexpr_schedule SET trigger = 'CRON_TZ=' || $1 || ' 0 * * * *'", []string{"Asia/Kolkata", "UTC"}[i%2])
		w.pass(w.get(s, "a").Next.Format(stamp), s)
	}
	if got := w.fireTimes("a"); len(got) != 10 {
		t.Errorf("got jobs for %v, want one in each of ten hours", got)
	}
}

func TestPutThatCommitsLateIsEnqueuedAtOnce(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	must(t, pgx.BeginFunc(t.Context(), w.pool, func(tx pgx.Tx) error {
		err := w.scheduler(nil).PutTx(t.Context(), tx, stored(t, "a", "@once 2000-01-01T00:10:01Z"))
		w.pass("00:10:05", s)
		w.pass("00:10:10", s)
		return err
	}))
	w.settle(s)
	w.wantJobs("a", "00:10:01")
}

// A peekSpy keeps the latest query of find.
type peekSpy struct{ pgx.TraceQueryStartData }

func (p *peekSpy) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if strings.HasPrefix(query.SQL, "-- peek") && query.Args[0] == false {
		p.TraceQueryStartData = query
	}
	return ctx
}

func (*peekSpy) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestOpenTransactionElsewhereDoesNotSlowTheIdlePoll(t *testing.T) {
	w := newWorld(t)
	other, err := w.pool.BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	must(t, err)
	defer func() { _ = other.Rollback(t.Context()) }()
	_, err = other.Exec(t.Context(), "SELECT pg_current_xact_id()")
	must(t, err)

	spy := new(peekSpy)
	w.reconnect(func(c *pgxpool.Config) { c.ConnConfig.Tracer = spy })
	s := w.replica(nil)
	for i := range 100 {
		w.put(s, stored(t, fmt.Sprint(i), secondly))
	}
	buffers := func(args ...any) int {
		type plan struct {
			Hit  int `json:"Shared Hit Blocks"`
			Read int `json:"Shared Read Blocks"`
		}
		var plans []struct{ Plan plan }
		must(t, s.table.Tx(t.Context(), 0, func(tx table.Tx) error {
			return tx.QueryRow(t.Context(), "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON)\n"+spy.SQL, args...).Scan(&plans)
		}))
		return plans[0].Plan.Hit + plans[0].Plan.Read
	}
	for range 20 {
		w.pass(w.now.Add(time.Second).Format(stamp), s)
	}
	w.pass(w.now.Add(time.Second/2).Format(stamp), s)
	poll := slices.Clone(spy.Args)
	idle := buffers(poll...)
	poll[1] = time.Time{}
	if fromTheHead := buffers(poll...); idle > 12 || fromTheHead < 3*idle {
		t.Errorf("an idle poll reads %d buffers, and one from the head of the queue %d", idle, fromTheHead)
	}
}
