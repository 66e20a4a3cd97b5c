package main

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// runFor runs the service on its own config in a bubble, from start for d.
func runFor(t *testing.T, start time.Time, d time.Duration) string {
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(start))
		ctx, cancel := context.WithTimeout(t.Context(), d)
		defer cancel()
		if err := run(ctx, "config.json", &out); err != nil {
			t.Error(err)
		}
	})
	return out.String()
}

func TestFirstSeconds(t *testing.T) {
	want := `Fri 07:59:58.000Z refreshing rates
Fri 07:59:59.000Z draining the outbox
Fri 08:00:00.000Z sending the report
Fri 08:00:01.500Z draining the outbox
Fri 08:00:03.000Z refreshing rates
`
	got := runFor(t, time.Date(2027, 1, 8, 7, 59, 58, 0, time.UTC), 5500*time.Millisecond)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoReportOnHolidayOrSunday(t *testing.T) {
	for _, day := range []int{1, 3} {
		got := runFor(t, time.Date(2027, 1, day, 7, 59, 58, 0, time.UTC), time.Minute)
		if strings.Contains(got, "report") || !strings.Contains(got, "rates") {
			t.Errorf("on %d January:\n%s", day, got)
		}
	}
}

func TestBadConfig(t *testing.T) {
	methods := map[string]method{"a": func(context.Context) error { return nil }}
	for config, want := range map[string]string{
		`{"jobs": {"b": {"trigger": "-"}}}`:         `no method "b"`,
		`{"jobs": {"a": {"cron": "-"}}}`:            `unknown field "cron"`,
		`{"jobs": {"a": {"trigger": "@every 30"}}}`: "needs a unit",
		`{"jobs": {}}`:                 "a: cronexpr: at byte 0: no expression or period",
		`{"zone": "Berlin"}`:           "Berlin",
		`{"holidays": ["24.12.2027"]}`: "holiday",
	} {
		if _, err := schedule([]byte(config), methods); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want one with %q", config, err, want)
		}
	}
}
