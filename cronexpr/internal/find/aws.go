package find

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	// Prometheus has a rate(...) too, of a metric and a [range].
	wholeCall = regexp.MustCompile(`^\s*(cron\(.+|rate\((\d|\$\{|%|\{\{)([^\[]|\[[^\]]*\][^)])*)\)\s*$`)
	// These services write cron(...) too, with fields of their own.
	otherGrammar = regexp.MustCompile(`(?i)^aws(?:::|_)(ssm|redshift|appautoscaling|applicationautoscaling|imagebuilder|secretsmanager|sagemaker|synthetics|appflow)`)
	rate         = regexp.MustCompile(`^(rate\((\d+) (?:minute|hour|day))s?\)$`)
)

// zoneKeys are those that give a schedule beside them its zone, in a stack or in Terraform.
var zoneKeys = []string{"ScheduleExpressionTimezone", "ScheduleTimezone", "Timezone", "schedule_expression_timezone", "schedule_timezone", "timezone", "timeZone"}

func isAWSCall(text string) bool { return wholeCall.MatchString(text) }

// isProse reports whether a key's value only speaks of schedules.
func isProse(key string) bool {
	return containsAny(strings.ToLower(key), "description", "allowedpattern", "allowedvalues", "error_message", "condition", "comment")
}

// addAWS adds a schedule of a resource, whose type is CloudFormation's or Terraform's.
func (f *file) addAWS(e Entry, resourceType string) {
	e.System = EventBridge
	schedule := e.Schedule.Text
	if m := otherGrammar.FindStringSubmatch(resourceType); m != nil {
		e.Service = m[1]
	}
	switch m := rate.FindStringSubmatch(schedule); {
	case e.Schedule.Unresolved:
	case schedule == "", strings.HasPrefix(schedule, "at("): // no schedule, or one instant
		return
	case m != nil && containsAny(strings.ToLower(resourceType), "scheduler", "schedulev2"):
		// Unlike a rule, Scheduler takes a unit in the singular or the plural.
		if e.Plain = m[1] + "s)"; m[2] == "1" {
			e.Plain = m[1] + ")"
		}
	case !strings.Contains(schedule, "("):
		e.Findings = []Finding{e.Schedule.Fault(schedule, "refused", "AWS takes a schedule only as cron(...) or rate(...)", "put the six fields inside cron(...)")}
	}
	f.add(e)
}

// A stack is a CloudFormation template or a serverless file.
type stack struct {
	document
	root *yaml.Node
	used map[*yaml.Node]bool // scalars that count where they are used
}

func (d document) aws(root *yaml.Node) {
	provider := d.get(root, "provider")
	if name := text(cmp.Or(d.get(provider, "name"), provider)); name != "" && name != "aws" {
		return
	}
	s := stack{d, root, map[*yaml.Node]bool{}}
	var loose []*branch
	first := len(d.entries)
	(&branch{Node: root}).visit(func(b *branch) bool {
		switch {
		case b.up != nil && (b.up.up == nil || b.up.key == "resources") && slices.Contains([]string{"Metadata", "Conditions", "Rules", "Outputs"}, b.key):
			return false
		case s.isSchedule(b):
			s.add(b, b.Node, maxDepth)
			return false
		case b.Kind != yaml.MappingNode && isProse(b.key):
			return false
		case b.Kind == yaml.ScalarNode && containsAny(b.Value, "cron(", "rate(") && isAWSCall(text(b.Node)):
			loose = append(loose, b)
		}
		return true
	})
	// A value that no key is seen to use may be that of an unresolved one, with its zone.
	placed := len(d.entries)
	zoned := slices.ContainsFunc(d.entries[first:], func(e Entry) bool { return e.Schedule.Unresolved && e.Zone.Text != "" })
	for _, b := range loose {
		if !s.used[b.Node] {
			s.add(b, b.Node, maxDepth)
		}
	}
	if zoned {
		d.zonesElsewhere(placed)
	}
}

// isSchedule reports whether a key takes a schedule, whatever its value looks like.
func (s stack) isSchedule(b *branch) bool {
	if b.up == nil || b.up.up == nil {
		return false
	}
	switch b.key {
	case "ScheduleExpression":
		return b.up.key == "Properties" || b.up.up.key != "" && b.up.key != "Parameters" && b.up.key != "Variables"
	case "Schedule":
		return b.up.key == "Properties" && (text(s.get(b.up.up.Node, "Type")) == "Schedule" || strings.HasPrefix(s.resourceType(b), "AWS::SSM::MaintenanceWindow"))
	case "schedule":
		return !is(b.Node, yaml.MappingNode) && (b.up.up.key == "events" || b.up.key == "eventBridge")
	case "schedule_expression":
		return slices.Contains(ruleTypes, s.resourceType(b))
	case "rate":
		return b.up.key == "schedule"
	}
	return false
}

func (s stack) resourceType(b *branch) string {
	for ; b != nil; b = b.up {
		if name := text(s.first(b.Node, "Type", "method")); name == "ScheduleV2" || name == "scheduler" || strings.HasPrefix(name, "AWS::") {
			return name
		} else if strings.HasPrefix(b.key, "aws_") && b.up.key == "resource" {
			return b.key
		}
	}
	return ""
}

// function returns the name and the argument of an intrinsic function, in its
// long or its short form.
func (s stack) function(n *yaml.Node) (string, *yaml.Node) {
	if n = target(n); n != nil && strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!") {
		return n.Tag[1:], n
	}
	for key, argument := range s.pairs(n) {
		if name, ok := strings.CutPrefix(key, "Fn::"); ok || key == "Ref" {
			return name, argument
		}
	}
	return "", n
}

// add adds the schedules that n, which is at or in b, can be.
func (s stack) add(b *branch, n *yaml.Node, depth int) {
	switch name, argument := s.function(n); {
	case depth == 0, name == "Ref" && text(argument) == "AWS::NoValue":
		return
	case name == "If" || name == "" && is(n, yaml.SequenceNode):
		for i, choice := range s.items(argument) {
			if name == "" || i > 0 {
				s.add(b, choice, depth-1)
			}
		}
		return
	}
	e := Entry{Schedule: s.resolve(n)}
	if b.up != nil {
		e.Zone = s.resolve(s.first(b.up.Node, zoneKeys...))
		e.Disabled = text(s.first(b.up.Node, "State", "state")) == "DISABLED" || strings.EqualFold(text(s.first(b.up.Node, "Enabled", "enabled", "is_enabled")), "false")
	}
	for up := b; up.up != nil; up = up.up {
		if up.key == "events" {
			e.Name = up.up.key
		} else if strings.HasPrefix(up.up.key, "aws_") {
			e.Name = up.key
		} else if e.Name == "" && up.up.up != nil && up.up.up.up == nil { // a resource or a parameter
			e.Name = up.key
		}
	}
	s.addAWS(e, s.resourceType(b))
}

func (s stack) resolve(n *yaml.Node) Value {
	if n == nil {
		return Value{}
	}
	written := text(n)
	if name, argument := s.function(n); name != "" {
		written = strings.TrimSpace("!" + name + " " + text(argument))
	}
	value, known := s.evaluate(n, maxDepth)
	return resolvedValue(s.placeOf(n), written, value, known)
}

// evaluate gives each parameter its default.
func (s stack) evaluate(n *yaml.Node, depth int) (string, bool) {
	if n == nil || depth == 0 || !s.spend(1) {
		return "", false
	}
	s.used[target(n)] = true
	parameter := func(name string) (string, bool) {
		declared := s.get(s.root, "Parameters", name)
		if strings.Contains(text(s.get(declared, "Type")), "SSM") { // the default is where to look
			return "", false
		}
		return s.evaluate(s.get(declared, "Default"), depth-1)
	}
	name, argument := s.function(n)
	switch arguments := s.items(argument); {
	case name == "":
		value, known := s.expand(text(n), func(variable string) (string, bool) { return s.variable(variable, depth-1) })
		return value, known && is(n, yaml.ScalarNode)
	case name == "Ref":
		return parameter(text(argument))
	case name == "Sub" && len(arguments) > 0:
		return s.expand(text(arguments[0]), func(name string) (string, bool) {
			if given := s.get(arguments[len(arguments)-1], name); given != nil {
				return s.evaluate(given, depth-1)
			}
			return parameter(name)
		})
	case name == "Join" && len(arguments) == 2:
		joined := ""
		for i, item := range s.items(arguments[1]) {
			part, known := s.evaluate(item, depth-1)
			if i > 0 {
				joined += text(arguments[0])
			}
			if joined += part; !known || len(joined) > maxText {
				return "", false
			}
		}
		return joined, true
	}
	return "", false
}

var quotedDefault = regexp.MustCompile(`,\s*(?:'([^']*)'|"([^"]*)"|(\d+))\s*$`)

// variable resolves serverless's ${self:custom.x} and ${opt:x, 'default'}.
func (s stack) variable(variable string, depth int) (string, bool) {
	source, _, _ := strings.Cut(variable, ",")
	if path, ok := strings.CutPrefix(strings.TrimSpace(source), "self:"); ok {
		if n := s.get(s.root, strings.Split(path, ".")...); n != nil {
			return s.evaluate(n, depth)
		}
	}
	if m := quotedDefault.FindStringSubmatch(variable); m != nil {
		return m[1] + m[2] + m[3], true
	}
	return "", false
}
