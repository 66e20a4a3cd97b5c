package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cronexpr/cronexpr"
)

var (
	notDebian = regexp.MustCompile(strings.Join([]string{
		`(?i:\?|#|\b[HL]\b|\bLW\b|\d[LW]\b)`,
		`(^|[\s\pZ,])\w*/\d+`, // a step without a range or *
		`,[\s\pZ]`,
		`[^[:ascii:]\pZ]`,
		`@\w+`,
		`(?i:(CRON_)?TZ=[^\s\pZ]+)`, // makes the whole line a variable
		`[A-Za-z]{4,}`,              // its names have three letters
	}, "|"))
	debianMacro = regexp.MustCompile(`^[\s\pZ]*@[a-z]+$`)
	valueRange  = regexp.MustCompile(`\w+-\w+`)
)

// beyondDebian warns of a valid schedule that Debian's cron would not run as
// written, since its grammar is narrower than ours.
func (l crontabLine) beyondDebian(e cronexpr.Expression) []problem {
	text := l.schedule()
	if e.Dialect() != cronexpr.Unix || debianMacro.MatchString(text) { // the zero Expression has no dialect
		return nil
	}
	portable, err := e.Format(cronexpr.Unix)
	hint, at := "write "+portable, notDebian.FindStringIndex(text)
	if err != nil {
		hint, at = withoutPrefix(err), []int{0, len(text)}
	} else if at == nil {
		at = reversedRange(text)
	}
	if at == nil {
		return nil
	}
	if zonePrefix.MatchString(text) {
		hint += ", and set the zone elsewhere"
	}
	excerpt := strings.TrimLeftFunc(text[at[0]:at[1]], unicode.IsSpace)
	reason := "cronexpr reads this, but Debian's cron does not"
	if first := []rune(excerpt)[0]; first > unicode.MaxASCII { // it may pass for its ASCII twin
		reason = fmt.Sprintf("cronexpr reads the character %U, but Debian's cron does not", first)
	}
	return []problem{newProblem(severityWarning, l.text, cronexpr.Finding{
		Code: "not-debian", Offset: at[1] - len(excerpt), Excerpt: fmt.Sprintf("%.32s", excerpt), Reason: reason, Hint: hint,
	})}
}

// reversedRange returns where the first range that wraps lies, or nil.
func reversedRange(text string) []int {
	for _, at := range valueRange.FindAllStringIndex(text, -1) {
		if first, last, _ := strings.Cut(text[at[0]:at[1]], "-"); numberOf(last) < numberOf(first) {
			return at
		}
	}
	return nil
}

// numberOf reads a number or a three-letter name as Debian does, with Sunday 0.
func numberOf(value string) int {
	if n, err := strconv.Atoi(value); err == nil {
		return n
	}
	if month, err := time.Parse("Jan", value); err == nil {
		return int(month.Month())
	}
	return strings.Index("sun mon tue wed thu fri sat", strings.ToLower(value)) / len("sun ")
}
