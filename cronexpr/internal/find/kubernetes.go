package find

import (
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

func checkCronJob(ev *evaluation, n *tree.Node, e *Entry) {
	spec := n.Parent
	if n.Is(tree.List) {
		e.flag(e.Schedule, refused, "a CronJob has one schedule, and not a list", "write one text, or a CronJob for each")
	}
	refuseEmptyZone(ev, spec.Get("timeZone"), e, "Kubernetes")
	for _, zone := range []*tree.Node{spec.Get("jobTemplate", "timeZone"), spec.Get("jobTemplate", "spec", "timeZone")} {
		if zone != nil && e.Zone.Text == "" {
			e.flag(ev.asWritten(zone), misread, "a job has no key timeZone, so this zone does not apply", "move it beside the schedule")
		}
	}
	if isPatch := ev.document.depth > 0 && spec.Get("jobTemplate") == nil; isPatch && e.Zone.Text == "" {
		e.Zone.Unresolved = true // it is that of the patched object
	}
}

func refuseEmptyZone(ev *evaluation, zone *tree.Node, e *Entry, system string) {
	if zone.Is(tree.String) && zone.Scalar() == "" {
		e.flag(ev.asWritten(zone), refused, system+" refuses an empty zone", "remove the key, or write a name such as Europe/Paris")
	}
}

func misplacedInCronJob(_ *evaluation, n *tree.Node, e *Entry) {
	e.flag(e.Schedule, refused, "a CronJob has no key "+n.Key+" here", "write one text as spec.schedule")
}

// isGeneratedSpec reports whether a template's action writes all of a CronJob's spec.
func isGeneratedSpec(spec *tree.Node) bool {
	return spec.Kind == tree.Null || spec.Kind == tree.String && strings.Contains(spec.Text, "{{")
}

func unknowable(*evaluation, *tree.Node) (string, bool) { return "", false }

// checkPatch takes the zone from another operation of a JSON patch. If there is none,
// the zone is that of the patched object.
func checkPatch(ev *evaluation, n *tree.Node, e *Entry) {
	const reach = 64 // operations, of which a patch has a few
	operations := n.Parent.Parent.Children
	i := slices.IndexFunc(operations[:min(len(operations), reach)], func(o *tree.Node) bool { return o.Get("path").Scalar() == "/spec/timeZone" })
	if i >= 0 {
		e.Zone = ev.beside(operations[i].Get("value"))
	} else {
		e.Zone.Unresolved = true
	}
}

// checkCronWorkflow allows for what Argo took before 4.0.
func checkCronWorkflow(_ *evaluation, n *tree.Node, e *Entry) {
	const code = "argo-version"
	if _, _, found := syntax.CutZone(e.Schedule.Text); found && !e.Schedule.Unresolved {
		e.warn(e.Schedule, code, "Argo 4.0 refuses a zone in the text", "move it to spec.timezone")
		e.cutZone()
	}
	if n.Key == "schedule" {
		e.warn(e.Schedule, code, "Argo 4.0 refuses the key schedule", "write a list under schedules, which Argo has had since 3.6")
	}
}
