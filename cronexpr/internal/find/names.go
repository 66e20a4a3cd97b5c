package find

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A definition is a name in a block. With no block, it stands for all blocks of a file.
type definition struct {
	block *tree.Node
	name  string
}

// definition returns the value that a name stands for, with a nil node if that is not sure.
func (ev *evaluation) definition(d *document, name *tree.Node) reference {
	switch {
	case len(name.Text) > maxShape:
		return reference{}
	case d.format == inHCL:
		return ev.terraformName(d, strings.Split(name.Text, "."))
	case d.format&inCode != 0:
		return reference{d, d.constant(name)}
	}
	return reference{}
}

// constant looks a name up from the innermost block outwards.
func (d *document) constant(name *tree.Node) *tree.Node {
	d.indexDefinitions()
	parts := strings.Split(strings.TrimPrefix(name.Text, "this."), ".")
	var n *tree.Node
	for block := name.Parent; block != nil && n == nil; block = block.Parent {
		defined := d.definitions[definition{block, parts[0]}]
		if len(defined) > 1 {
			return nil
		} else if defined != nil {
			n = defined[0]
		}
	}
	for _, member := range parts[1:] {
		if defined := d.definitions[definition{n, member}]; n != nil && len(defined) == 1 {
			n = defined[0]
		} else {
			n = n.Get(member)
		}
	}
	// A variable that is set in two places, or is also a parameter, may have either value.
	last := parts[len(parts)-1]
	if last != strings.ToUpper(last) && (len(d.definitions[definition{nil, last}]) > 1 || d.Parameters[name.Text]) {
		return nil
	}
	return n
}

func (d *document) indexDefinitions() {
	if d.definitions != nil {
		return
	}
	d.definitions = map[definition][]*tree.Node{}
	for n := range d.Root.All() {
		block := n.Parent
		if !n.Assigned || block == nil {
			continue
		}
		// Go's const (...) and Kotlin's companion object define names for the block around them.
		if block.Parent != nil && (block.Text == "const" || block.Text == "var" || block.Key == "Companion") {
			block = block.Parent
		}
		if block.Kind == tree.Map {
			anywhere := definition{nil, n.Key[strings.LastIndex(n.Key, ".")+1:]}
			d.definitions[anywhere] = append(d.definitions[anywhere], n)
			d.definitions[definition{block, n.Key}] = append(d.definitions[definition{block, n.Key}], n)
		}
	}
}

var (
	nestEvery = syntax.Pattern(`^CronExpression\.EVERY_(?:(\d+)_)?(SECOND|MINUTE|HOUR)S?$`)
	nestAt    = syntax.Pattern(`^CronExpression\.(EVERY_DAY|MONDAY_TO_FRIDAY)_AT_(?:(\d+)([AP])M|(NOON)|MIDNIGHT)$`)
)

// libraryConstant returns the schedule that one of Spring's or NestJS's own constants stands for, or "".
func libraryConstant(name string) string {
	if len(name) > maxShape {
		return ""
	}
	if m := nestEvery().FindStringSubmatch(name); m != nil {
		every := strings.TrimSuffix("*/"+m[1], "/")
		return map[string]string{"SECOND": every + " * * * * *", "MINUTE": every + " * * * *", "HOUR": "0 " + every + " * * *"}[m[2]]
	}
	if m := nestAt().FindStringSubmatch(name); m != nil {
		hour, _ := strconv.Atoi(m[2])
		hour %= 12
		if m[3] == "P" || m[4] == "NOON" {
			hour += 12
		}
		return fmt.Sprintf("0 %d * * %s", hour, map[string]string{"EVERY_DAY": "*", "MONDAY_TO_FRIDAY": "1-5"}[m[1]])
	}
	if strings.HasSuffix(name, "CRON_DISABLED") {
		return "-"
	}
	return map[string]string{"CronExpression.EVERY_WEEK": "0 0 * * 0", "CronExpression.EVERY_1ST_DAY_OF_MONTH_AT_MIDNIGHT": "0 0 1 * *"}[name]
}

// terraformName knows the locals and the variables of a module.
func (ev *evaluation) terraformName(d *document, parts []string) reference {
	if len(parts) < 2 || ev.alone {
		return reference{}
	}
	r := ev.settingsOf(d.file).declared[parts[0]+"."+parts[1]]
	if parts[0] == "var" {
		if set := ev.setting(parts[1]); set.node != nil {
			r = set
		}
	}
	r.node = r.node.Get(parts[2:]...)
	return r
}
