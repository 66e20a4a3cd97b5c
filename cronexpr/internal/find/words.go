package find

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// words says what a text speaks of, in any letter case.
type words struct {
	cron, schedule bool
	wrapped        bool // a value starts with cron( or rate(
}

// scanWords looks for each word at the letter where skipPlain stops for it.
func scanWords(text string, f format) (w words) {
	has := func(at int, word string) bool { return at >= 0 && syntax.HasPrefix(text[at:], word) }
	for at := 0; at < len(text) && !w.wrapped; at++ {
		if at%8 == 0 {
			at = skipPlain(text, at)
		}
		switch rest := text[at:]; rest[0] | 0x20 {
		case 'c':
			w.cron, w.wrapped = w.cron || has(at, "cron"), has(at, "cron(") && opensValue(text[:at], f)
		case 't':
			w.wrapped = has(at-2, "rate(") && opensValue(text[:at-2], f) && (w.cron || w.schedule || len(rest) > 3 && isDigit(rest[3]))
		case 'e':
			w.schedule = w.schedule || has(at-3, "schedule") && !isOtherWord(rest[len("edule"):])
		case 'r':
			w.schedule = w.schedule || has(at-4, "recurrence")
		}
	}
	return w
}

// skipPlain passes over blocks of eight bytes in which none of scanWords' words has
// its rarest three letters. It compares a whole block at once.
func skipPlain(text string, at int) int {
	const ones, lower, highs = 0x0101010101010101, 0x2020202020202020, 0x8080808080808080
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	for ; at+10 <= len(data); at += 8 {
		block := data[at : at+10]
		a, b, c := binary.LittleEndian.Uint64(block)|lower, binary.LittleEndian.Uint64(block[1:])|lower, binary.LittleEndian.Uint64(block[2:])|lower
		// Each of these has a zero byte where its letters start.
		cro := (a ^ 'c'*ones) | (b ^ 'r'*ones) | (c ^ 'o'*ones)
		te := (a ^ 't'*ones) | (b ^ 'e'*ones) | (c ^ '('*ones)
		edu := (a ^ 'e'*ones) | (b ^ 'd'*ones) | (c ^ 'u'*ones)
		rre := (a ^ 'r'*ones) | (b ^ 'r'*ones) | (c ^ 'e'*ones)
		if ((cro-ones)&^cro|(te-ones)&^te|(edu-ones)&^edu|(rre-ones)&^rre)&highs != 0 {
			break
		}
	}
	return at
}

// isOtherWord reports whether "schedule", with what follows it, is in a sentence or is the
// schedulerName of Kubernetes. Its manifests are full of both.
func isOtherWord(after string) bool {
	after = strings.TrimLeft(after[:min(len(after), 8)], "rds")
	return strings.HasPrefix(after, "Name") || strings.HasPrefix(after, ". ") || strings.HasPrefix(after, ", ") ||
		len(after) > 1 && after[0] == ' ' && isLetter(after[1])
}
