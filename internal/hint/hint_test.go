package hint_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/hint"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// A row is a text that is refused, and the words that its rule must give. They are
// a part of "reason; hint.", so a final stop means that nothing may follow.
type row struct{ dialect, text, code, excerpt, words string }

func run(t *testing.T, hashKey string, rows []row) {
	t.Helper()
	for _, r := range rows {
		p := tabletest.Parser(t, r.dialect)
		p.HashKey = hashKey
		_, err := p.Parse(r.text)
		var e *cronexpr.SyntaxError
		if !errors.As(err, &e) {
			t.Errorf("%q in %v: no error", r.text, p.Dialect)
		} else if words := e.Reason + "; " + e.Hint + "."; e.Code != r.code || e.Excerpt != r.excerpt || !strings.Contains(words, r.words) {
			t.Errorf("%.60q in %v:\n got %s at %q: %s\nwant %s at %q: %s", r.text, p.Dialect, e.Code, e.Excerpt, words, r.code, r.excerpt, r.words)
		}
	}
}

func TestFrame(t *testing.T) {
	run(t, "", []row{
		{"", strings.Repeat("1", 4097), "too-long", "1", "has 4097 bytes, and the limit is 4096"},
		{"systemd", strings.Repeat("1", 4097), "too-long", "1", "has 4097 bytes"},
		{"", "TZ= 0 9 * * *", "unknown-zone", "TZ=", "write it right after the ="},
		{"unix", "TZ= 0 9 * * *", "unknown-zone", "TZ=", "empty; remove it."},
		{"", "TZ=Mars 0 9 * * *", "unknown-zone", "Mars", "write an IANA name"},
		{"", `TZ="UTC" 0 9 * * *`, "quotes", `"UTC"`, "not part of a zone name"},
		{"unix", "cron(0 9 * * ? *)", "wrong-dialect", "cron(", "name the EventBridge dialect"},
		{"", "cron(0 9 * * ? *", "bad-item", "cron(", "never closed"},
		{"", "cron(0 9 * * ? *) run", "trailing-text", "run", "text follows cron(...)"},
		{"", "@often", "unknown-macro", "@often", "the macros are @yearly"},
		{"quartz", "@often", "unknown-macro", "@often", "Quartz has no macros"},
		{"", "@Daily run", "trailing-text", "run", "text follows @daily"},
		{"", "@reboot", "reboot", "@reboot", "when the program starts"},
		{"", `@often"`, "unknown-macro", `@often"`, "unknown macro"}, // a slip among fields is not looked for
	})
}

func TestIntervals(t *testing.T) {
	run(t, "", []row{
		{"", "@every 5m", "interval", "@every", "where a trigger is taken"},
		{"", "rate(5 minutes)", "interval", "rate(5 minutes)", "where a trigger is taken"},
		{"kubernetes", "@every 5m", "interval", "@every", "where a trigger is taken"},
		{"kubernetes", "@delay 5m", "interval", "@delay", `as in "@every 1h30m"`},
		{"eventbridge", "@every 5m", "interval", "@every", `as in "rate(5 minutes)"`},
		{"unix", "@delay 5m", "interval", "@delay", "Debian cron has no intervals"},
		{"systemd", "@every 5m", "interval", "@every", "use OnUnitActiveSec="},
		{"systemd", "rate(5m)", "interval", "rate(5m)", "use OnUnitActiveSec="},
	})
}

func TestOneSlipBehindAllFaults(t *testing.T) {
	run(t, "", []row{
		{"", `"0 9 * * *`, "quotes", `"`, "remove them"},
		{"", "0 9 * * *”", "quotes", "”", "remove them"},
		{"", "-", "off", "-", "switches a job off"},
		{"", "Mon 09:00", "wrong-dialect", "Mon 09:00", "name the systemd dialect"},
		{"", "cron (0 9 * * ? *)", "bad-item", "cron", "a space stands between"},
		{"", "0 9 * * * TZ=UTC", "misplaced-zone", "TZ=UTC", "a zone goes once"},
		{"", "asia/tokyo 0 9 * * *", "misplaced-zone", "asia/tokyo", "write CRON_TZ=Asia/Tokyo before the fields"},
		{"robfig", "0 9 * * * UTC", "misplaced-zone", "UTC", "write CRON_TZ=UTC before"},
		{"kubernetes", "0 9 * * * UTC", "misplaced-zone", "UTC", "set spec.timeZone"},
		{"cloudflare", "0 9 * * * UTC", "misplaced-zone", "UTC", "Cloudflare takes no zone"},
		{"", "0 9 * * * # daily", "trailing-text", "# daily", "a comment is not part"},
		{"", "0 9 * * * // daily", "trailing-text", "// daily", "a comment is not part"},
		{"", "0 9 * * * /bin/backup", "trailing-text", "/bin/backup", "text follows the fields"},
		{"", "0 9 * * * root backup", "trailing-text", "root backup", "text follows the fields"},
		{"", "0 9 -17 * * *", "bad-item", "-", "a field cannot start with this"},
		{"", "0 9- 17 * * *", "bad-item", "-", "a range has no end"},
		{"", "0 9 ? * MON *", "bare-eventbridge", "?", "look like EventBridge's"},
		{"", "0 0 24 * * *", "out-of-range", "24", "midnight is 0"}, // though EventBridge would take the 24th
	})
}

func TestFieldCount(t *testing.T) {
	run(t, "", []row{
		{"", "", "field-count", "", "the expression is empty; write 5 (minute, hour, day of month, month, weekday), 6"},
		{"", "0 9 * *", "field-count", "", "a field is missing: found 4;"},
		{"", "0 9, * * *", "field-count", "", "a space after a comma continues the list"},
		{"", "0 9 ***", "field-count", "", "fields need spaces between them"},
		{"", "0 9 x *", "field-count", "x", "unknown name, and a field is missing"},
		{"", "0 0 9 * * ? * 1 2", "field-count", "1 2", "too many fields: found 9"},
		{"unix", "0 9", "field-count", "", "Unix has 5: minute, hour, day of month, month, weekday."},
		{"quartz", "0 9", "field-count", "", "and then an optional year."},
		{"robfig", "0 9", "field-count", "", "with an optional second first."},
		{"gorhill", "0 9", "field-count", "", "a sixth is the year, and seven start with the second."},
		{"quartz", "0 9 * * 1", "field-count", "", `for what Unix means by these, write "0 0 9 ? * MON"`},
		{"quartz", "TZ=UTC 0 9 * * 1", "field-count", "", "an optional year."}, // the offer would lose the zone
	})
}

func TestValuesAndSteps(t *testing.T) {
	run(t, "", []row{
		{"", "60 9 * * *", "out-of-range", "60", "0 to 59; the first minute is 0"},
		{"", "0 30 * * *", "out-of-range", "30", "0 to 23; Unix reads these 5 fields as minute, hour,"},
		{"", "0 9 0 * *", "out-of-range", "0", "write * for every day."},
		{"quartz", "0 0 9 0 * ?", "out-of-range", "0", "or L for the last"},
		{"", "0 9 * 0 *", "out-of-range", "0", "January is 1"},
		{"quartz", "0 0 9 ? * 0", "out-of-range", "0", "1 to 7; write SUN for Sunday"},
		{"", "0 9 * * 8", "out-of-range", "8", "0 to 6 (0 is Sunday)."},
		{"quartz", "0 0 9 ? * 8", "out-of-range", "8", "1 to 7 (1 is Sunday), with an optional L or #3"},
		{"", "0 0 9 * * ? 30", "out-of-range", "30", "1970 to 2199; write a year"},
		{"", "0 0 9 * * ? 2031-2030", "bad-item", "2031-2030", "put the earlier year first"},
		{"", "*/x * * * *", "bad-item", "/x", "a number must follow the /"},
		{"", "*/0 * * * *", "bad-item", "0", "a step cannot be 0"},
		{"", "*/90 * * * *", "large-step", "90", "field's 60 values, so it would select only the first; for an even interval use a fixed rate: @every 90m."},
	})
}

func TestUnexpectedTokens(t *testing.T) {
	run(t, "", []row{
		{"", "0 9 * * 1-", "bad-item", "", "missing at the end of the field"},
		{"", "0,,5 9 * * *", "bad-item", ",", "missing before the comma"},
		{"", "0 ? * * *", "bad-item", "?", "every value; Unix reads these 5 fields"},
		{"", "0 9 1,? * *", "bad-item", "?", "write * for every value."},
		{"", "0 9 JAN * *", "bad-item", "JAN", "a month name belongs in the month field"},
		{"", "0 9 * MON *", "bad-item", "MON", "a weekday name belongs in the weekday field"},
		{"", "0 9 W * *", "bad-item", "W", "write MON-FRI in the weekday field"},
		{"quartz", "0 0 9 W * ?", "bad-item", "W", "write 15W for"},
		{"", "0 L * * *", "bad-item", "L", "hours are 0 to 23."},
		{"quartz", "0 0 L * * ?", "bad-item", "L", "write L or L-3 as the day of month"},
		{"gorhill", "0 L * * *", "bad-item", "L", "write L as the day of month"},
		{"", "0 9 1#2 * *", "bad-item", "#", "a day of month is 1 to 31."},
		{"quartz", "0 0 9 1#2 * ?", "bad-item", "#", "write FRI#3"},
		{"", "0 9* * * *", "bad-item", "*", "is a space missing?"},
		{"", "0 9 * 1( *", "bad-item", "(", "JAN to DEC; join items with commas"},
		{"quartz", "0 0 9 x * ?", "bad-item", "x", "unknown name; a day of month is 1 to 31, L, L-3, 15W or LW."},
		{"", "0 9 * * * backup", "bad-item", "backup", "if this is a crontab line's command"},
		{"", "0 9 * $ *", "bad-item", "$", "unexpected character"},
		{"", "0 9 * \xff *", "bad-item", "\xff", "not UTF-8"},
		{"", "0 9\u200b * * *", "bad-item", "\u200b", "an invisible character, U+200B"},
		{"", "0 ９ * * *", "bad-item", "９", "U+FF19 is not ASCII"},
		{"", "0 1,2, 3 * * *", "stray-comma", ", ", "spaced only in part"},
		{"", "0 0 9, * * *", "stray-comma", ", ", "makes one field of two"},
	})
}

// A hint shows L, # or H only to a system that has them.
func TestSpecialItems(t *testing.T) {
	run(t, "", []row{{"", "H 9 * * *", "needs-hash-key", "H", "such as the job's name"}})
	run(t, "key", []row{
		{"", "0 9 L-31 * *", "bad-item", "31", "L-3 is three days before"},
		{"unix", "0 9 L-31 * *", "bad-item", "31", "a day of month is 1 to 31."},
		{"quartz", "0 0 9 ? * FRI#6", "bad-item", "6", "FRI#3 is the third Friday"},
		{"github", "0 9 * * FRI#6", "bad-item", "6", "in GitHub a weekday is SUN to SAT"},
		{"", "H(5) 9 * * *", "bad-item", ")", "as in H(0-29)"},
		{"unix", "H(5) 9 * * *", "bad-item", ")", "minutes are 0 to 59."},
		{"", "0 9 H(29-31) * *", "bad-item", "H(29-31)", "within 1-28"},
		{"", "0 0 9 * * ? H", "bad-item", "H", "H cannot choose a year"},
	})
}

func TestDayFields(t *testing.T) {
	run(t, "", []row{
		{"", "0 0 9 1 * MON 2030", "both-days", "MON", "write & before the weekdays"},
		{"eventbridge", "0 9 1 * MON *", "both-days", "MON", "write ? in one of them."},
		{"quartz", "0 0 9 1-7 * MON", "both-days", "MON", `for what Spring means by these, write "0 0 9 ? * MON#1"`},
		{"", "0 0 9 ? * 2", "ambiguous-weekday", "2", `write "0 0 9 ? * MON" for Quartz's reading or "0 0 9 ? * TUE" for Spring's`},
		{"", "0 0 9 ? * 0", "ambiguous-weekday", "0", `as SUN; write "0 0 9 ? * SUN", or name the dialect.`},
		{"", "0 0 9 ? * 0 2030", "ambiguous-weekday", "0", `write "0 0 9 ? * SUN 2030".`},
		{"", "0 " + strings.Repeat("0,", 60) + "0 9 ? * 2", "ambiguous-weekday", "2", "write MON for Quartz's"},
	})
}

func TestCalendar(t *testing.T) {
	run(t, "", []row{
		{"systemd", "", "bad-item", "", "the expression is empty"},
		{"systemd", `"daily"`, "quotes", `"`, "remove them"},
		{"systemd", "every 5min", "interval", "every 5min", "write OnUnitActiveSec=5min in place"},
		{"systemd", "30 9 * * 1-5", "wrong-dialect", "30 9 * * 1-5", `write "Mon..Fri *-*-* 09:30:00"`},
		{"systemd", "0 0 9 15W * ?", "wrong-dialect", "0 0 9 15W * ?", "does not read; write weekdays, a date"},
		{"systemd", "24:00", "out-of-range", "24", "midnight is 0"},
		{"systemd", "13-01", "out-of-range", "13", "a date is year-month-day"},
		{"systemd", "09:", "bad-item", "", "something is missing at the end"},
		{"systemd", "09:00 #1", "bad-item", "#", "a comment is not part"},
		{"systemd", "2030-01-01T09:00", "bad-item", "T", "write a space"},
		{"systemd", "Mon,1", "bad-item", "1", "among the weekdays"},
		{"systemd", "Mon#1", "bad-item", "#", "systemd has no L or #"},
		{"systemd", "*-*-L", "bad-item", "L", "systemd has no L or #"},
		{"systemd", "*:*/5", "bad-item", "/", "as in 0/5."},
		{"systemd", "*-*/2-01", "bad-item", "/", "as in 1/5."},
		{"systemd", "*,5:00", "bad-item", ",", "* stands alone"},
		{"systemd", "*-*-* 9-17:00", "bad-item", "-", "two dots"},
		{"systemd", "*-Jan-01", "bad-item", "Jan", "months have no names"},
		{"systemd", "09：00", "bad-item", "：", "U+FF1A is not ASCII"},
		{"systemd", "09:$", "bad-item", "$", "this cannot stand here; write weekdays"},
		{"systemd", "*:0/0", "bad-item", "0", "a number from 1 up"},
		{"systemd", "*:0/90", "large-step", "90", "must reach a second value"},
		{"systemd", "Sun..Mon", "bad-item", "Sun..Mon", "must run forward"},
		{"systemd", "09:00:00.5", "bad-item", "00.5", "write whole seconds"},
		{"systemd", "*-*~29", "out-of-range", "29", "~1 is the last day"},
		{"systemd", "09:00 Mars", "unknown-zone", "Mars", "write an IANA name"},
	})
}

func TestNotesFollowTheText(t *testing.T) {
	text := "61 25 * * *"
	at := func(start int) syntax.Token { return syntax.Token{Span: syntax.Between(start, start+2)} }
	notes := hint.Frame(hint.Failure{
		Source: syntax.Source{Text: text}, Rules: &dialect.Table[dialect.Unix],
		Faults: []syntax.Fault{{Kind: syntax.OutOfRange, Field: syntax.Hour, At: at(3)}, {Kind: syntax.OutOfRange, Field: syntax.Minute, At: at(0)}},
	})
	expect.Equal(t, "fields", []syntax.Field{notes[0].Field, notes[1].Field}, []syntax.Field{syntax.Minute, syntax.Hour})

	_, err := cronexpr.Parser{}.Check(text, time.Time{})
	expect.Error(t, err, `minute "61"`, `hour "25"`)
}

func TestEvenInterval(t *testing.T) {
	const offer = "for an even interval use a fixed rate"
	for _, c := range []struct {
		form  dialect.Interval
		field syntax.Field
		step  int
		want  string
	}{
		{dialect.EveryMacro, syntax.Second, 90, offer + ": @every 90s"},
		{dialect.EveryMacro, syntax.Day, 2, offer + ": @every 48h"},
		{dialect.RateCall, syntax.Minute, 120, offer + ": rate(2 hours)"},
		{dialect.RateCall, syntax.Weekday, 3, offer + ": rate(3 days)"},
		{dialect.RateCall, syntax.Second, 90, "list the seconds that you mean"},
		{dialect.EveryMacro, syntax.Month, 5, "list the months that you mean"},
		{dialect.NoIntervals, syntax.Day, 2, "list the days that you mean"},
		{dialect.EveryMacro, syntax.Minute, 65535, offer}, // where the lexer stops counting
	} {
		expect.Equal(t, c.want, hint.EvenInterval(c.form, c.field, c.step), c.want)
	}
}
