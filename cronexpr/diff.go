package main

import (
	"cmp"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/diff"
)

type diffJSON struct {
	A             header           `json:"a"`
	B             header           `json:"b"`
	Same          bool             `json:"same"`
	Differences   []differenceJSON `json:"differences"`
	ComparedUntil time.Time        `json:"comparedUntil,omitzero"`
}

type differenceJSON struct {
	Time string `json:"time"`
	Only string `json:"only"`
}

func side(d diff.Difference) string {
	if d.InA {
		return "a"
	}
	return "b"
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
	b.From = a.From // a --from with no offset is in a's zone
	var result diff.Result
	equal := a.Trigger.Equal(b.Trigger)
	if !equal {
		c.noteIfFloating(a)
		c.noteIfFloating(b)
		result = diff.Compare(a.Anchored(), b.Anchored(), a.From, o.count)
	}
	loc := a.From.Location()

	if o.json {
		j := diffJSON{a.header, b.header, result.Differences == nil, []differenceJSON{}, result.ComparedUntil.In(loc)}
		for _, d := range result.Differences {
			j.Differences = append(j.Differences, differenceJSON{string(appendRFC3339(nil, d.At.In(loc))), side(d)})
		}
		c.printf("%s\n", marshal(j, ""))
	} else {
		c.printf("a: %s (%s)\nb: %s (%s)\n\n", a.header.Description, a.header.reading(), b.header.Description, b.header.reading())
		for _, d := range result.Differences {
			c.printf("only %s  %-9s %s\n", side(d), d.At.In(loc).Weekday(), appendTime(nil, d.At.In(loc)))
		}
		switch {
		case equal:
			c.printf("They are the same.\n")
		case !result.ComparedUntil.IsZero() && result.Differences == nil:
			c.printf("They are the same until %s. After that they were only counted, for two centuries.\n", appendTime(nil, result.ComparedUntil.In(loc)))
		case !result.ComparedUntil.IsZero():
			c.printf("After %s they were only counted, which can miss a difference.\n", appendTime(nil, result.ComparedUntil.In(loc)))
		case result.Differences == nil:
			c.printf("They are the same from %s on.\n", appendTime(nil, a.From))
		}
	}
	if result.Differences != nil {
		return errReported
	}
	return nil
}
