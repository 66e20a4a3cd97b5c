// Package dialect holds all that is known of each system that runs cron texts:
// its grammar, its verdict on a text, its intervals and its zones. Table has a row
// for each. Other packages do not ask which dialect they have in hand: they ask
// its row for a fact.
package dialect

import (
	"cmp"
	"slices"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// Rules is one system's row.
type Rules struct {
	Name string

	// How the parser reads its text.
	Grammar          *Grammar
	First, Last      syntax.Field
	OptionalFirst    bool // if both are optional, a text with the first has the last too
	OptionalLast     bool
	Wrapped          bool // the fields may stand in cron(...), and the system demands it
	Sunday           int  // Sunday's lowest number; the highest weekday is always 7
	StepsToSeven     bool // a/n runs on past Saturday to 7, Sunday
	MondayFirst      bool // */n starts on Monday, SUN is 7, and a range from 7 starts at 0
	DayZero          bool // days of the month count from 0, and a day field that selects every value is *
	QuestionIsStar   bool // in any field and any item
	Skips            Marks
	KeepsSpacedLists bool // "1, 2" stays a list, as people mean it, wherever that leaves enough fields
	BothDays         DayRule
	BothIf           syntax.Spelling // under Either, both must match if a day field is spelled so

	// What the system does with an item. It reads all others as we do.
	Refuses      []Pattern
	Misreads     []Misreading
	Undocumented []Pattern
	Caveats      []Warning

	// What it does with a text as a whole.
	Blanks       string // what may stand between fields
	Padding      string // and around them
	MacroPadding string // and around a macro
	SkipsJunk    bool   // it ignores a strange character after a value, and what follows
	StarEndsList bool   // after a * it checks only the steps of well-formed items, except in the day fields
	Macros       MacroRule
	Event        string   // a text that it takes and that has no fire times
	Intervals    Interval // its way to say "every 90 minutes"
	OwnEvery     bool     // a trigger reads @every as it does: rounded, and waiting a period before it first fires
	Quirks       []Quirk
	Clock        Clock

	// How it takes a zone.
	WithZone    func(name, text string) string // puts one in the text; nil if it has no place there
	ZoneSetting string                         // where it takes one beside the text
	ZoneNames   ZoneNames
	EmptyZone   string // the zone that a prefix with no name stands for, if any

	// For messages and Format.
	Program         string // the system, if Name is not that
	Twin            uint8  // the row whose texts people take for this one's
	IntervalSetting string // where it takes an interval, other than in the text
	UnixHabits      bool   // its texts look like Unix's, so people write Unix's weekday numbers
	WeekdayNumbers  bool   // Format writes numbers for weekdays, not names
}

// Marks is a set of the punctuation that a system passes over.
type Marks uint8

const (
	EmptyItems Marks = 1 << iota // the spare commas in 1,,2 and 15,
	PlusSigns                    // +5
)

// A DayRule says what it means to restrict both day fields.
type DayRule uint8

const (
	Refuse DayRule = iota // and one of them is written as ?
	Both                  // both must match, which people who know Unix's cron do not expect
	Either                // one is enough
	Narrow                // both must match, as the text itself suggests: "Fri *-*-13"
)

// A MacroRule says how a system takes @daily and its like.
type MacroRule uint8

const (
	NoMacros MacroRule = iota
	AnyCase
	LowerCase
)

// A Clock says what a system does with a run at a time that the clock skips or
// repeats.
type Clock struct {
	Skipped, Repeated Handling // empty if not known
	Starred           *Clock   // for a minute or hour that starts with *, if that differs
	OnlyUTC           bool
}

// A Handling completes a sentence that starts with a system's name.
type Handling string

const (
	Loses      Handling = "loses the run"
	AfterGap   Handling = "runs it right after the gap"
	FirstPass  Handling = "runs it on the first pass only"
	SecondPass Handling = "runs it on the second pass only"
	BothPasses Handling = "runs it on both passes"
)

// SystemName names the real scheduler.
func (r *Rules) SystemName() string { return cmp.Or(r.Program, r.Name) }

// Supports reports whether the system has cron items with these traits, and
// reads them as we do.
func (r *Rules) Supports(t Trait) bool {
	matches := func(p Pattern) bool { return p.fits(t) }
	return t&r.Grammar.lacks == 0 && !slices.ContainsFunc(r.Refuses, matches) && !slices.ContainsFunc(r.Undocumented, matches) &&
		!slices.ContainsFunc(r.Misreads, func(m Misreading) bool { return m.fits(t) })
}

// IfSupports returns a part of a hint if the system has a trait, and else "".
func (r *Rules) IfSupports(t Trait, text string) string {
	if r.Supports(t) {
		return text
	}
	return ""
}

// LastDayText returns how the system writes the last day of the month, alone or in
// a list of days, or "" if it cannot.
func (r *Rules) LastDayText(inList bool) string {
	return cmp.Or(r.Grammar.lastDay, r.IfSupports(LastDay|Listed.when(inList), "L"))
}

// Most returns the highest number of fields.
func (r *Rules) Most() int { return int(r.Last-r.First) + 1 }

// Fewest returns the lowest number of fields.
func (r *Rules) Fewest() int {
	count := r.Most()
	if r.OptionalFirst {
		count--
	}
	if r.OptionalLast {
		count--
	}
	return count
}

// Takes reports whether a text may have so many fields.
func (r *Rules) Takes(count int) bool { return r.Fewest() <= count && count <= r.Most() }

// FirstOf returns the field that a text of so many fields starts with.
func (r *Rules) FirstOf(count int) syntax.Field {
	if r.OptionalFirst && count < r.Most() {
		return r.First + 1
	}
	return r.First
}

// EndsInYear reports whether the system takes a text of so many fields, and reads
// the last as the year.
func (r *Rules) EndsInYear(count int) bool {
	return r.Takes(count) && r.FirstOf(count)+syntax.Field(count-1) == syntax.Year
}

// Numbers returns the lowest and highest number that a field takes.
func (r *Rules) Numbers(f syntax.Field) (low, high int) {
	if f == syntax.Weekday {
		return r.Sunday, 7
	}
	return f.Min(), f.Max()
}

// Ends returns the numbers that the system gives to the two ends of a range.
func (r *Rules) Ends(it *syntax.Item) (first, last int) {
	number := func(t syntax.Token) int {
		if t.Kind == syntax.WeekdayName {
			return int(t.Value) + r.Sunday
		}
		return int(t.Value)
	}
	first, last = number(it.First), number(it.Last)
	if it.Field == syntax.Weekday && r.MondayFirst {
		first %= 7
		if it.Last.Kind == syntax.WeekdayName {
			last = cmp.Or(last, 7)
		}
	}
	return first, last
}

// MeansEither reports whether one of the day fields is enough for a match,
// given how the two were written.
func (r *Rules) MeansEither(day, weekday syntax.Spelling) bool {
	return r.BothDays == Either && (day|weekday)&r.BothIf == 0
}
