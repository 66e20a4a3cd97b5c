package cronexpr

// SameFields reports whether a and b compiled to the same sets and rules.
func SameFields(a, b Expression) bool { return a.fields == b.fields }

// SameWallTimes is SameFields without the rule for clock changes.
func SameWallTimes(a, b Expression) bool {
	b.fields.MinuteStep, b.fields.clockChange = a.fields.MinuteStep, a.fields.clockChange
	return SameFields(a, b)
}
