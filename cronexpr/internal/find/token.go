package find

import (
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A token is a piece of Java, Kotlin, HCL or JSON. Comments are none.
type token struct {
	kind       tokenKind
	start, end int32 // with any quotes
}

type tokenKind uint8

const (
	wordToken tokenKind = iota + 1 // a name or a number
	stringToken
	markToken // one character, or a line's end
)

// A language says where those with C's comments and strings differ.
type language struct {
	hcl          bool // # comments, <<EOF, - in names, and no characters in '
	interpolates bool // ${...} in a string is code, with strings of its own
	nests        bool // /* */ does
}

var (
	java   = language{}
	kotlin = language{interpolates: true, nests: true}
	hcl    = language{hcl: true, interpolates: true}
)

func (f *file) source(tokens ...token) string {
	if len(tokens) == 0 {
		return ""
	}
	return f.text[tokens[0].start:tokens[len(tokens)-1].end]
}

// tokens lexes the file, and reports it if a string or a comment has no end.
func (f *file) tokens(l language) (tokens []token, ok bool) {
	for i := 0; i < len(f.text); {
		rest := f.text[i:]
		kind, length := l.next(rest)
		if length < 0 {
			f.add(unreadable(f.at(i), "cannot be parsed: this string or comment has no end", ""))
			return nil, false
		}
		if kind != 0 && (l.hcl || rest[0] != '\n') {
			tokens = append(tokens, token{kind, int32(i), int32(i + length)})
			if !f.spend(1) {
				return nil, false
			}
		}
		i += length
	}
	return tokens, true
}

// next returns the kind and the length of what text starts with, or -1.
func (l language) next(text string) (tokenKind, int) {
	inWord := func(r rune) bool {
		return r == '_' || r == '$' || r == '-' && l.hcl || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' || r > 0x7f && !syntax.IsBlank(r)
	}
	switch c := text[0]; {
	case strings.HasPrefix(text, "//"), c == '#' && l.hcl:
		line, _, _ := strings.Cut(text, "\n")
		return 0, len(line)
	case strings.HasPrefix(text, "/*"):
		return 0, l.commentLength(text)
	case strings.HasPrefix(text, "<<") && l.hcl:
		return stringToken, heredocLength(text)
	case c == '"', !l.hcl && (c == '\'' || c == '`'):
		return stringToken, l.stringLength(text, maxDepth)
	case l == kotlin && strings.HasPrefix(text, `$$"`): // in which one $ is text
		if length := java.stringLength(text[2:], maxDepth); length >= 0 {
			return stringToken, 2 + length
		}
		return 0, -1
	}
	if length := len(text) - len(strings.TrimLeftFunc(text, inWord)); length > 0 {
		return wordToken, length
	}
	if length := len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' && syntax.IsBlank(r) })); length > 0 {
		return 0, length
	}
	return markToken, 1
}

func (l language) commentLength(text string) int {
	for i, depth := 2, 1; i+1 < len(text); i++ {
		if text[i:i+2] == "*/" {
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		} else if l.nests && text[i:i+2] == "/*" {
			i, depth = i+1, depth+1
		}
	}
	return -1
}

func heredocLength(text string) int {
	opening, body, _ := strings.Cut(text, "\n")
	length := len(opening) + 1
	for line := range strings.Lines(body) {
		if strings.TrimSpace(line) == strings.Trim(opening, "<- \t") {
			return length + len(strings.TrimSuffix(line, "\n"))
		}
		length += len(line)
	}
	return -1
}

func (l language) stringLength(text string, depth int) int {
	quote := text[:1]
	if !l.hcl && strings.HasPrefix(text, `"""`) {
		quote = `"""`
	}
	raw := l == kotlin && len(quote) == 3
	for i, braces := len(quote), 0; i < len(text) && depth > 0; i++ {
		switch c := text[i]; {
		case braces > 0 && (c == '"' || c == '\'' && !l.hcl):
			length := l.stringLength(text[i:], depth-1)
			if length < 0 {
				return -1
			}
			i += length - 1
		case braces > 0 && c == '{':
			braces++
		case braces > 0 && c == '}':
			braces--
		case braces > 0:
		case c == '\\' && !raw, l.hcl && strings.HasPrefix(text[i:], "$${"):
			i++
		case l.interpolates && quote[0] == '"' && (strings.HasPrefix(text[i:], "${") || l.hcl && strings.HasPrefix(text[i:], "%{")):
			i, braces = i+1, 1
		case strings.HasPrefix(text[i:], quote) && (!raw || !strings.HasPrefix(text[i+1:], quote)):
			return i + len(quote)
		case c == '\n' && len(quote) == 1:
			return -1
		}
	}
	return -1
}

// unquoted returns the inside of a string, with its escapes as they are: a
// schedule needs none.
func unquoted(literal string) string {
	literal = strings.TrimPrefix(literal, "$$")
	if len(literal) >= 6 && strings.HasPrefix(literal, `"""`) {
		return strings.TrimSpace(literal[3 : len(literal)-3])
	}
	return literal[1 : len(literal)-1]
}
