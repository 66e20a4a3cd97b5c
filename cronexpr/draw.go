package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const totalsLabel = "starting"

func (c *console) drawingWidth() int { return min(max(c.columns, 40), 400) }

// labelWidth leaves the axis about two thirds of a line.
func (ch chart) labelWidth(columns int) int {
	widest := len(totalsLabel)
	for _, r := range ch.schedules {
		widest = max(widest, width(r.label()))
	}
	return min(widest, columns*3/8)
}

// draw shows a chart in a terminal, where a slot is one column.
func (c *console) draw(ch chart) {
	columns := c.drawingWidth()
	labels := min(ch.labelWidth(2*columns), columns-len(ch.Starting)-1)
	line := func(label, text string) {
		label = clip(printable(label), labels)
		c.printf("%s\n", strings.TrimRight(label+strings.Repeat(" ", labels-width(label)+1)+clip(text, columns-labels-1), " "))
	}
	span, summary := ch.heading()
	c.wrap(0, strings.Fields(span))
	c.wrap(0, strings.Fields(summary))
	if len(ch.Rows) == 0 {
		return
	}

	axis, grid := "", slices.Repeat([]rune{' '}, len(ch.Starting))
	for _, t := range ch.ticks(len("28 Feb") + 1) {
		if grid[t.Slot] = '·'; labels+1+t.Slot+len(t.Text) <= columns {
			axis += strings.Repeat(" ", t.Slot-len(axis)) + t.Text
		}
	}
	c.printf("\n")
	line("", axis)
	for _, i := range ch.order {
		marks := slices.Clone(grid)
		for _, slot := range ch.Rows[i].Slots {
			marks[slot] = '█'
		}
		if note := ch.note(i); note != "" {
			marks = []rune("(" + note + ")")
		}
		line(ch.schedules[i].label(), string(marks))
	}
	line("", axis)
	// A slot has one column, so its number is written downwards.
	digits := len(strconv.Itoa(slices.Max(ch.Starting)))
	for place, label := 0, totalsLabel; place < digits; place, label = place+1, "" {
		numbers := []byte(strings.Repeat(" ", len(ch.Starting)))
		for slot, n := range ch.Starting {
			if n > 0 {
				numbers[slot] = fmt.Sprintf("%*d", digits, n)[place]
			}
		}
		line(label, string(numbers))
	}

	if ch.PileUps != nil {
		c.printf("\nMost in one minute:\n")
	}
	for _, p := range ch.PileUps {
		const named = 12
		items := ch.labels(p.Rows[:min(len(p.Rows), named)])
		for i := range items {
			if items[i] = printable(clip(items[i], 34)); i < len(p.Rows)-1 {
				items[i] += ","
			}
		}
		if len(p.Rows) > named {
			items = append(items, fmt.Sprintf("and %d more", len(p.Rows)-named))
		}
		c.wrap(2, strings.Fields(ch.pileUpHeading(p)))
		c.wrap(4, items)
	}
}

// wrap fills lines with items.
func (c *console) wrap(indent int, items []string) {
	for len(items) > 0 {
		line := strings.Repeat(" ", indent) + items[0]
		for items = items[1:]; len(items) > 0 && width(line)+1+width(items[0]) <= c.drawingWidth(); items = items[1:] {
			line += " " + items[0]
		}
		c.printf("%s\n", line)
	}
}
