package plan

import (
	"fmt"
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

// wants is the manual's rule, for one fire time.
func wants(s Series, at time.Time, p Policy, now time.Time) bool {
	late := now.Sub(at)
	overtaken := !s.After(at).IsZero() && !s.After(at).After(now)
	return (p.Window == 0 || late < p.Window) && (late <= time.Minute || p.CatchUp == All || p.CatchUp == Latest && !overtaken)
}

func TestDueAgreesWithTheRuleForEachFireTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all []Series
	for _, text := range []string{
		"@every 1s", "@every 7s", "@every 70s", "CRON_TZ=UTC * * * * *", "CRON_TZ=UTC 0,5 */2 * * * *",
		"@every 3s until 2000-01-01T00:01:30Z", "@once 2000-01-01T00:00:40Z",
	} {
		all = append(all, series(t, text, epoch))
	}
	for range 5000 {
		s, now := all[random.IntN(len(all))], epoch.Add(time.Duration(random.IntN(600))*time.Second/2)
		p := Policy{CatchUp(random.IntN(3)), time.Duration(random.IntN(4)) * 35 * time.Second}
		var got, want []time.Time
		var missed, wantMissed int64
		for at := s.From(epoch); !at.IsZero() && !at.After(now); at = s.After(at) {
			if wants(s, at, p, now) {
				want = append(want, at)
			} else {
				wantMissed++
			}
		}
		next, limit := s.From(epoch), 1+random.IntN(50)
		for !next.IsZero() && !next.After(now) {
			d := s.Due(next, p, now, limit)
			if len(d.Times) > limit {
				t.Fatalf("%d fire times, over the limit of %d", len(d.Times), limit)
			}
			got, missed, next = append(got, d.Times...), missed+d.Missed, d.Next
		}
		if !slices.Equal(got, want) || missed != wantMissed || !next.Equal(s.After(now)) {
			t.Fatalf("%v, %+v, at %v:\ngot  %v, %d missed, then %v\nwant %v, %d missed", s.trigger, p, now, got, missed, next, want, wantMissed)
		}
	}
}

// The test would not end if each fire time were visited.
func TestCenturiesOfMissedFireTimes(t *testing.T) {
	s, now := series(t, "@every 1ms", epoch), epoch.AddDate(200, 0, 0)
	for p, kept := range map[Policy]int64{{Latest, 0}: 60_001, {None, 0}: 60_001, {All, time.Second}: 1000} {
		d := s.Due(epoch, p, now, 100_000)
		if all := now.Sub(epoch).Milliseconds() + 1; int64(len(d.Times)) != kept || d.Missed != all-kept {
			t.Errorf("%+v: got %d and missed %d, want %d of %d", p, len(d.Times), d.Missed, kept, all)
		}
	}
}

// The stored fire time was worked out under other rules for the zone.
func TestDueAfterAZoneHasChanged(t *testing.T) {
	hour := func(h int) time.Time { return epoch.Add(time.Duration(h) * time.Hour) }
	for name, test := range map[string]struct {
		stored, next int
		want         []time.Time
	}{
		"unchanged":     {9, 33, []time.Time{hour(9)}},
		"moved later":   {8, 9, nil},
		"moved earlier": {10, 33, []time.Time{hour(10)}},
	} {
		d := series(t, "CRON_TZ=UTC 0 9 * * *", hour(-99)).Due(hour(test.stored), Policy{CatchUp: None}, hour(test.stored), 9)
		if !slices.Equal(d.Times, test.want) || !d.Next.Equal(hour(test.next)) || d.Missed != 0 {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestReplicasWithOtherZoneRulesGiveEachPeriodOneJob(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for shift := 1; shift < 60; shift++ {
		replicas := []Series{series(t, "CRON_TZ=UTC 0 * * * *", epoch), series(t, fmt.Sprintf("CRON_TZ=UTC %d * * * *", shift), epoch)}
		for _, inTurn := range []bool{true, false} {
			var jobs int
			for i, next := 0, epoch.Add(time.Hour); next.Before(epoch.Add(301 * time.Hour)); i++ {
				if !inTurn {
					i = random.IntN(2)
				}
				d := replicas[i%2].Due(next, Policy{CatchUp: None}, next, 9)
				jobs, next = jobs+len(d.Times), d.Next
			}
			if jobs < 299 || jobs > 301 {
				t.Errorf("%d minutes apart: %d jobs in 300 hours", shift, jobs)
			}
		}
	}
}
