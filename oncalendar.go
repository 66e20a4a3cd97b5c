package cronexpr

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/hint"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file is the second parser. It reads systemd's OnCalendar= grammar,
//
//	[weekdays] [[year-]month-day] [hour:minute[:second]] [zone]
//
// as items for the same builder. Punctuation tells the fields apart, not spaces,
// so it works on the text and not on tokens. Each read function reports whether
// it succeeded; the first fault ends the parse.

// shorthands are the words that stand for a whole event.
var shorthands = map[string]string{
	"minutely":      "*:*",
	"hourly":        "*:0",
	"daily":         "0:0",
	"weekly":        "Mon",
	"monthly":       "*-1",
	"quarterly":     "1/3-1",
	"semiannually":  "1,7-1",
	"semi-annually": "1,7-1",
	"biannually":    "1,7-1",
	"bi-annually":   "1,7-1",
	"yearly":        "1-1",
	"annually":      "1-1",
	"anually":       "1-1", // systemd keeps this misspelling working
}

func shorthand(word string) string {
	return shorthands[strings.ToLower(strings.Map(syntax.Fold, word))]
}

func (r *reader) readCalendar() {
	r.rules, r.wording = r.out.dialect.rules(), hint.Calendar
	r.cutZone()
	r.source.Body = syntax.Between(r.from, len(r.text))
	if long := shorthand(r.text[r.from:]); long != "" {
		r.text, r.from, r.keepItems = long, 0, false
	}
	if r.peek() == atEnd {
		r.unexpected(syntax.NoField)
		return
	}
	if !r.readWeekdays() || !r.readMoment() {
		return
	}
	if name := r.source.At(r.source.Zone); name != "" {
		r.out.loc = zone.Load(name)
		if r.out.loc == nil {
			r.fail(syntax.UnknownZone, syntax.NoField, syntax.Token{Span: r.source.Zone})
		}
	}

	// What is left out is every day, at midnight.
	for f := range syntax.Year {
		switch {
		case r.spellings[f] != 0:
		case f <= syntax.Hour:
			r.add(&syntax.Item{Field: f, Form: syntax.Value})
		default:
			r.add(&syntax.Item{Field: f, Form: syntax.Any})
		}
	}
	r.finish()
}

// cutZone takes a last word that can only be meant as a zone off the text.
func (r *reader) cutZone() {
	start := len(strings.TrimRightFunc(r.text, func(c rune) bool { return !unicode.IsSpace(c) }))
	if start <= r.from || !isLetter(r.text[start]) || shorthand(r.text[start:]) != "" {
		return
	}
	if kind, _, _ := lexWord(r.text, start); kind != syntax.WeekdayName {
		r.source.Zone = syntax.Between(start, len(r.text))
		r.text = strings.TrimRightFunc(r.text[:start], unicode.IsSpace)
	}
}

const atEnd = -1

// peek returns the next character as its ASCII twin, any space as ' ', or atEnd.
func (r *reader) peek() rune {
	switch c, size := utf8.DecodeRuneInString(r.text[r.from:]); {
	case size == 0:
		return atEnd
	case unicode.IsSpace(c):
		return ' '
	default:
		return syntax.Fold(c)
	}
}

// take consumes c if it comes next, and any spaces after a comma or a space.
func (r *reader) take(c rune) bool {
	if r.peek() != c {
		return false
	}
	_, size := utf8.DecodeRuneInString(r.text[r.from:])
	r.from += size
	if c == ',' || c == ' ' {
		r.from = skipSpace(r.text, r.from)
	}
	return true
}

func (r *reader) atLetter() bool { return r.from < len(r.text) && isLetter(r.text[r.from]) }

// refuse records a fault, and returns false for its caller to pass on.
func (r *reader) refuse(kind syntax.FaultKind, f syntax.Field, start, end int) bool {
	r.failAt(kind, f, start, end)
	return false
}

// unexpected fails at the next word or character.
func (r *reader) unexpected(f syntax.Field) bool {
	r.take(' ')
	_, size := utf8.DecodeRuneInString(r.text[r.from:])
	end := r.from + size
	for r.atLetter() && end < len(r.text) && isLetter(r.text[end]) {
		end++
	}
	return r.refuse(syntax.Unexpected, f, r.from, end)
}

// expect consumes c, which must come after the field f.
func (r *reader) expect(c rune, f syntax.Field) bool { return r.take(c) || r.unexpected(f) }

// endPart reads the spaces after the weekdays or the date.
func (r *reader) endPart(f syntax.Field) bool { return r.peek() == atEnd || r.expect(' ', f) }

func (r *reader) keep(it *syntax.Item) {
	it.End = uint16(r.from)
	r.add(it)
	if r.keepItems {
		r.source.Items = append(r.source.Items, *it)
	}
}

// readWeekdays reads names and ranges of them. A comma may end the list.
func (r *reader) readWeekdays() bool {
	for r.atLetter() {
		it := syntax.Item{Field: syntax.Weekday, Form: syntax.Value, Span: syntax.Between(r.from, r.from)}
		if !r.readWeekday(&it.First) {
			return false
		}
		if r.skip("..") || r.take('-') {
			it.Form = syntax.Range
			if !r.readWeekday(&it.Last) {
				return false
			}
			if (it.First.Value+6)%7 > (it.Last.Value+6)%7 { // the week starts on Monday
				return r.refuse(syntax.BackwardRange, it.Field, int(it.Start), r.from)
			}
		}
		r.keep(&it)
		comma := r.from
		if !r.take(',') {
			return r.endPart(syntax.Weekday)
		}
		if !r.atLetter() && r.peek() != atEnd && r.from == comma+1 { // no space before the date
			return r.unexpected(syntax.Weekday)
		}
	}
	return true
}

func (r *reader) readWeekday(t *syntax.Token) bool {
	if r.atLetter() {
		if kind, value, end := lexWord(r.text, r.from); kind == syntax.WeekdayName {
			*t, r.from = syntax.Token{Kind: kind, Value: uint16(value), Span: syntax.Between(r.from, end)}, end
			return true
		}
	}
	if r.from == int(r.source.Body.Start) { // any other word may have been meant
		return r.unexpected(syntax.NoField)
	}
	return r.unexpected(syntax.Weekday)
}

// readMoment reads the date and the time, or the Unix time in their place.
func (r *reader) readMoment() bool {
	if r.take('@') {
		return r.readUnixTime()
	}
	// A date has two or three fields, so count its separators first.
	start, separators := r.from, 0
	for c := r.peek(); c != atEnd && c != ' ' && c != ':' && c != 'T'; c = r.peek() {
		r.take(c)
		if c == '-' || c == '~' {
			separators++
		}
	}
	r.from = start
	return (separators == 0 || r.readDate(separators > 1)) && (r.peek() == atEnd || r.readTime())
}

func (r *reader) readDate(hasYear bool) bool {
	if hasYear && (!r.readList(syntax.Year, false) || !r.expect('-', syntax.Year)) || !r.readList(syntax.Month, false) {
		return false
	}
	fromEnd := r.take('~')
	return (fromEnd || r.expect('-', syntax.Month)) && r.readList(syntax.Day, fromEnd) && r.endPart(syntax.Day)
}

func (r *reader) readTime() bool {
	if !r.readList(syntax.Hour, false) || !r.expect(':', syntax.Hour) || !r.readList(syntax.Minute, false) {
		return false
	}
	return r.peek() == atEnd || r.expect(':', syntax.Minute) && r.readList(syntax.Second, false) && r.expect(atEnd, syntax.Second)
}

// readUnixTime reads one instant, which binds the expression to UTC.
func (r *reader) readUnixTime() bool {
	seconds, err := strconv.ParseUint(r.text[r.from:], 10, 40)
	at := time.Unix(int64(seconds), 0).UTC()
	if name := r.source.At(r.source.Zone); err != nil || at.Year() > syntax.MaxYear || name != "" && !strings.EqualFold(name, "UTC") {
		return r.refuse(syntax.Unexpected, syntax.NoField, r.from-1, len(r.text))
	}
	values := [...]int{at.Second(), at.Minute(), at.Hour(), at.Day(), int(at.Month()), syntax.Year: at.Year()}
	for f := range syntax.FieldCount {
		if f != syntax.Weekday {
			r.add(&syntax.Item{Field: f, Form: syntax.Value, First: syntax.Token{Kind: syntax.Number, Value: uint16(values[f])}})
		}
	}
	r.from, r.out.loc = len(r.text), time.UTC
	return true
}

// readList reads a lone *, or values and ranges with optional steps.
func (r *reader) readList(f syntax.Field, fromEnd bool) bool {
	if start := r.from; r.take('*') {
		star := syntax.Token{Kind: syntax.Star, Span: syntax.Between(start, r.from)}
		r.keep(&syntax.Item{Field: f, Span: star.Span, First: star})
		return true
	}
	for {
		it := syntax.Item{Field: f, Form: syntax.Value, Span: syntax.Between(r.from, r.from)}
		if !r.readNumber(f, &it.First) {
			return false
		}
		if r.skip("..") {
			it.Form = syntax.Range
			if !r.readNumber(f, &it.Last) {
				return false
			}
		}
		if r.take('/') && !r.readNumber(f, &it.Step) {
			return false
		}
		if fromEnd {
			it.Form = syntax.FromEnd
		}
		if !r.settle(&it) {
			return false
		}
		r.keep(&it)
		if !r.take(',') {
			return true
		}
	}
}

// readNumber reads digits. Seconds may have a fraction, which Parse refuses
// unless it is zero. A check speaks for systemd, and rounds it.
func (r *reader) readNumber(f syntax.Field, t *syntax.Token) bool {
	start := r.from
	value := r.digits()
	if r.from == start {
		return r.unexpected(f)
	}
	if rest := r.text[r.from:]; f == syntax.Second && len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		r.from++
		if r.digits() > 0 {
			if !r.keepItems {
				return r.refuse(syntax.Fraction, f, start, r.from)
			}
			value = max(value, 1) // so that a step is not 0
		}
	}
	*t = syntax.Token{Kind: syntax.Number, Value: value, Span: syntax.Between(start, r.from)}
	return true
}

func (r *reader) digits() uint16 {
	value := 0
	for ; r.from < len(r.text) && isDigit(r.text[r.from]); r.from++ {
		value = min(10*value+int(r.text[r.from]-'0'), math.MaxUint16)
	}
	return uint16(value)
}

// settle does to an item what systemd does before it looks at the bounds: it
// writes years in full, and ends a range at the last value that its step reaches.
// Then it reports whether the item is valid.
func (r *reader) settle(it *syntax.Item) bool {
	f, isRange, step := it.Field, it.Last.Kind != syntax.Absent, it.Step.Value
	if it.HasStep() && step == 0 {
		return r.refuse(syntax.BadStep, f, int(it.Step.Start), int(it.Step.End))
	}
	for _, t := range []*syntax.Token{&it.First, &it.Last} {
		if f == syntax.Year && t.Kind == syntax.Number && t.Value < 100 {
			t.Value = syntax.MinYear + (t.Value+30)%100 // 70 is 1970, and 69 is 2069
		}
	}
	first := it.First.Value
	// A range of seconds must be a second long, since they have fractions.
	if isRange && (it.Last.Value < first || f == syntax.Second && it.Last.Value == first && !it.HasStep()) {
		return r.refuse(syntax.BackwardRange, f, int(it.Start), int(it.Last.End))
	}
	if isRange && step > 0 {
		it.Last.Value -= (it.Last.Value - first) % step
	}

	reach := f.Max() - int(first)
	if it.Form == syntax.FromEnd {
		reach = int(first) - 1
	}
	for _, t := range []syntax.Token{it.First, it.Last} {
		if t.Kind == syntax.Number && it.Form == syntax.FromEnd && (t.Value < 1 || t.Value > daysInEveryMonth) {
			return r.refuse(syntax.TooFarFromEnd, f, int(t.Start), int(t.End))
		} else if t.Kind == syntax.Number && !r.isValue(f, t) {
			return false
		}
	}
	return isRange || int(step) <= reach || r.refuse(syntax.LoneStep, f, int(it.Step.Start), int(it.Step.End))
}
