package find

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v4"
)

// A worker is what a wrangler file says of its schedules.
type worker struct {
	*file
	name string
}

// set takes one string with the keys that lead to it.
func (w *worker) set(keys []string, v func() Value) {
	environment := ""
	if len(keys) == 4 && keys[0] == "env" {
		environment, keys = keys[1], keys[2:]
	}
	switch {
	case slices.Equal(keys, []string{"name"}):
		w.name = v().Text
	case slices.Equal(keys, []string{"triggers", "crons"}):
		w.add(Entry{System: Cloudflare, Name: environment, Schedule: v()})
	}
}

// finish names each schedule as Cloudflare names the worker of its environment.
func (w *worker) finish() {
	for i, e := range w.entries {
		w.entries[i].Name = strings.Trim(w.name+"-"+e.Name, "-")
	}
}

func readWranglerTOML(f *file) {
	w := worker{file: f}
	defer w.finish()
	if len(f.text) > maxDocument {
		f.add(cannotRead(f.path, errTooLarge))
		return
	}
	keysOf := func(n *unstable.Node) (keys []string) {
		for parts := n.Key(); parts.Next(); {
			keys = append(keys, string(parts.Node().Data))
		}
		return keys
	}
	var visit func(keys []string, n *unstable.Node)
	visit = func(keys []string, n *unstable.Node) {
		switch {
		case len(keys) > 4:
		case n.Kind == unstable.KeyValue:
			visit(slices.Concat(keys, keysOf(n)), n.Value())
		case n.Kind == unstable.String:
			w.set(keys, func() Value { return newValue(f.at(int(n.Raw.Offset)), string(n.Data)) })
		case n.Kind == unstable.Array || n.Kind == unstable.InlineTable:
			for children := n.Children(); children.Next(); {
				visit(keys, children.Node())
			}
		}
	}

	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(f.text)); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			visit(table, n)
		} else {
			table = keysOf(n)
		}
	}
	if bad := (*unstable.ParserError)(nil); errors.As(parser.Error(), &bad) {
		f.add(unreadable(f.at(cap(parser.Data())-cap(bad.Highlight)), "cannot be parsed: "+bad.Message, ""))
	}
}

// readWranglerJSON blanks the comments, which leaves YAML, trailing commas and all.
func readWranglerJSON(f *file) {
	tokens, ok := f.tokens(java)
	if !ok {
		return
	}
	var plain strings.Builder
	end := 0
	for _, t := range tokens {
		plain.WriteString(strings.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return ' '
		}, f.text[end:t.start]))
		plain.WriteString(f.source(t))
		end = int(t.end)
	}

	w, d := worker{file: f}, document{file: f, source: plain.String()}
	defer w.finish()
	(&branch{Node: d.root()}).visit(func(b *branch) bool {
		var keys []string
		for up := b; up != nil && len(keys) <= 4; up = up.up {
			if up.key != "" {
				keys = slices.Insert(keys, 0, up.key)
			}
		}
		if b.Kind == yaml.ScalarNode {
			w.set(keys, func() Value { return d.value(b.Node) })
		}
		return len(keys) <= 4 && d.spend(1)
	})
}
