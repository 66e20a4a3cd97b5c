package cronexpr

// SameFields reports whether a and b compiled to the same sets and rules.
func SameFields(a, b Expression) bool { return a.fields == b.fields }

// SameWallTimes is SameFields without the rule for clock changes.
func SameWallTimes(a, b Expression) bool {
	b.fields.MinuteStep, b.fields.clockChange = a.fields.MinuteStep, a.fields.clockChange
	return SameFields(a, b)
}

// ParseByItems is Parse without the short cut for plain fields.
func (p Parser) ParseByItems(text string) (e Expression, ok bool) {
	r := reader{keepItems: true}
	r.read(p, text)
	if r.faults != nil {
		return Expression{}, false
	}
	return r.out, true
}

// Period returns the seconds between wall times, if Next takes them to be even.
func (e Expression) Period() int { return int(e.fields.period) }
