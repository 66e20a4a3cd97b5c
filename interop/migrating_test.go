package interop

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	gorhill "github.com/gorhill/cronexpr"
	"github.com/robfig/cron/v3"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

func addFunc(r *runner.Runner, name, text string, f func()) error {
	trigger, err := runner.ParseTriggerWith(cronexpr.Parser{Dialect: cronexpr.Robfig}, text)
	if err != nil {
		return err
	}
	run := func(context.Context) error { f(); return nil }
	return r.Add(runner.Job{Name: name, Trigger: trigger, Run: run, Overlap: runner.Allow})
}

func TestPortFromRobfigKeepsMeanings(t *testing.T) {
	playAll(t, robfigTexts, func(t *testing.T, loc *time.Location, text string, task func()) func() {
		r := runner.New(runner.Config{Location: loc})
		must(t, addFunc(r, "task", text, task))
		r.Start()
		return func() { must(t, r.Close()) }
	})
}

// serve is the guide's program, which runs until wait returns.
func serve(path string, loc *time.Location, report, wait func()) error {
	r, err := runner.Open(path, runner.Config{Location: loc})
	if err != nil {
		return err
	}
	defer r.Close()
	if err := addFunc(r, "report", "0 0 4 1,15 * 5", report); err != nil {
		return err
	}
	r.Start()
	wait()
	return r.Shutdown(context.Background())
}

// The program is down at 04:00 on Friday the 7th.
func TestPortFromRobfigMakesUpARun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "jobs")
	restart := scenario{"", "01-06 00:00 -0500", "01-08 12:00 -0500", []string{"01-07 12:00 -0500"}}
	playAll(t, map[string]scenario{"restart": restart}, func(t *testing.T, loc *time.Location, _ string, task func()) func() {
		must(t, serve(path, loc, task, func() { time.Sleep(24 * time.Hour) }))
		time.Sleep(12 * time.Hour)
		must(t, serve(path, loc, task, func() { time.Sleep(12 * time.Hour) }))
		return func() {}
	})
}

func TestPortFromOptionalWeekday(t *testing.T) {
	const text = "0 30 2 * *"
	from := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	theirs, err := cron.NewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.DowOptional).Parse(text)
	must(t, err)
	ours, err := cronexpr.Parser{Dialect: cronexpr.Robfig}.Parse(text + " *")
	must(t, err)
	if got, want := ours.Next(from), theirs.Next(from); !got.Equal(want) {
		t.Errorf("with a * appended it fires at %v, want %v", got, want)
	}
}

var parser = cronexpr.Parser{Dialect: cronexpr.Gorhill}

func TestPortFromGorhillKeepsTheSixthField(t *testing.T) {
	const text = "0 2 * * * *"
	from := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	e, err := parser.Parse(text)
	must(t, err)
	if want := gorhill.MustParse(text).Next(from); !e.Next(from).Equal(want) || cronexpr.MustParse(text).Next(from).Equal(want) {
		t.Errorf("gorhill gives %v, the dialect %v, and plain Parse %v", want, e.Next(from), cronexpr.MustParse(text).Next(from))
	}
}
