package plan

import "time"

// Grace is how late a fire time may be and still get a job under every CatchUp.
const Grace = time.Minute

// CatchUp says which fire times get a job when they are later than Grace. Its
// values are stored.
type CatchUp int16

// The values of CatchUp.
const (
	Latest CatchUp = iota
	All
	None
)

// A Policy is a schedule's settings for late fire times.
type Policy struct {
	CatchUp CatchUp
	Window  time.Duration // zero for no limit
}

// Due is what to do for a schedule now. The missed fire times come first.
type Due struct {
	FirstMissed time.Time
	Missed      int64
	Expired     bool        // CatchUp wanted some of the missed ones, but they are older than the window
	Times       []time.Time // to enqueue, in order
	Next        time.Time   // the first fire time left for later
}

// Due returns at most limit fire times to enqueue, from the stored next one on.
func (s Series) Due(stored time.Time, p Policy, now time.Time, limit int) (d Due) {
	next := s.resolve(stored)
	isDue := func(t time.Time) bool { return !t.IsZero() && !t.After(now) }

	wanted := next
	if oldest := now.Add(-Grace); p.CatchUp != All && isDue(next) && next.Before(oldest) {
		wanted = s.Following(oldest.Add(-1))
		if p.CatchUp == Latest && !isDue(wanted) {
			wanted = next
			if isDue(s.Following(next)) {
				wanted = s.Latest(now)
			}
		}
	}
	if oldest := now.Add(-p.Window); p.Window > 0 && isDue(wanted) && !wanted.After(oldest) {
		wanted, d.Expired = s.Following(oldest), true
	}
	if !wanted.Equal(next) {
		last := now
		if isDue(wanted) {
			last = wanted.Add(-1)
		}
		d.FirstMissed, d.Missed = next, s.Count(next, last)
	}

	for d.Next = wanted; isDue(d.Next) && len(d.Times) < limit; d.Next = s.Following(d.Next) {
		d.Times = append(d.Times, d.Next)
	}
	return d
}
