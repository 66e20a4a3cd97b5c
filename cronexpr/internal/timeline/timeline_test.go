package timeline

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

func parseAll(texts ...string) (list []cronexpr.Expression) {
	for _, text := range texts {
		list = append(list, cronexpr.MustParse(text))
	}
	return list
}

func TestAgreesWithIteration(t *testing.T) {
	schedules := append(parseAll(
		"CRON_TZ=UTC */20 * * * *", "CRON_TZ=UTC */20 * * * *", "CRON_TZ=America/New_York 30 1,2 * * *", "CRON_TZ=UTC */15 0 * * * *",
		"CRON_TZ=Asia/Kathmandu 45 * * * *", "CRON_TZ=UTC 0 0 1 1 *",
	), cronexpr.Expression{})
	for _, zone := range []string{"America/New_York", "Asia/Kathmandu"} {
		loc, err := cronexpr.LoadZone(zone)
		if err != nil {
			t.Fatal(err)
		}
		from := time.Date(2027, 11, 7, 4, 0, 15, 0, time.UTC).In(loc)
		for _, span := range []time.Duration{time.Second, 45 * time.Second, 3 * time.Hour, 24 * time.Hour, 90 * 24 * time.Hour} {
			line := New(schedules, from, from.Add(span), 50)
			if n := len(line.Starting); n > 50 || line.Origin.After(from) || line.SlotStart(n).Before(line.Until) || !line.SlotStart(n-1).Before(line.Until) {
				t.Fatalf("%s %v: %d slots of %v from %v", zone, span, n, line.Slot, line.Origin)
			}
			starting, minutes, most := make([]int, len(line.Starting)), map[int64][]int{}, 0
			for i, e := range schedules {
				var want Row
				for at := e.Next(from.Add(-time.Second)); !at.IsZero() && at.Before(line.Until); at = e.Next(at) {
					want.Starts++
					if slot := int(at.Sub(line.Origin) / line.Slot); !slices.Contains(want.Slots, slot) {
						want.Slots = append(want.Slots, slot)
						starting[slot]++
					}
					minute := at.Unix() / 60
					minutes[minute] = slices.Compact(append(minutes[minute], i))
					most = max(most, len(minutes[minute]))
				}
				if got := line.Rows[i]; got.Starts != want.Starts || !slices.Equal(got.Slots, want.Slots) {
					t.Errorf("%s %v %s: got %v, want %v", zone, span, e, got, want)
				}
			}
			if !slices.Equal(line.Starting, starting) {
				t.Errorf("%s %v: got %v, want %v", zone, span, line.Starting, starting)
			}
			if (most > 1) != (line.PileUps != nil) || most > 1 && len(line.PileUps[0].Rows) != most {
				t.Errorf("%s %v: the worst is %d, got %v", zone, span, most, line.PileUps)
			}
			for _, p := range line.PileUps {
				rows, times := slices.Sorted(slices.Values(p.Rows)), 0
				for _, crowd := range minutes {
					if slices.Equal(crowd, rows) {
						times++
					}
				}
				if times != p.Times || !slices.Equal(rows, minutes[p.At.Unix()/60]) {
					t.Errorf("%s %v: got %v, which happens %d times", zone, span, p, times)
				}
			}
		}
	}
}

func ExampleNew() {
	from := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	line := New(parseAll("CRON_TZ=UTC 0 */8 * * *", "CRON_TZ=Europe/Paris 0 9 * * *"), from, from.AddDate(0, 0, 1), 12)
	fmt.Println(line.Slot, line.Starting, line.PileUps)
	// Output: 2h0m0s [1 0 0 0 2 0 0 0 1 0 0 0] [{2027-01-04 08:00:00 +0000 UTC 1 [1 0]}]
}
