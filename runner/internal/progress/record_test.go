package progress

import (
	"math/rand/v2"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr/internal/expect"
)

func TestRecordReadsBack(t *testing.T) {
	for seed := range 200 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		anyTime := func() time.Time {
			return time.Unix(firstStorable.Unix()+random.Int64N(lastStorable.Unix()-firstStorable.Unix()), random.Int64N(1e9))
		}
		want := Record{
			Trigger: Quote(rapid.String().Example(seed)), Cursor: anyTime(), Fired: anyTime(),
			Paused: seed%2 == 0, Seen: anyTime(), Offset: rapid.Int().Example(seed),
		}
		for range seed % 5 {
			want.Going = append(want.Going, anyTime())
		}
		got, err := parseRecord(want.appendTo(nil))
		expect.NoError(t, err)
		expect.Equal(t, "record", got, want)
	}
}

func TestTimesThatJSONCannotHoldAreStoredAsTheNearestThatItCan(t *testing.T) {
	rec := Record{Trigger: Quote("-"), Cursor: lastStorable.Add(1), Fired: firstStorable.Add(-1), Seen: lastStorable}
	got, err := parseRecord(rec.appendTo(nil))
	expect.NoError(t, err)
	expect.Equal(t, "times", []time.Time{got.Cursor, got.Fired}, []time.Time{lastStorable, firstStorable})
}
