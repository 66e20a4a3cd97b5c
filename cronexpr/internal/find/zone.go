package find

import (
	"fmt"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// cutZone moves a zone that stands before or after the fields to e.Zone.
func (e *Entry) cutZone() {
	text := syntax.Trim(e.Schedule.Text)
	zone, rest, found := syntax.CutZone(text)
	if m := zoneAtEnd().FindStringSubmatch(text); !found && m != nil {
		zone, rest, found = m[1], strings.TrimSuffix(text, m[0]), true
	}
	if found {
		e.Zone = newValue(e.Schedule.Place, zone)
		fields := newValue(e.Schedule.Place, syntax.Trim(rest))
		e.Schedule.Place, e.Schedule.Text = fields.Place, fields.Text
	}
}

var zoneKey = syntax.Pattern(`(?i)(time[_-]?zone|^tz|^tzinfo|^cron_tz)$`)

func isZoneKey(key string) bool { return len(key) < 64 && zoneKey().MatchString(key) }

var zoneName = syntax.Pattern(`^(UTC|(Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific)/[\w/+-]+)$`)

// isZoneArgument reports whether n is a zone that a call takes by its position.
func isZoneArgument(n *tree.Node) bool {
	return n.Key == "" && n.Parent.Kind == tree.Call && n.Kind == tree.String && zoneName().MatchString(n.Text)
}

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
			if len(zones) < 4 && option.Kind != tree.Null && (isZoneKey(option.Key) || isZoneArgument(option)) {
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

// setZone takes a known system's zone from its own key, and reports any other.
func (ev *evaluation) setZone(n *tree.Node, p *place, e *Entry) {
	if e.System == Unknown {
		e.Zone = ev.nearestZone(n)
		return
	}
	if p.zone != "" {
		e.Zone = ev.beside(n.Parent.Get(p.zone))
	}
	for _, zone := range ev.zonesBeside(n) {
		switch {
		case zone.Key == "":
		case zone.Key == p.zone:
			e.Zone = ev.beside(zone)
		case p.zone != "":
			e.flag(ev.asWritten(zone), misread, fmt.Sprintf("there is no key %s here, so this zone does not apply", zone.Key), "write "+p.zone)
		case p.system == EventBridge:
			e.flag(ev.asWritten(zone), misread, "a rule takes no zone, and runs in UTC", "write the times in UTC, or use EventBridge Scheduler")
		}
	}
}

var zoneOption = syntax.Pattern(`-time-?zone[= ]+["']?([^\s"']+)`)

// nearestZone returns an unknown system's zone: the nearest value whose name speaks of one.
func (ev *evaluation) nearestZone(n *tree.Node) Value {
	if ev.format&inCode != 0 {
		return ev.zoneInCall(n)
	}
	if command := n.Parent; command.Is(tree.Line) && len(command.Text) <= maxText {
		if m := zoneOption().FindStringSubmatch(command.Text); m != nil {
			return newValue(ev.at(command), m[1])
		}
	}
	for ; n != ev.Root; n = n.Parent {
		for _, zone := range ev.zonesBeside(n) {
			if v := ev.beside(zone); v.Text != "" {
				return v
			}
		}
	}
	return Value{}
}

var utcConstant = syntax.Pattern(`(?i)(^|[._])utc$`)

// zoneInCall also looks at the other arguments of the call around n, and at the calls
// that are chained to it. It looks no further, as that may be another job.
func (ev *evaluation) zoneInCall(n *tree.Node) Value {
	const reach = 200 // nodes
	zones := ev.zonesBeside(n)
	call := n
	for call.Parent != nil && call.Parent.Kind != tree.List && (call.Parent.Kind != tree.Map || call.Parent.Key == "" && call.Parent.Parent.Is(tree.Call)) {
		call = call.Parent
	}
	seen := 0
	for other := range call.All() {
		seen++
		if zones != nil || seen > reach {
			break
		}
		if isZoneKey(other.Key) {
			zones = []*tree.Node{other}
		} else if other.Kind == tree.Call && len(other.Children) == 1 && isZoneKey(other.Text) {
			zones = other.Children
		}
	}
	if zones == nil {
		return Value{}
	}
	zone := ev.beside(zones[0])
	if zone.Unresolved && utcConstant().MatchString(zone.Text) {
		return Value{Place: zone.Place, Text: "UTC", Written: zone.Text}
	}
	return zone
}
