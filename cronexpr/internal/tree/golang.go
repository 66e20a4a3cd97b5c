package tree

import (
	"go/scanner"
	gotoken "go/token"
	"strconv"
)

// Go reads Go source, with the standard library's scanner in place of the lexer.
func Go(text string) Document {
	file := gotoken.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, 0)
	return parse(&Language{typeLast: true}, text, func() token {
		position, kind, literal := s.Scan()
		start := file.Offset(position)
		t := token{wordToken, literal, start, min(start+len(literal), len(text)), nil}
		switch {
		case kind == gotoken.EOF:
			t.kind = endToken
		case kind == gotoken.STRING:
			value, _ := strconv.Unquote(literal) // a broken string is empty
			t.kind, t.value = stringToken, &Node{Kind: String, Text: value, Start: start + 1, End: max(start+1, t.end-1)}
		case kind.IsOperator():
			t.kind, t.text = markToken, kind.String()
			t.end = min(start+len(t.text), len(text))
		}
		return t
	})
}
