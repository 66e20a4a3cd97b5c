package cronexpr

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// This file words the faults of an expression as a whole.

const quotes = "\"'`“”‘’„«»＂"

// commonCause looks behind a failed parse for a slip that explains it better
// than the first bad field does.
func (r *reader) commonCause(toks []token) *SyntaxError {
	body := r.text[r.from:]
	first, size := utf8.DecodeRuneInString(body)
	last, lastSize := utf8.DecodeLastRuneInString(body)
	switch {
	case strings.ContainsRune(quotes, first):
		return r.fault(noField, r.from, r.from+size, "quotes are not part of an expression", "remove them")
	case len(toks) == 2 && toks[0].kind == tokDash:
		return r.tokenFault(noField, toks[0], "- switches a job off and is not a calendar", useTrigger)
	case hasPrefixFold(body, "rate("):
		return r.fault(noField, r.from, len(r.text), "this is an interval, not a calendar", useTrigger)
	}

	number := 0 // of the field, from 1
	for i := range toks {
		if i > 0 && toks[i-1].kind != tokEnd {
			continue
		}
		number++
		if err := r.oddField(number, toks[i:]); err != nil {
			return err
		}
	}
	if strings.ContainsRune(quotes, last) {
		return r.fault(noField, len(r.text)-lastSize, len(r.text), "quotes are not part of an expression", "remove them")
	}
	return r.bareEventBridge(toks)
}

// oddField recognises a run of text between spaces that is not a field at all.
func (r *reader) oddField(number int, toks []token) *SyntaxError {
	head, text := toks[0], r.text[toks[0].start:]
	// A crontab line's command, as opposed to a misspelt last field.
	isCommand := number > 5 && (head.kind == tokSlash && toks[1].kind == tokUnknown ||
		head.kind == tokUnknown && (number < r.layout.count && number == 6 || number > r.rules.most || strings.ContainsAny(text, "./")))
	switch {
	case hasPrefixFold(text, "cron ("):
		return r.tokenFault(noField, head, "a space stands between cron and (", "remove it")
	case hasPrefixFold(text, "CRON_TZ"), hasPrefixFold(text, "TZ"):
		return r.fault(noField, int(head.start), len(r.text), "a zone goes once, before the fields, with no space around the =", "write it as in CRON_TZ=Europe/Paris 0 9 * * *")
	case isComment(text), isCommand:
		return r.trailingText(int(head.start), "the fields")
	case number > 1 && (head.kind == tokComma || head.kind == tokDash || head.kind == tokSlash && toks[1].kind == tokEnd):
		return r.tokenFault(noField, head, "a field cannot start with this", "remove the spaces around it, or write a value before it")
	}
	if end := slices.IndexFunc(toks, func(t token) bool { return t.kind == tokEnd }); toks[end-1].kind == tokDash && end+1 < len(toks) {
		return r.tokenFault(noField, toks[end-1], "a range has no end, or a space after this splits it in two", "write both ends with no spaces, as in 1-5")
	}
	if err := r.strayComma(noField, toks); err != nil && r.faults[0].Field == "" {
		return err
	}
	return nil
}

func isComment(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return foldPunctuation(first) == '#' || strings.HasPrefix(text, "//")
}

func (r *reader) trailingText(start int, after string) *SyntaxError {
	if isComment(r.text[start:]) {
		return r.fault(noField, start, len(r.text), "a comment is not part of an expression", "remove it")
	}
	return r.fault(noField, start, len(r.text), "text follows "+after, "remove it; a crontab line's command is not part of the expression")
}

// bareEventBridge recognises six fields that end with a year. A plain number
// out of range is no evidence: 0 0 24 * * * is hour 24, not the 24th.
func (r *reader) bareEventBridge(toks []token) *SyntaxError {
	if !r.detected || r.layout.count != 6 || r.out.dialect == EventBridge {
		return nil
	}
	day, weekday, year := toks[r.layout.starts[2]], toks[r.layout.starts[4]], toks[r.layout.starts[5]]
	if day.kind != tokQuestion && weekday.kind != tokQuestion && weekday.kind != tokWeekday && year.value < minYear {
		return nil
	}
	var other reader
	if other.read(Parser{Dialect: EventBridge, HashKey: r.hashKey}, r.text[r.from:]); other.faults != nil {
		return nil
	}
	cause := *r.faults[0]
	cause.Reason = "six fields start with seconds, but these look like EventBridge's, from minute to year"
	cause.Hint = "wrap them in cron(...) or name the EventBridge dialect; or add the seconds in front"
	return &cause
}

func (r *reader) wrongFieldCount(toks []token) *SyntaxError {
	count, rules := r.layout.count, r.rules
	wanted := fmt.Sprintf("%s has %d: %s", rules.name, rules.fewest, fieldNames(rules.first, rules.fewest))
	if r.detected && r.out.dialect != EventBridge {
		wanted = "write 5 (" + fieldNames(minuteField, 5) + "), 6 (seconds first) or 7 (a year last)"
	} else if rules.most > rules.fewest {
		wanted += ", and then an optional year"
	}

	if count > rules.most {
		extra := int(toks[r.layout.starts[rules.most]].start)
		return r.fault(noField, extra, len(r.text), fmt.Sprintf("too many fields: found %d", count), wanted)
	}
	reason := fmt.Sprintf("a field is missing: found %d", count)
	unknown := slices.IndexFunc(toks, func(t token) bool { return t.kind == tokUnknown })
	switch {
	case count == 0:
		reason = "the expression is empty"
	case slices.ContainsFunc(toks, func(t token) bool { return t.kind == tokComma && t.value != 0 }):
		reason += ", as a space after a comma continues the list"
	case unknown >= 0:
		t := toks[unknown]
		return r.tokenFault(noField, t, unknownText(r.text[t.start:t.end])+", and "+reason, wanted)
	case strings.Contains(r.text, "**"):
		reason += "; fields need spaces between them"
	}
	return r.fault(noField, len(r.text), len(r.text), reason, wanted)
}

// refuseAmbiguousWeekday fails if the shape of the text does not show whether
// its weekday numbers are Quartz's or Spring's.
func (r *reader) refuseAmbiguousWeekday(toks []token) {
	noQuestion := toks[r.layout.starts[dayField]].kind != tokQuestion
	suspect := noQuestion && (r.layout.count == 7 || r.wrote(weekdayField, hasOrdinal))
	weekdayFailed := slices.IndexFunc(r.faults, func(e *SyntaxError) bool { return e.Field == weekdayField.String() })
	if !suspect && (weekdayFailed < 0 || r.out.dialect != Quartz) {
		return
	}

	start, end := int(toks[r.layout.starts[weekdayField]].start), len(r.text)
	if r.layout.count == 7 {
		end = int(toks[r.layout.starts[yearField]-1].end)
	}
	quartz, spring := r.weekdaysIn(Quartz, start, end), r.weekdaysIn(Spring, start, end)
	if spring == "" {
		return // wrong in any dialect, and reported already
	}
	reading := "Quartz reads it as " + quartz
	if quartz == "" {
		reading = "Quartz, where Sunday is 1, has no weekday 0"
	}
	hint := "write the weekdays by name"
	if quartz != "" || r.layout.count < 7 { // Spring has no year
		hint += ", or name the dialect (Parser.Dialect, --dialect)"
	}
	err := r.fault(weekdayField, start, end, "ambiguous: "+reading+", and Spring reads it as "+spring, hint)
	if weekdayFailed >= 0 {
		r.faults[weekdayFailed] = err
	} else {
		r.fail(err)
	}
}

// weekdaysIn returns, by name, how a dialect with seconds reads
// r.text[start:end] as the weekday field, or "" if it cannot.
func (r *reader) weekdaysIn(d Dialect, start, end int) string {
	other := reader{text: r.text[:end], hashKey: r.hashKey, rules: &dialects[d]}
	if other.readField(weekdayField, lex(nil, other.text, start, &other.layout)) != nil {
		return ""
	}
	other.compile()
	return other.out.fields.weekdayText()
}
