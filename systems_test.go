package cronexpr_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// verdictOn returns Check's gravest word on a text: error, a code or "".
func verdictOn(p cronexpr.Parser, text string, now time.Time) (string, []cronexpr.Finding) {
	findings, err := p.Check(text, now)
	if err != nil {
		return "error", nil
	}
	for _, code := range []string{"refused", "misread", "system-bug", "undocumented"} {
		if slices.ContainsFunc(findings, func(f cronexpr.Finding) bool { return f.Code == code }) {
			return code, findings
		}
	}
	return "", findings
}

// typingErrors are the items of recorded texts that a system lets through, and
// that stay errors.
var typingErrors = map[string]string{
	"kubernetes": ",",
	"quartz":     "*/0 0-30/0 1-5-9 5x 5C 2C 2-6L 1-5W MARZ 0#1 1969 2200",
	"spring":     "2#9",
	"unix":       "1-5-9 *5 *-5 0~30 MON;WED 1#0 1#6 1-5#2 MON-FRI#2",
	"node-cron":  "8-2",
}

// The tables in testdata/systems hold what the real systems did with texts.
func TestRecordedVerdicts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/systems/*.tsv")
	if len(paths) != 7 {
		t.Fatalf("found %v", paths)
	}
	for _, path := range paths {
		tally := map[string]int{}
		for _, row := range tabletest.Read(t, path) {
			p, text, from := tabletest.Parser(t, row[0]), row[1], instant(t, row[2])
			verdict, findings := verdictOn(p, text, from)
			tally[verdict]++
			checkOffers(t, p, text, findings)

			isTypo := func(item string) bool { return slices.Contains(strings.Fields(typingErrors[row[0]]), item) }
			var allowed []string
			switch {
			case row[3] == "refused":
				allowed = []string{"refused", "error"}
			case slices.ContainsFunc(strings.Fields(text), isTypo):
				allowed = []string{"error"}
			case row[0] == "cloudflare" && text == "50-10 * * * *": // minute 49 is not among its six times
				allowed = []string{"misread"}
			case firesAsRecorded(p, text, from, row[3]):
				allowed = []string{"", "system-bug"}
			case slices.ContainsFunc(findings, func(f cronexpr.Finding) bool { return strings.HasSuffix(f.Code, "ed-time") }):
				allowed = []string{""}
			default:
				allowed = []string{"misread", "system-bug"}
			}
			if !slices.Contains(allowed, verdict) {
				t.Errorf("%s: %q is %q, want one of %q; it gave %s", row[0], text, verdict, allowed, row[3])
			}
		}
		t.Log(path, tally)
	}
}

func firesAsRecorded(p cronexpr.Parser, text string, from time.Time, recorded string) bool {
	e, _ := p.Parse(text) // the zero Expression never fires, and nor does @reboot
	for want := range strings.SplitSeq(recorded, ",") {
		from = e.Next(from).UTC()
		if stamp(from) != want {
			return false
		}
	}
	return true
}

var offered = regexp.MustCompile(`^write "([^"]*)"`)

// checkOffers demands that a text which a hint offers works in the system, and
// means what the faulty one did.
func checkOffers(t rapid.TB, p cronexpr.Parser, text string, findings []cronexpr.Finding) {
	t.Helper()
	for _, f := range findings {
		match := offered.FindStringSubmatch(f.Hint)
		if match == nil {
			continue
		}
		if verdict, _ := verdictOn(p, match[1], time.Time{}); verdict != "" {
			t.Fatalf("%v: the offer %q for %q is %s", p.Dialect, match[1], text, verdict)
		}
		meant, err := p.Parse(text)
		if offer, _ := p.Parse(match[1]); err == nil && !offer.In(nil).Equal(meant.In(nil)) {
			t.Fatalf("%v: the offer %q is not %q", p.Dialect, match[1], text)
		}
	}
}

func TestOffersWork(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		p := cronexpr.Parser{Dialect: s.Dialect}
		_, findings := verdictOn(p, s.Text, time.Time{})
		checkOffers(t, p, s.Text, findings)
	})
}

func TestOffersInTheTableOfVerdictsWork(t *testing.T) {
	for _, row := range tabletest.Read(t, "internal/dialect/testdata/verdicts.tsv") {
		p, text := tabletest.Parser(t, row[0]), tabletest.Unescape(row[1])
		findings, err := p.Check(text, time.Time{})
		if err != nil {
			_ = checkSyntaxError(t, text, err)
		}
		checkOffers(t, p, text, findings)
	}
}
