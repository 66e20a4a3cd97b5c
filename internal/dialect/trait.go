package dialect

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Trait is a set of facts about how an item is written. They are the facts on
// which systems disagree.
type Trait uint64

const (
	Star         Trait = 1 << iota // * without a step
	Question                       // ?
	Hash                           // H
	Ranged                         // a-b
	Reversed                       // a-b with a after b
	Stepped                        // any /n
	Skipping                       // /n with n above 1
	BareStep                       // /n after nothing
	StarStep                       // */n
	OpenStep                       // a/n
	FullStep                       // n is at least the number of the field's values
	StepAboveMax                   // n is above the field's highest number
	LongStep                       // n is above 59 or has over two digits, and is no year up to 2099
	After2099                      // a or b is such a year
	Seven                          // the number 7
	EndsOnSeven                    // it is b, or a in an item with no b
	ZeroPadded                     // 05
	PaddedN                        // the 03 of FRI#03 or L-03
	ThreeDigits                    // 015
	NamedFirst                     // a is a name
	Mixed                          // a range with one name and one number
	LongName                       // a name of more than three letters
	LongFirst                      // a is one
	PartName                       // one that is not whole either: THUR
	LastDay                        // L or L-n
	Workday                        // nW, LW or L-nW
	Offset                         // the -n after L
	ZeroOffset                     // -0
	LoneL                          // L as a weekday
	NthWeekday                     // d#k or dL
	Sharp                          // d#k
	AfterSharp                     // an earlier item is d#k
	Lower                          // l or w in lower case
	Listed                         // the field has other items
	Later                          // one comes before it
	Spaced                         // after a comma and a space
)

// formTraits holds what follows from an item's form alone.
var formTraits = map[syntax.Form]Trait{
	syntax.Any: Question, syntax.Hashed: Hash, syntax.HashedRange: Hash, syntax.Range: Ranged,
	syntax.LastDay: LastDay, syntax.Workday: Workday, syntax.LastWorkday: Workday,
	syntax.Saturday: LoneL, syntax.LastWeekday: NthWeekday, syntax.NthWeekday: NthWeekday | Sharp,
}

func (t Trait) when(is bool) Trait {
	if is {
		return t
	}
	return 0
}

// Traits returns the traits of each item of a field.
func (r *Rules) Traits(src *syntax.Source, f syntax.Field) []Trait {
	items := src.ItemsOf(f)
	traits := make([]Trait, len(items))
	place := Listed.when(len(items) > 1)
	for i := range items {
		it := &items[i]
		before, _ := utf8.DecodeLastRuneInString(src.Text[:it.Start])
		first, last := r.Ends(it)
		hasOffset := f == syntax.Day && it.N.Kind == syntax.Number
		letters := src.Text[max(it.Start, it.First.End, it.Last.End):it.End]
		traits[i] = place | formTraits[it.Form] | r.stepTraits(src, it) | valueTraits(src, it) |
			Question.when(it.HasStar() && syntax.Fold(firstRune(src.At(it.Span))) == '?') | Reversed.when(it.Form == syntax.Range && first > last) |
			Offset.when(hasOffset) | ZeroOffset.when(hasOffset && it.N.Value == 0) |
			Lower.when(strings.ContainsAny(letters, "lw")) | Spaced.when(i > 0 && unicode.IsSpace(before))
		place |= Later | AfterSharp.when(it.Form == syntax.NthWeekday)
	}
	return traits
}

func firstRune(text string) rune {
	first, _ := utf8.DecodeRuneInString(text)
	return first
}

func isPadded(number string) bool { return len(number) > 1 && number[0] == '0' }

func (r *Rules) stepTraits(src *syntax.Source, it *syntax.Item) Trait {
	if !it.HasStep() {
		return Star.when(it.HasStar())
	}
	step := int(it.Step.Value)
	_, high := r.Numbers(it.Field)
	digits := len(src.At(it.Step.Span))
	isYear := digits == 4 && syntax.MinYear <= step && step <= 2099
	return Stepped | LongStep.when((step > 59 || digits > 2) && !isYear) |
		Skipping.when(step > 1) | FullStep.when(step >= it.Field.Size()) | StepAboveMax.when(step > high) |
		BareStep.when(it.Form == syntax.Every && !it.HasStar()) | StarStep.when(it.HasStar()) | OpenStep.when(it.Form == syntax.Value)
}

func valueTraits(src *syntax.Source, it *syntax.Item) (traits Trait) {
	for i, t := range [...]syntax.Token{it.First, it.Last, it.N} {
		var whole string
		text := src.At(t.Span)
		switch t.Kind {
		case syntax.Number:
			traits |= Seven.when(t.Value == 7 && i < 2) | ThreeDigits.when(len(text) > 2) | After2099.when(t.Value > 2099) |
				EndsOnSeven.when(t.Value == 7 && (i == 1 || i == 0 && it.Form != syntax.Range)) |
				(ZeroPadded | PaddedN.when(i == 2)).when(isPadded(text))
			continue
		case syntax.MonthName:
			whole = time.Month(t.Value).String()
		case syntax.WeekdayName:
			whole = time.Weekday(t.Value).String()
		default:
			continue
		}
		traits |= NamedFirst.when(i == 0)
		if len(text) > 3 {
			traits |= LongName | LongFirst.when(i == 0) | PartName.when(len(text) < len(whole))
		}
	}
	return traits | Mixed.when(it.Form == syntax.Range && it.First.Kind != it.Last.Kind)
}
