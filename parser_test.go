package cronexpr_test

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

func TestErrorMessages(t *testing.T) {
	tabletest.Check(t, "testdata/errors.tsv", 2, func(row []string) []string {
		_, err := tabletest.Parser(t, row[0]).Parse(row[1])
		e := checkSyntaxError(t, row[1], err)
		return []string{e.Code, e.Field, strconv.Itoa(e.Offset), e.Excerpt, e.Reason, e.Hint}
	})
}

// forOthers matches a Go identifier or a flag.
var forOthers = regexp.MustCompile(`Parser\.|runner\.|time/tzdata| --[a-z]`)

// checkSyntaxError checks what every error promises.
func checkSyntaxError(t *testing.T, text string, err error) (e *cronexpr.SyntaxError) {
	t.Helper()
	if !errors.As(err, &e) {
		t.Fatalf("%q: got %v, want a SyntaxError", text, err)
	}
	if e.Offset < 0 || e.Offset > len(text) || !strings.HasPrefix(text[e.Offset:], e.Excerpt) {
		t.Fatalf("%q: %q is not at byte %d", text, e.Excerpt, e.Offset)
	}
	if e.Code == "" || e.Reason == "" || e.Hint == "" || len(e.Excerpt) > 32 || len(e.Error()) > 900 || strings.Contains(e.Reason+e.Hint, "strconv") {
		t.Fatalf("%q: poor message: %v", text, e)
	}
	if forOthers.MatchString(e.Hint) {
		t.Fatalf("%q: the hint is not for whoever wrote the text: %s", text, e.Hint)
	}
	return e
}

func TestLengthLimit(t *testing.T) {
	text := strings.Repeat(" ", 4096-9) + "* * * * *"
	if _, err := cronexpr.Parse(text); err != nil {
		t.Errorf("4,096 bytes: %v", err)
	}
	_, err := cronexpr.Parse(" " + text)
	if e := checkSyntaxError(t, " "+text, err); !strings.Contains(e.Reason, "limit is 4096") {
		t.Errorf("4,097 bytes: %v", err)
	}
}

func TestDetection(t *testing.T) {
	for text, want := range map[string]cronexpr.Dialect{
		"0 9 * * 1": cronexpr.Unix, "0 9 ? * 1": cronexpr.Unix, "@daily": cronexpr.Unix,
		"0 0 9 * * 1": cronexpr.Spring, "0 0 9 ? * MON": cronexpr.Quartz, "0 0 9 1 * ?": cronexpr.Quartz,
		"0 0 9 * * MON *": cronexpr.Quartz, "TZ=UTC CRON( 0 9 ? * 1 * )": cronexpr.EventBridge,
	} {
		if got := cronexpr.MustParse(text).Dialect(); got != want {
			t.Errorf("%q read as %v, want %v", text, got, want)
		}
	}
}

func TestUnknownDialect(t *testing.T) {
	var d cronexpr.Dialect
	_, parseErr := cronexpr.Parser{Dialect: 99}.Parse("@daily")
	_, marshalErr := cronexpr.Dialect(99).MarshalText()
	if err := d.UnmarshalText([]byte("vixie")); err == nil || parseErr == nil || marshalErr == nil {
		t.Errorf("got %v, %v and %v", err, parseErr, marshalErr)
	}
}

func TestEveryPrefixOfEveryName(t *testing.T) {
	check := func(format, name string, number int) {
		for length := 1; length <= len(name); length++ {
			got, err := cronexpr.Parse(fmt.Sprintf(format, name[:length]))
			if length < 3 && err == nil || length >= 3 && got != cronexpr.MustParse(fmt.Sprintf(format, strconv.Itoa(number))) {
				t.Errorf("%q read as %q, %v", name[:length], got, err)
			}
		}
	}
	for m := time.January; m <= time.December; m++ {
		check("0 0 1 %s *", m.String(), int(m))
	}
	for d := time.Sunday; d <= time.Saturday; d++ {
		check("0 0 * * %s", d.String(), int(d))
		check("0 0 * * %sL", d.String(), int(d))
	}
}

func TestHashSpreadsWithinBounds(t *testing.T) {
	for text, want := range map[string]int{
		"H 0 * * *": 60, "H/15 0 * * *": 15, "H(10-19) 0 * * *": 10, "H(10-12)/30 0 * * *": 3, "0 H(22-1) * * *": 4,
		"0 0 H * *": 28, "0 0 H(20-31) * *": 9, "0 0 1 H *": 12, "0 0 * * H": 7, "0 0 * * H(0-7)": 7, "0 0 * * H(MON-FRI)": 5,
		"H(0-4) H(0-4) * * *": 25,
	} {
		seen := map[cronexpr.Expression]bool{}
		plain := strings.NewReplacer("H(", "", ")/30", "", ")", "", "H/15", "*", "H", "*").Replace(text)
		for key := range 1000 {
			e, err := cronexpr.Parser{HashKey: strconv.Itoa(key)}.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			seen[e] = true
			fire := e.Next(time.Date(2027, 1, 1, 0, 0, 0, -1, time.UTC))
			if !cronexpr.MustParse(plain).Matches(fire) || fire.Day() > 28 {
				t.Fatalf("%q resolved to %q", text, e)
			}
		}
		if len(seen) != want {
			t.Errorf("%q resolved in %d ways, want %d", text, len(seen), want)
		}
	}
}

func TestMustParsePanics(t *testing.T) {
	defer func() {
		if _, ok := recover().(*cronexpr.SyntaxError); !ok {
			t.Error("no panic with a SyntaxError")
		}
	}()
	cronexpr.MustParse("nonsense")
}

func TestParserLocationBindsEveryForm(t *testing.T) {
	for _, text := range []string{"@daily", " @Daily ", "0 0 * * *", "cron(0 0 * * ? *)"} {
		if e, err := (cronexpr.Parser{Location: time.UTC}).Parse(text); err != nil || !e.Equal(cronexpr.MustParse("TZ=UTC @daily")) {
			t.Errorf("%q read as %q, %v", text, e, err)
		}
	}
}

func TestHashedFieldsAreMarked(t *testing.T) {
	e, err := cronexpr.Parser{HashKey: "report"}.Parse("5 H(1-4) * * H")
	var hashed []string
	for _, f := range e.DescribeFields() {
		if f.Hashed {
			hashed = append(hashed, f.Name)
		}
	}
	if got := strings.Join(hashed, " "); err != nil || got != "hour weekday" {
		t.Errorf("got %q, %v", got, err)
	}
}

// Every way in reads with detection, and each reading on offer can be pasted.
func TestAmbiguousWeekdaysAreRefusedEverywhere(t *testing.T) {
	const text = "TZ=UTC 0 0 9 ? * 1-5"
	var e cronexpr.Expression
	for _, err := range []error{e.UnmarshalText([]byte(text)), e.Scan(text)} {
		syntax := checkSyntaxError(t, text, err)
		offers := regexp.MustCompile(`"(.*?)"`).FindAllStringSubmatch(syntax.Hint, -1)
		if syntax.Code != "ambiguous-weekday" || len(offers) != 2 || !strings.Contains(err.Error(), "Parser.Dialect") {
			t.Fatal(err)
		}
		for i, d := range []cronexpr.Dialect{cronexpr.Quartz, cronexpr.Spring} {
			if !cronexpr.MustParse(offers[i][1]).Equal(sample{d, text}.parse(t)) {
				t.Errorf("%s is not %v's reading", offers[i][0], d)
			}
		}
	}
}
