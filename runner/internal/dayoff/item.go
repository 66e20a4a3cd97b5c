// Package dayoff holds sets of days off, and reads and writes the list that
// follows "except" in a trigger.
package dayoff

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/scan"
)

// An Item is one entry in a list of days off.
type Item struct {
	form        form
	first, last int   // of a range, or both the same
	month, row  int   // for an ordinal: 0 for every month, and its row in a WeekdaySet
	Err         error // why there is no such day; the other fields then mean nothing
}

type form uint8

const (
	unset   form = iota
	dated        // day numbers
	yearly       // day numbers in a leap year; the range may wrap
	weekly       // weekdays; the range may wrap
	ordinal      // one weekday
)

// Unset stands for an Item that was never given a value.
var Unset = Item{Err: errors.New("a day off that is not set")}

// Date returns one date.
func Date(year, month, day int) Item {
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > zone.DaysIn(year, month) {
		return Item{Err: fmt.Errorf("there is no date %04d-%02d-%02d", year, month, day)}
	}
	n := zone.FirstOfMonth(year, month) + day - 1
	return Item{form: dated, first: n, last: n}
}

// Yearly returns one date of every year that has it.
func Yearly(month, day int) Item {
	item := Date(zone.LeapYear, month, day)
	if item.Err != nil {
		return Item{Err: fmt.Errorf("no year has a month %d with a day %d", month, day)}
	}
	item.form = yearly
	return item
}

// Weekday returns one day of every week.
func Weekday(day int) Item {
	if day < 0 || day > 6 {
		return Item{Err: fmt.Errorf("there is no weekday %d", day)}
	}
	return Item{form: weekly, first: day, last: day}
}

// Ordinal returns the nth such weekday of a month, or the last if n is -1. Month
// 0 is every month.
func Ordinal(month, weekday, n int) Item {
	item := Weekday(weekday)
	item.form, item.month, item.row = ordinal, month, n-1
	switch {
	case month < 0 || month > 12:
		item.Err = fmt.Errorf("there is no month %d", month)
	case n == -1:
		item.row = syntax.LastRow
	case n < 1 || n > 5:
		item.Err = errors.New("a month has the 1st to the 5th of a weekday, and the last")
	}
	return item
}

// Through returns the range from the first day of i to the last of end. Both must
// be dates, days of the year or weekdays.
func (i Item) Through(end Item) Item {
	switch {
	case i.Err != nil:
		return i
	case end.Err != nil:
		return end
	case i.form != end.form || i.form == ordinal:
		i.Err = errors.New("a range runs between two dates, two days of the year or two weekdays")
	case i.form == dated && end.last < i.first:
		i.Err = errors.New("the range ends before it starts")
	}
	i.last = end.last
	return i
}

// Read reads a list of days off.
func Read(s *scan.Scanner) (items []Item, err *cronexpr.SyntaxError) {
	for _, word := range s.List(";)") {
		text := strings.ToUpper(strings.Map(syntax.Fold, word.Text))
		first, last, isRange := strings.Cut(strings.ReplaceAll(text, "…", ".."), "..")
		if weekdayRange().MatchString(text) {
			first, last, isRange = strings.Cut(text, "-")
		}
		item := readItem(first)
		if isRange {
			item = item.Through(readItem(last))
		}
		if item.Err != nil {
			return nil, word.Error("bad-day", item.Err.Error(), "write days such as 2027-12-24, 2027-12-24..2028-01-02, 12-25 (month first), SAT, 11-THU#4 or 05-MONL")
		}
		items = append(items, item)
	}
	return items, nil
}

var (
	dateForm     = syntax.Pattern(`^(?:(\d{4})-)?(\d\d?)-(\d\d?)$`)
	weekdayForm  = syntax.Pattern(`^(?:(0?[1-9]|[1-9]\d)-)?([A-Z]+?)(L|#\d)?$`)
	weekdayRange = syntax.Pattern(`^[A-Z]+-[A-Z]+$`)
)

func readItem(text string) Item {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // the patterns let only a few digits through, or none
		return n
	}
	if match := dateForm().FindStringSubmatch(text); match != nil && match[1] != "" {
		return Date(number(match[1]), number(match[2]), number(match[3]))
	} else if match != nil {
		return Yearly(number(match[2]), number(match[3]))
	}
	match := weekdayForm().FindStringSubmatch(text)
	for day := range 7 {
		switch {
		case match == nil || len(match[2]) < 3 || !syntax.HasPrefix(time.Weekday(day).String(), match[2]):
		case match[3] == "L":
			return Ordinal(number(match[1]), day, -1)
		case match[3] != "":
			return Ordinal(number(match[1]), day, number(match[3][1:]))
		case match[1] == "":
			return Weekday(day)
		}
	}
	return Item{Err: errors.New("not a day")}
}
