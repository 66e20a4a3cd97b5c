package find

import (
	"errors"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unsafe"
)

// Nearly all files hold no schedule. This file tells which may, far faster than they
// could be parsed.

const sniffBytes = 256 << 10

var shellScript = regexp.MustCompile(`^#!.*\b(ba|z|a|da|k)?sh\b`)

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
		return c.format != 0 && (err == nil || mayHoldSchedules(decode(buffer[:n]), c.format))
	}
	for c.format != 0 {
		// Nothing keeps the text, so the buffer need not be copied.
		if mayHoldSchedules(unsafe.String(&buffer[0], n), c.format) {
			return true
		}
		if err != nil {
			return !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)
		}
		copy(buffer, buffer[n-overlap:])
		n, err = io.ReadFull(file, buffer[overlap:])
		n += overlap
	}
	return false
}

// settle corrects the kind by how the file starts, and reports whether it is a crontab.
func (c *candidate) settle(start []byte) bool {
	if c.crontab == no && !c.script {
		return false
	}
	text := strings.TrimPrefix(decode(start[:min(len(start), 8<<10)]), "\ufeff")
	isShell := c.script && shellScript.MatchString(text)
	isProgram := strings.HasPrefix(text, "#!") || strings.Contains(text, "\x00") && path.Base(path.Dir(c.absolute)) == "bin"
	switch {
	case c.named && c.script && !isShell:
		c.crontab = yes
	case c.crontab == no, c.crontab == yes && !isProgram:
	case startsWithJob(text):
		c.crontab = yes
	default:
		c.crontab = no
	}
	if c.script && !isShell {
		c.format = 0
	}
	return c.crontab == yes
}

// mayHoldSchedules is true of every text in which a row of the table or a shape can match.
func mayHoldSchedules(text string, f format) bool {
	if hasStarredFields(text) || hasMacro(text) {
		return true
	}
	speaks, wrapped := scanWords(text)
	return wrapped || speaks && (hasNumberFields(text) || slices.ContainsFunc(places, func(p *place) bool { return p.appliesTo(text, f) }))
}

// hasStarredFields looks for a * that is in or before three neighbouring fields.
func hasStarredFields(text string) bool {
	for at := 0; ; at++ {
		distance := strings.IndexByte(text[at:], '*')
		if distance < 0 {
			return false
		}
		at += distance
		// The look at the next byte rules out most of the stars in code at once.
		if at+1 < len(text) && (!isLetter(text[at+1]) && text[at+1] != '*') && fieldsAround(text, at) >= 3 {
			return true
		}
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// fieldsAround counts the words of digits and cron's signs that adjoin an offset. It
// counts none if they are a product such as 24 * 60 * 60.
func fieldsAround(text string, at int) (words int) {
	const reach = 64
	inField := func(c byte) bool { return isDigit(c) || strings.IndexByte("* \t?/,-", c) >= 0 }
	start, end := at, at
	for start > max(0, at-reach) && inField(text[start-1]) {
		start--
	}
	for end < min(len(text), at+reach) && inField(text[end]) {
		end++
	}
	isProduct, afterStar := true, false
	for word := range strings.FieldsSeq(text[start:end]) {
		if strings.Trim(word, "/,-") != "" {
			isProduct = isProduct && (words == 0 || afterStar != strings.Contains(word, "*"))
			words, afterStar = words+1, strings.Contains(word, "*")
		}
	}
	if isProduct {
		return 0
	}
	return words
}

// hasNumberFields looks for the start of a schedule that has few stars or none: a quote
// or a key's end, and then fields that are not a product.
func hasNumberFields(text string) bool {
	for at := 1; at+4 < len(text); at++ {
		if c := text[at]; (isDigit(c) || c == 'H' || c == '*') && strings.IndexByte(`"'= `+"`", text[at-1]) >= 0 {
			line := text[at:min(at+64, len(text))]
			if end := strings.IndexAny(line, "\"'`\n"); end >= 0 {
				line = line[:end]
			}
			if strings.Count(line, " ") >= 2 && fieldsShape(line) != shapeless {
				return true
			}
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
		if word := text[at:end]; slices.Contains(macros, word) || word == "every" || strings.HasSuffix(word, "ly") && word != "readonly" && word != "apply" {
			return true
		}
	}
}

// scanWords reports, in one pass and in any letter case, whether a text speaks of cron
// or of schedules, and whether it has a string that starts as cron(, rate( or "every 5".
func scanWords(text string) (speaks, wrapped bool) {
	const (
		cron = 'c'<<24 | 'r'<<16 | 'o'<<8 | 'n'
		ched = 'c'<<24 | 'h'<<16 | 'e'<<8 | 'd'
		ecur = 'e'<<24 | 'c'<<16 | 'u'<<8 | 'r'
		ate  = 'a'<<24 | 't'<<16 | 'e'<<8 | '('
		ncal = 'n'<<24 | 'c'<<16 | 'a'<<8 | 'l'
	)
	var last uint32 // four bytes, in lower case
	for i := range len(text) {
		last = last<<8 | uint32(text[i]|0x20)
		if last != cron && last != ched && last != ecur && last != ate && last != ncal {
			continue
		}
		rest := text[i+1:]
		switch last {
		case cron:
			speaks, wrapped = true, strings.HasPrefix(rest, "(") && i >= 4 && opensValue(text[i-4])
		case ate:
			wrapped = i >= 5 && text[i-4]|0x20 == 'r' && opensValue(text[i-5]) && (speaks || rest != "" && isDigit(rest[0]))
		case ched:
			speaks = speaks || len(rest) > 2 && strings.EqualFold(rest[:2], "ul")
		default:
			speaks = speaks || strings.HasPrefix(rest, "rence") || strings.HasPrefix(rest, "endar=")
		}
		if wrapped {
			break
		}
	}
	return speaks, wrapped || speaks && everyPhraseIn(text)
}

func opensValue(c byte) bool { return strings.IndexByte("\"'` =[", c) >= 0 }

func everyPhraseIn(text string) bool { return containsAny(text, `"every `, `'every `, `: every `) }
