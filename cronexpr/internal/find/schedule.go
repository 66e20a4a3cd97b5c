package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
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
	return text, known && (text != "" || value.Is(tree.String) && value.Target().Text == "") && !placeholder().MatchString(text)
}

// addShape adds a string if its shape and its names say that it is a schedule.
func (s *search) addShape(d *document, n *tree.Node, inPlace bool) bool {
	// A schedule has a line to itself only in a string of several, as Jenkins takes them.
	if n.Kind == tree.Line && (d.depth == 0 || len(n.Parent.Children) == 1 && len(n.Text) == len(strings.TrimSpace(d.text))) {
		return false
	}
	form := shapeOf(sketch(n))
	mayHaveDefault := len(n.Text) <= maxShape && strings.Contains(n.Text, "${") && strings.Contains(n.Text, ":")
	isQuotation := d.depth > 0 && n.Key == "" && n.Parent.Is(tree.Line) // a string that quotes a schedule is mostly prose
	if form == shapeless && !mayHaveDefault || isQuotation || isCrontabLine(sketch(n)) || d.format&inCode != 0 && isFragmentOrOption(n) {
		return false
	}
	ev, names := &evaluation{search: s, document: d, alone: true}, namesOf(n, d.format)
	text, known := ev.text(d, n)
	known = known && text != "" && !placeholder().MatchString(text)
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
	// The usual schedulers of these languages start six fields with seconds.
	p.SecondsFirst = d.format&(inJVM|inCSharp|inJavaScript) != 0 || strings.Contains(d.file.absolute, "/src/main/resources/")
	if slices.ContainsFunc(names[:min(len(names), 2)], spanName().MatchString) {
		p.Allowed = "wildcard"
	}
	switch {
	case form == evident && text != "" && text[0] != '@':
		p.host = Service
	case d.format == inYAML && (d.Root.Get("apiVersion") != nil || isValuesFile(d.file.absolute) || d.depth > 0):
		p.host = Cluster
	}
	f := ev.addSchedule(n, p, ev.value(n, text, known))
	if f != nil {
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
		id = identify(home.node)
		if e.Name == "" || ev.binding != nil { // else the template names the job, and may share the value with others
			e.Name = strings.TrimSpace(ev.chart + " " + nameOf(home.node))
		}
	} else if e.System == Kubernetes && n.Is(tree.List) {
		id.list = n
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
		isError := ev.reportFault(d, e.System != Unknown)
		if isError && !d.Fault.Partial {
			e.BlockedBy = Unreadable
		}
	}
	f := ev.add(e, home.file.absolute)
	f.identity = id
	return f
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
