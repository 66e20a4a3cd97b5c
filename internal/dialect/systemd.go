package dialect

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file holds systemd's quirks.

// It skips spaces after the weekdays and after the date, and nowhere else.
var strayCalendarSpace = Quirk{
	Outcome: Refused, Field: syntax.NoField, Name: "a spare space before the text, or after its time or zone",
	In: func(t *Text) bool {
		end := len(t.Text)
		if !t.Zone.IsEmpty() {
			if int(t.Zone.End) < end {
				return true
			}
			end = int(t.Zone.Start) - 1
		}
		return t.Body.Start > 0 || int(t.Body.End) < end && (t.Items == nil || len(t.ItemsOf(syntax.Hour)) > 0)
	},
}

var zoneSpelling = Quirk{
	Outcome: Refused, Field: syntax.NoField, AtZone: true, Name: "a zone not spelled as in the tz database",
	In: func(t *Text) bool {
		name := t.At(t.Zone)
		return name != "" && !strings.EqualFold(name, "UTC") && (name == "Local" || zone.Load(name).String() != name)
	},
}

var longCalendarList = Quirk{
	Outcome: Refused, Field: syntax.NoField, Name: "a list of more than 241 items",
	In: func(t *Text) bool {
		for f := range syntax.FieldCount {
			if f != syntax.Weekday && len(t.ItemsOf(f)) > 241 {
				return true
			}
		}
		return false
	},
}

// It counts a step of seconds in microseconds, in 32 bits.
var longSecondsStep = Quirk{
	Outcome: Refused, Field: syntax.Second, At: FullStep, Name: "a step of more than 2,147 seconds",
	In: func(t *Text) bool {
		return slices.ContainsFunc(t.ItemsOf(syntax.Second), func(it syntax.Item) bool { return it.Step.Value > math.MaxInt32/1_000_000 })
	},
}

// It sorts the items after a ~, and lowers its limit of 28 by three for each.
var deepFromEnd = Quirk{
	Outcome: Refused, Field: syntax.Day, Name: "a list that reaches this far from the month's end", Advice: "use several OnCalendar= lines",
	In: func(t *Text) bool {
		var items [][3]uint16
		for _, it := range t.ItemsOf(syntax.Day) {
			if it.Form == syntax.FromEnd {
				first, last, step := it.First.Value, it.Last.Value, max(it.Step.Value, min(it.Last.Value, 1))
				if first == last {
					last, step = 0, 0
				}
				items = append(items, [3]uint16{first, last, step})
			}
		}
		slices.SortFunc(items, func(a, b [3]uint16) int { return slices.Compare(a[:], b[:]) })
		for i, it := range slices.Compact(items) {
			if int(max(it[0], it[1])) > 28-3*i {
				return true
			}
		}
		return false
	},
}

// overshoot is a bug of the search. An open step that runs past its field
// carries into the next. If that one carries too, the search resumes at the
// overshoot and not at the field's start.
func overshoot(f syntax.Field) Quirk {
	return Quirk{
		Outcome: Bug, Field: f, At: Stepped, Name: "a step with no end that does not divide its field",
		Effect: "it can lose the first run of a new " + [...]string{"hour", "day", "month", "year"}[f],
		In: func(t *Text) bool {
			s := &t.Sets
			days := uint64(s.Days.FromStart|s.Days.FromEnd) >> 1 // in a month of 31
			sets := [...]uint64{s.Seconds, s.Minutes, uint64(s.Hours), days, uint64(s.Months >> 1)}
			past := 0 // the least overshoot, plus one
			for _, it := range t.ItemsOf(f) {
				if step := int(it.Step.Value); it.HasStep() && it.Last.Kind == syntax.Absent {
					left := f.Max() + 1 - int(it.First.Value)
					if it.Form == syntax.FromEnd {
						left = int(it.First.Value)
					}
					over := (step-left%step)%step + 1
					past = min(over, cmp.Or(past, over))
				}
			}
			larger := sets[f+1]
			carries := larger>>((f+1).Size()-1) != 0 || f == syntax.Hour && larger>>27 != 0 // a month may end on the 28th
			return carries && larger&1 != 0 && sets[f]>>(f.Size()-1) == 0 && bits.TrailingZeros64(sets[f]) < past-1
		},
	}
}
