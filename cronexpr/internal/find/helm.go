package find

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
)

// This file gives the actions of a Helm template their values. gotemplate.go says which
// values each action writes.

func isValuesFile(absolute string) bool {
	return strings.Contains(path.Base(absolute), "values") || path.Base(path.Dir(absolute)) == "values"
}

func (s *search) isChart(dir string) bool {
	if _, known := s.charts[dir]; !known {
		_, err := os.Stat(filepath.FromSlash(dir + "/Chart.yaml"))
		s.charts[dir] = err == nil
	}
	return s.charts[dir]
}

// templatesFor returns the templates that may use a values file and that no walk has
// reached, once for each chart. They tell which system runs the file's schedules.
func (s *search) templatesFor(c candidate) (templates []candidate) {
	if c.format != inYAML || !isValuesFile(c.absolute) || strings.Contains(c.absolute, "/templates/") {
		return nil
	}
	chart := path.Dir(c.absolute)
	if !s.isChart(chart) {
		chart = path.Dir(chart)
	}
	inWalk := !c.named && strings.HasPrefix(chart+"/", strings.TrimSuffix(c.absolute, c.within))
	if inWalk || !s.isChart(chart) || s.read[chart] {
		return nil
	}
	s.read[chart] = true
	buffer := make([]byte, sniffBytes)
	_ = filepath.WalkDir(filepath.FromSlash(chart), func(dir string, entry fs.DirEntry, _ error) error { // the walk proper reports errors
		dir = filepath.ToSlash(dir)
		if entry == nil || !entry.IsDir() || !strings.Contains(dir[len(chart):]+"/", "/templates/") {
			return nil
		}
		for _, template := range s.neighbours(&c, dir) {
			if _, walked := s.candidates[template.absolute]; !walked && template.format == inYAML && template.sniff(buffer) {
				templates = append(templates, template)
			}
		}
		return nil
	})
	return templates
}

func (s *search) helmSettings(near *candidate, dir string, to *settings) {
	to.chart = path.Base(dir)
	var keys []string // under which a chart above gives this one its values
	for {
		for _, c := range s.valuesFiles(near, dir) {
			for _, root := range s.roots(c) {
				root.node = root.node.Get(keys...)
				if c.absolute == dir+"/values.yaml" {
					to.base = slices.Insert(to.base, 0, root)
				} else if root.node != nil {
					to.layers = append(to.layers, root)
				}
			}
		}
		parent := path.Dir(path.Dir(dir))
		if path.Base(path.Dir(dir)) != "charts" || !s.isChart(parent) {
			return
		}
		dir, keys = parent, slices.Insert(keys, 0, path.Base(dir))
	}
}

// valuesFiles returns those in a chart's directory, and in the ones right below it.
func (s *search) valuesFiles(near *candidate, chart string) []candidate {
	files := s.neighbours(near, chart)
	entries, _ := os.ReadDir(filepath.FromSlash(chart))
	for _, entry := range entries {
		if below := path.Join(chart, entry.Name()); entry.IsDir() && entry.Name() != "templates" && !runsNothing(entry.Name(), "", entries) && !s.isChart(below) {
			files = append(files, s.neighbours(near, below)...)
		}
	}
	return slices.DeleteFunc(files, func(c candidate) bool { return c.format != inYAML || !isValuesFile(c.absolute) })
}

// A helmChoice is one of the schedules that a template's action can write.
type helmChoice struct {
	chart     string
	branch    int      // of a ternary
	pattern   []string // the keys to a value in a range, up to the last anyKey
	binding   []string // and the keys that they stand for here
	valueKeys []string // the keys to the value that the schedule came from
}

// listIndex starts the key of an item of a list, which no map has.
const listIndex = "\x00"

// helmChoices returns a choice for each item of the range that a value stands in, or each
// side of its ternary. Outside a chart there is one.
func (ev *evaluation) helmChoices(value *tree.Node) (choices []helmChoice) {
	if value.Kind != tree.String || !strings.Contains(value.Text, "{{") {
		return []helmChoice{{}}
	}
	s := ev.settingsOf(ev.file)
	if s.chart == "" {
		return []helmChoice{{}}
	}
	var pattern []string
	branches := 1
	for _, a := range ev.file.actionsIn(ev.offset(value.Start), ev.offset(value.End)) {
		if a.isTernary {
			branches = len(a.terms)
		}
		for _, t := range a.terms {
			for i, key := range t.keys {
				if key == anyKey && i >= len(pattern) {
					pattern = t.keys[:i+1]
				}
			}
		}
	}
	roots := s.base
	if ev.layer != nil {
		roots = []*reference{ev.layer}
	}
	if pattern == nil {
		roots = []*reference{{}}
	} else {
		ev.asked = append(ev.asked, strings.Join(pattern, "."))
	}
	for _, root := range roots {
		ev.bind(root.node, pattern, nil, func(binding []string) {
			for branch := range branches {
				choices = append(choices, helmChoice{chart: s.chart, branch: branch, pattern: pattern, binding: binding})
			}
		})
	}
	return choices
}

// bind calls found with every way down from n that fits the rest of a pattern.
func (ev *evaluation) bind(n *tree.Node, pattern, keys []string, found func([]string)) {
	switch {
	case len(keys) == len(pattern):
		found(slices.Clone(keys))
	case n == nil || !ev.spend(1):
	case pattern[len(keys)] != anyKey:
		ev.bind(n.Get(pattern[len(keys)]), pattern, append(keys, pattern[len(keys)]), found)
	default:
		for i, child := range n.Target().Children {
			if ev.spend(1) {
				ev.bind(child, pattern, append(keys, cmp.Or(child.Key, listIndex+strconv.Itoa(i))), found)
			}
		}
	}
}

// helmAction returns what the action between two offsets writes.
func (ev *evaluation) helmAction(start, end int) (string, bool) {
	actions := ev.file.actionsIn(start, end)
	if len(actions) != 1 || actions[0].terms == nil {
		return "", false
	}
	terms := actions[0].terms
	if actions[0].isTernary {
		terms = terms[min(ev.branch, len(terms)-1):][:1]
	}
	for _, t := range terms {
		if t.keys == nil {
			return t.literal, !t.isTop
		}
		ev.asked = append(ev.asked, strings.Join(t.keys, "."))
		keys := slices.Clone(t.keys)
		for i := 0; i < len(keys) && i < len(ev.pattern) && keys[i] == ev.pattern[i]; i++ {
			keys[i] = ev.binding[i]
		}
		if slices.Contains(keys, anyKey) {
			return "", false
		}
		if r := ev.helmValue(keys); r.node != nil {
			text, known := ev.follow(r)
			if ev.valueKeys == nil {
				ev.valueKeys = keys
			}
			if !known || text != "" {
				return text, known
			}
		}
	}
	return "", true
}

// helmValue merges as Helm does: maps key by key, while a list is replaced whole.
func (ev *evaluation) helmValue(keys []string) reference {
	for _, root := range slices.Concat([]*reference{ev.layer}, ev.settingsOf(ev.file).base) {
		if root == nil {
			continue
		}
		n, inList := root.node, false
		for _, key := range keys {
			index, isItem := strings.CutPrefix(key, listIndex)
			if i, _ := strconv.Atoi(index); isItem && i < len(n.Items()) {
				n, inList = n.Items()[i], true
			} else {
				n = n.Get(key)
			}
		}
		if n != nil || inList {
			return reference{root.document, n}
		}
	}
	return reference{}
}

// besideHelmValue returns the value of a key beside the one that the schedule came from.
func (ev *evaluation) besideHelmValue(key string) string {
	keys := ev.valueKeys
	if len(keys) == 0 {
		return ""
	}
	return ev.helmValue(slices.Concat(keys[:len(keys)-1], []string{key})).node.Scalar()
}
