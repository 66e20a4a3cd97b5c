package main

import (
	"fmt"

	"github.com/cronexpr/cronexpr"
)

// zoneSettings says where each system takes its zone.
var zoneSettings = map[cronexpr.Dialect]string{
	cronexpr.Quartz:      "set it on the trigger",
	cronexpr.Spring:      "set zone in @Scheduled",
	cronexpr.Unix:        "Debian cron uses the machine's",
	cronexpr.Kubernetes:  "set spec.timeZone",
	cronexpr.EventBridge: "set the schedule's time zone",
}

// convert keeps standard output to the text alone, for scripts to capture.
func (c *console) convert(o *options) error {
	if o.to == 0 {
		return usagef("--to must name the target: %s", dialects)
	}
	s, err := c.subject(o)
	if err != nil {
		return err
	}
	text, err := s.Format(o.to)
	if err != nil {
		return err
	}
	if !s.zoneGiven {
		s.Zone = ""
	}
	if o.json {
		return c.printJSON(struct {
			header
			To        cronexpr.Dialect `json:"to"`
			Converted string           `json:"converted"`
		}{s.header, o.to, text})
	}

	fmt.Fprintf(c.stderr, "Read as %s: %s\n", s.ReadAs, s.Description)
	if s.zoneGiven {
		fmt.Fprintf(c.stderr, "The zone, %s, is not part of the text: %s.\n", s.Zone, zoneSettings[o.to])
	}
	c.printf("%s\n", text)
	return nil
}
