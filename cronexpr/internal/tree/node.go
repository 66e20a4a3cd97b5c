// Package tree reads files of many syntaxes into one kind of tree, in which every
// string has its path of keys or its call. It knows nothing of schedules.
//
// No reader gives up: one that meets a fault says where, and returns what it could
// make of the text. Each takes time and memory in proportion to the text.
package tree

import "iter"

const (
	// MaxDepth bounds nesting, and so the length of every path.
	MaxDepth = 100
	// maxNodes keeps the tree of one document to a few hundred megabytes.
	maxNodes = 2_000_000
)

// A Document is what a reader made of a text.
type Document struct {
	Root     *Node
	Template bool   // a template engine has to fill it in before it is valid
	Fault    *Fault // the first, or nil
	// Parameters has the names in the parameter lists of a program's functions. The
	// names of types are not told apart from them.
	Parameters map[string]bool
}

// A Fault is a place at which a text breaks the rules of its syntax, or a limit.
type Fault struct {
	Offset  int
	Reason  string
	Partial bool // the rest of the text was not read
}

// A Kind says what a node is, and so what its Text and Children hold.
type Kind uint8

const (
	Other  Kind = iota // an expression that the reader does not understand; Children are its parts
	String             // Text is its value
	Bare               // a number or a truth value, as written
	Null
	Name   // a constant, a variable or a YAML alias; Text is the dotted name
	Join   // Children are concatenated
	Choice // the value is one of Children
	Call   // Text is the dotted name of the function, and Children are its arguments
	Map    // an object or a block; Text is its type, if one is written
	List
	Line // of a script; Text is all of it, and Children are its quoted words
)

// A Node is a value in a document.
type Node struct {
	Kind       Kind
	Assigned   bool   // Key is a variable, a constant or a class, and not just a key
	Key        string // the key, variable or argument name that it stands under, if any
	Text       string
	Start, End int // in the text, in bytes; a string's quotes are left out
	Parent     *Node
	Index      int // among Parent's children
	Children   []*Node
	Anchor     *Node // what a YAML alias stands for

	byKey map[string]*Node
}

func (n *Node) add(children ...*Node) *Node {
	for _, child := range children {
		child.Parent, child.Index = n, len(n.Children)
		n.Children = append(n.Children, child)
	}
	return n
}

// Target returns what n stands for if it is an alias, and else n.
func (n *Node) Target() *Node {
	if n != nil && n.Anchor != nil {
		return n.Anchor
	}
	return n
}

// Is reports whether there is a node, and it or its anchor is of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Target().Kind == kind }

// Scalar returns the text of a string, a number or a truth value, and else "".
func (n *Node) Scalar() string {
	if n.Is(String) || n.Is(Bare) {
		return n.Target().Text
	}
	return ""
}

// Items returns a list's items, or else n alone, or nothing if n is nil.
func (n *Node) Items() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Is(List):
		return n.Target().Children
	}
	return []*Node{n}
}

// Sibling returns the node so many places after n, or nil.
func (n *Node) Sibling(distance int) *Node {
	if i := n.Index + distance; n.Parent != nil && 0 <= i && i < len(n.Parent.Children) {
		return n.Parent.Children[i]
	}
	return nil
}

// Get follows keys down from n, through YAML's aliases and merges. It returns nil
// if one is missing. Of two children with one key, the last counts.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		merges := MaxDepth // a few lines can merge exponentially many maps
		n = n.member(key, &merges)
	}
	return n
}

func (n *Node) member(key string, merges *int) *Node {
	if n == nil {
		return nil
	}
	found := n.Target().child(key)
	for _, base := range n.Target().child("<<").Items() {
		if found != nil || *merges == 0 {
			break
		}
		*merges--
		found = base.member(key, merges)
	}
	return found
}

func (n *Node) child(key string) (found *Node) {
	const few = 16 // so few children are searched faster than an index is built
	if len(n.Children) <= few {
		for _, child := range n.Children {
			if child.Key == key {
				found = child
			}
		}
		return found
	}
	if n.byKey == nil {
		n.byKey = map[string]*Node{}
		for _, child := range n.Children {
			n.byKey[child.Key] = child
		}
	}
	return n.byKey[key]
}

// All yields n and all that is written below it, in the order of the text.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}
