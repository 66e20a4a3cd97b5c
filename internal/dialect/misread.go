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
		return
	}
	effect := j.describe(theirs)
	for _, e := range blamed {
		it := &j.Items[e.index]
		j.object(syntax.Note{Code: Misread, Field: it.Field, At: it.Span, Feature: e.Name,
			Reason: j.Rules.SystemName() + " " + string(e.As) + ", so it " + effect}, "")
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
	case SelectsNothing:
		it.Form = syntax.Nothing
	case EndsAtSharp:
		it, items = single(it.First), items[:e.index+1] // the weekday is its last field
	case FirstNameOnly:
		it = single(it.First)
	case IgnoresStep:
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
	return items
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
