package plan

import "time"

const (
	// A tick is missed if it is more than tooLate late, or if no replica was
	// running at its time. One that is less than punctual late never is.
	tooLate  = time.Minute
	punctual = time.Second
)

// CatchUp says which missed ticks get a job. Its values are stored.
type CatchUp int16

// The values of CatchUp.
const (
	Latest CatchUp = iota
	All
	None
)

// A Span is the time from First to Last, both included.
type Span struct{ First, Last time.Time }

// A Moment is what all schedules of one claim are judged by.
type Moment struct {
	Now     time.Time
	Running []Span // when some replica was running, in any order
}

// missedUntil returns the end of the stretch of missed time that t lies in,
// which is not after t if a tick at t is not missed.
func (m Moment) missedUntil(t time.Time) time.Time {
	if oldest := m.Now.Add(-tooLate); t.Before(oldest) {
		return oldest
	}
	end := m.Now.Add(-punctual)
	for _, s := range m.Running {
		if !s.Last.Before(t) && s.First.Before(end) {
			end = s.First
		}
	}
	return end
}

// A Policy is one schedule's.
type Policy struct {
	CatchUp CatchUp
	Window  time.Duration // zero for no limit

	// Under Latest, the last tick up to Owed gets a job, and so do all after it.
	Owed time.Time
}

// Due is what to do for a schedule now.
type Due struct {
	Ticks   []time.Time // to enqueue, in order
	Expired Span        // ticks that the policy wanted, but that are older than the window
	Next    time.Time   // the first tick left for later
}

// Due returns at most limit ticks, from next on. It passes over any number of
// others in a few steps.
func (s Series) Due(next time.Time, p Policy, m Moment, limit int) (d Due) {
	for !next.IsZero() && !next.After(m.Now) && len(d.Ticks) < limit {
		wanted := s.firstWanted(next, p, m)
		switch oldest := m.Now.Add(-p.Window); {
		case !wanted.Equal(next):
			next = wanted
		case p.Window > 0 && !next.After(oldest):
			d.Expired, next = Span{next, s.Latest(oldest)}, s.After(oldest)
		default:
			d.Ticks, next = append(d.Ticks, next), s.After(next)
		}
	}
	d.Next = next
	return d
}

// firstWanted returns tick if the policy gives it a job, and else a later one to try.
func (s Series) firstWanted(tick time.Time, p Policy, m Moment) time.Time {
	end := m.missedUntil(tick)
	if p.CatchUp == All || !tick.Before(end) {
		return tick
	}
	if p.CatchUp == Latest {
		if latest := s.Latest(p.Owed); !latest.After(tick) {
			return tick
		} else if latest.Before(end) {
			return latest
		}
	}
	return s.From(end)
}
