package lint

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/hint"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file checks what * and steps select.

func (c *checker) wildcards() {
	s := &c.Sets
	// Whoever writes */1 in a larger field means once for each of its values. But
	// generators write 1/1 in the day of month for a plain *.
	meansOnce := func(it syntax.Item) bool {
		return it.HasStep() && (it.Field == syntax.Hour || it.Field > syntax.Hour && it.HasStar())
	}
	restricted := s.Hours != syntax.AllHours || !s.HasAllDates() || !s.HasAllWeekdays() || slices.ContainsFunc(c.Items, meansOnce)
	whole := "0" + c.Grammar.Notation.RangeMark + "59"
	for _, unit := range []syntax.Field{syntax.Minute, syntax.Second} {
		// Under seconds such as */10, every minute is surely meant.
		inCadence := unit == syntax.Minute && c.wrote(syntax.Second, syntax.Stepped) && bits.OnesCount64(s.Seconds) > 1
		if restricted && c.wrote(unit, syntax.Wild) && !inCadence && !c.hasFinding(unit) {
			c.report("wildcard", unit, fmt.Sprintf("* fires every %s of the chosen time, not once", unit),
				fmt.Sprintf("write 0 to fire once, or %s if every %s is meant", whole, unit))
		}
		restricted = restricted || s.Minutes != syntax.AllSixty || c.wrote(syntax.Minute, syntax.Stepped)
	}
}

func (c *checker) steps() {
	for _, it := range c.Items {
		f, step := it.Field, int(it.Step.Value)
		if !it.HasStep() || f == syntax.Year || it.Form == syntax.FromEnd {
			continue
		}
		evenInterval := hint.EvenInterval(c.Intervals, f, step)
		switch list := c.ItemsOf(f); {
		case it == list[0] && c.demandsBothDays(f):
		case step > f.Size():
			c.reportItem("uneven-step", &it,
				fmt.Sprintf("the step is larger than the field's %d values, so it selects only the first", f.Size()), evenInterval)
		case f.Size()%step == 0 || !goesRound(&it):
		case len(list) > 1:
			alone := c.Compile(c.Rules, []syntax.Item{it})
			c.reportItem("uneven-step", &it, "the step belongs to this item alone, which selects "+english.Field(&alone, f),
				hint.EvenInterval(dialect.NoIntervals, f, step))
		default:
			larger := [...]string{"minute", "hour", "day", "month", "year", "week"}[f]
			c.reportItem("uneven-step", &it, fmt.Sprintf("the count starts again every %s, so the gaps are not all %d", larger, step), evenInterval)
		}
	}
}

// goesRound reports whether an item's steps look meant to go on past the end of
// the field. A range says where they end, unless it is the whole field or only
// shifts them, as 1-59/7 does.
func goesRound(it *syntax.Item) bool {
	if it.Last.Kind == syntax.Absent {
		return true
	}
	f, first, last := it.Field, int(it.First.Value), int(it.Last.Value)
	return last-first+1 >= f.Size() || f < syntax.Day && first < int(it.Step.Value) && last == f.Max()
}
