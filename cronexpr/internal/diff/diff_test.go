package diff

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

var from = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func TestFiresAgreeWithIteration(t *testing.T) {
	var all []cronexpr.Expression
	for _, zone := range []string{"America/New_York", "America/Havana", "America/Panama", "Australia/Lord_Howe"} {
		for _, text := range []string{"30 1,2 * * *", "30-30/1 1,2 * * *", "30 1,2 1-30 * *", "0 */6 * * *", "0 0,12 * * *", "30 1 * * SUN"} {
			all = append(all, cronexpr.MustParse("CRON_TZ="+zone+" "+text))
		}
	}
	until := from.AddDate(2, 0, 0)
	for i, a := range all {
		for _, b := range all[:i] {
			var want, got []int64 // negative for b
			for _, side := range []struct {
				e, other cronexpr.Expression
				sign     int64
			}{{a, b, 1}, {b, a, -1}} {
				for at := side.e.Next(from); at.Before(until); at = side.e.Next(at) {
					if !side.other.Matches(at) {
						want = append(want, at.Unix()*side.sign)
					}
				}
			}
			for at, inA := range Fires(a, b, from) {
				if !at.Before(until) {
					break
				}
				got = append(got, map[bool]int64{true: at.Unix(), false: -at.Unix()}[inA])
			}
			slices.Sort(want)
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("%s and %s: got %d differences, want %d", a, b, len(got), len(want))
			}
		}
	}
}

func TestShapeTellsWhereTheClockChanges(t *testing.T) {
	e, start := cronexpr.MustParse("CRON_TZ=America/New_York 0 * * * *"), time.Date(2027, 3, 14, 0, 0, 0, 0, time.UTC)
	if during, after := shapeOf(e, start), shapeOf(e, start.Add(day)); during == after {
		t.Errorf("both are %+v", during)
	}
}

// The first difference is five billion fires away.
func ExampleFires() {
	a, b := cronexpr.MustParse("CRON_TZ=UTC * * * * * ? *"), cronexpr.MustParse("CRON_TZ=UTC * * * * * ? 2020-2199")
	for at, inA := range Fires(a, b, from) {
		fmt.Println(at, inA)
		break
	}
	// Output: 2200-01-01 00:00:00 +0000 UTC true
}
