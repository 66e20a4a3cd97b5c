package find

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// kubernetes finds CronJobs and Argo's CronWorkflows at any depth: in a List, an
// OpenShift Template or an Ansible task.
func (d document) kubernetes(root *yaml.Node) {
	parameters := map[string]string{}
	for _, p := range d.items(d.get(root, "parameters")) {
		if value := text(d.get(p, "value")); value != "" {
			parameters[text(d.get(p, "name"))] = value
		}
	}
	resolve := func(n *yaml.Node) Value {
		v := d.helmDefault(d.value(n))
		if !v.Unresolved {
			return v
		}
		filled, known := d.expand(v.Text, func(name string) (string, bool) {
			if _, fallback, ok := strings.Cut(strings.Replace(name, ":=", ":-", 1), ":-"); ok { // envsubst's
				return fallback, true
			}
			value, ok := parameters[name]
			return value, ok
		})
		return resolvedValue(v.Place, v.Text, filled, known)
	}

	(&branch{Node: root}).visit(func(b *branch) bool {
		if b.Kind != yaml.MappingNode {
			return true
		}
		if target := d.get(b.Node, "target"); isCronKind(text(d.get(target, "kind")), "") {
			d.kustomizePatch(d.get(b.Node, "patch"), text(d.get(target, "name")))
		}
		kind := text(d.get(b.Node, "kind"))
		if !isCronKind(kind, text(d.get(b.Node, "apiVersion"))) {
			return true
		}
		spec := d.get(b.Node, "spec")
		e := Entry{
			System: Kubernetes, Name: text(d.first(d.get(b.Node, "metadata"), "name", "generateName")),
			Zone: resolve(d.get(spec, zoneKey(kind))), Disabled: text(d.get(spec, "suspend")) == "true",
		}
		for key, zone := range d.pairs(spec) {
			if key != zoneKey(kind) && strings.EqualFold(key, "timezone") {
				e.Problems = []Problem{d.value(zone).Fault(text(zone), "misread", "a "+kind+" has no key "+key+", so this zone does not apply", "write "+zoneKey(kind))}
			}
		}
		for _, key := range []string{"schedule", "schedules"} {
			for _, n := range d.items(d.get(spec, key)) {
				e.Schedule = resolve(n)
				d.add(e.of(kind))
			}
		}
		return false
	})
}

// isCronKind leaves out the CronJobs that other projects define.
func isCronKind(kind, apiVersion string) bool {
	return kind == "CronWorkflow" || kind == "CronJob" && (!strings.Contains(apiVersion, ".") || placeholder.MatchString(apiVersion))
}

func zoneKey(kind string) string {
	if kind == "CronWorkflow" {
		return "timezone"
	}
	return "timeZone"
}

// of allows for the zone prefix that Argo takes and Kubernetes refuses.
func (e Entry) of(kind string) Entry {
	if m := zonePrefix.FindStringSubmatch(e.Schedule.Text); m != nil && kind == "CronWorkflow" && !e.Schedule.Unresolved {
		e.Zone = newValue(e.Schedule.Place, m[2])
		e.Schedule = newValue(e.Schedule.Place, e.Schedule.Text[len(m[0])-1:])
	}
	return e
}

var schedulePatch = regexp.MustCompile(`path: ["']?/spec/schedule["']?\s+value:[ \t]*(.+)`)

// kustomizePatch reads a JSON patch that is written in place.
func (d document) kustomizePatch(patch *yaml.Node, name string) {
	if m := schedulePatch.FindStringSubmatchIndex(text(patch)); m != nil {
		at := d.line(d.above + patch.Line + 1 + strings.Count(text(patch)[:m[2]], "\n"))
		d.add(Entry{System: Kubernetes, Name: name, Schedule: newValue(at, scalar(text(patch)[m[2]:m[3]]))})
	}
}
