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
)

// A token is the part of the text from start up to end.
type token struct {
	kind       tokenKind
	value      uint16
	start, end uint16
}

var charKinds = func() (kinds [256]tokenKind) {
	for c := range byte(utf8.RuneSelf) {
		switch {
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

// lex appends the tokens of text[from:] to toks. It cannot fail: the parser
// knows which field a strange token is in, and so words the better message.
func lex(toks []token, text string, from int, l *layout) []token {
	inField := false
	for i := from; i < len(text); {
		start, c := i, text[i]
		kind, value := charKinds[c], 0
		if i++; c >= utf8.RuneSelf {
			kind, i = lexRune(text, start)
		}

		if kind == charSpace {
			if !inField {
				continue
			}
			if last := &toks[len(toks)-1]; last.kind == tokComma {
				last.value, last.end = 1, uint16(i)
				continue
			}
			toks, inField = append(toks, token{tokEnd, 0, uint16(start), uint16(start)}), false
			continue
		}
		if !inField {
			if l.count < len(l.starts) {
				l.starts[l.count] = uint16(len(toks))
			}
			l.count++
			inField = true
		}

		switch kind {
		case tokNumber:
			for value = int(c - '0'); i < len(text) && isDigit(text[i]); i++ {
				value = min(10*value+int(text[i]-'0'), math.MaxUint16)
			}
		case charLetter:
			for i < len(text) && isLetter(text[i]) {
				i++
			}
			var length int
			kind, value, length = lexWord(text[start:i])
			i = start + length
		}
		toks = append(toks, token{kind, uint16(value), uint16(start), uint16(i)})
	}
	if inField {
		toks = append(toks, token{tokEnd, 0, uint16(len(text)), uint16(len(text))})
	}
	return toks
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

// lexWord returns the first token in a run of letters, and its length. That is
// the whole run, except in LW and in a weekday followed by L.
func lexWord(word string) (kind tokenKind, value, length int) {
	if len(word) < 3 {
		switch first := word[0] | 0x20; {
		case first == 'l' && (len(word) == 1 || word[1]|0x20 == 'w'):
			return tokL, 0, 1
		case first == 'w' && len(word) == 1:
			return tokW, 0, 1
		case first == 'h' && len(word) == 1:
			return tokH, 0, 1
		}
		return tokUnknown, 0, len(word)
	}

	n := &names[nameSlot(word)]
	for length < len(word) && length < len(n.spelling) && word[length]|0x20 == n.spelling[length] {
		length++
	}
	beforeL := n.kind == tokWeekday && length == len(word)-1 && word[length]|0x20 == 'l'
	if length >= 3 && (length == len(word) || beforeL) {
		return n.kind, n.value, length
	}
	return tokUnknown, 0, len(word)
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
