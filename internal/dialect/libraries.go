package dialect

import (
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file holds the quirks of robfig/cron and gorhill/cronexpr.

// robfig/cron's.

var oddPrefix = Quirk{
	Outcome: Refused, Field: syntax.NoField, AtZone: true, Name: "this spelling of a zone prefix",
	In: func(t *Text) bool { return !t.Zone.IsEmpty() && hasOddPrefix(&t.Source) },
}

// hasOddPrefix reports whether the zone prefix is other than robfig/cron wants it:
// first in the text, in the tz database's letter case, and ended by a plain space.
func hasOddPrefix(src *syntax.Source) bool {
	name, _, _ := syntax.CutZone(src.At(src.Zone))
	if name != "" {
		name = zone.Load(name).String()
	}
	return !strings.HasPrefix(src.Text, "CRON_TZ="+name+" ") && !strings.HasPrefix(src.Text, "TZ="+name+" ")
}

// gorhill/cronexpr's.

func (t *Text) hasItem(f syntax.Field, is func(syntax.Item) bool) bool {
	return slices.ContainsFunc(t.ItemsOf(f), is)
}

var noMidnight = Quirk{
	Outcome: Refused, Field: syntax.NoField, Name: "@midnight",
	In: func(t *Text) bool { return strings.EqualFold(t.At(t.Body), "@midnight") },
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
				return it.Form == syntax.Range && t.sundayAsZero(it.First).Value == 0 && t.sundayAsZero(it.Last).Value == 0
			})
	},
}
