package cronexpr

import (
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// maxLength is the longest text accepted, in bytes. It is ample for listing
// every value of every field, and lets offsets fit 16 bits.
const maxLength = 4096

type tokenKind uint8

const (
	tokUnknown tokenKind = iota // a word or character outside the grammar
	tokEnd                      // closes each field
	tokNumber                   // value saturates
	tokMonth                    // value 1 to 12
	tokWeekday                  // value 0, Sunday, to 6
	tokComma                    // includes any space after it; value 1 if there is some
	tokStar
	tokQuestion
	tokDash
	tokSlash
	tokSharp
	tokOpen
	tokClose
	tokL
	tokW
	tokH

	// These classify characters and never become tokens.
	charSpace
	charLetter
	charWide // the first byte of a non-ASCII character
)

// A token is the part of the text from start up to end.
type token struct {
	kind       tokenKind
	value      uint16
	start, end uint16
}

var charKinds = func() (kinds [256]tokenKind) {
	for i := range kinds {
		switch c := byte(i); {
		case c >= utf8.RuneSelf:
			kinds[c] = charWide
		case isDigit(c):
			kinds[c] = tokNumber
		case isLetter(c):
			kinds[c] = charLetter
		case unicode.IsSpace(rune(c)):
			kinds[c] = charSpace
		}
	}
	kinds[','], kinds['*'], kinds['?'], kinds['-'] = tokComma, tokStar, tokQuestion, tokDash
	kinds['/'], kinds['#'], kinds['('], kinds[')'] = tokSlash, tokSharp, tokOpen, tokClose
	return kinds
}()

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

// foldPunctuation undoes what word processors and East Asian input methods do
// to the grammar's punctuation.
func foldPunctuation(r rune) rune {
	switch r {
	case '‐', '‑', '‒', '–', '—', '−':
		return '-'
	case '？', '，', '＊', '／', '＃', '－':
		return r - '！' + '!'
	}
	return r
}

// A layout locates the fields among the tokens.
type layout struct {
	count  int
	starts [fieldCount + 1]uint16 // the index of each field's first token, for as many as fit
}

// lex returns the tokens of text[from:], in buffer if it is large enough. It
// cannot fail: the parser knows which field a strange token is in, and so words
// the better message.
func lex(buffer []token, text string, from int, l *layout) []token {
	toks := buffer
	if most := len(text) - from + 1; most > len(toks) {
		toks = make([]token, most)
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
			case tokNumber:
				for value = int(text[i] - '0'); end < len(text) && isDigit(text[end]); end++ {
					value = min(10*value+int(text[end]-'0'), math.MaxUint16)
				}
			case charLetter, charWide, tokComma:
				kind, value, end = lexLong(text, i)
			}
			if kind == charSpace {
				break
			}
			toks[n] = token{kind, uint16(value), uint16(i), uint16(end)}
			n, i = n+1, end
		}

		toks[n] = token{tokEnd, 0, uint16(i), uint16(i)}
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
func lexLong(text string, start int) (kind tokenKind, value, end int) {
	switch kind, end = charKinds[text[start]], start+1; kind {
	case charLetter:
		return lexWord(text, start)
	case charWide:
		kind, end = lexRune(text, start)
	}
	if kind == tokComma {
		if after := skipSpace(text, end); after > end {
			return kind, 1, after
		}
	}
	return kind, 0, end
}

// lexRune classifies the non-ASCII character at text[i] and returns its end.
func lexRune(text string, i int) (tokenKind, int) {
	r, size := utf8.DecodeRuneInString(text[i:])
	if folded := foldPunctuation(r); folded != r {
		return charKinds[folded], i + size
	}
	if unicode.IsSpace(r) {
		return charSpace, i + size
	}
	return tokUnknown, i + size
}

// lexWord returns the first token in the run of letters at text[start], and its
// end. That is the whole run, except in LW and in a weekday followed by L.
func lexWord(text string, start int) (kind tokenKind, value, end int) {
	for end = start + 1; end < len(text) && isLetter(text[end]); {
		end++
	}
	word := text[start:end]
	if len(word) < 3 {
		switch first := word[0] | 0x20; {
		case first == 'l' && (len(word) == 1 || word[1]|0x20 == 'w'):
			return tokL, 0, start + 1
		case first == 'w' && len(word) == 1:
			return tokW, 0, end
		case first == 'h' && len(word) == 1:
			return tokH, 0, end
		}
		return tokUnknown, 0, end
	}

	n, length := &names[nameSlot(word)], 0
	for length < len(word) && length < len(n.spelling) && word[length]|0x20 == n.spelling[length] {
		length++
	}
	beforeL := n.kind == tokWeekday && length == len(word)-1 && word[length]|0x20 == 'l'
	if length >= 3 && (length == len(word) || beforeL) {
		return n.kind, n.value, start + length
	}
	return tokUnknown, 0, end
}

type name struct {
	spelling string
	kind     tokenKind
	value    int
}

// names holds the months and weekdays by nameSlot, which gives each its own.
var names = func() (table [64]name) {
	add := func(n name) { table[nameSlot(n.spelling)] = n }
	for m := time.January; m <= time.December; m++ {
		add(name{strings.ToLower(m.String()), tokMonth, int(m)})
	}
	for d := time.Sunday; d <= time.Saturday; d++ {
		add(name{strings.ToLower(d.String()), tokWeekday, int(d)})
	}
	return table
}()

func nameSlot(word string) uint32 {
	return (uint32(word[0]&31)<<10 | uint32(word[1]&31)<<5 | uint32(word[2]&31)) * 0x9e3779b1 >> 26
}

// trim narrows text[from:] to what lies between the blanks around it, keeping
// offsets as they were.
func trim(text string, from int) (string, int) {
	if from < len(text) && isGraphic(text[from]) && isGraphic(text[len(text)-1]) {
		return text, from
	}
	rest := strings.TrimLeftFunc(text[from:], isBlank)
	from = len(text) - len(rest)
	return text[:from+len(strings.TrimRightFunc(rest, isBlank))], from
}

func isGraphic(c byte) bool { return '!' <= c && c <= '~' }

// isBlank adds the byte order mark and the zero-width space, which come along
// when text is saved or pasted. Inside an expression they are errors, because
// they could join or split a number unseen.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }
