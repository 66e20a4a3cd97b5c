package audit

import (
	"cmp"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// No zone's offset has changed by more than this at once, from this year on.
const largestChange, largestChangeSince = 3 * time.Hour, 2012

// gap reports two runs that can be closer than MinGap, ever after the start.
func (j *Judge) gap(r *Result, e cronexpr.Expression) []find.Finding {
	if j.MinGap == 0 {
		return nil
	}
	start := j.Start(cmp.Or(e.Location(), time.UTC))
	shortest := r.Interval
	// The exact answer walks through centuries of clock changes. Times of day that no
	// change can bring close enough do not need it.
	if e.IsCadence() || closestTimes(e, start) < j.MinGap+largestChange || start.Year() < largestChangeSince {
		shortest = cmp.Or(shortest, j.shortestGap(e, start))
	}
	if shortest == 0 || shortest >= j.MinGap {
		return nil
	}
	f := j.tooClose(r.Schedule.Text, shortest)
	if j.shortestGap(e.In(time.UTC), start) >= j.MinGap {
		f.Hint = "a clock change brings them that close: keep clear of its hours, or use UTC"
	}
	return []find.Finding{r.Schedule.Locate(f)}
}

func (j *Judge) tooClose(text string, gap time.Duration) cronexpr.Finding {
	return cronexpr.Finding{
		Code: "min-gap", Excerpt: syntax.Excerpt(text), Hint: "run it less often",
		Reason: fmt.Sprintf("two runs can be %s apart, and the least allowed is %s", Duration(gap), Duration(j.MinGap)),
	}
}

// closestTimes returns the least distance between two of e's times of day, around the clock.
func closestTimes(e cronexpr.Expression, start time.Time) time.Duration {
	const day = 24 * time.Hour
	e = e.In(time.UTC)
	midnight := e.Next(start).Truncate(day)
	within, _ := e.Gaps(midnight.Add(-1), midnight.Add(day-1))
	overnight := day - e.Prev(midnight.Add(day)).Sub(e.Next(midnight.Add(-1)))
	return min(cmp.Or(within, day), overnight)
}

// shortestGap remembers its answers, since most cadences are the same few.
func (j *Judge) shortestGap(e cronexpr.Expression, start time.Time) time.Duration {
	key := e.String()
	if _, ok := j.gaps[key]; !ok {
		if j.gaps == nil || len(j.gaps) == maxRemembered {
			j.gaps = map[string]time.Duration{}
		}
		j.gaps[key], _ = e.Gaps(start, time.Time{})
	}
	return j.gaps[key]
}

// Duration writes d as 1d2h30m, leaving out what is zero.
func Duration(d time.Duration) string {
	text := ""
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		if d >= unit {
			text, d = fmt.Sprintf("%s%d%c", text, d/unit, "dhms"[i]), d%unit
		}
	}
	return cmp.Or(text, d.String())
}
