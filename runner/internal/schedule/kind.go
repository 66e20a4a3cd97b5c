// Package schedule holds the kinds of trigger, a file for each, and their text.
// Package runner puts them behind its type Trigger.
//
// Start with Kind, which is all that a new kind must implement. Some kinds stand
// alone (cron, rate, delay, once, calendar, rule, off), and others wrap kinds
// (union, bounded, daysOff). Parse reads the text of them all.
//
// The simple kinds find their own fire times. Rules and days off, and Count and
// Gaps, work on the common form in package strand, which every kind can give.
// Packages rrule and dayoff hold the grammar and meaning of those two, and scan
// cuts the text into words for them and for Parse.
package schedule

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A Kind is an immutable set of fire times. Its constructor checks it once, and
// returns an invalid in its place if it is not usable, so no method checks again.
//
// Every Kind can be compared with ==, unless it holds a Schedule of the user's.
// Those that hold a list are therefore pointers.
type Kind interface {
	// Next and Prev return the nearest fire time strictly after or before t, or
	// the zero time. A Kind with no zone of its own works in that of t.
	Next(t time.Time) time.Time
	Prev(t time.Time) time.Time

	Traits() Traits
	String() string   // the stored text, if storable says so
	describe() string // in English

	// same reports whether other is of this kind, with the same fire times.
	same(other Kind) bool
	// storable reports an error unless Parse can read String back.
	storable() error

	// strands returns the fire times in the form that Count, Gaps and days off work
	// on. at gives the zone, or the start, to a Kind that has none of its own.
	strands(at time.Time) strand.Set
}

// Traits are what a scheduler must know of a Kind besides its fire times.
type Traits struct {
	Monotonic bool // it has no instants of its own: it counts from when a job starts or ends
	Cadence   bool // it keeps a rhythm of an hour or less, rather than naming times of day
	Floating  bool // its fire times depend on the zone that it is asked in
	UserCode  bool // it calls a Schedule of the user's, which may block or panic

	Zone *time.Location // the zone that it names, if all of it names the same one
}

// Equal reports whether a and b are one trigger, however they are spelled and in
// whatever order a union lists its parts.
func Equal(a, b Kind) bool {
	covers := func(these, those []Kind) bool {
		return !slices.ContainsFunc(those, func(part Kind) bool { return !IsOff(part) && !slices.ContainsFunc(these, part.same) })
	}
	if a.same(b) {
		return true
	}
	these, those := Parts(a), Parts(b)
	return covers(these, those) && covers(those, these)
}

// Describe says in English when k fires.
func Describe(k Kind) string {
	if Validate(k) != nil {
		return "Never"
	}
	var texts []string
	for _, part := range Parts(k) {
		if !IsOff(part) {
			texts = append(texts, part.describe())
		}
	}
	return cmp.Or(strings.Join(texts, ". "), "Never")
}

// Marshal returns text that Parse reads back as k.
func Marshal(k Kind) (string, error) {
	if err := cmp.Or(Validate(k), k.storable()); err != nil {
		return "", err
	}
	text := k.String()
	if _, err := Parse(cronexpr.Parser{}, text); err != nil {
		return "", fmt.Errorf("the trigger's text could not be read back: %w", err)
	}
	return text, nil
}

const forever = time.Duration(math.MaxInt64)

// endOfTime is where fire times stop, as they do for an expression.
var endOfTime = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier returns the earlier of two times. It takes the zero time for never.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || Reached(b, a) {
		return b
	}
	return a
}

// Reached reports whether there is a fire time, and it is not after t.
func Reached(fire, t time.Time) bool { return !fire.IsZero() && !fire.After(t) }
