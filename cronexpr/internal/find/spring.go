package find

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Quarkus and Micronaut have a @Scheduled too, with grammars of their own.
var scheduledImport = regexp.MustCompile(`(?m)^import\s+([\w.]+\.Scheduled\b|io\.(quarkus\.scheduler|micronaut\.scheduling\.annotation)\.\*)`)

// A class is a file of Java or Kotlin.
type class struct {
	*file
	language  language
	tokens    []token
	constants map[string][]int // where each one's value starts, in tokens
	types     map[string]bool
}

func readSpring(f *file) {
	if !strings.Contains(f.text, "cron") {
		return
	}
	if m := scheduledImport.FindStringSubmatch(f.text); m != nil && !strings.HasPrefix(m[1], "org.springframework.") {
		return
	}
	c := class{file: f, constants: map[string][]int{}, types: map[string]bool{"Companion": true}}
	if filepath.Ext(f.path) == ".kt" {
		c.language = kotlin
	}
	c.tokens, _ = f.tokens(c.language)
	for i := range c.tokens {
		switch word := c.word(i); {
		case word == "class" || word == "object" || word == "interface" || word == "enum":
			c.types[c.word(i+1)] = true
		case word == "=" && c.word(i-2) == ":" && c.word(i-4) == "val":
			c.constants[c.word(i-3)] = append(c.constants[c.word(i-3)], i+1)
		case word == "=" && (c.word(i-2) == "String" || c.word(i-2) == "val"):
			c.constants[c.word(i-1)] = append(c.constants[c.word(i-1)], i+1)
		}
	}
	for i := range c.tokens {
		if c.word(i) == "Scheduled" && c.word(i+1) == "(" && (c.word(i-1) != "." || c.word(i-2) == "annotation") {
			c.annotation(i + 2)
		}
	}
}

func (c class) word(i int) string {
	if i < 0 || i >= len(c.tokens) {
		return ""
	}
	return c.source(c.tokens[i])
}

// annotation reads the arguments that start at token i.
func (c class) annotation(i int) {
	e, found := Entry{System: Spring}, false
	for depth := 1; depth > 0 && i < len(c.tokens) && c.spend(1); i++ {
		switch word := c.word(i); {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case word == "cron" && c.word(i+1) == "=":
			e.Schedule, found = c.argument(i+2), true
		case word == "zone" && c.word(i+1) == "=":
			e.Zone = c.argument(i + 2)
		}
	}
	if !found || e.Schedule.Text == "" { // it has a rate or a delay
		return
	}
	for ; i < len(c.tokens) && e.Name == "" && c.spend(1); i++ {
		if before := c.word(i - 1); c.word(i+1) == "(" && (before == ">" || c.tokens[i-1].kind == wordToken) {
			e.Name = strings.TrimSuffix(filepath.Base(c.path), filepath.Ext(c.path)) + "." + c.word(i)
		}
	}
	e.Disabled = e.Schedule.Text == "-"
	c.add(e)
}

func (c class) argument(i int) Value {
	if i >= len(c.tokens) {
		return Value{}
	}
	value, end, known := c.evaluate(i, maxDepth)
	written := c.source(c.tokens[i:end]...)
	if end == i+1 && c.tokens[i].kind == stringToken {
		written = strings.ReplaceAll(unquoted(written), `\$`, "$")
	}
	value, filled := c.expand(value, func(property string) (string, bool) {
		_, fallback, ok := strings.Cut(property, ":")
		return fallback, ok
	})
	return resolvedValue(c.at(int(c.tokens[i].start)), written, value, known && filled && (c.word(end) == "," || c.word(end) == ")"))
}

// evaluate joins the strings and constants from token i, and says where they end.
func (c class) evaluate(i, depth int) (value string, end int, known bool) {
	for known = depth > 0; i < len(c.tokens); i += 2 {
		part, ok := "", false
		switch owner := ""; {
		case !known || !c.spend(1):
		case c.tokens[i].kind == stringToken:
			part, ok = c.literal(i, depth)
		case '0' <= c.word(i)[0] && c.word(i)[0] <= '9':
			part, ok = c.word(i), true
		default:
			for ; c.word(i+1) == "." && i+2 < len(c.tokens); i += 2 {
				owner = c.word(i)
			}
			if c.word(i) == "CRON_DISABLED" && c.constants["CRON_DISABLED"] == nil {
				part, ok = "-", true
			} else if owner == "" || c.types[owner] {
				part, ok = c.constant(c.word(i), i, depth)
			}
		}
		value += part
		if known = known && ok && len(value) <= maxText; c.word(i+1) != "+" || !c.spend(1) {
			// A call on the last part could make anything of it.
			return value, i + 1, known && c.word(i+1) != "." && c.word(i+1) != "("
		}
	}
	return value, len(c.tokens), false
}

// constant takes the nearest definition before token i, or else the first.
func (c class) constant(name string, i, depth int) (string, bool) {
	starts := c.constants[name]
	if starts == nil {
		return "", false
	}
	before, _ := slices.BinarySearch(starts, i)
	value, _, known := c.evaluate(starts[max(before-1, 0)], depth-1)
	return value, known
}

var kotlinDollar = regexp.MustCompile(`\\\$|\$\{'\$'\}|\$\{\w+\}|\$\w+`)

func (c class) literal(i, depth int) (value string, known bool) {
	value, known = unquoted(c.word(i)), true
	if c.language != kotlin || c.word(i)[0] == '$' {
		return value, true
	}
	length := 0
	value = kotlinDollar.ReplaceAllStringFunc(value, func(dollar string) string {
		if dollar == `\$` || dollar == "${'$'}" || !known {
			return "$"
		}
		part, ok := c.constant(strings.Trim(dollar, "${}"), i, depth)
		length += len(part)
		known = ok && length <= maxText
		return part
	})
	return value, known
}
