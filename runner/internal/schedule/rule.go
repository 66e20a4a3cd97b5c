package schedule

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/rrule"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A rule is a recurrence of RFC 5545.
type rule struct {
	*rrule.Recurrence
	compiled
}

func newRule(c *rrule.Recurrence) Kind {
	r, in := &rule{Recurrence: c}, c.Compile()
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
