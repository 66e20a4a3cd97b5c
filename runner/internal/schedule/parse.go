package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/rrule"
	"github.com/cronexpr/cronexpr/runner/internal/scan"
)

// This file reads the shape of a trigger, and clauses.go what follows its parts:
//
//	trigger = part {";" part} {clause}
//	part    = [zone] ("(" trigger ")" | rule | expression | period | once | "-")
//
// The zone of the first part is that of the whole trigger.

const (
	// maxLength is room for some 5,000 days off.
	maxLength = 64 << 10
	maxDepth  = 16
	maxParts  = 2048
	// maxEffort bounds the rules and the parts with days off in one text. One that
	// never fires counts for more: to prove that takes a look at every month there is.
	maxEffort = 100
)

// A parser reads one text.
type parser struct {
	scan.Scanner
	depth, parts, effort int
	hasDaysOff           bool // somewhere in the text
}

// Parse reads a trigger, with the dialect, zone and hash key of settings. Any
// error is a *cronexpr.SyntaxError.
func Parse(settings cronexpr.Parser, text string) (Kind, error) {
	if len(text) > maxLength {
		return nil, scan.Word{Start: maxLength}.Error("too-long", fmt.Sprintf("the trigger is longer than %d bytes", maxLength), "write days in a row as one range")
	}
	p := parser{Scanner: scan.Scanner{Text: text}, hasDaysOff: daysOffWord().MatchString(text)}
	k, err := p.trigger(settings)
	if err == nil && p.Rest() != "" {
		err = p.Word("").Error("trailing-text", `there is no "(" for this`, "remove it")
	}
	if err != nil {
		return nil, err
	}
	return k, nil
}

// A part is one member of a union. A rule or a part in parentheses has its kind at
// once. Any other is read after the clauses, which may hold its anchor.
type part struct {
	kind     Kind
	whole    scan.Word // with its zone
	body     scan.Word // without
	settings cronexpr.Parser
}

// trigger reads up to a closing parenthesis, or the end.
func (p *parser) trigger(settings cronexpr.Parser) (Kind, *cronexpr.SyntaxError) {
	var parts []part
	for more := true; more; more = p.Take(";") {
		next, err := p.part(settings)
		if err != nil {
			return nil, err
		}
		parts = append(parts, next)
		settings = parts[0].settings
	}
	c := clauses{loc: settings.Location, prefixed: hasZone(parts[0].whole.Text)}
	if err := c.read(&p.Scanner); err != nil {
		return nil, err
	}

	kinds := make([]Kind, len(parts))
	isSingle := len(parts) == 1 && !strings.HasPrefix(parts[0].body.Text, "(")
	for i, part := range parts {
		var own clauses
		var err *cronexpr.SyntaxError
		switch {
		case part.kind != nil:
			kinds[i] = part.kind
		case isSingle:
			kinds[i], err = p.single(part, &c)
		default:
			kinds[i], err = p.single(part, &own)
		}
		if err != nil {
			return nil, err
		}
		if why := checkHasInstants(kinds[i]); why != nil && (!isSingle || c.hasPolicy()) {
			return nil, part.body.ErrorOf(why)
		}
	}
	k := kinds[0]
	if !isSingle {
		k = Union(kinds...)
	}
	if c.hasPolicy() {
		if err := p.spend(max(c.on(k.strands(time.Time{})).Effort(maxEffort), 1), parts[0].body); err != nil {
			return nil, err
		}
	}
	return c.apply(k, parts[0].body)
}

func hasZone(text string) bool {
	_, _, found := syntax.CutZone(syntax.Trim(text))
	return found
}

// spend counts effort against maxEffort.
func (p *parser) spend(effort int, at scan.Word) *cronexpr.SyntaxError {
	p.effort += effort
	if p.effort > maxEffort {
		return at.Error("too-long", "there are too many rules and parts with days off", "split the trigger")
	}
	return nil
}

func (p *parser) part(settings cronexpr.Parser) (next part, err *cronexpr.SyntaxError) {
	start := p.Pos
	p.parts++
	if p.parts > maxParts {
		return next, p.Here().Error("too-long", fmt.Sprintf("there are more than %d parts", maxParts), "list single instants in a rule's RDATE")
	}
	p.SkipBlanks()
	if name, rest, found := syntax.CutZone(p.Rest()); found {
		p.Pos = len(p.Text) - len(rest)
		settings.Location = zone.Load(name)
		if settings.Location == nil {
			// The dialect knows what a missing name stands for, and words the error.
			e, err := parseExpression(settings, scan.Word{Text: p.Text[start:p.Pos] + " @daily", Start: start})
			if err != nil {
				return next, err
			}
			settings.Location = e.Location()
		}
		p.SkipBlanks()
	}
	bodyStart := p.Pos
	switch {
	case strings.HasPrefix(p.Rest(), "("):
		next.kind, err = p.nested(settings)
	case rrule.Begins(p.Rest()):
		next.kind, err = p.rule(settings.Location)
	default:
		p.skipSingle()
	}
	next.settings, next.whole = settings, scan.Word{Text: p.Text[start:p.Pos], Start: start}
	next.body = scan.Word{Text: syntax.Trim(p.Text[bodyStart:p.Pos]), Start: bodyStart}
	return next, err
}

func (p *parser) nested(settings cronexpr.Parser) (Kind, *cronexpr.SyntaxError) {
	open := scan.Word{Text: "(", Start: p.Pos}
	if p.depth == maxDepth {
		return nil, open.Error("too-long", fmt.Sprintf("parentheses are nested more than %d deep", maxDepth), "remove some")
	}
	p.Pos++
	p.depth++
	k, err := p.trigger(settings)
	p.depth--
	closed := p.Take(")")
	if err == nil && !closed {
		err = open.Error("bad-item", `a part that begins with "(" must end with ")"`, `add ")"`)
	}
	p.SkipBlanks()
	return k, err
}

func (p *parser) rule(loc *time.Location) (Kind, *cronexpr.SyntaxError) {
	start := p.Here()
	c, err := rrule.Read(&p.Scanner, loc)
	if err == nil {
		err = p.spend(c.Effort(maxEffort), start)
	}
	if err != nil {
		return nil, err
	}
	return newRule(c), nil
}

// skipSingle passes over a part that is no rule, with any parentheses of its own.
func (p *parser) skipSingle() {
	depth, afterBlank := 0, true
	for i, r := range p.Rest() {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth > 0:
		case r == ';', r == ')' && p.depth > 0, afterBlank && scan.BeginsClause(p.Rest()[i:]):
			p.Pos += i
			return
		}
		afterBlank = syntax.IsBlank(r) || r == ')'
	}
	p.Pos = len(p.Text)
}

var (
	// wordless is a period without "@every" or "@delay": 5s, 5000, PT5S or "every 5s".
	wordless = syntax.Pattern(`(?i)^((pt)?\d[\d.wdhms]*$|(every|delay)\s+\d)`)
	// misplaced is a keyword or a rule after other text.
	misplaced   = syntax.Pattern(`(?i)@(every|delay|once)|rate\s*\(|DTSTART|RRULE`)
	daysOffWord = syntax.Pattern(`(?i)\b(except|nth)\b`)
	waitFirst   = syntax.Pattern(`(?i)\s+wait\s+first$`)
)

// single reads a part that is no rule and has no parentheses around it. A period
// takes its anchor from the clauses.
func (p *parser) single(part part, c *clauses) (Kind, *cronexpr.SyntaxError) {
	body := part.body
	keyword, text := syntax.CutKeyword(body.Text)
	argument := scan.Word{Text: text, Start: body.Start + strings.LastIndex(body.Text, text)}
	switch {
	case body.Text == "":
		return nil, body.Error("empty", "no expression or period", `write "-" to switch a job off`)
	case strings.Map(syntax.Fold, body.Text) == "-":
		return Off(), nil
	case keyword == "@once":
		at, isDate, err := parseTime(argument, part.settings.Location)
		if err == nil && isDate {
			err = argument.Error("bad-time", "@once needs a time of day", "write a time with an offset, such as 2027-01-04T09:00:00Z")
		}
		return valid(Once(p.inZone(at, part.settings.Location)), argument, err)
	case keyword != "":
		return p.periodic(keyword, argument, part.settings, c)
	}
	e, err := parseExpression(part.settings, part.whole)
	switch {
	case err == nil:
	case wordless().MatchString(body.Text):
		err = body.Error("bad-period", "a period needs a keyword", `write it as "@every 5m", or as "@delay 5m" to count from the end of a run`)
	case misplaced().MatchString(body.Text):
		err = body.Error("trailing-text", "a keyword or a rule takes no quote or other text around it", `remove that, or put ";" between triggers`)
	}
	return Cron(e), err
}

func parseExpression(settings cronexpr.Parser, text scan.Word) (cronexpr.Expression, *cronexpr.SyntaxError) {
	var fault *cronexpr.SyntaxError
	e, err := settings.Parse(text.Text)
	if errors.As(err, &fault) {
		fault.Offset += text.Start
	}
	return e, fault
}

// inZone puts the time of a once or a rate in the trigger's zone if the text has
// days off, which go by the date there. Otherwise the time keeps its offset as written.
func (p *parser) inZone(t time.Time, loc *time.Location) time.Time {
	if p.hasDaysOff && loc != nil {
		return t.In(loc)
	}
	return t
}

// periodic reads what follows @every, @delay or rate.
func (p *parser) periodic(keyword string, argument scan.Word, settings cronexpr.Parser, c *clauses) (Kind, *cronexpr.SyntaxError) {
	text, waits, read := argument.Text, false, syntax.ParsePeriod
	if keyword == "@every" {
		rules := dialect.Row(uint8(settings.Dialect))
		text = waitFirst().ReplaceAllString(text, "")
		waits, read = text != argument.Text || rules.OwnEvery, rules.ReadEvery
	}
	period, err := read(text)
	if err != nil {
		reason, hint, _ := strings.Cut(strings.Replace(err.Error(), ": ", "; ", 1), "; ")
		return nil, argument.Error("bad-period", reason, hint)
	}
	if keyword == "@delay" && period.Months == 0 {
		return valid(Delay(period.Elapsed), argument, nil)
	}

	anchor, fault := c.takeAnchor()
	switch {
	case fault != nil:
		return nil, fault
	case keyword == "@every" && !anchor.IsZero() && period.Days+period.Months > 0:
		if settings.Location != nil {
			anchor = anchor.In(settings.Location)
		}
		return valid(Every(period.Days, period.Months, anchor), argument, nil)
	case period.Months > 0:
		return nil, argument.Error("needs-anchor", "months differ in length, so they need an anchor", `write "@every 1mo from 2027-01-31T09:00:00Z"`)
	}
	k := checked(rate{Grid{Period: period.Elapsed}, waits}, checkPeriod(period.Elapsed))
	return valid(Bound(k, p.inZone(anchor, settings.Location), time.Time{}), argument, nil)
}

// valid returns k with err, or else with any reason why k cannot be used.
func valid(k Kind, at scan.Word, err *cronexpr.SyntaxError) (Kind, *cronexpr.SyntaxError) {
	if why := checkValid(k); why != nil && err == nil {
		err = at.ErrorOf(why)
	}
	return k, err
}
