package cronexpr_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

func TestCheckReportsEveryBadField(t *testing.T) {
	_, err := cronexpr.Parser{}.Check("60 24 * 13 *", time.Now())
	var first *cronexpr.SyntaxError
	if !errors.As(err, &first) || first.Field != "minute" || strings.Count(err.Error(), "\n") != 2 {
		t.Errorf("got %v, want three faults", err)
	}
}

// In 2028 New York skips 02:30 on 12 March, at 07:00 UTC.
func TestClockChangesAreCheckedForAYear(t *testing.T) {
	for now, want := range map[string]int{
		"2027-03-12T05:00:00Z": 0, "2027-03-12T09:00:00Z": 1, "2028-03-12T06:59:00Z": 1, "2028-03-12T07:00:00Z": 0,
	} {
		findings, err := cronexpr.Parser{}.Check("TZ=America/New_York 30 2 12 3 *", instant(t, now))
		if len(findings) != want || err != nil {
			t.Errorf("at %s: got %v and %v, want %d findings", now, findings, err, want)
		}
	}
}
