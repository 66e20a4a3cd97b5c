package cronexpr

// SameFields reports whether a and b compiled to the same sets and rules.
func SameFields(a, b Expression) bool { return a.fields == b.fields }
