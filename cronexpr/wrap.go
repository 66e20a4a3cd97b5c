package main

import "strings"

// paragraph fills lines with the words of a text.
func (c *console) paragraph(indent int, text string) { c.wrap(indent, " ", strings.Fields(text)...) }

// wrap fills lines with items. It breaks an item only if no line is wide enough for it.
func (c *console) wrap(indent int, separator string, items ...string) {
	room, line := c.drawingWidth()-indent-width(strings.TrimSpace(separator)), ""
	flush := func(text string) { c.printf("%s\n", printable(strings.Repeat(" ", indent)+text)) }
	for _, item := range items {
		item = printable(item)
		switch {
		case item == "":
			continue
		case line == "":
			line = item
		case width(line)+width(separator)+width(item) <= room:
			line += separator + item
		default:
			flush(line + strings.TrimSpace(separator))
			line = item
		}
		for {
			head, rest := breakAt(line, room)
			if rest == "" {
				break
			}
			flush(head)
			line = rest
		}
	}
	flush(line)
}

// breakAt splits text that is wider than so many columns, at a space if it can.
func breakAt(text string, columns int) (head, rest string) {
	used := 0
	for i, r := range text {
		used += runeWidth(r)
		if used <= columns {
			continue
		}
		if space := strings.LastIndexByte(text[:i+1], ' '); space > 0 {
			return text[:space], text[space+1:]
		}
		return text[:i], text[i:]
	}
	return text, ""
}

// dimmed makes what write prints fainter, on a terminal that shows colour.
func (c *console) dimmed(write func()) {
	if c.colour {
		c.printf("\x1b[2m")
		defer c.printf("\x1b[0m")
	}
	write()
}
