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
	helmAction = regexp.MustCompile(`\{\{.*?\}\}`)
	// default "x", Jinja's default('x'), or a string alone.
	helmLiteral  = regexp.MustCompile(`(?:\bdefault[ (]+|^\{\{-?\s*)(?:"([^"]*)"|'([^']*)')`)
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
		if m := helmLiteral.FindStringSubmatch(literal); m != nil && m[1]+m[2] != "" {
			return m[1] + m[2]
		}
		return action
	})
	return resolvedValue(v.Place, v.Text, filled, true)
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
	if helmAction.FindString(text) != text || containsAny(text, "print", "include", "template ", "replace") {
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
	if uses, ok := f.charts[chart]; ok {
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
	f.charts[chart] = uses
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
			zonePaths := helmPaths(zone.Text, scopes)
			for _, s := range job.schedules {
				for _, p := range helmPaths(scalar(s.value), scopes) {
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
						Schedule: d.value(n), Zone: d.valueZone(use, root, owner.Node),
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

func (d document) valueZone(use valueUse, root, owner *yaml.Node) Value {
	for _, p := range use.zonePaths {
		n := d.get(root, p.head...)
		if p.tail != nil {
			n = d.get(owner, p.tail...)
		}
		if text(n) != "" {
			return d.value(n)
		}
	}
	if use.zone.Unresolved && use.zonePaths != nil { // it is not set
		return Value{}
	}
	return use.zone
}
