package main

// A row compares one of our costs with the best that any peer achieves.
// Lower is better in every unit.
type row struct {
	name   string
	unit   string
	ours   float64
	peer   string // whose figure theirs is
	theirs float64
}

func (r row) ratio() float64 { return r.theirs / r.ours }
