package systems

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

// Check's warnings must say what each system does with a daily job on the two
// nights on which New York's clocks change.
func TestClockChanges(t *testing.T) {
	loc, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	forEachSystem(t, func(t *testing.T, s system, _ writer) {
		if s.onlyUTC {
			t.Skip("its driver knows no zones, or Check says nothing of its clock")
		}
		for text, night := range map[string]struct {
			midnight time.Time
			words    map[string]string // by the fire times before noon
		}{
			"30 2 * * *": {time.Date(2027, 3, 14, 0, 0, 0, 0, loc), map[string]string{"": "loses the run"}},
			"30 1 * * *": {time.Date(2027, 11, 7, 0, 0, 0, 0, loc), map[string]string{
				"01:30 EDT": "[]", "01:30 EST": "[]", "01:30 EDT, 01:30 EST": "both passes"}}, // one run needs no warning
			"30-30/1 1 * * *": {time.Date(2027, 11, 7, 0, 0, 0, 0, loc), map[string]string{
				"01:30 EDT": "first pass only", "01:30 EST": "second pass only", "01:30 EDT, 01:30 EST": "both passes"}},
		} {
			text, _ = cronexpr.MustParse(text).Format(s.dialect)
			var fires []string
			froms := []time.Time{night.midnight, night.midnight.Add(90 * time.Minute)} // the second is 01:30, in the first pass
			for _, h := range s.ask(t, []question{{text, loc, froms}})[0] {
				if fire := h.to.In(loc).Format("15:04 MST"); h.to.Sub(night.midnight) < 12*time.Hour && !slices.Contains(fires, fire) {
					fires = append(fires, fire)
				}
			}
			findings, err := cronexpr.Parser{Dialect: s.dialect, Location: loc}.Check(text, now)
			if want := night.words[strings.Join(fires, ", ")]; err != nil || want == "" || !strings.Contains(fmt.Sprint(findings), want) {
				t.Errorf("%q fires at %q, but Check says %v, %v", text, fires, findings, err)
			}
		}
	})
}
