package find

import (
	"slices"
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
		if b.key == "patch" || b.up != nil && b.up.key == "patchesStrategicMerge" {
			d.kustomizePatch(b.Node, d.get(b.up.Node, "target"))
		}
		if b.Kind != yaml.MappingNode {
			return true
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
			if isZoneKey(key) && key != zoneKey(kind) {
				e.Findings = wrongZoneKey(d.value(zone), key, kind)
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
	if kind == "CronJob" {
		return "timeZone"
	}
	return "timezone"
}

func isZoneKey(key string) bool {
	return strings.EqualFold(key, "timezone") || key == "time_zone" || key == "time-zone"
}

func wrongZoneKey(zone Value, key, kind string) []Finding {
	return []Finding{zone.Fault(zone.Text, "misread", "a "+kind+" has no key "+key+", so this zone does not apply", "write "+zoneKey(kind))}
}

// of allows for the zone prefix that Argo takes and Kubernetes refuses.
func (e Entry) of(kind string) Entry {
	if m := zonePrefix.FindStringSubmatch(e.Schedule.Text); m != nil && kind == "CronWorkflow" && !e.Schedule.Unresolved {
		e.Zone = newValue(e.Schedule.Place, m[2])
		e.Schedule = newValue(e.Schedule.Place, e.Schedule.Text[len(m[0])-1:])
	}
	return e
}

// kustomizePatch reads a patch that is written in place, as operations on a target
// or as part of an object. Unless it sets a zone, that is the patched object's.
func (d document) kustomizePatch(patch, target *yaml.Node) {
	if !is(patch, yaml.ScalarNode) || !strings.Contains(patch.Value, "schedule") || !d.spend(len(patch.Value)) {
		return
	}
	inner := document{file: d.file, source: patch.Value, above: d.above + patch.Line}
	kind, first := text(d.get(target, "kind")), len(d.entries)
	switch root, err := inner.parse(); {
	case err != nil && (isCronKind(kind, "") || inner.hasLine("Cron", cronKind)):
		inner.report(err)
	case is(root, yaml.MappingNode):
		inner.kubernetes(root)
	case isCronKind(kind, ""):
		set := map[string]*yaml.Node{}
		for _, operation := range d.items(root) {
			if text(d.get(operation, "op")) != "test" {
				set[text(d.get(operation, "path"))] = d.get(operation, "value")
			}
		}
		for _, n := range slices.Concat(d.items(set["/spec/schedule"]), d.items(set["/spec/schedules"])) {
			d.add(Entry{
				System: Kubernetes, Name: text(d.get(target, "name")),
				Schedule: inner.value(n), Zone: inner.value(set["/spec/"+zoneKey(kind)]),
			}.of(kind))
		}
	}
	for i := first; i < len(d.entries) && patch.Style&yaml.LiteralStyle == 0; i++ { // its lines are not the file's
		e := &d.entries[i]
		*e.place(), e.Zone.Place = d.placeOf(patch), d.placeOf(patch)
	}
	d.zonesElsewhere(first)
}
