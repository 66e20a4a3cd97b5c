package find

import (
	"slices"
	"text/template/parse"
)

// An action is a {{ ... }} of a Helm template, with what it writes.
type action struct {
	offset int
	output
}

// An output is what a pipeline gives: the first of its terms that is set, or for a
// ternary any of them. With no terms, that is not known.
type output struct {
	terms     []term
	isTernary bool
}

// A term is a value of the chart, or else a literal.
type term struct {
	keys    []string // below .Values
	literal string
	isTop   bool // it is the dot that a template starts with
}

const (
	// anyKey stands for each key or item that a range goes through.
	anyKey = "\x00*"
	// No real template has longer outputs, and a few lines could double them again and again.
	maxTerms, maxKeys = 8, 32
	// maxTemplate bounds the bytes that package parse is given, as its cost is not linear.
	maxTemplate = 256 << 10
)

// actionsIn returns the actions that write something between two offsets. A template
// that does not parse has none.
func (f *file) actionsIn(start, end int) []action {
	if f.actions == nil {
		t := parse.New("")
		t.Mode = parse.SkipFuncCheck
		defined := map[string]*parse.Tree{}
		r := templateReader{actions: []action{}}
		if len(f.text) <= maxTemplate {
			_, _ = t.Parse(f.text, "", "", defined) // what it cannot parse stays unresolved
		}
		for _, template := range defined {
			top := output{terms: []term{{isTop: true}}}
			r.variables = map[string]output{"$": top}
			r.list(template.Root, top)
		}
		f.actions = r.actions
		slices.SortFunc(f.actions, func(a, b action) int { return a.offset - b.offset })
	}
	index := func(offset int) int {
		i, _ := slices.BinarySearchFunc(f.actions, offset, func(a action, offset int) int { return a.offset - offset })
		return i
	}
	return f.actions[index(start):index(max(start, end))]
}

// A templateReader follows the dot and the variables through a template, without running it.
type templateReader struct {
	variables map[string]output
	actions   []action
}

func (r *templateReader) list(list *parse.ListNode, dot output) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			written := r.declare(n.Pipe, r.pipeline(n.Pipe, dot))
			if n.Pipe.Decl == nil {
				r.actions = append(r.actions, action{int(n.Pos), written})
			}
		case *parse.IfNode:
			r.list(n.List, dot)
			r.list(n.ElseList, dot)
		case *parse.WithNode:
			r.list(n.List, r.declare(n.Pipe, r.pipeline(n.Pipe, dot)))
			r.list(n.ElseList, dot)
		case *parse.RangeNode:
			r.list(n.List, r.declare(n.Pipe, r.pipeline(n.Pipe, dot).below(anyKey)))
			r.list(n.ElseList, dot)
		}
	}
}

// declare gives a value to a pipeline's last variable. One that is set again may have either value.
func (r *templateReader) declare(pipe *parse.PipeNode, value output) output {
	for i, variable := range pipe.Decl {
		r.variables[variable.Ident[0]] = output{}
		if i == len(pipe.Decl)-1 && !pipe.IsAssign {
			r.variables[variable.Ident[0]] = value
		}
	}
	return value
}

func (r *templateReader) pipeline(pipe *parse.PipeNode, dot output) (result output) {
	for i, command := range pipe.Cmds {
		function, isCall := command.Args[0].(*parse.IdentifierNode)
		if !isCall {
			result = r.operand(command.Args[0], dot)
			continue
		}
		var arguments []output
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, r.operand(argument, dot))
		}
		if i > 0 {
			arguments = append(arguments, result)
		}
		result = call(function.Ident, arguments)
	}
	return result
}

func (r *templateReader) operand(node parse.Node, dot output) output {
	switch n := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return dot.below(n.Ident...)
	case *parse.VariableNode:
		return r.variables[n.Ident[0]].below(n.Ident[1:]...)
	case *parse.ChainNode:
		return r.operand(n.Node, dot).below(n.Field...)
	case *parse.PipeNode:
		return r.pipeline(n, dot)
	case *parse.StringNode:
		return output{terms: []term{{literal: n.Text}}}
	case *parse.NumberNode, *parse.BoolNode:
		return output{terms: []term{{literal: n.String()}}}
	}
	return output{}
}

// call knows the functions that pass a value on unchanged.
func call(function string, arguments []output) output {
	if len(arguments) == 0 {
		return output{}
	}
	last := len(arguments) - 1
	switch function {
	case "quote", "squote", "toString", "toYaml", "toJson", "trim", "required":
		return arguments[last]
	case "tpl":
		return arguments[0]
	case "default":
		return firstSet(arguments[last], arguments[0])
	case "or", "coalesce":
		return firstSet(arguments...)
	case "ternary":
		either := firstSet(arguments[:last]...)
		either.isTernary = len(either.terms) == 2
		if either.isTernary {
			return either
		}
	case "index", "get":
		result := arguments[0]
		for _, key := range arguments[1:] {
			if len(key.terms) == 1 && key.terms[0].literal != "" {
				result = result.below(key.terms[0].literal)
			} else {
				result = result.below(anyKey)
			}
		}
		return result
	}
	return output{}
}

func firstSet(outputs ...output) (result output) {
	for _, o := range outputs {
		result.terms = append(result.terms, o.terms...)
		if o.terms == nil || o.isTernary || len(result.terms) > maxTerms {
			return output{}
		}
	}
	return result
}

// below returns the output that lies some keys further down. Of the top, only .Values is known.
func (o output) below(keys ...string) output {
	if len(keys) == 0 {
		return o
	}
	result := output{isTernary: o.isTernary}
	for _, t := range o.terms {
		switch {
		case t.isTop && keys[0] == "Values":
			result.terms = append(result.terms, term{keys: slices.Clip(keys[1:])})
		case t.keys != nil && len(t.keys)+len(keys) <= maxKeys:
			result.terms = append(result.terms, term{keys: slices.Concat(t.keys, keys)})
		default:
			return output{}
		}
	}
	return result
}
