package interop

import (
	"errors"
	"strings"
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

func (p robfigParser) Parse(text string) (cron.Schedule, error) {
	e, err := p.Parser.Parse(text)
	if err != nil && strings.Contains(text, "@every ") {
		return cron.ParseStandard(text)
	}
	return e, err
}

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
	add := func(text string) error {
		_, err := cron.New(cron.WithParser(robfigParser{})).AddFunc(text, func() {})
		return err
	}
	if err, syntax := add("0 24 * * *"), new(cronexpr.SyntaxError); !errors.As(err, &syntax) {
		t.Errorf("hour 24: got %v, want a SyntaxError", err)
	}
	if add("@every 1 day") == nil {
		t.Error("took an interval that robfig/cron refuses")
	}
}

// Plain Parse or the Spring dialect would run most of these at other times.
var robfigTexts = map[string]scenario{
	"either day": {"0 0 4 1,15 * 5", "01-01 00:00 -0500", "01-16 00:00 -0500",
		[]string{"01-01 04:00 -0500", "01-07 04:00 -0500", "01-14 04:00 -0500", "01-15 04:00 -0500"}},
	"a step in the days": {"0 9 */2 * MON", "01-08 00:00 -0500", "01-12 00:00 -0500",
		[]string{"01-09 09:00 -0500", "01-10 09:00 -0500", "01-11 09:00 -0500"}},
	"Sunday to Sunday": {"0 0 9 * * SUN-SUN", "01-01 00:00 -0500", "01-10 00:00 -0500",
		[]string{"01-02 09:00 -0500", "01-09 09:00 -0500"}},
	"a zone left empty": {"CRON_TZ= 0 9 * * *", "01-01 00:00 -0500", "01-02 00:00 -0500",
		[]string{"01-01 04:00 -0500"}},
	"interval": {"@every 24h", "01-01 00:30 -0500", "01-03 12:00 -0500",
		[]string{"01-02 00:30 -0500", "01-03 00:30 -0500"}},
	"interval with a zone": {"CRON_TZ=Asia/Tokyo @every 90m", "01-01 00:00 -0500", "01-01 03:10 -0500",
		[]string{"01-01 01:30 -0500", "01-01 03:00 -0500"}},
}

func TestRobfigItself(t *testing.T) {
	playAll(t, robfigTexts, func(t *testing.T, loc *time.Location, text string, task func()) func() {
		const fields = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor
		c := cron.New(cron.WithLocation(loc), cron.WithParser(cron.NewParser(fields)))
		_, err := c.AddFunc(text, task)
		must(t, err)
		c.Start()
		return func() { <-c.Stop().Done() }
	})
}

func TestRobfigParserKeepsMeanings(t *testing.T) {
	playAll(t, robfigTexts, func(t *testing.T, loc *time.Location, text string, task func()) func() {
		parser := robfigParser{cronexpr.Parser{Dialect: cronexpr.Robfig}}
		c := cron.New(cron.WithLocation(loc), cron.WithParser(parser))
		_, err := c.AddFunc(text, task)

		must(t, err)
		c.Start()
		return func() { <-c.Stop().Done() }
	})
}
