package recipes

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/cronexpr/cronexpr/runner"
)

func traced(tracer trace.Tracer) runner.Config {
	return runner.Config{Wrap: func(ctx context.Context, run func(context.Context) error) error {
		scheduled := attribute.String("job.scheduled", runner.ScheduledAt(ctx).UTC().Format(time.RFC3339))
		ctx, span := tracer.Start(ctx, runner.JobName(ctx), trace.WithNewRoot(), trace.WithAttributes(scheduled))
		defer span.End()
		err := run(ctx)
		if err != nil {
			span.RecordError(err)
			span.SetStatus(codes.Error, err.Error())
		}
		return err
	}}
}

func TestEachRunIsATrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder := tracetest.NewSpanRecorder()
		tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("jobs")
		query := func(ctx context.Context) error {
			_, span := tracer.Start(ctx, "query")
			defer span.End()
			time.Sleep(time.Second)
			return nil
		}
		config := traced(tracer)
		config.BaseContext, _ = tracer.Start(t.Context(), "start-up")
		runFor(t, time.Minute, config, runner.Job{Trigger: runner.FixedRate(time.Minute), Run: inTurn(query, explode)})

		spans := recorder.Ended()
		if len(spans) != 3 {
			t.Fatalf("%d spans, want 3", len(spans))
		}
		child, first, second := spans[0], spans[1], spans[2]
		if child.Parent().SpanID() != first.SpanContext().SpanID() || first.Parent().IsValid() {
			t.Error("the run's span is not the root above the job's own")
		}
		if took := first.EndTime().Sub(first.StartTime()); first.Name() != "report" || took != time.Second || first.Status().Code != codes.Unset {
			t.Errorf("the first run is %q, took %v and has the status %v", first.Name(), took, first.Status())
		}
		if status := second.Status(); status.Code != codes.Error || !strings.Contains(status.Description, "panic: boom") {
			t.Errorf("the status of a panic is %v", status)
		}
		if !slices.Contains(second.Attributes(), attribute.String("job.scheduled", "2000-01-01T00:01:00Z")) {
			t.Errorf("the attributes are %v", second.Attributes())
		}
	})
}
