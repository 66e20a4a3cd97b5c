package cronexpr_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// seedTexts returns each expression, and its dialect, from the smaller tables.
func seedTexts(f *testing.F) (seeds []sample) {
	for _, path := range []string{"testdata/typed.tsv", "testdata/reported.tsv", "testdata/errors.tsv"} {
		for _, row := range tabletest.Read(f, path) {
			seeds = append(seeds, sample{tabletest.Parser(f, row[0]).Dialect, row[1]})
		}
	}
	return seeds
}

// A seed is in one dialect, and the fuzzer seldom spells a zone or a macro by itself.
// So this puts each part of a text beside the others, in every dialect.
func TestSlipsInEveryDialect(t *testing.T) {
	at := time.Date(2027, 11, 7, 0, 45, 0, 0, time.UTC)
	for _, d := range append([]cronexpr.Dialect{0, 200}, allDialects...) {
		for _, before := range []string{"", "UTC ", "TZ=UTC ", "TZ= ", "TZ=Mars ", `"`, "cron("} {
			for _, body := range []string{"", "0 0 * * *", "cron(0 0 * * ? *)", "@daily", "@every 5m", "rate(1 day)", "*-*-* 04:00"} {
				for _, after := range []string{"", " UTC", " TZ=UTC", " # note", " /bin/true", ")"} {
					text, parser := before+body+after, cronexpr.Parser{Dialect: d}
					if _, err := parser.Parse(text); err != nil {
						_ = checkSyntaxError(t, text, err)
					}
					if _, err := parser.Check(text, at); err != nil {
						_ = checkSyntaxError(t, text, err)
					}
				}
			}
		}
	}
}

// The fuzzing engine fails an input that runs for ten seconds, which bounds the
// time of each target.
func FuzzParse(f *testing.F) {
	for _, seed := range seedTexts(f) {
		f.Add(seed.Text, uint8(seed.Dialect), "")
	}
	for _, row := range tabletest.Read(f, "internal/dialect/testdata/verdicts.tsv") {
		f.Add(row[1], uint8(tabletest.Parser(f, row[0]).Dialect), "")
	}
	f.Add("H H(0-7)/2 H * H", uint8(0), "report")
	f.Add(strings.Repeat("1-59/2,", 580)+"1 * * * *", uint8(0), "")
	at := time.Date(2027, 11, 7, 0, 45, 0, 0, zoneNamed(f, "America/New_York"))

	f.Fuzz(func(t *testing.T, text string, dialect uint8, key string) {
		parser := cronexpr.Parser{Dialect: cronexpr.Dialect(int(dialect) % (len(allDialects) + 1)), HashKey: key}
		e, err := parser.Parse(text)
		if slow, ok := parser.ParseByItems(text); parser.Dialect != cronexpr.Systemd && (slow != e || ok != (err == nil)) {
			t.Fatalf("%q: Parse gave %q and %v, but item by item it is %q", text, e, err, slow)
		}
		findings, checkErr := parser.Check(text, at)
		// Check needs no key, and takes what a named system has beyond our grammar.
		if (err == nil) != (checkErr == nil) && (key != "" && parser.Dialect == 0 || checkErr != nil) {
			t.Fatalf("%q: Parse gave %v, and Check %v", text, err, checkErr)
		}
		for _, f := range findings {
			if !strings.HasPrefix(text[f.Offset:], f.Excerpt) {
				t.Fatalf("%q: misplaced finding %+v", text, f)
			}
		}
		if err != nil {
			_ = checkSyntaxError(t, text, err)
			return
		}
		checkRoundTrip(t, e, at)
		if e.Describe() == "" || len(e.DescribeFields()) < 5 {
			t.Fatalf("%q has no description", text)
		}
		for _, d := range allDialects {
			if formatted, err := e.Format(d); err == nil {
				checkFormatted(t, e, sample{d, formatted})
			}
		}
	})
}

// The oracle reads neither H, which stands alone where THU does not, nor typed
// forms, empty items, or a ? that is not a whole field.
var (
	cleanText = regexp.MustCompile(`^[ 0-9A-Za-z*?/#,-]+$`)
	notClean  = regexp.MustCompile(`(?i)(^|[ ,]),|,( |$)|\bH\b|\S\?|\?\S`)
)

func FuzzNext(f *testing.F) {
	for i, seed := range seedTexts(f) {
		f.Add(seed.Text, uint8(seed.Dialect), uint8(i), int64(1798848000+i*86413), int16(i*37), i%2 == 0)
	}

	f.Fuzz(func(t *testing.T, text string, dialect, zone uint8, unix int64, nudge int16, nearChange bool) {
		e, err := cronexpr.Parser{Dialect: cronexpr.Dialect(dialect % 6)}.Parse(text)
		if err != nil || !cleanText.MatchString(text) || notClean.MatchString(text) {
			t.Skip()
		}
		const span = 60e9 // about 1,900 years on each side of 1970
		at := time.Unix(unix%span, 0).In(oddLocations()[int(zone)%len(oddLocations())])
		if _, change := at.ZoneBounds(); nearChange && !change.IsZero() {
			at = change
		}
		checkAgainstOracle(t, e, slowParse(text, e.Dialect()), at.Add(time.Duration(nudge)*time.Second/2))
	})
}
