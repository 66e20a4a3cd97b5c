package tree

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML reads a TOML document, as far as its first fault.
func TOML(text string) Document {
	d := Document{Root: &Node{Kind: Map}}
	if len(text) > maxParsed {
		d.Fault = &Fault{Reason: "it is larger than 2 MiB", Partial: true}
		return d
	}
	var parser unstable.Parser
	tables := tomlTables{}
	table := d.Root
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		switch e := parser.Expression(); e.Kind {
		case unstable.KeyValue:
			tables.set(table, e, MaxDepth)
		case unstable.ArrayTable:
			list := tables.below(d.Root, e)
			list.Kind, table = List, &Node{Kind: Map}
			list.add(table)
		default:
			table = tables.below(d.Root, e)
		}
	}
	if bad := (*unstable.ParserError)(nil); errors.As(parser.Error(), &bad) {
		offset := min(max(cap(parser.Data())-cap(bad.Highlight), 0), len(text))
		d.Fault = &Fault{Offset: offset, Reason: bad.Message, Partial: true}
	}
	return d
}

// tomlTables finds a table again that a later header or dotted key adds to.
type tomlTables map[tomlKey]*Node

type tomlKey struct {
	table *Node
	name  string
}

// below returns the node that an expression's dotted key names, and makes it if need be.
func (tables tomlTables) below(n *Node, e *unstable.Node) *Node {
	for names, depth := e.Key(), 0; names.Next() && depth < MaxDepth; depth++ {
		if n.Kind == List && n.Children != nil {
			n = n.Children[len(n.Children)-1]
		}
		key := tomlKey{n, string(names.Node().Data)}
		if tables[key] == nil {
			start := int(names.Node().Raw.Offset)
			tables[key] = &Node{Kind: Map, Key: key.name, Start: start, End: start}
			n.add(tables[key])
		}
		n = tables[key]
	}
	return n
}

func (tables tomlTables) set(table *Node, pair *unstable.Node, depth int) {
	tables.fill(tables.below(table, pair), pair.Value(), depth)
}

func (tables tomlTables) fill(n *Node, value *unstable.Node, depth int) {
	switch value.Kind {
	case unstable.String:
		n.Kind, n.Text = String, strings.TrimSpace(string(value.Data))
		n.Start, n.End = int(value.Raw.Offset)+1, int(value.Raw.Offset+value.Raw.Length)-1
	case unstable.Array:
		n.Kind = List
		for items := value.Children(); depth > 0 && items.Next(); {
			item := &Node{Kind: Map, Start: n.Start, End: n.Start}
			n.add(item)
			tables.fill(item, items.Node(), depth-1)
		}
	case unstable.InlineTable:
		for pairs := value.Children(); depth > 0 && pairs.Next(); {
			tables.set(n, pairs.Node(), depth-1)
		}
	default:
		n.Kind, n.Text = Bare, string(value.Data)
	}
}
