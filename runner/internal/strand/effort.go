package strand

// This file tells beforehand whether Trimmed will be slow, so that a parser can
// refuse a text that has too many such parts.

const (
	// Century is the days that a search may go through and still count as quick.
	Century = 36525
	// Slow is the effort of a search that may go through all the years there are.
	// That of a quick one is 1.
	Slow = 10
)

// Effort returns Slow unless d has a date within a century of each of its ends.
func (d *Days) Effort() int {
	if d.last-d.first < Century {
		return 1
	}
	_, begins := d.Seek(d.first, d.first+Century, Forward)
	_, ends := d.Seek(d.last, d.last-Century, Backward)
	if begins && ends {
		return 1
	}
	return Slow
}

// Effort adds up that of each strand's days. It stops once that is over limit.
func (set Set) Effort(limit int) (effort int) {
	for i := 0; i < len(set) && effort <= limit; i++ {
		effort += set[i : i+1].Days().Effort()
	}
	return effort
}
