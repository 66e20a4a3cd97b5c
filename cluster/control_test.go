package cluster

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/runner"
)

func TestPauseAndResumeFromAnotherReplica(t *testing.T) {
	w := newWorld(t)
	job, schedule := coded(t, "added", hourly), stored(t, "stored", hourly)
	schedule.CatchUp = CatchUpAll
	s, admin := w.replica(nil, job), w.scheduler(nil)
	w.put(admin, schedule)
	each := func(f func(name string) error) {
		t.Helper()
		must(t, errors.Join(f("added"), f("stored")))
	}
	w.jump("01:10") // a Resume with no Pause must not drop the fire time that is due
	each(func(name string) error { return admin.Resume(t.Context(), name) })
	w.settle(s)
	each(func(name string) error { return admin.Pause(t.Context(), name) })
	w.pass("02:10", s)

	// Neither a new start nor a change ends the pause.
	job.Trigger = parse(t, "CRON_TZ=UTC 30 * * * *")
	schedule.Trigger = job.Trigger
	w.put(admin, schedule)
	s = w.replica(nil, job)
	w.pass("03:40", s)
	if status := w.get(admin, "stored"); !status.Paused || !status.Next.IsZero() {
		t.Errorf("got %+v", status)
	}
	each(func(name string) error { return admin.Resume(t.Context(), name) })
	w.pass("04:30", s)
	w.wantJobs("added", "01:00", "04:30")
	w.wantJobs("stored", "01:00", "04:30")
}

func TestDelete(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "added", hourly))
	w.put(s, stored(t, "a", hourly), stored(t, "b", hourly))
	must(t, s.Delete(t.Context(), "a"))
	wantError(t, s.Delete(t.Context(), "added"), "would come back")
	must(t, w.scheduler(nil).Delete(t.Context(), "added"))
	w.pass("01:00", s)
	w.wantJobs("a")
	w.wantJobs("b", "01:00")
	w.wantJobs("added", "01:00")
}

func TestUnknownNames(t *testing.T) {
	w := newWorld(t)
	s, ctx := w.scheduler(nil), t.Context()
	w.put(s, stored(t, "ab", hourly))
	for _, name := range []string{"a", "", "a\x00", "\xff"} {
		_, get := s.Get(ctx, name)
		_, run := s.RunNow(ctx, name)
		_, backfill := s.Backfill(ctx, name, at("00:00"), at("00:01"))
		for i, err := range []error{get, run, backfill, s.Pause(ctx, name), s.Resume(ctx, name), s.Delete(ctx, name)} {
			if !errors.Is(err, runner.ErrNotFound) {
				t.Errorf("call %d for %q: got %v, want ErrNotFound", i, name, err)
			}
		}
	}
}

func TestRunNow(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil, coded(t, "added", hourly))
	w.put(s, stored(t, "paused", hourly), Schedule{Name: "single", Trigger: parse(t, hourly), Args: note{}, SkipIfUnfinished: true})
	must(t, s.Pause(t.Context(), "paused"))
	w.jump("01:00:20") // with a fire time overdue
	for _, name := range []string{"added", "paused", "single"} {
		id, err := s.RunNow(t.Context(), name)
		must(t, err)
		if status := w.get(s, name); status.LastJob != id || !status.Last.Equal(w.now) {
			t.Errorf("after job %d: %+v", id, status)
		}
	}
	if _, err := s.RunNow(t.Context(), "single"); !errors.Is(err, runner.ErrBusy) {
		t.Errorf("got %v, want ErrBusy", err)
	}
	_, err := w.scheduler(nil).RunNow(t.Context(), "added")
	wantError(t, err, "only a replica that has added")
	w.settle(s)
	w.wantJobs("added", "01:00:20", "01:00")
	w.wantJobs("paused", "01:00:20")
	w.wantJobs("single", "01:00:20")
}

func TestBackfill(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, Schedule{Name: "a", Trigger: parse(t, hourly), Args: note{}, Window: time.Minute}, stored(t, "dense", secondly))
	must(t, s.Pause(t.Context(), "dense"))
	w.pass("01:00", s)
	w.exec("UPDATE river_job SET state = 'cancelled', finalized_at = now()")
	for _, want := range []int{2, 0} { // 01:00 has had its job
		if n, err := s.Backfill(t.Context(), "a", at("1999-12-31 23:00"), at("09:00")); n != want || err != nil {
			t.Errorf("got %d jobs and %v, want %d", n, err, want)
		}
	}
	w.pass("02:00", s)
	w.wantJobs("a", "01:00", "1999-12-31 23:00", "00:00", "02:00")

	_, err := s.Backfill(t.Context(), "dense", at("1999-01-01 00:00"), w.now)
	wantError(t, err, "more than 100000 fire times")
	_, err = s.Backfill(t.Context(), "dense", w.now, at("00:00"))
	wantError(t, err, "not a span")
	if n, err := s.Backfill(t.Context(), "dense", at("00:00"), at("00:04")); n != 241 || len(w.fireTimes("dense")) != n || err != nil {
		t.Errorf("got %d times, %d jobs and %v, want 241", n, len(w.fireTimes("dense")), err)
	}
}

func TestGet(t *testing.T) {
	w := newWorld(t)
	s := w.replica(nil)
	w.put(s, Schedule{"a", parse(t, hourly), note{Text: "x"}, CatchUpNone, time.Hour, true})
	w.pass("01:00", s)
	w.pass("02:00", s)
	want := Status{
		Name: "a", Trigger: parse(t, hourly), Kind: "note", Args: json.RawMessage(`{"text": "x"}`), CatchUp: CatchUpNone, Window: time.Hour,
		SkipIfUnfinished: true, Next: at("03:00"), Last: at("01:00"), LastJob: 1, LastState: "available", Outcome: Skipped, Skipped: 1,
	}
	got := w.get(s, "a")
	if got.Trigger.Equal(want.Trigger) {
		want.Trigger = got.Trigger
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestList(t *testing.T) {
	w := newWorld(t)
	s := w.scheduler(nil)
	names := []string{"a", "a%", "a%1", "a/1", "a/10", "a/2", "a/Z", "a/a", "a/é", "a/\U0010FFFFx", "a0", "ab", "b"}
	for _, name := range names {
		w.put(s, stored(t, name, hourly))
	}
	for prefix, want := range map[string][]string{"": names, "a/": names[3:10], "a%": names[1:3], "a_": nil, "c": nil} {
		var got []string
		for after := ""; ; after = got[len(got)-1] {
			page, err := s.List(t.Context(), prefix, after, 2)
			must(t, err)
			for _, status := range page {
				got = append(got, status.Name)
			}
			if len(page) != 2 {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("under %q: got %q, want %q", prefix, got, want)
		}
	}
	_, err := s.List(t.Context(), "", "", 0)
	wantError(t, err, "must be positive")
}
