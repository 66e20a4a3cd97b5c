package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/dialect"
)

// convert keeps standard output to the text alone, for scripts to capture.
func (c *console) convert(o *options) error {
	if o.to == 0 && o.toZone == nil {
		return usagef("--to must name the target: %s", dialects)
	}
	s, err := c.subject(o)
	if err != nil {
		return err
	}
	to := cmp.Or(o.to, s.ReadAs)
	if o.toZone != nil {
		return c.convertZone(s, to, o)
	}
	if !s.zoneGiven {
		s.Expression, s.Zone = s.In(nil), ""
	}
	text, err := s.Format(to)
	if err != nil {
		return err
	}
	if o.json {
		return c.printJSON(struct {
			header
			To        cronexpr.Dialect `json:"to"`
			Converted string           `json:"converted"`
		}{s.header, to, text})
	}

	fmt.Fprintf(c.stderr, "Read as %s: %s\n", s.ReadAs, s.Description)
	switch rules := dialect.Table[to]; {
	case !s.zoneGiven, rules.OnCalendar:
	case rules.ZoneSetting != "":
		fmt.Fprintf(c.stderr, "The zone, %s, is not part of the text: give it as %s.\n", s.Zone, rules.ZoneSetting)
	default:
		fmt.Fprintf(c.stderr, "The zone, %s, is not part of the text, and %s takes none: see --to-zone.\n", s.Zone, rules.SystemName())
	}
	c.printf("%s\n", text)
	return nil
}

// A season is a time in which one list of expressions holds.
type season struct {
	From      time.Time `json:"from"`
	Until     time.Time `json:"until,omitzero"`
	Converted []string  `json:"converted"`
}

// seasons returns the texts for another zone through the coming year.
func (s subject) seasons(to cronexpr.Dialect, loc *time.Location) (seasons []season, err error) {
	for start, from := s.from, s.from; start.Before(s.from.AddDate(1, 0, 0)); {
		list, until, err := s.Rezone(loc, from)
		if err != nil {
			return nil, err
		}
		texts := []string{} // not null in JSON
		for _, e := range list {
			parts, err := e.FormatAll(to)
			if err != nil {
				return nil, fmt.Errorf("in %s it is %s: %w", loc, e.In(nil), err)
			}
			texts = append(texts, parts...)
		}
		if last := len(seasons) - 1; last < 0 || !slices.Equal(seasons[last].Converted, texts) {
			seasons = append(seasons, season{From: start.In(loc).Truncate(time.Second), Converted: texts})
		}
		if seasons[len(seasons)-1].Until = until.In(loc); until.IsZero() {
			break
		}
		start, from = until, until.Add(-time.Nanosecond) // a moved fire is at the change itself
	}
	return seasons, nil
}

func (c *console) convertZone(s subject, to cronexpr.Dialect, o *options) error {
	seasons, err := s.seasons(to, o.toZone)
	if err != nil {
		return err
	}
	if o.json {
		return c.printJSON(struct {
			header
			To      cronexpr.Dialect `json:"to"`
			ToZone  string           `json:"toZone"`
			Seasons []season         `json:"seasons"`
		}{s.header, to, o.toZone.String(), seasons})
	}

	fmt.Fprintf(c.stderr, "Read as %s: %s, in %s\n", s.ReadAs, s.Description, zoneWords(s.Zone))
	for _, season := range seasons {
		if from := season.From.Format(time.DateTime); season.Until.Sub(season.From) == time.Second {
			c.printf("# only at %s %s, for a time that the clock skips\n", from, o.toZone)
		} else if !season.Until.IsZero() {
			c.printf("# from %s until %s %s\n", from, season.Until.Format(time.DateTime), o.toZone)
		} else if len(seasons) > 1 {
			c.printf("# from %s %s on\n", from, o.toZone)
		}
		if len(season.Converted) == 0 {
			c.printf("# no fire\n")
		}
		for _, text := range season.Converted {
			c.printf("%s\n", text)
		}
	}
	return nil
}
