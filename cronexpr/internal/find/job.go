package find

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

var (
	// No field starts like a path, so a line that is short of one is reported so.
	pathStart = syntax.Pattern(`^(/[^\d*]|\.|~/|\$)`)
	fieldLike = syntax.Pattern(`(?i)^([*?]|[LH]$|(\d|sun|mon|tue|wed|thu|fri|sat)([\dL,/#)-]|sun|mon|tue|wed|thu|fri|sat)*$)`)
	// A word that could be a sixth or seventh field with a typing error in it.
	nearlyField = syntax.Pattern(`^([\d*?]|([\pL\d]{1,3}([,/#-]|$))+$|(?i:sun|mon|tue|wed|thu|fri|sat)[\pL\d,#-]*$|[\p{Lu}\d,/#()-]+$)`)
)

// Pasted reads text as a crontab's line in a dialect, or in cron's own. It
// reports whether a command follows the schedule beyond doubt.
func Pasted(text, dialect string) (Entry, bool) {
	at := Place{Source: strings.TrimRight(text, "\r\n")}
	t := crontab{system: cmp.Or(dialect, Unix), debian: dialect == Unix}
	e := t.line(at)
	if e.System == "" || e.Name == "" || e.Name[0] == '#' || containsAny(strings.ToLower(at.Source), "\r", "\n", "@every ", "@delay ") {
		return e, false
	}
	for word := range strings.FieldsSeq(e.Name) {
		if !nearlyField().MatchString(word) {
			return e, true
		}
	}
	return e, false
}

// nextWord returns where the first word after an offset starts and ends.
func nextWord(text string, from int) (start, end int) {
	start = len(text) - len(strings.TrimLeftFunc(text[from:], syntax.IsBlank))
	if length := strings.IndexFunc(text[start:], syntax.IsBlank); length >= 0 {
		return start, start + length
	}
	return start, len(text)
}

// fields returns where each field starts and ends: a macro, or five words and
// any more that can only be fields, so that the library tells of a wrong count.
func fields(text string, from int) (spans [][2]int) {
	for goesOn := false; ; {
		start, end := nextWord(text, from)
		switch word := text[start:end]; {
		case word == "", spans != nil && strings.IndexByte("/.~$", word[0]) >= 0 && pathStart().MatchString(word):
			return spans
		case goesOn: // a list with a space after its comma
			spans[len(spans)-1][1] = end
		case len(spans) >= 5 && !fieldLike().MatchString(word):
			return spans
		case spans == nil && word[0] == '@':
			return [][2]int{{start, end}}
		default:
			spans = append(spans, [2]int{start, end})
		}
		from, goesOn = end, strings.HasSuffix(text[:end], ",") || strings.HasSuffix(text[:end], "，")
	}
}

// mask makes each of a template's actions one word of the same length. In a file that
// is not known to be a template, what only opens an action is plain text.
func (t *crontab) mask(line string) string {
	if !t.template && tree.Unclosed(line) != "" {
		return line
	}
	return tree.Mask(line, 'x')
}

func (t *crontab) job(at Place) Entry {
	e := Entry{System: t.system, Zone: t.zone}
	at.Byte, _ = nextWord(at.Source, at.Byte)
	if rest := at.Source[at.Byte:]; t.hasUsers && len(rest) > 1 && rest[0] == '-' && !syntax.IsBlank(rune(rest[1])) {
		e.Findings = append(e.Findings, t.notDebian(at, "-", refused, "ignores the whole file if a job starts with -", "remove the -"))
		at.Byte++
	}

	masked := t.mask(at.Source)
	spans := fields(masked, at.Byte)
	end := spans[len(spans)-1][1]
	command, _ := nextWord(at.Source, end)
	e.Schedule, e.Name = Value{Place: at, Text: at.Source[at.Byte:end]}, syntax.Trim(at.Source[command:])
	e.Schedule.Unresolved = masked[:end] != at.Source[:end] || t.template && placeholder().MatchString(e.Schedule.Text)
	if t.system != Unix || e.Schedule.Unresolved {
		return e
	}
	if len(spans) == 5 {
		t.cronieItems(&e, spans)
	}
	if len(spans) == 5 || at.Source[at.Byte] == '@' { // else there is no telling where the command starts
		at.Byte = end
		e.Findings = append(e.Findings, oddBlank(at, command-end)...)
		at.Byte = command
		t.command(&e, at, masked)
	}
	return e
}

var (
	randomItem = syntax.Pattern(`(?:^|,)((\d*)~(\d*))`)
	toSunday   = syntax.Pattern(`(?i)(?:^|,)((?:[1-6]|mon|tue|wed|thu|fri|sat)-(0|sun))\b`)
)

// cronieItems reports the items that only cronie reads, and puts their like in Plain.
func (t *crontab) cronieItems(e *Entry, spans [][2]int) {
	if !strings.ContainsAny(e.Schedule.Text, "~-") {
		return
	}
	line := e.Schedule.Plus(-e.Schedule.Byte)
	plain := []byte(line.Source[:spans[4][1]])
	pad := func(start, end int, number string) {
		copy(plain[start:], strings.Repeat("0", end-start-len(number))+number)
	}
	for i, span := range spans {
		at := line.Plus(span[0])
		field := line.Source[span[0]:span[1]]
		for _, m := range randomItem().FindAllStringSubmatchIndex(field, 60) {
			low, high := field[m[4]:m[5]], field[m[6]:m[7]]
			first, _ := strconv.Atoi(low)
			if last, err := strconv.Atoi(high); err == nil && last < first {
				continue
			}
			number := cmp.Or(high, low, "1")
			if last, _ := strconv.Atoi(cmp.Or(high, "59")); i == 0 && m[3]-m[2] == len(field) && first <= last && last <= 59 {
				number, e.RandomDelay = cmp.Or(low, "0"), time.Duration(last-first)*time.Minute
			}
			pad(span[0]+m[2], span[0]+m[3], number)
			code, does := misread, "has no random values, and always takes the first"
			if low == "" {
				code, does = refused, "has no random values, and ignores the whole file"
			}
			e.Findings = append(e.Findings, t.notDebian(at.Plus(m[2]), field[m[2]:m[3]], code, does, "write one value"))
		}
		if m := toSunday().FindStringSubmatchIndex(field); m != nil && i == 4 {
			pad(span[0]+m[4], span[0]+m[5], "7")
			e.Findings = append(e.Findings, t.notDebian(at.Plus(m[2]), field[m[2]:m[3]], misread,
				"selects no day for a range that ends in Sunday as 0", "write "+field[m[2]:m[4]]+"7"))
		}
	}
	e.Plain = string(plain[e.Schedule.Byte:])
}

var (
	userName = syntax.Pattern(`^[A-Za-z_][\w.@\\-]*\$?$`)
	program  = syntax.Pattern(`^(cd|test|echo|find|rm|cp|curl|wget|(ba)?sh|python[\d.]*|perl|flock|nice|sudo|env|sleep|run-parts|\S+\.(sh|py|php|pl))$`)
	// What only follows a command. cronie has an option -n that precedes one.
	argument = syntax.Pattern(`^([>|&;]|2>|-[^n]|-n\S)`)
)

// command checks what follows a schedule, from at.
func (t *crontab) command(e *Entry, at Place, masked string) {
	fault := func(p Finding) { e.Findings = append(e.Findings, p) }
	if _, end := nextWord(masked, at.Byte); t.hasUsers && e.Name != "" {
		next, _ := nextWord(masked, end)
		user, rest := masked[at.Byte:end], masked[next:]
		filledIn := t.template && placeholder().MatchString(user)
		if !filledIn && (!userName().MatchString(user) || program().MatchString(user) || argument().MatchString(rest)) {
			fault(at.NewError(user, "no-user", "in /etc/crontab and cron.d, cron takes the word after the schedule for a user", "put root, or the job's user, before the command"))
			return
		}
		at.Byte, e.Name = next, syntax.Trim(at.Source[next:])
	}
	command := masked[at.Byte:]
	switch cut, deliberate := percent(command); {
	case command == "" || command[0] == '#':
		fault(at.NewError(command, "no-command", "there is no command to run", "write the command after the schedule, and after the user in /etc/crontab and cron.d"))
	case len(command) > debianBytes:
		fault(t.notDebian(at, command, refused, fmt.Sprintf("ignores the whole file if a command has more than %d bytes", debianBytes), "move the command to a script"))
		fallthrough
	default:
		if cut >= 0 {
			p := at.Plus(cut).NewError("%", "percent", "cron ends the command at this %, and gives it the rest as standard input", `write \%, or move the command to a script`)
			p.Warning = deliberate
			fault(p)
		}
	}
}

// percent returns where cron cuts a command, or -1 if that loses only a comment or
// nothing. The cut may be deliberate if it leaves the shell a whole command, and is
// not in a format, a path or an option.
func percent(command string) (cut int, deliberate bool) {
	var quote byte
	depth, word := 0, 0
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\':
			i++
		case c == '%':
			return i, quote == 0 && depth == 0 && !strings.ContainsAny(command[word:i], "+/=:-{")
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ' ' || c == '\t':
			word = i + 1
		case c == '#' && i == word && depth == 0:
			return -1, false
		}
	}
	return -1, false
}
