package runner

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"testing"
	"time"
	"weak"
)

func TestRemoveLetsGoOfTheJob(t *testing.T) {
	for _, state := range []string{"not started", "idle", "running"} {
		bubble(t, Config{}, func(g *rig) {
			if state != "not started" {
				g.Start()
			}
			data := new([1024]byte)
			held := weak.Make(data)
			g.add(Job{Trigger: cron("@daily"), Run: func(context.Context) error { data[0]++; time.Sleep(ms); return nil }})
			if state == "running" {
				g.must(g.RunNow("job"))
				g.until(0)
			}
			g.must(g.Remove("job"))
			g.until(sec)
			runtime.GC()
			equal(t, "collected", held.Value() == nil, true)
		})
	}
}

func TestRemovedJobsLeaveNoMemoryBehind(t *testing.T) {
	const n = 20_000
	r := New(Config{})
	defer r.Close()
	r.Start()
	var err error
	before := heapInUse()
	for i := range n {
		err = errors.Join(err, r.Add(Job{Name: strconv.Itoa(i), Trigger: FixedRate(hour), InitialDelay: hour + time.Duration(i), Run: nothing}))
	}
	for i := range n - 1 {
		err = errors.Join(err, r.Remove(strconv.Itoa(i)))
	}
	equal(t, "error", err, nil)
	if kept := (heapInUse() - before) / n; kept > 8 {
		t.Errorf("%.0f bytes are kept for each removed job", kept)
	}
	equal(t, "jobs", len(r.Jobs()), 1)
}
