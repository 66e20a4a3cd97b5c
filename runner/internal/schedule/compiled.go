package schedule

import (
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A compiled is the part of a Kind that searches strands, and keeps them from one
// search to the next.
type compiled struct {
	traits Traits
	build  func(at time.Time) strand.Set
	fixed  strand.Set // for a Kind that has its own zone

	recent atomic.Pointer[[]zonedSet] // for any other: by the zones that it was asked in, newest first
}

// maxZones bounds the memory for a caller who loads a new Location each time.
const maxZones = 32

type zonedSet struct {
	loc *time.Location
	set strand.Set
}

func (c *compiled) compile(traits Traits, build func(at time.Time) strand.Set) {
	c.traits, c.build = traits, build
	if !traits.Floating {
		c.fixed = build(time.Time{})
	}
}

func (c *compiled) strands(at time.Time) strand.Set {
	switch {
	case !c.traits.Floating:
		return c.fixed
	case c.traits.UserCode: // which may answer otherwise next time
		return c.build(at)
	}
	var known []zonedSet
	if recent := c.recent.Load(); recent != nil {
		known = *recent
	}
	for _, z := range known {
		if z.loc == at.Location() {
			return z.set
		}
	}
	// A racing store may undo this one, which costs only another build.
	recent := append([]zonedSet{{at.Location(), c.build(at)}}, known[:min(len(known), maxZones-1)]...)
	c.recent.Store(&recent)
	return recent[0].set
}

func (c *compiled) Next(t time.Time) time.Time { return c.strands(t).Next(t) }
func (c *compiled) Prev(t time.Time) time.Time { return c.strands(t).Prev(t) }
