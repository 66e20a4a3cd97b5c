package main

import (
	"context"
	"strconv"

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
	add    func(i int, expr string, run func()) error
	remove func(i int) error
	start  func()
	stop   func() // waits for the runs that are going
}

// A runnerLibrary opens jobRunners for up to n jobs. Tables of job IDs are made
// when it opens, so that they are not counted as the library's memory.
type runnerLibrary struct {
	name string
	open func(n int) jobRunner
}

var (
	ourRunner    = runnerLibrary{"cronexpr", openOurRunner}
	robfigRunner = runnerLibrary{"robfig/cron", openRobfigRunner}
	peerRunners  = []runnerLibrary{
		robfigRunner,
		{"netresearch/go-cron", openNetresearchRunner},
		{"go-quartz", openQuartzRunner},
		{"gocron", openGocronRunner},
	}
)

func jobName(i int) string { return "job-" + strconv.Itoa(i) }

func openOurRunner(int) jobRunner {
	r := runner.New(runner.Config{})
	return jobRunner{
		add: func(i int, expr string, run func()) error {
			e, err := cronexpr.Parse(expr)
			if err != nil {
				return err
			}
			return r.Add(runner.Job{Name: jobName(i), Trigger: runner.Cron(e), Run: quartzJob(run).Execute})
		},
		remove: func(i int) error { return r.Remove(jobName(i)) },
		start:  r.Start,
		stop:   func() { r.Close() },
	}
}

func openRobfigRunner(n int) jobRunner {
	c, ids := robfig.New(robfig.WithSeconds()), make([]robfig.EntryID, n)
	return jobRunner{
		add: func(i int, expr string, run func()) (err error) {
			ids[i], err = c.AddFunc(expr, run)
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
		add: func(i int, expr string, run func()) (err error) {
			ids[i], err = c.AddFunc(expr, run)
			return err
		},
		remove: func(i int) error { c.Remove(ids[i]); return nil },
		start:  c.Start,
		stop:   c.StopAndWait,
	}
}

type quartzJob func()

func (j quartzJob) Execute(context.Context) error { j(); return nil }
func (quartzJob) Description() string             { return "" }

func openQuartzRunner(int) jobRunner {
	s, err := quartz.NewStdScheduler()
	if err != nil {
		panic(err)
	}
	return jobRunner{
		add: func(i int, expr string, run func()) error {
			t, err := quartz.NewCronTrigger(expr)
			if err != nil {
				return err
			}
			return s.ScheduleJob(quartz.NewJobDetail(quartzJob(run), quartz.NewJobKey(jobName(i))), t)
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
		add: func(i int, expr string, run func()) error {
			j, err := s.NewJob(gocron.CronJob(expr, true), gocron.NewTask(run))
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
