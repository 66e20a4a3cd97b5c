package timeline

import (
	"cmp"
	"fmt"

	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
)

// ScheduleOf returns when a schedule that was found in a file starts its job.
func ScheduleOf(r *audit.Result) Schedule {
	s := Schedule{
		Text: r.Schedule.Text, AnySystem: r.System == find.Unknown,
		DaysLater: r.DaysLater, Delay: r.RandomDelay, Job: r.Job, Environment: r.Environment,
	}
	if r.Runs() {
		s.Expression = r.Expression
	}
	return s
}

// WhyNotDrawn says why the times of a schedule are not known, or "" if they are.
// One that is switched off is known to have none.
func WhyNotDrawn(r *audit.Result) string {
	if r.Disabled || r.Runs() && !r.Expression.IsZero() {
		return ""
	}
	for _, f := range r.Findings {
		if !f.Warning && f.Field != "" {
			return "error: " + f.Field + ": " + f.Reason
		} else if !f.Warning {
			return "error: " + f.Reason
		}
	}
	switch {
	case r.BlockedBy != "":
		return "error: its system ignores it, for a fault elsewhere in its file"
	case r.Verdict == audit.Error: // a zone that several schedules share is reported with the first
		return fmt.Sprintf("error: zone: no time zone has the name %.64q", r.Zone.Text)
	case r.Schedule.Unresolved:
		return "unresolved: its value is not in these files"
	case r.Interval > 0:
		return "every " + audit.Duration(r.Interval) + ", at no fixed time"
	case r.Location == nil:
		return "its zone is unresolved: " + cmp.Or(r.Zone.Text, "it is not in these files")
	case len(r.Findings) > 0:
		return r.Findings[0].Reason
	}
	return "has no known times"
}
