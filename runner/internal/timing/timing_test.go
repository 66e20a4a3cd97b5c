package timing

import (
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// Package runner tests these rules at length, through its API. Here each stands alone.

const minute, hour = time.Minute, time.Hour

var midnight = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// at returns a reading so long after midnight. The clocks differ, as real ones do.
func at(d time.Duration) Reading { return Reading{midnight.Add(d), midnight.AddDate(5, 0, 0).Add(d)} }

func cron(text string) schedule.Kind     { return schedule.Cron(cronexpr.MustParse(text)) }
func once(d time.Duration) schedule.Kind { return schedule.Once(midnight.Add(d)) }

// started returns the Position of a job that was added and planned at midnight.
func started(s Settings) *Position {
	s.Zone = time.UTC
	rules, p := New(s, at(0)), new(Position)
	p.SetRules(&rules, at(0))
	decide(p, at(0), false)
	return p
}

// An outcome is what a Planner decided, as times of day.
type outcome struct{ Run, Missed, Next string }

func decide(p *Position, now Reading, due bool) outcome {
	planner := p.Planner(now)
	planner.Decide(due)
	*p = planner.Position
	text := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.Format("15:04")
	}
	return outcome{text(planner.ToRun), text(planner.Missed), text(p.Next(now))}
}

func TestWhatRunsWhenAJobIsDue(t *testing.T) {
	hourly, notAtThree := cron("@hourly"), func(t time.Time) bool { return t.Hour() == 3 }
	for name, tt := range map[string]struct {
		Settings
		now  time.Duration
		want outcome
	}{
		"on time":             {Settings{Trigger: hourly}, hour, outcome{"01:00", "", "02:00"}},
		"overdue":             {Settings{Trigger: hourly}, 200 * minute, outcome{"03:00", "01:00", "04:00"}},
		"within Grace":        {Settings{Trigger: hourly, Grace: minute}, 61 * minute, outcome{"01:00", "", "02:00"}},
		"beyond Grace":        {Settings{Trigger: hourly, Grace: minute}, 61*minute + 1, outcome{"", "01:00", "02:00"}},
		"the latest excluded": {Settings{Trigger: hourly, Exclude: notAtThree}, 200 * minute, outcome{"02:00", "01:00", "04:00"}},
		"LastRun":             {Settings{Trigger: hourly, LastRun: midnight.Add(-2 * hour)}, 0, outcome{"00:00", "23:00", "01:00"}},
		"rate":                {Settings{Trigger: schedule.Rate(45 * minute)}, 100 * minute, outcome{"01:30", "00:00", "02:15"}},
		"delay":               {Settings{Trigger: schedule.Delay(45 * minute)}, 100 * minute, outcome{"01:40", "", "02:25"}},
		"a Once that passed":  {Settings{Trigger: once(-hour)}, 0, outcome{"23:00", "", ""}},
	} {
		expect.Equal(t, name, decide(started(tt.Settings), at(tt.now), true), tt.want)
	}
}

func TestPassOver(t *testing.T) {
	for name, tt := range map[string]struct {
		trigger schedule.Kind
		next    string
	}{
		"cron":                     {cron("@hourly"), "03:00"},
		"a rate that has not run":  {schedule.Rate(hour), "02:30"},
		"once":                     {once(hour), "01:00"},
		"a union goes to its Once": {schedule.Union(cron("@hourly"), once(90*minute)), "01:30"},
	} {
		p := started(Settings{Trigger: tt.trigger})
		p.PassOver(at(150 * minute))
		expect.Equal(t, name, decide(p, at(150*minute), false).Next, tt.next)
	}
}

func TestOnlyTheSameTimesKeepThePlan(t *testing.T) {
	hourly := cron("@hourly")
	for name, tt := range map[string]struct {
		Settings
		want bool
	}{
		"respelled":     {Settings{Trigger: cron("0 0 * * * ?")}, true},
		"other times":   {Settings{Trigger: cron("@daily")}, false},
		"another end":   {Settings{Trigger: schedule.Bound(hourly, time.Time{}, midnight.Add(minute))}, false},
		"a new LastRun": {Settings{Trigger: hourly, LastRun: midnight.Add(hour)}, false},
	} {
		tt.Zone = time.UTC
		rules := New(tt.Settings, at(0))
		keepsPlan, _ := started(Settings{Trigger: hourly}).SetRules(&rules, at(0))
		expect.Equal(t, name, keepsPlan, tt.want)
	}
}

// The looks are ten seconds apart. Each is a step, and how far behind Look says that it is.
func TestWatch(t *testing.T) {
	const sec = time.Second
	for name, looks := range map[string][][2]time.Duration{
		"forward":                 {{hour, 0}},
		"small":                   {{-59 * sec, 0}},
		"a minute":                {{-minute, minute}, {0, 0}},
		"small steps add up":      {{-40 * sec, 0}, {-40 * sec, 70 * sec}},
		"until it has caught up":  {{-40 * sec, 0}, {0, 0}, {0, 0}, {0, 0}, {-40 * sec, 0}},
		"a correction is the end": {{-4 * hour, 4 * hour}, {-hour, hour}},
	} {
		now := at(0)
		w := Watch{Last: now}
		for _, want := range looks {
			now = Reading{now.Wall.Add(10*sec + want[0]), now.Mono.Add(10 * sec)}
			step, behind := w.Look(now)
			expect.Equal(t, name, [2]time.Duration{step, behind}, want)
		}
	}
}
