package schedule

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A zoned is a once or an anchored rate under days off. Their dates are those in
// the zone of its time, so here that zone is part of the trigger.
type zoned struct {
	Kind
	loc *time.Location
}

// withZones returns k with each once and rate in it as a zoned.
func withZones(k Kind) Kind {
	var loc *time.Location
	b := boundsOf(k)
	switch inner := b.Kind.(type) {
	case *union:
		return Bound(inner.mapped(withZones), b.from, b.until)
	case once:
		loc = inner.at.Location()
	case rate:
		loc = inner.Anchor.Location()
	default:
		return k
	}
	return checked(zoned{k, loc}, checkNamed(loc))
}

func (z zoned) Traits() Traits {
	traits := z.Kind.Traits()
	traits.Zone = z.loc
	return traits
}

func (z zoned) same(other Kind) bool {
	o, ok := other.(zoned)
	return ok && z.Kind.same(o.Kind) && zone.Same(z.loc, o.loc)
}

func (z zoned) storable() error { return zone.CheckReloadable(z.loc) }
func (z zoned) String() string  { return syntax.PrefixZone(z.loc.String(), z.Kind.String()) }
