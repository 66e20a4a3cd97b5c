package progress

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cronexpr/cronexpr/internal/journal"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// A Record is one job's progress. Its JSON is a stored format, with wall times.
type Record struct {
	Trigger Text        `json:"trigger"`
	Cursor  time.Time   `json:"cursor"` // see timing.Position
	Fired   time.Time   `json:"fired"`
	Going   []time.Time `json:"going"` // the fire times of runs that have begun and not ended
	Paused  bool        `json:"paused"`
	Seen    time.Time   `json:"seen"`   // when a Runner last had the job
	Offset  int         `json:"offset"` // of the Runner's zone from UTC at that time, in seconds
}

// A Text is a trigger's text as a JSON string, with its quotes and escapes. A job
// makes it once, for all its records.
type Text string

// Quote returns the Text of s.
func Quote(s string) Text {
	data, _ := json.Marshal(s) // a string cannot fail
	return Text(data)
}

// UnmarshalJSON keeps a JSON string as it is.
func (s *Text) UnmarshalJSON(data []byte) error {
	*s = Text(data)
	return json.Unmarshal(data, new(string))
}

func parseRecord(value []byte) (Record, error) {
	var rec Record
	err := json.Unmarshal(value, &rec)
	if err == nil && (rec.Trigger == "" || rec.Seen.IsZero()) {
		err = errors.New("it has no trigger or no date")
	}
	if err != nil {
		return Record{}, fmt.Errorf("%w: %w", journal.ErrDamaged, err)
	}
	return rec, nil
}

// appendTo appends the JSON of rec. A run waits for this, and json.Marshal would
// take longer than all the rest of starting it.
func (rec *Record) appendTo(b []byte) []byte {
	b = append(append(b, `{"trigger":`...), rec.Trigger...)
	b = appendTime(b, `,"cursor":`, rec.Cursor)
	if !rec.Fired.IsZero() {
		b = appendTime(b, `,"fired":`, rec.Fired)
	}
	if len(rec.Going) > 0 {
		b = appendTime(b, `,"going":[`, rec.Going[0])
		for _, t := range rec.Going[1:] {
			b = appendTime(b, ",", t)
		}
		b = append(b, ']')
	}
	if rec.Paused {
		b = append(b, `,"paused":true`...)
	}
	if rec.Offset != 0 {
		b = strconv.AppendInt(append(b, `,"offset":`...), int64(rec.Offset), 10)
	}
	return append(appendTime(b, `,"seen":`, rec.Seen), '}')
}

// The times that JSON can hold.
var (
	firstStorable = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	lastStorable  = time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC)
)

func appendTime(b []byte, prefix string, t time.Time) []byte {
	t = schedule.Earlier(lastStorable, schedule.Later(t, firstStorable))
	b = append(append(b, prefix...), '"')
	return append(t.UTC().AppendFormat(b, time.RFC3339Nano), '"')
}
