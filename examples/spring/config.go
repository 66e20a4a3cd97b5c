package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

type method = func(context.Context) error

type config struct {
	Zone     string   // the default is UTC
	Holidays []string // as 2027-12-24
	Jobs     map[string]struct {
		// A runner.Trigger field would read itself, but by detection, which
		// refuses "? * 1-5" because Quartz reads it otherwise.
		Trigger        string
		InitialDelayMs int32
		SkipHolidays   bool
	}
}

// schedule returns a Runner with a job for each method, timed by a JSON config.
func schedule(data []byte, methods map[string]method) (*runner.Runner, error) {
	var c config
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		return nil, err
	}
	zone, err := cronexpr.LoadZone(cmp.Or(c.Zone, "UTC"))
	if err != nil {
		return nil, err
	}
	for _, day := range c.Holidays {
		if _, err := time.Parse(time.DateOnly, day); err != nil {
			return nil, fmt.Errorf("holiday: %w", err)
		}
	}
	for name := range c.Jobs {
		if methods[name] == nil {
			return nil, fmt.Errorf("there is no method %q", name)
		}
	}

	r := runner.New(runner.Config{Location: zone})
	for name, run := range methods {
		settings := c.Jobs[name]
		trigger, err := runner.ParseTriggerWith(cronexpr.Parser{Dialect: cronexpr.Spring, HashKey: name}, settings.Trigger)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		job := runner.Job{
			Name:         name,
			Trigger:      trigger,
			InitialDelay: time.Duration(settings.InitialDelayMs) * time.Millisecond,
			Run:          run,
		}
		if settings.SkipHolidays {
			job.Exclude = func(t time.Time) bool { return slices.Contains(c.Holidays, t.Format(time.DateOnly)) }
		}
		if err := r.Add(job); err != nil {
			return nil, err
		}
	}
	return r, nil
}
