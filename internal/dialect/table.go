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
	Systemd
	GitHub
	Cloudflare
	NodeCron
	Robfig
	Gorhill
	BusyBox
)

const (
	asciiSpaces   = " \t\n\v\f\r"
	unicodeSpaces = asciiSpaces + "\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"
)

// Kubernetes reads its schedules with robfig/cron.
var robfigRefuses = []Pattern{hash, spaced, seven, reversed, bareStep, longName, lastDay, workday, loneL, nthWeekday}

// Table has the rows. docs/systems.md says which version each describes, and
// interop/systems tests them against the real ones.
var Table = [...]Rules{
	Auto: {Name: "auto", Grammar: cron},
	Quartz: {
		Name: "Quartz", Grammar: cron, First: syntax.Second, Last: syntax.Year, OptionalLast: true,
		Sunday: 1, Skips: EmptyItems, KeepsSpacedLists: true, BothDays: Refuse,
		Refuses: []Pattern{hash, spaced, listedLoneL,
			{Name: listedLoneL.Name, all: NthWeekday | Listed, none: Sharp},
			{Name: "a second # in a list", all: Sharp | AfterSharp},
			{Name: "a range from a name to a number or back", all: Mixed, none: LongFirst},
			{Name: "a step above the field's highest value", all: StepAboveMax, none: Ranged | NamedFirst, in: notInYear},
		},
		Misreads: []Misreading{
			{Pattern{Name: longName.Name, all: LongFirst}, FirstNameOnly},
			{steppedNames, IgnoresStep},
			{listedNth, SharpOnLowest},
		},
		Blanks: " \t", Padding: asciiSpaces, SkipsJunk: true,
		Quirks: []Quirk{oneQuestion, workdayWithTimes, workdayInList, lateStart, dayHidesLastDay, farYears, overflow(Refused, 32)},
		Clock:  Clock{Skipped: Loses, Repeated: SecondPass},
		Twin:   Spring, ZoneSetting: "the trigger's time zone", ZoneNames: JavaZones,
	},
	Spring: {
		Name: "Spring", Grammar: cron, First: syntax.Second, Last: syntax.Weekday,
		StepsToSeven: true, MondayFirst: true, Skips: PlusSigns, BothDays: Both,
		Refuses: []Pattern{hash, spaced, reversed, bareStep, longName, zeroOffset, offsetW, loneL,
			{Name: "l or w in lower case", all: Lower, in: inDay},
		},
		Blanks: " ", Padding: asciiSpaces, MacroPadding: asciiSpaces, Macros: AnyCase, Event: "-",
		Quirks: []Quirk{offsetLeavesMonth, workdayAtMonthEnd, firstWorkday, overflow(Refused, 32)},
		Clock:  Clock{Skipped: Loses, Repeated: BothPasses},
		Twin:   Quartz, ZoneSetting: "the zone attribute", ZoneNames: JavaZones,
	},
	Unix: {
		Name: "Unix", Program: "Debian cron", Grammar: cron, First: syntax.Minute, Last: syntax.Weekday,
		StepsToSeven: true, BothDays: Either, BothIf: syntax.LeadingStar,
		Refuses: []Pattern{question, hash, spaced, bareStep, openStep, longName, lastDay, workday, loneL,
			{Name: "L after a weekday", all: NthWeekday, none: Sharp},
		},
		Misreads: []Misreading{{reversed, SelectsNothing}, {Pattern{Name: "# after a weekday", all: Sharp}, EndsAtSharp}},
		Blanks:   " \t", Padding: " \t", MacroPadding: " \t", SkipsJunk: true, Macros: LowerCase, Event: "@reboot",
		Quirks:    []Quirk{overflow(Bug, 32)},
		Clock:     Clock{Skipped: AfterGap, Repeated: FirstPass, Starred: &Clock{Skipped: Loses, Repeated: BothPasses}},
		ZoneNames: LibcZones,
		Twin:      Kubernetes, WeekdayNumbers: true, // its manual rules out lists and ranges of names
	},
	Kubernetes: {
		Name: "Kubernetes", Grammar: cron, First: syntax.Minute, Last: syntax.Weekday,
		QuestionIsStar: true, Skips: EmptyItems | PlusSigns, BothDays: Either, BothIf: syntax.StarItem,
		Refuses: robfigRefuses,
		Blanks:  unicodeSpaces, Padding: unicodeSpaces, Macros: LowerCase, Intervals: EveryMacro,
		Quirks: []Quirk{overflow(Refused, 64)},
		Clock:  Clock{Skipped: Loses, Repeated: BothPasses},
		Twin:   Unix, ZoneSetting: "spec.timeZone", WeekdayNumbers: true,
	},
	EventBridge: {
		Name: "EventBridge", Grammar: cron, First: syntax.Minute, Last: syntax.Year, Wrapped: true,
		Sunday: 1, BothDays: Refuse,
		Refuses: []Pattern{hash, spaced, {Name: "# in a list of weekdays", all: Sharp | Listed}},
		Undocumented: []Pattern{bareStep, fullStep, longName, steppedNames, listedL, listedW, listedNth, listedLoneL,
			{Name: "L-n", all: Offset},
			{Name: "a step in the weekday field", all: Stepped, in: inWeekday},
		},
		Blanks: " \t", Intervals: RateCall,
		Quirks:      []Quirk{oneQuestion, needsWrapper, atMost256, workdayPastMonthEnd(Undocumented, "")},
		Clock:       Clock{Skipped: Loses, Repeated: FirstPass},
		ZoneSetting: "the schedule's time zone", UnixHabits: true,
	},
	Systemd: {
		Name: "systemd", Grammar: OnCalendar, First: syntax.Second, Last: syntax.Year, OptionalLast: true,
		BothDays: Narrow,
		Refuses:  []Pattern{spaced, partName},
		Blanks:   " ", Padding: " ", MacroPadding: " ", Macros: AnyCase,
		Quirks: []Quirk{strayCalendarSpace, zoneSpelling, longCalendarList, deepFromEnd, longSecondsStep, overflow(Refused, 32),
			overshoot(syntax.Second), overshoot(syntax.Minute), overshoot(syntax.Hour), overshoot(syntax.Day)},
		Clock:           Clock{Skipped: Loses, Repeated: FirstPass},
		WithZone:        func(name, text string) string { return text + " " + name },
		IntervalSetting: "OnUnitActiveSec= in place of OnCalendar=",
	},
	GitHub: {
		Name: "GitHub", Program: "GitHub Actions", Grammar: cron, First: syntax.Minute, Last: syntax.Weekday,
		BothDays: Either, BothIf: syntax.LeadingStar,
		Refuses:      []Pattern{question, hash, spaced, seven, lastDay, workday, loneL, nthWeekday},
		Undocumented: []Pattern{reversed, bareStep, longName},
		Blanks:       " \t", Padding: asciiSpaces,
		Quirks:      []Quirk{underFiveMinutes, closeAcrossHours, starredBothDays},
		Clock:       Clock{Skipped: AfterGap},
		ZoneSetting: "the timezone key", WeekdayNumbers: true,
	},
	Cloudflare: {
		Name: "Cloudflare", Grammar: cron, First: syntax.Minute, Last: syntax.Weekday,
		Sunday: 1, BothDays: Either, BothIf: syntax.Wild,
		Refuses: []Pattern{question, hash, spaced, bareStep, fullStep, longName, zeroOffset, listedL, listedW, listedNth, listedLoneL,
			{Name: "l or w in lower case", all: Lower},
			{Name: "* at the start of a list", all: Star | Listed, none: Later},
		},
		Misreads: []Misreading{
			{Pattern{Name: "* in a list", all: Star | Later}, LowestValue},
			{Pattern{Name: reversed.Name, all: Reversed, none: Skipping}, StartsEarly},
			{Pattern{Name: reversed.Name, all: Reversed, in: []syntax.Field{syntax.Day, syntax.Month, syntax.Weekday}}, LosesLowest},
		},
		Blanks: " \t",
		Quirks: []Quirk{offsetWorkday, workdayPastMonthEnd(Bug, "it can also fire on a Friday that ends a month without that day")},
		Clock:  Clock{OnlyUTC: true}, UnixHabits: true,
	},
	NodeCron: {
		Name: "node-cron", Grammar: cron, First: syntax.Second, Last: syntax.Weekday, OptionalFirst: true,
		BothDays: Both,
		Refuses: []Pattern{hash, spaced, bareStep, openStep, partName, zeroOffset, offsetW, loneL,
			{Name: "a leading zero beside # or L", all: NthWeekday | ZeroPadded},
			{Name: "three digits before W", all: Workday | ThreeDigits},
			{Name: "three digits after L", all: LastDay | ThreeDigits},
		},
		Caveats: []Warning{
			{reversed, "before 4.6 it swaps the ends, so that 22-2 is 2 to 22"},
			{Pattern{Name: "a range that ends on weekday 7", all: Ranged | EndsOnSeven, in: inWeekday}, "before 4.6 it reads the 7 as 0 and swaps the ends"},
			{nthWeekday, "before 4.5 it reads that as every such weekday, or refuses it"},
			{Pattern{Name: workday.Name, all: Workday, Advice: "use node-cron 4.6 or later"}, "before 4.6 it ignores the W, or refuses it"},
		},
		Blanks: " ", Padding: " ", MacroPadding: unicodeSpaces + "\ufeff", Macros: AnyCase,
		Quirks:      []Quirk{impossibleDate},
		Clock:       Clock{Skipped: Loses, Repeated: FirstPass},
		ZoneSetting: "the timezone option", WeekdayNumbers: true,
	},
	Robfig: {
		Name: "Robfig", Program: "robfig/cron", Grammar: cron, First: syntax.Second, Last: syntax.Weekday, OptionalFirst: true,
		QuestionIsStar: true, Skips: EmptyItems | PlusSigns, BothDays: Either, BothIf: syntax.StarItem,
		Refuses: robfigRefuses,
		Blanks:  unicodeSpaces, Padding: unicodeSpaces, Macros: LowerCase, Intervals: EveryMacro, OwnEvery: true,
		Quirks:   []Quirk{oddPrefix, overflow(Refused, 64)},
		Clock:    Clock{Skipped: Loses, Repeated: BothPasses},
		WithZone: syntax.PrefixZone, EmptyZone: "UTC", WeekdayNumbers: true,
	},
	Gorhill: {
		Name: "Gorhill", Program: "gorhill/cronexpr", Grammar: cron,
		First: syntax.Second, Last: syntax.Year, OptionalFirst: true, OptionalLast: true,
		QuestionIsStar: true, Skips: EmptyItems, BothDays: Either, BothIf: syntax.BareStar,
		Refuses: []Pattern{hash, spaced, bareStep, partName, loneL,
			{Name: "L-n", all: Offset},
			{Name: "a step after ?", all: Question | Stepped},
			{Name: "a leading zero after #", all: PaddedN},
			{Name: "a number of three digits", all: ThreeDigits, in: notInYear},
			{Name: "a year with a leading zero", all: ZeroPadded, in: []syntax.Field{syntax.Year}},
			{Name: "a year after 2099", all: After2099, Advice: "end the years by 2099, or write *"},
			{Name: "a step above the field's highest value", all: StepAboveMax, evenAfterStar: true},
			{Name: fullStep.Name, all: FullStep, in: inWeekday, evenAfterStar: true},
			{Name: "a step above 59, or of three digits", all: LongStep, evenAfterStar: true},
		},
		Misreads: []Misreading{
			{Pattern{Name: "a weekday with a leading zero", all: ZeroPadded, in: inWeekday}, PaddedIsSunday},
			{Pattern{Name: "a range with weekday 7", all: Ranged | Seven, in: inWeekday}, SevenIsZero},
			{reversed, SelectsNothing},
		},
		Blanks: " \t\n\f\r", Padding: " \t\n\f\r", MacroPadding: " \t\n\f\r", StarEndsList: true, Macros: LowerCase,
		Quirks:      []Quirk{noMidnight, paddedMonth, sundayToSunday},
		ZoneSetting: "the zone of the program that reads it", WeekdayNumbers: true,
	},
	BusyBox: {
		Name: "BusyBox", Grammar: cron, First: syntax.Minute, Last: syntax.Weekday,
		DayZero: true, BothDays: Either, BothIf: syntax.StarItem,
		Refuses: []Pattern{hash, spaced, {Name: "#, which starts a comment there", all: Sharp}},
		Misreads: []Misreading{
			{Pattern{Name: seven.Name, all: EndsOnSeven, none: LongFirst, in: inWeekday}, SevenFillsWeek},
			{question, StopsAtError}, {bareStep, StopsAtError}, {longName, StopsAtError}, {lastDay, StopsAtError},
			{workday, StopsAtError}, {loneL, StopsAtError}, {nthWeekday, StopsAtError},
			{openStep, IgnoresOpenStep},
			{Pattern{Name: fullStep.Name, all: StarStep | StepAboveMax, in: inDay}, OnlyDayZero},
		},
		Caveats: []Warning{{Pattern{Name: "a step after * in the day of month", all: StarStep | Skipping, in: inDay},
			"it counts from day 0: */2 is the even days, and the odd ones in other crons"}},
		Blanks: " \t", Padding: " \t", MacroPadding: " \t", SkipsJunk: true, Macros: LowerCase, Event: "@reboot",
		Quirks:    []Quirk{overflow(Bug, 32)},
		Clock:     Clock{Skipped: Loses, Repeated: BothPasses},
		ZoneNames: LibcZones, WeekdayNumbers: true,
	},
}

// Row returns the row with a number that may come from a user, or Auto's if there is none.
func Row(number uint8) *Rules {
	if int(number) >= len(Table) {
		return &Table[Auto]
	}
	return &Table[number]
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
