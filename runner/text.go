package runner

import (
	"encoding"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/typed"
)

// maxText is the longest trigger read, the same as the longest expression.
const maxText = 4096

// ParseTrigger reads a trigger as it is written in a configuration file:
//
//	0 0 9 * * MON-FRI    any cron expression, with or without a CRON_TZ= prefix
//	@every 1h30m         a fixed rate
//	@delay 5s            a fixed delay; also PT5S
//	@every 5000          a bare number, after either word, is milliseconds
//	-                    switched off
//
// The text may end with "from" and "until", each followed by an RFC 3339 time:
// see [Trigger.From] and [Trigger.Until]. A fault in a cron expression is a
// [*cronexpr.SyntaxError].
func ParseTrigger(text string) (Trigger, error) { return ParseTriggerWith(cronexpr.Parser{}, text) }

// ParseTriggerWith is like [ParseTrigger], but reads a cron expression with p,
// which can name a dialect, a zone and a hash key.
func ParseTriggerWith(p cronexpr.Parser, text string) (Trigger, error) {
	if len(text) > maxText {
		return Trigger{}, fmt.Errorf("runner: trigger is longer than %d bytes", maxText)
	}
	body, bounds := cutBounds(text)
	t, isCron, err := parseBody(typed.Trim(body))
	if isCron {
		switch e, syntax := p.Parse(body); {
		case syntax == nil:
			t = Cron(e)
		case wordless.MatchString(typed.Trim(body)):
			err = errors.New(`write a period as "@every 5m", or as "@delay 5m" to count from the end of a run`)
		default:
			return Trigger{}, syntax
		}
	}
	if err == nil {
		t, err = parseBounds(t, strings.Fields(typed.Trim(bounds)))
	}
	if err == nil {
		err = t.validate()
	}
	if err != nil {
		return Trigger{}, fmt.Errorf("runner: trigger %.60q: %w", text, err)
	}
	return t, nil
}

// cutBounds splits text before the first word "from" or "until".
func cutBounds(text string) (body, bounds string) {
	at := 0
	for word := range strings.FieldsSeq(text) {
		at += strings.Index(text[at:], word)
		if strings.EqualFold(word, "from") || strings.EqualFold(word, "until") {
			return text[:at], text[at:]
		}
		at += len(word)
	}
	return text, ""
}

// parseBody reads the triggers that are not cron expressions.
func parseBody(body string) (t Trigger, isCron bool, err error) {
	switch strings.Map(typed.Fold, body) {
	case "-":
		return Off(), false, nil
	case "":
		return t, false, errors.New(`no expression or period; write "-" to switch a job off`)
	}
	before, after, _ := strings.Cut(body, "@")
	n := min(len(after), len("every"))
	word := strings.ToLower(after[:n])
	if word != "every" && word != "delay" {
		return t, true, nil
	}
	if before != "" {
		return t, false, fmt.Errorf("@%s counts elapsed time, and takes no zone, quote or other text before it", word)
	}
	d, err := parsePeriod(strings.Join(strings.Fields(after[n:]), " "))
	if word == "every" {
		return FixedRate(d), false, err
	}
	return FixedDelay(d), false, err
}

var (
	// wordless is a period without "@every" or "@delay": 5s, 5000, PT5S,
	// "every 5s", or EventBridge's "rate(5 minutes)".
	wordless   = regexp.MustCompile(`(?i)^((pt)?\d[\d.hms]*$|(every|delay)\s+\d|rate\s*\()`)
	foreign    = regexp.MustCompile(`[^[:ascii:]µμ]`)
	bareNumber = regexp.MustCompile(`^[-+]?\d+$`)
	withUnits  = regexp.MustCompile(`^[-+]?([\d.]+ ?(ns|us|µs|μs|ms|s|m|h) ?)+$`)
	monthLike  = regexp.MustCompile(`^[\d.]+ ?M$`)
)

func parsePeriod(text string) (time.Duration, error) {
	if strings.Contains(text, "#") {
		return 0, errors.New("a comment is not part of a trigger; remove it")
	}
	if c := foreign.FindString(text); c != "" {
		return 0, fmt.Errorf("the character %U is not ASCII", []rune(c)[0])
	}
	if monthLike.MatchString(text) {
		return 0, errors.New("the unit M may mean minutes or months; write m, or a cron expression for months")
	}
	text = strings.ToLower(text)
	if bareNumber.MatchString(text) {
		text += "ms"
	}
	text = strings.TrimPrefix(text, "pt") // ISO 8601, as Spring's settings have it
	if !withUnits.MatchString(text) {
		return 0, errors.New("want a period such as 1h30m, in units of h, m, s and ms (a day is 24h), or a whole number of milliseconds")
	}
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		return 0, errors.New("the period is not a number, or is over 292 years")
	}
	return d, nil
}

func parseBounds(t Trigger, words []string) (Trigger, error) {
	seen := ""
	for pair := range slices.Chunk(words, 2) {
		word := strings.ToLower(pair[0])
		if word != "from" && word != "until" || strings.Contains(seen, word) {
			return t, fmt.Errorf("unexpected %.20q", pair[0])
		}
		seen += word
		at, err := time.Parse(time.RFC3339, strings.ToUpper(pair[len(pair)-1]))
		if err != nil {
			return t, fmt.Errorf("%q wants a time with an offset, such as 2027-01-04T09:00:00Z", word)
		}
		if word == "from" {
			t = t.From(at)
		} else {
			t = t.Until(at)
		}
	}
	return t, nil
}

// String returns the text form of t, or a description if its Schedule has none.
func (t Trigger) String() string {
	if s, ok := t.schedule.(fmt.Stringer); ok {
		return t.text(s.String())
	}
	return t.text(fmt.Sprintf("%T", t.schedule))
}

// MarshalText returns text that [ParseTrigger] reads back as t. It fails if t
// is not valid, or has a Schedule that is not a cron expression.
func (t Trigger) MarshalText() ([]byte, error) {
	if err := t.validate(); err != nil {
		return nil, fmt.Errorf("runner: %w", err)
	}
	var schedule []byte
	if t.kind == kindCron {
		m, ok := t.schedule.(encoding.TextMarshaler)
		if !ok {
			return nil, fmt.Errorf("runner: a %T has no text form", t.schedule)
		}
		var err error
		if schedule, err = m.MarshalText(); err != nil {
			return nil, err
		}
	}
	text := t.text(string(schedule))
	if _, err := ParseTrigger(text); err != nil {
		return nil, fmt.Errorf("runner: the trigger's text could not be read back: %w", err)
	}
	return []byte(text), nil
}

// UnmarshalText sets t to the result of [ParseTrigger].
func (t *Trigger) UnmarshalText(text []byte) error {
	parsed, err := ParseTrigger(string(text))
	if err == nil {
		*t = parsed
	}
	return err
}

func (t Trigger) text(schedule string) string {
	var text string
	switch t.kind {
	case kindOff:
		text = "-"
	case kindCron:
		text = schedule
	case kindRate:
		text = "@every " + t.period.String()
	case kindDelay:
		text = "@delay " + t.period.String()
	}
	if !t.from.IsZero() {
		text += " from " + formatBound(t.from)
	}
	if !t.until.IsZero() {
		text += " until " + formatBound(t.until)
	}
	return text
}

func formatBound(t time.Time) string {
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC() // RFC 3339 has no place for an offset's seconds
	}
	return t.Format(time.RFC3339Nano)
}
