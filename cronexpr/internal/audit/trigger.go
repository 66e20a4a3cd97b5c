package audit

import (
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner"
)

// Trigger judges t, which was read from e's text and has these expressions in it.
// Each expression gets the findings that it would get alone, but the gap is that of the whole.
func (j *Judge) Trigger(e find.Entry, t runner.Trigger, expressions []find.Entry, from time.Time) Result {
	r, alone := Result{Entry: e}, *j
	alone.MinGap = 0
	for _, part := range expressions {
		judged := alone.Entry(part)
		r.Dialect, r.Findings = judged.Dialect, append(r.Findings, judged.Findings...)
	}
	whole := func(code, reason, hint string) find.Finding {
		return e.Schedule.Locate(cronexpr.Finding{Code: code, Excerpt: syntax.Excerpt(e.Schedule.Text), Reason: reason, Hint: hint})
	}
	if d := dialectOf(e.System); d != 0 {
		r.Findings = append(r.Findings, whole("refused", dialect.Table[d].SystemName()+" does not read this library's triggers", "leave out --dialect, and write weekdays by name"))
	}
	saysNever := slices.ContainsFunc(r.Findings, func(f find.Finding) bool { return f.Code == "never" })
	if t.Next(from).IsZero() && !t.IsOff() && !saysNever {
		never := whole("never", "it has no fire time to come", `check its dates, or write "-" to switch a job off`)
		never.Warning = true
		r.Findings = append(r.Findings, never)
	}
	if j.MinGap > 0 {
		if shortest, _ := t.Gaps(from, time.Time{}); shortest > 0 && shortest < j.MinGap {
			r.Findings = append(r.Findings, e.Schedule.Locate(j.tooClose(e.Schedule.Text, shortest)))
		}
	}
	j.conclude(&r)
	return r
}
