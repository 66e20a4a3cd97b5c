package find

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	// An action that opens a value or a line, where YAML would see a mapping.
	bareAction = regexp.MustCompile(`(?m)(^|: |- )\s*\{[{%]`)
	helmAction = regexp.MustCompile(`\{\{.*?\}\}`)
	// default "x", Jinja's default('x'), or a string alone.
	helmLiteral = regexp.MustCompile(`(?:\bdefault[ (]+|^\{\{-?\s*)(?:"([^"]*)"|'([^']*)')`)
	// A function of an action, or else a string, a reference or Jinja's variable.
	helmFunction = regexp.MustCompile(`"[^"]*"|'[^']*'|[$.][\w.]*|^\{\{-?\s*[\w.]+\s*\||(\w+)`)
	// An action that writes the dot, and one that sets it.
	helmDot      = regexp.MustCompile(`^\{\{-?\s*(s?quote\s+)?\.\s*(\||-?\}\})`)
	helmWith     = regexp.MustCompile(`(?s)^.*\{\{-?\s*(?:with|range)\s+([^}]*)\}\}`)
	helmVariable = regexp.MustCompile(`^\{\{-?\s*(\$\w+)[\s|}]`)
	// .Values.a.b, $.Values.a, $job.a.b or .a
	helmReference = regexp.MustCompile(`(?:^|[\s({|-])(?:\$\w*)?((?:\.\w+)+)`)
	helmScope     = regexp.MustCompile(`(?:range|with|:=|include|template)\s[^}]*?\.Values((?:\.\w+)+)`)
)

// helmDefault resolves a value whose every action has a default or names a
// variable that this file sets to a string.
func (d document) helmDefault(v Value) Value {
	if !v.Unresolved || !strings.Contains(v.Text, "{{") {
		return v
	}
	filled := helmAction.ReplaceAllStringFunc(v.Text, func(action string) string {
		literal := action
		if m := helmVariable.FindStringSubmatch(action); m != nil && d.spend(len(d.text)/256) {
			if _, after, ok := strings.Cut(d.text, m[1]+" := "); ok {
				literal, _, _ = strings.Cut(after, "}}")
				literal = "{{" + literal
			}
		}
		if m := helmLiteral.FindStringSubmatch(literal); m != nil && m[1]+m[2] != "" && keepsValue(literal) && keepsValue(action) {
			return m[1] + m[2]
		}
		return action
	})
	return resolvedValue(v.Place, v.Text, filled, true)
}

// keepsValue reports whether an action writes a value as it is, rather than making
// something of it, as printf and index do.
func keepsValue(action string) bool {
	return !slices.ContainsFunc(helmFunction.FindAllStringSubmatch(action, -1), func(m []string) bool {
		return !slices.Contains([]string{"", "default", "required", "coalesce", "or", "quote", "squote", "toString", "toYaml", "toJson", "to_json", "string", "trim", "tpl", "true", "True"}, m[1])
	})
}

// action returns a setting's value, with the dot as the with or range before it sets it.
func (d document) action(s *setting) string {
	if s == nil {
		return ""
	}
	value := scalar(s.value)
	if helmDot.MatchString(value) {
		if m := helmWith.FindStringSubmatch(d.text[max(d.start, s.offset-256):s.offset]); m != nil {
			return "{{ " + m[1] + "}}"
		}
	}
	return value
}

// A valuePath leads to Helm values: by keys from the top, then, if there is a
// tail, by any way to those keys, as range and with allow.
type valuePath struct{ head, tail []string }

// A valueUse is a value that a chart gives to a CronJob as its schedule.
type valueUse struct {
	valuePath
	kind      string
	zone      Value // as the template has it
	zonePaths []valuePath
}

// helmPaths returns the values that a text can be, if it is one action.
func helmPaths(text string, scopes [][]string) (paths []valuePath) {
	if helmAction.FindString(text) != text || !keepsValue(text) {
		return nil
	}
	for _, m := range helmReference.FindAllStringSubmatch(text, 8) {
		keys := strings.Split(m[1], ".")[1:]
		if i := slices.Index(keys, "Values"); i >= 0 {
			paths = append(paths, valuePath{head: keys[i+1:]})
			continue
		}
		for _, scope := range scopes {
			paths = append(paths, valuePath{scope, keys})
		}
	}
	return paths
}

// chartUses reads the templates of a chart and of the charts within it.
func (f *file) chartUses(chart string) []valueUse {
	if uses, ok := f.known.charts[chart]; ok {
		return uses
	}
	var uses []valueUse
	// The walk proper reports a template that cannot be read.
	_ = filepath.WalkDir(filepath.Join(chart, "templates"), func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if template, err := load(path); err == nil && containsAny(template.text, "CronJob", "CronWorkflow") {
				uses = append(uses, template.valueUses()...)
			}
		}
		return nil
	})
	subcharts, _ := os.ReadDir(filepath.Join(chart, "charts"))
	for _, sub := range subcharts {
		if !sub.IsDir() {
			continue
		}
		within := func(p valuePath) valuePath { return valuePath{slices.Concat([]string{sub.Name()}, p.head), p.tail} }
		for _, use := range f.chartUses(filepath.Join(chart, "charts", sub.Name())) {
			use.valuePath, use.zonePaths = within(use.valuePath), slices.Clone(use.zonePaths)
			for i, p := range use.zonePaths {
				use.zonePaths[i] = within(p)
			}
			uses = append(uses, use)
		}
	}
	f.known.charts[chart] = uses
	return uses
}

func (f *file) valueUses() (uses []valueUse) {
	var scopes [][]string
	for _, m := range helmScope.FindAllStringSubmatch(f.text, 32) {
		scopes = append(scopes, strings.Split(m[1], ".")[1:])
	}
	if scopes == nil || strings.Contains(f.text, "define ") { // the caller chooses
		scopes = [][]string{nil}
	}
	for d := range f.documents() {
		for _, job := range d.templatedJobs() {
			kind := scalar(job.kind.value)
			zone := d.settingValue(job.zones[zoneKey(kind)])
			zonePaths := helmPaths(d.action(job.zones[zoneKey(kind)]), scopes)
			for _, s := range job.schedules {
				for _, p := range helmPaths(d.action(s), scopes) {
					if f.spend(100) {
						uses = append(uses, valueUse{p, kind, d.helmDefault(zone), zonePaths})
					}
				}
			}
		}
	}
	return uses
}

// readValues finds the values that the chart beside or above the file uses as
// schedules. No other key is one, whatever its name.
func readValues(f *file) {
	readManifest(f)
	dir := filepath.Dir(f.path)
	for _, chart := range []string{dir, filepath.Join(dir, "..")} {
		if _, err := os.Stat(filepath.Join(chart, "Chart.yaml")); err != nil {
			continue
		}
		if uses := f.chartUses(chart); uses != nil && filepath.Base(dir) != "templates" {
			f.values(chart, uses)
		}
		return
	}
}

func (f *file) values(chart string, uses []valueUse) {
	absolute, _ := filepath.Abs(chart)
	// Any other file is laid over the chart's own, which the walk proper reports if broken.
	var base valuesFile
	if path := filepath.Join(chart, "values.yaml"); path != filepath.Clean(f.path) {
		if own, err := load(path); err == nil {
			base.document = document{file: own, source: own.text}
			base.top, _ = base.parse()
		}
	}
	for d := range f.documents() {
		root, err := d.parse()
		if err != nil && !bareAction.MatchString(d.source) && !slices.ContainsFunc(f.entries, func(e Entry) bool { return e.System == "" }) {
			d.report(err)
		}
		found := map[*yaml.Node]bool{}
		for _, use := range uses {
			add := func(owner *branch, values *yaml.Node) {
				for _, n := range d.items(values) {
					if found[n] || text(n) == "" { // empty until the chart is installed
						continue
					}
					found[n] = true
					name := cmp.Or(text(d.get(owner.Node, "name")), owner.key)
					d.add(Entry{
						System: Kubernetes, Name: strings.TrimSpace(filepath.Base(absolute) + " " + name),
						Schedule: d.value(n), Zone: use.zoneIn(valuesFile{d, root}, base, owner),
						Disabled: text(d.get(owner.Node, "enabled")) == "false" || text(d.get(owner.Node, "suspend")) == "true",
					}.of(use.kind))
				}
			}
			if last := len(use.head) - 1; use.tail == nil && last >= 0 {
				add(&branch{Node: d.get(root, use.head[:last]...), key: strings.Join(use.head[:last], ".")}, d.get(root, use.head...))
			} else if use.tail != nil {
				(&branch{Node: target(d.get(root, use.head...)), key: strings.Join(use.head, ".")}).visit(func(b *branch) bool {
					add(b, d.get(b.Node, use.tail...))
					return d.spend(1)
				})
			}
		}
	}
}

// A valuesFile is a parsed document of values, or none.
type valuesFile struct {
	document
	top *yaml.Node
}

// zoneIn returns the zone of the job whose values are at owner in own.
func (use valueUse) zoneIn(own, base valuesFile, owner *branch) Value {
	keys := use.head
	if use.tail == nil {
		keys = keys[:len(keys)-1]
	}
	var below []string // with "" for an item of a list, which is replaced whole
	for b := owner; b.up != nil; b = b.up {
		below = slices.Insert(below, 0, b.key)
	}
	for _, p := range use.zonePaths {
		n, inherited := own.get(own.top, p.head...), base.get(base.top, p.head...)
		if p.tail != nil {
			n, inherited = own.get(owner.Node, p.tail...), base.get(base.top, slices.Concat(keys, below, p.tail)...)
		}
		if text(n) != "" {
			return own.value(n)
		} else if n == nil && text(inherited) != "" {
			return base.value(inherited)
		}
	}
	if use.zone.Unresolved && use.zonePaths != nil { // it is not set
		return Value{}
	}
	return use.zone
}
