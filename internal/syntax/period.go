package syntax

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// This file reads intervals, such as "@every 1h 30min" and "rate(5 minutes)", as
// people write them. Package dialect knows which spellings a system takes.

// A Period is a length of time as it was written.
type Period struct {
	Elapsed      time.Duration // if it has no months
	Days, Months int           // if it has nothing but whole ones
}

// A Unit is a length of time with a name.
type Unit struct {
	Length       time.Duration
	Word, Symbol string
	others       []string
}

const oneDay = 24 * time.Hour

// Units lists the units of a Period, longest first.
var Units = []Unit{
	{7 * oneDay, "week", "w", nil},
	{oneDay, "day", "d", nil},
	{time.Hour, "hour", "h", []string{"hr", "hrs"}},
	{time.Minute, "minute", "m", []string{"min", "mins"}},
	{time.Second, "second", "s", []string{"sec", "secs"}},
	{time.Millisecond, "millisecond", "ms", nil},
	{time.Microsecond, "microsecond", "us", []string{"µs", "μs"}},
	{time.Nanosecond, "nanosecond", "ns", nil},
}

func (u Unit) isNamed(name string) bool {
	return name == u.Word || name == u.Word+"s" || name == u.Symbol || slices.Contains(u.others, name)
}

// Pattern compiles a regular expression on its first use, so that a program
// which only parses expressions does not pay for it at its start.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	keywordForm = Pattern(`(?is)^(?:(@every|@delay|@once)(.*)|(rate)\s*\((.*)\))$`)
	foreign     = Pattern(`[^[:ascii:]µμ]`)
	monthLike   = Pattern(`^[\d.]+ ?M$`)
	wholeMonths = Pattern(`^(?:(\d{1,9}) ?(?:mo|months?)|p(\d{1,9})m)$`)
	iso8601     = Pattern(`^p((?:\d+[wd])*)(?:t(.+))?$`) // as Spring's settings have it
	term        = Pattern(`^([\d.]+) ?(\pL+) ?`)

	errPeriod  = errors.New("want a period such as 1h30m, in units of w, d, h, m, s and ms, or whole months such as 3mo")
	errTooLong = errors.New("the period is not a number, or is over 292 years")
)

// CutKeyword splits a text that is no calendar into its keyword and the rest. The
// keyword is "@every", "@delay", "@once" or "rate", or "" if the text has none.
func CutKeyword(text string) (keyword, argument string) {
	match := keywordForm().FindStringSubmatch(Trim(text))
	if match == nil {
		return "", ""
	}
	return strings.ToLower(match[1] + match[3]), Trim(match[2] + match[4])
}

// ParsePeriod reads a length of time: 1h30m, 5 minutes, PT5S, 5000 (ms) or 3mo.
func ParsePeriod(text string) (p Period, err error) {
	text = strings.Join(strings.Fields(strings.Map(Fold, text)), " ")
	switch c := foreign().FindString(text); {
	case strings.Contains(text, "#"):
		return p, errors.New("a comment is not part of a trigger; remove it")
	case c != "":
		return p, fmt.Errorf("the character %U is not ASCII", []rune(c)[0])
	case monthLike().MatchString(text):
		return p, errors.New("the unit M may mean minutes or months; write m or mo")
	case strings.HasPrefix(text, "-"):
		return p, errors.New("the period must be positive")
	}
	text = strings.ToLower(strings.TrimPrefix(text, "+"))
	if match := wholeMonths().FindStringSubmatch(text); match != nil {
		p.Months, err = strconv.Atoi(match[1] + match[2])
		return p, err
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		// Spring's settings are milliseconds, but few who write 5 or 3600 mean that.
		if n%1000 != 0 {
			return p, fmt.Errorf("%d needs a unit: write %[1]ds for seconds or %[1]dms for milliseconds", n)
		}
		text += "ms"
	}
	return parseTerms(iso8601().ReplaceAllString(text, "$1$2"))
}

// parseTerms adds up numbers with units.
func parseTerms(text string) (p Period, err error) {
	wholeDays := true
	for first := true; first || text != ""; first = false {
		match := term().FindStringSubmatch(text)
		if match == nil {
			return p, errPeriod
		}
		number, name := match[1], match[2]
		i := slices.IndexFunc(Units, func(u Unit) bool { return u.isNamed(name) })
		if i < 0 {
			return p, errPeriod
		}
		// ParseDuration is exact with fractions, but knows no unit above the hour.
		symbol, times := Units[i].Symbol, max(Units[i].Length/time.Hour, 1)
		if times > 1 {
			symbol = "h"
		}
		d, err := time.ParseDuration(number + symbol)
		if err != nil || d > (math.MaxInt64-p.Elapsed)/times {
			return p, errTooLong
		}
		p.Elapsed += d * times
		wholeDays = wholeDays && times > 1 && !strings.Contains(number, ".")
		text = text[len(match[0]):]
	}
	if wholeDays {
		p.Days = int(p.Elapsed / oneDay)
	}
	return p, nil
}
