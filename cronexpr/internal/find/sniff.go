package find

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// Nearly all files hold no schedule. This file tells which may, far faster than they
// could be parsed.

const sniffBytes = 256 << 10

var (
	interpreter  = syntax.Pattern(`^#!.*\b(?:(?:ba|z|a|da|k)?(sh)|(python|ruby|node)[\d.]*)\b`)
	interpreters = map[string]format{"sh": inLines, "python": inPython, "ruby": inRuby, "node": inJavaScript}
)

// sniff settles whether the file is a crontab, and reports whether it is worth reading.
func (c *candidate) sniff(buffer []byte) bool {
	if c.err != nil || c.named && c.crontab != maybe || c.format == inTimer {
		return true
	}
	// Package os would set and clear this flag, in four more system calls.
	file, err := os.OpenFile(c.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return true // to be reported
	}
	defer file.Close()

	const overlap = 256 // longer than any mark, or than the fields of a schedule
	n, err := io.ReadFull(file, buffer)
	switch {
	case c.settle(buffer[:n]), c.named:
		return true
	case utf16Order(buffer[:n]) != nil:
		return c.format != 0 && (err == nil || c.mayHoldSchedules(decode(buffer[:n]), c.format))
	}
	for c.format != 0 {
		var tail [overlap]byte
		copy(tail[:], buffer[max(0, n-overlap):n])
		if c.format&inCode == 0 {
			n = dropComments(buffer[:n])
		}
		// Nothing keeps the text, so the buffer need not be copied.
		if c.mayHoldSchedules(unsafe.String(&buffer[0], n), c.format) {
			return true
		}
		if err != nil {
			return !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)
		}
		copy(buffer, tail[:])
		n, err = io.ReadFull(file, buffer[overlap:])
		n += overlap
	}
	return false
}

// dropComments removes the lines that start with #, which are most of a well-described
// file of settings, and returns the new length.
func dropComments(text []byte) (length int) {
	from := 0
	for at := 0; ; {
		distance := bytes.IndexByte(text[at:], '#')
		if distance < 0 {
			return length + copy(text[length:], text[from:])
		}
		start := at + distance
		end := bytes.IndexByte(text[start:], '\n')
		if end < 0 {
			return length + copy(text[length:], text[from:])
		}
		at = start + end + 1
		for start > from && text[start-1] == ' ' {
			start--
		}
		if start == from && from > 0 || start > from && text[start-1] == '\n' {
			length += copy(text[length:], text[from:start])
			from = at
		}
	}
}

// settle corrects the kind by how the file starts, and reports whether it is a crontab.
func (c *candidate) settle(start []byte) bool {
	if c.crontab == no && !c.script {
		return false
	}
	text := strings.TrimPrefix(decode(start[:min(len(start), 8<<10)]), "\ufeff")
	if c.script {
		c.format = 0
		if m := interpreter().FindStringSubmatch(text); m != nil {
			c.format = interpreters[m[1]+m[2]]
		}
	}
	isProgram := strings.HasPrefix(text, "#!") || strings.Contains(text, "\x00") && path.Base(path.Dir(c.absolute)) == "bin"
	switch {
	case c.named && c.format == 0:
		c.crontab = yes
	case c.crontab == no, c.crontab == yes && !isProgram:
	case startsWithJob(text):
		c.crontab = yes
	default:
		c.crontab = no
	}
	return c.crontab == yes
}

// mayHoldSchedules reports whether a row of the table or a shape may match in a text of the file.
func (c *candidate) mayHoldSchedules(text string, f format) bool {
	if hasStarredFields(text, f) || hasMacro(text) || f&inLines != 0 && strings.Contains(text, "OnCalendar=") {
		return true
	}
	w := scanWords(text, f)
	if c.properties && f == c.format { // a value may start after any space, and go on in the next line
		return w.cron || w.schedule || containsAny(text, "*", "rate(")
	}
	applies := func(p *place) bool { return !p.loose && (w.cron || !p.marksSayCron) && p.appliesTo(c, text, f) }
	return w.wrapped || (w.cron || w.schedule) && (slices.ContainsFunc(places, applies) || hasNumberFields(text, f) || hasEveryPhrase(text))
}

// opensValue reports whether a value or a line can start after a text.
func opensValue(before string, f format) bool {
	if before == "" || strings.IndexByte("\"'`=\r\n", before[len(before)-1]) >= 0 || strings.HasSuffix(before, `\n`) || strings.HasSuffix(before, ":-") {
		return true
	}
	trimmed := strings.TrimRight(before[max(0, len(before)-64):], " \t")
	if trimmed == "" || trimmed[len(trimmed)-1] <= '\r' {
		return true
	}
	// Only these have values without quotes. HCL has them in its heredocs.
	return f&(inYAML|inLines|inHCL) != 0 && (strings.IndexByte(":-[,=", trimmed[len(trimmed)-1]) >= 0 || strings.Contains(lastWord(trimmed), "&"))
}

func lastWord(text string) string {
	text = text[max(0, len(text)-64):]
	return text[strings.LastIndexAny(text, " \t\n")+1:]
}

// hasStarredFields looks for a * among three fields, in a value and not in a sentence.
func hasStarredFields(text string, f format) bool {
	for at := 0; ; at++ {
		distance := strings.IndexByte(text[at:], '*')
		if distance < 0 {
			return false
		}
		at += distance
		// The next byte rules out most of the stars in code at once.
		if at+1 == len(text) || isLetter(text[at+1]) || text[at+1] == '*' || text[at+1] == '\n' {
			continue
		}
		start, end, count := fieldsAround(text, at)
		if count >= 3 && (opensValue(text[:start], f) || endsInField().MatchString(lastWord(strings.TrimRight(text[:start], " ")))) {
			return true
		}
		at = end - 1
	}
}

// endsInField matches a word that may be an earlier part of the same schedule: a placeholder,
// a zone, a field with letters, or the sign that opens a value.
var endsInField = syntax.Pattern(`(?:[}:=~"'` + "`" + `]|%>|[$%]\w+|\$\(.*\)|TZ=.*|\b[A-Z]{1,3}|\b\d+[LW]|H\(.*\))$`)

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// fieldsAround returns the span of the digits and cron's signs around an offset, and the
// number of words in it. It counts none if they are a product such as 24 * 60 * 60.
func fieldsAround(text string, at int) (start, end, count int) {
	const reach = 64
	inField := func(c byte) bool {
		return isDigit(c) || c == '*' || c == ' ' || c == '\t' || c == '?' || c == '/' || c == ',' || c == '-'
	}
	start, end = at, at
	for start > max(0, at-reach) && inField(text[start-1]) {
		start--
	}
	for end < min(len(text), at+reach) && inField(text[end]) {
		end++
	}
	isProduct, afterStar := true, false
	for word := range strings.FieldsSeq(text[start:end]) {
		if strings.Trim(word, "/,-") != "" {
			isProduct = isProduct && (count == 0 || afterStar != strings.Contains(word, "*"))
			count, afterStar = count+1, strings.Contains(word, "*")
		}
	}
	if isProduct {
		count = 0
	}
	return start, end, count
}

// hasNumberFields looks for a value that starts with a field, and has the shape of a schedule.
func hasNumberFields(text string, f format) bool {
	for at := 1; at+4 < len(text); at++ {
		if c := text[at]; !isDigit(c) && c != 'H' && c != '*' || isDigit(text[at-1]) || isLetter(text[at-1]) {
			continue
		}
		if next := text[at+1]; isLetter(next) || next == '.' || next == '\n' || next == '"' {
			continue
		}
		value := text[at:min(at+64, len(text))]
		if end := strings.IndexAny(value, "}\"'`\r\n"); end >= 0 {
			value = value[:end]
		}
		if strings.Count(value, " ")+strings.Count(value, "\u00a0")+strings.Count(value, "*") >= 2 && opensValue(text[:at], f) && fieldsShape(value) != shapeless {
			return true
		}
	}
	return false
}

func hasMacro(text string) bool {
	for at := 0; ; {
		distance := strings.IndexByte(text[at:], '@')
		if distance < 0 {
			return false
		}
		at += distance + 1
		end := at
		for end < len(text) && isLetter(text[end]) {
			end++
		}
		isValue := at > 1 && strings.IndexByte(`"'=-`, text[at-2]) >= 0 // and no annotation
		if word := text[at:end]; word == "every" || slices.Contains(macros, word) || isValue && isNearlyMacro(word) {
			return true
		}
	}
}

func hasEveryPhrase(text string) bool {
	for {
		_, rest, found := strings.Cut(text, "very ") // v is rare, and so is found fast
		if !found {
			return false
		}
		phrase := rest[:min(len(rest), 16)]
		if end := strings.IndexAny(phrase, "\"'\r\n"); end >= 0 {
			phrase = phrase[:end]
		}
		if everyPhrase().MatchString("every " + phrase) {
			return true
		}
		text = rest
	}
}
