package recipes

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/cronexpr/cronexpr/runner"
)

func measured(registry prometheus.Registerer) runner.Config {
	metrics := promauto.With(registry)
	events := metrics.NewCounterVec(prometheus.CounterOpts{Name: "cron_events_total", Help: "Runs, by outcome."}, []string{"name", "outcome"})
	seconds := metrics.NewSummaryVec(prometheus.SummaryOpts{Name: "cron_run_seconds", Help: "Time in runs."}, []string{"name"})
	return runner.Config{
		Wrap: func(ctx context.Context, run func(context.Context) error) error {
			defer prometheus.NewTimer(seconds.WithLabelValues(runner.JobName(ctx))).ObserveDuration()
			return run(ctx)
		},
		// Wrap never sees a run that was skipped or missed.
		OnEvent: func(ev runner.Event) { events.WithLabelValues(ev.Job, ev.Outcome.String()).Inc() },
	}
}

func TestEveryOutcomeIsCounted(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	synctest.Test(t, func(t *testing.T) {
		slow := func(context.Context) error { time.Sleep(150 * time.Second); return nil }
		runFor(t, 4*time.Minute, measured(registry), runner.Job{Trigger: runner.FixedRate(time.Minute), Run: inTurn(slow, explode, succeed)})
	})
	if err := testutil.GatherAndCompare(registry, strings.NewReader(`# HELP cron_events_total Runs, by outcome.
# TYPE cron_events_total counter
cron_events_total{name="report",outcome="failed"} 1
cron_events_total{name="report",outcome="ran"} 2
cron_events_total{name="report",outcome="skipped"} 2
# HELP cron_run_seconds Time in runs.
# TYPE cron_run_seconds summary
cron_run_seconds_sum{name="report"} 150
cron_run_seconds_count{name="report"} 3
`)); err != nil {
		t.Error(err)
	}
}
