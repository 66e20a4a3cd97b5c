// Package hint puts the parser's faults into words. A hint is for whoever wrote
// the text: it names no Go identifier and no flag, and offers only what the
// dialect's system has.
package hint

import (
	"fmt"
	"strings"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A Failure is a text that was refused.
type Failure struct {
	syntax.Source
	Rules  *dialect.Rules // of the dialect that was named or detected, and else of detection; never nil
	Faults []syntax.Fault
	// Parses reports whether another text is valid in a row of the dialect table.
	Parses func(row uint8, text string) bool
	// Convert reads a text by detection and writes it in the named dialect. It
	// returns the detected dialect's name and the new text, each if there is one.
	Convert func(text string) (from, converted string)
}

// A Wording returns a note for each fault, or one for a slip behind them all. The
// parser picks the one that fits what it was reading.
type Wording func(Failure) []syntax.Note

// Frame is the Wording for what is not a field: the length, the zone, cron(...)
// or a macro.
func Frame(f Failure) []syntax.Note {
	e := explainer{Failure: f}
	return e.each(e.explain)
}

// Fields is the Wording for cron's fields.
func Fields(f Failure) []syntax.Note {
	e := explainer{f, f.Fields()}
	return e.causeOrEach(e.explain)
}

type explainer struct {
	Failure
	fields [][]syntax.Token
}

func (e *explainer) causeOrEach(word func(syntax.Fault) syntax.Note) []syntax.Note {
	if cause, ok := e.commonCause(); ok {
		return []syntax.Note{cause}
	}
	return e.each(word)
}

func (e *explainer) each(word func(syntax.Fault) syntax.Note) []syntax.Note {
	notes := make([]syntax.Note, len(e.Faults))
	for i, fault := range e.Faults {
		notes[i] = word(fault)
	}
	syntax.SortNotes(notes)
	return notes
}

const strayCommaHint = "remove the comma if a new field follows, or else the space"

// fixedWords holds the faults that are always worded alike.
var fixedWords = map[syntax.FaultKind]struct{ code, reason, hint string }{
	syntax.UnknownDialect: {"wrong-dialect", "unknown dialect", "name one of the dialects, or none"},
	syntax.EmptyZone:      {"unknown-zone", "the time zone is empty", "write it right after the =, as in CRON_TZ=Europe/Paris"},
	syntax.ForeignWrapper: {"wrong-dialect", "cron(...) is EventBridge's form, but another dialect is named", "name the EventBridge dialect, or none"},
	syntax.BackwardYears:  {"bad-item", "a range of years cannot run backward", "put the earlier year first"},
	syntax.BadLastOffset:  {"bad-item", "L- takes a number from 0 to 30", "L-3 is three days before the last day of the month"},
	syntax.BadNth:         {"bad-item", "# takes a number from 1 to 5", "FRI#3 is the third Friday of the month, and FRIL the last"},
	syntax.HashedYear:     {"bad-item", "H cannot choose a year", "write the years, or * for every year"},
	syntax.NeedsHashKey:   {"needs-hash-key", "H needs a hash key", "give something stable as the key, such as the job's name"},
	syntax.BadHashRange:   {"bad-item", "H( takes a range with two ends, and then a )", "write it as in H(0-29)"},
	syntax.HashedLateDay:  {"bad-item", "H chooses among days 1 to 28, which every month has", "write a range within 1-28, lower day first"},
	syntax.StrayComma:     {"stray-comma", "a stray comma, or a list spaced only in part", strayCommaHint},
	syntax.SwallowedField: {"stray-comma", "a stray comma, which makes one field of two", strayCommaHint},
	syntax.BackwardRange:  {"bad-item", "a range must run forward, and the week runs from Monday to Sunday", "write one value, or split it in two, as in 22..23,0..2 or Fri..Sun,Mon"},
	syntax.LoneStep:       {"large-step", "a step with no end must reach a second value", "leave it out; for a longer interval, use OnUnitActiveSec="},
	syntax.Fraction:       {"bad-item", "a fraction of a second cannot be a fire time here", "write whole seconds"},
	syntax.TooFarFromEnd:  {"out-of-range", "not in the range 1 to 28", "~1 is the last day of the month"},
}

// neededTraits holds what a system must have for a fixed hint to work there.
var neededTraits = map[syntax.FaultKind]dialect.Trait{
	syntax.BadLastOffset: dialect.LastDay | dialect.Offset,
	syntax.BadNth:        dialect.NthWeekday,
	syntax.BadHashRange:  dialect.Hash,
	syntax.HashedLateDay: dialect.Hash,
}

func (e *explainer) explain(fault syntax.Fault) syntax.Note {
	f, t := fault.Field, fault.At
	switch fault.Kind {
	case syntax.TooLong:
		return syntax.NewNote("too-long", f, t.Span, fmt.Sprintf("the expression has %d bytes, and the limit is %d", len(e.Text), syntax.MaxLength),
			"write long lists as ranges or steps")
	case syntax.UnknownZone:
		return UnknownZone(e.At(t.Span), t.Span)
	case syntax.UnclosedWrapper:
		return e.unclosedWrapper(t.Span)
	case syntax.UnknownMacro:
		return e.unknownMacro()
	case syntax.WrongFieldCount:
		return e.wrongFieldCount()
	case syntax.Unexpected:
		return e.unexpected(f, t)
	case syntax.OutOfRange:
		return e.outOfRange(f, t)
	case syntax.BadStep:
		return e.badStep(f, t)
	case syntax.BothDays:
		hint := "write ? in one of them"
		if e.Detected && !e.Rules.Wrapped {
			hint += "; to require both, write & before the weekdays in seven fields, or leave out the year"
		} else if e.Rules.First == syntax.Second { // as detection takes six fields to start
			hint += e.conversion()
		}
		return syntax.NewNote("both-days", f, t.Span, e.Rules.Name+" does not allow both a day of month and a weekday", hint)
	case syntax.AmbiguousWeekday:
		return e.ambiguousWeekday(fault)
	}
	words := fixedWords[fault.Kind]
	if needs := neededTraits[fault.Kind]; needs != 0 && !e.Detected && !e.Rules.Supports(needs) {
		words.hint = e.accepted(f)
	} else if fault.Kind == syntax.EmptyZone && !e.Detected {
		words.hint = "remove it"
	}
	return syntax.NewNote(words.code, f, t.Span, words.reason, words.hint)
}

// UnknownZone explains a name that could not be loaded.
func UnknownZone(name string, at syntax.Span) syntax.Note {
	note := syntax.NewNote("unknown-zone", syntax.NoField, at, "unknown time zone", "write an IANA name such as Europe/Paris or UTC")
	switch {
	case strings.ContainsAny(name, quotes):
		note.Code, note.Reason, note.Hint = "quotes", "quotes are not part of a zone name", "remove them"
	case !zone.HasDatabase():
		note.Code, note.Reason, note.Hint = "no-zone-database", "this machine has no time zone database", "install one"
	}
	return note
}
