package find

import (
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
)

// A definition is a name in a block. With no block, it stands for all blocks of a file.
type definition struct {
	block *tree.Node
	name  string
}

// definition returns the value that a name stands for, with a nil node if that is not sure.
func (ev *evaluation) definition(d *document, name *tree.Node) reference {
	switch {
	case len(name.Text) > maxShape:
		return reference{}
	case d.format == inHCL:
		return ev.terraformName(d, strings.Split(name.Text, "."))
	case d.format&inCode != 0:
		return reference{d, d.constant(name)}
	}
	return reference{}
}

// constant looks a name up from the innermost block outwards.
func (d *document) constant(name *tree.Node) *tree.Node {
	d.indexDefinitions()
	parts := strings.Split(strings.TrimPrefix(name.Text, "this."), ".")
	var n *tree.Node
	for block := name.Parent; block != nil && n == nil; block = block.Parent {
		defined := d.definitions[definition{block, parts[0]}]
		if len(defined) > 1 {
			return nil
		} else if defined != nil {
			n = defined[0]
		}
	}
	for _, member := range parts[1:] {
		if defined := d.definitions[definition{n, member}]; n != nil && len(defined) == 1 {
			n = defined[0]
		} else {
			n = n.Get(member)
		}
	}
	// A variable that is set in two places may have either value.
	last := parts[len(parts)-1]
	if last != strings.ToUpper(last) && len(d.definitions[definition{nil, last}]) > 1 {
		return nil
	}
	return n
}

func (d *document) indexDefinitions() {
	if d.definitions != nil {
		return
	}
	d.definitions = map[definition][]*tree.Node{}
	for n := range d.Root.All() {
		block := n.Parent
		if !n.Assigned || block == nil {
			continue
		}
		// Go's const (...) and Kotlin's companion object define names for the block around them.
		if block.Parent != nil && (block.Text == "const" || block.Text == "var" || block.Key == "Companion") {
			block = block.Parent
		}
		if block.Kind == tree.Map {
			anywhere := definition{nil, n.Key[strings.LastIndex(n.Key, ".")+1:]}
			d.definitions[anywhere] = append(d.definitions[anywhere], n)
			d.definitions[definition{block, n.Key}] = append(d.definitions[definition{block, n.Key}], n)
		}
	}
}

// terraformName knows the locals and the variables of a module.
func (ev *evaluation) terraformName(d *document, parts []string) reference {
	if len(parts) < 2 || ev.alone {
		return reference{}
	}
	r := ev.settingsOf(d.file).declared[parts[0]+"."+parts[1]]
	if parts[0] == "var" {
		if set := ev.setting(parts[1]); set.node != nil {
			r = set
		}
	}
	r.node = r.node.Get(parts[2:]...)
	return r
}
