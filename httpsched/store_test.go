package httpsched

import (
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func openDir(dir string) (*Service, error) {
	return New(Config{App: http.NotFoundHandler(), Authorize: allow, Dir: dir})
}

// The files in testdata/v1 stand for those on users' disks. Never change them.
func TestVersion1Opens(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 3, 2, 10, 30, 0, 0, time.UTC)))
		g := newRig(t, Config{Dir: dir})
		synctest.Wait()
		g.restart(0) // now from what the migration left
		g.expect("10:30:00 POST /missed")

		var got []string
		for _, v := range g.list() {
			line := fmt.Sprintf("start=%s seconds=%d cron=%s zone=%s next=%s %q", orZero(v.Start), orZero(v.Seconds), orZero(v.Cron), orZero(v.Zone),
				v.Next.Format(time.RFC3339Nano), v.Request.Raw)
			if r := v.Response; r != nil {
				line += fmt.Sprintf("\n  %s to %s, %vs %q cut=%t error=%s", v.Started.Format(time.TimeOnly), orZero(v.Completed).Format(time.TimeOnly),
					orZero(v.Duration), excerpt(r.Raw, 64), r.Truncated, orZero(v.Error))
			}
			got = append(got, line)
		}
		equal(t, "schedules", got, []string{
			`start= seconds=3600 cron= zone= next=2026-03-02T11:00:00.25Z "POST /import?a=%26 HTTP/1.1\r\nContent-Type: text/csv\r\n\r\na,é\n"
  10:00:00 to 10:00:01, 1.5s "HTTP/1.1 201 Created\r\nContent-Type: text/plain\r\n\r\nxxxxxxxxxxxxxx…" cut=true error=`,
			`start=1830 seconds=86400 cron= zone=Asia/Kolkata next=2026-03-02T13:00:00Z "POST /jobs/run/nightly HTTP/1.1\r\n\r\n"`,
			`start= seconds=0 cron=0 15 10 ? * 6L zone=Europe/Paris next=2026-03-27T09:15:00Z "DELETE /cache HTTP/1.1\r\nAccept: text/plain\r\n\r\n"`,
			`start= seconds=0 cron=0 12 * * * zone=UTC next=2026-03-02T12:00:00Z "POST /local HTTP/1.1\r\n\r\n"`,
			`start= seconds=7200 cron= zone= next=2026-03-02T12:00:00.25Z "POST /panic HTTP/1.1\r\n\r\n"
  10:00:00 to 10:00:00, 0s "HTTP/1.1 500 Internal Server Error\r\n\r\nthe handler panicked; see …" cut=false error=the handler panicked; see the server's log`,
			`start= seconds=7200 cron= zone= next=2026-03-02T12:00:00.25Z "POST /slow HTTP/1.1\r\n\r\n"
  10:00:00 to 00:00:00, 0s "HTTP/1.1 503 Service Unavailable\r\n\r\nthe outcome is not known: th…" cut=false error=` + interrupted.Reason,
			`start= seconds=420 cron= zone= next=2026-03-02T10:35:00.25Z "POST /missed HTTP/1.1\r\n\r\n"
  10:30:00 to 10:30:00, 0s "HTTP/1.1 200 OK\r\n\r\ndone" cut=false error=`,
		})
	})
}

// orZero returns what p points to, or else the zero value.
func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

func TestNewNamesABadFileAndTouchesNothing(t *testing.T) {
	id := numberedID(1)
	good := files(t, "testdata/v1")[id+fileSuffix]
	sealed := func(content string) string {
		content = `{"id":"` + id + `",` + content + `}`
		return fmt.Sprintf(`{"version":1,"crc32":%d,"schedule":%s}`, crc32.ChecksumIEEE([]byte(content)), content)
	}
	for _, c := range []struct{ name, content, want string }{
		{id, "", "damaged"},
		{id, good[:len(good)/2], "damaged"},
		{id, good + good, "damaged"},
		{id, strings.Repeat("\x00", len(good)), "damaged"},
		{id, "{}", "format version"},
		{id, strings.Replace(good, `"seconds":3600`, `"seconds":3601`, 1), "checksum"},
		{id, strings.Replace(good, `"version":1`, `"version":4`, 1), "version 4 is newer"},
		{id, `{"version":12,"sha256":""}`, "version 12 is newer"},
		{idB, good, "must be named after it"},
		{strings.ToUpper(idB), good, "must be named after it"},
		{id, sealed(`"request":{"method":"GET","uri":"/"}`), "needs either"},
		{id, sealed(`"expression":"@daily","request":{"method":"GET","uri":"/%"}`), "bad escape"},
		{id, sealed(`"expression":"CRON_TZ=Mars/Olympus @daily"`), "Mars/Olympus"},
	} {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
		path := filepath.Join(dir, c.name+fileSuffix)
		check(t, os.WriteFile(path, []byte(c.content), 0o600))
		check(t, os.WriteFile(filepath.Join(dir, numberedID(0)+tempSuffix), nil, 0o600))
		before := files(t, dir)
		for range 2 { // the first failure must not leave the directory locked
			_, err := openDir(dir)
			contains(t, fmt.Sprint(err), path, c.want)
		}
		equal(t, "files", files(t, dir), before)
	}
}

func TestADirectoryServesOneService(t *testing.T) {
	g := newRig(t, Config{Dir: t.TempDir()})
	_, err := openDir(g.config.Dir + string(filepath.Separator) + ".")
	contains(t, fmt.Sprint(err), g.config.Dir, "another Service is using it")
	check(t, g.Close())
	g.open()
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files inherit the directory's access list")
	}
	dir := filepath.Join(t.TempDir(), "a", "b")
	newRig(t, Config{Dir: dir}).must(201, "POST", postA+"/60/x", "")
	for path, want := range map[string]os.FileMode{dir: 0o700, filepath.Dir(dir): 0o700, filepath.Join(dir, idA+fileSuffix): 0o600, filepath.Join(dir, "runs.log"): 0o600} {
		info, err := os.Stat(path)
		check(t, err)
		equal(t, path, info.Mode().Perm(), want)
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	for name, sabotage := range map[string]func(*testing.T, *rig) (mend func()){
		"directory gone": func(t *testing.T, g *rig) func() {
			if runtime.GOOS == "windows" {
				t.Skip("the lock pins the directory")
			}
			check(t, os.Rename(g.config.Dir, g.config.Dir+".away"))
			return func() { check(t, os.Rename(g.config.Dir+".away", g.config.Dir)) }
		},
		"sync fails": func(t *testing.T, g *rig) func() {
			if runtime.GOOS == "windows" {
				t.Skip("the directory is not synced")
			}
			g.setSync(func(f *os.File) error {
				if info, _ := f.Stat(); !info.IsDir() {
					return nil
				}
				return errors.New("disk fault in " + f.Name())
			})
			return func() { g.setSync(nil) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				log := captureLog(t)
				g := newRig(t, Config{Dir: filepath.Join(t.TempDir(), "store"), MaxSchedules: 2})
				g.must(201, "POST", postA+"/60/kept", "")
				synctest.Wait()
				listed := g.list()

				mend := sabotage(t, g)
				g.must(500, "POST", postB+"/60/created", "")
				g.must(500, "POST", postA+"/5/replaced", "")
				lacks(t, g.must(500, "DELETE", putA, "").Body.String(), g.config.Dir)
				contains(t, log.String(), "cannot store a schedule", idB)
				equal(t, "schedules", g.list(), listed)
				mend()
				equal(t, "after a restart", newRig(t, Config{Dir: copyOf(t, g.config.Dir)}).list(), listed)
				equal(t, "files", len(files(t, g.config.Dir)), 2)

				pass(time.Minute)
				g.expect("00:00:00 POST /kept", "00:01:00 POST /kept")
				g.must(201, "POST", postB+"/60/created", "") // the failure took no place under the limit
			})
		})
	}
}

// The first release wrote these files, and gave these fire times for them. It
// read weekday numbers beside a ? as Quartz does, where detection now refuses.
func TestVersion1WeekdaysKeepTheirMeaning(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/v1-weekdays")))
	want := []string{
		"0 0 9 ? * 1-5: Tue 03-03T09:00 Wed 03-04T09:00 Thu 03-05T09:00 Sun 03-08T09:00 Mon 03-09T09:00",
		"0 0 9 ? * 1-5: Tue 03-03T09:00 Wed 03-04T09:00 Thu 03-05T09:00 Fri 03-06T09:00 Mon 03-09T09:00",
		"0 0 9 ? * */2: Tue 03-03T14:00 Thu 03-05T14:00 Sat 03-07T14:00 Sun 03-08T13:00 Tue 03-10T13:00",
		"0 0 9 ? * 2 2026-2030: Mon 03-09T09:00 Mon 03-16T09:00 Mon 03-23T09:00 Mon 03-30T09:00 Mon 04-06T09:00",
		"0 9 ? * 2-6 *: Tue 03-03T09:00 Wed 03-04T09:00 Thu 03-05T09:00 Fri 03-06T09:00 Mon 03-09T09:00",
		"0 0 9 ? * 1,6L: Sun 03-08T09:00 Sun 03-15T09:00 Sun 03-22T09:00 Fri 03-27T09:00 Sun 03-29T09:00",
		"H H * * H: Tue 03-03T01:49 Tue 03-10T01:49 Tue 03-17T01:49 Tue 03-24T01:49 Tue 03-31T01:49",
		"0 9 1-7 * */7: Sun 04-05T09:00 Sun 05-03T09:00 Sun 06-07T09:00 Sun 07-05T09:00 Sun 08-02T09:00",
		"0 0 9 13 * 5: Fri 03-13T09:00 Fri 11-13T09:00 Fri 08-13T09:00 Fri 10-13T09:00 Fri 04-13T09:00",
		"0 0 9 ? * 7: Sat 03-07T09:00 Sat 03-14T09:00 Sat 03-21T09:00 Sat 03-28T09:00 Sat 04-04T09:00",
	}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)))
		g := newRig(t, Config{Dir: dir})
		g.restart(0)
		var got []string
		for i, c := range stored(t, dir) {
			listed := g.list()[i]
			line, at := *listed.Cron+":", *listed.Next
			for range 5 {
				line, at = line+at.UTC().Format(" Mon 01-02T15:04"), c.Trigger.Next(at)
			}
			got = append(got, line)
		}
		equal(t, "fire times", got, want)
	})
}

// The files in testdata/v2 are what a power cut left at 10:04. Never change them.
func TestVersion2Opens(t *testing.T) {
	dir := copyOf(t, "testdata/v2")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 3, 2, 10, 30, 0, 0, time.UTC)))
		g := newRig(t, Config{Dir: dir})
		g.expect("10:30:00 POST /replaced")
		var got []string
		for _, v := range g.list() {
			got = append(got, fmt.Sprintf("%s next=%s skipped=%d started=%s %s %d",
				v.Request.URI, v.Next.Format("02T15:04"), v.Skipped, v.Started.Format("15:04"), *v.Outcome, v.Response.Code))
		}
		equal(t, "schedules", got, []string{
			"/done next=03T10:01 skipped=1 started=10:01 completed 200",
			"/going next=02T11:01 skipped=0 started=10:01 unknown 503",
			"/intended next=03T10:03 skipped=0 started=10:03 unknown 503",
			"/replaced next=03T10:20 skipped=0 started=10:30 completed 200",
		})
	})
}

func TestByDefaultASyncReachesTheFile(t *testing.T) {
	config := Config{App: http.NotFoundHandler(), Authorize: allow}
	check(t, config.complete())
	f, err := os.Create(filepath.Join(t.TempDir(), "f"))
	check(t, err)
	check(t, config.sync(f))
	check(t, f.Close())
	contains(t, fmt.Sprint(config.sync(f)), "sync", os.ErrClosed.Error())
}

// The files in testdata/v2-killed are what the release that wrote version 2 left
// when it was killed at 10:04. Never change them.
func TestVersion2OpensAfterAKill(t *testing.T) {
	dir := copyOf(t, "testdata/v2-killed")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 3, 2, 10, 30, 0, 0, time.UTC)))
		g := newRig(t, Config{Dir: dir})
		g.expect("10:30:00 POST /missed")
		listed := g.list()
		var got []string
		for _, v := range listed {
			line := fmt.Sprintf("%s %q start=%s seconds=%d cron=%s zone=%s next=%s skipped=%d", v.Request.URI, v.Request.Entity,
				orZero(v.Start), orZero(v.Seconds), orZero(v.Cron), orZero(v.Zone), v.Next.Format("02T15:04:05.99"), v.Skipped)
			if v.Response != nil {
				line += fmt.Sprintf(" %s %s %d", v.Started.Format("15:04"), *v.Outcome, v.Response.Code)
			}
			got = append(got, line)
		}
		equal(t, "schedules", got, []string{
			`/daily?a=%26 "a,é\n" start= seconds=86400 cron= zone= next=03T10:00:00.25 skipped=0 10:00 completed 200`,
			`/jobs/run/report "" start= seconds=0 cron=1 11 * * MON-FRI zone=Europe/Paris next=03T10:01:00 skipped=0 10:01 unknown 202`,
			`/weekly "" start=1830 seconds=604800 cron= zone=Asia/Kolkata next=02T13:00:00 skipped=0`,
			`/slow "" start= seconds=0 cron=2 10 * * * zone=UTC next=03T10:02:00 skipped=0 10:02 unknown 503`,
			`/skips "" start= seconds=0 cron=1,2 10 * * * zone=UTC next=03T10:01:00 skipped=1 10:01 completed 200`,
			`/missed "" start= seconds=420 cron= zone= next=02T10:35:00.25 skipped=0 10:30 completed 200`,
		})

		// A deployment that puts them again finds them unchanged.
		g.must(200, "PUT", "/schedules/"+numberedID(2), `{"cron": "1 11 * * MON-FRI", "zone": "Europe/Paris", "path": "/jobs/run/report"}`)
		g.must(200, "PUT", "/schedules/"+numberedID(3), `{"seconds": 604800, "start": "1830", "zone": "Asia/Kolkata", "path": "/weekly"}`)
		g.must(200, "PUT", "/schedules/"+numberedID(6), `{"seconds": 420, "path": "/missed"}`)
		g.restart(0)
		g.expect()
		equal(t, "from what the migration left", g.list(), listed)
	})
}

func TestNewRefusesADamagedJournalAndTouchesNothing(t *testing.T) {
	current := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: current})
		for n := range 20 {
			g.must(201, "POST", "/schedules/schedule/"+numberedID(n)+"/86400/x", "")
		}
		synctest.Wait()
	})
	for _, from := range []string{current, "testdata/v2-killed"} {
		good := files(t, from)["runs.log"]
		for _, content := range []string{"", "hello", good[:len(good)/2] + "\x00" + good[len(good)/2+1:], good + "hello"} {
			dir := copyOf(t, from)
			check(t, os.WriteFile(filepath.Join(dir, "runs.log"), []byte(content), 0o600))
			before := files(t, dir)
			_, err := openDir(dir)
			contains(t, fmt.Sprint(err), "runs.log", "damaged", "restore the file")
			equal(t, "files", files(t, dir), before)
		}
	}
}

func TestWithoutItsJournalADirectoryRepeatsNoRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := captureLog(t)
		g := newRig(t, Config{Dir: t.TempDir()})
		g.must(201, "POST", postA+"/3600/x", "")
		pass(time.Minute)
		check(t, g.Close())
		check(t, os.Remove(filepath.Join(g.config.Dir, "runs.log")))
		g.open()
		g.restart(0)
		pass(time.Hour)
		g.expect("00:00:00 POST /x", "01:00:00 POST /x")
		equal(t, "times logged", strings.Count(log.String(), "runs.log is missing"), 1)
	})
}

func TestABusyServiceFitsASmallDiskAndGoesOnAfterItWasFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const schedules = 100
		log := captureLog(t)
		g := newRig(t, Config{Dir: t.TempDir(), App: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, strings.Repeat("x", 4096))
		})})
		for n := range schedules {
			g.must(201, "POST", "/schedules/schedule/"+numberedID(n)+"/1/x", "")
		}
		var room atomic.Int64
		room.Store(3 << 20)
		g.setSync(func(*os.File) error {
			left := room.Load()
			for _, name := range []string{"runs.log", "runs.log.tmp"} {
				if info, err := os.Stat(filepath.Join(g.config.Dir, name)); err == nil {
					left -= info.Size()
				}
			}
			if left < 0 {
				return syscall.ENOSPC
			}
			return nil
		})
		pass(19*time.Second + 700*time.Millisecond)
		equal(t, "replays and log", fmt.Sprint(len(g.take()), log), "2000 ")

		room.Store(0)
		pass(10 * time.Second)
		g.expect()
		equal(t, "times logged", strings.Count(log.String(), syscall.ENOSPC.Error()), schedules)
		room.Store(3 << 20)
		pass(5 * time.Second)
		ran := len(g.take())
		for _, v := range g.list() {
			ran += v.Missed + v.Skipped
		}
		equal(t, "fire times that have run or are counted", ran, 15*schedules)
		pass(time.Second)
		equal(t, "replays in the next second", len(g.take()), schedules)
	})
}

// The files in testdata/v3 are what a kill left at 10:04. Never change them.
func TestVersion3Opens(t *testing.T) {
	dir := copyOf(t, "testdata/v3")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 3, 2, 10, 30, 0, 0, time.UTC)))
		g := newRig(t, Config{Dir: dir})
		g.must(200, "PUT", "/schedules/"+numberedID(1), `{"seconds": 600, "path": "/interval"}`)
		g.expect("10:30:00 POST /interval")
		var got []string
		for _, v := range g.list() {
			got = append(got, fmt.Sprintf("%s next=%s missed=%d %s job=%t", v.Request.URI, v.Next.Format("01-02T15:04"), v.Missed, orZero(v.Outcome), v.Job != nil))
		}
		equal(t, "schedules", got, []string{
			"/interval next=03-02T10:40 missed=2 completed job=false",
			"/jobs/run/slow next=03-03T10:01 missed=0 unknown job=true",
			"/rule next=03-16T10:02 missed=0 completed job=false",
			"/payday next=03-20T09:00 missed=0  job=false",
		})
	})
}
