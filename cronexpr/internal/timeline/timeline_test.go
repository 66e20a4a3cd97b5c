package timeline

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
)

var monday = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

func zoneNamed(name string) *time.Location {
	loc, err := cronexpr.LoadZone(name)
	if err != nil {
		panic(err)
	}
	return loc
}

func schedule(d cronexpr.Dialect, text string) Schedule {
	e, err := cronexpr.Parser{Dialect: d, Location: time.UTC}.Parse(text)
	if err != nil {
		panic(err)
	}
	return Schedule{Expression: e, Text: text}
}

func schedules(texts ...string) (list []Schedule) {
	for _, text := range texts {
		list = append(list, schedule(0, text))
	}
	return list
}

func crowdingOf(list []Schedule, span time.Duration) Crowding {
	return New(list, monday, monday.Add(span), 50).Crowding(In("", list))
}

// slowFires works out the instants of each wall time by the words of the system's rule.
func slowFires(s Schedule, from, until time.Time) (fires []time.Time) {
	if s.System == 0 {
		for fire := range s.Expression.After(from) {
			if fire.After(until) {
				break
			}
			fires = append(fires, fire)
		}
		return fires
	}
	loc := s.Expression.Location()
	for shown := range s.Expression.In(time.UTC).After(from.Add(-wall.Day)) {
		if shown.After(until.Add(wall.Day)) {
			break
		}
		var passes []time.Time // none for a time that is skipped, which these systems all lose
		for _, near := range []time.Time{shown.Add(-wall.Day), shown.Add(wall.Day)} {
			if at := shown.Add(-wall.Offset(near.In(loc))).In(loc); wall.Of(at).Equal(shown) {
				passes = slices.CompactFunc(append(passes, at), time.Time.Equal)
			}
		}
		if len(passes) == 2 {
			passes = map[cronexpr.Dialect][]time.Time{cronexpr.NodeCron: passes[:1], cronexpr.Quartz: passes[1:], cronexpr.Spring: passes}[s.System]
		}
		fires = append(fires, passes...)
	}
	slices.SortFunc(fires, time.Time.Compare)
	return fires
}

// slowStarts visits every fire time.
func slowStarts(s Schedule, from, until time.Time) (starts []time.Time) {
	for _, fire := range slowFires(s, from.AddDate(0, 0, -s.DaysLater-2), until) {
		start := fire
		if s.DaysLater != 0 {
			start = fire.AddDate(0, 0, s.DaysLater)
		}
		if !start.Before(until) {
			break
		}
		if !start.Before(from) || start.Add(s.Delay).After(from) {
			starts = append(starts, start)
		}
	}
	return starts
}

// slowCrowds returns the rows that start in each minute, by its Unix time.
func slowCrowds(list []Schedule, from, until time.Time) map[int64][]int {
	crowds := map[int64][]int{}
	for i, s := range list {
		for _, at := range slowStarts(s, from, until) {
			if minute := at.Truncate(time.Minute).Unix(); s.Delay == 0 && !slices.Contains(crowds[minute], i) {
				crowds[minute] = append(crowds[minute], i)
			}
		}
	}
	return crowds
}

func slowPeak(crowds map[int64][]int) (peak int) {
	for _, rows := range crowds {
		peak = max(peak, len(rows))
	}
	return peak
}

func randomSchedules(r *rand.Rand) []Schedule {
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	list := []Schedule{{}}
	for range 12 {
		s := schedule(cronexpr.Spring, fmt.Sprintf("CRON_TZ=%s %s %s %s %s",
			pick("UTC", "America/New_York", "Europe/Berlin", "Asia/Kathmandu", "Australia/Lord_Howe"), pick("0", "0", "20", "*/25"),
			pick("0", "0", "30", "*/20", "15,45", "59"), pick("*", "2", "1,2", "0", "23", "*/5"), pick("* * *", "* * *", "* * SUN", "*/2 * *", "1 1 *")))
		s.System = []cronexpr.Dialect{0, cronexpr.Spring, cronexpr.Quartz, cronexpr.NodeCron}[r.IntN(4)]
		switch r.IntN(8) {
		case 0:
			s.Delay = time.Duration(1+r.IntN(30_000)) * time.Second
		case 1:
			s = schedule(cronexpr.Spring, "CRON_TZ=America/New_York 0 0 9 * * FRI")
			s.DaysLater = 2
		}
		list = append(list, s)
	}
	return list
}

func TestAgreesWithIteration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 120 {
		// Each window starts shortly before one of the zones changes its clock.
		from := []time.Time{
			time.Date(2027, 3, 13, 0, 0, 0, 0, time.UTC), time.Date(2027, 11, 6, 0, 0, 0, 0, time.UTC), time.Date(2027, 4, 2, 12, 0, 0, 0, time.UTC),
		}[trial%3].Add(time.Duration(r.IntN(2000)) * time.Minute).In(zoneNamed([]string{"America/New_York", "Asia/Kathmandu"}[trial%2]))
		until := from.Add([]time.Duration{time.Minute, 3 * time.Hour, 24 * time.Hour, 72 * time.Hour, 20 * 24 * time.Hour}[trial%5])
		list := randomSchedules(r)
		line := New(list, from, until, 50)
		if n := len(line.Starting); n > 50 || line.Origin.After(from) || line.ColumnStart(n).Before(until) || !line.ColumnStart(n-1).Before(until) {
			t.Fatalf("trial %d: %d columns of %v from %v", trial, n, line.Column, line.Origin)
		}
		checkRows(t, line)
		checkCrowding(t, line, list)
		if t.Failed() {
			t.Fatalf("trial %d, from %v until %v", trial, from, until)
		}
	}
}

func checkRows(t *testing.T, line *Timeline) {
	starting, table := make([]int, len(line.Starting)), line.Table()
	for i, row := range line.Rows {
		starts, columns := slowStarts(row.Schedule, line.From, line.Until), map[int]bool{}
		for _, at := range starts {
			for column := range starting {
				if at.Before(line.ColumnStart(column+1)) && (!at.Before(line.ColumnStart(column)) || at.Add(row.Delay).After(line.ColumnStart(column))) {
					columns[column] = true
				}
			}
		}
		for column := range columns {
			if row.Delay == 0 {
				starting[column]++
			}
		}
		if want := slices.Sorted(maps.Keys(columns)); row.Starts != int64(len(starts)) || !slices.Equal(row.Columns, want) {
			t.Errorf("%s: %d starts in %v, want %d in %v", row.Text, row.Starts, row.Columns, len(starts), want)
		}
		if got := line.FirstStarts(i, 7); !slices.EqualFunc(got, starts[:min(7, len(starts))], time.Time.Equal) {
			t.Errorf("%s: first starts %v", row.Text, got)
		}
		if got := unpack(table, i, line.From.Add(-row.reach()), line.Until); !slices.EqualFunc(got, starts, time.Time.Equal) {
			t.Errorf("%s: the table has %v, want %v", row.Text, got, starts)
		}
	}
	if !slices.Equal(line.Starting, starting) {
		t.Errorf("starting: got %v, want %v", line.Starting, starting)
	}
}

func unpack(table Table, row int, from, until time.Time) (starts []time.Time) {
	s := table.Series[table.Rows[row]]
	for minute := range len(s.Days) * minutesPerDay {
		if table.Days[s.Days[minute/minutesPerDay]][minute/60%24*8+minute%60/8]>>(minute%60%8)&1 == 0 {
			continue
		}
		seconds, isException := s.Except[minute]
		if !isException {
			seconds = s.Seconds
		}
		for _, second := range seconds {
			if at := time.Unix(table.Origin+int64(60*minute+second), 0); !at.Before(from) && at.Before(until) {
				starts = append(starts, at)
			}
		}
	}
	return starts
}

func checkCrowding(t *testing.T, line *Timeline, list []Schedule) {
	c, crowds := line.Crowding(In("", list)), slowCrowds(list, line.From, line.Until)
	if peak := slowPeak(crowds); c.Peak != peak || (peak > 1) != (c.PileUps != nil) || peak > 1 && c.PileUps[0].Peak != peak {
		t.Errorf("the peak is %d, got %+v", peak, c)
	}
	moved := slices.Clone(list)
	for _, p := range c.PileUps {
		rows, times := slices.Sorted(slices.Values(p.Rows)), 0
		for _, crowd := range crowds {
			if slices.Equal(crowd, rows) {
				times++
			}
		}
		if times != p.Times || !slices.Equal(rows, crowds[p.At.Unix()]) || p.PeakAfter > p.Peak {
			t.Errorf("got %+v, which happens %d times", p, times)
		}
		for _, m := range p.Moves {
			old, e := list[m.Row].Expression.In(time.UTC), schedule(cronexpr.Spring, m.Text).Expression
			moved[m.Row].Expression = e
			for fire, n := old.Next(monday), 0; n < 20; fire, n = old.Next(fire), n+1 {
				if !e.In(time.UTC).Matches(fire.Add(time.Duration(m.Minutes)*time.Minute)) || e.Location() != list[m.Row].Expression.Location() {
					t.Fatalf("%q is not %q moved by %d minutes", m.Text, list[m.Row].Text, m.Minutes)
				}
			}
		}
	}
	if peak := slowPeak(slowCrowds(moved, line.From, line.Until)); c.PeakAfter != peak || peak > c.Peak {
		t.Errorf("the peak after the moves is %d, got %d, from %d", peak, c.PeakAfter, c.Peak)
	}
}

func TestWhatIsNoPileUp(t *testing.T) {
	daily := schedule(0, "0 2 * * *")
	random, staging, production := daily, daily, daily
	random.Delay = time.Hour
	staging.Job, staging.Environment = "backup", "staging"
	production.Job, production.Environment = "backup", "production"
	for name, list := range map[string][]Schedule{
		"a random delay":    {daily, random, random},
		"every minute":      append(schedules("* * * * *", "*/10 * * * * *", "* 2 * * *"), daily),
		"variants of a job": {staging, production},
	} {
		if c := crowdingOf(list, 24*time.Hour); c.Peak != 1 || c.PileUps != nil {
			t.Errorf("%s: got %+v", name, c)
		}
	}
	if got := New([]Schedule{staging, production}, monday, monday.Add(24*time.Hour), 4).Starting; !slices.Equal(got, []int{1, 0, 0, 0}) {
		t.Errorf("variants count as %v", got)
	}
	p := crowdingOf([]Schedule{daily, staging, production}, 24*time.Hour).PileUps[0]
	if p.Peak != 2 || p.PeakAfter != 1 || len(p.Moves) != 2 || p.Moves[0].Text != p.Moves[1].Text {
		t.Errorf("variants must move as one: %+v", p)
	}
}

func TestSpread(t *testing.T) {
	times := func(n int, text string) []string { return slices.Repeat([]string{text}, n) }
	for _, c := range []struct {
		name  string
		texts []string
		want  []string
		after int
	}{
		{"to both sides", times(4, "0 3 * * *"), []string{"1 3 * * *", "59 2 * * *", "2 3 * * *"}, 1},
		{"not into yesterday", times(3, "0 0 * * MON"), []string{"1 0 * * MON", "2 0 * * MON"}, 1},
		{"around other jobs", []string{"30 3 * * *", "30 3 * * *", "31 * * * *", "29 3 * * SAT"}, []string{"32 3 * * *"}, 1},
		{"the frequent job stays", []string{"0 0 * * *", "*/5 * * * *"}, []string{"1 0 * * *"}, 1},
		{"no more moves than the peak needs", times(4, "*/2 * * * *"), []string{"1-59/2 * * * *", "1-59/2 * * * *"}, 2},
		{"not into a skipped hour", times(3, "CRON_TZ=Europe/Berlin 0 3 * * *"), []string{"CRON_TZ=Europe/Berlin 1 3 * * *", "CRON_TZ=Europe/Berlin 2 3 * * *"}, 1},
		{"nowhere to go", times(2, "0,59 * * * *"), nil, 2},
	} {
		p := crowdingOf(schedules(c.texts...), 7*24*time.Hour).PileUps[0]
		var got []string
		for _, m := range p.Moves {
			got = append(got, m.Text)
		}
		if diff := cmp.Diff(c.want, got); diff != "" || p.PeakAfter != c.after {
			t.Errorf("%s: peak %d, want %d\n%s", c.name, p.PeakAfter, c.after, diff)
		}
	}
}

func TestPileUpsAreNoNearCopies(t *testing.T) {
	// Each weekday adds one job to the nightly crowd, and the hourly jobs are part of it.
	texts := append(slices.Repeat([]string{"0 0 * * *", "0 * * * *"}, 3), slices.Repeat([]string{"30 12 * * *"}, 4)...)
	for weekday := range 7 {
		texts = append(texts, fmt.Sprint("0 0 * * ", weekday))
	}
	c := crowdingOf(schedules(texts...), 7*24*time.Hour)
	var peaks []int
	for _, p := range c.PileUps {
		peaks = append(peaks, p.Peak)
	}
	if !slices.Contains(peaks, 4) || slices.Contains(peaks, 3) || c.Peak != 7 || c.PeakAfter != 2 {
		t.Errorf("pile-ups of %v, and a peak of %d that falls to %d", peaks, c.Peak, c.PeakAfter)
	}
}

func TestClockChangesFollowTheSystem(t *testing.T) {
	berlin := zoneNamed("Europe/Berlin")
	for _, c := range []struct {
		system               cronexpr.Dialect
		text, spring, autumn string
	}{
		{cronexpr.Unix, "30 2 * * *", "03:00+02 ", "02:30+02 "},
		{cronexpr.Unix, "*/30 2 * * *", "", "02:00+02 02:30+02 02:00+01 02:30+01 "},
		{cronexpr.Unix, "0-59/30 2 * * *", "03:00+02 ", "02:00+02 02:30+02 "},
		{cronexpr.Unix, "@hourly", "01:00+01 03:00+02 04:00+02 ", "01:00+02 02:00+02 02:00+01 "},
		{cronexpr.Kubernetes, "30 2 * * *", "", "02:30+02 02:30+01 "},
		{cronexpr.Kubernetes, "0 2,3 * * *", "03:00+02 ", "02:00+02 02:00+01 "},
		{cronexpr.Quartz, "0 30 2 * * ?", "", "02:30+01 "},
		{cronexpr.Quartz, "0 10 * * * ?", "01:10+01 03:10+02 04:10+02 ", "01:10+02 02:10+01 "},
		{cronexpr.Quartz, "0 10,40 0-2 * * ?", "01:10+01 01:40+01 ", "01:10+02 01:40+02 02:10+01 02:40+01 "},
		{cronexpr.Systemd, "*:30", "01:30+01 03:30+02 04:30+02 ", "01:30+02 02:30+02 "},
		{cronexpr.Spring, "0 30 2 25-31 3 SUN", "", ""},
	} {
		s := schedule(c.system, c.text)
		s.System, s.Expression = c.system, s.Expression.In(berlin)
		for from, want := range map[time.Time]string{time.Date(2027, 3, 28, 1, 0, 0, 0, berlin): c.spring, time.Date(2027, 10, 31, 1, 0, 0, 0, berlin): c.autumn} {
			got, line := "", New([]Schedule{s}, from, from.Add(3*time.Hour), 50)
			if table := unpack(line.Table(), 0, line.From, line.Until); !slices.EqualFunc(table, line.FirstStarts(0, 9), time.Time.Equal) {
				t.Errorf("%v %q from %v: the table has %v", c.system, c.text, from, table)
			}
			for _, at := range line.FirstStarts(0, 9) {
				got += at.Format("15:04-07 ")
			}
			if got != want {
				t.Errorf("%v %q from %v: got %q, want %q", c.system, c.text, from, got, want)
			}
		}
	}
}

func TestNewTextsSuitTheirSystems(t *testing.T) {
	for _, c := range []struct {
		dialect    cronexpr.Dialect
		text, want string
	}{
		{cronexpr.Unix, "00\t04 * * mon-fri", "3\t04 * * mon-fri"},
		{cronexpr.Kubernetes, "@daily", "3 0 * * *"},
		{cronexpr.Kubernetes, "TZ=Asia/Tokyo @daily", "TZ=Asia/Tokyo 3 0 * * *"},
		{cronexpr.GitHub, "*/15 * * * *", "3-48/15 * * * *"},
		{cronexpr.Quartz, "30 0 4 ? * 6L", "30 3 4 ? * 6L"},
		{cronexpr.Spring, "0 58 4,9 * * 1-5", "0 1 5,10 * * 1-5"},
		{cronexpr.EventBridge, "cron(0 4 ? * 2 *)", "cron(3 4 ? * 2 *)"},
		{cronexpr.Systemd, "weekly", "Mon *-*-* 00:03:00"},
		{cronexpr.Systemd, "04:00 Asia/Tokyo", "*-*-* 04:03:00 Asia/Tokyo"},
		{cronexpr.Unix, "58 23 * * *", ""},
	} {
		if got := newRewriter(schedule(c.dialect, c.text), monday).moved(3).Text; got != c.want {
			t.Errorf("%v %q: got %q, want %q", c.dialect, c.text, got, c.want)
		}
	}
	macro := schedule(0, "@daily")
	macro.KeepsForm = true
	if got := newRewriter(macro, monday).moved(3).Text; got != "" {
		t.Errorf("guessed %q for an unknown system", got)
	}
}

func TestOnlyOtherJobsMakeATextShared(t *testing.T) {
	var found []*audit.Result
	for i, job := range []string{"a", "a", "b", "c", "", ""} { // two on each line
		found = append(found, &audit.Result{Entry: find.Entry{Job: job, Schedule: find.Value{Place: find.Place{Line: i / 2}}}})
	}
	for i, s := range SchedulesOf(found) {
		if s.IsShared != (i >= 2) {
			t.Errorf("schedule %d: shared is %v", i, s.IsShared)
		}
	}
}

func TestEnvironments(t *testing.T) {
	list := []Schedule{{}, {Job: "a"}, {Job: "a", Environment: "staging"}, {Job: "b"}, {Job: "b", Environment: "prod"}, {Environment: "prod"}, {Job: "c"}}
	if got := Environments(list); !slices.Equal(got, []string{Base, "prod", "staging"}) {
		t.Errorf("got %v", got)
	}
	for name, want := range map[string][]int{"": {0, 1, 2, 3, 4, 5, 6}, Base: {0, 1, 3, 6}, "staging": {0, 2, 3, 6}, "prod": {0, 1, 4, 5, 6}} {
		if got := In(name, list); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", name, got, want)
		}
	}
}

// BenchmarkYear lays out and spreads a year of 1,000 different schedules.
func BenchmarkYear(b *testing.B) {
	for name, text := range map[string]func(i int) string{
		"every second":       func(i int) string { return fmt.Sprintf("* * %d-%d 1-%d * *", i%10, 14+i/10%10, 22+i/100) },
		"most minutes":       func(i int) string { return fmt.Sprintf("* %d-%d * 1-%d * *", i%10, 50+i/10%10, 22+i/100) },
		"every other minute": func(i int) string { return fmt.Sprintf("* */2 %d-%d 1-%d * *", i%10, 14+i/10%10, 22+i/100) },
		"ordinary": func(i int) string {
			return fmt.Sprintf("%s %d-23/%d * * *", []string{"0", "30", "*/15", "7"}[i%4], i/4%21, 1+i/84)
		},
	} {
		var list []Schedule
		for i := range 1000 {
			s := schedule(0, "CRON_TZ=Europe/Berlin "+text(i))
			s.System = cronexpr.Spring
			list = append(list, s)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				line := New(list, monday, monday.Add(MaxSpan), 300)
				line.Crowding(In("", list))
				line.Table()
			}
		})
	}
}
