package find

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/dialect"
)

// hasOtherProvider reports whether a serverless file deploys to another cloud than AWS.
func hasOtherProvider(n *tree.Node) bool {
	for n.Parent != nil {
		n = n.Parent
	}
	provider := cmp.Or(n.Get("provider", "name").Scalar(), n.Get("provider").Scalar(), "aws")
	return provider != "aws" && !placeholder().MatchString(provider)
}

// suspectCommas is for cron(5, 0, 1, *, ?, *), which AWS's own samples have and its manual does not.
func suspectCommas(e *Entry) {
	if text := e.Schedule.Text; len(strings.Fields(text)) == 6 && strings.Count(text, ", ") == 5 {
		e.Plain = strings.ReplaceAll(text, ", ", "  ")
		e.warn(e.Schedule, "undocumented", "AWS does not say that commas may part the fields", "part them with spaces alone")
	}
}

func checkRule(_ *evaluation, _ *tree.Node, e *Entry) {
	suspectCommas(e)
	if dialect.IsAt(e.Schedule.Text) {
		e.flag(e.Schedule, refused, "a rule takes no at(...)", "use EventBridge Scheduler, or write cron(...) with a year")
	}
}

func checkScheduler(ev *evaluation, n *tree.Node, e *Entry) {
	suspectCommas(e)
	// Unlike a rule, Scheduler takes a unit in the singular or the plural.
	e.Plain = cmp.Or(dialect.AgreeRate(e.Schedule.Text), e.Plain)
	window := cmp.Or(n.Parent.Get("FlexibleTimeWindow", "MaximumWindowInMinutes"), n.Parent.Get("flexible_time_window", "maximum_window_in_minutes"))
	e.RandomDelay = time.Duration(ev.number(window, 24*60)) * time.Minute
}

// checkWindow is for a maintenance window of Systems Manager.
func checkWindow(ev *evaluation, n *tree.Node, e *Entry) {
	e.DaysLater = ev.number(cmp.Or(n.Parent.Get("ScheduleOffset"), n.Parent.Get("schedule_offset")), 6)
	e.NoExpression = dialect.IsAt(e.Schedule.Text)
}

// number returns a whole number from 0 to most, or 0 if n is none.
func (ev *evaluation) number(n *tree.Node, most int) int {
	number, err := strconv.Atoi(ev.beside(n).Text)
	if err != nil || number < 0 || number > most {
		return 0
	}
	return number
}

// suspectBareFields is for a key that is nearly always AWS's.
func suspectBareFields(_ *evaluation, _ *tree.Node, e *Entry) {
	e.ByShape = true
	if len(strings.Fields(e.Schedule.Text)) == 6 && !strings.Contains(e.Schedule.Text, "(") && strings.Contains(e.Schedule.Text, "?") {
		e.warn(e.Schedule, "bare-fields", "AWS takes a schedule only as cron(...) or rate(...)", "put the six fields inside cron(...)")
	}
}

// intrinsic returns the name and the argument of a CloudFormation function, in its long
// or its short form, or "" if n is none.
func intrinsic(n *tree.Node) (string, *tree.Node) {
	n = n.Target()
	if len(n.Children) != 1 {
		return "", nil
	}
	argument := n.Children[0]
	if name, isLong := strings.CutPrefix(argument.Key, "Fn::"); n.Kind == tree.Map && (isLong || name == "Ref") {
		return name, argument
	}
	if isTag := n.Kind == tree.Call && n.Start == n.End; isTag {
		return n.Text, argument
	}
	return "", nil
}

// intrinsic evaluates a function, with each parameter at its default.
func (ev *evaluation) intrinsic(d *document, function string, argument *tree.Node) (string, bool) {
	parameter := func(name string) (string, bool) {
		declared := d.Root.Get("Parameters", name)
		if strings.Contains(declared.Get("Type").Scalar(), "SSM") { // the default is where to look
			return "", false
		}
		return ev.text(d, declared.Get("Default"))
	}
	switch arguments := argument.Items(); {
	case function == "Ref":
		return parameter(argument.Scalar())
	case function == "Sub" && len(arguments) > 0 && arguments[0].Is(tree.String):
		ev.used = append(ev.used, d.spot(arguments[0].Target()))
		return ev.fill(d, arguments[0].Target(), func(name string) (string, bool) {
			if given := arguments[len(arguments)-1].Get(name); given != nil {
				return ev.text(d, given)
			}
			return parameter(name)
		})
	case function == "Join" && len(arguments) == 2:
		return ev.join(d, arguments[1].Items(), arguments[0].Scalar())
	}
	return "", false
}

func hasArgument(call *tree.Node) bool { return len(call.Children) > 0 }

// composeCDKCron writes Schedule.cron({minute: "0", hour: "4"}) as CDK does.
func composeCDKCron(ev *evaluation, call *tree.Node) (string, bool) {
	if first := call.Children[0]; first.Key == "" && first.Kind != tree.Map && first.Kind != tree.Other {
		return "", false // the options stand elsewhere
	}
	options := map[string]*tree.Node{}
	for n := range call.All() {
		if !ev.spend(1) {
			return "", false
		}
		if n.Kind == tree.Call && len(n.Children) == 1 && n.Key == "" { // Java's builder
			options[strings.ToLower(n.Text)] = n.Children[0]
		}
		options[strings.ToLower(strings.ReplaceAll(n.Key, "_", ""))] = n
	}
	day, weekday := "*", "?"
	if options["weekday"] != nil {
		day = "?"
	}
	text, known := ev.fields(
		field{options["minute"], "*"}, field{options["hour"], "*"}, field{options["day"], day},
		field{options["month"], "*"}, field{options["weekday"], weekday}, field{options["year"], "*"})
	// The package for EC2's Auto Scaling writes Unix's five fields, in which Sunday is 0.
	if name := callName(call.Text); known && strings.Contains(name, "autoscaling") && !strings.Contains(name, "app") {
		return strings.ReplaceAll(strings.TrimSuffix(text, " *"), "?", "*"), true
	}
	return "cron(" + text + ")", known
}

// composeCDKRate writes Schedule.rate(Duration.minutes(5)).
func composeCDKRate(ev *evaluation, call *tree.Node) (string, bool) {
	duration := call.Children[0]
	if duration.Kind != tree.Call || len(duration.Children) != 1 {
		return "", false
	}
	name := callName(duration.Text)
	unit := strings.TrimSuffix(name[strings.LastIndex(name, ".")+1:], "s")
	text, _ := ev.text(ev.document, duration.Children[0])
	count, err := strconv.Atoi(text)
	return dialect.Rate(int64(count), unit), err == nil && (unit == "minute" || unit == "hour" || unit == "day")
}
