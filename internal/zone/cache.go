package zone

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"
)

// This file remembers what readPeriod answered, because package time searches
// a table or parses a rule string on every look-up.
//
// Zones are told apart by the identity of their *time.Location: two with one
// name may hold different rules. The cache has a fixed size and takes no locks.
// Whatever it has no room for is read from package time directly.

const (
	zoneSlotBits = 10 // about 1,000 zones, more than the IANA database has
	zoneSlots    = 1 << zoneSlotBits
	zoneProbes   = 8

	pageBits     = 27 // a page covers 2^27 seconds, about four years
	stepBits     = 16 // in steps of about 18 hours
	pagesPerZone = 64

	// One miss in evictionOdds replaces an entry. A zone in steady use soon gets
	// in, while a caller who loads a new Location for each call rarely pays for
	// a table that is never read again.
	evictionOdds = 8192
)

var zones [zoneSlots + zoneProbes]slot

// A slot repeats its zone's Location, so that a miss follows no pointers.
type slot struct {
	loc  atomic.Pointer[time.Location]
	zone atomic.Pointer[zone]
}

type zone struct {
	loc    *time.Location
	pages  [pagesPerZone]atomic.Pointer[page]
	sameAs atomic.Pointer[time.Location] // see Same
}

// A page tells of a zone's offsets over its span of time. It is immutable.
type page struct {
	number  int64
	periods []Period
	steady  [1 << (pageBits - stepBits)]int8 // each step's offset in quarter hours, or unsteady
}

const (
	quarterHour = 900
	unsteady    = math.MinInt8 // near a change, or not whole quarter hours
)

// steadySpan returns the part of p that is over MaxShift from its ends, and from
// any wall times that it repeats.
func (p Period) steadySpan() (start, end int64) {
	return p.RepeatsUntil() + MaxShift, p.End - MaxShift
}

// SteadyOffset returns loc's offset at a Unix time, if the clock neither changes
// nor repeats a time within MaxShift of it. It may also decline where that holds.
func SteadyOffset(loc *time.Location, at int64) (offset int64, ok bool) {
	// This is findPage for a hit on the first probe, which nearly all are.
	var pg *page
	if z := zones[homeSlot(loc)].zone.Load(); z != nil && z.loc == loc {
		pg = z.pages[at>>pageBits&(pagesPerZone-1)].Load()
	}
	if pg == nil || pg.number != at>>pageBits {
		pg = findPage(loc, at)
		if pg == nil {
			own, end := offsetUntil(loc, at-2*MaxShift)
			return int64(own), at+MaxShift < end
		}
	}
	quarters := pg.steady[at>>stepBits&int64(len(pg.steady)-1)]
	return int64(quarters) * quarterHour, quarters != unsteady
}

// PeriodAt returns a period of loc that holds the Unix time at.
func PeriodAt(loc *time.Location, at int64) Period {
	pg := findPage(loc, at)
	if pg == nil {
		return readPeriod(loc, at)
	}
	i := 0
	for pg.periods[i].End <= at {
		i++
	}
	return pg.periods[i]
}

// findPage returns the page that holds a Unix time, adding it if it may, or else nil.
func findPage(loc *time.Location, at int64) *page {
	z := findZone(loc)
	if z == nil {
		return nil
	}
	place := &z.pages[at>>pageBits&(pagesPerZone-1)]
	pg := place.Load()
	if pg == nil || pg.number != at>>pageBits {
		if pg != nil && !shouldEvict() {
			return nil
		}
		pg = readPage(loc, at>>pageBits)
		place.Store(pg)
	}
	return pg
}

// homeSlot hashes an address. It only reads the pointer as a number.
func homeSlot(loc *time.Location) uint64 {
	return uint64(uintptr(unsafe.Pointer(loc))) * 0x9e3779b97f4a7c15 >> (64 - zoneSlotBits)
}

// findZone returns loc's entry, adding one if it may, or else nil.
func findZone(loc *time.Location) *zone {
	if loc.String() == "" {
		return nil // time.Parse makes such a fixed zone for each offset that it reads
	}
	probes := (*[zoneProbes]slot)(zones[homeSlot(loc):])
	for i := range probes {
		if key := probes[i].loc.Load(); key == loc || key == nil {
			// Racing stores can pair one zone's key with another's entry.
			if z := probes[i].zone.Load(); z != nil && z.loc == loc {
				return z
			}
			return probes[i].add(loc)
		}
	}
	if !shouldEvict() {
		return nil
	}
	return probes[rand.N(zoneProbes)].add(loc)
}

// add may overwrite a racing store, which costs only a later miss.
func (s *slot) add(loc *time.Location) *zone {
	z := &zone{loc: loc}
	s.zone.Store(z)
	s.loc.Store(loc)
	return z
}

func shouldEvict() bool { return rand.Uint32()%evictionOdds == 0 }

func readPage(loc *time.Location, number int64) *page {
	first := number << pageBits
	pg := &page{number: number, periods: slices.Collect(Periods(loc, first-2*MaxShift, first+1<<pageBits+MaxShift))}
	for step := range pg.steady {
		pg.steady[step] = unsteady
	}
	for _, p := range pg.periods {
		if quarters := p.Offset / quarterHour; quarters*quarterHour == p.Offset && quarters == int32(int8(quarters)) {
			start, end := p.steadySpan()
			for step := max((start-first)>>stepBits+1, 0); step < min((end-first)>>stepBits, int64(len(pg.steady))); step++ {
				pg.steady[step] = int8(quarters)
			}
		}
	}
	return pg
}
