package syntax

// MaxLength is the longest text accepted, in bytes. It is ample for listing
// every value of every field, and lets offsets fit 16 bits.
const MaxLength = 4096

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End uint16 }

// Between returns the Span from start up to end.
func Between(start, end int) Span { return Span{uint16(start), uint16(end)} }

func (s Span) IsEmpty() bool { return s.Start == s.End }

// A Token is a number, a name, a letter or a punctuation mark.
type Token struct {
	Kind  TokenKind
	Value uint16
	Span
}

type TokenKind uint8

const (
	Absent      TokenKind = iota // the zero Token
	Unknown                      // a word or character outside the grammar
	End                          // closes each field
	Number                       // Value stops growing at 65,535
	MonthName                    // Value is 1 to 12
	WeekdayName                  // Value is 0, Sunday, to 6
	Comma                        // takes in any space after it; Value is 1 if there is some
	Star
	Question
	Dash
	Slash
	Sharp
	Open
	Close
	L
	W
	H
	TokenKinds // how many there are
)
