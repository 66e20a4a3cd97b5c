package zone

import (
	"slices"
	"testing"
	"time"
)

// The cache and the direct reading must agree on all that a search uses.
func TestCacheAgreesWithDirectReading(t *testing.T) {
	for _, name := range []string{"America/New_York", "Pacific/Apia", "Africa/Casablanca", "Australia/Lord_Howe"} {
		loc := Load(name)
		for change := range Periods(loc, StartOfYear(1890), StartOfYear(2045)) {
			for at := change.Start; at < min(change.End, change.Start+3*MaxShift); at += 40000 {
				_, offset := time.Unix(at, 0).In(loc).Zone()
				for _, p := range []Period{PeriodAt(loc, at), readPeriod(loc, at)} {
					isPart := p.Start > change.Start+SecondsPerDay && p.Reached == p.Offset
					isWhole := p.Start == change.Start && p.Reached == change.Reached
					if int(p.Offset) != offset || p.Start > at || p.End <= at || !isPart && !isWhole && change.Reached != change.Offset {
						t.Fatalf("%s at %d: got %+v within %+v", name, at, p, change)
					}
				}
			}
		}
	}
}

// Racing stores can leave one zone's key beside another's entry.
func TestMismatchedSlotIsNotTrusted(t *testing.T) {
	east, west := time.FixedZone("east", 3600), time.FixedZone("west", -3600)
	for findZone(east) == nil {
	}
	for i := range zones {
		if zones[i].loc.Load() == east {
			zones[i].zone.Store(&zone{loc: west})
		}
	}
	if z := findZone(east); z.loc != east {
		t.Errorf("got the entry of %v", z.loc)
	}
}

// A zone in steady use gets in, however full the cache is.
func TestFullCacheAdmitsBusyZone(t *testing.T) {
	for range 20 * zoneSlots {
		findZone(time.FixedZone("passing", 1))
	}
	busy := time.FixedZone("busy", 1)
	for range 100 * evictionOdds {
		findZone(busy)
	}
	if z := findZone(busy); z == nil || z != findZone(busy) {
		t.Error("the zone is not kept")
	}
}

// Pages far apart share a slot.
func TestPagesOfOneSlotStayApart(t *testing.T) {
	loc := Load("Europe/Paris")
	for range 4 * evictionOdds {
		for _, at := range []int64{1.8e9, 1.8e9 + pagesPerZone<<pageBits} {
			if p := PeriodAt(loc, at); p.Start > at || p.End <= at {
				t.Fatalf("%+v does not hold %d", p, at)
			}
		}
	}
}

func TestPeriodsBeginWithChanges(t *testing.T) {
	periods := slices.Collect(Periods(Load("America/New_York"), StartOfYear(2040), StartOfYear(2042)))
	if len(periods) != 5 || periods[1].Reached != -5*3600 || periods[1].Offset != -4*3600 || periods[1].End != periods[2].Start {
		t.Errorf("got %+v", periods)
	}
}

func TestSame(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	for findZone(paris) == nil { // other tests have filled the cache
	}
	for _, c := range []struct {
		a, b *time.Location
		want bool
	}{
		{paris, Load("europe/paris"), true},
		{paris, Load("Europe/Berlin"), false}, // after a match is remembered
		{time.UTC, Load("Etc/UTC"), true},
		{time.UTC, Load("Africa/Abidjan"), false}, // until 1912
		{time.FixedZone("Europe/Paris", 3600), paris, false},
	} {
		for range 2 { // the second answer may be remembered
			if Same(c.a, c.b) != c.want || Same(c.b, c.a) != c.want {
				t.Errorf("%v and %v: want %t", c.a, c.b, c.want)
			}
		}
	}
}

func TestSteadyOffsetKeepsItsDistance(t *testing.T) {
	steady := 0
	for _, name := range []string{"America/New_York", "Pacific/Apia", "Pacific/Kwajalein", "America/Juneau"} {
		cached := Load(name)
		for p := range Periods(cached, StartOfYear(1860), StartOfYear(2045)) {
			repeatsUntil := p.Start + int64(max(p.Reached-p.Offset, 0))
			for at := p.Start - 2*MaxShift; p.Reached != p.Offset && at < p.Start+3*MaxShift; at += 1800 {
				uncached := *cached
				for _, loc := range []*time.Location{cached, &uncached} {
					offset, ok := SteadyOffset(loc, at)
					_, want := time.Unix(at, 0).In(loc).Zone()
					if ok && (offset != int64(want) || at >= p.Start-MaxShift && at < repeatsUntil+MaxShift) {
						t.Fatalf("%s at %d: got %d beside %+v", name, at, offset, p)
					}
					if ok {
						steady++
					}
				}
			}
		}
	}
	if steady < 1000 {
		t.Errorf("only %d times were steady", steady)
	}
}

func TestMonthsAgreeWithPackageTime(t *testing.T) {
	for date := time.Date(1599, 1, 1, 0, 0, 0, 0, time.UTC); date.Year() < 2002; date = date.AddDate(0, 0, 1) {
		day := int(date.Unix()/SecondsPerDay) + UnixEpochDay
		m, first := MonthOf(day), date.AddDate(0, 0, 1-date.Day())
		if m.Year() != date.Year() || m.Number() != int(date.Month()) || m.First() != day+1-date.Day() ||
			m.FirstWeekday() != int(first.Weekday()) || m.Length() != first.AddDate(0, 1, -1).Day() ||
			m.Add(1) != MonthOf(m.First()+m.Length()) || m.Add(12).Add(-12) != m {
			t.Fatalf("%v: got %+v", date, m)
		}
	}
}
