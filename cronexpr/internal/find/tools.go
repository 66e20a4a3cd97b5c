package find

import (
	"cmp"
	"path"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file has what the rows of the table need for tools other than Kubernetes and AWS.

func checkWorkflow(ev *evaluation, n *tree.Node, e *Entry) {
	e.Name = cmp.Or(ev.Root.Get("name").Scalar(), path.Base(ev.file.absolute))
	switch {
	case n.Key != "cron" || n.Parent.Parent.Kind != tree.List || n.Is(tree.List):
		e.flag(e.Schedule, refused, "GitHub takes only a list here, each item with one text under the key cron", "start a line under schedule with - cron:")
	case strings.Contains(e.Schedule.Text, "${{"):
		e.flag(e.Schedule, refused, "GitHub evaluates no expression in a schedule", "write the schedule itself")
	}
	refuseEmptyZone(ev, n.Parent.Get("timezone"), e, "GitHub")
}

// nameWorker names a schedule as Cloudflare names the worker of its environment.
func nameWorker(ev *evaluation, n *tree.Node, e *Entry) {
	e.Name = strings.Trim(ev.Root.Get("name").Scalar()+"-"+n.Parent.Parent.Key, "-")
}

// A field is one that is written by itself, with what it is if it is left out.
type field struct {
	value     *tree.Node
	otherwise string
}

func (ev *evaluation) fields(fields ...field) (string, bool) {
	var texts []string
	for _, f := range fields {
		text, known := f.otherwise, true
		if f.value != nil {
			text, known = ev.text(ev.document, f.value)
		}
		if !known || text == "" {
			return "", false
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " "), true
}

func composeCelery(ev *evaluation, call *tree.Node) (string, bool) {
	names := []string{"minute", "hour", "day_of_week", "day_of_month", "month_of_year"}
	arguments := map[string]field{}
	for _, name := range names {
		arguments[name] = field{call.Get(name), "*"}
	}
	for i, argument := range call.Children[:min(len(call.Children), len(names))] {
		if argument.Key == "" && (i > 0 || len(call.Children) == 1) && argument.Kind == tree.Other {
			return "", false // **options
		} else if argument.Key == "" {
			arguments[names[i]] = field{argument, "*"}
		}
	}
	return ev.fields(arguments["minute"], arguments["hour"], arguments["day_of_month"], arguments["month_of_year"], arguments["day_of_week"])
}

// Ansible also takes a module's options on one line, as in: name="a" hour=3 job="b".
var ansibleOption = syntax.Pattern(`(\w+)=(?:"([^"]*)"|'([^']*)'|(\{\{.*?\}\}|\S+))`)

func ansibleOptions(module *tree.Node) *tree.Node {
	if module.Kind != tree.String {
		return module
	}
	options := &tree.Node{Kind: tree.Map}
	for _, m := range ansibleOption().FindAllStringSubmatch(module.Text, 32) {
		options.Children = append(options.Children, &tree.Node{Kind: tree.String, Key: m[1], Text: m[2] + m[3] + m[4], Start: module.Start, End: module.Start})
	}
	return options
}

// isAnsibleJob leaves out the tasks that remove a job, or set a variable.
func isAnsibleJob(module *tree.Node) bool {
	options := ansibleOptions(module)
	return options.Get("job") != nil && options.Get("env") == nil && options.Get("state").Scalar() != "absent" &&
		module.Parent.Parent.Is(tree.List)
}

func composeAnsible(ev *evaluation, module *tree.Node) (string, bool) {
	options := ansibleOptions(module)
	if special := options.Get("special_time"); special != nil {
		text, known := ev.text(ev.document, special)
		return "@" + text, known && text != ""
	}
	option := func(name, alias string) field { return field{cmp.Or(options.Get(name), options.Get(alias)), "*"} }
	return ev.fields(option("minute", "minute"), option("hour", "hour"), option("day", "dom"), option("month", "month"), option("weekday", "dow"))
}

func checkAnsible(ev *evaluation, module *tree.Node, e *Entry) {
	options := ansibleOptions(module)
	e.Name = cmp.Or(options.Get("name").Scalar(), options.Get("job").Scalar())
	disabled := strings.ToLower(ev.beside(options.Get("disabled")).Text)
	e.Disabled = disabled == "true" || disabled == "yes"
	if strings.Contains(e.Schedule.Text, "~") || toSunday().MatchString(e.Schedule.Text[strings.LastIndex(e.Schedule.Text, " ")+1:]) {
		e.System = Unknown // cronie takes these, and the task does not say which cron runs it
	}
}

// loopItems returns the items of the loop of the Ansible task whose module is n, or else one with no node.
func (ev *evaluation) loopItems(n *tree.Node) (items []reference) {
	loop := reference{ev.document, cmp.Or(n.Parent.Get("loop"), n.Parent.Get("with_items"))}
	if m := jinjaValue().FindStringSubmatch(loop.node.Scalar()); m != nil {
		loop = ev.setting(m[1])
	}
	if !loop.node.Is(tree.List) || len(loop.node.Items()) == 0 {
		return []reference{{}}
	}
	for _, item := range loop.node.Items() {
		items = append(items, reference{loop.document, item})
	}
	return items
}

// checkScheduled is for Spring's annotation.
func checkScheduled(ev *evaluation, n *tree.Node, e *Entry) {
	nameMethod(ev, n, e)
	e.Disabled = e.Schedule.Text == "-"
	for _, key := range []string{"initialDelay", "fixedRate", "fixedDelay", "initialDelayString", "fixedRateString", "fixedDelayString"} {
		if other := ev.beside(n.Parent.Get(key)); other.Text != "" && !other.Unresolved && !e.Schedule.Unresolved {
			e.flag(other, refused, "Spring does not start if cron stands beside "+key, "remove "+key+", or give it a @Scheduled of its own")
		}
	}
}

// nameMethod names a schedule after the first method that follows its annotation.
func nameMethod(ev *evaluation, n *tree.Node, e *Entry) {
	const reach = 16 // modifiers and annotations
	class, _, _ := strings.Cut(path.Base(ev.file.absolute), ".")
	e.Name = class
	for outer := n.Parent; outer != nil; outer = outer.Parent {
		for distance := 1; distance <= reach && outer.Sibling(distance) != nil; distance++ {
			next := outer.Sibling(distance)
			for _, part := range append([]*tree.Node{next}, next.Children[:min(len(next.Children), reach)]...) {
				if part.Kind == tree.Call && !strings.HasPrefix(part.Text, "@") && (part == next || next.Kind == tree.Other) {
					e.Name += "." + part.Text
					return
				}
			}
		}
	}
}

// checkRobfig allows for the options of the scheduler, as far as the file shows them.
func checkRobfig(ev *evaluation, _ *tree.Node, e *Entry) {
	f := ev.file
	_, text, hasZone := syntax.CutZone(e.Schedule.Text)
	e.Zone.Unresolved = !hasZone && f.mentions("WithLocation")
	switch fields := len(strings.Fields(text)); {
	case f.mentions("WithParser"):
		e.System, e.SecondsFirst = Unknown, true
	case e.Schedule.Unresolved:
	case f.mentions(`robfig/cron"`) && fields == 5: // version 1 starts with seconds, and may leave out the weekday
		e.Plain = e.Schedule.Text + " *"
	case !f.mentions("robfig/cron/v3") || !f.mentions("cron.New("):
	case fields == 5 && f.mentions("WithSeconds"):
		e.warn(e.Schedule, "field-count", "a scheduler made with WithSeconds refuses five fields", "put 0 first, for the second")
	case fields == 6 && f.mentions("cron.New()"):
		e.warn(e.Schedule, "field-count", "a scheduler made with cron.New() refuses six fields", "give it cron.WithSeconds(), or remove the first field")
	}
}
