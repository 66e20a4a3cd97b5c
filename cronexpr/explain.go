package main

import (
	"fmt"
	"text/tabwriter"
)

type fieldJSON struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	Meaning string `json:"meaning"`
}

func (c *console) explain(o *options) error {
	s, err := c.subject(o)
	if err != nil {
		return err
	}
	var fields []fieldJSON
	for _, f := range s.DescribeFields() {
		fields = append(fields, fieldJSON{f.Name, f.Text, f.Meaning})
	}
	fires := first(s.After(s.from), o.count)
	if o.json {
		return c.printFiresJSON(struct {
			header
			Fields []fieldJSON `json:"fields"`
		}{s.header, fields}, fires)
	}

	c.printHeader(s.header)
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	for _, f := range fields {
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Name, f.Text, f.Meaning)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	c.printf("\n")
	return c.printFires(s, fires)
}
