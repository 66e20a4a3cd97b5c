package cronexpr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/hint"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file reads tokens as items, and hands each valid item to the builder in
// fields.go. It records what is wrong as a syntax.Fault, and words nothing.

// A reader is the state of one parse. Tokens are passed as arguments and not
// kept here, which lets them stay on the stack.
type reader struct {
	builder
	text   string // cut at the end of the fields; offsets are the caller's
	from   int    // where the unread text begins
	layout layout

	source    syntax.Source
	keepItems bool           // Check wants them; Parse does not pay for them
	faults    []syntax.Fault // at most one for each field
	wording   hint.Wording   // for the faults; nil until the fields are reached
}

// fail records a fault. It returns no tokens, which stops the field being read.
func (r *reader) fail(kind syntax.FaultKind, f syntax.Field, at syntax.Token) []syntax.Token {
	r.faults = append(r.faults, syntax.Fault{Kind: kind, Field: f, At: at})
	return nil
}

func (r *reader) failAt(kind syntax.FaultKind, f syntax.Field, start, end int) []syntax.Token {
	return r.fail(kind, f, syntax.Token{Span: syntax.Between(start, end)})
}

func (r *reader) read(p Parser, text string) {
	r.source.Text, r.source.Detected = text, p.Dialect == 0
	r.hashKey, r.out.loc, r.out.dialect = p.HashKey, p.Location, p.Dialect
	switch {
	case len(text) > syntax.MaxLength:
		r.failAt(syntax.TooLong, syntax.NoField, syntax.MaxLength, min(len(text), 2*syntax.MaxLength))
		return
	case !p.Dialect.isKnown():
		r.failAt(syntax.UnknownDialect, syntax.NoField, 0, 0)
		return
	}

	r.text, r.from = trim(text, 0)
	if p.Dialect.rules().Grammar == dialect.OnCalendar {
		r.readCalendar()
		return
	}
	if r.from < len(r.text) && isLetter(r.text[r.from]) {
		r.readZone()
		r.unwrap()
	}
	r.source.Body = syntax.Between(r.from, len(r.text))
	switch {
	case r.faults != nil:
	case strings.HasPrefix(r.text[r.from:], "@"):
		r.readMacro()
	default:
		var buffer [48]syntax.Token
		toks := lex(buffer[:], r.text, r.from, &r.layout)
		if p.Dialect != 0 && p.Dialect.rules().Skips != 0 && mayHaveSpare(toks) {
			skipped := r.readSkipping(toks)
			if skipped {
				return
			}
		}
		r.readFields(toks)
		r.keepTokens(toks)
	}
}

// keepTokens copies the tokens off the stack, if a check or an error needs them.
func (r *reader) keepTokens(toks []syntax.Token) {
	if r.faults != nil || r.keepItems {
		r.source.Tokens = slices.Clone(toks)
	}
}

// skip consumes prefix, in any letter case, if it comes next.
func (r *reader) skip(prefix string) bool {
	if !syntax.HasPrefix(r.text[r.from:], prefix) {
		return false
	}
	r.from += len(prefix)
	return true
}

// readZone reads a prefix CRON_TZ= or TZ=, if there is one.
func (r *reader) readZone() {
	name, rest, found := syntax.CutZone(r.text[r.from:])
	if !found {
		return
	}
	name = cmp.Or(name, r.out.dialect.rules().EmptyZone)
	end := len(r.text) - len(rest)
	r.source.Zone, r.out.loc = syntax.Between(r.from, end), zone.Load(name)
	if name == "" {
		r.failAt(syntax.EmptyZone, syntax.NoField, r.from, end)
	} else if r.out.loc == nil {
		r.failAt(syntax.UnknownZone, syntax.NoField, end-len(name), end)
	}
	r.text, r.from = trim(r.text, end)
}

// unwrap removes cron(...) from around the fields, if it is there.
func (r *reader) unwrap() {
	switch start := r.from; {
	case r.faults != nil || !r.skip("cron("):
	case !r.source.Detected && !r.out.dialect.rules().Wrapped:
		r.failAt(syntax.ForeignWrapper, syntax.NoField, start, r.from)
	case !strings.HasSuffix(r.text, ")"):
		r.failAt(syntax.UnclosedWrapper, syntax.NoField, start, r.from)
	default:
		r.out.dialect = cmp.Or(r.out.dialect, EventBridge)
		r.text, r.from = trim(r.text[:len(r.text)-1], r.from)
	}
}

func (r *reader) readMacro() {
	m := findMacro(r.text[r.from:])
	if m == nil {
		r.rules = r.out.dialect.rules()
		r.failAt(syntax.UnknownMacro, syntax.NoField, r.from, len(r.text))
		return
	}
	r.out.fields, r.out.dialect = *m, cmp.Or(r.out.dialect, Unix)
}

func (r *reader) readFields(toks []syntax.Token) {
	count, starts := r.layout.count, &r.layout.starts
	if r.out.dialect == 0 {
		hasQuestion := count >= 6 &&
			(toks[starts[syntax.Day]].Kind == syntax.Question || toks[starts[syntax.Weekday]].Kind == syntax.Question)
		r.out.dialect = Dialect(dialect.Detect(count, hasQuestion))
	}
	r.rules, r.wording = r.out.dialect.rules(), hint.Fields
	if !r.rules.Takes(count) {
		for _, start := range starts[:min(count, len(starts))] {
			r.refuseStrayComma(syntax.NoField, toks[start:])
		}
		r.failAt(syntax.WrongFieldCount, syntax.NoField, len(r.text), len(r.text))
		r.faults = r.faults[:1]
		return
	}

	// The text form needs both day fields beside seconds or a year, which no
	// detected dialect has. A mark before the weekdays gives the rule: & if both
	// must match, and | if one is enough.
	if r.source.Detected && count == 7 {
		if mark := r.text[toks[starts[syntax.Weekday]].Start]; mark == '&' || mark == '|' {
			r.source.Marked, r.out.fields.EitherDay = true, mark == '|'
			starts[syntax.Weekday]++
		}
	}
	first := r.rules.FirstOf(count)
	for f, end := first, first+syntax.Field(count); f < end; f++ {
		if !r.keepItems {
			f = r.addPlain(f, toks[starts[f-first]:])
		}
		if f < end {
			r.readField(f, toks[starts[f-first]:])
		}
	}

	day, weekday := r.spellings[syntax.Day], r.spellings[syntax.Weekday]
	if r.source.Detected && r.rules.First == syntax.Second && weekday&syntax.Wild == 0 {
		r.refuseAmbiguousWeekday(toks[starts[syntax.Day]].Kind == syntax.Question, toks[starts[syntax.Weekday]:])
	}
	if (day|weekday)&syntax.Wild == 0 && r.faults == nil && r.rules.BothDays == dialect.Refuse && !r.source.Marked {
		r.fail(syntax.BothDays, syntax.Weekday, wholeField(toks[starts[syntax.Weekday-first]:]))
	}
	r.finish()
}

// wholeField returns the place of the field that toks starts with.
func wholeField(toks []syntax.Token) syntax.Token {
	end := slices.IndexFunc(toks, func(t syntax.Token) bool { return t.Kind == syntax.End })
	return syntax.Token{Span: syntax.Span{Start: toks[0].Start, End: toks[end].End}}
}

// readField reads a list of items.
func (r *reader) readField(f syntax.Field, toks []syntax.Token) {
	rest, spaced := toks, false
	for {
		it := syntax.Item{Field: f}
		it.Start = rest[0].Start
		rest = r.readItem(&it, rest)
		if rest == nil {
			return
		}
		it.End = rest[0].Start
		r.add(&it)
		if r.keepItems {
			r.source.Items = append(r.source.Items, it)
		}
		if rest[0].Kind != syntax.Comma {
			break
		}
		spaced, rest = spaced || rest[0].Value != 0, rest[1:]
	}
	if rest[0].Kind != syntax.End {
		r.fail(syntax.Unexpected, f, rest[0])
	} else if spaced {
		r.refuseStrayComma(f, toks)
	}
}

// readItem, like the functions after it, takes the tokens from its position on
// and returns those that it left, or nil after a fault. An End closes every
// field, so looking one token ahead is always safe.
func (r *reader) readItem(it *syntax.Item, toks []syntax.Token) []syntax.Token {
	switch f := it.Field; toks[0].Kind {
	case syntax.Star:
		it.First, toks = toks[0], toks[1:]
	case syntax.Slash:
	case syntax.Question:
		if r.rules.QuestionIsStar {
			it.First, toks = syntax.Token{Kind: syntax.Star, Span: toks[0].Span}, toks[1:]
			break
		}
		if f != syntax.Day && f != syntax.Weekday || r.spellings[f] != 0 || toks[1].Kind != syntax.End {
			return r.fail(syntax.Unexpected, f, toks[0])
		}
		it.Form = syntax.Any
		return toks[1:]
	case syntax.L:
		return r.readLast(it, toks)
	case syntax.H:
		toks = r.readHashed(it, toks)
	default:
		toks = r.readValues(it, toks)
		if toks != nil && it.Form == syntax.Value && toks[0].Kind != syntax.Slash {
			return r.readDaySuffix(it, toks)
		}
	}
	if toks == nil || toks[0].Kind != syntax.Slash {
		return toks
	}
	return r.readStep(it, toks)
}

// readValues reads a or a-b.
func (r *reader) readValues(it *syntax.Item, toks []syntax.Token) []syntax.Token {
	it.Form, it.First = syntax.Value, toks[0]
	if !r.isValue(it.Field, it.First) {
		return nil
	}
	if toks[1].Kind != syntax.Dash {
		return toks[1:]
	}
	it.Form, it.Last = syntax.Range, toks[2]
	if !r.isValue(it.Field, it.Last) {
		return nil
	}
	if it.Field == syntax.Year && it.Last.Value < it.First.Value {
		return r.failAt(syntax.BackwardYears, it.Field, int(it.First.Start), int(it.Last.End))
	}
	return toks[3:]
}

// isValue reports whether t is a number or a name of the field, and fails if not.
func (r *reader) isValue(f syntax.Field, t syntax.Token) bool {
	switch {
	case t.Kind == syntax.Number:
		if low, high := r.rules.Numbers(f); low <= int(t.Value) && int(t.Value) <= high {
			return true
		}
		r.fail(syntax.OutOfRange, f, t)
	case t.Kind == syntax.MonthName && f == syntax.Month, t.Kind == syntax.WeekdayName && f == syntax.Weekday:
		return true
	default:
		r.fail(syntax.Unexpected, f, t)
	}
	return false
}

// readStep reads /n. Detection refuses a step larger than the field, since */90
// does not mean every 90 minutes, but for the idiom */32,1-7 in the day of month.
func (r *reader) readStep(it *syntax.Item, toks []syntax.Token) []syntax.Token {
	f := it.Field
	it.Step = toks[1]
	if it.Step.Kind != syntax.Number {
		return r.failAt(syntax.BadStep, f, int(toks[0].Start), int(it.Step.End))
	}
	if it.Step.Value == 0 || r.source.Detected && int(it.Step.Value) > f.Size() &&
		(f != syntax.Day || !it.HasStar() || r.spellings[f] != 0 || toks[2].Kind != syntax.Comma) {
		return r.fail(syntax.BadStep, f, it.Step)
	}
	return toks[2:]
}

// readDaySuffix reads the W, L or #n after a value, if there is one.
func (r *reader) readDaySuffix(it *syntax.Item, toks []syntax.Token) []syntax.Token {
	switch suffix := toks[0].Kind; {
	case it.Field == syntax.Day && suffix == syntax.W:
		it.Form = syntax.Workday
	case it.Field == syntax.Weekday && suffix == syntax.L:
		it.Form = syntax.LastWeekday
	case it.Field == syntax.Weekday && suffix == syntax.Sharp:
		it.Form, it.N = syntax.NthWeekday, toks[1]
		if it.N.Kind != syntax.Number || it.N.Value < 1 || it.N.Value > 5 {
			return r.fail(syntax.BadNth, it.Field, it.N)
		}
		return toks[2:]
	default:
		return toks
	}
	return toks[1:]
}

// readLast reads L, L-n, LW or L-nW.
func (r *reader) readLast(it *syntax.Item, toks []syntax.Token) []syntax.Token {
	if it.Field == syntax.Weekday {
		it.Form = syntax.Saturday
		return toks[1:]
	}
	if it.Field != syntax.Day {
		return r.fail(syntax.Unexpected, it.Field, toks[0])
	}
	it.Form, toks = syntax.LastDay, toks[1:]
	if toks[0].Kind == syntax.Dash {
		it.N = toks[1]
		if it.N.Kind != syntax.Number || it.N.Value > 30 {
			return r.fail(syntax.BadLastOffset, it.Field, it.N)
		}
		toks = toks[2:]
	}
	if toks[0].Kind == syntax.W {
		it.Form, toks = syntax.LastWorkday, toks[1:]
	}
	return toks
}

// readHashed reads H or H(a-b).
func (r *reader) readHashed(it *syntax.Item, toks []syntax.Token) []syntax.Token {
	switch {
	case it.Field == syntax.Year:
		return r.fail(syntax.HashedYear, it.Field, toks[0])
	case r.hashKey == "":
		return r.fail(syntax.NeedsHashKey, it.Field, toks[0])
	case toks[1].Kind != syntax.Open:
		it.Form = syntax.Hashed
		return toks[1:]
	}
	toks = r.readValues(it, toks[2:])
	switch {
	case toks == nil:
		return nil
	case it.Form != syntax.Range || toks[0].Kind != syntax.Close:
		return r.fail(syntax.BadHashRange, it.Field, toks[0])
	case it.Field == syntax.Day && (it.First.Value > daysInEveryMonth || it.Last.Value < it.First.Value):
		return r.failAt(syntax.HashedLateDay, it.Field, int(it.Start), int(toks[0].End))
	}
	it.Form = syntax.HashedRange
	return toks[1:]
}

// refuseStrayComma fails on a list in which a comma has probably swallowed the
// next field: one with a space after only some commas, unless it is all names,
// or one that ends in ", *" and so turns six fields into five.
func (r *reader) refuseStrayComma(f syntax.Field, toks []syntax.Token) {
	var spaced syntax.Token
	tight, allNames, i := false, true, 0
	for ; toks[i].Kind != syntax.End; i++ {
		t := toks[i]
		if i == 0 || toks[i-1].Kind == syntax.Comma {
			allNames = allNames && (t.Kind == syntax.MonthName || t.Kind == syntax.WeekdayName)
		}
		if t.Kind == syntax.Comma && t.Value != 0 {
			spaced = t
		} else if t.Kind == syntax.Comma {
			tight = true
		}
	}
	switch {
	case spaced.Kind != syntax.Comma:
	case tight && !allNames:
		r.fail(syntax.StrayComma, f, spaced)
	case r.source.Detected && r.layout.count == 5 && toks[i-1].Kind == syntax.Star && toks[i-2] == spaced:
		r.fail(syntax.SwallowedField, f, spaced)
	}
}

// refuseAmbiguousWeekday fails where Quartz and Spring, which number weekdays
// differently, could each have been meant. toks starts at the weekday field.
func (r *reader) refuseAmbiguousWeekday(dayIsQuestion bool, toks []syntax.Token) {
	var number, numberWithSuffix, stepOrSunday bool // they read all else alike
	for i := 0; toks[i].Kind != syntax.End; i++ {
		switch t := &toks[i]; t.Kind {
		case syntax.Number:
			if next := toks[i+1].Kind; i == 0 || toks[i-1].Kind != syntax.Slash && toks[i-1].Kind != syntax.Sharp {
				number, numberWithSuffix = true, numberWithSuffix || next == syntax.L || next == syntax.Sharp
			}
		case syntax.Slash, syntax.WeekdayName:
			stepOrSunday = stepOrSunday || t.Value == 0
		}
	}
	hasYear := r.layout.count == 7
	fitsNeither := !dayIsQuestion && (numberWithSuffix || number && hasYear)
	if !fitsNeither && (!dayIsQuestion || !number && !stepOrSunday) {
		return
	}

	quartz, spring := r.weekdaysIn(Quartz, toks), r.weekdaysIn(Spring, toks)
	// Items with L or # are not among the plain values, and so stay Quartz's.
	differ := quartz.faults != nil || !hasYear && quartz.plain[syntax.Weekday] != spring.plain[syntax.Weekday]
	if spring.faults != nil || !fitsNeither && !differ {
		return
	}
	fault := syntax.Fault{Kind: syntax.AmbiguousWeekday, Field: syntax.Weekday, At: wholeField(toks), Spring: spring.out.fields.Weekdays}
	if quartz.faults == nil {
		fault.Quartz = quartz.out.fields.Weekdays
	}
	r.faults = append(slices.DeleteFunc(r.faults, func(f syntax.Fault) bool { return f.Field == syntax.Weekday }), fault)
}

// weekdaysIn reads the weekday field again, in another dialect.
func (r *reader) weekdaysIn(d Dialect, toks []syntax.Token) (other reader) {
	other.rules, other.hashKey, other.source.Detected = d.rules(), r.hashKey, true
	other.readField(syntax.Weekday, toks)
	other.finish()
	return other
}
