package dialect_test

import (
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

func TestVerdicts(t *testing.T) {
	tabletest.Check(t, "testdata/verdicts.tsv", 2, func(row []string) []string {
		return tabletest.Findings(tabletest.Parser(t, row[0]), row[1], time.UTC)
	})
}

func TestReadInterval(t *testing.T) {
	for _, c := range []struct {
		form dialect.Interval
		text string
		want time.Duration // 0 if it is refused
	}{
		{dialect.EveryMacro, "@every 1h30m", 90 * time.Minute},
		{dialect.EveryMacro, "@every 2.9s", 2 * time.Second},
		{dialect.EveryMacro, "@every -5m", time.Second},
		{dialect.EveryMacro, "@every 1d", 0},
		{dialect.EveryMacro, "rate(1 day)", 0},
		{dialect.RateCall, "rate(1 day)", 24 * time.Hour},
		{dialect.RateCall, "rate(120 minutes)", 2 * time.Hour},
		{dialect.RateCall, "rate(1 days)", 0},
		{dialect.RateCall, "rate(60 seconds)", 0},
		{dialect.RateCall, "rate(0 minutes)", 0},
		{dialect.NoIntervals, "@every 1h", 0},
	} {
		if got, taken := c.form.Read(c.text); got != c.want || taken != (c.want != 0) {
			t.Errorf("%q: got %v, %v; want %v", c.text, got, taken, c.want)
		}
	}
}

func TestReadEvery(t *testing.T) {
	for _, c := range []struct {
		row      uint8
		argument string
		want     time.Duration
	}{
		{dialect.Robfig, "2.9s", 2 * time.Second},
		{dialect.Robfig, "1d500ms", 24 * time.Hour},
		{dialect.Kubernetes, "2.9s", 2900 * time.Millisecond},
		{255, "2.9s", 2900 * time.Millisecond},
	} {
		if got, err := dialect.Row(c.row).ReadEvery(c.argument); got.Elapsed != c.want || err != nil {
			t.Errorf("row %d, %q: got %v, %v; want %v", c.row, c.argument, got.Elapsed, err, c.want)
		}
	}
}

func TestEndsInYear(t *testing.T) {
	for _, c := range []struct {
		row    uint8
		fields int
		want   bool
	}{
		{dialect.Gorhill, 5, false},
		{dialect.Gorhill, 6, true},
		{dialect.Quartz, 6, false},
		{dialect.Quartz, 7, true},
		{dialect.Robfig, 6, false},
		{dialect.Unix, 6, false},
	} {
		if rules := dialect.Row(c.row); rules.EndsInYear(c.fields) != c.want {
			t.Errorf("%s, %d fields: want %v", rules.Name, c.fields, c.want)
		}
	}
}

func TestAgreeRate(t *testing.T) {
	for text, want := range map[string]string{
		"rate(1 days)": "rate(1 day)", "rate(5 hour)": "rate(5 hours)", "rate(01 minute)": "rate(01 minutes)", "rate(5 weeks)": "",
	} {
		expect.Equal(t, text, dialect.AgreeRate(text), want)
	}
}

func TestReadAt(t *testing.T) {
	for text, want := range map[string]bool{
		"at(2030-01-31T09:00:00)": true, "at(2030-01-31T9:00:00)": false, "at(2030-01-31T09:00:00.5)": false, "at(2030-02-31T09:00:00)": false,
	} {
		if wall, taken := dialect.ReadAt(text); taken != want || taken && !wall.Equal(time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC)) {
			t.Errorf("%q: got %v, %v", text, wall, taken)
		}
	}
}

func TestLoadZone(t *testing.T) {
	for _, c := range []struct {
		row        int
		name, want string // the offset in January, or the verdict
	}{
		{dialect.Kubernetes, "Asia/Tokyo", "+09:00"},
		{dialect.Kubernetes, "asia/tokyo", dialect.Refused},
		{dialect.Kubernetes, "Local", dialect.Refused},
		{dialect.Kubernetes, "PST", dialect.Refused},
		{dialect.Spring, "PST", "-08:00"},
		{dialect.Spring, "GMT-3:30", "-03:30"},
		{dialect.Spring, "GMT+0530", "+05:30"},
		{dialect.Spring, "GMT+08:00:00", "+08:00"},
		{dialect.Spring, "GMT+25", dialect.Misread},
		{dialect.Spring, "Mars/Olympus", dialect.Refused},
		{dialect.Unix, "Mars/Olympus", dialect.Misread},
	} {
		loc, note := dialect.Table[c.row].LoadZone(c.name)
		got := note.Code
		if loc != nil {
			got = time.Date(2027, 1, 1, 0, 0, 0, 0, loc).Format("-07:00")
		}
		if got != c.want {
			t.Errorf("%q in %s: got %s, want %s", c.name, dialect.Table[c.row].Name, got, c.want)
		}
	}
}
