package cronexpr

import (
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/typed"
)

// This file turns text into tokens, each with its byte offsets.

// These classify characters, beside the kinds of token, and never become tokens.
const (
	charSpace = syntax.TokenKinds + iota
	charLetter
	charWide // the first byte of a non-ASCII character
)

var charKinds = func() (kinds [256]syntax.TokenKind) {
	for i := range kinds {
		switch c := byte(i); {
		case c >= utf8.RuneSelf:
			kinds[c] = charWide
		case isDigit(c):
			kinds[c] = syntax.Number
		case isLetter(c):
			kinds[c] = charLetter
		case unicode.IsSpace(rune(c)):
			kinds[c] = charSpace
		default:
			kinds[c] = syntax.Unknown
		}
	}
	kinds[','], kinds['*'], kinds['?'], kinds['-'] = syntax.Comma, syntax.Star, syntax.Question, syntax.Dash
	kinds['/'], kinds['#'], kinds['('], kinds[')'] = syntax.Slash, syntax.Sharp, syntax.Open, syntax.Close
	kinds['&'] = syntax.Ampersand
	return kinds
}()

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

// A layout locates the fields among the tokens.
type layout struct {
	count  int
	starts [syntax.FieldCount + 1]uint16 // the index of each field's first token, for as many as fit
}

// lex returns the tokens of text[from:], in buffer if it is large enough. It
// cannot fail: the parser knows which field a strange token is in, and so words
// the better message.
func lex(buffer []syntax.Token, text string, from int, l *layout) []syntax.Token {
	toks := buffer
	if most := len(text) - from + 1; most > len(toks) {
		toks = make([]syntax.Token, most)
	}
	n := 0
	for i := skipSpace(text, from); i < len(text); {
		if uint(l.count) < uint(len(l.starts)) {
			l.starts[l.count] = uint16(n)
		}
		l.count++

		for uint(i) < uint(len(text)) && text[i] != ' ' {
			kind, value, end := charKinds[text[i]], 0, i+1
			switch kind {
			case syntax.Number:
				for value = int(text[i] - '0'); end < len(text) && isDigit(text[end]); end++ {
					value = min(10*value+int(text[end]-'0'), math.MaxUint16)
				}
			case charLetter, charWide, syntax.Comma:
				kind, value, end = lexLong(text, i)
			}
			if kind == charSpace {
				break
			}
			toks[n] = syntax.Token{Kind: kind, Value: uint16(value), Span: syntax.Between(i, end)}
			n, i = n+1, end
		}

		toks[n] = syntax.Token{Kind: syntax.End, Span: syntax.Between(i, i)}
		n++
		if i+1 < len(text) && text[i] == ' ' && isGraphic(text[i+1]) {
			i++
		} else if i < len(text) {
			i = skipSpace(text, i)
		}
	}
	return toks[:n]
}

func skipSpace(text string, i int) int {
	if i < len(text) && isGraphic(text[i]) {
		return i
	}
	return len(text) - len(strings.TrimLeftFunc(text[i:], unicode.IsSpace))
}

// lexLong reads a word, a comma with any space after it, or a non-ASCII
// character.
func lexLong(text string, start int) (kind syntax.TokenKind, value, end int) {
	switch kind, end = charKinds[text[start]], start+1; kind {
	case charLetter:
		return lexWord(text, start)
	case charWide:
		kind, end = lexRune(text, start)
	}
	if kind == syntax.Comma {
		if after := skipSpace(text, end); after > end {
			return kind, 1, after
		}
	}
	return kind, 0, end
}

// lexRune classifies the non-ASCII character at text[i] and returns its end.
func lexRune(text string, i int) (syntax.TokenKind, int) {
	r, size := utf8.DecodeRuneInString(text[i:])
	if folded := typed.Fold(r); folded != r {
		return charKinds[folded], i + size
	}
	if unicode.IsSpace(r) {
		return charSpace, i + size
	}
	return syntax.Unknown, i + size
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

	n, length := &names[nameSlot(word)], 0
	for length < len(word) && length < len(n.spelling) && word[length]|0x20 == n.spelling[length] {
		length++
	}
	beforeL := n.kind == syntax.WeekdayName && length == len(word)-1 && word[length]|0x20 == 'l'
	if length >= 3 && (length == len(word) || beforeL) {
		return n.kind, n.value, start + length
	}
	return syntax.Unknown, 0, end
}

type name struct {
	spelling string
	kind     syntax.TokenKind
	value    int
}

// names holds the months and weekdays by nameSlot, which gives each its own.
var names = func() (table [64]name) {
	add := func(n name) { table[nameSlot(n.spelling)] = n }
	for m := time.January; m <= time.December; m++ {
		add(name{strings.ToLower(m.String()), syntax.MonthName, int(m)})
	}
	for d := time.Sunday; d <= time.Saturday; d++ {
		add(name{strings.ToLower(d.String()), syntax.WeekdayName, int(d)})
	}
	return table
}()

func nameSlot(word string) uint32 {
	return (uint32(word[0]&31)<<10 | uint32(word[1]&31)<<5 | uint32(word[2]&31)) * 0x9e3779b1 >> 26
}

// trim narrows text[from:] to what lies between the blanks around it, keeping
// offsets as they were. Inside an expression an invisible blank is an error,
// because it could join or split a number unseen.
func trim(text string, from int) (string, int) {
	if from < len(text) && isGraphic(text[from]) && isGraphic(text[len(text)-1]) {
		return text, from
	}
	rest := strings.TrimLeftFunc(text[from:], typed.IsBlank)
	from = len(text) - len(rest)
	return text[:from+len(strings.TrimRightFunc(rest, typed.IsBlank))], from
}

func isGraphic(c byte) bool { return '!' <= c && c <= '~' }
