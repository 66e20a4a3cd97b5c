// Package cronexpr parses cron expressions and finds their fire times in any
// time zone.
//
//	e, err := cronexpr.Parse("0 15 10 ? * 6L") // 10:15 on the last Friday
//	next := e.Next(time.Now())
//
// # Syntax
//
// An expression has these fields, of which the first and the last may be
// missing, as the [Dialect] decides:
//
//	second minute hour day-of-month month weekday year
//
// Each field is a list of items:
//
//	?  *              every value (? only as a whole day field)
//	5  MON  1-5       a value, a name, a range; 22-2 wraps
//	*/15  5/15  1-9/2 steps
//	L  L-3            the last day of the month, three days before it
//	15W  LW  L-3W     the nearest Monday to Friday within the month
//	FRIL  FRI#3       the last Friday of the month, the third
//	H  H/15  H(0-7)   a value or phase hashed from Parser.HashKey
//
// The macros @yearly, @annually, @monthly, @weekly, @daily, @midnight and
// @hourly stand for whole expressions. A prefix CRON_TZ=Europe/Paris binds a
// zone.
//
// # Clock changes
//
// A time of day that the clock skips fires once, at the first instant after the
// gap, and one that the clock repeats fires on the first pass. So a daily job is
// never lost and never doubled. A cadence never goes silent: an expression that
// selects every hour, or whose minute field is * or has a step, fires on both
// passes.
package cronexpr
