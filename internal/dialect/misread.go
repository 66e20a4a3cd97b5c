package dialect

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file builds the system's own sets, by rewriting each item that it reads
// otherwise as one that we read that way.

// An edit is an item that the system reads its own way.
type edit struct {
	index int // among all the items
	Misreading
}

// misreadings objects only if the fire times differ, and only to the items that make
// them differ: in 22-2,* the range does no harm.
func (j *judge) misreadings() {
	if j.edits == nil {
		return
	}
	// SharpOnLowest looks at the other items of its field, so it goes last.
	if i := slices.IndexFunc(j.edits, func(e edit) bool { return e.As == SharpOnLowest }); i >= 0 {
		j.edits = slices.Concat(j.edits[:i], j.edits[i+1:], j.edits[i:i+1])
	}
	theirs := j.after(len(j.edits))
	blamed := j.blame(0, len(j.edits), j.Sets, theirs)
	if blamed == nil {
		for _, e := range j.edits {
			if e.As == StopsAtError || e.As == SevenFillsWeek {
				j.objectTo(e.index, Caveat, e.Pattern, "it logs an error for it")
			}
		}
		return
	}
	effect := j.describe(theirs)
	for _, e := range blamed {
		it := &j.Items[e.index]
		j.object(syntax.Note{Code: Misread, Field: it.Field, At: it.Span, Feature: e.Name,
			Reason: j.SystemName() + " " + string(e.As) + ", so it " + effect}, "")
	}
}

// blame returns those of the edits from low up to high that change the fire times,
// given the sets before and after them. Halving keeps a long list cheap: a field
// has few values, so few edits can change anything.
func (j *judge) blame(low, high int, before, after syntax.Sets) []edit {
	switch {
	case j.SameWalls(before, after):
		return nil
	case high-low == 1:
		return j.edits[low:high]
	}
	middle := (low + high) / 2
	between := j.after(middle)
	return slices.Concat(j.blame(low, middle, before, between), j.blame(middle, high, between, after))
}

// after returns the sets once the first n edits are made.
func (j *judge) after(n int) syntax.Sets {
	items := slices.Clone(j.Items)
	for _, e := range j.edits[:n] {
		items = j.apply(e, items)
	}
	return j.Compile(j.Rules, items)
}

func number(n int) syntax.Token { return syntax.Token{Kind: syntax.Number, Value: uint16(n)} }

// apply returns items with e's rewritten. New ones go last, so that the other
// edits' indexes hold.
func (j *judge) apply(e edit, items []syntax.Item) []syntax.Item {
	it := items[e.index]
	f := it.Field
	single := func(t syntax.Token) syntax.Item { return syntax.Item{Field: f, Form: syntax.Value, First: t} }
	low, high := j.Numbers(f)
	first, last := j.Ends(&it)

	switch e.As {
	case SelectsNothing, OnlyDayZero:
		it.Form = syntax.Nothing
	case EndsAtSharp, FirstNameOnly:
		it = single(it.First)
	case StopsAtError:
		it = j.beforeError(it)
	case SevenIsZero, PaddedIsSunday:
		it.First, it.Last = j.sundayAsZero(it.First), j.sundayAsZero(it.Last)
		if it.Form == syntax.Range && it.First.Value > it.Last.Value {
			it.Form = syntax.Nothing
		}
	case SevenFillsWeek:
		if step := int(it.Step.Value); step > 0 && step%7 == 0 {
			it = single(it.First)
		} else {
			it = syntax.Item{Field: f, Form: syntax.Range, First: number(0), Last: number(6)}
		}
	case IgnoresStep, IgnoresOpenStep:
		it.Step = syntax.Token{}
	case LowestValue:
		it = single(number(low))
	case StartsEarly:
		items = append(items, single(number(first-1)))
	case LosesLowest:
		step := int(it.Step.Value)
		if resumes := low + step - (high+1-first)%step; resumes <= last {
			items = append(items, syntax.Item{Field: f, Form: syntax.Range, First: number(resumes), Last: it.Last, Step: it.Step})
		}
		it.Last = number(high)
	case SharpOnLowest:
		weekdays := j.Compile(j.Rules, items).Weekdays
		var used uint64
		for row := range syntax.LastRow {
			used |= weekdays.Row(row)
		}
		it.First = number(low + bits.TrailingZeros64(used))
		return append(slices.DeleteFunc(items, func(other syntax.Item) bool { return other.Field == f }), it)
	}
	items[e.index] = it
	for i := e.index + 1; e.As.endsField() && i < len(items) && items[i].Field == f; i++ {
		items[i].Form = syntax.Nothing
	}
	return items
}

// endsField reports whether the system ignores the items after one that it reads so.
func (r Reading) endsField() bool {
	return r == EndsAtSharp || r == StopsAtError || r == SevenFillsWeek
}

// beforeError returns the part of an item that comes before its first letter or
// mark outside the plainest grammar: 15 of 15W, and MON-FRI of MON-FRIDAY/2.
func (j *judge) beforeError(it syntax.Item) syntax.Item {
	part := syntax.Item{Field: it.Field, Form: syntax.Value, First: it.First}
	switch {
	case it.First.Kind == syntax.Absent:
		part.Form = syntax.Nothing
	case it.Form == syntax.Range && (it.First.Kind == syntax.Number || len(j.At(it.First.Span)) == 3):
		part.Form, part.Last = syntax.Range, it.Last
	}
	return part
}

// sundayAsZero returns 0 for a 7, and for any number with a leading zero.
func (t *Text) sundayAsZero(weekday syntax.Token) syntax.Token {
	if weekday.Kind == syntax.Number && (weekday.Value == 7 || isPadded(t.At(weekday.Span))) {
		weekday.Value = 0
	}
	return weekday
}

// describe completes "it ..." for sets in which a field may be empty.
func (j *judge) describe(s syntax.Sets) string {
	if s.Minutes == 0 || s.Hours == 0 || j.SameWalls(s, syntax.Sets{}) {
		return "never fires"
	}
	if s.Weekdays == 0 {
		s.Weekdays, s.EitherDay = syntax.AllWeekdays, false
	} else if s.Days.IsEmpty() && s.Workdays.IsEmpty() {
		s.Days.FromStart, s.EitherDay = syntax.AllDays, false
	}
	words := english.Describe(&s, j.DayMask, nil)
	return "fires " + strings.ToLower(words[:1]) + words[1:]
}
