package cronexpr

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file words the faults found within one field.

const useTrigger = "use runner.ParseTrigger, which reads @every, @delay and - as well as cron expressions"

// accepted lists what a field takes, as a hint.
func (r *reader) accepted(f field) string {
	switch f {
	case dayField:
		return "a day of month is 1 to 31, L, L-3, 15W or LW"
	case monthField:
		return "a month is 1 to 12 or JAN to DEC"
	case weekdayField:
		numbers := "0 to 7 (0 and 7 are Sunday)"
		if r.rules.sunday == 1 {
			numbers = "1 to 7 (1 is Sunday)"
		}
		return "in " + r.rules.name + " a weekday is SUN to SAT or " + numbers + ", with an optional L or #3"
	}
	return fmt.Sprintf("%ss are %d to %d", f, f.min(), f.max())
}

// fieldOrder helps someone whose value has landed in the wrong field.
func (r *reader) fieldOrder() string {
	return fmt.Sprintf("%s reads these %d fields as %s", r.rules.name, r.layout.count, fieldNames(r.rules.first, r.layout.count))
}

func fieldNames(first field, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = (first + field(i)).String()
	}
	return strings.Join(names, ", ")
}

func (r *reader) outOfRange(f field, t token) *SyntaxError {
	hint := r.fieldOrder()
	switch n := int(t.value); {
	case f == hourField && n == 24:
		hint = "midnight is 0, and a range that runs until midnight ends at 23"
	case f <= minuteField && n == 60:
		hint = "the first " + f.String() + " is 0, and the last is 59"
	case f == dayField && n == 0:
		hint = "days start at 1; write * for every day, or L for the last"
	case f == monthField && n == 0:
		hint = "January is 1; write * for every month"
	case f == weekdayField && n < minYear:
		hint = r.accepted(f)
	case f == yearField:
		hint = "write a year such as 2030, or * for every year"
	}
	low, high := r.numberRange(f)
	return r.tokenFault(f, t, fmt.Sprintf("not in the range %d to %d", low, high), hint)
}

func (r *reader) badStep(f field, slash, t token) *SyntaxError {
	switch {
	case t.kind != tokNumber:
		return r.fault(f, int(slash.start), int(t.end), "a number must follow the /", "write a step as in */5 or 1-9/2")
	case t.value == 0:
		return r.tokenFault(f, t, "a step cannot be 0", "write a step of 1 or more, or leave it out")
	}
	return r.tokenFault(f, t,
		fmt.Sprintf("the step is larger than the field's %d values, so it would select only the first", f.size()),
		fixedRateHint(f, int(t.value)))
}

// fixedRateHint offers the interval that a step was probably meant as.
func fixedRateHint(f field, step int) string {
	var interval string
	switch {
	case step == math.MaxUint16: // the lexer has lost the real number
		return "for a long interval use a fixed rate (runner.FixedRate)"
	case f <= hourField:
		interval = fmt.Sprintf("%d%c", step, f.String()[0])
	case f == dayField, f == weekdayField:
		interval = fmt.Sprintf("%dh", 24*step)
	default:
		return "list the " + f.String() + "s, or use a fixed rate (runner.FixedRate) for an even interval"
	}
	return `for an even interval use a fixed rate: runner.FixedRate, or "@every ` + interval + `" with runner.ParseTrigger`
}

// unexpected explains a token that cannot stand where it does.
func (r *reader) unexpected(f field, t token) *SyntaxError {
	reason, hint := "this cannot stand here", r.accepted(f)+"; join items with commas, as in 1,5-9,*/15"
	inDays := f == dayField || f == weekdayField
	switch t.kind {
	case tokEnd:
		reason, hint = "a value is missing at the end of the field", r.accepted(f)
	case tokComma:
		reason, hint = "a value is missing before the comma", "add it, or remove the comma"
	case tokQuestion:
		reason, hint = "? stands only as the whole day of month or weekday field", "write * for every value"
		if !inDays {
			hint += "; " + r.fieldOrder()
		}
	case tokMonth, tokWeekday:
		if home := nameField(t); home != f {
			reason, hint = "a "+home.String()+" name belongs in the "+home.String()+" field", r.fieldOrder()
		}
	case tokW:
		reason, hint = "W follows a single day of month or L", "write 15W for the weekday nearest the 15th, and MON-FRI in the weekday field for all of them"
	case tokL:
		reason, hint = "L stands alone as a day of month, or follows a single weekday", "write L or L-3 as the day of month, or FRIL as the weekday"
	case tokSharp:
		reason, hint = "# follows a single weekday", "write FRI#3 in the weekday field for the third Friday"
	case tokStar:
		hint = "* is a whole item or starts a step, as in */5; is a space missing?"
	case tokUnknown:
		reason, hint = unknownText(r.text[t.start:t.end]), r.accepted(f)
	}
	return r.tokenFault(f, t, reason, hint)
}

func nameField(t token) field {
	if t.kind == tokMonth {
		return monthField
	}
	return weekdayField
}

func unknownText(text string) string {
	c, size := utf8.DecodeRuneInString(text)
	switch {
	case isLetter(text[0]):
		return "unknown name"
	case c == utf8.RuneError && size == 1:
		return "the text is not UTF-8"
	case !unicode.IsGraphic(c):
		return fmt.Sprintf("an invisible character, %U, must be removed", c)
	case c >= utf8.RuneSelf:
		return fmt.Sprintf("the character %U is not ASCII", c)
	}
	return "unexpected character"
}

// strayComma refuses a list in which a comma has probably swallowed the next
// field: one with a space after only some commas, unless it is all names, or one
// that ends in ", *" and so turns six fields into five.
func (r *reader) strayComma(f field, toks []token) *SyntaxError {
	var spaced token
	tight, allNames, i := false, true, 0
	for ; toks[i].kind != tokEnd; i++ {
		t := toks[i]
		if i == 0 || toks[i-1].kind == tokComma {
			allNames = allNames && (t.kind == tokMonth || t.kind == tokWeekday)
		}
		if t.kind == tokComma && t.value != 0 {
			spaced = t
		} else if t.kind == tokComma {
			tight = true
		}
	}
	const hint = "remove the comma if a new field follows, or else the space"
	switch {
	case spaced.kind != tokComma:
	case tight && !allNames:
		return r.tokenFault(f, spaced, "a stray comma, or a list spaced only in part", hint)
	case r.detected && r.layout.count == 5 && toks[i-1].kind == tokStar && toks[i-2] == spaced:
		return r.tokenFault(f, spaced, "a stray comma, which makes one field of two", hint)
	}
	return nil
}
