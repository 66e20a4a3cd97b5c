package operand

import (
	"regexp"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner"
)

// A Form is what a text was meant to be, though it may have a fault.
type Form uint8

// The forms.
const (
	Expression  Form = iota // alone, or after OnCalendar=
	CrontabLine             // an expression and a command
	Trigger                 // any trigger that is more than an expression
)

var (
	// triggerWord matches what only a trigger has, once it is known to be no crontab line.
	triggerWord = regexp.MustCompile(`(?i)@(every|delay|once)|\brate\s*\(|\b(DTSTART|RRULE|FREQ=|EXDATE|RDATE)|;|\s(from|until|except|nth|move)(\s|$)`)
	// triggerTail matches the rest of a trigger, where a crontab line has its command.
	triggerTail = regexp.MustCompile(`(?i)^(;|(from|until|except|nth|move)(\s|$))`)
	// shellLoop matches a command that only begins like the rest of a trigger.
	shellLoop = regexp.MustCompile(`;\s*do\s`)
)

// Classify finds the schedule in a text, and says what form the text has.
func Classify(text string, d cronexpr.Dialect) (find.Entry, Form) {
	at := find.Place{Source: text}
	if key, value, ok := strings.Cut(text, "="); ok && strings.EqualFold(syntax.Trim(key), "OnCalendar") {
		offset := len(text) - len(strings.TrimLeftFunc(value, syntax.IsBlank))
		return find.Entry{System: find.Systemd, Schedule: find.Value{Place: at.Plus(offset), Text: syntax.Trim(value)}}, Expression
	}
	name, _ := d.MarshalText() // it fails only for a Dialect that no flag can give
	whole := find.Entry{System: string(name), Schedule: find.Value{Place: at, Text: text}}
	p := cronexpr.Parser{Dialect: d, HashKey: audit.AnyKey, Location: time.UTC}
	if _, err := p.Parse(text); err == nil {
		return whole, Expression
	}
	if _, err := runner.ParseTriggerWith(p, text); err == nil {
		return whole, Trigger
	}
	if line, ok := crontabLine(text, d, whole.System); ok {
		return line, CrontabLine
	}
	if triggerWord.MatchString(text) {
		return whole, Trigger
	}
	return whole, Expression
}

func crontabLine(text string, d cronexpr.Dialect, system string) (find.Entry, bool) {
	if d == 0 {
		system = ""
	}
	line, ok := find.Pasted(text, system)
	if !ok || !dialect.Table[d].Grammar.InCrontabs || line.Schedule.Unresolved || triggerWord.MatchString(line.Schedule.Text) {
		return line, false
	}
	// A zone after the fields is no command, and the library has a hint for it.
	if _, err := cronexpr.LoadZone(line.Name); err == nil {
		return line, false
	}
	return line, !triggerTail.MatchString(line.Name) || shellLoop.MatchString(line.Name)
}
