package tree

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type token struct {
	kind       tokenKind
	text       string
	start, end int
	value      *Node // of a string
}

type tokenKind uint8

const (
	endToken  tokenKind = iota
	wordToken           // a name or a number
	stringToken
	markToken // a bracket, an operator, or a line's end
)

// A lexer cuts a text into tokens, and drops its comments. It never goes back: what
// is opened and not closed takes the rest of its line, or of the text.
type lexer struct {
	*Language
	text  string
	at    int
	last  token
	fault *Fault
}

func (l *lexer) next() token {
	l.skipSpace()
	t := token{kind: markToken, start: l.at}
	rest := l.text[l.at:]
	prefix := l.quotePrefix(rest)
	switch {
	case rest == "":
		t.kind = endToken
	case prefix >= 0:
		l.at += prefix
		t.kind, t.value = stringToken, l.quoted(rest[:prefix], MaxDepth)
	case l.heredocs && heredocName(rest) != "":
		t.kind, t.value = stringToken, l.heredoc(heredocName(rest))
	case l.regexps && rest[0] == '/' && l.last.kind == markToken && strings.Contains("(,=:[!&&||?{;~\n", l.last.text):
		t.kind = wordToken
		l.skipRegexp()
	case l.inWord(rest[0]) && rest[0] != '-':
		t.kind = wordToken
		for l.at < len(l.text) && l.inWord(l.text[l.at]) && blankLength(l.text[l.at:]) == 0 {
			l.at++
		}
	default:
		l.at += markLength(rest)
	}
	t.end, t.text = l.at, l.text[t.start:l.at]
	l.last = t
	return t
}

func isAlphanumeric(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (l *lexer) inWord(c byte) bool {
	return isAlphanumeric(c) || c == '$' || c == '@' || c >= utf8.RuneSelf || c == '-' && l.namedBlocks
}

// blankLength returns the bytes of the space that text starts with, or 0. A line feed does not count.
func blankLength(text string) int {
	if r, size := utf8.DecodeRuneInString(text); r != '\n' && unicode.IsSpace(r) {
		return size
	}
	return 0
}

func markLength(text string) int {
	if len(text) > 1 && strings.IndexByte("=|?&:.>", text[1]) >= 0 {
		for _, mark := range [...]string{"===", "!==", "||=", "??=", "==", "!=", "<=", ">=", "+=", "=>", "->", "::", "?.", "?:", "??", "||", "&&"} {
			if strings.HasPrefix(text, mark) {
				return len(mark)
			}
		}
	}
	return 1
}

func (l *lexer) fail(offset int, reason string) {
	if l.fault == nil {
		l.fault = &Fault{Offset: offset, Reason: reason}
	}
}

func (l *lexer) skipSpace() {
	for l.at < len(l.text) {
		switch rest := l.text[l.at:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n' && !l.lineEnds:
			l.at++
		case strings.HasPrefix(rest, "\\\n"):
			l.at += 2
		case l.hashComments && rest[0] == '#', l.slashComments && strings.HasPrefix(rest, "//"):
			l.at = lineEnd(l.text, l.at)
		case l.slashComments && strings.HasPrefix(rest, "/*"):
			l.skipComment()
		case l.hashRockets && strings.HasPrefix(rest, "=begin"):
			comment, _, _ := strings.Cut(rest, "\n=end")
			l.at = lineEnd(l.text, min(l.at+len(comment)+1, len(l.text)))
		case blankLength(rest) > 0:
			l.at += blankLength(rest)
		default:
			return
		}
	}
}

// lineEnd returns the offset of the first line feed from an offset on, or the text's length.
func lineEnd(text string, from int) int {
	if length := strings.IndexByte(text[from:], '\n'); length >= 0 {
		return from + length
	}
	return len(text)
}

func (l *lexer) skipComment() {
	start, depth := l.at, 1
	for l.at += 2; depth > 0; {
		switch rest := l.text[l.at:]; {
		case rest == "":
			l.fail(start, "this comment has no end")
			return
		case strings.HasPrefix(rest, "*/"):
			l.at, depth = l.at+2, depth-1
		case l.nestedComments && strings.HasPrefix(rest, "/*"):
			l.at, depth = l.at+2, depth+1
		default:
			l.at++
		}
	}
}

func (l *lexer) skipRegexp() {
	inClass := false
	for l.at++; l.at < len(l.text) && l.text[l.at] != '\n'; {
		c := l.text[l.at]
		l.at++
		switch {
		case c == '\\':
			l.at = min(l.at+1, len(l.text))
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return
		}
	}
}

// quotePrefix returns the length of what stands before the quote, if text starts
// with a string, and else -1.
func (l *lexer) quotePrefix(text string) int {
	for i := range min(len(text), 3) {
		if strings.IndexByte(l.quotes, text[i]) >= 0 {
			return i
		}
		if !l.prefixes || strings.IndexByte("$@fFrRbBuU", text[i]) < 0 {
			break
		}
	}
	return -1
}

// quoted reads a string from its quote. One with code in it becomes a Join.
func (l *lexer) quoted(prefix string, depth int) *Node {
	opening, quote := l.at, l.text[l.at:l.at+1]
	if triple := strings.Repeat(quote, 3); l.tripleQuotes && strings.HasPrefix(l.text[l.at:], triple) {
		quote = triple
	}
	verbatim := strings.Contains(prefix, "@")
	long := len(quote) == 3 || verbatim || strings.Contains(l.longQuotes, quote)
	opener := ""
	switch {
	case prefix == "$$": // Kotlin's way to keep a $ as text
	case strings.ContainsAny(prefix, "fF$"):
		opener = "{"
	case strings.Contains(l.codeQuotes, quote[:1]):
		opener = l.codeOpener
	}

	l.at += len(quote)
	if length := plainLength(l.text[l.at:], quote[0], opener); strings.HasPrefix(l.text[l.at+length:], quote) { // as most strings are
		n := &Node{Kind: String, Text: l.text[l.at : l.at+length], Start: l.at, End: l.at + length}
		l.at += length + len(quote)
		return n
	}
	join := &Node{Kind: Join, Start: l.at}
	var piece strings.Builder
	addCode := func(code *Node) {
		join.add(&Node{Kind: String, Text: piece.String(), Start: join.Start, End: join.Start}, code)
		piece.Reset()
	}
	for closed := false; !closed; {
		join.End = l.at
		switch rest := l.text[l.at:]; {
		case rest == "" || rest[0] == '\n' && !long:
			l.fail(opening, "this string has no end")
			closed = true
		case strings.HasPrefix(rest, quote):
			l.at, closed = l.at+len(quote), true
		case rest[0] == '\\' && len(rest) > 1 && !verbatim:
			piece.WriteByte(unescape(rest[1]))
			l.at += 2
		case opener == "{" && strings.HasPrefix(rest, "{{"), l.namedBlocks && strings.HasPrefix(rest, "$${"):
			piece.WriteString(opener)
			l.at += 1 + len(opener)
		case opener != "" && strings.HasPrefix(rest, opener):
			l.at += len(opener)
			addCode(l.code(long || l.namedBlocks, depth))
		case opener != "" && l.dollarNames && rest[0] == '$' && len(rest) > 1 && isAlphanumeric(rest[1]):
			start := l.at + 1
			for l.at++; l.at < len(l.text) && isAlphanumeric(l.text[l.at]); {
				l.at++
			}
			addCode(&Node{Kind: Name, Text: l.text[start:l.at], Start: start, End: l.at})
		default:
			length := 1 + plainLength(rest[1:], quote[0], opener)
			piece.WriteString(rest[:length])
			l.at += length
		}
	}
	last := &Node{Kind: String, Text: piece.String(), Start: join.Start, End: join.End}
	if join.Children == nil {
		return last
	}
	last.End = last.Start
	return join.add(last)
}

// plainLength returns how many bytes at the start of a string's text stand for themselves.
func plainLength(text string, quote byte, opener string) int {
	code := quote
	if opener != "" {
		code = opener[0]
	}
	for i := range len(text) {
		if c := text[i]; c == quote || c == '\\' || c == '\n' || c == code {
			return i
		}
	}
	return len(text)
}

// unescape knows the escapes that can separate a schedule's fields or lines.
func unescape(c byte) byte {
	switch c {
	case 'n':
		return '\n'
	case 't':
		return '\t'
	}
	return c
}

// code reads an expression in a string, and its closing brace. It understands only a name.
func (l *lexer) code(long bool, depth int) *Node {
	n := &Node{Kind: Name, Start: l.at, End: l.at}
	for braces := 1; l.at < len(l.text) && (long || l.text[l.at] != '\n'); {
		c := l.text[l.at]
		if strings.IndexByte(l.quotes, c) >= 0 && depth > 0 {
			n.Kind = Other
			l.quoted("", depth-1)
			continue
		}
		n.End = l.at
		l.at++
		switch c {
		case '{':
			braces++
		case '}':
			braces--
		}
		if braces == 0 {
			break
		}
		if !l.inWord(c) && c != '.' && c != ' ' {
			n.Kind = Other
		}
	}
	n.Text = strings.TrimSpace(l.text[n.Start:n.End])
	if n.Text == "'$'" { // as Kotlin writes a dollar
		n.Kind, n.Text = String, "$"
	}
	return n
}

// heredocName returns the word that ends the heredoc which text opens, or "".
func heredocName(text string) string {
	name, ok := strings.CutPrefix(text, "<<")
	if !ok {
		return ""
	}
	name = strings.TrimLeft(name[:min(len(name), 64)], `-~'"`)
	length := 0
	for length < len(name) && isAlphanumeric(name[length]) {
		length++
	}
	return name[:length]
}

func (l *lexer) heredoc(name string) *Node {
	opening := l.at
	l.at = lineEnd(l.text, l.at)
	n := &Node{Kind: String, Start: min(l.at+1, len(l.text)), End: len(l.text)}
	for {
		if l.at == len(l.text) {
			l.fail(opening, "this heredoc has no end")
			break
		}
		start := l.at + 1
		l.at = lineEnd(l.text, start)
		if strings.TrimSpace(l.text[start:l.at]) == name {
			n.End = start
			break
		}
	}
	n.Text = l.text[n.Start:n.End]
	return n
}
