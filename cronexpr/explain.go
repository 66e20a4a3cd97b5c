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
	var fields []fieldJSON
	for _, f := range s.DescribeFields() {
		fields = append(fields, fieldJSON{f.Name, f.Text, f.Meaning, f.Hashed})
	}
	fires, perYear := first(s.After(s.from), o.count), s.Count(s.from, s.from.AddDate(1, 0, 0))
	shortest, longest := s.Gaps(s.from, time.Time{})
	if o.json {
		return c.printFiresJSON(struct {
			header
			Fields   []fieldJSON `json:"fields"`
			PerYear  int64       `json:"firesInYear"`
			Shortest int64       `json:"shortestGapSeconds,omitempty"`
			Longest  int64       `json:"longestGapSeconds,omitempty"`
		}{s.header, fields, perYear, int64(shortest / time.Second), int64(longest / time.Second)}, fires)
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
	c.printf("\nIn the coming year: %s\n", count(int(perYear), "fire"))
	if shortest < longest {
		c.printf("Between fires: from %s to %s\n", audit.Duration(shortest), audit.Duration(longest))
	} else if longest > 0 {
		c.printf("Between fires: always %s\n", audit.Duration(longest))
	}
	c.printf("\n")
	return c.printFires(s, fires)
}
