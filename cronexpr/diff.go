package main

import (
	"cmp"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/diff"
)

type difference struct {
	Time string `json:"time"`
	Only string `json:"only"` // a or b
	at   time.Time
}

// diff exits 1 if the two differ, as diff(1) does.
func (c *console) diff(o *options) error {
	if len(o.operands) != 2 {
		return usagef("give two expressions, each in quotes, not %d", len(o.operands))
	}
	a, errA := c.read(o, o.operands[0], o.parser.Dialect)
	b, errB := c.read(o, o.operands[1], cmp.Or(o.dialectB, o.parser.Dialect))
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}

	equal, differences := a.Equal(b.Expression), []difference{}
	if !equal {
		for t, inA := range diff.Fires(a.Expression, b.Expression, a.from) {
			d := difference{at: t.In(a.Location()), Only: "b"}
			if d.Time = string(appendRFC3339(nil, d.at)); inA {
				d.Only = "a"
			}
			if differences = append(differences, d); len(differences) == o.count {
				break
			}
		}
	}

	if o.json {
		c.printf("%s\n", marshal(struct {
			A           header       `json:"a"`
			B           header       `json:"b"`
			Same        bool         `json:"same"`
			Differences []difference `json:"differences"`
		}{a.header, b.header, len(differences) == 0, differences}, ""))
	} else {
		c.printf("a: %s (%s dialect, %s)\n", a.Description, a.ReadAs, zoneWords(a.Zone))
		c.printf("b: %s (%s dialect, %s)\n\n", b.Description, b.ReadAs, zoneWords(b.Zone))
		switch {
		case equal:
			c.printf("They are the same.\n")
		case len(differences) == 0:
			c.printf("They are the same from %s on.\n", appendTime(nil, a.from))
		}
		for _, d := range differences {
			c.printf("only %s  %-9s %s\n", d.Only, d.at.Weekday(), appendTime(nil, d.at))
		}
	}
	if len(differences) > 0 {
		return errReported
	}
	return nil
}
