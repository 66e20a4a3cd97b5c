// Package lint finds what is valid in an expression but probably not meant, and
// words a named system's verdict on it.
package lint

import (
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Subject is a valid expression, and the dialect that it was read in.
type Subject struct {
	dialect.Text
	*dialect.System
	// Guessed is set if an H was resolved with a stand-in for its key.
	Guessed bool

	Now   time.Time  // in the zone that the expression works in
	Bound Expression // in its own zone, if it has one
	Walls Expression // in UTC, where instants are wall times
}

// An Expression is the root package's.
type Expression interface {
	Next(time.Time) time.Time
	Prev(time.Time) time.Time
	CanFire() bool
	IsCadence() bool
	Location() *time.Location
}

// All returns the findings, in the order of the text.
func All(s *Subject) []syntax.Note {
	c := checker{Subject: s}
	c.verdict()
	c.spareComma()
	c.wildcards()
	c.steps()
	c.bothDays()
	c.weekdayNumbers()
	c.unixWeekdays()
	c.debianAndKubernetes()
	c.loneL()
	if c.fires() {
		c.shortMonths()
		c.clockChanges()
	}
	syntax.SortNotes(c.findings)
	return c.findings
}

type checker struct {
	*Subject
	findings []syntax.Note
}

// report blames a whole field.
func (c *checker) report(code string, f syntax.Field, reason, hint string) {
	c.findings = append(c.findings, syntax.NewNote(code, f, c.SpanOf(f), reason, hint))
}

func (c *checker) reportItem(code string, it *syntax.Item, reason, hint string) {
	c.findings = append(c.findings, syntax.NewNote(code, it.Field, it.Span, reason, hint))
}

func (c *checker) hasFinding(f syntax.Field) bool {
	return slices.ContainsFunc(c.findings, func(n syntax.Note) bool { return n.Field == f })
}

func (c *checker) wrote(f syntax.Field, s syntax.Spelling) bool { return c.Spelling(f)&s != 0 }

// isGuess reports whether the values of a field came from a stand-in hash key.
func (c *checker) isGuess(f syntax.Field) bool {
	return c.Guessed && slices.ContainsFunc(c.ItemsOf(f), func(it syntax.Item) bool {
		return it.Form == syntax.Hashed || it.Form == syntax.HashedRange
	})
}
