package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/timeline"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
)

const (
	maxRows     = 100_000
	fineColumns = 300 // for JSON and the page: a day in columns of five minutes
)

func (c *console) timeline(o *options) error {
	from := c.start(o, o.parser.Location).Round(time.Second).Truncate(time.Minute)
	until := from.Add(wall.Day)
	if o.until != nil {
		until = o.until(from)
	}
	switch {
	case o.paths == nil:
		return usagef("-f must name a file or a directory, as in: cronexpr timeline -f .")
	case o.json && o.html:
		return usagef("give either --json or --html")
	case !until.After(from) || until.Sub(from) > timeline.MaxSpan:
		return usagef("--until must be after the start, %s, by at most %s", from.Format(time.RFC3339), audit.Duration(timeline.MaxSpan))
	}
	if err := o.takePage(); err != nil {
		return err
	}
	ch, err := c.findChart(o)
	if err != nil {
		return err
	}

	columns := fineColumns
	if !o.json && !o.html {
		columns = c.drawingWidth() - ch.labelWidth(c.drawingWidth()) - 1
	}
	ch.Timeline = timeline.New(ch.schedules, from, until, columns)
	switch {
	case o.json:
		err = c.printJSON(ch.json())
	case o.html:
		err = c.writePage(ch, o.page)
	default:
		c.draw(ch)
	}
	if err == nil && slices.ContainsFunc(ch.unreadable, func(r audit.Result) bool { return r.Verdict == audit.Error }) {
		return errReported
	}
	return err
}

// takePage moves the name of the page from the operands to o.page. Only its ending
// tells it from a file to search, which must never be written over.
func (o *options) takePage() error {
	isPage := func(name string) bool {
		return slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(name)))
	}
	if !o.html || o.page != "" || len(o.operands) == 0 {
		return nil
	}
	last := len(o.operands) - 1
	if isPage(o.operands[last]) {
		o.page, o.operands = o.operands[last], o.operands[:last]
	} else if _, err := os.Lstat(o.operands[last]); err != nil {
		return usagef("there is no file %.64q to search, and the name of a page ends in .html or .htm", o.operands[last])
	}
	return nil
}

// findChart returns a chart of what is under the paths of -f, still without its Timeline.
func (c *console) findChart(o *options) (*chart, error) {
	// A mistyped path ends the command here, before it can replace a good page.
	for _, path := range o.paths {
		if _, err := os.Stat(path); err != nil && path != "-" {
			return nil, err
		}
	}
	results, err := c.search(o, cmp.Or(o.machineZone, o.parser.Location))
	if err != nil {
		return nil, err
	}
	ch := &chart{listed: o.count, environment: o.environment}
	for r := range results {
		switch {
		case r.IsUnreadable():
			printFinding(c.stderr, r.Findings[0])
			ch.unreadable = append(ch.unreadable, r)
		case r.System == "":
		case len(ch.found) == maxRows:
			return nil, fmt.Errorf("a timeline has at most %d schedules", maxRows)
		default:
			ch.found = append(ch.found, &r)
		}
	}
	ch.schedules = timeline.SchedulesOf(ch.found)
	ch.labels, ch.environments = timeline.Labels(ch.schedules), timeline.Environments(ch.schedules)
	if o.environment == "" {
		return ch, nil
	}
	if !slices.Contains(ch.environments, o.environment) {
		return nil, usagef("no schedule has the environment %.64q; found: %s", o.environment, cmp.Or(strings.Join(ch.environments, ", "), "none"))
	}
	rows := timeline.In(o.environment, ch.schedules)
	ch.found, ch.schedules, ch.labels = pick(ch.found, rows), pick(ch.schedules, rows), pick(ch.labels, rows)
	return ch, nil
}

func pick[T any](all []T, indexes []int) (some []T) {
	for _, i := range indexes {
		some = append(some, all[i])
	}
	return some
}
