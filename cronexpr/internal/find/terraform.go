package find

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A block is a block or an object of HCL, or the whole file.
type block struct {
	header     []token // from the start of its statement to its brace
	up         *block
	attributes map[string][]token
}

// An attribute has all of its value but what is in braces, which is a block.
type attribute struct {
	name  string
	value []token
	block *block
}

type module struct {
	*file
	attributes  []attribute
	definitions map[string][]token // by var.name and local.name
	used        map[token]bool     // strings that count where they are used
}

func readTerraform(f *file) {
	tokens, _ := f.tokens(hcl)
	m := &module{file: f, definitions: map[string][]token{}, used: map[token]bool{}}
	if rest := m.body(&block{}, tokens, maxDepth); len(rest) > 0 {
		f.add(unreadable(f.at(int(rest[0].start)), "cannot be parsed: the braces do not match, or nest too deeply", ""))
	}
	for _, a := range m.attributes {
		if name, ok := m.nameOf(a); ok {
			m.definitions[name] = a.value
		}
	}
	for _, a := range m.attributes {
		_, resourceType, _ := m.resource(a.block)
		if a.name == "schedule_expression" && slices.Contains(ruleTypes, resourceType) || a.name == "schedule" && m.inCronJob(a.block) ||
			scheduleName.MatchString(a.name) && strings.HasPrefix(resourceType, "aws_") && m.source(a.value[0])[0] != '"' && a.value[0].kind == wordToken {
			m.addChoices(a)
		}
	}
	for _, a := range m.attributes {
		for _, t := range a.value {
			if source := m.source(t); source[0] == '"' && !m.used[t] && isAWSCall(unquoted(source)) && !isProse(a.name) {
				first := len(m.entries)
				m.addSchedule(a, []token{t})
				if outer, _, _ := m.resource(a.block); m.label(outer, 0) != "resource" && m.label(outer, 0) != "module" && m.hasZones() {
					m.zonesElsewhere(first)
				}
			}
		}
	}
}

// hasZones reports whether any file of the module gives a schedule a zone, which
// may be that of a variable or a local that this file does not use.
func (m *module) hasZones() bool {
	dir := filepath.Dir(m.path)
	if _, ok := m.known.zoned[dir]; !ok {
		entries, _ := os.ReadDir(dir) // the walk proper reports what cannot be read
		m.known.zoned[dir] = slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
			if extension := filepath.Ext(e.Name()); !e.Type().IsRegular() || extension != ".tf" && extension != ".tofu" {
				return false
			}
			f, err := load(filepath.Join(dir, e.Name()))
			return err == nil && zoneAttribute.MatchString(f.text)
		})
	}
	return m.known.zoned[dir]
}

// inCronJob reports whether b is in a CronJob's resource, or is the spec of a manifest of one.
func (m *module) inCronJob(b *block) bool {
	_, resourceType, _ := m.resource(b)
	return strings.HasPrefix(resourceType, "kubernetes_cron_job") ||
		m.label(b, 0) == "spec" && m.source(b.up.attributes["kind"]...) == `"CronJob"`
}

// readTerraformJSON leaves references unresolved: programs write these files.
func readTerraformJSON(f *file) {
	d := document{file: f, source: f.text}
	d.aws(d.root())
}

var (
	ruleTypes     = []string{"aws_cloudwatch_event_rule", "aws_scheduler_schedule"}
	zoneAttribute = regexp.MustCompile(`schedule(_expression)?_timezone\s*=`)
	scheduleName  = regexp.MustCompile(`^schedule(_expression)?$`)
)

// body reads statements up to a closing brace, and returns the tokens from there.
func (m *module) body(b *block, tokens []token, depth int) []token {
	b.attributes = map[string][]token{}
	var statement []token
	finish := func() {
		if len(statement) > 2 && containsAny("=:", m.source(statement[1])) {
			a := attribute{strings.Trim(m.source(statement[0]), `"`), statement[2:], b}
			b.attributes[a.name], m.attributes = a.value, append(m.attributes, a)
		}
		statement = nil
	}
	defer finish()
	for brackets := 0; len(tokens) > 0; tokens = tokens[1:] {
		switch m.source(tokens[0]) {
		case "}":
			return tokens
		case "{":
			if depth == 0 {
				return tokens
			}
			rest := m.body(&block{header: statement, up: b}, tokens[1:], depth-1)
			if len(rest) == 0 || m.source(rest[0]) != "}" {
				return tokens
			}
			statement, tokens = append(statement, tokens[0]), rest
			continue
		case "(", "[":
			brackets++
		case ")", "]":
			brackets--
		case "\n", ",":
			if brackets <= 0 {
				finish()
				continue
			} else if m.source(tokens[0]) == "\n" {
				continue
			}
		}
		statement = append(statement, tokens[0])
	}
	return nil
}

func (m *module) label(b *block, i int) string {
	if i >= len(b.header) {
		return ""
	}
	return strings.Trim(m.source(b.header[i]), `"`)
}

// resource returns the outermost block around b, with its type and name.
func (m *module) resource(b *block) (outer *block, resourceType, name string) {
	for b.up != nil && b.up.up != nil {
		b = b.up
	}
	if m.label(b, 0) == "resource" {
		return b, m.label(b, 1), m.label(b, 2)
	}
	return b, "", strings.TrimPrefix(m.label(b, 1), "=")
}

// nameOf returns the name by which others can refer to an attribute.
func (m *module) nameOf(a attribute) (string, bool) {
	name := a.name
	for b := a.block; b.up != nil; b = b.up {
		switch kind := m.label(b, 0); {
		case b.up.up != nil && len(b.header) == 2:
			name = kind + "." + name
		case b.up.up == nil && kind == "locals":
			return "local." + name, true
		case b.up.up == nil && kind == "variable" && strings.HasPrefix(name+".", "default."):
			return "var." + m.label(b, 1) + name[len("default"):], true
		default:
			return "", false
		}
	}
	return "", false
}

// addChoices adds an attribute that takes a schedule: both sides, if it is a
// plain condition ? a : b.
func (m *module) addChoices(a attribute) {
	if last := len(a.value) - 1; last > 1 && m.source(a.value[0]) == "(" && !slices.ContainsFunc(a.value[1:], func(t token) bool { return m.source(t) == "(" }) && m.source(a.value[last]) == ")" {
		a.value = a.value[1:last] // as a value on several lines is written
	}
	index := func(mark string) int {
		return slices.IndexFunc(a.value, func(t token) bool { return m.source(t) == mark })
	}
	choices := [][]token{a.value}
	if then, otherwise := index("?"), index(":"); 0 < then && then+1 < otherwise && otherwise+1 < len(a.value) {
		choices = [][]token{a.value[then+1 : otherwise], a.value[otherwise+1:]}
	}
	for _, choice := range choices {
		if source := m.source(choice...); source != "null" && m.source(choice[0]) != "{" {
			m.addSchedule(a, choice)
		}
		if len(choice) > 2 && m.source(choice[0]) == "format" {
			m.used[choice[2]] = true
		}
	}
}

func (m *module) addSchedule(a attribute, value []token) {
	outer, resourceType, name := m.resource(a.block)
	e := Entry{Name: cmp.Or(name, a.name), Schedule: m.resolve(value)}
	for _, key := range zoneKeys {
		if zone := a.block.attributes[key]; zone != nil && m.source(zone...) != "null" {
			e.Zone = m.resolve(zone)
		}
	}
	e.Disabled = m.source(outer.attributes["state"]...) == `"DISABLED"` || m.source(outer.attributes["is_enabled"]...) == "false" ||
		m.source(a.block.attributes["suspend"]...) == "true"
	if a.name == "schedule" && m.inCronJob(a.block) {
		e.System = Kubernetes
		m.add(e)
		return
	}
	m.addAWS(e, resourceType)
}

func (m *module) resolve(value []token) Value {
	at, written := m.at(int(value[0].start)), m.source(value...)
	if len(value) == 1 && written[0] == '"' {
		at, written = m.at(int(value[0].start)+1), unquoted(written)
	}
	text, known := m.evaluate(value, maxDepth)
	return resolvedValue(at, written, text, known)
}

// evaluate knows strings, numbers, locals and the defaults of variables.
func (m *module) evaluate(value []token, depth int) (string, bool) {
	switch source := m.source(value...); {
	case source == "" || depth == 0 || !m.spend(1+len(source)/256):
		return "", false
	case len(value) == 1 && source[0] == '"':
		m.used[value[0]] = true
		return m.expand(unquoted(source), func(name string) (string, bool) {
			return m.evaluate(m.definitions[strings.TrimSpace(name)], depth-1)
		})
	case len(value) == 1 && '0' <= source[0] && source[0] <= '9':
		return source, true
	default:
		return m.evaluate(m.definitions[source], depth-1)
	}
}
