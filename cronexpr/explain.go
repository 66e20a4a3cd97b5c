package main

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
)

type fieldJSON struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	Meaning string `json:"meaning"`
	Hashed  bool   `json:"hashed,omitempty"`
}

func (c *console) explain(o *options) error {
	s, err := c.subject(o)
	if err != nil {
		return err
	}
	c.noteIfFloating(s)
	var fields []fieldJSON
	if list := s.Expressions(); len(list) == 1 && len(s.Trigger.Parts()) == 1 {
		for _, f := range list[0].DescribeFields() {
			fields = append(fields, fieldJSON{f.Name, f.Text, f.Meaning, f.Hashed})
		}
	}
	t := s.Anchored()
	fires, perYear := first(t.After(s.From), o.count), t.Count(s.From, s.From.AddDate(1, 0, 0))
	shortest, longest := t.Gaps(s.From, time.Time{})
	if o.json {
		return c.printFiresJSON(struct {
			header
			Fields   []fieldJSON `json:"fields,omitempty"`
			PerYear  int64       `json:"firesInYear"`
			Shortest float64     `json:"shortestGapSeconds,omitempty"`
			Longest  float64     `json:"longestGapSeconds,omitempty"`
		}{s.header, fields, perYear, shortest.Seconds(), longest.Seconds()}, fires)
	}

	c.printHeader(s.header)
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	for _, f := range fields {
		if f.Hashed {
			f.Meaning += " (hashed from the key)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Name, f.Text, f.Meaning)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if fields != nil {
		c.printf("\n")
	}
	c.printf("In the coming year: %s\n", count(int(perYear), "fire"))
	if shortest < longest {
		c.printf("Between fires: from %s to %s\n", audit.Duration(shortest), audit.Duration(longest))
	} else if longest > 0 {
		c.printf("Between fires: always %s\n", audit.Duration(longest))
	}
	c.printf("\n")
	return c.printFires(s, fires)
}
