package find

import (
	"cmp"
	"path/filepath"

	"go.yaml.in/yaml/v4"
)

func readWorkflow(f *file) {
	for d := range f.documents() {
		if containsAny(d.source, "cron:", "schedule:", `cron"`, `cron'`) {
			d.workflow(d.root())
		}
	}
}

func (d document) workflow(root *yaml.Node) {
	schedules := d.get(root, "on", "schedule")
	for _, item := range d.items(schedules) {
		cron := d.get(item, "cron")
		e := Entry{
			System: GitHub, Name: cmp.Or(text(d.get(root, "name")), filepath.Base(d.path)),
			Schedule: d.value(cmp.Or(cron, item)), Zone: d.value(d.get(item, "timezone")),
		}
		for key, zone := range d.pairs(item) {
			if isZoneKey(key) && key != "timezone" {
				e.Findings = wrongZoneKey(d.value(zone), key, "workflow's schedule")
			}
		}
		switch {
		case !is(schedules, yaml.SequenceNode) || cron == nil:
			e.Findings = []Finding{e.Schedule.Fault(e.Schedule.Text, "refused", "GitHub takes only a list here, each item with the key cron", "start a line under schedule with - cron:")}
		case containsAny(e.Schedule.Text, "${{"):
			e.Findings = []Finding{e.Schedule.Fault(e.Schedule.Text, "refused", "GitHub evaluates no expression in a schedule", "write the schedule itself")}
		}
		d.add(e)
	}
}
