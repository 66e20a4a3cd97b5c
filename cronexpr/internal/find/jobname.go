package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// genericKey matches the keys that say what a value is, and not whose.
var genericKey = syntax.Pattern(`(?i)^(|spec|properties|(cron_?)?(schedules?|expression|jobs?|time)|crons?|schedule_?(expression|interval)|recurrence|periodic|triggers?|events?|eventbridge|rate|default|value|on|metadata|start|end|rule|when|at|patch\w*|manifest|with|jobTemplate|err|_|ansible\.\w+\.cron)$`)

// nameOf returns the nearest name around n that tells its job from others.
func nameOf(n *tree.Node) string {
	for leaf := n; n != nil; n = n.Parent {
		if isResource(n) || n.Parent != nil && n.Parent.Parent.Get("Resources") == n.Parent {
			return n.Key
		}
		name := firstScalar(n, "name", "dag_id", "id", "displayName")
		if n != leaf && (name == "" || n.Kind == tree.Call) {
			name = cmp.Or(name, firstScalar(n.Get("metadata"), "name", "generateName"), n.Get("target", "name").Scalar(), firstArgument(n))
		}
		if name != "" && !strings.Contains(name, "{") {
			return syntax.Shorten(name, maxText)
		}
		if len(n.Key) > 64 || !genericKey().MatchString(n.Key) && n.Parent.Get("kind") == nil && (n.Parent == nil || n.Parent.Key != "Events") {
			return n.Key[:min(len(n.Key), maxShape)]
		}
	}
	return ""
}

// isResource reports whether n is the body of a resource of Terraform's.
func isResource(n *tree.Node) bool {
	return n.Parent != nil && n.Parent.Parent != nil && n.Parent.Parent.Key == "resource"
}

// firstArgument returns the string with which a call such as DAG("export", ...) names its
// job, or the function that follows the schedule in one such as AddFunc("@daily", export).
func firstArgument(n *tree.Node) string {
	if n.Kind != tree.Call {
		return ""
	}
	i := slices.IndexFunc(n.Children[:min(len(n.Children), 2)], func(argument *tree.Node) bool {
		return argument.Kind == tree.String && argument.Key == "" && shapeOf(sketch(argument)) == shapeless
	})
	switch {
	case len(n.Children) < 2:
	case i >= 0:
		return n.Children[i].Text
	case n.Children[1].Key == "" && (n.Children[1].Kind == tree.Name || n.Children[1].Kind == tree.Call):
		return n.Children[1].Text
	}
	return ""
}
