package zone

// A Rule names what becomes of the wall times that a clock change skips or
// repeats. The root's timezone.go carries each out.
type Rule uint8

const (
	// FirstPass is cron's rule for times of day. Skipped ones fire at the end of
	// the gap, and repeated ones once.
	FirstPass Rule = iota
	// BothPasses is FirstPass, but repeated times fire twice.
	BothPasses
	// FollowClock fires whenever the clock shows a time, and only then.
	FollowClock
	// OffsetBefore is the rule of RFC 5545. It is FirstPass, but a skipped time
	// keeps the offset from before the gap, so that 02:30 becomes 03:30.
	OffsetBefore
)
