package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/runner"
)

// A Job is a schedule and the River job to enqueue at each of its ticks. Every
// replica adds the same one. Name, Trigger and Args are required.
type Job struct {
	// Name identifies the schedule to all replicas that share River's tables.
	Name string

	// Trigger is a cron expression bound to a named zone, a fixed rate
	// anchored by [runner.Trigger.From], or [runner.Off].
	Trigger runner.Trigger

	// Args returns the River job for a tick: a struct that embeds the [Tick].
	// Its InsertOpts method, if any, sets the queue, priority and attempts.
	// Add calls Args once to check it, and each replica once for each tick.
	Args func(Tick) river.JobArgs

	// Window is how late a tick may be enqueued, by a retry or by catching up.
	// It is at least a second, and at most half of River's shortest retention
	// period. The default is 12 hours, or that limit if it is less.
	Window time.Duration
}

// A Tick is one fire time of one Job. Embedded in a River job's arguments, it
// is what makes the job unique, so no other field may have a river:"unique" tag.
//
// Its JSON is a stored format: replicas of all releases give a tick the same key.
type Tick struct {
	Name string    `json:"cron_name" river:"unique"`
	At   time.Time `json:"cron_at"   river:"unique"` // in UTC
}

const (
	defaultWindow = 12 * time.Hour

	// minWindow leaves time for an insert that is not late at all.
	minWindow = time.Second
)

func (j *Job) validate() error {
	switch {
	case j.Name == "":
		return errors.New("no Name")
	case !utf8.ValidString(j.Name) || strings.ContainsRune(j.Name, 0):
		return errors.New("PostgreSQL cannot store a Name that has a NUL or is not UTF-8")
	case j.Args == nil:
		return errors.New("no Args function")
	}
	return nil
}

// window returns j's Window or its default. A tick is unique only until River
// deletes its job; the other half of the retention is for clocks that differ.
func (j *Job) window(retention time.Duration) (time.Duration, error) {
	limit := retention / 2
	window := cmp.Or(j.Window, max(min(defaultWindow, limit), minWindow))
	switch {
	case window < minWindow:
		return 0, fmt.Errorf("a Window of %v leaves no time to insert a job: the least is %v", window, minWindow)
	case window > limit:
		return 0, fmt.Errorf("a Window of %v could enqueue a tick twice, as River deletes a finished job after %v: "+
			"keep completed, cancelled and discarded jobs for at least twice the Window", window, retention)
	}
	return window, nil
}

// shortestRetention expects a Config that has its defaults.
func shortestRetention(c *river.Config) time.Duration {
	shortest := time.Duration(math.MaxInt64)
	for _, d := range []time.Duration{c.CompletedJobRetentionPeriod, c.CancelledJobRetentionPeriod, c.DiscardedJobRetentionPeriod} {
		if d != -1 { // River's word for ever
			shortest = min(shortest, d)
		}
	}
	return shortest
}
