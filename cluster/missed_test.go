package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
	"github.com/cronexpr/cronexpr/runner"
)

const everyTenSeconds = "CRON_TZ=UTC */10 * * * * *"

// The result is the same for a Job and a Schedule, and whether or not a replica
// was running meanwhile.
func TestLatenessAloneDecidesWhatIsMissed(t *testing.T) {
	both := []string{"00:10:10", "00:10:20"}
	for name, test := range map[string]struct {
		trigger           string
		window            time.Duration
		until             string
		due               int
		latest, all, none []string
		expired           int // how many of the three report that their Window lost one
	}{
		"hours":             {hourly, 0, "03:30", 3, []string{"03:00"}, []string{"01:00", "02:00", "03:00"}, nil, 0},
		"seconds":           {everyTenSeconds, 0, "00:10:25", 2, both, both, both, 0},
		"a short deploy":    {"CRON_TZ=UTC 0 9 * * *", 0, "09:00:04", 1, []string{"09:00"}, []string{"09:00"}, []string{"09:00"}, 0},
		"just a minute":     {hourly, 0, "02:01", 2, []string{"02:00"}, []string{"01:00", "02:00"}, []string{"02:00"}, 0},
		"over a minute":     {hourly, 0, "02:01:00.000001", 2, []string{"02:00"}, []string{"01:00", "02:00"}, nil, 0},
		"a window":          {hourly, 2 * time.Hour, "03:30", 3, []string{"03:00"}, []string{"02:00", "03:00"}, nil, 1},
		"past the window":   {hourly, 30 * time.Minute, "03:30", 3, nil, nil, nil, 2},
		"a window of a few": {everyTenSeconds, 10 * time.Second, "00:10:25", 2, both[1:], both[1:], both[1:], 3},
		"weeks":             {"CRON_TZ=UTC @monthly", 0, "02-20 00:00", 1, []string{"02-01 00:00"}, []string{"02-01 00:00"}, nil, 0},
		"ended meanwhile":   {hourly + " until 2000-01-01T02:30:00Z", 0, "09:00", 2, []string{"02:00"}, []string{"01:00", "02:00"}, nil, 0},
	} {
		for _, restart := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", restart ", restart), func(t *testing.T) {
				w := newWorld(t)
				want := map[CatchUp][]string{CatchUpLatest: test.latest, CatchUpAll: test.all, CatchUpNone: test.none}
				var jobs []Job
				for catchUp := range want {
					job := coded(t, "added "+catchUp.String(), test.trigger)
					job.CatchUp, job.Window = catchUp, test.window
					jobs = append(jobs, job)
					w.put(w.scheduler(nil), Schedule{Name: "stored " + catchUp.String(), Trigger: job.Trigger, Args: note{}, CatchUp: catchUp, Window: test.window})
				}
				s := w.replica(nil, jobs...)
				w.jump(test.until)
				if restart {
					s = w.replica(nil, jobs...)
				}
				w.settle(s)
				for catchUp, times := range want {
					for _, way := range []string{"added ", "stored "} {
						w.wantJobs(way+catchUp.String(), times...)
						w.wantMissed(s, way+catchUp.String(), int64(test.due-len(times)))
					}
				}
				w.wantReports(slices.Repeat([]string{"older than the Window"}, 2*test.expired)...)
			})
		}
	}
}

func TestBusyPoolLosesNothing(t *testing.T) {
	w := realWorld(t)
	w.reconnect(func(c *pgxpool.Config) { c.MaxConns = 4 })
	s := w.scheduler(nil)
	first := time.Now().Add(2 * time.Second).Truncate(time.Second)
	trigger := parse(t, secondly).From(first).Until(first.Add(5 * time.Second))
	w.put(s, Schedule{Name: "a", Trigger: trigger, Args: note{}, CatchUp: CatchUpNone})
	want := int(first.Add(6*time.Second).Sub(w.get(s, "a").Next) / time.Second)
	start(t, s)
	var sleepers sync.WaitGroup
	for range 28 {
		sleepers.Go(func() {
			for time.Since(first) < 5*time.Second {
				_, _ = w.pool.Exec(t.Context(), "SELECT pg_sleep(0.3)") // it is only there to hold a connection
			}
		})
	}
	sleepers.Wait()
	w.await("SELECT next_at IS NULL FROM cronexpr_schedule")
	if got := w.fireTimes("a"); len(got) != want {
		t.Errorf("got jobs for %v, want %d", got, want)
	}
}

// Each wait for a busy pool would add to the lateness.
func TestBacklogWaitsForThePoolOnce(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "added", secondly))
	s.bulk.limit, s.bulk.patience = 1, fullPatience
	w.jump("00:10:03")
	before := w.pool.Stat().AcquireCount()
	w.sweep(s.bulk)
	if n := w.pool.Stat().AcquireCount() - before; n != 1 {
		t.Errorf("it took %d connections", n)
	}
	w.wantJobs("added", "00:10:01", "00:10:02", "00:10:03")
}

func TestWaitForAFullPoolOutlastsTheTimeout(t *testing.T) {
	w := realWorld(t)
	w.reconnect(func(c *pgxpool.Config) { c.MaxConns = 1 })
	busy, err := w.pool.Acquire(t.Context())
	must(t, err)
	time.AfterFunc(time.Second, busy.Release)
	_, release, err := w.scheduler(nil).table.Hold(t.Context(), time.Millisecond)
	must(t, err)
	release()
}

func TestOverdueFireTimesOutsideNewBoundsAreMissed(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	bounds := map[string]string{"start": " from 2000-01-01T00:10:15Z", "end": " until 2000-01-01T00:10:15Z", "all": " from 2001-01-01T00:00:00Z", "none": " until 2001-01-01T00:00:00Z"}
	for name := range bounds {
		w.put(s, stored(t, name, everyTenSeconds))
	}
	w.jump("00:10:35")
	for name, text := range bounds {
		w.put(s, stored(t, name, everyTenSeconds+text))
	}
	w.settle(s)
	w.wantEvents("start", "missed 1 00:10:10 25s", "enqueued 1 00:10:20 15s", "enqueued 1 00:10:30 5s")
	w.wantEvents("end", "missed 2 00:10:20 15s", "enqueued 1 00:10:10 25s")
	w.wantEvents("all", "missed 3 00:10:10 25s")
	w.wantMissed(s, "end", 2)
	w.wantMissed(s, "none", 0)
}

func TestRunEndsAfterItsLastEventIsTold(t *testing.T) {
	w := newWorld(t)
	ctx, stop := context.WithCancel(t.Context())
	var told atomic.Bool
	s, err := New(w.pool, Config{OnEvent: func(Event) {
		stop()
		time.Sleep(4 * handlerWait)
		told.Store(true)
	}})
	must(t, err)
	w.put(s, stored(t, "a", "@once 2000-01-01T00:10:00Z"))
	must(t, s.Run(ctx))
	if !told.Load() {
		t.Error("Run returned while OnEvent was at work")
	}
}

func TestChangedTriggerAfterAShortOutageLosesNothing(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, stored(t, "a", secondly))
	w.jump("00:10:04")
	w.put(s, stored(t, "a", hourly))
	w.wantJobs("a", "00:10:01", "00:10:02", "00:10:03", "00:10:04")
	w.wantMissed(s, "a", 0)
}

func TestEveryFireTimeIsTold(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, Schedule{Name: "a", Trigger: parse(t, hourly), Args: note{}, SkipIfUnfinished: true})
	for _, now := range []string{"01:00:02", "02:00", "05:10"} {
		w.pass(now, s)
	}
	w.clean()
	w.pass("06:00", s)
	w.wantEvents("a", "enqueued 1 01:00:00 2s", "skipped 1 02:00:00 0s", "missed 2 03:00:00 2h10m0s", "skipped 1 05:00:00 10m0s", "enqueued 1 06:00:00 0s")
	if got := w.get(s, "a"); got.Missed != 2 || got.Skipped != 2 || got.Outcome != Enqueued {
		t.Errorf("got %+v", got)
	}
	if enqueued, skipped := w.events[0], w.events[1]; enqueued.JobID != 1 || enqueued.Err != nil || skipped.JobID != 1 || !errors.Is(skipped.Err, runner.ErrBusy) {
		t.Errorf("got %+v and %+v", enqueued, skipped)
	}
}

func TestOverdueFireTimesThatAChangeDropsAreMissed(t *testing.T) {
	w := newWorld(t)
	s := w.replica(withHook(func(_ context.Context, job *rivertype.JobInsertParams) error {
		if isBad(job) {
			return errors.New("boom")
		}
		return nil
	}), coded(t, "added", everyTenSeconds))
	w.put(s, stored(t, "paused", everyTenSeconds), stored(t, "deleted", everyTenSeconds), stored(t, "bad", everyTenSeconds))
	w.pass("00:10:10", s)
	w.jump("00:10:35")
	admin := w.scheduler(nil)
	must(t, errors.Join(admin.Pause(t.Context(), "paused"), admin.Delete(t.Context(), "deleted")))
	w.put(admin, stored(t, "added", hourly), stored(t, "bad", hourly))
	for _, name := range []string{"paused", "deleted", "added"} {
		w.wantEvents(name, "enqueued 1 00:10:10 0s", "missed 2 00:10:20 15s")
	}
	w.wantEvents("bad", "failed 0 00:10:10 0s", "missed 3 00:10:10 25s")
	w.wantMissed(s, "paused", 2)
	w.wantMissed(s, "bad", 3)
}

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

// logged takes the place of the default logger, and counts the lines with a text.
var logged lockedBuffer

func init() { slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil))) }

func (b *lockedBuffer) count(text string) int {
	b.Lock()
	defer b.Unlock()
	return strings.Count(b.text.String(), text)
}

func TestWithoutAHookTheFirstOfEachSeriesIsLogged(t *testing.T) {
	w := newWorld(t)
	name := column[string](w, "SELECT current_schema()")[0] // as tests share the log
	s, other := w.replica(nil), w.replica(nil)
	s.onEvent, other.onEvent = nil, nil
	w.put(s, Schedule{Name: name, Trigger: parse(t, hourly), Args: note{}, SkipIfUnfinished: true, CatchUp: CatchUpNone})
	for _, now := range []string{"01:00", "02:00", "03:00", "04:00", "05:10", "06:10", "07:00", "08:00"} {
		w.pass(now, s)
		s, other = other, s
	}
	pgtest.Wait(t, "the log", func() bool { return s.telling.Load()+other.telling.Load() == 0 })
	if skipped, missed := logged.count(`skipped" job=`+name), logged.count(`missed" job=`+name); skipped != 2 || missed != 1 {
		t.Errorf("%d skips and %d misses were logged, want 2 and 1", skipped, missed)
	}
}

func TestHandlerThatHangsHoldsBoundedMemory(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	var calls atomic.Int32
	s := offline(t, Config{OnEvent: func(Event) { calls.Add(1); <-release }})
	var tellers sync.WaitGroup
	for range maxTelling + 7 {
		tellers.Go(func() { s.tell(report{Event: Event{Outcome: Enqueued}}) })
	}
	tellers.Wait()
	before := logged.count("dropped=7")
	close(release)
	pgtest.Wait(t, "the handlers", func() bool { return s.telling.Load() == 0 && logged.count("dropped=7") > before })
	if calls.Load() != maxTelling {
		t.Errorf("OnEvent was called %d times, want %d", calls.Load(), maxTelling)
	}
}

func TestListByCondition(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.replica(nil, coded(t, "a/abandoned", hourly))
	w.put(s, stored(t, "a/fine", hourly), stored(t, "a/failing", hourly), stored(t, "b/failing", hourly),
		Schedule{Name: "a/missing", Trigger: parse(t, "CRON_TZ=UTC 30 * * * *"), Args: note{}, CatchUp: CatchUpNone},
		Schedule{Name: "a/skipping", Trigger: parse(t, hourly), Args: note{}, SkipIfUnfinished: true},
		Schedule{Name: "a/paused", Trigger: parse(t, hourly), Args: note{}, SkipIfUnfinished: true})
	w.pass("01:00", s)
	w.exec("UPDATE cronexpr_schedule SET options = '[]' WHERE name LIKE '%failing'")
	w.pass("02:00", s)
	must(t, s.Pause(t.Context(), "a/paused"))
	for want, only := range map[string][]Condition{
		"a/failing":             {Failing},
		"a/abandoned a/missing": {Late},
		"a/skipping":            {Skipping},
		"a/abandoned a/failing a/missing a/skipping": {Failing, Late, Skipping},
	} {
		var got []string
		for after := ""; ; after = got[len(got)-1] {
			page, err := s.List(t.Context(), "a/", after, 1, only...)
			must(t, err)
			if len(page) == 0 {
				break
			}
			got = append(got, page[0].Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v: got %q, want %s", only, got, want)
		}
	}
	_, err := s.List(t.Context(), "", "", 1, 0)
	wantError(t, err, "must be Failing, Late or Skipping")
}
