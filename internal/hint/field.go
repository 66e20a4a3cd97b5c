package hint

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/notation"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file words the faults found within one field.

// accepted lists what a field takes.
func (e *explainer) accepted(f syntax.Field) string {
	switch f {
	case syntax.Day:
		return "a day of month is 1 to 31" + e.Rules.IfSupports(dialect.LastDay|dialect.Workday, ", L"+e.Rules.IfSupports(dialect.Offset, ", L-3")+", 15W or LW")
	case syntax.Month:
		return "a month is 1 to 12 or JAN to DEC"
	case syntax.Weekday:
		sunday := e.Rules.Sunday
		return fmt.Sprintf("in %s a weekday is SUN to SAT or %d to %d (%[2]d is Sunday)", e.Rules.Name, sunday, sunday+6) +
			e.Rules.IfSupports(dialect.NthWeekday, ", with an optional L or #3")
	}
	return fmt.Sprintf("%ss are %d to %d", f, f.Min(), f.Max())
}

// fieldOrder helps someone whose value has landed in the wrong field.
func (e *explainer) fieldOrder() string {
	return fmt.Sprintf("%s reads these %d fields as %s", e.Rules.Name, len(e.fields), fieldNames(e.Rules.FirstOf(len(e.fields)), len(e.fields)))
}

func fieldNames(first syntax.Field, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = (first + syntax.Field(i)).String()
	}
	return strings.Join(names, ", ")
}

func (e *explainer) outOfRange(f syntax.Field, t syntax.Token) syntax.Note {
	hint := e.fieldOrder()
	switch n := int(t.Value); {
	case f == syntax.Hour && n == 24:
		hint = "midnight is 0, and a range that runs until midnight ends at 23"
	case f <= syntax.Minute && n == 60:
		hint = "the first " + f.String() + " is 0, and the last is 59"
	case f == syntax.Day && n == 0:
		hint = "days start at 1; write * for every day" + e.Rules.IfSupports(dialect.LastDay, ", or L for the last")
	case f == syntax.Month && n == 0:
		hint = "January is 1; write * for every month"
	case f == syntax.Weekday && n == 0:
		hint = "write SUN for Sunday, and names for the other days too: " + e.Rules.Name + " numbers them from 1, Sunday, to 7"
	case f == syntax.Weekday && n < syntax.MinYear:
		hint = e.accepted(f)
	case f == syntax.Year:
		hint = "write a year such as 2030, or * for every year"
	}
	low, high := e.Rules.Numbers(f)
	return syntax.NewNote("out-of-range", f, t.Span, fmt.Sprintf("not in the range %d to %d", low, high), hint)
}

func (e *explainer) badStep(f syntax.Field, t syntax.Token) syntax.Note {
	switch {
	case t.Kind != syntax.Number:
		return syntax.NewNote("bad-item", f, t.Span, "a number must follow the /", "write a step as in */5 or 1-9/2")
	case t.Value == 0:
		return syntax.NewNote("bad-item", f, t.Span, "a step cannot be 0", "write a step of 1 or more, or leave it out")
	}
	return syntax.NewNote("large-step", f, t.Span,
		fmt.Sprintf("the step is larger than the field's %d values, so it would select only the first", f.Size()),
		EvenInterval(dialect.EveryMacro, f, int(t.Value)))
}

// EvenInterval offers the interval that a step was probably meant as, in the
// form that a system has for one.
func EvenInterval(form dialect.Interval, f syntax.Field, step int) string {
	const offer = "for an even interval use a fixed rate"
	unit := [...]time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour, syntax.Weekday: 24 * time.Hour, syntax.Year: 0}[f]
	switch text := form.Write(time.Duration(step) * unit); {
	case text == "":
		return "list the " + english.Plural(2, syntax.FirstWord(f.String())) + " that you mean"
	case step == math.MaxUint16: // the lexer has lost the real number
		return offer
	default:
		return offer + ": " + text
	}
}

// unexpected explains a token that cannot stand where it does.
func (e *explainer) unexpected(f syntax.Field, t syntax.Token) syntax.Note {
	reason, hint := "this cannot stand here", e.accepted(f)+"; join items with commas, as in 1,5-9,*/15"
	switch t.Kind {
	case syntax.End:
		reason, hint = "a value is missing at the end of the field", e.accepted(f)
	case syntax.Comma:
		reason, hint = "a value is missing before the comma", "add it, or remove the comma"
	case syntax.Question:
		reason, hint = "? stands only as the whole day of month or weekday field", "write * for every value"
		if f != syntax.Day && f != syntax.Weekday {
			hint += "; " + e.fieldOrder()
		}
	case syntax.MonthName, syntax.WeekdayName:
		home := syntax.Weekday
		if t.Kind == syntax.MonthName {
			home = syntax.Month
		}
		if home != f {
			reason, hint = "a "+home.String()+" name belongs in the "+home.String()+" field", e.fieldOrder()
		}
	case syntax.W:
		reason = "W follows a single day of month or L"
		hint = "write " + e.Rules.IfSupports(dialect.Workday, "15W for the weekday nearest the 15th, or ") + "MON-FRI in the weekday field for every working day"
	case syntax.L:
		reason = "L stands alone as a day of month, or follows a single weekday"
		hint = cmp.Or(e.Rules.IfSupports(dialect.LastDay, "write L"+e.Rules.IfSupports(dialect.Offset, " or L-3")+" as the day of month, or FRIL as the weekday"), e.accepted(f))
	case syntax.Sharp:
		reason = "# follows a single weekday"
		hint = cmp.Or(e.Rules.IfSupports(dialect.NthWeekday, "write FRI#3 in the weekday field for the third Friday"), e.accepted(f))
	case syntax.Star:
		hint = "* is a whole item or starts a step, as in */5; is a space missing?"
	case syntax.Unknown:
		reason, hint = unknownText(e.At(t.Span)), e.accepted(f)
		if e.Detected && f == syntax.Weekday && len(e.fields) == 6 && t == e.fields[5][0] && e.Parses(dialect.Unix, e.Text[e.Body.Start:t.Start]) && e.Rules.BothDays != dialect.Refuse {
			hint += "; if this is a crontab line's command, leave it out"
		}
	}
	return syntax.NewNote("bad-item", f, t.Span, reason, hint)
}

func unknownText(text string) string {
	switch c, size := utf8.DecodeRuneInString(text); {
	case c == utf8.RuneError && size == 1:
		return "the text is not UTF-8"
	case !unicode.IsGraphic(c):
		return fmt.Sprintf("an invisible character, %U, must be removed", c)
	case c >= utf8.RuneSelf:
		return fmt.Sprintf("the character %U is not ASCII", c)
	case unicode.IsLetter(c):
		return "unknown name"
	}
	return "unexpected character"
}

// longestOffer is the most bytes of a text that a hint repeats.
const longestOffer = 120

// ambiguousWeekday gives both readings as whole expressions, ready to paste.
func (e *explainer) ambiguousWeekday(fault syntax.Fault) syntax.Note {
	with := func(weekdays syntax.WeekdaySet) string {
		whole := e.Text[:fault.At.Start] + notation.Weekdays(weekdays) + e.Text[fault.At.End:]
		whole = strings.Join(strings.FieldsFunc(whole, syntax.IsBlank), " ")
		if len(whole) > longestOffer || !e.Parses(dialect.Auto, whole) {
			return notation.Weekdays(weekdays)
		}
		return `"` + whole + `"`
	}
	const orName = ", or name the dialect"
	spell := func(weekdays syntax.WeekdaySet) string {
		return strings.Replace(notation.Weekdays(weekdays), "*", "every day", 1)
	}
	spring := "Spring reads it as " + spell(fault.Spring)
	if fault.Quartz == 0 {
		hint := "write " + with(fault.Spring)
		if len(e.fields) < 7 { // Spring has no year
			hint += orName
		}
		return syntax.NewNote("ambiguous-weekday", fault.Field, fault.At.Span, "ambiguous: Quartz, where Sunday is 1, has no weekday 0, and "+spring, hint)
	}
	return syntax.NewNote("ambiguous-weekday", fault.Field, fault.At.Span,
		"ambiguous: Quartz reads it as "+spell(fault.Quartz)+", and "+spring,
		"write "+with(fault.Quartz)+" for Quartz's reading or "+with(fault.Spring)+" for Spring's"+orName)
}
