package cronexpr_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/zone"
)

func zoneNames(t *testing.T) (names []string) {
	t.Helper()
	archive, err := goZones()
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	if len(names) < 500 {
		t.Fatalf("found only %d zones", len(names))
	}
	return names
}

// clockChanges finds a zone's changes by sampling and bisecting, so that it does
// not share the product's reliance on ZoneBounds.
func clockChanges(loc *time.Location, fromYear, toYear int) (changes []int64) {
	const stride = 2 * 86400
	end := time.Date(toYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	for at := time.Date(fromYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix(); at < end; at += stride {
		low, high := at, at+stride
		if offsetAt(loc, low) == offsetAt(loc, high) {
			continue
		}
		for high-low > 1 {
			if middle := (low + high) / 2; offsetAt(loc, middle) == offsetAt(loc, low) {
				low = middle
			} else {
				high = middle
			}
		}
		changes = append(changes, high)
	}
	return changes
}

func TestEveryClockChange(t *testing.T) {
	for source, load := range zoneSources {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			names := zoneNames(t)
			if testing.Short() {
				names = oddZones
			}
			swept, seen := 0, map[string]bool{}
			for _, name := range names {
				loc, err := load(name)
				if err != nil {
					t.Fatal(err)
				}
				checkOffsetsAreClose(t, loc)
				changes := clockChanges(loc, 1970, 2050)
				// Many names are links to one zone.
				if key := fmt.Sprint(changes, offsetAt(loc, 0)); !seen[key] {
					seen[key] = true
					for _, change := range changes {
						checkClockChange(t, loc, change)
					}
					swept += len(changes)
				}
			}
			if swept < 1000 {
				t.Errorf("swept only %d changes", swept)
			}
			t.Logf("swept %d changes in %d distinct zones", swept, len(seen))
		})
	}
}

// checkOffsetsAreClose checks what the search assumes of every zone.
func checkOffsetsAreClose(t *testing.T, loc *time.Location) {
	low, high := offsetAt(loc, 0), offsetAt(loc, 0)
	for p := range zone.Periods(loc, zone.StartOfYear(1), zone.StartOfYear(2100)) {
		low, high = min(low, int64(p.Offset)), max(high, int64(p.Offset))
	}
	if max(high, 0)-min(low, 0) >= zone.MaxShift {
		t.Errorf("%v has offsets from %d to %d", loc, low, high)
	}
}

// checkClockChange aims an expression of each kind at the wall times that a
// change skips or repeats, and walks across it both ways.
func checkClockChange(t *testing.T, loc *time.Location, change int64) {
	before, after := offsetAt(loc, change-1), offsetAt(loc, change)
	wall := time.Unix(change+(before+after)/2, 0).UTC()
	reach := max(before-after, after-before) + 600
	for _, text := range []string{
		fmt.Sprintf("0 %d %d * * *", wall.Minute(), wall.Hour()),
		fmt.Sprintf("0 */30 %d * * *", wall.Hour()),
		fmt.Sprintf("0 %d * * * *", wall.Minute()),
		fmt.Sprintf("0 0,%d %d %d %d *", wall.Minute(), wall.Hour(), wall.Day(), wall.Month()),
	} {
		e, slow := cronexpr.MustParse(text), slowParse(text, cronexpr.Spring)
		start, end := time.Unix(change-reach, 0).In(loc), time.Unix(change+reach, 0).In(loc)
		for at := start; ; {
			want, got := slow.next(at, end), e.Next(at)
			if want.IsZero() && got.After(end) {
				if prev := e.Prev(got); prev.After(at) {
					t.Fatalf("%q in %s: Prev(%s) = %s, want no later than %s", text, loc, stamp(got), stamp(prev), stamp(at))
				}
				break
			}
			if prev := e.Prev(got); !got.Equal(want) || prev.After(at) || at != start && !prev.Equal(at) {
				t.Fatalf("%q in %s: Next(%s) = %s, want %s; Prev of that = %s", text, loc, stamp(at), stamp(got), stamp(want), stamp(prev))
			}
			at = got
		}
		if got := e.Matches(time.Unix(change, 0).In(loc)); got != slow.fires(loc, change) {
			t.Fatalf("%q in %s: Matches at the change at %d = %t", text, loc, change, got)
		}
	}
}

// Time.ZoneBounds gives an end that is already past on these days.
func TestLastDayOfLeapYear(t *testing.T) {
	for _, loc := range oddLocations() {
		for _, year := range []int{2028, 2040, 2400} {
			for hour := -14; hour < 40; hour += 3 {
				const text = "0 30 */5 * * *"
				at := time.Date(year, 12, 31, hour, 0, 0, 0, time.UTC).In(loc)
				checkAgainstOracle(t, cronexpr.MustParse(text), slowParse(text, cronexpr.Spring), at)
			}
		}
	}
}

func TestZonesOfOneNameStayApart(t *testing.T) {
	e, at := cronexpr.MustParse("0 9 * * *"), instant(t, "2027-01-02T00:00:00Z")
	for hours := range 9 {
		got := e.Next(at.In(time.FixedZone("Europe/Paris", 3600*hours)))
		if want := at.Add(time.Duration(9-hours) * time.Hour); !got.Equal(want) {
			t.Errorf("at offset %d: got %v, want %v", hours, got, want)
		}
	}
}

// Thousands of Locations overflow the cache, so this also covers its eviction
// and the uncached path, from several goroutines.
func TestNewLocationOnEveryCall(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	e, at, before := cronexpr.MustParse("30 2 * * *"), instant(t, "2027-03-13T12:00:00Z"), heap()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 2500 {
				loc, err := time.LoadLocation("America/New_York")
				if err != nil {
					t.Error(err)
					return
				}
				next := e.Next(at.In(loc))
				if got := stamp(e.Prev(next)) + " " + stamp(next); got != "2027-03-13T02:30:00-05:00 2027-03-14T03:00:00-04:00" {
					t.Errorf("got %s", got)
					return
				}
			}
		})
	}
	group.Wait()
	if kept := heap() - before; kept > 10<<20 {
		t.Errorf("kept %d bytes", kept)
	}
}

func TestZonePrefixInAnyCase(t *testing.T) {
	for _, name := range zoneNames(t) {
		for _, typed := range []string{name, strings.ToLower(name), strings.ToUpper(name)} {
			e, err := cronexpr.Parse("cron_tz=" + typed + " @daily")
			if err != nil || e.Location().String() != name {
				t.Errorf("%s read as %v, %v", typed, e.Location(), err)
			}
		}
	}
}

func TestZonePrefixWinsAndIsShared(t *testing.T) {
	a, err := cronexpr.Parser{Location: time.UTC}.Parse("TZ=Asia/Tokyo 0 9 * * *")
	if b := cronexpr.MustParse("CRON_TZ=asia/tokyo @daily"); err != nil || a.Location() != b.Location() {
		t.Errorf("got %v and %v, %v; want one Location", a.Location(), b.Location(), err)
	}
}

// Date, MovedFrom and IsCadence must tell of the same rule that Next follows.
func TestRuleIsTheSameEverywhere(t *testing.T) {
	moves := 0
	for _, loc := range oddLocations() {
		for _, change := range clockChanges(loc, 1993, 2012) {
			before, after := offsetAt(loc, change-1), offsetAt(loc, change)
			wall := time.Unix(change+(before+after)/2, 0).UTC()
			once := cronexpr.MustParse(wall.Format("5 4 15 2 1 ? 2006")).In(loc)
			fire := once.Next(time.Time{})
			if got := cronexpr.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), loc); got != fire {
				t.Fatalf("Date of %s in %v is %s, want %s", stamp(wall), loc, stamp(got), stamp(fire))
			}
			skipped, moved := once.MovedFrom(fire)
			if moved != (after > before) || moved && skipped.Format(time.DateTime) != wall.Format(time.DateTime) {
				t.Fatalf("%q at %s: MovedFrom gave %s, %t", once, stamp(fire), stamp(skipped), moved)
			}
			_, cadenceMoved := cronexpr.MustParse("* * * * * *").MovedFrom(fire)
			if _, lateMoved := once.MovedFrom(fire.Add(1)); cadenceMoved || lateMoved {
				t.Fatalf("at %s a cadence moved, or a time that is no fire", stamp(fire))
			}
			if moved {
				moves++
			}
		}
	}
	if moves < 100 {
		t.Errorf("only %d fires moved", moves)
	}

	from := instant(t, "2027-11-07T00:59:59-04:00").In(zoneNamed(t, "America/New_York"))
	for text, fires := range map[string]int64{"0,30 1 * * *": 2, "*/30 1 * * *": 4, "0,30 * * * *": 4} {
		if e := cronexpr.MustParse(text); e.Count(from, from.Add(2*time.Hour)) != fires || e.IsCadence() != (fires == 4) {
			t.Errorf("%q: IsCadence is %t", text, e.IsCadence())
		}
	}
}

// time.FixedZone takes offsets that no real zone has.
func TestHugeFixedOffsets(t *testing.T) {
	e := cronexpr.MustParse("0 3,15 * * *")
	for _, hours := range []int{-9000, -100, -55, 55, 100, 9000} {
		for _, name := range []string{"", "far"} {
			loc := time.FixedZone(name, hours*3600)
			for _, year := range []int{1, 2027, 9999} {
				for _, day := range []int{2, 363} {
					at := func(hour int) time.Time { return time.Date(year, 1, day, hour, 0, 0, 0, loc) }
					for what, pair := range map[string][2]time.Time{
						"Next":   {e.Next(at(4)), at(15)},
						"Prev":   {e.Prev(at(4)), at(3)},
						"After":  {take(e.After(at(4)), 3)[2], at(39)},
						"Before": {take(e.Before(at(4)), 3)[2], at(-21)},
						"Date":   {cronexpr.Date(year, 1, day, 3, 0, 0, loc), at(3)},
					} {
						if !pair[0].Equal(pair[1]) {
							t.Errorf("%s from %v: got %v, want %v", what, at(4), pair[0], pair[1])
						}
					}
					if n := e.Count(at(-24), at(24)); n != 4 {
						t.Errorf("around %v: counted %d, want 4", at(0), n)
					}
				}
			}
		}
	}
}
