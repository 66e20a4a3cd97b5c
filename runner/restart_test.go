package runner

import (
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestPowerCutRepeatsNoRun(t *testing.T) {
	onHost(t, func(h *host) {
		job := Job{Trigger: cron("0 1 * * *")}
		h.boot(0, Config{}, job)
		h.until(hour)
		h.wantStarts("job", hour)
		h.cutPower()
		h.boot(2*hour, Config{}, job)
		h.until(3 * hour)
		h.wantStarts("job")
		h.wantEvents(Failed, hour) // as its end was not synced
	})
}

type counts map[time.Duration]int

// An audit gathers what a job's processes have done and said, by fire time.
type audit struct {
	began                            []time.Duration
	ended, cutShort, skipped, missed counts
	paused                           map[time.Duration]bool
}

func (a *audit) gather(h *host) {
	a.began = append(a.began, h.copyOf(h.fireTimes, "job")...)
	h.locked(func() {
		for _, ev := range h.events {
			switch at := ev.Scheduled.Sub(midnight); {
			case ev.Job != "job":
			case errors.Is(ev.Err, ErrInterrupted):
				a.cutShort[at]++
			case ev.Outcome == Skipped:
				a.skipped[at]++
			case ev.Outcome == Missed:
				a.missed[at]++
			default:
				a.ended[at]++
			}
		}
	})
}

// check goes through the fire times up to last.
func (a *audit) check(t *testing.T, step, last time.Duration) {
	t.Helper()
	if !slices.IsSorted(a.began) || len(slices.Compact(slices.Clone(a.began))) < len(a.began) {
		t.Fatalf("runs began for %v", a.began)
	}
	equal(t, "the latest run", a.began[len(a.began)-1], last)
	inGap := false
	for at := step; at <= last; at += step {
		began, outcomes := slices.Contains(a.began, at), a.ended[at]+a.cutShort[at]
		inGap = !began && (inGap || a.missed[at] > 0)
		switch {
		case began && (outcomes != 1 || a.missed[at] > 0), !began && outcomes > 0:
			t.Fatalf("the run for %v began: %v; but it is reported so: %+v", at, began, a)
		case !began && !inGap && a.skipped[at] == 0 && !a.paused[at]:
			t.Fatalf("%v was dropped in silence: %+v", at, a)
		}
	}
}

// However the processes come and go, no fire time runs twice, each run has one
// outcome, and each fire time with no run was reported or fell in a pause.
func TestRestartsAccountForEveryFireTime(t *testing.T) {
	const period = 10 * minute
	scripts := rapid.SliceOfN(rapid.IntRange(0, 9), 15, 25)
	for seed := range 36 {
		onHost(t, func(h *host) {
			h.t.Log("seed", seed)
			a := &audit{nil, counts{}, counts{}, counts{}, counts{}, map[time.Duration]bool{}}
			job := Job{Trigger: cron("*/10 * * * *"), Overlap: Overlap(seed % 3), Run: takes(14*minute, 0, 25*minute, 0)}
			if seed%4 == 0 {
				job.Trigger = FixedRate(period)
			}
			rival := Job{Name: "rival", Trigger: cron("5 * * * *"), Run: takes(22 * minute)}
			now, config := sec, Config{MaxConcurrent: seed / 3 % 2}
			h.boot(0, config, job, rival)
			h.until(now)
			pass := func(d time.Duration, paused bool) {
				for at := now.Truncate(period) + period; at <= now+d; at += period {
					a.paused[at] = paused
				}
				now += d
			}
			restart := func(kill bool, down time.Duration) {
				paused := h.snapshot("job").State == Paused
				if kill {
					a.gather(h) // nothing that it says later is heard
					h.kill()
				} else {
					h.must(h.Close())
					a.gather(h)
				}
				pass(down, paused && kill)
				h.boot(now, config, job, rival)
			}
			for _, step := range scripts.Example(seed) {
				switch step {
				case 0, 1, 2, 3:
					restart(step < 2, time.Duration(step%2)*17*minute)
				case 4:
					h.must(h.Pause("job"))
					h.mu.Lock()
					for _, x := range h.jobs["job"].waiting() { // the pause takes these too
						a.paused[x.fireTime.Sub(midnight)] = true
					}
					h.mu.Unlock()
				case 5:
					h.must(h.Resume("job"))
				default:
					pass(7*minute, h.snapshot("job").State == Paused)
				}
				h.until(now)
			}
			config = Config{}
			restart(false, hour)
			h.until(now)
			h.must(h.Close())
			a.gather(h)
			a.check(h.t, period, now.Truncate(period))
		})
	}
}
