package cluster

import (
	"errors"
	"testing"
)

func TestChangeOfBoundsKeepsTheGrid(t *testing.T) {
	const soon, far = " until 2000-01-12T00:00:00Z", " until 2000-06-01T00:00:00Z"
	for name, test := range map[string]struct {
		before, after string
		want          []string // after the change, on 10 January
	}{
		"a later end":    {"@every 168h" + soon, "@every 168h" + far, []string{"01-15 00:10", "01-22 00:10"}},
		"no end":         {"@every 168h" + far, "@every 168h", []string{"01-15 00:10", "01-22 00:10"}},
		"an earlier end": {"@every 168h" + far, "@every 168h" + soon, nil},
		"weeks":          {"@every 1w" + soon, "@every 1w" + far, []string{"01-15 00:10", "01-22 00:10"}},
		"no start":       {"@every 168h from 1999-12-31T05:00:00Z", "@every 168h", []string{"01-14 05:00", "01-21 05:00"}},
		"another anchor": {"@every 168h", "@every 168h from 2000-01-02T05:00:00Z", []string{"01-16 05:00"}},
		"waiting first":  {"@every 168h wait first" + soon, "@every 168h wait first" + far, []string{"01-15 00:10", "01-22 00:10"}},
		"an old Once":    {"@once 2000-01-01T00:00:00Z", "@once 2000-01-01T00:00:00Z" + far, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			deploy := func(trigger string) *Scheduler {
				job := coded(t, "added", trigger)
				job.CatchUp = CatchUpAll
				w.put(w.scheduler(nil), Schedule{Name: "stored", Trigger: job.Trigger, Args: note{}, CatchUp: CatchUpAll})
				return w.replica(nil, job)
			}
			w.pass("01-10 12:00", deploy(test.before))
			w.clean()
			w.pass("01-23 00:00", deploy(test.after))
			w.wantJobs("added", test.want...)
			w.wantJobs("stored", test.want...)
		})
	}
}

func TestOnceThatIsPausedOverItsInstantRunsOnResume(t *testing.T) {
	const once = "@once 2000-01-01T01:30:00Z"
	w := newWorld(t)
	s := w.replica(nil, coded(t, "added", once))
	w.put(s, stored(t, "stored", once), stored(t, "overdue", once), stored(t, "put while paused", hourly),
		Schedule{Name: "union", Trigger: parse(t, "("+hourly+"); "+once), Args: note{}, CatchUp: CatchUpAll})
	names := []string{"added", "stored", "put while paused", "union"}
	for _, name := range names {
		must(t, s.Pause(t.Context(), name))
	}
	w.jump("01:30:05")
	must(t, s.Pause(t.Context(), "overdue"))
	names = append(names, "overdue")
	w.put(s, stored(t, "put while paused", once))
	w.pass("03:30", s)
	for _, name := range names {
		w.wantJobs(name)
		must(t, s.Resume(t.Context(), name))
	}
	w.settle(s)
	for _, name := range names {
		w.wantJobs(name, "01:30")
		w.wantMissed(s, name, 0)
	}

	// It does not run again, whatever has run since.
	_, err := s.RunNow(t.Context(), "stored")
	must(t, err)
	w.clean()
	for _, name := range names {
		must(t, errors.Join(s.Pause(t.Context(), name), s.Resume(t.Context(), name)))
	}
	w.pass("04:00", s)
	for _, name := range []string{"added", "stored", "put while paused", "overdue"} {
		w.wantJobs(name)
	}
	w.wantJobs("union", "04:00")
}
