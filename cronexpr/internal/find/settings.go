package find

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
)

// settings are the files from which those of one chart, module or role take their values.
type settings struct {
	base     []*reference         // the first that has a name counts
	layers   []*reference         // each is laid over the base, for one environment
	byWord   map[string][]int     // the layers that have a word in some key; all have ""
	declared map[string]reference // Terraform's var.name and local.name
	chart    string               // the name, if they are a Helm chart's
}

// settingsOf reads a file's settings the first time that they are needed.
func (s *search) settingsOf(f *file) *settings {
	dir, read := path.Dir(f.absolute), s.terraformSettings
	switch {
	case f.format == inHCL:
	case f.format&inJVM != 0:
		dir, read = above(f.absolute, "/src/main/")+"/src/main/resources", s.springSettings
	case strings.Contains(f.absolute, "/templates/") && s.isChart(above(f.absolute, "/templates/")):
		dir, read = above(f.absolute, "/templates/"), s.helmSettings
	default:
		dir, read = above(f.absolute, "/tasks/", "/templates/", "/defaults/", "/vars/"), s.ansibleSettings
	}
	key := dir
	if f.format == inHCL { // a chart or a role may have Terraform's files at its top
		key += "/*.tf"
	}
	if s.settings[key] == nil {
		s.settings[key] = new(settings)
		read(&f.candidate, dir, s.settings[key])
		s.settings[key].indexLayers()
	}
	return s.settings[key]
}

func (to *settings) indexLayers() {
	to.byWord = map[string][]int{}
	for i, layer := range to.layers {
		seen := map[*tree.Node]bool{nil: true}
		for roots := []*tree.Node{layer.node}; len(roots) > 0; roots = roots[1:] {
			for n := range roots[0].All() {
				for word := range strings.SplitSeq("."+n.Key, ".") {
					if have := to.byWord[word]; have == nil || have[len(have)-1] != i {
						to.byWord[word] = append(have, i)
					}
				}
				if !seen[n.Anchor] {
					seen[n.Anchor], roots = true, append(roots, n.Anchor)
				}
			}
		}
	}
}

// layersWith returns the layers that may set one of some dotted names: those that have its rarest word.
func (to *settings) layersWith(names []string) (layers []*reference) {
	var indexes []int
	seen := map[string]bool{}
	for _, name := range names {
		rarest := ""
		for word := range strings.SplitSeq(name, ".") {
			if word != anyKey && len(to.byWord[word]) < len(to.byWord[rarest]) {
				rarest = word
			}
		}
		if !seen[rarest] {
			seen[rarest], indexes = true, append(indexes, to.byWord[rarest]...)
		}
	}
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		layers = append(layers, to.layers[i])
	}
	return layers
}

// above returns the directory that holds the last of the named ones on a path, or else the file's own.
func above(absolute string, names ...string) string {
	end := -1
	for _, name := range names {
		end = max(end, strings.LastIndex(absolute, name))
	}
	if end < 0 {
		return path.Dir(absolute)
	}
	return absolute[:end]
}

// neighbours returns the files of a directory, with their paths written as near's is.
// The walk reports a directory that cannot be read.
func (s *search) neighbours(near *candidate, dir string) (files []candidate) {
	entries, _ := os.ReadDir(filepath.FromSlash(dir))
	way, _ := filepath.Rel(filepath.FromSlash(path.Dir(near.absolute)), filepath.FromSlash(dir))
	for _, entry := range entries {
		name := entry.Name()
		c, walked := s.candidates[path.Join(dir, name)]
		if !walked {
			c = candidate{kind: kindOf(dir, name), path: filepath.Join(filepath.Dir(near.path), way, name), absolute: path.Join(dir, name), within: name}
		}
		if entry.Type().IsRegular() && c.format != 0 && (walked && c.err == nil || !s.skipped[c.absolute] && !s.skipped[dir]) {
			files = append(files, c)
		}
	}
	return files
}

// roots parses a file once, and returns the root of each document.
func (s *search) roots(c candidate) (roots []*reference) {
	if _, done := s.opened[c.absolute]; !done {
		s.opened[c.absolute] = nil
		if f, err := load(c); err == nil && readers[c.format] != nil {
			s.opened[c.absolute] = slices.Collect(f.documents(func(string) bool { return true }))
		}
	}
	for _, d := range s.opened[c.absolute] {
		if d.Root.Kind == tree.Map {
			roots = append(roots, &reference{d, d.Root})
		}
	}
	return roots
}

func (s *search) terraformSettings(near *candidate, dir string, to *settings) {
	to.declared = map[string]reference{}
	for _, c := range s.neighbours(near, dir) {
		switch name := path.Base(c.absolute); {
		case name == "terraform.tfvars", strings.HasSuffix(name, ".auto.tfvars"):
			to.base = append(s.roots(c), to.base...)
		case path.Ext(name) == ".tfvars":
			to.layers = append(to.layers, s.roots(c)...)
		case c.format == inHCL:
			for _, root := range s.roots(c) {
				to.declare(root)
			}
		}
	}
}

func (to *settings) declare(root *reference) {
	for _, block := range root.node.Children {
		for _, n := range block.Children {
			switch block.Key {
			case "locals":
				to.declared["local."+n.Key] = reference{root.document, n}
			case "variable":
				to.declared["var."+n.Key] = reference{root.document, n.Get("default")}
			}
		}
	}
}

// springSettings follows Spring Boot: config/ beats the top, and .properties beats YAML.
func (s *search) springSettings(near *candidate, dir string, to *settings) {
	for _, c := range slices.Concat(s.neighbours(near, dir+"/config"), s.neighbours(near, dir)) {
		name := path.Base(c.absolute)
		stem := strings.TrimSuffix(name, path.Ext(name))
		if c.format&(inYAML|inLines) == 0 || stem != "application" && !strings.HasPrefix(stem, "application-") {
			continue
		}
		for i, root := range s.roots(c) {
			if stem == "application" && i == 0 {
				to.base = append(to.base, root)
			} else {
				to.layers = append(to.layers, root)
			}
		}
	}
}

// ansibleSettings reads a role's variables, which beat its defaults.
func (s *search) ansibleSettings(near *candidate, dir string, to *settings) {
	for _, c := range slices.Concat(s.neighbours(near, dir+"/vars"), s.neighbours(near, dir+"/defaults")) {
		if c.format == inYAML && strings.HasPrefix(path.Base(c.absolute), "main.") {
			to.base = append(to.base, s.roots(c)...)
		}
	}
}

// setting looks a dotted name up in the layer, and then in the base.
func (ev *evaluation) setting(name string) reference {
	if ev.alone {
		return reference{}
	}
	ev.asked = append(ev.asked, name)
	for _, root := range slices.Concat([]*reference{ev.layer}, ev.settingsOf(ev.file).base) {
		if root == nil {
			continue
		}
		if n := ev.getDotted(root.node, name); n != nil {
			return reference{root.document, n}
		}
	}
	return reference{}
}

// getDotted allows for dots both in keys and between them.
func (ev *evaluation) getDotted(n *tree.Node, name string) *tree.Node {
	if n == nil || !ev.spend(1+len(name)/16) {
		return nil
	}
	found := n.Get(name)
	for i := 0; i < len(name) && found == nil; i++ {
		if name[i] == '.' {
			found = ev.getDotted(n.Get(name[:i]), name[i+1:])
		}
	}
	return found
}
