package hint

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file words the faults of an expression as a whole.

const quotes = "\"'`“”‘’„«»＂"

// note blames no one field.
func (e *explainer) note(code string, start, end int, reason, hint string) syntax.Note {
	return syntax.NewNote(code, syntax.NoField, syntax.Between(start, end), reason, hint)
}

// interval explains one of a form. A named system may have another form, or none.
func (e *explainer) interval(form dialect.Interval, start, end int) syntax.Note {
	hint := "write the times as fields"
	switch own := e.Rules.Intervals; {
	case e.Detected, own != dialect.NoIntervals && own == form:
		hint += ", or use it where a trigger is taken"
	case own != dialect.NoIntervals:
		hint += `, or the interval as in "` + own.Example() + `"`
	case e.Rules.IntervalSetting != "":
		hint = "use " + e.Rules.IntervalSetting
	default:
		hint += "; " + e.Rules.SystemName() + " has no intervals"
	}
	return e.note("interval", start, end, "this is an interval, not a calendar", hint)
}

// commonCause looks behind a failed parse for a slip that explains it better
// than the first bad field does.
func (e *explainer) commonCause() (syntax.Note, bool) {
	body, start, end := e.At(e.Body), int(e.Body.Start), int(e.Body.End)
	first, size := utf8.DecodeRuneInString(body)
	last, lastSize := utf8.DecodeLastRuneInString(body)
	switch {
	case strings.ContainsRune(quotes, first):
		return e.note("quotes", start, start+size, "quotes are not part of an expression", "remove them"), true
	case len(e.Tokens) == 2 && e.Tokens[0].Kind == syntax.Dash:
		return e.note("off", start, end, "- switches a job off and is not a calendar", "write an expression, or use it where a trigger is taken"), true
	case syntax.HasPrefix(body, "rate("):
		return e.interval(dialect.RateCall, start, end), true
	case e.Detected && !e.Rules.Wrapped && strings.Contains(body, ":") && e.Parses(dialect.Systemd, body):
		return e.note("wrong-dialect", start, end, "this is systemd's grammar, which is never detected", "name the systemd dialect"), true
	}
	for i := range e.fields {
		if note, ok := e.oddField(i); ok {
			return note, true
		}
	}
	if strings.ContainsRune(quotes, last) {
		return e.note("quotes", end-lastSize, end, "quotes are not part of an expression", "remove them"), true
	}
	return e.bareEventBridge()
}

// oddField recognises a run of text between spaces that is not a field at all.
func (e *explainer) oddField(index int) (syntax.Note, bool) {
	toks := e.fields[index]
	head, tail := toks[0], toks[len(toks)-2]
	start, end := int(head.Start), int(e.Body.End)
	text, isLast := e.Text[start:end], index == len(e.fields)-1
	blame := func(t syntax.Token, reason, hint string) (syntax.Note, bool) {
		return syntax.NewNote("bad-item", syntax.NoField, t.Span, reason, hint), true
	}
	// A crontab line's command, as opposed to a misspelt last field.
	isCommand := index >= 5 && (head.Kind == syntax.Slash && toks[1].Kind == syntax.Unknown ||
		head.Kind == syntax.Unknown && (index == 5 && !isLast || index >= e.Rules.Most() || strings.ContainsAny(text, "./")))
	switch {
	case syntax.HasPrefix(text, "cron ("):
		return blame(head, "a space stands between cron and (", "remove it")
	case syntax.HasPrefix(text, "CRON_TZ"), syntax.HasPrefix(text, "TZ"):
		return e.note("misplaced-zone", start, end, "a zone goes once, before the fields, with no space around the =", e.placeZone("Europe/Paris")), true
	case index == 0 && head.Kind == syntax.Unknown && zone.Load(syntax.FirstWord(text)) != nil:
		return e.misplacedZone(start, syntax.FirstWord(text)), true
	case isComment(text), isCommand, index >= 5 && isLast && zone.Load(text) != nil:
		return e.trailingText(start, "the fields"), true
	case index > 0 && (head.Kind == syntax.Comma || head.Kind == syntax.Dash || head.Kind == syntax.Slash && toks[1].Kind == syntax.End):
		return blame(head, "a field cannot start with this", "remove the spaces around it, or write a value before it")
	case tail.Kind == syntax.Dash && !isLast:
		return blame(tail, "a range has no end, or a space after this splits it in two", "write both ends with no spaces, as in 1-5")
	}
	return syntax.Note{}, false
}

func isComment(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return syntax.Fold(first) == '#' || strings.HasPrefix(text, "//")
}

func (e *explainer) trailingText(start int, after string) syntax.Note {
	end := int(e.Body.End)
	switch text := e.Text[start:end]; {
	case isComment(text):
		return e.note("trailing-text", start, end, "a comment is not part of an expression", "remove it")
	case zone.Load(text) != nil:
		return e.misplacedZone(start, text)
	}
	return e.note("trailing-text", start, end, "text follows "+after, "remove it; a crontab line's command is not part of the expression")
}

func (e *explainer) misplacedZone(start int, name string) syntax.Note {
	return e.note("misplaced-zone", start, start+len(name), "a time zone is not a field", e.placeZone(zone.Load(name).String()))
}

// placeZone says where a zone goes: in our own prefix, or in the named system's
// setting.
func (e *explainer) placeZone(name string) string {
	switch {
	case e.Detected, e.Rules.WithZone != nil:
		return "write " + syntax.PrefixZone(name, "before the fields")
	case e.Rules.ZoneSetting == "":
		return "remove it; " + e.Rules.Name + " takes no zone for a schedule"
	}
	return "remove it, and set " + e.Rules.ZoneSetting
}

// startOfRest returns where the body goes on after the blanks at an offset.
func (e *explainer) startOfRest(offset int) int {
	return int(e.Body.End) - len(strings.TrimLeftFunc(e.Text[offset:e.Body.End], syntax.IsBlank))
}

func (e *explainer) unclosedWrapper(opening syntax.Span) syntax.Note {
	if body := e.At(e.Body); strings.Count(body, "(") < strings.Count(body, ")") {
		return e.trailingText(e.startOfRest(int(e.Body.Start)+strings.LastIndexByte(body, ')')+1), "cron(...)")
	}
	return syntax.NewNote("bad-item", syntax.NoField, opening, "cron( is never closed", "end the expression with )")
}

func (e *explainer) unknownMacro() syntax.Note {
	name := syntax.FirstWord(e.At(e.Body))
	start, end := int(e.Body.Start), int(e.Body.Start)+len(name)
	switch {
	case end < int(e.Body.End) && e.Parses(dialect.Auto, name):
		return e.trailingText(e.startOfRest(end), strings.ToLower(syntax.Trim(name)))
	case syntax.HasPrefix(name, "@every"):
		return e.interval(dialect.EveryMacro, start, end)
	case syntax.HasPrefix(name, "@delay"):
		return e.interval(dialect.NoIntervals, start, end)
	case strings.EqualFold(name, "@reboot"):
		return e.note("reboot", start, end, "@reboot is an event and has no fire times", "run the job when the program starts")
	}
	hint := "the macros are @yearly, @annually, @monthly, @weekly, @daily, @midnight and @hourly"
	if !e.Detected && e.Rules.Macros == dialect.NoMacros {
		hint = e.Rules.Name + " has no macros; write the fields"
	}
	return e.note("unknown-macro", start, end, "unknown macro", hint)
}

// bareEventBridge recognises six fields that end with a year. A plain number
// out of range is no evidence: 0 0 24 * * * is hour 24, not the 24th.
func (e *explainer) bareEventBridge() (syntax.Note, bool) {
	if !e.Detected || len(e.fields) != 6 || e.Rules.Wrapped {
		return syntax.Note{}, false
	}
	day, weekday, year := e.fields[2][0], e.fields[4][0], e.fields[5][0]
	if day.Kind != syntax.Question && weekday.Kind != syntax.Question && weekday.Kind != syntax.WeekdayName && year.Value < syntax.MinYear ||
		!e.Parses(dialect.EventBridge, e.At(e.Body)) {
		return syntax.Note{}, false
	}
	return syntax.NewNote("bare-eventbridge", e.Faults[0].Field, e.Faults[0].At.Span,
		"six fields start with seconds, but these look like EventBridge's, from minute to year",
		"add the seconds in front, or wrap them in cron(...), or name the EventBridge dialect"), true
}

// conversion ends a hint with the named system's text for what detection makes of
// the fields, if there is one.
func (e *explainer) conversion() string {
	from, converted := e.Convert(e.Text)
	if converted == "" || len(converted) > longestOffer || !e.Zone.IsEmpty() {
		return ""
	}
	return "; for what " + from + ` means by these, write "` + converted + `"`
}

func (e *explainer) wrongFieldCount() syntax.Note {
	count, rules, end := len(e.fields), e.Rules, int(e.Body.End)
	wanted := fmt.Sprintf("%s has %d: %s", rules.Name, rules.Fewest(), fieldNames(rules.FirstOf(rules.Fewest()), rules.Fewest()))
	if e.Detected && !rules.Wrapped {
		wanted = "write 5 (" + fieldNames(syntax.Minute, 5) + "), 6 (seconds first) or 7 (a year last)"
	} else if rules.OptionalFirst && rules.OptionalLast {
		wanted += "; a sixth is the " + rules.Last.String() + ", and seven start with the " + rules.First.String()
	} else if rules.OptionalLast {
		wanted += ", and then an optional " + rules.Last.String()
	} else if rules.OptionalFirst {
		wanted += ", with an optional " + rules.First.String() + " first"
	}
	wanted += e.conversion()

	if count > rules.Most() {
		return e.note("field-count", int(e.fields[rules.Most()][0].Start), end, fmt.Sprintf("too many fields: found %d", count), wanted)
	}
	reason := fmt.Sprintf("a field is missing: found %d", count)
	unknown := slices.IndexFunc(e.Tokens, func(t syntax.Token) bool { return t.Kind == syntax.Unknown })
	switch {
	case count == 0:
		reason = "the expression is empty"
	case slices.ContainsFunc(e.Tokens, func(t syntax.Token) bool { return t.Kind == syntax.Comma && t.Value != 0 }):
		reason += ", as a space after a comma continues the list"
	case unknown >= 0:
		at := e.Tokens[unknown].Span
		return syntax.NewNote("field-count", syntax.NoField, at, unknownText(e.At(at))+", and "+reason, wanted)
	case strings.Contains(e.At(e.Body), "**"):
		reason += "; fields need spaces between them"
	}
	return e.note("field-count", end, end, reason, wanted)
}
