package zone

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"time"
)

// This file remembers what readPeriod answered, because package time searches
// a table or parses a rule string on every look-up.
//
// Zones are told apart by the identity of their *time.Location: two with one
// name may hold different rules. The cache has a fixed size and takes no locks.
// Whatever it has no room for is read from package time directly.

const (
	zoneSlotBits = 10 // 1,024 zones, more than the IANA database has
	zoneSlots    = 1 << zoneSlotBits
	zoneProbes   = 8

	pageBits     = 27 // a page covers 2^27 seconds, about four years
	stepBits     = 20 // and is indexed in steps of about twelve days
	pagesPerZone = 64

	// One miss in evictionOdds replaces an entry. A zone in steady use soon gets
	// in, while a caller who loads a new Location for each call rarely pays for
	// a table that is never read again.
	evictionOdds = 1024
)

// Each slot repeats its zone's Location, so that a miss follows no pointers.
var zones [zoneSlots]struct {
	loc  atomic.Pointer[time.Location]
	zone atomic.Pointer[zone]
}

type zone struct {
	loc    *time.Location
	pages  [pagesPerZone]atomic.Pointer[page]
	sameAs atomic.Pointer[time.Location] // see Same
}

// A page lists the periods that cover its span of time. It is immutable.
type page struct {
	number  int64
	periods []Period
	index   [1 << (pageBits - stepBits)]uint8 // the first period that reaches into each step
}

// PeriodAt returns a period of loc that holds the Unix time at.
func PeriodAt(loc *time.Location, at int64) Period {
	z := findZone(loc)
	if z == nil {
		return readPeriod(loc, at)
	}

	slot := &z.pages[at>>pageBits&(pagesPerZone-1)]
	pg := slot.Load()
	if pg == nil || pg.number != at>>pageBits {
		if pg != nil && !shouldEvict() {
			return readPeriod(loc, at)
		}
		pg = readPage(loc, at>>pageBits)
		slot.Store(pg)
	}

	i := int(pg.index[at>>stepBits&int64(len(pg.index)-1)])
	for pg.periods[i].End <= at {
		i++
	}
	return pg.periods[i]
}

// findZone returns loc's entry, adding one if it may, or else nil.
func findZone(loc *time.Location) *zone {
	// reflect is the one safe way to read an address as a number, which hashes
	// with a single multiplication.
	home := uint64(reflect.ValueOf(loc).Pointer()) * 0x9e3779b97f4a7c15 >> (64 - zoneSlotBits)
	for probe := range uint64(zoneProbes) {
		slot := &zones[(home+probe)%zoneSlots]
		if key := slot.loc.Load(); key == loc || key == nil {
			// Racing stores can pair one zone's key with another's entry.
			if z := slot.zone.Load(); z != nil && z.loc == loc {
				return z
			}
			return addZone(loc, home+probe)
		}
	}
	if !shouldEvict() {
		return nil
	}
	return addZone(loc, home+rand.Uint64N(zoneProbes))
}

// addZone may overwrite a racing store, which costs only a later miss.
func addZone(loc *time.Location, slot uint64) *zone {
	z := &zone{loc: loc}
	zones[slot%zoneSlots].zone.Store(z)
	zones[slot%zoneSlots].loc.Store(loc)
	return z
}

func shouldEvict() bool { return rand.Uint32()%evictionOdds == 0 }

func readPage(loc *time.Location, number int64) *page {
	start, end := number<<pageBits, (number+1)<<pageBits
	pg := &page{number: number, periods: slices.Collect(Periods(loc, start, end-1))}
	i := 0
	for step := range pg.index {
		for i < math.MaxUint8 && pg.periods[i].End <= start+int64(step)<<stepBits {
			i++
		}
		pg.index[step] = uint8(i)
	}
	return pg
}
