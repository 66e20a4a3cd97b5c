package main

import (
	"os"
	"strconv"
	"strings"
	"unicode"
)

func isTerminal(output *os.File) bool {
	info, err := output.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb"
}

func wantsColour(output *os.File) bool { return isTerminal(output) && os.Getenv("NO_COLOR") == "" }

// columns returns the width to draw in.
func columns(output *os.File) int {
	if n, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && n > 0 {
		return n
	}
	if n := windowWidth(output); n > 0 {
		return n
	}
	return 80
}

// printable keeps users' text from moving the cursor, hiding itself, or passing
// for a command to a CI runner: :: at the start of a line, or ##[ anywhere.
func printable(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
	if strings.HasPrefix(strings.TrimLeft(text, " "), "::") {
		text = strings.Replace(text, ":", "\ufffd", 1)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", "#\ufffd["), "##vso[", "#\ufffdvso[")
}

// width counts terminal columns.
func width(text string) (columns int) {
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

// runeWidth is 0 for a combining mark, and 2 for East Asian characters and emoji.
func runeWidth(r rune) int {
	switch {
	case r < '\u0300':
		return 1
	case unicode.Is(unicode.Mn, r):
		return 0
	case '\uff01' <= r && r <= '\uff60', '\u3000' <= r && r <= '\u9fff', unicode.Is(unicode.Hangul, r), '\U0001f300' <= r && r <= '\U0001faff':
		return 2
	}
	return 1
}

// clip cuts text to at most so many columns, and marks the cut.
func clip(text string, columns int) string {
	cut, used := 0, 0
	for i, r := range text {
		if used < columns {
			cut = i
		}
		used += runeWidth(r)
		// The limit on bytes is for combining marks, which take no column however many there are.
		if used > columns || i > 8*columns {
			return text[:cut] + "…"
		}
	}
	return text
}
