package rezone

import (
	"cmp"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A dayShift moves the days of an expression by a few, and keeps its times.
type dayShift struct {
	from      *syntax.Sets
	by        int
	firstYear int
	Engine
}

// A source says which days count, of those that land in a year.
type source struct{ sameYear, overNewYear bool }

func (d dayShift) sets() ([]syntax.Sets, error) {
	// Most systems can say "either" only in five fields, which have no seconds.
	if d.by == 0 && (!d.from.EitherDay || d.from.Seconds == 1) {
		return []syntax.Sets{*d.from}, nil
	}
	all := source{true, true}
	if d.from.Years.IsEvery() {
		var wanted table
		for year := zone.FirstSampleYear; year <= zone.LastSampleYear; year++ {
			wanted.addYear(year, d.days(year, all))
		}
		return cover(wanted, *d.from, d.DayMask)
	}

	// A year gets days from itself if it is listed, and over New Year if its
	// neighbour is. Group the years by which they get, or keep the two sources
	// apart, whichever takes fewer expressions.
	grouped, apart := map[source][]int{}, map[source][]int{}
	for year := max(d.firstYear, syntax.MinYear); year <= syntax.MaxYear; year++ {
		gets := source{d.from.Years.Has(year), d.from.Years.Has(year - cmp.Compare(d.by, 0))}
		grouped[gets] = append(grouped[gets], year)
		for _, part := range []source{{sameYear: gets.sameYear}, {overNewYear: gets.overNewYear}} {
			apart[part] = append(apart[part], year)
		}
	}
	var fewest []syntax.Sets
	for i, years := range []map[source][]int{grouped, apart} {
		var list []syntax.Sets
		for _, gets := range []source{all, {sameYear: true}, {overNewYear: true}} {
			part, err := d.inYears(years[gets], gets)
			if err != nil {
				return nil, err
			}
			list = joinYears(list, part)
		}
		if i == 0 || len(list) < len(fewest) {
			fewest = list
		}
	}
	return fewest, nil
}

// joinYears adds sets to a list, each as more years of one that is otherwise the
// same, if there is one.
func joinYears(list, more []syntax.Sets) []syntax.Sets {
	for _, s := range more {
		i := slices.IndexFunc(list, func(other syntax.Sets) bool {
			other.Years = s.Years
			return other == s
		})
		if i < 0 {
			list = append(list, s)
			continue
		}
		for _, year := range s.Years.Members() {
			list[i].Years.Add(year)
		}
	}
	return list
}

// inYears returns sets for the days that land in some years from a source.
// Listing the leap years apart says what the day fields alone cannot.
func (d dayShift) inYears(years []int, gets source) ([]syntax.Sets, error) {
	var wanted table
	var byLength [2][]int
	base := *d.from
	base.Years = syntax.YearSet{}
	for _, year := range years {
		if days := d.days(year, gets); days != [13]uint32{} {
			base.Years.Add(year)
			wanted.addYear(year, days)
			byLength[leap(year)] = append(byLength[leap(year)], year)
		}
	}
	list, err := cover(wanted, base, d.DayMask)
	if err == nil || byLength[0] == nil || byLength[1] == nil {
		return list, err
	}
	common, commonErr := d.inYears(byLength[0], gets)
	leaps, leapErr := d.inYears(byLength[1], gets)
	return append(common, leaps...), cmp.Or(commonErr, leapErr)
}

// days returns the days that land in each month of a year: from that month, and
// from the one beside it.
func (d dayShift) days(year int, gets source) (months [13]uint32) {
	for month := 1; month <= 12; month++ {
		var days uint64
		if gets.sameYear {
			days = d.inMonth(year, month) << (2 + d.by) >> 2
		}
		length := zone.DaysIn(year, month)
		y, m, _ := time.Date(year, time.Month(month-cmp.Compare(d.by, 0)), 1, 0, 0, 0, 0, time.UTC).Date()
		switch beside := d.inMonth(y, int(m)); {
		case y == year && !gets.sameYear, y != year && !gets.overNewYear:
		case d.by > 0:
			days |= beside << d.by >> zone.DaysIn(y, int(m))
		default:
			days |= beside << (length + d.by)
		}
		months[month] = uint32(days & (2<<length - 2))
	}
	return months
}

// inMonth returns the days of a month that fire if its year is listed. The source
// says whether it is.
func (d dayShift) inMonth(year, month int) uint64 {
	if !syntax.Has(uint64(d.from.Months), month) {
		return 0
	}
	return d.DayMask(d.from, zone.DaysIn(year, month), zone.FirstWeekday(year, month))
}
