package rrule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner/internal/scan"
)

const (
	// maxCount bounds the days that compiling a rule goes through.
	maxCount = 1_000_000
	// maxInterval is over 30 years in seconds, and fits 32 bits.
	maxInterval = 1_000_000_000
)

// readRule reads the parts of an RRULE.
func (r *reader) readRule() *cronexpr.SyntaxError {
	parsed := rule{interval: 1, weekStart: int(time.Monday)}
	names := map[string]scan.Word{}
	r.SkipBlanks()
	start := r.Here()
	for more := part().MatchString(r.Rest()); more; more = r.takePartSeparator() {
		name := r.Word("=;)")
		upper := strings.ToUpper(name.Text)
		if _, repeated := names[upper]; repeated {
			return name.Error("repeated-part", "this part is given twice", "give it once, with commas between several values")
		}
		names[upper] = name
		if !r.Take("=") {
			return name.Error("bad-item", `want "=" and a value right after this`, "write a part such as COUNT=10")
		}
		if err := parsed.set(name, r.List(";)")); err != nil {
			if err.Code != "unknown-part" {
				err.Field = upper
			}
			return err
		}
		if r.clockPart.Text == "" && (upper == "BYHOUR" || upper == "BYMINUTE" || upper == "BYSECOND") {
			r.clockPart = name
		}
	}
	if _, ok := names["FREQ"]; !ok {
		return start.Error("missing-part", "a rule needs a FREQ", "add a part such as FREQ=WEEKLY")
	}
	r.rules = append(r.rules, parsed)
	return parsed.check(names)
}

// takePartSeparator passes over a semicolon, if another part of the rule follows it.
func (r *reader) takePartSeparator() bool {
	ahead := r.Scanner
	if !ahead.Take(";") {
		return false
	}
	ahead.SkipBlanks()
	if _, _, isZone := syntax.CutZone(ahead.Rest()); isZone || !part().MatchString(ahead.Rest()) {
		return false
	}
	r.Scanner = ahead
	return true
}

// set reads the values of one part.
func (r *rule) set(name scan.Word, values []scan.Word) (err *cronexpr.SyntaxError) {
	upper := strings.ToUpper(name.Text)
	for l, about := range lists {
		if about.name == upper {
			return r.setList(list(l), values)
		}
	}
	switch value := values[0]; upper {
	case "BYDAY":
		return r.setByDay(values)
	case "FREQ":
		var freq int
		freq, err = readName(value, frequencyNames)
		r.freq = frequency(freq)
	case "INTERVAL":
		r.interval, err = readNumber(value, 1, maxInterval)
	case "COUNT":
		r.count, err = readNumber(value, 1, maxCount)
	case "UNTIL":
		r.until, err = readStamp(value)
	case "WKST":
		r.weekStart, err = readName(value, weekdayNames)
	case "DTSTART", "TZID":
		return name.Error("unknown-part", "this is not a part of RRULE", "put it on a line of its own, as in DTSTART;TZID=Europe/Berlin:20270105T090000")
	case "BYWEEKDAY":
		return name.Error("unknown-part", "RFC 5545 has no such part", "write BYDAY")
	default:
		return name.Error("unknown-part", "RFC 5545 has no such part", "check its spelling, or remove it")
	}
	if err == nil && len(values) > 1 {
		return values[1].Error("bad-item", "this part has one value", "remove the others")
	}
	return err
}

func (r *rule) setList(l list, values []scan.Word) *cronexpr.SyntaxError {
	for _, value := range values {
		n, err := readNumber(value, lists[l].least, lists[l].most)
		if err != nil {
			return err
		}
		r.by[l] = r.by[l].with(n)
	}
	return nil
}

func (r *rule) setByDay(values []scan.Word) *cronexpr.SyntaxError {
	for _, value := range values {
		name := strings.TrimLeftFunc(value.Text, func(c rune) bool { return strings.ContainsRune("+-0123456789", syntax.Fold(c)) })
		ordinal := scan.Word{Text: strings.TrimSuffix(value.Text, name), Start: value.Start}
		weekday, err := readName(scan.Word{Text: name, Start: value.Start + len(ordinal.Text)}, weekdayNames)
		n := 0
		if err == nil && ordinal.Text != "" {
			n, err = readNumber(ordinal, -53, 53)
		}
		if err != nil {
			return err
		}
		r.byDay[weekday] = r.byDay[weekday].with(n)
	}
	return nil
}

func (ns numbers) with(n int) numbers {
	if i, found := slices.BinarySearch(ns, n); !found {
		return slices.Insert(ns, i, n)
	}
	return ns
}

func readName(word scan.Word, names []string) (int, *cronexpr.SyntaxError) {
	if i := slices.Index(names, strings.ToUpper(word.Text)); i >= 0 {
		return i, nil
	}
	return 0, word.Error("bad-item", "not a value of this part", "write "+english.Join(names, "or"))
}

// readNumber reads a number in a range. One that goes below 0 leaves 0 out.
func readNumber(word scan.Word, least, most int) (int, *cronexpr.SyntaxError) {
	advice := fmt.Sprintf("write %d to %d", least, most)
	if least < 0 {
		advice = fmt.Sprintf("write 1 to %d, or -1 to %d to count from the end", most, least)
	}
	// Atoi gives the largest int for a number that does not fit, and 0 for none.
	switch n, err := strconv.Atoi(strings.Map(syntax.Fold, word.Text)); {
	case err != nil && n == 0:
		return 0, word.Error("bad-item", "not a number", advice)
	case n < least || n > most || n == 0 && least < 0:
		return 0, word.Error("out-of-range", "out of range", advice)
	default:
		return n, nil
	}
}

// check refuses the parts that do not go together. names says where each stands.
func (r *rule) check(names map[string]scan.Word) *cronexpr.SyntaxError {
	forbid := func(name, reason, advice string) *cronexpr.SyntaxError {
		return names[name].Error("forbidden-part", reason, advice)
	}
	freq, selects := "FREQ="+frequencyNames[r.freq], r.hasByDay()
	for l, about := range lists {
		if r.by[l] != nil && slices.Contains(about.forbiddenIn, r.freq) {
			return forbid(about.name, "this part does not go with "+freq, "remove it, or write FREQ=YEARLY")
		}
		selects = selects || r.by[l] != nil && list(l) != bySetPos
	}
	switch {
	case r.count > 0 && r.until.form != absent:
		return forbid("UNTIL", "a rule ends by COUNT or by UNTIL", "remove one of them")
	case r.hasOrdinals() && r.freq < monthly:
		return forbid("BYDAY", "a weekday has no number with "+freq, "remove the number, or write FREQ=MONTHLY")
	case r.hasOrdinals() && r.by[byWeekNo] != nil:
		return forbid("BYDAY", "a weekday has no number with BYWEEKNO", "remove the number")
	case r.by[bySetPos] != nil && !selects:
		return forbid("BYSETPOS", "this picks among the times that another BY part gives", "add one, such as BYDAY=MO,TU,WE,TH,FR")
	}
	return nil
}
