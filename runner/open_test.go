package runner

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/internal/journal"
	"github.com/cronexpr/cronexpr/runner/internal/progress"
)

// A host runs one process after another on the same file, in a bubble.
type host struct {
	*rig   // the latest process
	path   string
	synced atomic.Pointer[[]byte] // what the file held when it was last synced
}

// sync stands in for the disk.
func (h *host) sync(*os.File) error {
	data, _ := os.ReadFile(h.path) // there is none before the first rename
	h.synced.Store(&data)
	return nil
}

// endings are the ways in which a process can end.
var endings = map[string]func(*host){"Close": func(h *host) { h.must(h.Close()) }, "kill": (*host).kill}

func onHost(t *testing.T, f func(*host)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		h := &host{rig: &rig{t: t}, path: filepath.Join(t.TempDir(), "state", "jobs")}
		f(h)
	})
}

// bothEndings runs f with each ending.
func bothEndings(t *testing.T, f func(h *host, end func())) {
	t.Helper()
	for name, end := range endings {
		t.Run(name, func(t *testing.T) { onHost(t, func(h *host) { f(h, func() { end(h) }) }) })
	}
}

// boot opens the file at a time after midnight, and starts the jobs.
func (h *host) boot(at time.Duration, config Config, jobs ...Job) {
	h.t.Helper()
	h.until(at)
	g := newRig(h.t, config)
	_, err := g.open(h.path, h.sync)
	g.must(err)
	h.t.Cleanup(func() { g.Close() })
	h.rig = g
	for _, job := range jobs {
		g.add(job)
	}
	g.Start()
}

// kill leaves the file as it is at this moment.
func (h *host) kill() {
	synctest.Wait()
	h.leave(h.read())
}

// cutPower leaves the file as it was at its last sync.
func (h *host) cutPower() {
	synctest.Wait()
	h.leave(*h.synced.Load())
}

func (h *host) leave(data []byte) {
	_ = h.Close()
	h.must(os.WriteFile(h.path, data, 0o600))
}

func (h *host) read() []byte {
	data, err := os.ReadFile(h.path)
	h.must(err)
	return data
}

// The first process runs from midnight to 02:30, and the second from 10:00 to 13:30.
func TestRestart(t *testing.T) {
	at := midnight.Add
	list := func(d ...time.Duration) []time.Duration { return d }
	nine := cron("0 9 * * *")
	own := func() Trigger { return Cron(scheduleFunc(nine.Next)) }
	for name, tt := range map[string]struct {
		first, second             Job // the second is the first if it is zero
		starts, fireTimes, missed []time.Duration
	}{
		"very first fire time":   {first: Job{Trigger: nine}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"several":                {first: Job{Trigger: cron("0 1-9/4,13 * * *")}, starts: list(10*hour, 13*hour), fireTimes: list(9*hour, 13*hour), missed: list(5 * hour)},
		"none":                   {first: Job{Trigger: cron("0 2 * * *")}},
		"within Grace":           {first: Job{Trigger: nine, Grace: hour}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"beyond Grace":           {first: Job{Trigger: nine, Grace: hour - 1}, missed: list(9 * hour)},
		"InitialDelay":           {first: Job{Trigger: nine, InitialDelay: hour}, starts: list(11 * hour), fireTimes: list(9 * hour)},
		"new job":                {first: Job{Name: "other", Trigger: nine}, second: Job{Trigger: nine}},
		"new job with LastRun":   {first: Job{Name: "other", Trigger: nine}, second: Job{Trigger: nine, LastRun: midnight}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"old LastRun":            {first: Job{Trigger: cron("0 2 * * *"), LastRun: at(-day)}},
		"changed":                {first: Job{Trigger: nine}, second: Job{Trigger: cron("0 8,12 * * *")}, starts: list(12 * hour), fireTimes: list(12 * hour)},
		"switched on":            {first: Job{Trigger: Off()}, second: Job{Trigger: nine}},
		"respelled":              {first: Job{Trigger: nine}, second: Job{Trigger: cron("0 0 9 ? * SUN-SAT")}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"other end":              {first: Job{Trigger: nine.Until(at(day))}, second: Job{Trigger: nine}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"had ended":              {first: Job{Trigger: nine.Until(at(hour))}, second: Job{Trigger: nine}},
		"own Schedule":           {first: Job{Trigger: own()}, second: Job{Trigger: own()}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"once, done":             {first: Job{Trigger: Once(at(hour))}},
		"once, done late":        {first: Job{Trigger: Once(at(-day))}},
		"once, not done":         {first: Job{Trigger: Once(at(9 * hour))}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"once, moved":            {first: Job{Trigger: Once(at(2 * hour))}, second: Job{Trigger: Once(at(hour))}, starts: list(10 * hour), fireTimes: list(hour)},
		"once, done, in union":   {first: Job{Trigger: Once(at(hour))}, second: Job{Trigger: Union(Once(at(hour)), Once(at(day)))}},
		"once, due, in union":    {first: Job{Trigger: Once(at(9 * hour))}, second: Job{Trigger: Union(Once(at(9*hour)), Once(at(day)))}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"rate, not due":          {first: Job{Trigger: FixedRate(12 * hour)}, starts: list(12 * hour), fireTimes: list(12 * hour)},
		"rate, overdue":          {first: Job{Trigger: FixedRate(4 * hour)}, starts: list(10*hour, 12*hour), fireTimes: list(8*hour, 12*hour), missed: list(4 * hour)},
		"rate, other end":        {first: Job{Trigger: FixedRate(12 * hour)}, second: Job{Trigger: FixedRate(12 * hour).Until(at(day))}, starts: list(12 * hour), fireTimes: list(12 * hour)},
		"rate, changed":          {first: Job{Trigger: FixedRate(day)}, second: Job{Trigger: FixedRate(3 * hour)}, starts: list(10*hour, 13*hour), fireTimes: list(10*hour, 13*hour)},
		"rate, changed, not due": {first: Job{Trigger: FixedRate(day)}, second: Job{Trigger: FixedRate(11 * hour)}, starts: list(11 * hour), fireTimes: list(11 * hour)},
		"cron to delay":          {first: Job{Trigger: cron("0 2 * * *")}, second: Job{Trigger: FixedDelay(9 * hour)}, starts: list(11 * hour), fireTimes: list(11 * hour)},
		"days off, respelled":    {first: Job{Trigger: parsed(t, "0 9 * * * except SUN..MON")}, second: Job{Trigger: nine.Except(OnWeekday(time.Monday), OnWeekday(time.Sunday))}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"rule, respelled":        {first: Job{Trigger: parsed(t, "DTSTART:19991201T090000 RRULE:FREQ=DAILY")}, second: Job{Trigger: parsed(t, "DTSTART:19991201T090000 RRULE:FREQ=DAILY;BYHOUR=9")}, starts: list(10 * hour), fireTimes: list(9 * hour)},
		"rate that waits first":  {first: Job{Trigger: parsed(t, "@every 11h wait first")}, starts: list(11 * hour), fireTimes: list(11 * hour)},
		"rate, longest":          {first: Job{Trigger: FixedRate(forever)}},
		"delay, not due":         {first: Job{Trigger: FixedDelay(12 * hour), Run: takes(hour)}, starts: list(13 * hour), fireTimes: list(13 * hour)},
		"delay, overdue":         {first: Job{Trigger: FixedDelay(3 * hour)}, starts: list(10*hour, 13*hour), fireTimes: list(10*hour, 13*hour)},
	} {
		if tt.second.Trigger.String() == "" {
			tt.second = tt.first
		}
		t.Run(name, func(t *testing.T) {
			bothEndings(t, func(h *host, end func()) {
				h.boot(0, Config{}, tt.first)
				h.until(150 * minute)
				end()
				h.boot(10*hour, Config{}, tt.second)
				h.until(13*hour + 30*minute)
				h.wantStarts("job", tt.starts...)
				h.wantFireTimes("job", tt.fireTimes...)
				h.wantEvents(Missed, tt.missed...)
				h.wantErrors(0, "")
				if tt.second.Run != nil {
					return // it is still going
				}
				end()
				h.boot(13*hour+31*minute, Config{}, tt.second)
				h.until(13*hour + 32*minute)
				equal(h.t, "events of a third process", h.events, nil)
			})
		})
	}
}

func TestAnotherLocationIsAChangeOfTrigger(t *testing.T) {
	jobs := []Job{{Name: "no zone", Trigger: cron("0 9 * * *")}, {Name: "own zone", Trigger: cron("CRON_TZ=UTC 0 9 * * *")}}
	east := time.FixedZone("east", 8*60*60)
	for second, want := range map[*time.Location][]time.Duration{time.UTC: {day + 9*hour}, east: {day + hour}} {
		log := captureLog(t)
		onHost(t, func(h *host) {
			h.boot(0, Config{Location: east}, jobs...)
			h.until(2 * hour)
			h.wantFireTimes("no zone", hour)
			h.kill()
			h.boot(10*hour, Config{Location: second}, jobs...)
			h.until(day + 9*hour)
			h.wantFireTimes("no zone", want...)
			h.wantFireTimes("own zone", 9*hour, day+9*hour)
		})
		equal(t, "logged", log.count("counts from now job=no zone") == 1, second != east)
	}
}

func TestJobAddedAfterStartIsInTheFileWhenAddReturns(t *testing.T) {
	onHost(t, func(h *host) {
		job := Job{Name: "job \"ü\"\n\xff", Trigger: cron("0 9 * * *")}
		h.boot(0, Config{})
		h.add(job)
		data := h.read()
		h.must(errors.Join(h.Close(), os.WriteFile(h.path, data, 0o600)))
		h.boot(10*hour, Config{})
		h.add(job)
		h.until(10 * hour)
		h.wantFireTimes(job.Name, 9*hour)
	})
}

func TestEachRunOfACrowdIsInTheFileBeforeItBegins(t *testing.T) {
	onHost(t, func(h *host) {
		jobs := make([]Job, 2*batchSize+5)
		for i := range jobs {
			jobs[i] = Job{Name: strconv.Itoa(i), Trigger: Once(midnight.Add(sec)), Run: func(ctx context.Context) error {
				data, err := os.ReadFile(h.path)
				last := string(data[bytes.LastIndex(data, []byte(`set "`+JobName(ctx)+`"`)):])
				if line, _, _ := strings.Cut(last, "\n"); !strings.Contains(line, `"going"`) {
					return errors.New(line)
				}
				return err
			}}
		}
		h.boot(0, Config{}, jobs...)
		h.until(sec)
		equal(t, "errors", h.errs, nil)
		equal(t, "runs", len(h.events), len(jobs))
		h.kill()
		h.boot(2*sec, Config{}, jobs...)
		h.until(3 * sec)
		equal(t, "events after a restart", h.events, nil)
	})
}

func TestProcessThatNeverStartsChangesNothing(t *testing.T) {
	onHost(t, func(h *host) {
		job := Job{Name: "job", Trigger: cron("0 9 * * *"), Run: nothing}
		h.boot(0, Config{}, job)
		h.must(h.Close())
		h.until(2 * progress.KeepAbsent)
		r, err := Open(h.path, Config{})
		h.must(err)
		h.must(errors.Join(r.Add(job), r.Pause("job"), r.RunNow("job"), r.Shutdown(h.t.Context())))
		h.boot(2*progress.KeepAbsent, Config{}, job)
		h.until(2 * progress.KeepAbsent)
		h.wantFireTimes("job", 2*progress.KeepAbsent-15*hour)
	})
}

func TestRestartDoesNotMakeUpForAPause(t *testing.T) {
	jobs := []Job{
		{Name: "paused", Trigger: cron("0 1 * * *")}, {Name: "resumed", Trigger: cron("0 1 * * *")},
		{Name: "rate", Trigger: FixedRate(90 * minute)}, {Name: "once", Trigger: Once(midnight.Add(hour))},
	}
	bothEndings(t, func(h *host, end func()) {
		h.boot(0, Config{}, jobs...)
		h.until(sec)
		for _, job := range jobs {
			h.must(h.Pause(job.Name))
		}
		h.until(2 * hour)
		h.must(h.Resume("resumed"))
		end()
		h.boot(150*minute, Config{}, jobs...)
		h.until(3 * hour)
		h.wantStarts("paused")
		h.wantStarts("resumed")
		h.wantStarts("rate", 3*hour)
		h.wantStarts("once", 150*minute)
	})
}

func TestPauseEndsWithAStop(t *testing.T) {
	onHost(t, func(h *host) {
		job := Job{Trigger: cron("0 1,3 * * *")}
		h.boot(0, Config{}, job)
		h.must(h.Pause("job"))
		h.until(2 * hour)
		h.must(h.Close())
		h.boot(4*hour, Config{}, job)
		h.until(4 * hour)
		h.wantFireTimes("job", 3*hour)
		h.wantEvents(Missed)
	})
}

func TestRunThatWaitedIsMadeUpAndOneThatWasSkippedIsNot(t *testing.T) {
	bothEndings(t, func(h *host, end func()) {
		jobs := []Job{
			{Name: "slow", Trigger: cron("0 1,2 * * *"), Run: takes(day)},
			{Name: "waits", Trigger: cron("30 1 * * *")},
			{Name: "rate", Trigger: FixedRate(day), InitialDelay: 61 * minute},
		}
		h.boot(0, Config{MaxConcurrent: 1}, jobs...)
		h.until(150 * minute)
		end()
		h.boot(3*hour, Config{}, jobs...)
		h.until(5 * hour)
		h.wantFireTimes("slow")
		h.wantFireTimes("waits", 90*minute)
		h.wantFireTimes("rate", 61*minute)
	})
}

func TestRunThatWasCutShortIsReportedOnce(t *testing.T) {
	onHost(t, func(h *host) {
		jobs := []Job{{Trigger: cron("0 1,2,3 * * *"), Overlap: Allow, Run: takes(day, sec, day)}, {Name: "extra", Trigger: Off(), Run: takes(day)}}
		h.boot(0, Config{}, jobs...)
		h.until(4 * hour)
		h.must(h.RunNow("extra"))
		h.kill()
		h.boot(5*hour, Config{}, jobs...)
		h.until(6 * hour)
		h.wantStarts("job")
		h.wantEvents(Failed, hour, 3*hour, 4*hour)
		h.wantErrors(3, "cut short")
		equal(t, "last error", h.snapshot("job").Last.Err, ErrInterrupted)
		h.kill()
		h.boot(7*hour, Config{}, jobs...)
		h.until(8 * hour)
		h.wantEvents(Failed)
	})
}

func TestRunThatWasCutShortStaysInTheFileUntilItIsReported(t *testing.T) {
	onHost(t, func(h *host) {
		job := Job{Trigger: Once(midnight), Run: takes(day)}
		h.boot(0, Config{}, job)
		h.kill()
		h.boot(sec, Config{OnError: func(string, error) { time.Sleep(sec) }}, job)
		h.kill()
		h.boot(hour, Config{}, job)
		h.until(hour)
		h.wantEvents(Failed, 0)
	})
}

func TestNewJobIsNotBlamedForTheRunOfARemovedOne(t *testing.T) {
	onHost(t, func(h *host) {
		h.boot(0, Config{}, Job{Trigger: FixedRate(day), Run: takes(day)})
		h.until(sec)
		h.must(h.Remove("job"))
		h.add(Job{Trigger: Off()})
		h.kill()
		h.boot(hour, Config{}, Job{Trigger: Off()})
		h.until(hour)
		h.wantEvents(Failed)
	})
}

func TestClockSetBackBetweenProcesses(t *testing.T) {
	jobs := []Job{{Name: "time of day", Trigger: cron("50 0 * * *")}, {Name: "cadence", Trigger: cron("50 * * * *")}, {Name: "rate", Trigger: FixedRate(hour)}}
	for ahead, want := range map[time.Duration][]time.Duration{0: nil, day: {50 * minute}} {
		onHost(t, func(h *host) {
			h.boot(ahead, Config{}, jobs...)
			h.until(ahead + 55*minute)
			h.must(h.Close())
			h.boot(ahead+hour, Config{})
			h.wallStep.Store(int64(-ahead - hour)) // so it is the first midnight
			for _, job := range jobs {
				h.add(job)
			}
			h.until(ahead + 2*hour)
			h.wantFireTimes("time of day", want...)
			h.wantFireTimes("cadence", 50*minute)
			h.wantFireTimes("rate", hour)
		})
	}
}

func TestCorrectionReachesTheFile(t *testing.T) {
	bothEndings(t, func(h *host, end func()) {
		job := Job{Trigger: cron("0 9 * * *")}
		g := newRig(h.t, Config{})
		g.poll, h.rig = sec, g
		_, err := g.open(h.path, h.sync)
		h.must(err)
		g.wallStep.Store(int64(365 * day))
		g.start(job)
		g.wallStep.Store(0)
		g.until(2 * sec)
		end()
		h.boot(10*hour, Config{}, job)
		h.until(10 * hour)
		h.wantFireTimes("job", 9*hour)
	})
}

func TestJobsThatLeftTheCodeLeaveTheFile(t *testing.T) {
	bothEndings(t, func(h *host, end func()) {
		job := func(name string) Job { return Job{Name: name, Trigger: Once(midnight)} }
		stored := func() (names []string) {
			data := string(h.read())
			for _, name := range []string{"kept", "left", "removed"} {
				if strings.LastIndex(data, `set "`+name) > strings.LastIndex(data, `delete "`+name) {
					names = append(names, name)
				}
			}
			return names
		}
		h.boot(0, Config{}, job("kept"), job("left"), job("removed"))
		h.until(2 * progress.KeepAbsent) // a job that is in the code stays, however long ago it ran
		h.must(h.Remove("removed"))
		end()
		h.boot(3*progress.KeepAbsent-2*day, Config{}, job("kept"))
		h.until(3*progress.KeepAbsent - 2*day + 2*hour)
		equal(h.t, "within the time", stored(), []string{"kept", "left"})
		h.until(3*progress.KeepAbsent + 2*day)
		equal(h.t, "after it", stored(), []string{"kept"})
		end()
		h.boot(9*progress.KeepAbsent, Config{})
		h.until(9*progress.KeepAbsent + minute)
		h.add(job("kept"))
		h.until(9*progress.KeepAbsent + day)
		h.wantStarts("kept")
	})
}

func TestFileStaysSmall(t *testing.T) {
	onHost(t, func(h *host) {
		h.boot(0, Config{}, Job{Trigger: FixedRate(ms)})
		h.until(3 * sec) // some 800 kB of records
		if size := len(h.read()); size > 100_000 {
			t.Errorf("the file has %d bytes", size)
		}
	})
}

// fillDisk makes the Runner's writes fail until the function that it returns is called.
func (h *host) fillDisk() (free func()) {
	var freed atomic.Bool
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, write := range []*func() error{&h.file.flush, &h.file.sync} {
		works := *write
		*write = func() error {
			if !freed.Load() {
				return syscall.ENOSPC
			}
			return works()
		}
	}
	return func() { freed.Store(true) }
}

func TestRunWaitsForAFullDisk(t *testing.T) {
	job := Job{Trigger: cron("0 1 * * *")}
	log := captureLog(t)
	onHost(t, func(h *host) {
		h.boot(0, Config{}, job)
		free := h.fillDisk()
		h.until(hour + 5500*ms)
		h.wantStarts("job")
		h.wantErrors(1, "the run waits until it can be recorded")
		s := h.snapshot("job")
		equal(t, "cause", s.Last.Err, error(syscall.ENOSPC))
		equal(t, "running and queued", []int{s.Running, s.Queued}, []int{0, 1})
		free()
		h.until(2 * hour)
		h.wantStarts("job", hour+6*sec)
	})
	equal(t, "log", log.count("cannot save progress"), 1)

	bothEndings(t, func(h *host, end func()) {
		h.boot(0, Config{}, job)
		h.fillDisk()
		h.until(hour + 5700*ms)
		end()
		h.boot(2*hour, Config{}, job)
		h.until(2 * hour)
		h.wantFireTimes("job", hour)
		h.wantErrors(0, "")
	})
}

func TestRunOfARemovedJobDoesNotWaitForAFullDisk(t *testing.T) {
	onHost(t, func(h *host) {
		h.boot(0, Config{}, Job{Trigger: cron("0 1 * * *")})
		h.mu.Lock()
		h.file.sync = func() error { return errors.Join(h.Remove("job"), syscall.ENOSPC) }
		h.mu.Unlock()
		h.until(hour + minute)
		h.wantStarts("job")
		h.wantEvents(Skipped, hour)
		h.wantEvents(Failed)
	})
}

func TestEveryStopFreesTheFile(t *testing.T) {
	for name, stop := range map[string]func(*host){
		"Shutdown":     func(h *host) { h.must(h.Shutdown(context.Background())) },
		"Run":          func(h *host) { time.AfterFunc(sec, h.stop); h.must(h.Run(context.Background())) },
		"from the job": func(h *host) { h.add(Job{Trigger: FixedRate(day), Run: h.Shutdown}); synctest.Wait() },
		"Close gives up": func(h *host) {
			h.add(Job{Trigger: FixedRate(day), Run: stubborn(hour)})
			synctest.Wait()
			wantError(h.t, h.Close(), "still running")
		},
	} {
		t.Run(name, func(t *testing.T) {
			onHost(t, func(h *host) {
				h.boot(0, Config{})
				_, err := Open(h.path, Config{})
				equal(t, "second Open", err, journal.ErrLocked)
				stop(h)
				h.boot(0, Config{})
				h.until(2 * hour)
			})
		})
	}
}

// sampleCopy returns the content of the stored sample, and a path for a test to write it to.
func sampleCopy(t *testing.T) (data, path string) {
	content, err := os.ReadFile("testdata/progress-1")
	equal(t, "reading the sample", err, nil)
	return string(content), filepath.Join(t.TempDir(), "jobs")
}

// The sample was left by a process that ran from midnight, and was killed at 02:30.
// Never change it: it stands for the files that users have.
func TestStoredSample(t *testing.T) {
	data, path := sampleCopy(t)
	onHost(t, func(h *host) {
		h.path = path
		h.must(os.WriteFile(path, []byte(data), 0o600))
		h.boot(10*hour, Config{}, sampleJobs()...)
		h.until(12 * hour)
		for name, want := range map[string][]time.Duration{
			"report": {8 * hour}, "rate": {12 * hour}, "delay": {11 * hour}, "once": nil, "paused": nil, "cut short": nil, "removed": {hour},
		} {
			h.wantFireTimes(name, want...)
		}
		h.wantEvents(Failed, 2*hour)
	})
}

func sampleJobs() []Job {
	return []Job{
		{Name: "report", Trigger: cron("CRON_TZ=Europe/Berlin 0 9 * * *")},
		{Name: "rate", Trigger: FixedRate(12 * hour)},
		{Name: "delay", Trigger: FixedDelay(10 * hour), Run: takes(hour)},
		{Name: "once", Trigger: Once(midnight.Add(hour))},
		{Name: "paused", Trigger: cron("0 1 * * *")},
		{Name: "cut short", Trigger: cron("0 2 * * *"), Run: takes(day)},
		{Name: "removed", Trigger: Once(midnight.Add(hour))},
	}
}

func TestOpenRefusesABadFileAndLeavesIt(t *testing.T) {
	sample, path := sampleCopy(t)
	written := func(format journal.Format, value string) string {
		path := filepath.Join(t.TempDir(), "other")
		j, err := journal.Open(path, format, (*os.File).Sync, func(map[string][]byte) error { return nil })
		equal(t, "opening a journal", err, nil)
		j.Set("job", []byte(value))
		equal(t, "closing it", j.Close(), nil)
		data, err := os.ReadFile(path)
		equal(t, "reading it", err, nil)
		return string(data)
	}
	middle := len(sample) / 2
	for name, tt := range map[string]struct{ data, err string }{
		"empty":          {"", "damaged"},
		"other text":     {"hello\n", "damaged"},
		"zeroed byte":    {sample[:middle] + "\x00" + sample[middle+1:], "damaged"},
		"edited":         {strings.Replace(sample, "12:00", "13:00", 1), "damaged"},
		"cut in half":    {sample[:middle], "damaged"},
		"bad record":     {written(progress.Format, `{"cursor":5}`), `job "job" is damaged`},
		"empty record":   {written(progress.Format, `{}`), `job "job" is damaged`},
		"newer version":  {written(journal.Format{Name: progress.Format.Name, Version: 2}, "{}"), "version 2 is newer"},
		"another format": {written(journal.Format{Name: "other", Version: 1}, "{}"), "not ours"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "writing", os.WriteFile(path, []byte(tt.data), 0o600), nil)
			_, err := Open(path, Config{})
			wantError(t, err, tt.err)
			wantError(t, err, path)
			after, _ := os.ReadFile(path)
			equal(t, "the file", string(after), tt.data)
		})
	}
	for _, path := range []string{"", t.TempDir()} {
		_, err := Open(path, Config{})
		wantError(t, err, "runner: ")
	}
}
