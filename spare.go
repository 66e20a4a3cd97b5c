package cronexpr

import (
	"cmp"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file lets a named dialect take the spare punctuation that its system does,
// as in "0 9,17, * * *".

// mayHaveSpare reports whether there is a mark that a system might pass over.
func mayHaveSpare(toks []syntax.Token) bool {
	for i, t := range toks {
		if t.Kind == syntax.Unknown || t.Kind == syntax.Comma && (t.Value != 0 || isSpareComma(toks, i)) {
			return true
		}
	}
	return false
}

// isSpareComma reports whether the comma toks[i] starts its field, or has no item after it.
func isSpareComma(toks []syntax.Token, i int) bool {
	return i == 0 || toks[i-1].Kind == syntax.End || toks[i+1].Kind == syntax.End || toks[i+1].Kind == syntax.Comma
}

// readSkipping reads the fields without the marks that the dialect's system passes
// over: the commas around an empty item, and a + before a number. A space after a
// comma then ends the field, as it does there. It reports whether it has read the
// fields; if not, r is unchanged.
func (r *reader) readSkipping(toks []syntax.Token) bool {
	var buffer [48]syntax.Token
	other, kept, rules := *r, buffer[:0], r.out.dialect.rules()
	other.layout = layout{}
	last := syntax.End
	for i, t := range toks {
		isComma := t.Kind == syntax.Comma && rules.Skips&dialect.EmptyItems != 0
		switch {
		case t.Kind == syntax.Unknown && r.text[t.Start] == '+' && rules.Skips&dialect.PlusSigns != 0 && toks[i+1].Kind == syntax.Number &&
			(last == syntax.End || last == syntax.Comma || last == syntax.Dash || last == syntax.Slash):
			continue
		case isComma && t.Value != 0:
			other.source.Spare = cmp.Or(other.source.Spare, t.Span)
			t.Kind, t.Value = syntax.End, 0
		case isComma && (last == syntax.End || isSpareComma(toks, i)):
			other.source.Spare = cmp.Or(other.source.Spare, t.Span)
			continue
		}
		if t.Kind == syntax.End {
			if last == syntax.End {
				return false // a field of commas alone
			}
			other.layout.endField(&t, len(kept))
		}
		kept, last = append(kept, t), t.Kind
	}
	// "1, 2" may be one list after all, if the number of fields allows that.
	wasSplit := other.layout.count != r.layout.count
	mayBeList := wasSplit && rules.Takes(r.layout.count)
	if !wasSplit && len(kept) == len(toks) || !rules.Takes(other.layout.count) || mayBeList && rules.KeepsSpacedLists {
		return false
	}
	other.readFields(kept)
	if other.faults != nil && mayBeList {
		return false
	}
	other.keepTokens(kept)
	*r = other
	return true
}
