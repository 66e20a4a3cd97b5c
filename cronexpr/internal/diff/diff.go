// Package diff finds the fire times that two triggers do not share.
package diff

import (
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/operand"
	"github.com/cronexpr/cronexpr/runner"
)

// A Difference is a fire time of only one of two triggers.
type Difference struct {
	At  time.Time
	InA bool
}

// A Result is the first differences between two triggers.
type Result struct {
	Differences []Difference
	// ComparedUntil, if set, is where the comparison of every fire time ended.
	// Beyond it only a difference in their number is found.
	ComparedUntil time.Time
}

const (
	// maxShared is how many shared fire times are visited. It is enough to follow
	// a weekly trigger to the year 9999, and a daily one for a thousand years.
	maxShared = 500_000
	// countedSpan is how much further the numbers of fire times are compared.
	countedSpan = 200 * 366 * 24 * time.Hour
)

// Compare returns up to n differences after from. Both triggers must have a zone
// and instants of their own. Two plain expressions are compared for all time.
func Compare(a, b runner.Trigger, from time.Time, n int) Result {
	x, y := operand.PlainExpression(a), operand.PlainExpression(b)
	if x.IsZero() || y.IsZero() {
		return compareTriggers(a, b, from, n, maxShared)
	}
	var r Result
	for d := range betweenExpressions(x, y, from) {
		r.Differences = append(r.Differences, d)
		if len(r.Differences) == n {
			break
		}
	}
	return r
}

func compareTriggers(a, b runner.Trigger, at time.Time, n, visits int) (r Result) {
	for len(r.Differences) < n {
		if visits == 0 {
			if r.ComparedUntil.IsZero() {
				r.ComparedUntil = at
			}
			var found bool
			at, found = beforeCountsDiffer(a, b, at)
			if !found {
				break
			}
		}
		next, shared := nextOf(a, b, at)
		switch {
		case next.At.IsZero():
			return r
		case shared:
			visits = max(visits-1, 0)
		default:
			r.Differences = append(r.Differences, next)
		}
		at = next.At
	}
	return r
}

// nextOf returns the first fire time of a or b after t, and whether both have it.
func nextOf(a, b runner.Schedule, t time.Time) (next Difference, shared bool) {
	inA, inB := a.Next(t), b.Next(t)
	if inA.IsZero() || !inB.IsZero() && inB.Before(inA) {
		return Difference{inB, false}, false
	}
	return Difference{inA, true}, inA.Equal(inB)
}

// beforeCountsDiffer returns a time after from that is just before a difference.
// It halves a span in which a and b fire a different number of times.
func beforeCountsDiffer(a, b runner.Trigger, from time.Time) (at time.Time, found bool) {
	differ := func(span time.Duration) bool { return a.Count(from, from.Add(span)) != b.Count(from, from.Add(span)) }
	span := time.Second
	for ; !differ(span); span *= 2 {
		if span > countedSpan {
			return from, false
		}
	}
	for span > 1 {
		half := span / 2
		if differ(half) {
			span = half
		} else {
			from, span = from.Add(half), span-half
		}
	}
	return from, true
}
