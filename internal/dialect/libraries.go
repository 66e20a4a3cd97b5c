package dialect

import (
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file holds the quirks of robfig/cron, gorhill/cronexpr and BusyBox.

// robfig/cron's.

var oddPrefix = Quirk{
	Outcome: Refused, Field: syntax.NoField, AtZone: true, Name: "this spelling of a zone prefix",
	In: func(t *Text) bool { return !t.Zone.IsEmpty() && hasOddPrefix(&t.Source) },
}

// hasOddPrefix reports whether the zone prefix is other than robfig/cron wants it:
// first in the text, in the tz database's letter case, and ended by a plain space.
func hasOddPrefix(src *syntax.Source) bool {
	name, _, _ := syntax.CutZone(src.At(src.Zone))
	exact := zone.Load(name).String() + " "
	return !strings.HasPrefix(src.Text, "CRON_TZ="+exact) && !strings.HasPrefix(src.Text, "TZ="+exact)
}

// gorhill/cronexpr's.

const gorhillLastYear = 2099

func (t *Text) hasItem(f syntax.Field, is func(syntax.Item) bool) bool {
	return slices.ContainsFunc(t.ItemsOf(f), is)
}

var noMidnight = Quirk{
	Outcome: Refused, Field: syntax.NoField, Name: "@midnight",
	In: func(t *Text) bool { return strings.EqualFold(t.At(t.Body), "@midnight") },
}

var lateYear = Quirk{
	Outcome: Refused, Field: syntax.Year, Name: "a year after 2099", Advice: "end the years by 2099, or write *",
	In: func(t *Text) bool {
		return t.Sets.Years.Members() != nil &&
			t.hasItem(syntax.Year, func(it syntax.Item) bool { return max(it.First.Value, it.Last.Value) > gorhillLastYear })
	},
}

// longStep is a step above the field's highest value, or above 59 in years. It is
// refused even after a *, whose other neighbours are not looked at.
func longStep(f syntax.Field) Quirk {
	return Quirk{
		Outcome: Refused, Field: f, At: Stepped, Name: "a step this large, or of three digits",
		In: func(t *Text) bool {
			return t.hasItem(f, func(it syntax.Item) bool {
				return it.First.Kind != syntax.Absent && (int(it.Step.Value) > min(f.Max(), 59) || len(t.At(it.Step.Span)) > 2)
			})
		},
	}
}

var paddedMonth = Quirk{
	Outcome: Bug, Field: syntax.Month, At: ZeroPadded, Name: "a month with a leading zero",
	Effect: "it takes that for month 0 and can return times in the past, which Nomad's fork has mended",
	In: func(t *Text) bool {
		return t.hasItem(syntax.Month, func(it syntax.Item) bool { return isPadded(t.At(it.First.Span)) || isPadded(t.At(it.Last.Span)) })
	},
}

var sundayToSunday = Quirk{
	Outcome: Bug, Field: syntax.Weekday, At: Ranged, Name: "a range from Sunday to Sunday",
	Effect: "Nomad's fork reads it as the whole week",
	In: func(t *Text) bool {
		return !t.Sets.HasAllWeekdays() &&
			t.hasItem(syntax.Weekday, func(it syntax.Item) bool {
				return it.Form == syntax.Range && it.First.Value%7 == 0 && it.Last.Value%7 == 0
			})
	},
}

// BusyBox's.

var macroCrashes = Quirk{
	Outcome: Caveat, Field: syntax.NoField, Name: "macros",
	Effect: "Debian's build of 1.35 crashes on one",
	In:     func(t *Text) bool { return t.Items == nil },
}
