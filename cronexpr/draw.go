package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/timeline"
)

func (c *console) drawingWidth() int { return min(max(c.columns, 40), 400) }

// labelWidth leaves the axis about two thirds of a line.
func (ch *chart) labelWidth(columns int) int {
	widest := len("up to 100 jobs")
	for row := range ch.found {
		widest = max(widest, width(ch.title(row)))
	}
	return min(widest, columns*3/8)
}

// draw shows a chart in a terminal.
func (c *console) draw(ch *chart) {
	c.paragraph(0, ch.heading())
	c.paragraph(0, ch.summary())
	if ch.environment == "" && len(ch.environments) > 0 {
		c.paragraph(0, "Choose an environment with --env: "+strings.Join(ch.environments, ", ")+".")
	}
	starting, _, unknown := ch.sections()
	if len(starting) > 0 {
		c.printf("\n")
		c.drawRows(ch, starting)
	}
	if len(unknown) > 0 {
		c.printf("\nUnknown times:\n")
	}
	for _, row := range unknown {
		c.wrap(2, "  ", ch.title(row), ch.place(row), ch.found[row].Schedule.Text)
		c.paragraph(4, ch.note(row))
	}
	if crowding := ch.crowding(""); len(crowding.PileUps) > 0 {
		c.printf("\n")
		c.drawPileUps(ch, crowding)
	}
}

func (c *console) drawRows(ch *chart, rows []int) {
	labels := min(ch.labelWidth(2*c.drawingWidth()), c.drawingWidth()-len(ch.Starting)-1)
	line := func(label, cells string) {
		label = clip(printable(label), labels)
		c.printf("%s\n", strings.TrimRight(label+strings.Repeat(" ", labels-width(label)+1)+cells, " "))
	}
	axis, empty := "", slices.Repeat([]rune{' '}, len(ch.Starting))
	for _, mark := range ch.Marks(len("28 Feb") + 1) {
		empty[mark.Column] = '·'
		if labels+1+mark.Column+len(mark.Text) <= c.drawingWidth() {
			axis += strings.Repeat(" ", mark.Column-len(axis)) + mark.Text
		}
	}

	line("column: "+audit.Duration(ch.Column), axis)
	for _, row := range rows {
		cells, ink := slices.Clone(empty), '█'
		if ch.Rows[row].Delay > 0 {
			ink = '░'
		}
		for _, column := range ch.Rows[row].Columns {
			cells[column] = ink
		}
		line(ch.title(row), string(cells))
		c.dimmed(func() {
			if width(ch.title(row)) > labels {
				c.paragraph(2, ch.title(row))
			}
			c.wrap(2, "  ", ch.place(row), ch.found[row].Schedule.Text, ch.remark(row), strings.Join(ch.starts(row), ", "))
		})
	}

	levels, most := []rune(" ▁▂▃▄▅▆▇█"), slices.Max(ch.Starting)
	if most > 0 {
		var bars []rune
		for _, jobs := range ch.Starting {
			bars = append(bars, levels[(jobs*(len(levels)-1)+most-1)/most])
		}
		line("up to "+count(most, "job"), string(bars))
	}
	line("", axis)
}

func (c *console) drawPileUps(ch *chart, crowding timeline.Crowding) {
	c.paragraph(0, crowdingHeading(crowding)+".")
	shown := map[int]bool{}
	for _, p := range crowding.PileUps {
		c.printf("\n")
		c.paragraph(0, pileUpHeading(p))
		names := ch.pileUpNames(p)
		for i := range names {
			names[i] = clip(names[i], 60)
		}
		c.wrap(2, ", ", names...)
		c.paragraph(2, spreadHeading(p))
		above := 0
		for _, m := range p.Moves {
			if shown[m.Row] {
				above++
				continue
			}
			shown[m.Row] = true
			c.wrap(4, "  ", ch.title(m.Row), ch.place(m.Row))
			c.wrap(6, "  ", ch.Rows[m.Row].Text, "→", m.Text, fmt.Sprintf("%+dm", m.Minutes))
		}
		if above > 0 {
			c.paragraph(4, count(above, "move")+" listed above")
		}
		if note := ch.byHand(p); note != "" {
			c.paragraph(2, note)
		}
	}
}
