package plan

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/cronexpr/cronexpr/runner"
)

var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func series(t *testing.T, text string, since time.Time) Series {
	t.Helper()
	trigger, err := runner.ParseTrigger(text)
	if err != nil {
		t.Fatal(err)
	}
	return Of(trigger, since)
}

// wants is the manual's rule, for one tick at a time.
func wants(s Series, tick time.Time, p Policy, m Moment) bool {
	late := m.Now.Sub(tick)
	running := slices.ContainsFunc(m.Running, func(s Span) bool { return !tick.Before(s.First) && !tick.After(s.Last) })
	missed := late > time.Minute || late > time.Second && !running
	overtaken := !s.After(tick).IsZero() && !s.After(tick).After(p.Owed)
	return (p.Window == 0 || late < p.Window) && (!missed || p.CatchUp == All || p.CatchUp == Latest && !overtaken)
}

func TestDueAgreesWithTheRuleForEachTick(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	moment := func() time.Time { return epoch.Add(time.Duration(random.IntN(400)) * time.Second / 2) }
	var all []Series
	for _, text := range []string{"@every 1s", "@every 7s", "CRON_TZ=UTC * * * * *", "@every 3s until 2000-01-01T00:01:30Z", "@once 2000-01-01T00:00:40Z"} {
		all = append(all, series(t, text, epoch))
	}
	for range 5000 {
		s, m := all[random.IntN(len(all))], Moment{Now: moment()}
		for range random.IntN(4) {
			first := moment()
			m.Running = append(m.Running, Span{first, first.Add(time.Duration(random.IntN(40)) * time.Second)})
		}
		p := Policy{CatchUp(random.IntN(3)), time.Duration(random.IntN(4)) * 35 * time.Second, m.Now}
		if owed := moment(); owed.Before(m.Now) && random.IntN(2) == 0 {
			p.Owed = owed
		}
		var got, want []time.Time
		for tick := s.From(epoch); !tick.IsZero() && !tick.After(m.Now); tick = s.After(tick) {
			if wants(s, tick, p, m) {
				want = append(want, tick)
			}
		}
		next, limit := s.From(epoch), 1+random.IntN(50)
		for !next.IsZero() && !next.After(m.Now) {
			d := s.Due(next, p, m, limit)
			if len(d.Ticks) > limit {
				t.Fatalf("%d ticks, over the limit of %d", len(d.Ticks), limit)
			}
			got, next = append(got, d.Ticks...), d.Next
		}
		if !slices.Equal(got, want) || !next.Equal(s.After(m.Now)) {
			t.Fatalf("%v, %+v, %+v:\ngot  %v, then %v\nwant %v", s.trigger, p, m, got, next, want)
		}
	}
}

// The test would not end if each tick were visited.
func TestCenturiesOfMissedTicks(t *testing.T) {
	s, now := series(t, "@every 1ms", epoch), epoch.AddDate(200, 0, 0)
	for _, p := range []Policy{{Latest, 0, now}, {None, 0, now}, {All, time.Second, now}} {
		if d := s.Due(epoch, p, Moment{Now: now}, 5000); len(d.Ticks) < 1000 || len(d.Ticks) > 1001 {
			t.Errorf("%+v: got %d ticks, want those of the last second", p, len(d.Ticks))
		}
	}
}

// The stored next tick was worked out under other rules for the zone.
func TestNearestAfterAZoneHasChanged(t *testing.T) {
	hour := func(h int) time.Time { return epoch.Add(time.Duration(h) * time.Hour) }
	for name, test := range map[string]struct{ since, last, stored, want int }{
		"unchanged":            {-99, -15, 9, 9},
		"moved later":          {-99, -16, 8, 9},
		"moved earlier":        {-99, -14, 10, 9},
		"earlier, and done":    {-99, 9, 10, 33},
		"earlier than its Put": {9, -99, 10, 33},
	} {
		if got := series(t, "CRON_TZ=UTC 0 9 * * *", hour(test.since)).Nearest(hour(test.stored), hour(test.last)); !got.Equal(hour(test.want)) {
			t.Errorf("%s: got %v, want %v", name, got, hour(test.want))
		}
	}
}
