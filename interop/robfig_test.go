package interop

import (
	"errors"
	"testing"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/cronexpr/cronexpr"
)

func TestRobfigSchedule(t *testing.T) {
	testScenarios(t, func(t *testing.T, loc *time.Location, text string, task func()) func() {
		e, err := cronexpr.Parse(text)
		must(t, err)

		c := cron.New(cron.WithLocation(loc))
		c.Schedule(e, cron.FuncJob(task))
		c.Start()

		return func() { <-c.Stop().Done() }
	})
}

type robfigParser struct{ cronexpr.Parser }

func (p robfigParser) Parse(text string) (cron.Schedule, error) { return p.Parser.Parse(text) }

func TestRobfigParser(t *testing.T) {
	testScenarios(t, func(t *testing.T, loc *time.Location, text string, task func()) func() {
		c := cron.New(cron.WithLocation(loc), cron.WithParser(robfigParser{}))
		_, err := c.AddFunc(text, task)

		must(t, err)
		c.Start()
		return func() { <-c.Stop().Done() }
	})
}

func TestRobfigParserErrors(t *testing.T) {
	for _, text := range []string{"0 24 * * *", "@every 1h"} {
		_, err := cron.New(cron.WithParser(robfigParser{})).AddFunc(text, func() {})
		if syntax := new(cronexpr.SyntaxError); !errors.As(err, &syntax) {
			t.Errorf("%s: got %v, want a SyntaxError", text, err)
		}
	}
}

// On this text Debian's cron wants both day fields to match, and robfig/cron either.
func TestKubernetesDialectKeepsRobfigsMeaning(t *testing.T) {
	const text = "0 9 */2 * MON"
	theirs, err := cron.ParseStandard(text)
	must(t, err)
	from := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for dialect, same := range map[cronexpr.Dialect]bool{cronexpr.Kubernetes: true, 0: false} {
		ours, err := robfigParser{cronexpr.Parser{Dialect: dialect}}.Parse(text)
		must(t, err)
		if got, want := ours.Next(from), theirs.Next(from); got.Equal(want) != same {
			t.Errorf("%v gives %v, and robfig/cron %v", dialect, got, want)
		}
	}
}
