package dialect

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A Text is a valid expression as it was written, and what it selects.
type Text struct {
	syntax.Source
	Sets syntax.Sets
}

// A Quirk is a limit or a bug that no one item shows.
type Quirk struct {
	Outcome string // the code of the finding
	Name    string // of what the text has
	Effect  string // of a misreading or a bug
	Advice  string // for when no text does better
	In      func(*Text) bool

	// The place to blame is the first item of Field with the traits At, or the zone.
	Field  syntax.Field
	At     Trait
	AtZone bool
}

// monthLengths returns, as a set, how long the months can be.
func monthLengths(months uint16) (lengths uint32) {
	for _, month := range syntax.Members(uint64(months)) {
		lengths |= 1<<zone.DaysIn(zone.CommonYear, month) | 1<<zone.DaysIn(zone.LeapYear, month)
	}
	return lengths
}

func (t *Text) hasQuestion(f syntax.Field) bool {
	return slices.ContainsFunc(t.ItemsOf(f), func(it syntax.Item) bool { return it.Form == syntax.Any })
}

// overflow is a step that does not fit the system's integers of a size in bits.
func overflow(outcome string, size int) Quirk {
	return Quirk{
		Outcome: outcome, Field: syntax.NoField, Name: "a step too large for its integers",
		Effect: "it wraps round to another step", Advice: "write a smaller step",
		In: func(t *Text) bool {
			return slices.ContainsFunc(t.Items, func(it syntax.Item) bool {
				if it.Step.Value < math.MaxUint16 { // where the lexer stops counting
					return false
				}
				_, err := strconv.ParseInt(t.At(it.Step.Span), 10, size)
				return err != nil
			})
		},
	}
}

// Quartz's, of which EventBridge shares the first.

var oneQuestion = Quirk{
	Outcome: Refused, Field: syntax.Weekday, Name: "a text without exactly one ? in its day fields",
	In: func(t *Text) bool {
		return t.Items != nil && t.hasQuestion(syntax.Day) == t.hasQuestion(syntax.Weekday)
	},
}

var workdayWithTimes = Quirk{
	Outcome: Bug, Field: syntax.Day, At: Workday, Name: "W with several times of day",
	Effect: "it can lose some of that day's runs", Advice: "use one trigger for each time of day",
	In: func(t *Text) bool {
		s := &t.Sets
		return !s.Workdays.IsEmpty() && bits.OnesCount64(s.Seconds)*bits.OnesCount64(s.Minutes)*bits.OnesCount32(s.Hours) > 1
	},
}

var workdayInList = Quirk{
	Outcome: Bug, Field: syntax.Day, At: Workday, Name: listedW.Name,
	Effect: "it can lose a run in months where W moves a day", Advice: "use one trigger for each W",
	In: func(t *Text) bool { return !t.Sets.Workdays.IsEmpty() && len(t.ItemsOf(syntax.Day)) > 1 },
}

var lateStart = Quirk{
	Outcome: Caveat, Field: syntax.Day, At: Workday, Name: "W",
	Effect: "a trigger that is created between a weekend day's time and the Monday that it moves to misses that run",
	Advice: "do not create or reschedule the trigger in those hours",
	In: func(t *Text) bool {
		w := t.Sets.Workdays
		return (w.FromStart != 0 || w.FromEnd<<1 != 0) && !workdayWithTimes.In(t) && !workdayInList.In(t)
	},
}

// Quartz orders L-n among the plain days as if every month had 31 days.
var dayHidesLastDay = Quirk{
	Outcome: Bug, Field: syntax.Day, At: LastDay, Name: "L-n with a day just after it",
	Effect: "it loses the run of L-n in February", Advice: "use one trigger for each",
	In: func(t *Text) bool {
		days := t.Sets.Days
		for _, length := range syntax.Members(uint64(monthLengths(t.Sets.Months))) {
			for _, n := range days.BeforeEnd() {
				day := length - n
				later := uint64(days.FromStart) >> max(day, 0)
				if next := day + bits.TrailingZeros64(later); day >= 1 && next > day && next < 31-n && next <= length {
					return true
				}
			}
		}
		return false
	},
}

// quartzHorizon is a hundred years after this was measured. A clock in its place
// would make Format's answer depend on the day.
const quartzHorizon = 2127

var farYears = Quirk{
	Outcome: Bug, Field: syntax.Year, Name: "a year more than 100 years ahead", Effect: "its search stops before it",
	In: func(t *Text) bool {
		years := t.Sets.Years.Members()
		next, _ := slices.BinarySearch(years, quartzHorizon-100)
		return next < len(years) && years[next] > quartzHorizon
	},
}

// Spring's.

var offsetLeavesMonth = Quirk{
	Outcome: Misread, Field: syntax.Day, At: Offset, Name: "L-n in a month too short for it",
	Effect: "it fires in the month before, and can return that time for ever",
	In: func(t *Text) bool {
		following := t.Sets.Months<<1&syntax.AllMonths | t.Sets.Months>>time.December<<time.January
		return slices.ContainsFunc(t.ItemsOf(syntax.Day), func(it syntax.Item) bool { // even beside a *
			return int(it.N.Value) >= zone.ShortestMonth(following)
		})
	},
}

var workdayAtMonthEnd = Quirk{
	Outcome: Bug, Field: syntax.Day, At: Workday, Name: "W at the end of a month",
	Effect: "it skips a month that ends on that day, a Sunday, and can fire in one that ends a day sooner",
	Advice: "write LW if the last weekday of the month is meant",
	In: func(t *Text) bool {
		lengths := monthLengths(t.Sets.Months)
		return t.Sets.Workdays.FromStart&(lengths|lengths<<1) != 0
	},
}

var firstWorkday = Quirk{
	Outcome: Bug, Field: syntax.Day, At: Workday, Name: "1W",
	Effect: "it loses the run of Monday the 3rd if its search starts on the Sunday before",
	In:     func(t *Text) bool { return syntax.Has(uint64(t.Sets.Workdays.FromStart), 1) },
}

// EventBridge's and Cloudflare's.

var needsWrapper = Quirk{
	Outcome: Refused, Field: syntax.NoField, Name: "fields that are not inside cron(...)",
	In: func(t *Text) bool { return t.Items != nil && !strings.Contains(t.Text[:t.Body.Start], "cron(") },
}

var atMost256 = Quirk{
	Outcome: Refused, Field: syntax.NoField, Name: "a text of more than 256 characters", Advice: "use several schedules",
	In: func(t *Text) bool { return len(t.Text) > 256 },
}

func workdayPastMonthEnd(outcome string, effect string) Quirk {
	return Quirk{
		Outcome: outcome, Field: syntax.Day, At: Workday, Name: "W on a day that a month lacks", Effect: effect,
		Advice: workdayAtMonthEnd.Advice,
		In:     func(t *Text) bool { return t.Sets.Workdays.FromStart&(monthLengths(t.Sets.Months)<<1) != 0 },
	}
}

var offsetWorkday = Quirk{
	Outcome: Bug, Field: syntax.Day, At: Workday | Offset, Name: offsetW.Name,
	Effect: "where that day is a Saturday, it can also fire on the Monday",
	In:     func(t *Text) bool { return t.Sets.Workdays.FromEnd<<1 != 0 },
}

// GitHub's.

var underFiveMinutes = Quirk{
	Outcome: Misread, Field: syntax.Minute, Name: "runs less than five minutes apart",
	Effect: "it runs a workflow once in five minutes at most", Advice: "leave five minutes or more, as */5 does",
	In: func(t *Text) bool { return crowded(t.Sets.Minutes) },
}

// As with */7, which fires at minute 56 and then at 0.
var closeAcrossHours = Quirk{
	Outcome: Bug, Field: syntax.Minute, Name: "runs less than five minutes apart at the turn of the hour",
	Effect: underFiveMinutes.Effect, Advice: underFiveMinutes.Advice,
	In: func(t *Text) bool {
		minutes, hours := t.Sets.Minutes, t.Sets.Hours
		return hours&(hours>>1|hours<<23) != 0 && !crowded(minutes) && crowded(minutes>>30|minutes<<30)
	},
}

func crowded(minutes uint64) bool { return minutes&(minutes>>1|minutes>>2|minutes>>3|minutes>>4) != 0 }

var starredBothDays = Quirk{
	Outcome: Undocumented, Field: syntax.Weekday, Name: "both day fields with both having to match",
	In: func(t *Text) bool { return t.Sets.RestrictsBothDays() && !t.Sets.EitherDay },
}

// node-cron's.

var impossibleDate = Quirk{
	Outcome: Refused, Field: syntax.Day, Name: "a date that no chosen month has", Advice: "change the day or the month",
	In: func(t *Text) bool {
		s := &t.Sets
		return s.Days.FromEnd == 0 && s.Workdays.IsEmpty() && bits.TrailingZeros32(s.Days.FromStart) >= bits.Len32(monthLengths(s.Months))
	},
}
