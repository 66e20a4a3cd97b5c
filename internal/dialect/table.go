package dialect

import "github.com/cronexpr/cronexpr/internal/syntax"

// The rows of the table, numbered as the root package's Dialect.
const (
	Auto = iota
	Quartz
	Spring
	Unix
	Kubernetes
	EventBridge
)

var Table = [...]Rules{
	Auto: {Name: "auto"},
	Quartz: {
		Name: "Quartz", First: syntax.Second, Last: syntax.Year, OptionalLast: true,
		Sunday: 1, BothDays: Refuse,
		Has:         LastDay | Workday | OffsetWorkday | NthWeekday | LastDayInList | LastDayPastStart | WorkdayOnMonthEnd,
		ZoneSetting: "the trigger's time zone",
	},
	Spring: {
		Name: "Spring", First: syntax.Second, Last: syntax.Weekday,
		StepsToSeven: true, MondayFirst: true, BothDays: Both,
		Has:         LastDay | Workday | NthWeekday | LastDayInList | WorkdayInList | NthWeekdayInList,
		ZoneSetting: "the zone attribute",
	},
	Unix: {
		Name: "Unix", First: syntax.Minute, Last: syntax.Weekday,
		StepsToSeven: true, BothDays: Either, BothIf: syntax.LeadingStar,
		WeekdayNumbers: true, // Debian's manual rules out lists and ranges of names
	},
	Kubernetes: {
		Name: "Kubernetes", First: syntax.Minute, Last: syntax.Weekday,
		BothDays: Either, BothIf: syntax.StarItem,
		WeekdayNumbers: true, Intervals: EveryMacro, ZoneSetting: "spec.timeZone",
	},
	EventBridge: {
		Name: "EventBridge", First: syntax.Minute, Last: syntax.Year, Wrapped: true,
		Sunday: 1, BothDays: Refuse,
		Has:       LastDay | Workday | OffsetWorkday | NthWeekday | LastDayPastStart | WorkdayOnMonthEnd,
		Intervals: RateCall, ZoneSetting: "the schedule's time zone",
	},
}

// Detect returns the row nearest to the shape of a text: its number of fields,
// and whether, counting from seconds, a day field starts with a ?.
func Detect(fields int, hasQuestion bool) uint8 {
	switch {
	case fields < 6:
		return Unix
	case fields > 6, hasQuestion:
		return Quartz
	default:
		return Spring
	}
}
