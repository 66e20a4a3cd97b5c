// Package render chooses a text for some sets: the stored text form, or one that a
// system reads rightly.
package render

import (
	"strings"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/notation"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// Stored returns text that detection reads back as s, in the shape nearest to
// that of the dialect which s was read in.
func Stored(s *syntax.Sets, read *dialect.Rules) string {
	shape := &dialect.Table[Shape(s, read)]
	texts := shape.Fields(s)
	if s.RestrictsBothDays() && shape.BothDays == dialect.Refuse {
		mark := "&"
		if s.EitherDay {
			mark = "|"
		}
		texts = append(texts[:syntax.Weekday], mark+texts[syntax.Weekday], notation.CronField(s, syntax.Year))
	}
	return strings.Join(texts, " ")
}

// Shape returns the row that detection finds for the text form of s.
func Shape(s *syntax.Sets, read *dialect.Rules) uint8 {
	switch {
	case s.EitherDay && s.Seconds == 1 && s.Years.IsEvery():
		return dialect.Unix
	case s.EitherDay, !s.Years.IsEvery(), read.BothDays == dialect.Refuse && !s.RestrictsBothDays():
		return dialect.Quartz
	case s.RestrictsBothDays(), read.FirstOf(read.Fewest()) == syntax.Second, s.Seconds != 1:
		return dialect.Spring
	}
	return dialect.Unix
}
