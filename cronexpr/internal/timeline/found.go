package timeline

import (
	"cmp"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/dialect"
)

// SchedulesOf returns when the schedules that were found in files start their jobs.
func SchedulesOf(found []*audit.Result) []Schedule {
	type place struct {
		file         string
		line, column int
	}
	placeOf := func(r *audit.Result) place { return place{r.Schedule.File, r.Schedule.Line, r.Schedule.Column()} }
	firstJob, isShared := map[place]string{}, map[place]bool{}
	for _, r := range found {
		switch job, seen := firstJob[placeOf(r)]; {
		case !r.Runs():
		case !seen:
			firstJob[placeOf(r)] = r.Job
		case job == "" || job != r.Job:
			isShared[placeOf(r)] = true
		}
	}
	schedules := make([]Schedule, len(found))
	for i, r := range found {
		schedules[i] = scheduleOf(r)
		schedules[i].IsShared = isShared[placeOf(r)]
	}
	return schedules
}

func scheduleOf(r *audit.Result) Schedule {
	s := Schedule{
		System: r.Dialect, Text: r.Schedule.Text, KeepsForm: r.System == find.Unknown || r.Expression.IsZero(),
		DaysLater: r.DaysLater, Delay: r.RandomDelay, Job: r.Job, Environment: r.Environment,
	}
	if r.Runs() {
		s.Expression = expressionOf(r)
	}
	return s
}

// expressionOf also gives an expression for the one instant of EventBridge's at(...).
func expressionOf(r *audit.Result) cronexpr.Expression {
	at, _ := dialect.ReadAt(r.Schedule.Text)
	if at.IsZero() || r.System != find.EventBridge || r.Location == nil || r.Verdict == audit.Error {
		return r.Expression
	}
	e, _ := cronexpr.Parser{Location: r.Location}.Parse(at.Format("5 4 15 2 1 ? 2006")) // zero for a year out of range
	return e
}

// WhyNotDrawn says why the times of a schedule are not known, or "" if they are.
// One that is switched off is known to have none.
func WhyNotDrawn(r *audit.Result) string {
	if r.Disabled || r.Runs() && !expressionOf(r).IsZero() {
		return ""
	}
	for _, f := range r.Findings {
		switch {
		case f.Warning:
		case f.Field != "":
			return "error: " + f.Field + ": " + f.Reason
		default:
			return "error: " + f.Reason
		}
	}
	switch {
	case r.BlockedBy != "":
		return "error: its system ignores it, for a fault elsewhere in its file [" + r.BlockedBy + "]"
	case r.Schedule.Unresolved:
		return "unresolved: its value is not in these files"
	case r.Interval > 0:
		return "every " + audit.Duration(r.Interval) + ", at no fixed time"
	case r.Location == nil:
		return "its zone is unresolved: " + cmp.Or(r.Zone.Text, "it is not in these files")
	case len(r.Findings) > 0:
		return "warning: " + r.Findings[0].Reason
	case r.System == find.Unknown && !r.NoExpression:
		return "its system is not known, and the times depend on that"
	}
	return "has no fixed times"
}
