package dialect

import (
	"slices"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Pattern is a kind of item.
type Pattern struct {
	Name      string
	Advice    string // for when no text does better
	all, none Trait
	in        []syntax.Field // nil for every field

	evenAfterStar bool // of a refusal: Rules.StarEndsList does not hide it
}

func (p Pattern) fits(t Trait) bool { return t&p.all == p.all && t&p.none == 0 }

// Matches reports whether an item of a field, with these traits, is of p's kind.
func (p Pattern) Matches(f syntax.Field, t Trait) bool {
	return p.fits(t) && (p.in == nil || slices.Contains(p.in, f))
}

var (
	inDay     = []syntax.Field{syntax.Day}
	inWeekday = []syntax.Field{syntax.Weekday}
	notInYear = []syntax.Field{syntax.Second, syntax.Minute, syntax.Hour, syntax.Day, syntax.Month, syntax.Weekday}
)

// The patterns that several rows share.
var (
	question     = Pattern{Name: "?", all: Question}
	hash         = Pattern{Name: "H", all: Hash}
	spaced       = Pattern{Name: "a space after a comma", all: Spaced}
	reversed     = Pattern{Name: "a reversed range", all: Reversed}
	bareStep     = Pattern{Name: "a step with nothing before it", all: BareStep}
	openStep     = Pattern{Name: "a step after a single value", all: OpenStep}
	fullStep     = Pattern{Name: "a step as large as the field", all: FullStep}
	seven        = Pattern{Name: "weekday 7", all: Seven, in: inWeekday}
	longName     = Pattern{Name: "a name of more than three letters", all: LongName}
	partName     = Pattern{Name: "a name that is neither whole nor of three letters", all: PartName}
	lastDay      = Pattern{Name: "L (the last day of the month)", all: LastDay, Advice: "run on days 28-31, and have the job test whether tomorrow is the 1st"}
	zeroOffset   = Pattern{Name: "L-0", all: ZeroOffset}
	workday      = Pattern{Name: "W (the nearest weekday)", all: Workday}
	offsetW      = Pattern{Name: "L-nW", all: Workday | Offset}
	loneL        = Pattern{Name: "L alone as a weekday", all: LoneL}
	nthWeekday   = Pattern{Name: "# or L after a weekday", all: NthWeekday}
	listedL      = Pattern{Name: "L in a list of days", all: LastDay | Listed}
	listedW      = Pattern{Name: "W in a list of days", all: Workday | Listed}
	listedNth    = Pattern{Name: "# or L in a list of weekdays", all: NthWeekday | Listed}
	listedLoneL  = Pattern{Name: "L in a list of weekdays", all: LoneL | Listed}
	steppedNames = Pattern{Name: "a step after a name", all: NamedFirst | Stepped}
)

// A Misreading is a kind of item that a system takes, but reads its own way.
type Misreading struct {
	Pattern
	As Reading
}

// A Warning is a kind of item that is right as a rule, and what can go wrong.
type Warning struct {
	Pattern
	Effect string
}

// A Reading is a way to misread an item. It completes a sentence that starts with
// the system's name. misread.go applies it to the item.
type Reading string

const (
	SelectsNothing  Reading = "reads a reversed range as selecting nothing"
	EndsAtSharp     Reading = "ignores the # and the rest of the field"
	FirstNameOnly   Reading = "reads three letters of a name and ignores the rest of the item"
	IgnoresStep     Reading = "ignores a step after a name"
	SharpOnLowest   Reading = "applies the # to the lowest weekday of the list and drops the others"
	LowestValue     Reading = "reads a * later in a list as the field's first value"
	StartsEarly     Reading = "starts a reversed range one value early"
	LosesLowest     Reading = "loses the field's first value from a reversed range with a step"
	SevenIsZero     Reading = "reads weekday 7 as 0, and a reversed range as selecting nothing"
	PaddedIsSunday  Reading = "reads a weekday with a leading zero as Sunday"
	SevenFillsWeek  Reading = "has no weekday 7, and goes round the week in search of it"
	IgnoresOpenStep Reading = "ignores a step after a single value"
	OnlyDayZero     Reading = "counts days from 0, which is all that this step selects"
	StopsAtError    Reading = "logs an error there and ignores the rest of the field"
)
