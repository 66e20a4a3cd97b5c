package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
)

func newJudge() *Judge {
	return &Judge{Machine: time.FixedZone("machine", 3600), Start: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC).In}
}

func value(text string) find.Value { return find.Value{Place: find.Place{Source: text}, Text: text} }

// outcome gives the verdict, the codes, the zone and whether the times are known.
func outcome(r Result) string {
	words := []string{string(r.Verdict)}
	for _, p := range r.Findings {
		words = append(words, p.Code)
	}
	if r.Location != nil {
		words = append(words, r.Location.String())
	}
	if !r.Expression.IsZero() {
		words = append(words, r.Expression.Next(time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)).UTC().Format("15:04"))
	}
	return strings.Join(words, " ")
}

func TestZones(t *testing.T) {
	for _, c := range []struct{ system, text, zone, want string }{
		{find.Kubernetes, "0 9 * * *", "", "ok UTC 09:00"},
		{find.Kubernetes, "0 9 * * *", "Asia/Dubai", "ok Asia/Dubai 05:00"},
		{find.Kubernetes, "0 9 * * *", "asia/dubai", "error refused"},
		{find.Kubernetes, "0 9 * * *", "Local", "error refused"},
		{find.Kubernetes, "0 9 * * *", "GMT+8", "error refused"},
		{find.Kubernetes, "0 9 * * *", "$ZONE", "ok"},
		{find.Kubernetes, "30 2 * * *", "Europe/Paris", "warning skipped-time repeated-time Europe/Paris 01:30"},
		{find.Unix, "0 9 * * *", "", "ok machine 08:00"},
		{find.Unix, "0 9 * * *", "Mars", "error misread"},
		{find.Spring, "0 0 9 * * *", "GMT+8", "ok GMT+8 01:00"},
		{find.Spring, "0 0 9 * * *", "GMT-03:30", "ok GMT-03:30 12:30"},
		{find.Spring, "0 0 9 * * *", "IST", "ok Asia/Kolkata 03:30"},
		{find.Spring, "0 0 9 * * *", "GMT+25", "error misread"},
		{find.Spring, "0 0 9 * * *", "UTC+8", "error refused"},
		{find.Spring, "-", "", "ok machine"},
		{find.Systemd, "09:00 Asia/Dubai", "", "ok Asia/Dubai 05:00"},
	} {
		e := find.Entry{System: c.system, Schedule: value(c.text), Zone: value(c.zone), Host: map[string]find.Host{find.Kubernetes: find.Cluster}[c.system]}
		e.Zone.Unresolved = strings.HasPrefix(c.zone, "$")
		if got := outcome(newJudge().Entry(e)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestMinGap(t *testing.T) {
	j := newJudge()
	j.MinGap = 5 * time.Minute
	for _, c := range []struct {
		system, text, zone string
		want               bool
	}{
		{find.Kubernetes, "*/5 * * * *", "", false},
		{find.Kubernetes, "0,56 * * * *", "", true},
		{find.Kubernetes, "58 1,2 * * *", "", false},
		{find.Kubernetes, "58 1,2 * * *", "America/New_York", true},
		{find.Kubernetes, "58 1,2 * * *", "America/Phoenix", false},
		{find.Kubernetes, "1,58 0,23 * * *", "", true},
		{find.Kubernetes, "@every 299s", "", true},
		{find.Kubernetes, "0 0 31 2 *", "", false},
		{find.EventBridge, "rate(4 minutes)", "", true},
		{find.EventBridge, "rate(5 minutes)", "", false},
		{"auto", "H/2 * * * *", "", true},
	} {
		got := outcome(j.Entry(find.Entry{System: c.system, Schedule: value(c.text), Zone: value(c.zone)}))
		if strings.Contains(got, "min-gap") != c.want || c.want && !strings.HasPrefix(got, "error") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestMinGapInARepeatedHour(t *testing.T) {
	j := newJudge()
	j.MinGap = 2 * time.Hour
	for text, want := range map[string]bool{"0 1 * * *": false, "*/60 1 * * *": true, "0 0,23 * * *": true, "0 0,23 * * 1": false, "0 0,22 * * *": false} {
		got := outcome(j.Entry(find.Entry{System: find.Kubernetes, Schedule: value(text), Zone: value("America/New_York")}))
		if strings.Contains(got, "min-gap") != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestUnknownSystem(t *testing.T) {
	for text, want := range map[string]string{
		// Drawn, since all that take the text agree.
		"42 4 * * 1-5":           "ok UTC 04:42",
		"0 9 * * 7":              "ok UTC 09:00",
		"@daily":                 "ok UTC 00:00",
		"0 35 1 * * *":           "ok UTC 01:35",
		"0 0 4 * * ?":            "ok UTC 04:00",
		"0 4 L * *":              "ok UTC 04:00",
		"cron(0 30 2 ? * TUE *)": "ok UTC 02:30",
		"cron(30 1 * * SAT)":     "ok UTC 01:30",
		"cron(0 6 ? * SUN)":      "ok UTC 06:00",
		"cron(10 5 * * ? *)":     "ok UTC 05:10",
		// Valid, but not drawn.
		"0 9 1 * 1":        "ok UTC",
		"0 0 9 ? * 2":      "ok UTC",
		"0 0 4 * * *":      "ok UTC", // or on the 4th of each month, with a year
		"H H(1-4) * * 1-5": "ok UTC",
		"@every 6h":        "ok UTC",
		"@once":            "ok UTC",
		"rate(0 minute)":   "ok UTC",
		"0~30 4 * * *":     "ok UTC",
		// Wrong or suspect everywhere.
		"10 25 * * *":            "warning syntax UTC",
		"0 9 * *":                "warning syntax UTC",
		"0 3 1, 15 * *":          "warning stray-comma UTC 01:03",
		"@dayly":                 "warning syntax UTC",
		"cron(0 25 * * ? *)":     "warning syntax UTC",
		"cron(25 18 ? * FRI *))": "warning syntax UTC",
		"cron(50 23 * * ? *":     "warning syntax UTC",
		"rate(seven minutes)":    "warning refused UTC",
		"* */4 * * *":            "warning wildcard UTC 00:01",
		"* */1 * * *":            "warning wildcard UTC 00:01",
		"0 0 31 2 *":             "warning never UTC 00:00",
	} {
		e := find.Entry{System: find.Unknown, Schedule: value(text), Host: find.Service, Reading: find.Reading{ByShape: true}}
		if got := outcome(newJudge().Entry(e)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatThePlaceAdds(t *testing.T) {
	for _, c := range []struct {
		entry      find.Entry
		text, want string
	}{
		{find.Entry{System: find.Unknown}, "10 25 * * *", "error syntax machine"},
		{find.Entry{System: find.Unknown}, "0 9 * *", "warning syntax machine"},
		{find.Entry{System: find.Unknown, Reading: find.Reading{SecondsFirst: true}}, "0 0 4 * * *", "ok machine 03:00"},
		{find.Entry{System: find.Unknown, Reading: find.Reading{Allowed: "wildcard"}}, "* 2 * * *", "ok machine 01:00"},
		{find.Entry{System: find.Unknown, Zone: value("Tokyo Standard Time")}, "@daily", "ok"},
		{find.Entry{System: find.Unknown, Zone: value("Europe/Nowhere")}, "@daily", "warning refused"},
		{find.Entry{System: find.Systemd, Reading: find.Reading{NoExpression: true}}, "OnBootSec=1", "ok machine"},
		{find.Entry{System: find.Systemd}, "04:00 JST", "warning zone-abbreviation machine"},
		{find.Entry{System: find.Kubernetes, Disabled: true}, "0 0 30 2 *", "ok machine 00:00"},
		{find.Entry{System: find.Unix, BlockedBy: "line-ending"}, "0 9 * * *", "error machine"},
		{find.Entry{System: find.Unix, BlockedBy: "ignored"}, "0 9 * * *", "ok machine 08:00"},
		{find.Entry{System: find.Unix, Findings: []find.Finding{{Finding: cronexpr.Finding{Code: "no-command"}}}}, "this is not a job", "error syntax machine"},
	} {
		j := newJudge()
		j.Ignore = []string{"ignored"}
		c.entry.Schedule = value(c.text)
		c.entry.Schedule.File = "a"
		if got := outcome(j.Entry(c.entry)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestErrorsNameAnotherSystemThatTakesTheText(t *testing.T) {
	for text, want := range map[string]bool{"0 4 L * *": true, "0 25 * * *": false} {
		r := newJudge().Entry(find.Entry{System: find.Unix, Schedule: value(text), Reading: find.Reading{Otherwise: find.Gorhill}})
		if hint := r.Findings[0].Hint; strings.Contains(hint, "--dialect gorhill") != want {
			t.Errorf("%s: %s", text, hint)
		}
	}
}

func TestSilencing(t *testing.T) {
	for _, c := range []struct {
		above, after string
		want         Verdict
	}{
		{"", " # cronexpr:ignore short-month", OK},
		{"", " // cronexpr: ignore never, short-month as planned", OK},
		{"  # cronexpr:ignore short-month", "", OK},
		{"{{- /* cronexpr:ignore short-month */}}", "", OK},
		{"; cronexpr:ignore short-month", "", OK},
		{"a # cronexpr:ignore short-month", "", Warning},
		{"", " # cronexpr:ignore short", Warning},
		{"", " # cronexpr:ignore never", Warning},
		{"", " cronexpr:ignore short-month", Warning},
	} {
		v := value("0 9 31 * *")
		v.Above, v.Source = c.above, v.Source+c.after
		if got := newJudge().Entry(find.Entry{System: find.Unix, Schedule: v}).Verdict; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestCommentOnScheduleSilencesItsZone(t *testing.T) {
	e := find.Entry{System: find.Kubernetes, Schedule: value("@daily"), Zone: value("Mars")}
	e.Schedule.Above = "# cronexpr:ignore refused"
	if r := newJudge().Entry(e); r.Verdict != OK {
		t.Errorf("got %s", outcome(r))
	}
}

func ExampleJudge_Entry() {
	r := newJudge().Entry(find.Entry{System: find.Kubernetes, Schedule: value("0 9 * * 7")})
	fmt.Println(r.Verdict, r.Findings[0].Code, r.Findings[0].Column())
	// Output: error refused 9
}
