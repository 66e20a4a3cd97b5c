package cronexpr_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/doctest"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

func TestCalendarMeanings(t *testing.T) {
	for _, row := range [][2]string{
		{"minutely", "0 * * * * *"},
		{"Semi–Annually", "0 0 0 1 1,7 *"},
		{"weekly Asia/Tokyo", "CRON_TZ=Asia/Tokyo 0 0 0 * * MON"},
		{"Sun..Sun", "0 0 0 * * SUN"},
		{"Fri..Sun, 9:5", "0 5 9 * * SUN,FRI,SAT"},
		{"Fri 2030-*-13 09:00", "0 0 9 13 * &FRI 2030"},
		{"69,70-7-9", "0 0 0 9 7 ? 1970,2069"},
		{"*-*~7/2", "0 0 0 L,L-2,L-4,L-6 * *"},
		{"*-*~6/3", "0 0 0 L-2,L-5 * *"},
		{"*-*~1..6/3", "0 0 0 L,L-3 * *"},
		{"*-*~*", "0 0 0 * * *"},
		{"1:0..60/25", "0 */25 1 * * *"},
		{"1:2:03.000", "3 2 1 * * *"},
		{"@1900000000", "CRON_TZ=UTC 40 46 17 17 3 ? 2030"},
		{"\ufeff tues, THURSDAY\u00a02029–07–10\t9, 17:00 europe/paris\n", "CRON_TZ=Europe/Paris 0 0 9,17 10 7 &TUE,THU 2029"},
	} {
		e := sample{cronexpr.Systemd, row[0]}.parse(t)
		if e.String() != row[1] || !cronexpr.MustParse(row[1]).Equal(e) {
			t.Errorf("%q is %q, want %q", row[0], e, row[1])
		}
	}
}

func TestCalendarIsInWholeSeconds(t *testing.T) {
	const text = "*:*:0/0.5"
	_, err := cronexpr.Parser{Dialect: cronexpr.Systemd}.Parse(text)
	if e := checkSyntaxError(t, text, err); e.Excerpt != "0.5" {
		t.Errorf("got %v", err)
	}
}

// Every recorded text that Parse takes goes through the text form, and back to
// its own system where Format can say it.
func TestRecordedTextsReadBack(t *testing.T) {
	for _, name := range []string{"systemd", "cloudflare", "node-cron"} {
		for _, row := range tabletest.Read(t, "testdata/systems/"+name+".tsv") {
			p := tabletest.Parser(t, name)
			e, err := p.Parse(row[1])
			if err != nil {
				continue
			}
			checkRoundTrip(t, e, instant(t, row[2]))
			if text, err := e.Format(p.Dialect); err == nil {
				checkFormatted(t, e, sample{p.Dialect, text})
			} else if verdict, _ := verdictOn(p, row[1], time.Time{}); verdict == "" {
				t.Errorf("%s takes %q, but: %v", name, row[1], err)
			}
		}
	}
}

func TestFormatGivesSystemdTheZone(t *testing.T) {
	e := cronexpr.MustParse("0 9 * * *")
	for loc, want := range map[*time.Location]string{
		nil: "*-*-* 09:00:00", time.Local: "*-*-* 09:00:00", time.UTC: "*-*-* 09:00:00 UTC", time.FixedZone("EDT", -4*3600): "",
	} {
		if got, err := e.In(loc).Format(cronexpr.Systemd); got != want || (err == nil) != (want != "") {
			t.Errorf("in %v: got %q and %v, want %q", loc, got, err, want)
		}
	}
}

func TestNewDialectNames(t *testing.T) {
	var names []string
	for _, d := range allDialects[5:] {
		text, _ := d.MarshalText()
		names = append(names, string(text))
	}
	if got := strings.Join(names, " "); got != "systemd github cloudflare node-cron robfig gorhill busybox" || tabletest.Parser(t, "NodeCron").Dialect != cronexpr.NodeCron {
		t.Errorf("got %s", got)
	}
}

func TestNodeCronFieldsHaveTheirNames(t *testing.T) {
	for text, want := range map[string]string{"5 9 * * *": "minute 5", "30 5 9 * * *": "second 30"} {
		if first := (sample{cronexpr.NodeCron, text}).parse(t).DescribeFields()[0]; first.Name+" "+first.Text != want {
			t.Errorf("%q starts with %+v", text, first)
		}
	}
}

func ExampleExpression_Format_systemd() {
	timer, _ := cronexpr.MustParse("CRON_TZ=Europe/Paris 30 5 * * MON#1").Format(cronexpr.Systemd)
	fmt.Println(timer)

	e, _ := cronexpr.Parser{Dialect: cronexpr.Systemd}.Parse(timer)
	crontab, _ := e.Format(cronexpr.Unix)
	fmt.Println(crontab, "in", e.Location())
	// Output:
	// Mon *-*-01..07 05:30:00 Europe/Paris
	// 30 5 */31,1-7 * 1 in Europe/Paris
}

func ExampleParser_Check_system() {
	findings, _ := cronexpr.Parser{Dialect: cronexpr.Unix}.Check("0 22-2 * * *", time.Now().UTC())
	for _, f := range findings {
		fmt.Printf("%s: %s; %s\n", f.Code, f.Reason, f.Hint)
	}
	// Output:
	// misread: Debian cron reads a reversed range as selecting nothing, so it never fires; write "0 0-2,22,23 * * *"
}

func TestSystemsPageIsCompiled(t *testing.T) {
	doctest.Quotes(t, "docs/systems.md", "oncalendar_test.go")
}
