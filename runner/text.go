package runner

import (
	"fmt"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// ParseTrigger reads a trigger as it is written in a configuration file:
//
//	0 0 9 * * MON-FRI            any cron expression
//	@every 1h30m                 a fixed rate; also 2w, 5000 (ms) or rate(5 minutes)
//	@delay 5s                    a fixed delay; also PT5S
//	@once 2027-01-04T09:00:00Z   one instant
//	0 9 * * 1-5; 0 12 * * 6      a Union
//	-                            switched off
//
// It also reads the lines DTSTART, RRULE, EXDATE and RDATE of RFC 5545, with line
// ends or spaces between them:
//
//	DTSTART;TZID=Europe/Berlin:20270105T090000 RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=10
//
// The text may begin with a CRON_TZ= prefix, and end with days off and bounds:
//
//	0 9 25 * * except SAT,SUN,12-24..12-26 move earlier
//	0 9 * * MON-FRI except 01-01,05-MONL,2027-03-26 nth 3 until 2027-12-31
//
// See [Trigger.Except], [Trigger.Nth], [Trigger.From] and [Trigger.Until]. A bound
// is a date, or a time in RFC 3339 that needs no offset if there is a zone. All
// these hold for the whole of a union; a part that has its own goes in parentheses.
//
// Whole days, weeks or months with a "from" keep its time of day, as [EveryDays]
// does:
//
//	CRON_TZ=Europe/Berlin @every 2w from 2027-01-04T09:00
//
// Any error is a [*cronexpr.SyntaxError].
func ParseTrigger(text string) (Trigger, error) { return ParseTriggerWith(cronexpr.Parser{}, text) }

// ParseTriggerWith is like [ParseTrigger], with the dialect, zone and hash key of p.
// Under [cronexpr.Robfig], "@every 24h" waits one period first and keeps to whole
// seconds, as it does in robfig/cron.
func ParseTriggerWith(p cronexpr.Parser, text string) (Trigger, error) {
	kind, err := schedule.Parse(p, text)
	return Trigger{kind}, err
}

// UnmarshalText sets t to the result of [ParseTrigger].
func (t *Trigger) UnmarshalText(text []byte) error {
	parsed, err := ParseTrigger(string(text))
	if err == nil {
		*t = parsed
	}
	return err
}

// String returns the text form of t, or a description if its Schedule has none.
func (t Trigger) String() string { return t.get().String() }

// MarshalText returns text that [ParseTrigger] reads back as t, in every later
// release too. It fails if t is not valid, has a Schedule that is not a cron
// expression, or has a zone that cannot be loaded again by name.
func (t Trigger) MarshalText() ([]byte, error) {
	text, err := schedule.Marshal(t.get())
	if err != nil {
		return nil, fmt.Errorf("runner: %w", err)
	}
	return []byte(text), nil
}

// Describe says in English when t fires. The wording may change between releases.
func (t Trigger) Describe() string { return schedule.Describe(t.get()) }
