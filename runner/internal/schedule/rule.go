package schedule

import (
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/rrule"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A rule is a recurrence of RFC 5545.
type rule struct {
	*rrule.Recurrence
	compiled
	unexcluded func() Kind // the rule without its EXDATE
}

func newRule(c *rrule.Recurrence) Kind {
	r, in := &rule{Recurrence: c}, c.Compile()
	r.unexcluded = sync.OnceValue(func() Kind {
		if all := c.WithoutExclusions(); all != nil {
			return newRule(all)
		}
		return r
	})
	r.compile(r.Traits(), func(at time.Time) strand.Set {
		if c.Zone == nil {
			return in(at.Location())
		}
		return in(c.Zone)
	})
	return r
}

func (r *rule) describe() string { return r.Describe() }

func (r *rule) Traits() Traits {
	return Traits{Cadence: r.IsCadence(), Floating: r.Zone == nil, Zone: r.Zone}
}

func (r *rule) same(other Kind) bool {
	o, ok := other.(*rule)
	return ok && (r == o || r.Equal(o.Recurrence))
}

func (r *rule) storable() error {
	if r.Zone == nil {
		return nil
	}
	return zone.CheckReloadable(r.Zone)
}
