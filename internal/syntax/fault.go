package syntax

import (
	"cmp"
	"slices"
)

// This file holds the two ways to say what is wrong with a text. The parser
// records a Fault, which costs no words. All else makes a Note.

// A Note says what is wrong, or doubtful, at a place in a text. The root package
// hands it out as a SyntaxError or a Finding.
type Note struct {
	Code   string
	Field  Field
	At     Span
	Reason string
	Hint   string
	// Feature names what the text has that a system objects to, such as "a
	// reversed range". Only a system's verdict sets it.
	Feature string
}

// NewNote returns a Note on a part of a text.
func NewNote(code string, f Field, at Span, reason, hint string) Note {
	return Note{Code: code, Field: f, At: at, Reason: reason, Hint: hint}
}

// SortNotes puts notes in the order of the text.
func SortNotes(notes []Note) {
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Compare(a.At.Start, b.At.Start) })
}

// A Fault is a reason to refuse a text, not yet put into words.
type Fault struct {
	Kind  FaultKind
	Field Field
	At    Token // its Kind is Absent where the place is not one token

	// How the two dialects read an AmbiguousWeekday. Empty if one cannot.
	Quartz, Spring WeekdaySet
}

type FaultKind uint8

const (
	TooLong FaultKind = iota
	UnknownDialect
	EmptyZone
	UnknownZone
	ForeignWrapper // cron(...) under another dialect
	UnclosedWrapper
	UnknownMacro
	WrongFieldCount
	Unexpected
	OutOfRange
	BadStep
	BackwardYears
	BadLastOffset
	BadNth
	HashedYear
	NeedsHashKey
	BadHashRange
	HashedLateDay
	StrayComma
	SwallowedField // by a comma before a lone *
	BothDays
	AmbiguousWeekday
	BackwardRange // the rest are systemd's
	LoneStep
	Fraction
	TooFarFromEnd
)
