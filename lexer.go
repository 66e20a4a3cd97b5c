package cronexpr

import (
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file turns text into tokens, each with its byte offsets.

// charKinds gives the token that each ASCII character starts. Letters and the
// bytes of other characters have none.
var charKinds = func() (kinds [256]syntax.TokenKind) {
	for c := range byte(utf8.RuneSelf) {
		switch {
		case isDigit(c):
			kinds[c] = syntax.Number
		case unicode.IsSpace(rune(c)):
			kinds[c] = syntax.End
		case !isLetter(c):
			kinds[c] = syntax.Unknown
		}
	}
	kinds[','], kinds['*'], kinds['?'], kinds['-'] = syntax.Comma, syntax.Star, syntax.Question, syntax.Dash
	kinds['/'], kinds['#'], kinds['('], kinds[')'] = syntax.Slash, syntax.Sharp, syntax.Open, syntax.Close
	return kinds
}()

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

// A layout locates the fields among the tokens.
type layout struct {
	count  int
	starts [syntax.FieldCount + 1]uint16 // the index of each field's first token, for as many as fit
}

// endField makes t, which is token number n, the End of a field.
func (l *layout) endField(t *syntax.Token, n int) {
	t.Kind, t.End = syntax.End, t.Start
	l.count++
	if uint(l.count) < uint(len(l.starts)) {
		l.starts[l.count] = uint16(n + 1)
	}
}

// lex returns the tokens of text[from:], which has no space at either end. It uses
// the zeroed buffer if that is large enough. It cannot fail: a strange token is left
// to the parser, which knows its field and so can give the better message.
func lex(buffer []syntax.Token, text string, from int, l *layout) []syntax.Token {
	if from == len(text) {
		return nil
	}
	toks := buffer
	if most := len(text) - from + 1; most > len(toks) {
		toks = make([]syntax.Token, most)
	}
	for n, i := 0, from; ; n++ {
		n, i = lexPlain(toks, n, text, i, l)
		t := &toks[n]
		t.Start = uint16(i)
		if i == len(text) {
			l.endField(t, n)
			return toks[:n+1]
		}
		kind, value, end := lexOther(text, i)
		t.Kind, t.Value, t.End, i = kind, uint16(value), uint16(end), end
		if kind == syntax.End {
			l.endField(t, n)
		}
	}
}

// lexPlain reads numbers, ASCII punctuation and single spaces from text[i] on
// into the zero tokens from toks[n] on, and returns how far it got in both. It
// calls nothing, so the compiler keeps it all in registers.
func lexPlain(toks []syntax.Token, n int, text string, i int, l *layout) (int, int) {
	for ; uint(i) < uint(len(text)); n++ {
		t, c := &toks[n], text[i]
		kind := charKinds[c]
		t.Kind, t.Start = kind, uint16(i)
		i++
		if kind == syntax.Number {
			value := int(c - '0')
			for ; uint(i) < uint(len(text)) && isDigit(text[i]); i++ {
				value = min(10*value+int(text[i]-'0'), math.MaxUint16)
			}
			t.Value = uint16(value)
		} else if kind <= syntax.Comma { // what follows a space or a comma may belong to it
			if kind == syntax.Absent || uint(i) < uint(len(text)) && !isGraphic(text[i]) {
				return n, i - 1
			}
			if kind == syntax.End {
				l.endField(t, n)
				continue
			}
		}
		t.End = uint16(i)
	}
	return n, i
}

// lexOther reads a word, a run of space, a comma with any space after it, or a
// character that is not ASCII.
func lexOther(text string, start int) (kind syntax.TokenKind, value, end int) {
	if isLetter(text[start]) {
		return lexWord(text, start)
	}
	r, size := utf8.DecodeRuneInString(text[start:])
	r, end = syntax.Fold(r), start+size
	switch {
	case unicode.IsSpace(r):
		return syntax.End, 0, skipSpace(text, end)
	case r == ',':
		after := skipSpace(text, end)
		return syntax.Comma, min(after-end, 1), after
	case r < utf8.RuneSelf:
		return charKinds[r], 0, end
	}
	return syntax.Unknown, 0, end
}

func skipSpace(text string, i int) int {
	return len(text) - len(strings.TrimLeftFunc(text[i:], unicode.IsSpace))
}

// lexWord returns the first token in the run of letters at text[start], and its
// end. That is the whole run, except in LW and in a weekday followed by L.
func lexWord(text string, start int) (kind syntax.TokenKind, value, end int) {
	for end = start + 1; end < len(text) && isLetter(text[end]); {
		end++
	}
	word := text[start:end]
	if len(word) < 3 {
		switch first := word[0] | 0x20; {
		case first == 'l' && (len(word) == 1 || word[1]|0x20 == 'w'):
			return syntax.L, 0, start + 1
		case first == 'w' && len(word) == 1:
			return syntax.W, 0, end
		case first == 'h' && len(word) == 1:
			return syntax.H, 0, end
		}
		return syntax.Unknown, 0, end
	}

	key := nameKey(word)
	n, length := &names[nameIndex(key)], 3
	if n.key != key {
		return syntax.Unknown, 0, end
	}
	for length < len(word) && length < len(n.spelling) && word[length]|0x20 == n.spelling[length] {
		length++
	}
	beforeL := n.kind == syntax.WeekdayName && length == len(word)-1 && word[length]|0x20 == 'l'
	if length == len(word) || beforeL {
		return n.kind, n.value, start + length
	}
	return syntax.Unknown, 0, end
}

type name struct {
	spelling string
	kind     syntax.TokenKind
	value    int
	key      uint32
}

// names holds the months and weekdays by nameIndex, a hash under which no two collide.
var names = func() (table [64]name) {
	add := func(spelling string, kind syntax.TokenKind, value int) {
		table[nameIndex(nameKey(spelling))] = name{strings.ToLower(spelling), kind, value, nameKey(spelling)}
	}
	for m := time.January; m <= time.December; m++ {
		add(m.String(), syntax.MonthName, int(m))
	}
	for d := time.Sunday; d <= time.Saturday; d++ {
		add(d.String(), syntax.WeekdayName, int(d))
	}
	return table
}()

// nameKey packs the first three letters of a word, in any case.
func nameKey(word string) uint32 {
	return uint32(word[0]&31)<<10 | uint32(word[1]&31)<<5 | uint32(word[2]&31)
}

func nameIndex(key uint32) uint32 { return key * 0x9e3779b1 >> 26 }

// trim narrows text[from:] to what lies between the blanks around it, keeping
// offsets as they were. Inside an expression an invisible blank is an error,
// because it could join or split a number unseen.
func trim(text string, from int) (string, int) {
	if from < len(text) && isGraphic(text[from]) && isGraphic(text[len(text)-1]) {
		return text, from
	}
	rest := strings.TrimLeftFunc(text[from:], syntax.IsBlank)
	from = len(text) - len(rest)
	return text[:from+len(strings.TrimRightFunc(rest, syntax.IsBlank))], from
}

func isGraphic(c byte) bool { return '!' <= c && c <= '~' }
