package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// maxDepth bounds the nesting of parentheses, each level of which reads its text again.
const maxDepth = 16

var detect cronexpr.Parser

// Parse reads a trigger, with the dialect, zone and hash key of p.
func Parse(p cronexpr.Parser, text string) (Kind, error) {
	if len(text) > syntax.MaxLength {
		return nil, fmt.Errorf("runner: trigger is longer than %d bytes", syntax.MaxLength)
	}
	t, err := parseTrigger(p, text, 0)
	if err == nil {
		err = Validate(t)
	}
	switch {
	case err == nil:
		return t, nil
	case errors.As(err, new(*cronexpr.SyntaxError)):
		return nil, err
	}
	return nil, fmt.Errorf("runner: trigger %.60q: %w", text, err)
}

// parseTrigger reads a zone, one part or several, and bounds.
func parseTrigger(p cronexpr.Parser, text string, depth int) (t Kind, err error) {
	parts, bounds := split(text)
	loc, first, err := cutZone(p, parts[0])
	if err != nil {
		return t, err
	}
	p.Location = loc
	from, until, err := parseBounds(bounds, loc)
	if err != nil {
		return t, err
	}
	if len(parts) == 1 && !strings.HasPrefix(first, "(") {
		t, err = parseSingle(p, parts[0], first, from)
		if err != nil {
			return nil, err
		}
		from, _ = Bounds(t)
		return Bound(t, from, until), nil
	}
	if depth == maxDepth {
		return t, fmt.Errorf("parentheses are nested more than %d deep", maxDepth)
	}
	triggers, offset := make([]Kind, len(parts)), 0
	for i, part := range parts {
		inner, start, body := part, offset, syntax.Trim(part)
		if i == 0 {
			body = first
		}
		if strings.HasPrefix(body, "(") {
			if !strings.HasSuffix(body, ")") {
				return t, errors.New(`a part that begins with "(" must end with ")"`)
			}
			inner, start = body[1:len(body)-1], offset+strings.LastIndex(part, body)+1
		}
		if triggers[i], err = parseTrigger(p, inner, depth+1); err != nil {
			if fault := new(cronexpr.SyntaxError); errors.As(err, &fault) {
				fault.Offset += start
			}
			return t, err
		}
		offset += len(part) + len(";")
	}
	return Bound(Union(triggers...), from, until), nil
}

// split cuts text at each semicolon, up to the first word "from" or "until". It
// passes over what is in parentheses.
func split(text string) (parts []string, bounds string) {
	start, depth, blank := 0, 0, true
	for i, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth > 0:
		case r == ';':
			parts, start = append(parts, text[start:i]), i+1
		case blank && isBoundWord(syntax.FirstWord(text[i:])):
			return append(parts, text[start:i]), text[i:]
		}
		blank = syntax.IsBlank(r) || r == ')'
	}
	return append(parts, text[start:]), ""
}

func isBoundWord(word string) bool {
	return strings.EqualFold(word, "from") || strings.EqualFold(word, "until")
}

// cutZone returns the zone of text, which is p's unless it has a prefix, and the rest.
func cutZone(p cronexpr.Parser, text string) (loc *time.Location, rest string, err error) {
	rest = syntax.Trim(text)
	if !syntax.HasPrefix(rest, "CRON_TZ=") && !syntax.HasPrefix(rest, "TZ=") {
		return p.Location, rest, nil
	}
	prefix := syntax.FirstWord(rest)
	_, name, _ := strings.Cut(prefix, "=")
	if loc = zone.Load(name); loc == nil {
		_, err = p.Parse(text) // which says what is wrong with the name
	}
	return loc, syntax.Trim(rest[len(prefix):]), err
}

var (
	keyword = regexp.MustCompile(`(?is)^(?:(@every|@delay|@once)(.*)|rate\s*\((.*)\))$`)
	// wordless is a period without "@every" or "@delay": 5s, 5000, PT5S or "every 5s".
	wordless = regexp.MustCompile(`(?i)^((pt)?\d[\d.wdhms]*$|(every|delay)\s+\d)`)
	// misplaced is a keyword after other text.
	misplaced = regexp.MustCompile(`(?i)@(every|delay|once)|rate\s*\(`)
)

// parseSingle reads a trigger that is no union. body is text without its zone.
func parseSingle(p cronexpr.Parser, text, body string, from time.Time) (Kind, error) {
	match := keyword.FindStringSubmatch(body)
	switch {
	case body == "":
		return nil, errors.New(`no expression or period; write "-" to switch a job off`)
	case strings.Map(syntax.Fold, body) == "-":
		return Bound(Off(), from, time.Time{}), nil
	case match == nil:
		e, err := p.Parse(text)
		switch {
		case err == nil:
		case wordless.MatchString(body):
			err = errors.New(`write a period as "@every 5m", or as "@delay 5m" to count from the end of a run`)
		case misplaced.MatchString(body):
			err = errors.New(`@every, @delay, @once and rate(...) take no quote or other text around them; put ";" between triggers`)
		}
		return Bound(Cron(e), from, time.Time{}), err
	}
	word, argument := strings.ToLower(match[1]), syntax.Trim(match[2]+match[3])
	if word == "@once" {
		at, err := parseTime(word, argument, p.Location)
		return Bound(Once(at), from, time.Time{}), err
	}
	n, err := parsePeriod(argument)
	switch {
	case err != nil:
		return nil, err
	case word == "@every" && !from.IsZero() && n.days+n.months > 0:
		anchor := from.In(cmp.Or(p.Location, from.Location()))
		return Every(n.days, n.months, anchor), nil
	case n.months > 0:
		return nil, errors.New(`months differ in length, so they need an anchor, as in "@every 1mo from 2027-01-31T09:00:00Z"`)
	case word == "@delay":
		return Bound(Delay(n.elapsed), from, time.Time{}), nil
	}
	return Bound(Rate(n.elapsed), from, time.Time{}), nil
}

func parseBounds(text string, loc *time.Location) (from, until time.Time, err error) {
	if strings.Contains(text, ";") {
		return from, until, errors.New(`put parentheses around a part that has a "from" or "until" of its own`)
	}
	unread := map[string]*time.Time{"from": &from, "until": &until}
	for pair := range slices.Chunk(strings.Fields(syntax.Trim(text)), 2) {
		word := strings.ToLower(pair[0])
		bound := unread[word]
		if bound == nil {
			return from, until, fmt.Errorf("unexpected %.20q", pair[0])
		}
		delete(unread, word)
		if *bound, err = parseTime(word, pair[len(pair)-1], loc); err != nil {
			break
		}
	}
	return from, until, err
}

// parseTime reads the time after word. One with no offset is in loc, if there is one.
func parseTime(word, text string, loc *time.Location) (time.Time, error) {
	text = strings.ToUpper(strings.Map(syntax.Fold, text))
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		// Parse would answer in time.Local if that has the same offset.
		if t, err := time.ParseInLocation(layout+"Z07:00", text, time.UTC); err == nil {
			return t, nil
		}
		if wall, err := time.Parse(layout, text); err == nil && loc != nil {
			t := onDate(wall.Year(), wall.Month(), wall.Day(), wall, loc)
			if t.Format(layout) != wall.Format(layout) {
				return t, fmt.Errorf("the clock skips %.30s in %v", text, loc)
			}
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q wants a time with an offset, such as 2027-01-04T09:00:00Z, or 2027-01-04T09:00 after CRON_TZ=Zone", word)
}
