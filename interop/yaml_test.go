package interop

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/cronexpr/cronexpr"
)

// This is here to keep a YAML library out of the root module.
func TestExpressionInYAML(t *testing.T) {
	var config struct{ Poll, Report cronexpr.Expression }
	const text = "poll: '*/5 * * * *'\nreport: CRON_TZ=Europe/Paris 0 15 10 ? * FRI#3\n"
	must(t, yaml.Unmarshal([]byte(text), &config))
	got, err := yaml.Marshal(config)
	must(t, err)
	if string(got) != text {
		t.Errorf("got %q, want %q", got, text)
	}
	if err := yaml.Unmarshal([]byte("poll: 0 24 * * *"), &config); err == nil || !strings.Contains(err.Error(), "midnight is 0") {
		t.Errorf("hour 24 gave %v", err)
	}
}
