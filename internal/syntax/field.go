// Package syntax holds the plain values that pass between the stages of a parse,
// and from there to the packages that describe, render and check an expression:
// tokens, the items that they spell, and the sets that those select.
package syntax

// A Field is one position of an expression.
type Field uint8

const (
	Second Field = iota
	Minute
	Hour
	Day
	Month
	Weekday
	Year
	FieldCount
	NoField = FieldCount // for a note on the expression as a whole
)

// The years that an expression can name.
const MinYear, MaxYear = 1970, 2199

// bounds describes each field. Weekdays run from Sunday, 0, to Saturday,
// whatever numbers the dialect gives them.
var bounds = [FieldCount + 1]struct {
	name      string
	min, size int
}{
	Second:  {"second", 0, 60},
	Minute:  {"minute", 0, 60},
	Hour:    {"hour", 0, 24},
	Day:     {"day of month", 1, 31},
	Month:   {"month", 1, 12},
	Weekday: {"weekday", 0, 7},
	Year:    {"year", MinYear, MaxYear - MinYear + 1},
}

func (f Field) String() string { return bounds[f].name }
func (f Field) Min() int       { return bounds[f].min }
func (f Field) Max() int       { return f.Min() + f.Size() - 1 }

// Size returns how many values f has.
func (f Field) Size() int { return bounds[f].size }
