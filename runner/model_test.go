package runner

import (
	"context"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// seeded makes rapid repeatable, unless the command line names a seed.
func seeded(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		equal(t, "setting the seed", flag.Set("rapid.seed", "1"), nil)
	}
}

// A modelJob is a job as the documentation describes it, stepped through time
// one second at a time. Runs end between seconds, so nothing happens at once.
type modelJob struct {
	isCron        bool
	period, takes int // in seconds
	overlap       Overlap
	paused, fired bool
	heir          bool // of the runs of a removed job
	job           Job
	next          int
	ends          []int
	backlog       int
	starts        int
	skips         int64
	got           *atomic.Int64
}

type model struct {
	now              int
	started, stopped bool
	jobs, removed    map[string]*modelJob
	all              []*modelJob
}

func (m *model) plan(j *modelJob) {
	j.next = m.now
	if j.isCron {
		j.next = (m.now/j.period + 1) * j.period
	}
}

func (m *model) offer(j *modelJob) bool {
	switch busy := len(j.ends) > 0; {
	case busy && j.overlap == Skip:
		j.skips++
		return false
	case busy && j.overlap == Queue:
		j.backlog++
	default:
		j.starts++
		j.ends = append(j.ends, m.now+j.takes)
	}
	return true
}

// fire starts what is due at this second.
func (m *model) fire() {
	for _, j := range m.jobs {
		if m.started && !m.stopped && !j.paused && j.next == m.now {
			if j.heir && !j.fired && len(j.ends) > 0 && j.overlap == Skip {
				j.backlog++
			} else {
				m.offer(j)
			}
			j.fired = true
			j.next += j.period
		}
	}
}

// step ends the runs that finish just before the next second, and goes there.
func (m *model) step() {
	m.now++
	for _, j := range m.all {
		if !slices.Contains(j.ends, m.now) {
			continue
		}
		j.ends = slices.DeleteFunc(j.ends, func(end int) bool { return end == m.now })
		switch {
		case j.backlog == 0 || len(j.ends) > 0:
		case j.paused || m.stopped:
			j.skips += int64(j.backlog)
			j.backlog = 0
		default:
			j.backlog--
			m.offer(j)
		}
	}
	m.fire()
}

func TestAgainstModel(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) { rapid.SyncTest(t, checkModel) })
}

func checkModel(t *rapid.T) {
	r := New(Config{OnEvent: func(Event) {}, OnError: func(string, error) {}})
	defer r.Close()
	m := &model{jobs: map[string]*modelJob{}, removed: map[string]*modelJob{}}
	names := rapid.SampledFrom([]string{"a", "b", "c"})
	expect := func(t *rapid.T, err error, ok bool) bool {
		if (err == nil) != ok {
			t.Fatalf("error = %v, want success: %v", err, ok)
		}
		return ok
	}
	control := func(op func(string) error, apply func(string, *modelJob)) func(*rapid.T) {
		return func(t *rapid.T) {
			name := names.Draw(t, "name")
			if j := m.jobs[name]; expect(t, op(name), j != nil) {
				apply(name, j)
			}
		}
	}
	t.Repeat(map[string]func(*rapid.T){
		"add": func(t *rapid.T) {
			name := names.Draw(t, "name")
			j := &modelJob{
				isCron:  rapid.Bool().Draw(t, "cron"),
				period:  rapid.IntRange(1, 4).Draw(t, "period"),
				takes:   rapid.IntRange(1, 6).Draw(t, "takes"),
				overlap: rapid.SampledFrom([]Overlap{Skip, Allow, Queue}).Draw(t, "overlap"),
				got:     new(atomic.Int64),
			}
			trigger := FixedRate(time.Duration(j.period) * sec)
			if j.isCron {
				trigger = cron("*/" + strconv.Itoa(j.period) + " * * * * *")
			}
			j.job = Job{Name: name, Trigger: trigger, Overlap: j.overlap, Run: func(ctx context.Context) error {
				j.got.Add(1)
				end := time.Now().Round(sec).Add(time.Duration(j.takes)*sec - ms)
				return takes(time.Until(end))(ctx)
			}}
			if expect(t, r.Add(j.job), m.jobs[name] == nil && !m.stopped) {
				if old := m.removed[name]; old != nil {
					j.heir, j.ends, old.ends = len(old.ends) > 0, old.ends, nil
				}
				m.jobs[name], m.all = j, append(m.all, j)
				m.plan(j)
			}
		},
		"remove": control(r.Remove, func(name string, j *modelJob) {
			j.backlog, m.removed[name] = 0, j
			delete(m.jobs, name)
		}),
		"reload": func(t *rapid.T) {
			if j := m.jobs[names.Draw(t, "name")]; j != nil {
				expect(t, r.Replace(j.job), !m.stopped)
			}
		},
		"pause": control(r.Pause, func(_ string, j *modelJob) { j.paused = true }),
		"resume": control(r.Resume, func(_ string, j *modelJob) {
			if j.paused && !j.isCron && !j.fired {
				j.next = m.now
			}
			for j.paused = false; j.next < m.now; {
				j.next += j.period
			}
		}),
		"run now": func(t *rapid.T) {
			name := names.Draw(t, "name")
			j := m.jobs[name]
			if j != nil && j.overlap == Queue && len(j.ends) > 0 {
				t.Skip("the model's backlog holds only scheduled runs")
			}
			expect(t, r.RunNow(name), j != nil && !m.stopped && m.offer(j))
		},
		"start": func(*rapid.T) {
			r.Start()
			if !m.started {
				m.started = true
				for _, j := range m.jobs {
					m.plan(j)
				}
			}
		},
		"wait": func(t *rapid.T) {
			for range rapid.IntRange(1, 8).Draw(t, "seconds") {
				time.Sleep(sec)
				m.step()
			}
		},
		"stop": func(t *rapid.T) {
			if m.now < 15 {
				t.Skip("too early to be interesting")
			}
			m.stopped = true
			go func() { _ = r.Shutdown(context.Background()) }()
		},
		"": func(t *rapid.T) {
			synctest.Wait()
			m.fire()
			for i, j := range m.all {
				if got := int(j.got.Load()); got != j.starts {
					t.Fatalf("at %d s, job %d has started %d times, want %d", m.now, i, got, j.starts)
				}
			}
			var listed []string
			for _, s := range r.Jobs() {
				listed = append(listed, s.Name)
				j := m.jobs[s.Name]
				var next time.Time
				if j != nil && m.started && !m.stopped && !j.paused {
					next = midnight.Add(time.Duration(j.next) * sec)
				}
				if j == nil || s.Running != len(j.ends) || s.Queued != j.backlog || s.Skipped != j.skips || !s.Next.Equal(next) {
					t.Fatalf("at %d s, status is %+v, want %+v", m.now, s, j)
				}
			}
			if want := slices.Sorted(maps.Keys(m.jobs)); !slices.Equal(listed, want) {
				t.Fatalf("jobs are %v, want %v", listed, want)
			}
		},
	})
}

// The model takes one step at a time. Here the calls race with each other, with
// the jobs and with the stop, and what must hold in any order is checked.
func TestConcurrentControl(t *testing.T) {
	seeded(t)
	path := filepath.Join(t.TempDir(), "jobs")
	rapid.Check(t, func(t *rapid.T) {
		scripts := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 9), 20, 40), 4, 4).Draw(t, "scripts")
		limit := rapid.IntRange(0, 1).Draw(t, "limit")
		withFile := rapid.Bool().Draw(t, "with a file")
		rapid.SyncTest(t, func(t *rapid.T) {
			var calls, reported atomic.Int64
			r := New(Config{MaxConcurrent: limit, OnError: func(string, error) {}, OnEvent: func(ev Event) {
				if !ev.Start.IsZero() {
					reported.Add(1)
				}
			}})
			if withFile {
				if _, err := r.open(path, func(*os.File) error { return nil }); err != nil {
					t.Fatal(err)
				}
			}
			var wg sync.WaitGroup
			var going [2]atomic.Int64
			for i, script := range scripts {
				name, going := strconv.Itoa(i%2), &going[i%2]
				put := func(trigger Trigger, overlap Overlap) error {
					return r.Replace(Job{Name: name, Trigger: trigger, Overlap: overlap, Run: func(ctx context.Context) error {
						calls.Add(1)
						defer going.Add(-1)
						if going.Add(1) > 1 || time.Now().Before(ScheduledAt(ctx)) {
							t.Errorf("job %s overlaps itself or is early", name)
						}
						return takes(sec, 0)(ctx)
					}})
				}
				ops := []func() error{
					func() error { return put(FixedRate(sec), Queue) },
					func() error { return put(FixedDelay(sec), Skip) },
					func() error { return put(cron("* * * * * *"), Skip) },
					func() error { return r.Pause(name) },
					func() error { return r.Resume(name) },
					func() error { return r.RunNow(name) },
					func() error { r.Start(); r.Jobs(); return nil },
					func() error {
						return r.Add(Job{Name: "brief", Trigger: FixedRate(sec), Run: func(context.Context) error { calls.Add(1); return nil }})
					},
					func() error { return r.Remove("brief") },
					func() error { time.Sleep(sec); return nil },
				}
				wg.Go(func() {
					for _, op := range script {
						_ = ops[op]() // any of them may lose a race
					}
				})
			}
			time.Sleep(3 * sec)
			r.Close()
			atClose := calls.Load()
			wg.Wait()
			time.Sleep(hour)
			if calls.Load() != atClose || reported.Load() != atClose {
				t.Fatalf("%d runs at Close, %d later, %d reported", atClose, calls.Load(), reported.Load())
			}
		})
	})
}
