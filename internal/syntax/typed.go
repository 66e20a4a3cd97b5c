package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file handles text as people type, paste and save it.

// IsBlank reports whether r may surround a text unseen: a space, or the byte
// order mark and zero-width space that come along when text is saved or pasted.
func IsBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

// Trim removes the blanks around text.
func Trim(text string) string { return strings.TrimFunc(text, IsBlank) }

// Fold undoes what word processors and East Asian input methods do to cron's
// punctuation.
func Fold(r rune) rune {
	switch r {
	case '‐', '‑', '‒', '–', '—', '−':
		return '-'
	case '？', '，', '＊', '／', '＃', '－':
		return r - '！' + '!'
	}
	return r
}

// Shorten returns at most limit bytes from the start of text, cut between
// characters. It is a copy, so that a message does not pin a long input.
func Shorten(text string, limit int) string {
	if len(text) > limit {
		end := limit
		for end > max(0, limit-utf8.UTFMax+1) && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end]
	}
	return strings.Clone(text)
}

// Excerpt returns as much of text as a message may repeat.
func Excerpt(text string) string { return Shorten(text, 32) }

// HasPrefix reports whether text starts with an ASCII prefix, in any letter case.
func HasPrefix(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// FirstWord returns text up to its first space.
func FirstWord(text string) string {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end]
	}
	return text
}

// CutZone splits a text that starts with CRON_TZ= or TZ= into the zone's name
// and all that follows it. For any other text, rest is the whole.
func CutZone(text string) (name, rest string, found bool) {
	if !HasPrefix(text, "CRON_TZ=") && !HasPrefix(text, "TZ=") {
		return "", text, false
	}
	prefix := FirstWord(text)
	_, name, _ = strings.Cut(prefix, "=")
	return name, text[len(prefix):], true
}

// PrefixZone returns text with a zone in front, as CutZone reads it.
func PrefixZone(name, text string) string { return "CRON_TZ=" + name + " " + text }
