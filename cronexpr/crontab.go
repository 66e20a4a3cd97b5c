package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/cronexpr/cronexpr"
)

// maxLine is the longest line of a crontab, in bytes. Debian's limit is 1,000.
const maxLine = 1 << 20

// A crontabLine is a line that holds a schedule or sets CRON_TZ.
type crontabLine struct {
	number   int
	text     string
	setsZone bool
	split    int // where the schedule ends, or where the zone's name begins
}

var (
	variable = regexp.MustCompile(`^[\s\pZ]*([A-Za-z_][^\s=]*|"[^"]*"|'[^']*')[\s\pZ]*=[\s\pZ]*`)
	// A zone prefix looks like a variable until a schedule follows it.
	zonePrefix = regexp.MustCompile(`(?i)^[\s\pZ]*(CRON_)?TZ=\S+[\s\pZ]+[\d*@H]`)
	// No field starts like a path, so a line that is short of one is reported so.
	pathStart = regexp.MustCompile(`^(/[^\d*]|[.~$])`)
	fieldLike = regexp.MustCompile(`(?i)^([*?]|(\d|sun|mon|tue|wed|thu|fri|sat)([\dL,/#-]|sun|mon|tue|wed|thu|fri|sat)*$)`)
)

// readCrontab passes over blank lines, comments, other variables and @reboot.
func readCrontab(input io.Reader, d cronexpr.Dialect, visit func(crontabLine)) error {
	scanner, number := bufio.NewScanner(input), 0
	scanner.Buffer(nil, maxLine)
	for scanner.Scan() {
		// A lone CR ends a line too, or a comment could hide the whole file.
		for text := range strings.SplitSeq(strings.TrimRight(scanner.Text(), "\r"), "\r") {
			number++
			text = strings.TrimPrefix(text, "\ufeff")
			head, _ := nextWord(text, 0)
			switch assignment := variable.FindStringSubmatch(text); {
			case head == "", head[0] == '#', strings.EqualFold(head, "@reboot"):
			case assignment == nil:
				visit(crontabLine{number, text, false, scheduleEnd(text, 0, d)})
			case zonePrefix.MatchString(text):
				_, end := nextWord(text, 0)
				visit(crontabLine{number, text, false, scheduleEnd(text, end, d)})
			case strings.EqualFold(assignment[1], "CRON_TZ"):
				visit(crontabLine{number, text, true, len(assignment[0])})
			}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d bytes", number+1, maxLine)
	}
	return scanner.Err()
}

func nextWord(text string, from int) (word string, end int) {
	rest := strings.TrimLeftFunc(text[from:], unicode.IsSpace)
	if length := strings.IndexFunc(rest, unicode.IsSpace); length >= 0 {
		return rest[:length], len(text) - len(rest) + length
	}
	return rest, len(text)
}

// scheduleEnd counts off the dialect's fields.
func scheduleEnd(text string, end int, d cronexpr.Dialect) int {
	fields := 6
	if d == cronexpr.Unix || d == cronexpr.Kubernetes {
		fields = 5
	}
	for i := 0; ; i++ {
		word, next := nextWord(text, end)
		isYear := d == cronexpr.Quartz && i == fields && fieldLike.MatchString(word)
		if word == "" || end > 0 && pathStart.MatchString(word) || i >= fields && !isYear {
			return end
		}
		if end = next; i == 0 && word[0] == '@' {
			return end
		}
		if strings.HasSuffix(word, ",") || strings.HasSuffix(word, "，") {
			i-- // the list goes on after the space
		}
	}
}

func (l crontabLine) schedule() string { return l.text[:l.split] }

// surplusField catches an expression with seconds, whose last field cron would
// take for the command.
func (l crontabLine) surplusField() []problem {
	word, end := nextWord(l.text, l.split)
	if !fieldLike.MatchString(word) || strings.Contains(l.schedule(), "@") {
		return nil
	}
	return []problem{newProblem(severityError, l.text, cronexpr.Finding{
		Code: "syntax", Offset: end - len(word), Excerpt: fmt.Sprintf("%.32s", word),
		Reason: "one field too many: this would be taken for the command",
		Hint:   "remove the seconds or the year, or name a dialect that has them with --dialect",
	})}
}

// zone returns the zone that the line sets. An empty or bad one sets fallback.
func (l crontabLine) zone(fallback *time.Location) (*time.Location, []problem) {
	value := strings.TrimSpace(l.text[l.split:])
	name := strings.Trim(value, `"'`)
	if name == "" {
		return fallback, nil
	}
	loc, err := cronexpr.LoadZone(name)
	if err == nil {
		return loc, nil
	}
	return fallback, []problem{newProblem(severityError, l.text, cronexpr.Finding{
		Code: "syntax", Offset: l.split, Excerpt: fmt.Sprintf("%.32s", value),
		Reason: "unknown time zone", Hint: "write an IANA name such as Europe/Paris, with nothing after it",
	})}
}
