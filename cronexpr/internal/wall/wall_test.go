package wall

import (
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/expect"
)

// In 2027 Paris skips from 02:00 to 03:00 on 28 March, and goes back from 03:00
// to 02:00 on 31 October.
func inParis(t *testing.T, text string) time.Time {
	t.Helper()
	paris, err := cronexpr.LoadZone("Europe/Paris")
	expect.NoError(t, err)
	at, err := time.Parse(time.RFC3339, text)
	expect.NoError(t, err)
	return at.In(paris)
}

func TestInstant(t *testing.T) {
	for shown, want := range map[string]string{
		"2027-07-01T09:00:00.5Z": "2027-07-01T09:00:00.5+02:00",
		"2027-03-28T02:30:00Z":   "2027-03-28T01:59:59.999999999+01:00",
		"2027-03-28T03:00:00Z":   "2027-03-28T03:00:00+02:00",
		"2027-10-31T02:30:00Z":   "2027-10-31T02:30:00+02:00",
	} {
		at := inParis(t, shown)
		expect.Equal(t, shown, Instant(at.UTC(), at.Location()).Format(time.RFC3339Nano), want)
	}
}

func TestPass(t *testing.T) {
	for text, want := range map[string]int{
		"2027-10-31T01:59:59+02:00": 0,
		"2027-10-31T02:00:00+02:00": 1,
		"2027-10-31T02:59:59+02:00": 1,
		"2027-10-31T02:00:00+01:00": 2,
		"2027-10-31T02:59:59+01:00": 2,
		"2027-10-31T03:00:00+01:00": 0,
		"2027-03-28T03:00:00+02:00": 0,
		"2027-07-01T09:00:00+02:00": 0,
	} {
		at := inParis(t, text)
		expect.Equal(t, text, Pass(at), want)
		expect.Equal(t, text, Of(at).Format(time.RFC3339), text[:19]+"Z")
	}
}

func TestZoneName(t *testing.T) {
	for name, want := range map[string]string{"": "UTC+05:30", "Local": "Local (UTC+05:30)", "Asia/Kolkata": "Asia/Kolkata"} {
		expect.Equal(t, name, ZoneName(time.Unix(0, 0).In(time.FixedZone(name, 19800))), want)
	}
}
