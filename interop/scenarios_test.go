package interop

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"
)

// A driver runs task on the schedule text, in a scheduler whose zone is loc.
type driver func(t *testing.T, loc *time.Location, text string, task func()) (stop func())

// A scenario runs on synctest's clock, which starts in 2000. New York's clocks
// went forward on 2 April of that year, and back on 29 October.
type scenario struct {
	text     string
	from, to string
	want     []string
}

var repeatedHour = scenario{"0 * * * *", "10-29 00:30 -0400", "10-29 02:30 -0500",
	[]string{"10-29 01:00 -0400", "10-29 01:00 -0500", "10-29 02:00 -0500"}}

var scenarios = map[string]scenario{
	"last Friday": {"0 15 10 ? * 6L", "01-01 00:00 -0500", "03-01 00:00 -0500",
		[]string{"01-28 10:15 -0500", "02-25 10:15 -0500"}},
	"own zone": {"CRON_TZ=Asia/Tokyo 0 9 * * *", "01-01 00:00 -0500", "01-03 00:00 -0500",
		[]string{"01-01 19:00 -0500", "01-02 19:00 -0500"}},
	"skipped time": {"30 2 * * *", "04-01 00:00 -0500", "04-04 00:00 -0400",
		[]string{"04-01 02:30 -0500", "04-02 03:00 -0400", "04-03 02:30 -0400"}},
	"repeated time": {"30 1 * * *", "10-29 00:00 -0400", "10-31 00:00 -0500",
		[]string{"10-29 01:30 -0400", "10-30 01:30 -0500"}},
	"hourly in the repeated hour": repeatedHour,
	"runs out": {"0 0 9 2 1 ? 2000", "01-01 00:00 -0500", "12-31 00:00 -0500",
		[]string{"01-02 09:00 -0500"}},
}

// play returns the times, in New York, at which the task ran.
func (s scenario) play(t *testing.T, drive driver) (fired []string) {
	const layout = "01-02 15:04 -0700"
	synctest.Test(t, func(t *testing.T) {
		loc, err := time.LoadLocation("America/New_York")
		must(t, err)
		sleepUntil := func(text string) {
			at, err := time.Parse("2006 "+layout, "2000 "+text)
			must(t, err)
			time.Sleep(time.Until(at))
		}
		var mu sync.Mutex
		sleepUntil(s.from)
		defer drive(t, loc, s.text, func() {
			mu.Lock()
			defer mu.Unlock()
			fired = append(fired, time.Now().In(loc).Format(layout))
		})()
		sleepUntil(s.to)
	})
	return fired
}

func testScenarios(t *testing.T, drive driver) { playAll(t, scenarios, drive) }

func playAll(t *testing.T, scenarios map[string]scenario, drive driver) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			if got := s.play(t, drive); !slices.Equal(got, s.want) {
				t.Errorf("%s ran at %q, want %q", s.text, got, s.want)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
