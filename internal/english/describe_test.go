package english_test

import (
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

func setsOf(text string) *syntax.Sets {
	sets, _ := bridge.Open(cronexpr.MustParse(text))
	return &sets
}

// The texts are second, minute and hour.
func TestTimes(t *testing.T) {
	for text, want := range map[string]string{
		"0 30 9":                 "at 09:30",
		"15 30 9,17":             "at 09:30:15 and 17:30:15",
		"0 0 */6":                "at 00:00, 06:00, 12:00 and 18:00",
		"0 0 1,2,4,8,9,11,15":    "at 01:00, 02:00, 04:00, 08:00, 09:00, 11:00 and 15:00",
		"0 */20 9":               "at 09:00, 09:20 and 09:40",
		"0 0 */5":                "at 00:00, 05:00, 10:00, 15:00 and 20:00", // not every 5 hours, over midnight
		"0 0,45 *":               "at 0 and 45 minutes past every hour",
		"0 5/15 *":               "at 5, 20, 35 and 50 minutes past every hour",
		"* * *":                  "every second",
		"0 */15 *":               "every 15 minutes",
		"0 0,30 *":               "every 30 minutes",
		"0 0 *":                  "every hour on the hour",
		"0 1 *":                  "at 1 minute past every hour",
		"30 * *":                 "at 30 seconds past every minute",
		"0 2/5 *":                "every 5 minutes starting at 00:02",
		"5/10 * *":               "every 10 seconds starting at 00:00:05",
		"0 */15 9-17":            "every 15 minutes from 09:00 through 17:45",
		"0 0 8-18/2":             "every 2 hours from 08:00 through 18:00",
		"0 */30 8,9,14,15":       "every 30 minutes from 08:00 through 09:30 and from 14:00 through 15:30",
		"0 */15 1,3,5,8":         "every 15 minutes during hours 1, 3, 5 and 8",
		"*/10 5 *":               "every 10 seconds during minute 5 of every hour",
		"*/10 * 1,3,5,8":         "every 10 seconds during hours 1, 3, 5 and 8",
		"5,7 * *":                "at seconds 5 and 7 of every minute",
		"0 0 1-6,9-11,13":        "at minute 0 of hours 1 through 6, 9 through 11 and 13", // 13:00 alone is no window
		"0 0,45 9-17":            "at minutes 0 and 45 of hours 9 through 17",
		"0 1-21/2 *":             "every other minute from 1 through 21 of every hour",
		"0 0-27/3 *":             "every 3rd minute from 0 through 27 of every hour",
		"0 0-24/3 *":             "at minutes 0, 3, 6, 9, 12, 15, 18, 21 and 24 of every hour",
		"0 0 1,2,4,6-9,11,13,15": "at minute 0 of hours 1, 2, 4, 6 through 9, 11, 13 and 15",
	} {
		s := setsOf(text + " * * *")
		expect.Equal(t, text, english.Times(s.Hours, s.Minutes, s.Seconds), want)
	}
}

// The texts are day, month, weekday and year.
func TestDates(t *testing.T) {
	for text, want := range map[string]string{
		"* * ? *":               " every day",
		"* 5 ? *":               " every day in May",
		"* 11-2 ? *":            " every day from November through February",
		"* 11-2 ? 2030":         " every day in January, February, November and December, in 2030",
		"* 1-3,7 ? *":           " every day in January, February, March and July",
		"* 1-3 ? 2030":          " every day from January through March, in 2030",
		"1,15 * ? *":            " on the 1st and 15th of every month",
		"1-7 3-5 ? *":           " on the 1st through 7th of each month from March through May",
		"28 * ? *":              " on the 28th of every month",
		"29 * ? *":              " on the 29th of every month that has such a day",
		"31 3-5 ? *":            " on the 31st of each month from March through May that has such a day",
		"29 2 ? *":              " on the 29th of February",
		"*/3 * ? *":             " on every 3rd day from the 1st through the 31st of every month",
		"1,L * ? *":             " on the 1st and on the last day of every month",
		"L-1 * ? *":             " on the day before the last day of every month",
		"L-3 * ? *":             " on the 3rd day before the last day of every month",
		"1W,15W * ? *":          " on the weekdays nearest the 1st and 15th of every month",
		"LW * ? *":              " on the last weekday of every month",
		"L-2W * ? *":            " on the weekday nearest the 2nd day before the last day of every month",
		"? * SUN,SAT *":         " on Saturdays and Sundays",
		"? 5 MON *":             " on Mondays in May",
		"? * FRI-MON *":         ", Friday through Monday",
		"? 5 MON-WED *":         ", Monday through Wednesday, in May",
		"? * TUE#1,TUE#3 *":     " on the first and third Tuesday of every month",
		"? * FRI#5 *":           " on the fifth Friday of every month that has such a day",
		"? 5 MON,FRIL *":        " on Mondays and the last Friday of the month, in May",
		"13 * &FRI *":           " on the 13th of every month, and only if it falls on a Friday",
		"1 * &MON-FRI *":        " on the 1st of every month, and only if it falls on a day from Monday through Friday",
		"1,15 5 |MON,THU *":     " on the 1st or 15th of the month or on any Monday or Thursday, but only in May",
		"* * ? 2030,2032":       " every day in 2030 and 2032",
		"* * ? 2030-2035":       " every day from 2030 through 2035",
		"* * ? 2000-2040/4":     " every day, every 4th year from 2000 through 2040",
		"? * MON-FRI 2030,2031": ", Monday through Friday, in 2030 and 2031",
	} {
		expect.Equal(t, text, cronexpr.MustParse("0 0 9 "+text).Describe(), "At 09:00"+want)
	}
	// Only the words for "every month" need the day rules.
	expect.Equal(t, "the days alone", english.Dates(setsOf("0 9 * * 1-5"), nil), "Monday through Friday")
}

func TestTimesBesideDates(t *testing.T) {
	for text, want := range map[string]string{
		"*/5 * * * *":              "Every 5 minutes",
		"*/5 * * * MON":            "Every 5 minutes on Mondays",
		"0 * * * MON":              "Every hour on the hour, on Mondays",
		"*/30 22-1 * * *":          "Every 30 minutes from 22:00 through 01:30",
		"*/30 22-1 * * MON":        "Every 30 minutes from 00:00 through 01:30 and from 22:00 through 23:30, on Mondays",
		"TZ=Asia/Tokyo 0 9 * * *":  "At 09:00 every day (Asia/Tokyo time)",
		"CRON_TZ=UTC */5 * * * 1 ": "Every 5 minutes on Mondays (UTC)",
	} {
		expect.Equal(t, text, cronexpr.MustParse(text).Describe(), want)
	}
	expect.Equal(t, "a zone with no name", english.Zone(time.FixedZone("", -12600)), "UTC-03:30")
}

func TestField(t *testing.T) {
	for text, want := range map[string][]string{
		"* * * * * ? *":               {"every second", "every minute", "every hour", "any day", "every month", "any day", "every year"},
		"5 0,30 9-17 1,L 6 &MON 2030": {"second 5", "minutes 0 and 30", "hours 9 through 17", "the 1st and the last day", "June", "Monday", "2030"},
	} {
		var got []string
		for f := range syntax.FieldCount {
			got = append(got, english.Field(setsOf(text), f))
		}
		expect.Equal(t, text, got, want)
	}
}
