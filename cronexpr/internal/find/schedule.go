package find

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file makes entries of the values in a tree.

// addPlace adds the schedules that a value at a place can be, and reports whether there are any.
func (s *search) addPlace(d *document, n *tree.Node, p *place) (added bool) {
	values := []*tree.Node{n}
	if p.compose == nil {
		values = (&evaluation{search: s, document: d}).alternatives(n, tree.MaxDepth)
	}
	for _, value := range values {
		added = s.addValue(d, n, value, p) || added
	}
	return added
}

// addValue adds a value once for each set of settings that gives it a text of its own.
// It is listed as unresolved only if none gives it any.
func (s *search) addValue(d *document, n, value *tree.Node, p *place) (added bool) {
	type variant struct {
		spot
		text, job string
	}
	seen := map[variant]bool{}
	for ev := range s.evaluations(d, n, value) {
		text, known := ev.schedule(value, p)
		if !known || ev.layer != nil && (ev.source.document == nil || ev.source.file != ev.layer.file) || p.loose && !fitsLoosely(text, p) {
			continue
		}
		key := variant{text: text, job: strings.Join(ev.binding, "\x00")}
		if ev.source.document != nil {
			key.spot = ev.source.spot(ev.source.node)
		}
		if !seen[key] {
			seen[key], added = true, true
			for _, used := range ev.used {
				s.claimed[used] = true
			}
			ev.addSchedule(n, p, ev.value(value, text, true))
		}
	}
	if added || p.loose || !s.spend(0) {
		return added
	}
	ev := &evaluation{search: s, document: d}
	ev.addSchedule(n, p, ev.value(value, "", false))
	return true
}

func fitsLoosely(text string, p *place) bool {
	// Hangfire's other arguments are names, and Renovate has phrases of its own.
	return shapeOf(text) != shapeless && (p.Allowed == "" || phraseInterval(text) == 0)
}

// schedule returns the text of a value at a place. A name that stands for nothing is
// unknown, since somebody is meant to set it.
func (ev *evaluation) schedule(value *tree.Node, p *place) (text string, known bool) {
	if p.compose != nil {
		text, known = p.compose(ev, value)
	} else {
		text, known = ev.text(ev.document, value)
	}
	return text, known && (text != "" || value.Is(tree.String) && value.Target().Text == "") && !placeholder.MatchString(text)
}

// addShape adds a string if its shape and its names say that it is a schedule.
func (s *search) addShape(d *document, n *tree.Node, inPlace bool) bool {
	form := shapeOf(sketch(n))
	mayHaveDefault := n.Kind == tree.String && len(n.Text) <= maxShape && strings.Contains(n.Text, ":") && strings.Contains(n.Text, "${")
	if form == shapeless && !mayHaveDefault || isCrontabLine(sketch(n)) || d.format&inCode != 0 && isFragmentOrOption(n) {
		return false
	}
	ev, names := &evaluation{search: s, document: d, alone: true}, namesOf(n, d.format)
	text, known := ev.text(d, n)
	known = known && text != "" && !placeholder.MatchString(text)
	switch {
	case known && mayHaveDefault: // as in ${CRON:-0 3 * * *}, which has a name of its own
		form, names = shapeOf(text), append(names, n.Text)
	case !known && inPlace: // the place has listed it
		return false
	case !known && form == likely:
		form = doubtful
	}
	if !isNamedAs(form, names) {
		return false
	}
	p := &place{Reading: Reading{ByShape: true}}
	switch {
	case form == evident && text != "" && text[0] != '@':
		p.host = Service
	case d.format == inYAML && (d.Root.Get("apiVersion") != nil || isValuesFile(d.file.absolute) || d.depth > 0):
		p.host = Cluster
	}
	if f := ev.addSchedule(n, p, ev.value(n, text, known)); f != nil {
		f.shapeAt = d.spot(n)
	}
	return true
}

// isFragmentOrOption reports whether a string in a program is a part of a longer text,
// or one of a list of macros to choose from.
func isFragmentOrOption(n *tree.Node) bool {
	isMacro := func(n *tree.Node) bool {
		return n != nil && n.Key == "" && n.Kind == tree.String && strings.HasPrefix(n.Text, "@")
	}
	return n.Kind == tree.String && n.Parent.Is(tree.Other) && n.Text != strings.TrimSpace(n.Text) ||
		isMacro(n) && !n.Parent.Is(tree.Choice) && (isMacro(n.Sibling(-1)) || isMacro(n.Sibling(1)))
}

// addSchedule adds the schedule that stands at n, with all that stands beside it.
func (ev *evaluation) addSchedule(n *tree.Node, p *place, schedule Value) *found {
	home := ev.home(n)
	e := Entry{System: cmp.Or(p.system, Unknown), Schedule: schedule, Host: p.host, Reading: p.Reading, Name: nameOf(n)}
	id := identify(n)
	if ev.chart != "" && home.document != ev.document {
		e.Name, id = strings.TrimSpace(ev.chart+" "+nameOf(home.node)), identify(home.node)
	}
	e.Disabled = ev.isSwitchedOff(n)
	ev.setZone(n, p, &e)
	if p.check != nil {
		p.check(ev, n, &e)
	}
	if e.System == "" || schedule.Text == "" && !schedule.Unresolved && e.System != Kubernetes && e.System != GitHub {
		return nil
	}
	if e.System == Unknown && !e.Schedule.Unresolved {
		e.cutZone()
		e.Interval = phraseInterval(e.Schedule.Text)
		e.NoExpression = e.NoExpression || e.Interval > 0
	}
	for _, d := range []*document{ev.document, home.document} {
		if ev.reportFault(d, e.System != Unknown) && !d.Fault.Partial {
			e.BlockedBy = Unreadable
		}
	}
	f := ev.add(e, home.file.absolute)
	f.identity = id
	return f
}

// cutZone moves a zone that stands before or after the fields to e.Zone.
func (e *Entry) cutZone() {
	text := syntax.Trim(e.Schedule.Text)
	zone, rest, found := syntax.CutZone(text)
	if m := zoneAtEnd.FindStringSubmatch(text); !found && m != nil {
		zone, rest, found = m[1], strings.TrimSuffix(text, m[0]), true
	}
	if found {
		e.Zone = newValue(e.Schedule.Place, zone)
		fields := newValue(e.Schedule.Place, syntax.Trim(rest))
		e.Schedule.Place, e.Schedule.Text = fields.Place, fields.Text
	}
}

var zoneKey = regexp.MustCompile(`(?i)(time[_-]?zone|^tz|^cron_tz)$`)

// zonesBeside returns the values around n whose keys speak of a zone. In a call, the
// options are an argument of their own.
func (d *document) zonesBeside(n *tree.Node) []*tree.Node {
	zones, known := d.zoneKeys[n.Parent]
	if known || n.Parent == nil {
		return zones
	}
	for _, sibling := range n.Parent.Children {
		options := []*tree.Node{sibling}
		if n.Parent.Kind == tree.Call && sibling.Kind == tree.Map && sibling.Key == "" {
			options = sibling.Children
		}
		for _, option := range options {
			if len(option.Key) < 64 && len(zones) < 4 && option.Kind != tree.Null && zoneKey.MatchString(option.Key) {
				zones = append(zones, option)
			}
		}
	}
	if d.zoneKeys == nil {
		d.zoneKeys = map[*tree.Node][]*tree.Node{}
	}
	d.zoneKeys[n.Parent] = zones
	return zones
}

// setZone takes a known system's zone from its own key, and reports any other. An
// unknown system's is under the nearest key that speaks of a zone.
func (ev *evaluation) setZone(n *tree.Node, p *place, e *Entry) {
	if e.System == Unknown {
		for ; n != nil && e.Zone.Text == ""; n = n.Parent {
			if zones := ev.zonesBeside(n); zones != nil {
				e.Zone = ev.beside(zones[0])
			}
			if ev.format&inCode != 0 && n.Key != "" {
				break
			}
		}
		return
	}
	if p.zone != "" {
		e.Zone = ev.beside(n.Parent.Get(p.zone))
	}
	for _, zone := range ev.zonesBeside(n) {
		switch {
		case zone.Key == p.zone:
			e.Zone = ev.beside(zone)
		case p.zone != "":
			e.flag(ev.asWritten(zone), misread, fmt.Sprintf("there is no key %s here, so this zone does not apply", zone.Key), "write "+p.zone)
		case p.system == EventBridge:
			e.flag(ev.asWritten(zone), misread, "a rule takes no zone, and runs in UTC", "write the times in UTC, or use EventBridge Scheduler")
		}
	}
}

// switches gives, by key, the value that switches a job off, in lower case.
var switches = map[string]string{
	"suspend": "true", "suspended": "true", "paused": "true", "disabled": "true",
	"enabled": "false", "Enabled": "false", "is_enabled": "false", "state": "disabled", "State": "disabled",
}

func (ev *evaluation) isSwitchedOff(n *tree.Node) bool {
	for key, off := range switches {
		if value := n.Parent.Get(key); value != nil && strings.EqualFold(ev.beside(value).Text, off) || strings.EqualFold(ev.besideHelmValue(key), off) {
			return true
		}
	}
	return false
}

// genericKey matches the keys that say what a value is, and not whose.
var genericKey = regexp.MustCompile(`(?i)^(|spec|properties|(cron_?)?(schedules?|expression|jobs?|time)|crons?|schedule_?(expression|interval)|recurrence|periodic|triggers?|events?|eventbridge|rate|default|value|on|metadata|start|end|rule|when|at|patch\w*|manifest|with|jobTemplate|err|_|ansible\.\w+\.cron)$`)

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
		if len(n.Key) > 64 || !genericKey.MatchString(n.Key) && n.Parent.Get("kind") == nil && (n.Parent == nil || n.Parent.Key != "Events") {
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
