package cronexpr_test

import (
	"archive/zip"
	"flag"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
)

// TestMain seeds the property tests. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var allDialects = []cronexpr.Dialect{cronexpr.Quartz, cronexpr.Spring, cronexpr.Unix, cronexpr.Kubernetes, cronexpr.EventBridge,
	cronexpr.Systemd, cronexpr.GitHub, cronexpr.Cloudflare, cronexpr.NodeCron, cronexpr.Robfig, cronexpr.Gorhill, cronexpr.BusyBox}

// A sample is valid, clean text in a dialect.
type sample struct {
	Dialect cronexpr.Dialect
	Text    string
}

func (s sample) parse(t rapid.TB) cronexpr.Expression {
	t.Helper()
	e, err := cronexpr.Parser{Dialect: s.Dialect}.Parse(s.Text)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func between(t *rapid.T, low, high int) int { return rapid.IntRange(low, high).Draw(t, "n") }

// drawField writes * or a list of items. names, if any, start at low.
func drawField(t *rapid.T, low, high int, names []string, special func(value string) []string) string {
	value := func(n int) string {
		if n-low < len(names) && pick(t, false, true) {
			return names[n-low]
		}
		return strconv.Itoa(n)
	}
	items := make([]string, pick(t, 0, 1, 0, 1, 1, 2, 3))
	for i := range items {
		a, b := between(t, low, high), between(t, low, high)
		if low == 1970 && b < a {
			a, b = b, a
		}
		step := "/" + strconv.Itoa(between(t, 1, high-low+3))
		forms := []string{value(a), value(a) + "-" + value(b), "*" + step, value(a) + step, value(a) + "-" + value(b) + step, value(b), step, "*"}
		if special != nil {
			forms = append(special(value(a)), forms...)
		}
		items[i] = pick(t, forms...)
	}
	if len(items) == 0 {
		return "*"
	}
	return strings.Join(items, ",")
}

func drawSample(t *rapid.T) sample {
	d := pick(t, allDialects[:5]...) // those that the slow oracle reads
	sunday := 0
	if d == cronexpr.Quartz || d == cronexpr.EventBridge {
		sunday = 1
	}
	day := drawField(t, 1, 31, nil, func(n string) []string {
		last := "L-" + strconv.Itoa(between(t, 0, 30))
		return []string{n, "L", n + "W", last, "LW", last + "W"}
	})
	weekday := drawField(t, sunday, 7, weekdayNames, func(d string) []string {
		return []string{d, d + "L", d + "#" + strconv.Itoa(between(t, 1, 5)), "L"}
	})
	if sunday == 1 || pick(t, true, false) {
		*pick(t, &day, &weekday) = pick(t, "?", "*")
	}

	fields := []string{drawField(t, 0, 59, nil, nil), drawField(t, 0, 23, nil, nil), day, drawField(t, 1, 12, monthNames, nil), weekday}
	if d == cronexpr.Quartz || d == cronexpr.Spring {
		fields = append([]string{pick(t, "0", drawField(t, 0, 59, nil, nil))}, fields...)
	}
	if d == cronexpr.EventBridge || d == cronexpr.Quartz && pick(t, false, true) {
		fields = append(fields, drawField(t, 1970, 2199, nil, nil))
	}
	return sample{d, strings.Join(fields, " ")}
}

// oddZones change their clocks in every way that real zones do.
var oddZones = strings.Fields(`America/New_York UTC Europe/London Australia/Lord_Howe America/Santiago Pacific/Apia
	Antarctica/Troll Africa/Casablanca Asia/Kathmandu America/Havana Pacific/Kwajalein Africa/Monrovia
	America/Ciudad_Juarez America/Nuuk Asia/Gaza Europe/Dublin America/Juneau`)

// goZones is the database that time/tzdata embeds. It describes current dates
// by rule, where system files usually list every change up to 2037.
var goZones = sync.OnceValues(func() (*zip.ReadCloser, error) {
	return zip.OpenReader(filepath.Join(build.Default.GOROOT, "lib", "time", "zoneinfo.zip"))
})

func goZone(name string) (*time.Location, error) {
	archive, err := goZones()
	if err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(archive, name)
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData(name, data)
}

var zoneSources = map[string]func(string) (*time.Location, error){"system": time.LoadLocation, "zoneinfo.zip": goZone}

var oddLocations = sync.OnceValue(func() (locs []*time.Location) {
	for _, name := range oddZones {
		for _, load := range []func(string) (*time.Location, error){time.LoadLocation, goZone} {
			loc, err := load(name)
			if err != nil {
				panic(fmt.Sprint(name, ": ", err))
			}
			locs = append(locs, loc)
		}
	}
	return locs
})

// drawInstant favours the hours around a clock change.
func drawInstant(t *rapid.T) time.Time {
	year := pick(t, 2027+between(t, -60, 30), between(t, 1840, 2230), between(t, 100, 9900))
	at := time.Date(year, 1, between(t, 1, 366), 0, 0, between(t, 0, 86399), 0, pick(t, oddLocations()...))
	if _, change := at.ZoneBounds(); !change.IsZero() && pick(t, true, true, false) {
		at = change.Add(time.Duration(between(t, -9000, 9000)) * time.Second)
	}
	return at.Add(pick(t, 0, 0, time.Nanosecond, time.Second-1))
}
