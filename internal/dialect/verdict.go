package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file says what a real system does with a valid text. Check reports its
// objections, and Format gives out only text to which it has none.

// A System is a row of the table, with the root package's engine.
type System struct {
	*Rules
	Read      func(text string) (t Text, valid bool)  // in this dialect
	Compile   func(*Rules, []syntax.Item) syntax.Sets // the items must be in range for that dialect
	SameWalls func(a, b syntax.Sets) bool
	DayMask   syntax.DayMask
}

// What can come of a text in a system. Each is the code of a finding.
const (
	Refused      = "refused"
	Misread      = "misread"    // it fires at other times than we do
	Bug          = "system-bug" // it loses or adds the odd run
	Undocumented = "undocumented"
	Caveat       = "caveat" // it goes wrong only in an older version, or in rare circumstances
)

// Judge returns a system's objections to a text. If it refuses the text, nothing
// else matters, so refusals come alone. A hint, if there is one, is advice for
// when no other text does better.
func (s *System) Judge(t *Text) []syntax.Note {
	j := judge{System: s, Text: t}
	j.frame()
	j.characters()
	j.items()
	j.quirks()
	isMilder := func(o syntax.Note) bool { return o.Code != Refused }
	if refusals := slices.DeleteFunc(slices.Clone(j.objections), isMilder); len(refusals) > 0 {
		return refusals
	}
	j.misreadings()
	return j.objections
}

type judge struct {
	*System
	*Text
	objections []syntax.Note
	edits      []edit
}

// object records an objection, once for each field. effect may be empty.
func (j *judge) object(o syntax.Note, effect string) {
	switch system := j.SystemName(); {
	case slices.ContainsFunc(j.objections, func(old syntax.Note) bool { return old.Field == o.Field && old.Feature == o.Feature }):
		return
	case o.Reason != "":
	case o.Code == Refused:
		o.Reason = system + " refuses " + o.Feature
	case o.Code == Undocumented:
		o.Reason = system + " does not document " + o.Feature
	case o.Code == Caveat:
		o.Reason = system + " takes " + o.Feature + ", but " + effect
	default:
		o.Reason = system + " mishandles " + o.Feature + ": " + effect
	}
	j.objections = append(j.objections, o)
}

func (j *judge) refuse(at syntax.Span, name string) {
	j.object(syntax.Note{Code: Refused, Field: syntax.NoField, At: at, Feature: name}, "")
}

// frame judges a zone prefix and a macro.
func (j *judge) frame() {
	if !j.Zone.IsEmpty() && j.WithZone == nil {
		j.refuse(j.Zone, "a zone in the text")
	}
	switch macro := j.At(j.Body); {
	case j.Items != nil, j.Macros == AnyCase:
	case j.Macros == NoMacros:
		j.refuse(j.Body, "macros")
	case macro != strings.ToLower(macro):
		j.refuse(j.Body, "a macro that is not in lower case")
	}
}

// characters judges what we take as people type it: any blank, and dashes and
// full-width punctuation.
func (j *judge) characters() {
	text := j.Source.Text
	start := len(text) - len(strings.TrimLeftFunc(text, syntax.IsBlank))
	end := len(strings.TrimRightFunc(text, syntax.IsBlank))
	padding, around := j.Padding, " at either end"
	if j.Items == nil && j.Macros != NoMacros && j.Zone.IsEmpty() {
		padding, around = j.MacroPadding, " around a macro"
	}
	for i, c := range text {
		at := syntax.Between(i, i+utf8.RuneLen(c))
		switch {
		case i < start || i >= end:
			if !strings.ContainsRune(padding, c) {
				j.refuse(at, nameOf(c)+around)
			}
		case syntax.IsBlank(c):
			if !strings.ContainsRune(j.Blanks, c) {
				j.refuse(at, nameOf(c)+" between fields")
			}
		case c < utf8.RuneSelf:
		case j.SkipsJunk && j.followsValue(at):
			j.object(syntax.Note{Code: Misread, Field: syntax.NoField, At: at, Feature: nameOf(c)}, "it ignores that and what follows")
		default:
			j.refuse(at, nameOf(c))
		}
	}
}

func (j *judge) followsValue(at syntax.Span) bool {
	i, _ := slices.BinarySearchFunc(j.Tokens, at.Start, func(t syntax.Token, start uint16) int { return cmp.Compare(t.Start, start) })
	return i > 0 && slices.Contains([]syntax.TokenKind{syntax.Number, syntax.MonthName, syntax.WeekdayName, syntax.Star}, j.Tokens[i-1].Kind)
}

// nameOf names a character that may be invisible, or pass for its ASCII twin.
func nameOf(c rune) string {
	switch c {
	case ' ':
		return "a space"
	case '\t':
		return "a tab"
	case '\n', '\r':
		return "a line break"
	}
	return fmt.Sprintf("the character %U", c)
}

// items looks each item up in the row.
func (j *judge) items() {
	for f := range syntax.FieldCount {
		first := slices.IndexFunc(j.Items, func(it syntax.Item) bool { return it.Field == f })
		var ignored, afterStar bool // the system has stopped reading the field
		for i, traits := range j.Traits(&j.Source, f) {
			switch {
			case traits&Spaced != 0, !ignored && !afterStar:
				ignored = j.item(first+i, traits)
			case afterStar:
				if p, refused := j.refusal(f, traits); refused && p.evenAfterStar {
					j.objectTo(first+i, Refused, p, "")
				}
			case traits&Hash != 0: // comparing fire times would depend on the key
				j.objectTo(first+i, Misread, Pattern{Name: "H after an item that ends the field"}, "it ignores the rest of the field")
			}
			afterStar = afterStar || j.StarEndsList && traits&Star != 0 && f != syntax.Day && f != syntax.Weekday
		}
	}
}

// item judges one item, and reports whether the system ignores the rest of its field.
func (j *judge) item(index int, traits Trait) (endsField bool) {
	matches := func(p Pattern) bool { return p.Matches(j.Items[index].Field, traits) }
	if p, refused := j.refusal(j.Items[index].Field, traits); refused {
		j.objectTo(index, Refused, p, "")
	} else if k := slices.IndexFunc(j.Undocumented, matches); k >= 0 {
		j.objectTo(index, Undocumented, j.Undocumented[k], "")
	} else if k := slices.IndexFunc(j.Misreads, func(m Misreading) bool { return matches(m.Pattern) }); k >= 0 {
		j.edits = append(j.edits, edit{index, j.Misreads[k]})
		return j.Misreads[k].As.endsField()
	} else if k := slices.IndexFunc(j.Caveats, func(w Warning) bool { return matches(w.Pattern) }); k >= 0 {
		j.objectTo(index, Caveat, j.Caveats[k].Pattern, j.Caveats[k].Effect)
	}
	return false
}

// refusal returns the first kind of refused item that an item is of.
func (j *judge) refusal(f syntax.Field, traits Trait) (p Pattern, refused bool) {
	for _, p := range j.Refuses {
		if p.Matches(f, traits) {
			return p, true
		}
	}
	return Pattern{}, false
}

func (j *judge) objectTo(index int, code string, p Pattern, effect string) {
	it := &j.Items[index]
	j.object(syntax.Note{Code: code, Field: it.Field, At: it.Span, Feature: p.Name, Hint: p.Advice}, effect)
}

func (j *judge) quirks() {
	for _, q := range j.Quirks {
		if !q.In(j.Text) {
			continue
		}
		at := j.SpanOf(q.Field)
		if i := slices.IndexFunc(j.Traits(&j.Source, q.Field), func(t Trait) bool { return t&q.At != 0 && t&q.At == q.At }); i >= 0 {
			at = j.ItemsOf(q.Field)[i].Span
		} else if q.AtZone {
			at = j.Zone
		}
		j.object(syntax.Note{Code: q.Outcome, Field: q.Field, At: at, Feature: q.Name, Hint: q.Advice}, q.Effect)
	}
}
