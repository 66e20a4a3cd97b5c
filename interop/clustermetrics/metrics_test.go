package clustermetrics

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
	"github.com/cronexpr/cronexpr/runner"
)

func measured(metrics promauto.Factory) cluster.Config {
	total := metrics.NewCounterVec(prometheus.CounterOpts{Name: "cron_fire_times_total"}, []string{"outcome"})
	lateness := metrics.NewHistogram(prometheus.HistogramOpts{Name: "cron_lateness_seconds", Buckets: []float64{1, 10, 60}})
	return cluster.Config{OnEvent: func(ev cluster.Event) {
		total.WithLabelValues(ev.Outcome.String()).Add(float64(max(ev.Count, 1)))
		if ev.Outcome == cluster.Enqueued {
			lateness.Observe(ev.Lateness.Seconds())
		}
	}}
}

// watch shows trouble that makes no event, such as when no replica is running.
func watch(metrics promauto.Factory, s *cluster.Scheduler) {
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "cron_schedules_in_trouble"}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		page, err := s.List(ctx, "", "", 100, cluster.Failing, cluster.Late, cluster.Skipping)
		if err != nil {
			return math.Inf(1)
		}
		return float64(len(page))
	})
}

type report struct{ cluster.Tick }

func (report) Kind() string { return "report" }

func TestEveryFireTimeIsCounted(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	start := time.Date(2027, 1, 4, 0, 10, 0, 0, time.UTC)
	pool, setClock := pgtest.WithClock(t, start)
	registry := prometheus.NewRegistry()
	s, err := cluster.New(pool, measured(promauto.With(registry)))
	must(err)
	watch(promauto.With(registry), s)
	want := func(text string, names ...string) {
		t.Helper()
		pgtest.Wait(t, text, func() bool { return testutil.GatherAndCompare(registry, strings.NewReader(text), names...) == nil })
	}
	const trouble = "# HELP cron_schedules_in_trouble \n# TYPE cron_schedules_in_trouble gauge\ncron_schedules_in_trouble "
	const total = "# HELP cron_fire_times_total \n# TYPE cron_fire_times_total counter\n"

	hourly := runner.Cron(cronexpr.MustParse("CRON_TZ=UTC @hourly"))
	must(s.Put(t.Context(), cluster.Schedule{Name: "a", Trigger: hourly, Args: report{}, SkipIfUnfinished: true}))
	setClock(start.Add(3*time.Hour + 50*time.Minute + 2*time.Second))
	want(trouble+"1\n", "cron_schedules_in_trouble")

	done := make(chan error)
	go func() { done <- s.Run(t.Context()) }()
	t.Cleanup(func() { must(<-done) })
	want(trouble+"0\n", "cron_schedules_in_trouble")
	setClock(start.Add(4*time.Hour + 50*time.Minute))
	want(trouble + "1\n" + total + `cron_fire_times_total{outcome="enqueued"} 1
cron_fire_times_total{outcome="missed"} 3
cron_fire_times_total{outcome="skipped"} 1
# HELP cron_lateness_seconds 
# TYPE cron_lateness_seconds histogram
cron_lateness_seconds_bucket{le="1"} 0
cron_lateness_seconds_bucket{le="10"} 1
cron_lateness_seconds_bucket{le="60"} 1
cron_lateness_seconds_bucket{le="+Inf"} 1
cron_lateness_seconds_sum 2
cron_lateness_seconds_count 1
`)
}
