package find

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A shape says how much a text looks like a schedule. The less it does, the more
// plainly its name has to say that it is one.
type shape uint8

const (
	shapeless shape = iota
	doubtful        // "0 0 1 1 0", or a schedule with a typo: its own name must say cron or schedule
	likely          // "0 3 * * *": some name on its path must speak of time
	evident         // "cron(0 3 * * ? *)" or "@every 5m": any name will do
)

// maxShape bounds the bytes of a text that is taken for a schedule by its shape.
const maxShape = 256

var (
	macros = []string{"yearly", "annually", "monthly", "weekly", "daily", "midnight", "hourly", "reboot", "once"}

	evidentText  = syntax.Pattern(`^((?i:cron) ?\( ?[\d*?H]\S* +\S|rate\(\d+ (minute|hour|day)s?\)$|@every +\d\S*$)`)
	doubtfulText = syntax.Pattern(`^((?i:rate) ?\([\w .]+\)*$|@every +\S)`)
	// Fields that have lost their spaces, such as */5****. Stars alone are a password's mask.
	runTogether = syntax.Pattern(`^(\*/)?\d[\d,/ -]*(\*[\d,/ -]*){3,}$`)
	everyPhrase = syntax.Pattern(`^every (\d{1,6})? ?(s|m|h|d|(?:second|minute|min|hour)s?)$`)
	zoneAtEnd   = syntax.Pattern(` +(UTC|[A-Z][A-Za-z]+/[A-Z][\w/+-]+)$`)
)

func shapeOf(text string) shape {
	text = syntax.Trim(text)
	if len(text) > maxShape || !strings.ContainsAny(text, " \t*@(\u00a0") || strings.Contains(text, "\n") {
		return shapeless
	}
	if _, rest, found := syntax.CutZone(text); found {
		text = syntax.Trim(rest)
	}
	switch {
	case text == "":
		return shapeless
	case text[0] == '@' && slices.Contains(macros, text[1:]):
		return likely
	case text[0] == '@' && !strings.Contains(text, " ") && isNearlyMacro(text[1:]):
		return doubtful
	case strings.IndexByte("@cCrRe", text[0]) < 0:
		return fieldsShape(text)
	case evidentText().MatchString(text):
		return evident
	case doubtfulText().MatchString(text), everyPhrase().MatchString(text):
		return doubtful
	}
	return shapeless
}

// isNearlyMacro reports whether a word ends as most macros do, or is one but for two
// letters that stand together.
func isNearlyMacro(word string) bool {
	return strings.HasSuffix(word, "ly") || len(word) >= 4 && slices.ContainsFunc(macros, func(macro string) bool {
		typed := word
		for typed != "" && macro != "" && typed[0]|0x20 == macro[0] {
			typed, macro = typed[1:], macro[1:]
		}
		for typed != "" && macro != "" && typed[len(typed)-1]|0x20 == macro[len(macro)-1] {
			typed, macro = typed[:len(typed)-1], macro[:len(macro)-1]
		}
		return len(typed) <= 2 && len(macro) <= 2
	})
}

func fieldsShape(text string) shape {
	text = strings.Map(syntax.Fold, text)
	stars := strings.Count(text, "*") + strings.Count(text, "?")
	if stars == 0 && !isDigit(text[0]) && text[0] != 'H' {
		return shapeless
	}
	words := strings.Fields(text)
	if len(words) < 4 && stars >= 3 && runTogether().MatchString(text) {
		return doubtful
	}
	if len(words) < 3 || len(words) > 8 || len(words[0]) > 2 && !isField(words[0]) && !strings.Contains(words[0], "*") {
		return shapeless
	}
	if len(words) > 5 && zoneAtEnd().MatchString(text) {
		words = words[:len(words)-1]
	}
	odd, outOfRange := 0, 0
	for i, word := range words {
		if !isField(word) {
			odd++
		} else if number, _ := strconv.Atoi(word); i < 5 && number > [...]int{59, 23, 31, 12, 7}[i] {
			outOfRange++
		}
	}
	whole := 5 <= len(words) && len(words) <= 7
	switch {
	case whole && odd == 0 && stars > 0:
		return likely
	case whole && odd == 0 && outOfRange <= 1, whole && odd <= 1 && stars > 0, odd <= 1 && stars >= 2 && (len(words) > 3 || stars > 2):
		return doubtful
	}
	return shapeless
}

const calendarNames = " jan feb mar apr may jun jul aug sep oct nov dec sun mon tue wed thu fri sat"

// isField reports whether a word has only digits, cron's signs and the names of months and days.
func isField(word string) bool {
	const signs = "0123456789*?/,#()~-HLW"
	if strings.Trim(word, signs) == "" {
		return strings.Trim(word, "/,#()-") != ""
	}
	for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return r >= utf8.RuneSelf || !isLetter(byte(r)) }) {
		if len(name) > 1 && name != "LW" && (len(name) < 3 || !strings.Contains(calendarNames, " "+strings.ToLower(name[:3]))) {
			return false
		}
		word = strings.Replace(word, name, "", min(1, len(name)-1))
	}
	return strings.Trim(word, signs) == ""
}

// phraseInterval returns the period of "every 15s" or "every hour", as Ruby's schedulers take them, or 0.
func phraseInterval(text string) time.Duration {
	m := everyPhrase().FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	count, _ := strconv.Atoi(m[1])
	return time.Duration(max(count, 1)) * map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}[m[2][0]]
}

var (
	saysSchedule = syntax.Pattern(`(?i)cron|schedul|recurrence`)
	speaksOfTime = syntax.Pattern(`(?i)cron|sched|recurr|cadence|every|interval|freq|period|time|when|trigger|job|task|repeat|nightly|daily|hourly|weekly|monthly|backup|window|spec$|expr`)
	// The name of a span of time, in which every minute is meant to match.
	spanName = syntax.Pattern(`(?i)(periods|windows?)$`)
	// A name that passes on to what it holds, such as the default of a variable.
	neutralName = syntax.Pattern(`(?i)^(|default|defaultValue|value|expr|expression|spec|pattern|rule|string|jsii\.string|aws\.string|\d+)$`)
	// The name of a text that is only shown or compared.
	proseName = syntax.Pattern(`(?i)^examples?|^if$|(descriptions?|desc|examples?|placeholder|help(text)?|label|message|msg|comments?|hint|title|summary|usage|doc(s|_md|umentation)?|tooltip|notes?|allowed\w*|conditions?|expected|equals?|includes|contains|startswith|hasprefix|replace|presets?)$|(^|\.)(print\w*|log|info|debug|warn\w*|errorf?)$`)
)

// isNamedAs reports whether the names that lead to a text of some shape make it a schedule.
func isNamedAs(s shape, names []string) bool {
	own := ""
	if i := slices.IndexFunc(names, func(name string) bool { return !neutralName().MatchString(name) }); i >= 0 {
		own = names[i]
	}
	switch {
	case s == shapeless, proseName().MatchString(own):
		return false
	case s == doubtful:
		return saysSchedule().MatchString(own)
	}
	return s == evident || slices.ContainsFunc(names, speaksOfTime().MatchString)
}

// namesOf returns the keys, variables and calls that lead to n, the nearest first.
// In source code only the nearest few say anything of a value.
func namesOf(n *tree.Node, f format) (names []string) {
	most := 12
	if f&inCode != 0 {
		most = 4
	}
	add := func(name string) {
		if name != "" {
			names = append(names, name[max(0, len(name)-100):])
		}
	}
	for leaf := n; n != nil && len(names) < most; n = n.Parent {
		if n != leaf && (n.Kind == tree.Call || n.Kind == tree.Map) {
			add(n.Text)
		}
		if n != leaf && n.Kind == tree.Line {
			add(syntax.FirstWord(n.Text[:min(len(n.Text), 100)])) // the command
		}
		if n != leaf && n.Kind == tree.Map && f&inCode == 0 {
			add(n.Get("type").Scalar()) // as of a trigger
		}
		if n.Key == "value" && n.Parent.Get("label") != nil {
			add("label") // a choice in a form
		}
		if n.Key == "value" || n.Key == "default" || n.Key == "defaultValue" {
			add(firstScalar(n.Parent, "name", "key", "path"))
		}
		add(n.Key)
		if n.Key == "" && n.Parent.Is(tree.Call) && proseName().MatchString(callName(n.Parent.Text)) {
			add(n.Parent.Text)
		}
		// As in getenv("CRON", x), ["--schedule", x] and Groovy's cron x.
		if before := n.Sibling(-1); n.Key == "" && before != nil && n.Parent.Kind != tree.Map && n.Parent.Kind != tree.Join &&
			(before.Kind == tree.Name || before.Kind == tree.String && !strings.Contains(before.Text, " ")) {
			if n.Parent.Kind == tree.Other || speaksOfTime().MatchString(before.Text[:min(len(before.Text), 100)]) {
				add(before.Text)
			}
		}
	}
	return names
}

func firstScalar(n *tree.Node, keys ...string) string {
	for _, key := range keys {
		if text := n.Get(key).Scalar(); text != "" {
			return text
		}
	}
	return ""
}

var filledIn = syntax.Pattern(`\$\{[^{}]*\}|\$\([^()]*\)|\$\w+|#?\{\w*\}|%\d*[sdv]|\x00+`)

// sketch returns a string's text with 0 for each part that is filled in later.
func sketch(n *tree.Node) string {
	if len(n.Text) > maxShape || len(n.Children) > maxShape {
		return ""
	}
	if n.Kind != tree.Join {
		if !strings.ContainsAny(n.Text, "${%") || !strings.ContainsAny(n.Text, "*?@(") {
			return n.Text
		}
		return filledIn().ReplaceAllString(tree.Mask(n.Text, 0), "0")
	}
	var text strings.Builder
	for _, part := range n.Children {
		if part.Kind == tree.String {
			text.WriteString(part.Text[:min(len(part.Text), maxShape+1)])
		} else {
			text.WriteString("0")
		}
	}
	return text.String()
}
