package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"testing"
	"time"
	"weak"

	"github.com/cronexpr/cronexpr"
)

func TestJobsShareOnlyTheSameExpression(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		const n = 3000 // far more kinds than are remembered
		want := make([]time.Time, n)
		zones := []*time.Location{time.UTC, time.FixedZone("", -1800), time.FixedZone("", -900)}
		for i := range n {
			e := cronexpr.MustParse(fmt.Sprintf("%d %d * * *", i%60, 1+i/60%10)).In(zones[i/7%3])
			g.add(Job{Name: strconv.Itoa(i), Trigger: Cron(e)})
			want[i] = e.Next(midnight)
		}
		g.Start()
		for i := range n {
			equal(t, "next of job "+strconv.Itoa(i), g.snapshot(strconv.Itoa(i)).Next.String(), want[i].String())
		}
	})
}

func TestCrowdKeepsOneCopyOfItsExpression(t *testing.T) {
	weigh := func(kinds int) float64 {
		const n = 10_000
		r := New(Config{})
		defer r.Close()
		before := heapInUse()
		for i := range n {
			text := fmt.Sprintf("%d %d %d * * *", i%kinds%60, i%kinds/60%60, i%kinds/3600)
			equal(t, "Add", r.Add(Job{Name: strconv.Itoa(i), Trigger: cron(text), Run: nothing}), nil)
		}
		return (heapInUse() - before) / n
	}
	if saved := weigh(10_000) - weigh(1); saved < 80 {
		t.Errorf("sharing saves %.0f bytes a job", saved)
	}
}

func TestLabelIsHeldOnlyForASlotThatIsPlannedNear(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		held := func() bool {
			h := g.lock("job")
			defer h.mu.Unlock()
			return h.jobs["job"].label != nil
		}
		g.start(Job{Trigger: cron("0-2 1 * * *")})
		equal(t, "held an hour ahead", held(), false)
		g.until(hour)
		equal(t, "held a minute ahead", held(), true)
		g.until(2 * hour)
		equal(t, "held a day ahead", held(), false)
	})
}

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
