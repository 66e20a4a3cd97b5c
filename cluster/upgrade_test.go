//go:build unix

package cluster

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

const firstRelease = "9071f25"

// buildManualsProgram builds the program of the first release's manual twice:
// on that release, and unchanged on this code. It ticks every five seconds.
func buildManualsProgram(t *testing.T) (old, current string) {
	dir := t.TempDir()
	run := func(advice string, args ...string) {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s%q: %v\n%s", advice, args, err, out)
		}
	}
	run("this test needs a git clone that has commit "+firstRelease+" (if it is shallow: git fetch --unshallow): ",
		"git", "-C", "..", "archive", "--output", filepath.Join(dir, "release.tar"), firstRelease)
	run("", "tar", "-C", dir, "-xf", filepath.Join(dir, "release.tar"))

	race := "-race=false" // as the test was built, so that River is in the build cache
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		race = "-race"
	}
	old, current = filepath.Join(dir, "old"), filepath.Join(dir, "current")
	run("", "go", "-C", filepath.Join(dir, "cluster"), "build", race, "-buildvcs=false", "-o", old, "./example")
	run("", "go", "build", race, "-buildvcs=false", "-o", current, filepath.Join(dir, "cluster", "example", "main.go"))
	return old, current
}

// spawn starts a program, and returns a function that stops it as a deployment would.
func (w *world) spawn(program string) (stop func()) {
	var output bytes.Buffer
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(), "DATABASE_URL="+w.pool.Config().ConnString())
	cmd.Stdout, cmd.Stderr = &output, &output
	must(w.T, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // if it had ended, Wait says how
		if err := cmd.Wait(); err != nil || w.Failed() {
			w.Errorf("%s ended with %v, and said:\n%s", filepath.Base(program), err, &output)
		}
	})
	w.Cleanup(stop)
	return stop
}

func TestUpgradeFromTheFirstRelease(t *testing.T) {
	t.Parallel()
	pgtest.Schema(t, -1) // skips if there is no server
	old, current := buildManualsProgram(t)
	const period, records = 5 * time.Second, "SELECT count(*) = $1 FROM river_job WHERE kind = 'cronexpr_schedule'"
	nextTick := func(w *world) {
		n := len(w.ticks("report"))
		pgtest.Wait(w.T, "a tick", func() bool { return len(w.ticks("report")) > n })
	}

	t.Run("rolling", func(t *testing.T) {
		w := realWorld(t)
		stopOld := w.spawn(old)
		nextTick(w)
		w.spawn(current)
		w.await(records, 0)
		nextTick(w)
		// Both releases have tried to insert that tick, and then only this one does.
		w.await("SELECT coalesce(max(last_job), 0) = (SELECT max(id) FROM river_job) FROM cronexpr_schedule")
		stopOld()
		nextTick(w)
		w.await("SELECT bool_and(state = 'completed') FROM river_job")
		ticks := slices.SortedFunc(slices.Values(w.ticks("report")), time.Time.Compare)
		for i, tick := range ticks {
			if !tick.Equal(ticks[0].Add(time.Duration(i) * period)) {
				t.Fatalf("a tick was lost or doubled: %v", ticks)
			}
		}
	})

	t.Run("with a tick between the releases", func(t *testing.T) {
		w := realWorld(t)
		stopOld := w.spawn(old)
		w.await(records, 1)
		stopOld()
		missed := time.Now().Truncate(period).Add(period)
		time.Sleep(time.Until(missed))
		w.spawn(current)
		w.await("SELECT count(*) > 0 FROM river_job WHERE (args->>'cron_at')::timestamptz >= $1", missed)
		w.await(records, 0)
		// On a slow machine the latest missed tick may be a later one.
		if since := column[time.Time](w, "SELECT since FROM cronexpr_schedule")[0]; !slices.ContainsFunc(w.ticks("report"), since.Truncate(period).Equal) {
			t.Errorf("the replica started at %v, and the jobs are for %v", since, w.ticks("report"))
		}
	})
}
