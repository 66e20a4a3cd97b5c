package timeline

import (
	"encoding/binary"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// A Table holds every start of every row in little space, so that a page can list
// the exact starts in any range of time with no knowledge of cron.
type Table struct {
	Origin int64    `json:"origin"` // the Unix time of minute 0
	Days   [][]byte `json:"days"`   // each is 24 hours of 8 bytes, with minute m as bit m%8 of byte m/8
	Series []Series `json:"series"`
	Rows   []int    `json:"rows"` // the index of each row's series
}

// A Series is the starts of one or more rows.
type Series struct {
	Days    []int         `json:"days"`    // for each 24 hours from the origin, an index of Table.Days
	Seconds []int         `json:"seconds"` // the starts within each of its minutes
	Except  map[int][]int `json:"except"`  // but for these minutes, in which the clock changes
}

// Table returns the starts of all rows.
func (t *Timeline) Table() Table {
	table := Table{Origin: t.grid.origin.Unix(), Rows: []int{}}
	dayIndex, seriesIndex := map[*day]int{}, map[series]int{}
	for _, r := range t.Rows {
		s := r.series()
		if _, ok := seriesIndex[s]; !ok {
			entry := t.secondsOf(s)
			for _, d := range t.grid.minutesOf(s).days {
				if _, ok := dayIndex[d]; !ok {
					packed, _ := binary.Append(nil, binary.LittleEndian, d[:]) // it takes any array of integers
					dayIndex[d], table.Days = len(table.Days), append(table.Days, packed)
				}
				entry.Days = append(entry.Days, dayIndex[d])
			}
			seriesIndex[s], table.Series = len(table.Series), append(table.Series, entry)
		}
		table.Rows = append(table.Rows, seriesIndex[s])
	}
	return table
}

// secondsOf returns a Series with all but its Days.
func (t *Timeline) secondsOf(s series) Series {
	entry := Series{Seconds: []int{}, Except: map[int][]int{}}
	if s.expression.IsZero() {
		return entry
	}
	inUTC, first, _ := usualDay(s.expression)
	steady := series{expression: inUTC}
	entry.Seconds = steady.secondsAt(first.Truncate(time.Minute))
	for p := range zone.Periods(s.expression.Location(), t.grid.origin.Unix(), t.Until.Unix()) {
		if change := time.Unix(p.Start, 0).Truncate(time.Minute); !change.Before(t.grid.origin) {
			entry.Except[t.grid.minuteOf(change)] = s.secondsAt(change)
		}
	}
	return entry
}
