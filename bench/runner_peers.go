package main

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-co-op/gocron/v2"
	"github.com/google/uuid"
	netresearch "github.com/netresearch/go-cron"
	"github.com/reugn/go-quartz/quartz"
	robfig "github.com/robfig/cron/v3"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

// A jobRunner is one library's runner, with its default settings. Jobs are
// numbered from 0, and every library parses each job's six-field expression.
type jobRunner struct {
	add    func(i int, expr string, run benchJob) error
	remove func(i int) error
	start  func()
	stop   func() // waits for the runs that are going
}

// A benchJob is one function in both the forms that libraries ask for, so that
// none pays for an adapter.
type benchJob struct {
	plain       func()
	withContext func(context.Context) error
}

// A runnerLibrary opens jobRunners for up to n jobs. Tables of job IDs are made
// when it opens, so that they are not counted as the library's memory.
type runnerLibrary struct {
	name string
	open func(n int) jobRunner
}

var (
	ourRunner         = runnerLibrary{"cronexpr", func(int) jobRunner { return ours(runner.New(runner.Config{})) }}
	ourRunnerWithFile = runnerLibrary{"cronexpr with Open", openOurRunnerWithFile}
	robfigWithZones   = runnerLibrary{"robfig/cron, loading each zone once", openRobfigRunnerWithZones}
	bareGo            = runnerLibrary{"bare `go` statements", openBareGo}
	peerRunners       = []runnerLibrary{
		{"robfig/cron", openRobfigRunner},
		{"netresearch/go-cron", openNetresearchRunner},
		{"go-quartz", openQuartzRunner},
		{"gocron", openGocronRunner},
	}
)

func jobName(i int) string { return "job-" + strconv.Itoa(i) }

func openOurRunnerWithFile(int) jobRunner {
	dir := must(os.MkdirTemp("", "bench"))
	r := ours(must(runner.Open(filepath.Join(dir, "jobs"), runner.Config{})))
	stop := r.stop
	r.stop = func() {
		stop()
		os.RemoveAll(dir)
	}
	return r
}

func ours(r *runner.Runner) jobRunner {
	return jobRunner{
		add: func(i int, expr string, run benchJob) error {
			e, err := cronexpr.Parse(expr)
			if err != nil {
				return err
			}
			return r.Add(runner.Job{Name: jobName(i), Trigger: runner.Cron(e), Run: run.withContext})
		},
		remove: func(i int) error { return r.Remove(jobName(i)) },
		start:  r.Start,
		stop:   func() { r.Close() },
	}
}

// openBareGo is no scheduler, but a yardstick for jobs that block: a loop that starts a
// goroutine for each. All its jobs must have the same expression, and none can be removed.
func openBareGo(int) jobRunner {
	var jobs []func()
	var when cronexpr.Expression
	stopped := make(chan struct{})
	loop := func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(time.Until(when.Next(time.Now()))):
			}
			for _, job := range jobs {
				go job()
			}
		}
	}
	return jobRunner{
		add: func(_ int, expr string, run benchJob) (err error) {
			jobs = append(jobs, run.plain)
			when, err = cronexpr.Parse(expr)
			return err
		},
		start: func() { go loop() },
		stop:  func() { close(stopped) },
	}
}

func openRobfigRunner(n int) jobRunner { return robfigRunner(n, robfig.WithSeconds()) }

// openRobfigRunnerWithZones spares robfig/cron its reading of a zone's file for each job.
func openRobfigRunnerWithZones(n int) jobRunner {
	return robfigRunner(n, robfig.WithParser(zoneKeepingParser{}))
}

type zoneKeepingParser struct{}

func (zoneKeepingParser) Parse(expr string) (robfig.Schedule, error) {
	zone, expr := cutZone(expr)
	s, err := robfig.NewParser(robfig.Second | robfig.Minute | robfig.Hour | robfig.Dom | robfig.Month | robfig.Dow).Parse(expr)
	if spec, ok := s.(*robfig.SpecSchedule); ok {
		spec.Location = zone
	}
	return s, err
}

// cutZone splits off a CRON_TZ prefix, if there is one. Each zone is loaded once.
func cutZone(expr string) (*time.Location, string) {
	rest, ok := strings.CutPrefix(expr, "CRON_TZ=")
	if !ok {
		return time.Local, expr
	}
	name, rest, _ := strings.Cut(rest, " ")
	return must(cronexpr.LoadZone(name)), rest
}

func robfigRunner(n int, option robfig.Option) jobRunner {
	c, ids := robfig.New(option), make([]robfig.EntryID, n)
	return jobRunner{
		add: func(i int, expr string, run benchJob) (err error) {
			ids[i], err = c.AddFunc(expr, run.plain)
			return err
		},
		remove: func(i int) error { c.Remove(ids[i]); return nil },
		start:  c.Start,
		stop:   func() { <-c.Stop().Done() },
	}
}

func openNetresearchRunner(n int) jobRunner {
	c, ids := netresearch.New(netresearch.WithSeconds()), make([]netresearch.EntryID, n)
	return jobRunner{
		add: func(i int, expr string, run benchJob) (err error) {
			ids[i], err = c.AddFunc(expr, run.plain)
			return err
		},
		remove: func(i int) error { c.Remove(ids[i]); return nil },
		start:  c.Start,
		stop:   c.StopAndWait,
	}
}

type quartzJob func(context.Context) error

func (j quartzJob) Execute(ctx context.Context) error { return j(ctx) }
func (quartzJob) Description() string                 { return "" }

func openQuartzRunner(int) jobRunner {
	s, err := quartz.NewStdScheduler()
	if err != nil {
		panic(err)
	}
	return jobRunner{
		add: func(i int, expr string, run benchJob) error {
			zone, expr := cutZone(expr)
			t, err := quartz.NewCronTriggerWithLoc(expr, zone)
			if err != nil {
				return err
			}
			return s.ScheduleJob(quartz.NewJobDetail(quartzJob(run.withContext), quartz.NewJobKey(jobName(i))), t)
		},
		remove: func(i int) error { return s.DeleteJob(quartz.NewJobKey(jobName(i))) },
		start:  func() { s.Start(context.Background()) },
		stop:   func() { s.Stop(); s.Wait(context.Background()) },
	}
}

func openGocronRunner(n int) jobRunner {
	s, err := gocron.NewScheduler()
	if err != nil {
		panic(err)
	}
	ids := make([]uuid.UUID, n)
	return jobRunner{
		add: func(i int, expr string, run benchJob) error {
			j, err := s.NewJob(gocron.CronJob(expr, true), gocron.NewTask(run.plain))
			if err == nil {
				ids[i] = j.ID()
			}
			return err
		},
		remove: func(i int) error { return s.RemoveJob(ids[i]) },
		start:  s.Start,
		stop:   func() { _ = s.Shutdown() }, // fails only by timing out, after the measurement
	}
}
