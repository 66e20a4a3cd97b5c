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
)

const lastRelease = "4138dbc"

// buildReplica builds testdata/replica twice: on the last release, and on this code.
func buildReplica(t *testing.T) (old, current string) {
	dir := t.TempDir()
	run := func(advice string, args ...string) {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s%q: %v\n%s", advice, args, err, out)
		}
	}
	run("this test needs a git clone that has commit "+lastRelease+" (if it is shallow: git fetch --unshallow): ",
		"git", "-C", "..", "archive", "--output", filepath.Join(dir, "release.tar"), lastRelease)
	run("", "tar", "-C", dir, "-xf", filepath.Join(dir, "release.tar"))

	race := "-race=false" // as the test was built, so that River is in the build cache
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		race = "-race"
	}
	old, current = filepath.Join(dir, "old"), filepath.Join(dir, "current")
	source, err := filepath.Abs("testdata/replica/main.go")
	must(t, err)
	run("", "go", "-C", filepath.Join(dir, "cluster"), "build", race, "-buildvcs=false", "-o", old, source)
	run("", "go", "build", race, "-buildvcs=false", "-o", current, source)
	return old, current
}

// spawn starts a program, and returns a function that stops it as a deployment would.
func (w *world) spawn(program, release string) (stop func()) {
	var output bytes.Buffer
	cmd := exec.Command(program, release)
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

func TestRollingUpgradeFromTheLastRelease(t *testing.T) {
	w := realWorld(t)
	old, current := buildReplica(t)
	// Without River's unique key, only the rows keep a fire time from a second job.
	w.exec(`CREATE FUNCTION unkey() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.unique_key = NULL; RETURN NEW; END $$;
		CREATE TRIGGER unkey BEFORE INSERT ON river_job FOR EACH ROW EXECUTE FUNCTION unkey()`)
	// enqueuing waits until each of the releases has enqueued a further job.
	enqueuing := func(releases ...string) {
		last := column[int](w, "SELECT coalesce(max(id), 0) FROM river_job")[0]
		for _, release := range releases {
			w.await("SELECT count(*) > 5 FROM river_job WHERE id > $1 AND $2 = ANY(tags)", last, release)
		}
	}

	stopFirst := w.spawn(old, "old")
	enqueuing("old")
	stopSecond := w.spawn(old, "other")
	enqueuing("other")
	stopSecond()
	stopThird := w.spawn(current, "new")
	enqueuing("new", "old")
	// The old replica leaves the new trigger alone.
	const changed = " FROM river_job WHERE args->>'cron_name' = 'changed' AND (args->>'cron_at')::timestamptz > $1 AND args->>'cron_at' ~ $2"
	since := column[time.Time](w, "SELECT now() + '1s'")[0]
	w.await("SELECT count(*) >= 2"+changed, since, "[13579]Z")
	if got := column[string](w, "SELECT args->>'cron_at'"+changed, since, "[02468]Z"); len(got) > 0 {
		t.Errorf("a Job's old trigger fired beside the new one, at %v", got)
	}
	stopFirst()
	enqueuing("new")
	stopFourth := w.spawn(old, "restarted") // on the migrated tables, as in a rollback
	enqueuing("restarted", "new")
	stopThird()
	enqueuing("restarted")
	stopFourth()

	for _, name := range []string{"stored", "added"} {
		times := slices.SortedFunc(slices.Values(w.fireTimes(name)), time.Time.Compare)
		if len(times) < 10 {
			t.Errorf("%s has only the jobs %v", name, times)
		}
		for i, at := range times {
			if !at.Equal(times[0].Add(time.Duration(i) * 100 * time.Millisecond)) {
				t.Fatalf("a fire time of %s was lost or doubled: %v", name, times)
			}
		}
	}
}
