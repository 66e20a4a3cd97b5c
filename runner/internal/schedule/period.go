package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A period is a length of time as it was written.
type period struct {
	elapsed      time.Duration // if it has no months
	days, months int           // if it has nothing but whole ones
}

type unit struct {
	length time.Duration
	names  []string // the English word, the symbol, and any others
}

const oneDay = 24 * time.Hour

var units = []unit{
	{7 * oneDay, []string{"week", "w"}},
	{oneDay, []string{"day", "d"}},
	{time.Hour, []string{"hour", "h", "hr", "hrs"}},
	{time.Minute, []string{"minute", "m", "min", "mins"}},
	{time.Second, []string{"second", "s", "sec", "secs"}},
	{time.Millisecond, []string{"millisecond", "ms"}},
	{time.Microsecond, []string{"microsecond", "us", "µs", "μs"}},
	{time.Nanosecond, []string{"nanosecond", "ns"}},
}

var (
	foreign     = regexp.MustCompile(`[^[:ascii:]µμ]`)
	monthLike   = regexp.MustCompile(`^[\d.]+ ?M$`)
	wholeMonths = regexp.MustCompile(`^(?:(\d{1,9}) ?(?:mo|months?)|p(\d{1,9})m)$`)
	iso8601     = regexp.MustCompile(`^p((?:\d+[wd])*)(?:t(.+))?$`) // as Spring's settings have it
	term        = regexp.MustCompile(`^([\d.]+) ?(\pL+) ?`)

	errPeriod  = errors.New("want a period such as 1h30m, in units of w, d, h, m, s and ms, or whole months such as 3mo")
	errTooLong = errors.New("the period is not a number, or is over 292 years")
)

func parsePeriod(text string) (p period, err error) {
	text = strings.Join(strings.Fields(strings.Map(syntax.Fold, text)), " ")
	switch c := foreign.FindString(text); {
	case strings.Contains(text, "#"):
		return p, errors.New("a comment is not part of a trigger; remove it")
	case c != "":
		return p, fmt.Errorf("the character %U is not ASCII", []rune(c)[0])
	case monthLike.MatchString(text):
		return p, errors.New("the unit M may mean minutes or months; write m or mo")
	case strings.HasPrefix(text, "-"):
		return p, errors.New("the period must be positive")
	}
	text = strings.ToLower(strings.TrimPrefix(text, "+"))
	if match := wholeMonths.FindStringSubmatch(text); match != nil {
		p.months, err = strconv.Atoi(match[1] + match[2])
		return p, err
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		// Spring's settings are milliseconds, but few who write 5 or 3600 mean that.
		if n%1000 != 0 {
			return p, fmt.Errorf("%d needs a unit: write %[1]ds for seconds or %[1]dms for milliseconds", n)
		}
		text += "ms"
	}
	return parseTerms(iso8601.ReplaceAllString(text, "$1$2"))
}

// parseTerms adds up numbers with units.
func parseTerms(text string) (p period, err error) {
	wholeDays := true
	for first := true; first || text != ""; first = false {
		match := term.FindStringSubmatch(text)
		if match == nil {
			return p, errPeriod
		}
		number, name := match[1], match[2]
		i := slices.IndexFunc(units, func(u unit) bool { return slices.Contains(u.names, name) || name == u.names[0]+"s" })
		if i < 0 {
			return p, errPeriod
		}
		// ParseDuration is exact with fractions, but knows no unit above the hour.
		symbol, times := units[i].names[1], max(units[i].length/time.Hour, 1)
		if times > 1 {
			symbol = "h"
		}
		d, err := time.ParseDuration(number + symbol)
		if err != nil || d > (forever-p.elapsed)/times {
			return p, errTooLong
		}
		p.elapsed += d * times
		wholeDays = wholeDays && times > 1 && !strings.Contains(number, ".")
		text = text[len(match[0]):]
	}
	if wholeDays {
		p.days = int(p.elapsed / oneDay)
	}
	return p, nil
}

// periodWords says d in English: "1 hour and 30 minutes".
func periodWords(d time.Duration) string {
	var words []string
	for _, u := range units[2:] { // not in days, which would suggest a time of day
		if d >= u.length {
			words, d = append(words, english.Quantity(int(d/u.length), u.names[0])), d%u.length
		}
	}
	return english.Join(words, "and")
}
