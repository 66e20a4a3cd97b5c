package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cronexpr/cronexpr/internal/journal"
)

// fileFormat names the file of [Open]: a journal with a record under each job's name.
var fileFormat = journal.Format{Name: "cronexpr-runner", Version: 1}

// A record is one job's progress. Its JSON is a stored format, with wall times.
type record struct {
	Trigger jsonString  `json:"trigger"`
	Cursor  time.Time   `json:"cursor"` // see position
	Fired   time.Time   `json:"fired"`
	Going   []time.Time `json:"going"` // the fire times of runs that have begun and not ended
	Paused  bool        `json:"paused"`
	Seen    time.Time   `json:"seen"`   // when a Runner last had the job
	Offset  int         `json:"offset"` // of Config.Location from UTC at that time, in seconds
}

// A jsonString is a text with its quotes and escapes.
type jsonString string

func (s *jsonString) UnmarshalJSON(data []byte) error {
	*s = jsonString(data)
	return json.Unmarshal(data, new(string))
}

func parseRecord(value []byte) (record, error) {
	var rec record
	err := json.Unmarshal(value, &rec)
	if err == nil && (rec.Trigger == "" || rec.Seen.IsZero()) {
		err = errors.New("it has no trigger or no date")
	}
	if err != nil {
		return record{}, fmt.Errorf("%w: %w", journal.ErrDamaged, err)
	}
	return rec, nil
}

// trigger returns the stored trigger. That is the zero Trigger, which equals no
// job's, if it was a Schedule of the user's or its zone has gone.
func (rec *record) trigger() Trigger {
	var t Trigger
	_ = json.Unmarshal([]byte(rec.Trigger), &t)
	return t
}

// appendTo appends the JSON of rec. A run waits for this, and json.Marshal would
// take longer than all the rest of starting it.
func (rec *record) appendTo(b []byte) []byte {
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
	t = earlier(lastStorable, later(t, firstStorable))
	b = append(append(b, prefix...), '"')
	return append(t.UTC().AppendFormat(b, time.RFC3339Nano), '"')
}
