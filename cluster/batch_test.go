package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

// A tagged has middleware that changes every job it is given.
type tagged struct{ Tick }

func (tagged) Kind() string { return "tagged" }

type tagger struct{ river.PluginDefaults }

func (*tagger) InsertMany(ctx context.Context, jobs []*rivertype.JobInsertParams, insert insertFunc) ([]*rivertype.JobInsertResult, error) {
	for _, job := range jobs {
		job.Tags = []string{"tagged"}
	}
	return insert(ctx)
}

func (tagged) Plugins() []rivertype.Plugin { return []rivertype.Plugin{new(tagger)} }

func TestMiddlewareOfOneKindSeesNoOther(t *testing.T) {
	w := newWorld(t)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc[tagged](nil))
	river.AddWorker(workers, river.WorkFunc[note](nil))
	job := coded(t, "c", hourly)
	job.Args = func(k Tick) river.JobArgs { return tagged{k} }
	s := w.replica(&river.Config{Workers: workers}, job, coded(t, "d", hourly))
	w.put(s, Schedule{Name: "a", Trigger: parse(t, hourly), Args: tagged{}}, stored(t, "b", hourly))
	w.pass("01:00", s)
	got := column[string](w, "SELECT name || tags::text FROM cronexpr_schedule JOIN river_job ON id = last_job AND river_job.args->>'cron_name' = name ORDER BY name")
	if want := []string{"a{tagged}", "b{}", "c{tagged}", "d{}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBatchesAreBoundedByBytes(t *testing.T) {
	w := newWorld(t)
	var largest atomic.Int64
	big := strings.Repeat("x", 60<<10)
	job := coded(t, "added", "CRON_TZ=UTC * * * * *")
	job.CatchUp, job.Args = CatchUpAll, func(k Tick) river.JobArgs { return note{k, big} }
	s := w.replica(withMiddleware(func(ctx context.Context, jobs []*rivertype.JobInsertParams, insert insertFunc) ([]*rivertype.JobInsertResult, error) {
		largest.Store(max(largest.Load(), int64(len(jobs)*len(big))))
		return insert(ctx)
	}), job)
	s.bulk.patience = fullPatience // or a slow machine would make the batches small
	var schedules []Schedule
	for i := range 50 {
		schedules = append(schedules, Schedule{Name: fmt.Sprint(i), Trigger: parse(t, hourly), Args: note{Text: big}})
	}
	w.put(s, schedules...)
	w.jump("01:00")

	must(t, s.table.Tx(t.Context(), fullPatience, func(tx table.Tx) error {
		rows, cut, err := tx.ClaimDue(t.Context(), table.Range{Until: w.now}, bulkSize, batchBytes)
		if len(rows)*len(big) > batchBytes+2*len(big) || !cut {
			t.Errorf("a claim holds %d rows", len(rows))
		}
		return err
	}))
	w.settle(s)
	w.wantOthers(100)
	if n, err := s.Backfill(t.Context(), "added", at("1999-12-31 23:00"), at("1999-12-31 23:39")); n != 40 || err != nil {
		t.Errorf("the backfill gave %d jobs and %v", n, err)
	}
	if n := largest.Load(); n > int64(batchBytes+len(big)) {
		t.Errorf("River was given %d bytes at once", n)
	}
}

func TestBatchThatIsTooMuchForTheDatabaseIsHalved(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.crowd(s)
	w.exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN IF (SELECT count(*) FROM jobs) > 10 THEN RAISE out_of_memory; END IF; RETURN NULL; END $$;
		CREATE TRIGGER refuse AFTER INSERT ON river_job REFERENCING NEW TABLE AS jobs EXECUTE FUNCTION refuse()`)
	w.jump("01:00")
	for range 20 {
		_, _ = s.bulk.turn(t.Context()) // most of them fail
	}
	w.wantOthers(40)
}

func TestLiveJobGoesBeforeABackfill(t *testing.T) {
	w := newWorld(t)
	order := make(chan string, 400)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[note]) error { order <- job.Args.Name; return nil }))
	s := w.replica(&river.Config{Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}}})
	w.put(s, stored(t, "old", "CRON_TZ=UTC 5 * * * *"), stored(t, "live", hourly))
	if n, err := s.Backfill(t.Context(), "old", w.now.AddDate(0, 0, -14), w.now); n != 336 || err != nil {
		t.Fatalf("the backfill gave %d jobs and %v", n, err)
	}
	w.pass("01:00", s)
	must(t, s.Client().Start(t.Context()))
	t.Cleanup(func() { <-s.Client().Stopped() })
	if first := <-order; first != "live" {
		t.Errorf("the first job to be worked is of %s", first)
	}
}
