package httpsched

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// addCrowd adds n schedules that are first due at 00:01, and then every so many seconds.
func (g *rig) addCrowd(n, seconds int) {
	for i := range n {
		g.must(201, "POST", fmt.Sprint("/schedules/schedule/", numberedID(i), "/0001/", seconds, "/", i), "")
	}
}

func failSync(*os.File) error { return errors.New("no space left") }

func TestASteadyOverloadStoresFewIntentsForEachRun(t *testing.T) {
	for _, took := range []time.Duration{patience / 3, 3 * patience} {
		synctest.Test(t, func(t *testing.T) {
			g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 4, App: sleeper(took)})
			g.addCrowd(lookahead+100, 1)
			var mu sync.Mutex
			intents := map[string]bool{}
			g.setSync(func(f *os.File) error {
				data, _ := os.ReadFile(f.Name()) // fails for the directory
				mu.Lock()
				defer mu.Unlock()
				for line := range strings.Lines(string(data)) {
					if strings.HasPrefix(line[len("checksum"):], " intend ") {
						intents[strings.Clone(line)] = true
					}
				}
				return nil
			})
			pass(time.Minute + 200*took)
			check(t, g.Close())
			// A run has two at most. At the stop, 4 more runs may have had both, and those that are near one.
			if runs := len(g.take()); runs < 4*200 || len(intents) < runs || len(intents) > 2*(runs+4)+lookahead {
				t.Errorf("%d intents for %d runs of %v", len(intents), runs, took)
			}
		})
	}
}

func TestAPowerCutLeavesOnlyOneBatchInDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const crowd, maxJobs = lookahead + 100, 4
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: maxJobs, App: sleeper(time.Minute)})
		g.addCrowd(crowd, 3600)
		cut := g.watchSyncs()
		pass(time.Minute)
		if lost := crowd - len(newRig(t, Config{Dir: cut()}).take()); lost < maxJobs || lost > maxJobs+lookahead {
			t.Errorf("%d runs were not made up", lost)
		}
	})
}

func TestAScheduleThatIsDeletedOrReplacedWhileTheDiskHangsIsNotSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 1})
		g.addCrowd(3, 3600)
		mended := make(chan struct{})
		g.setSync(func(f *os.File) error {
			if strings.Contains(f.Name(), "runs.log") {
				<-mended
			}
			return nil
		})
		pass(time.Minute)
		g.must(200, "DELETE", "/schedules/"+numberedID(0), "")
		g.must(200, "POST", "/schedules/schedule/"+numberedID(1)+"/1000/3600/new", "")
		close(mended)
		g.expect("00:01:00 POST /2")
		g.must(202, "POST", "/jobs/run/x", "") // no place was lost
	})
}

// A bubble of testing/synctest fails if a goroutine is left in it.
func TestCloseReturnsAtOnceAndLeavesNoGoroutine(t *testing.T) {
	for name, c := range map[string]struct {
		sync  func(*os.File) error
		after time.Duration
	}{
		"idle":               {nil, 0},
		"handing out places": {nil, time.Minute + patience/2},
		"with no place free": {nil, 2 * time.Minute},
		"on a failing disk":  {failSync, time.Minute + retryPause/2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 2, App: sleeper(time.Hour)})
				g.addCrowd(10, 3600)
				g.must(201, "PUT", putA, putTrigger("@delay 1s from 2000-01-01T00:01:00Z"))
				g.setSync(c.sync)
				pass(c.after)
				g.setSync(nil)
				began := time.Now()
				check(t, g.Close())
				equal(t, "wait", time.Since(began), 0)
			})
		})
	}
}

func TestRunsCountWhatTheyMissedOnAFailingDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), MaxJobs: 1})
		g.must(201, "PUT", putB, `{"cron": "10 * * * * *", "path": "/first"}`)
		g.must(201, "PUT", putA, `{"cron": "15 * * * * *", "path": "/second"}`)
		g.setSync(failSync)
		pass(3*time.Minute + 31*time.Second)
		equal(t, "status and skipped", fmt.Sprint(g.a().Status, " ", g.a().Skipped), "waiting 0")
		g.setSync(nil)
		pass(retryPause)
		// Each is tried again every retryPause from its own fire time.
		g.expect("00:03:32 POST /first", "00:03:33 POST /second")
		equal(t, "skipped and missed", []int{g.a().Skipped, g.a().Missed}, []int{0, 3})
	})
}

func TestAOnceThatFindsARunGoingWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(5 * time.Minute)})
		g.must(201, "PUT", putA, putTrigger("1,2 0 * * *; @once 2000-01-01T00:03; @once 2000-01-01T00:04"))
		pass(time.Hour)
		g.expect("00:01:00 POST /x", "00:06:00 POST /x", "00:11:00 POST /x")
		equal(t, "skipped", g.a().Skipped, 1)
	})
}

func TestAChangeWhileARunGoesKeepsItsSkipsAndDoesNotOverlapIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var first sync.Once
		g := newRig(t, Config{App: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			first.Do(func() { time.Sleep(210 * time.Second) })
		})})
		g.must(201, "PUT", putA, putTrigger("* * * * *"))
		pass(250 * time.Second)
		g.must(200, "PUT", putA, putTrigger("* * * * * until 2001-01-01"))
		pass(40 * time.Second)
		g.expect("00:01:00 POST /x", "00:04:30 POST /x")
		equal(t, "skipped and missed", []int{g.a().Skipped, g.a().Missed}, []int{3, 0})
	})
}

// A commit holds its entry's lock while the journal is being replaced.
func TestAFireTimeIsSkippedWithoutTheEntrysLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(time.Hour)})
		g.must(201, "POST", postA+"/1/x", "")
		synctest.Wait()
		e := g.schedules.find(idA)
		e.mu.Lock()
		pass(5 * time.Minute)
		e.mu.Unlock()
		equal(t, "skipped", g.a().Skipped, 300)
	})
}

// Runs write their intents in no set order, so the first in line may miss a sync.
func TestPatienceDoesNotRunOutWhileTheLineWaitsForTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &places{limit: 1, lookahead: 2, going: map[string]int{}}
		var line [3]*ticket
		for i := range line {
			line[i], _ = p.lineUp("")
		}
		stages := func() []stage {
			return []stage{p.want(line[0], inLine), p.want(line[1], inLine), p.want(line[2], inLine)}
		}
		equal(t, "stages", stages(), []stage{offered, near, inLine})

		start := time.Now()
		time.AfterFunc(5*patience+patience/2, func() { p.await(t.Context(), line[0], placed, 0) })
		equal(t, "placed", p.await(t.Context(), line[1], placed, patience), false)
		equal(t, "wait", time.Since(start), 6*patience)
		equal(t, "stages", stages(), []stage{placed, near, near})
		p.leave(line[0])
	})
}
