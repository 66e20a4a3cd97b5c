// Package cronexpr parses cron expressions and finds their fire times in any
// time zone.
//
//	e, err := cronexpr.Parse("0 15 10 ? * 6L") // 10:15 on the last Friday
//	next := e.Next(time.Now())
//
// # Coming from another library
//
// Name its dialect, and each text keeps its meaning:
//
//	e, err := cronexpr.Parser{Dialect: cronexpr.Gorhill}.Parse(text) // or cronexpr.Robfig
//
// Do not just swap the import of gorhill/cronexpr or a fork, which share this
// package's name. Their sixth field is the year, where [Parse] takes six fields to
// start with seconds: "0 2 * * * *" is daily there, and hourly here.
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

import (
	"fmt"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Dialect settles the few points on which cron systems disagree. The zero
// Dialect detects one from the shape of the text:
//
//	cron(...)                              EventBridge
//	5 fields                               Unix
//	6 fields with ? in a day field, or 7   Quartz
//	6 fields without ?                     Spring
type Dialect uint8

const (
	// Quartz has seconds and an optional year. Sunday is 1, and only one day
	// field may be restricted.
	Quartz Dialect = dialect.Quartz
	// Spring has seconds. Sunday is 0 or 7, and both day fields must match.
	Spring Dialect = dialect.Spring
	// Unix is Debian's cron, with five fields. Sunday is 0 or 7. Either day
	// field may match, unless one starts with *.
	Unix Dialect = dialect.Unix
	// Kubernetes is a CronJob's, with five fields. Sunday is 0. Either day field
	// may match, unless one has an item *, ? or */1.
	Kubernetes Dialect = dialect.Kubernetes
	// EventBridge is Amazon's, with a year and no seconds, bare or in cron(...).
	// Sunday is 1, and only one day field may be restricted.
	EventBridge Dialect = dialect.EventBridge

	// The rest are never detected.

	// Systemd is the OnCalendar= grammar of systemd.time(7), in whole seconds,
	// as in "Mon..Fri *-*-* 09:00 Europe/Paris". Weekday and date must both match.
	Systemd Dialect = dialect.Systemd
	// GitHub is GitHub Actions', with five fields. Sunday is 0, and the day
	// fields are as in Unix.
	GitHub Dialect = dialect.GitHub
	// Cloudflare is that of Cloudflare Workers, with five fields. Sunday is 1.
	// Either day field may match, unless one is just *.
	Cloudflare Dialect = dialect.Cloudflare
	// NodeCron is the npm package node-cron's, with five fields, or six with
	// seconds first. Sunday is 0 or 7, and both day fields must match.
	NodeCron Dialect = dialect.NodeCron
	// Robfig is robfig/cron 3, with five fields, or six with seconds first. It is
	// otherwise as Kubernetes, and takes a CRON_TZ prefix.
	Robfig Dialect = dialect.Robfig
	// Gorhill is gorhill/cronexpr and its forks, as in Nomad and supercronic. A
	// sixth field is the year, and only seven start with seconds. Sunday is 0 or 7.
	// Either day field may match, unless one has an item * or ?.
	Gorhill Dialect = dialect.Gorhill
	// BusyBox is its crond, as in Alpine Linux, with five fields. Sunday is 0, and
	// */2 is the even days of the month. Either day field may match, unless the day
	// of month is * or the weekdays are all selected.
	BusyBox Dialect = dialect.BusyBox
)

func (d Dialect) isKnown() bool         { return int(d) < len(dialect.Table) }
func (d Dialect) rules() *dialect.Rules { return &dialect.Table[d] }

// String returns the dialect's name, or "auto" for the zero Dialect.
func (d Dialect) String() string {
	if !d.isKnown() {
		return fmt.Sprintf("Dialect(%d)", uint8(d))
	}
	return d.rules().Name
}

// MarshalText returns the dialect's name in lower case.
func (d Dialect) MarshalText() ([]byte, error) {
	if !d.isKnown() {
		return nil, fmt.Errorf("cronexpr: unknown %v", d)
	}
	return []byte(strings.ToLower(d.String())), nil
}

// UnmarshalText reads a dialect's name in any letter case. Empty text is "auto".
func (d *Dialect) UnmarshalText(text []byte) error {
	name := syntax.Trim(string(text))
	letters := func(s string) string { return strings.ReplaceAll(s, "-", "") } // NodeCron is node-cron
	var known []string
	for i := range dialect.Table {
		known = append(known, strings.ToLower(dialect.Table[i].Name))
		if name == "" || strings.EqualFold(letters(name), letters(known[i])) {
			*d = Dialect(i)
			return nil
		}
	}
	return fmt.Errorf("cronexpr: unknown dialect %q; the dialects are %s and auto", syntax.Excerpt(name), strings.Join(known[1:], ", "))
}

// A Parser holds the settings for reading expressions. The zero Parser is the
// one that [Parse] uses.
type Parser struct {
	// Dialect is the dialect to read. Zero detects it, and refuses text whose
	// meaning would be a guess.
	Dialect Dialect
	// Location binds expressions that have no CRON_TZ prefix. If it is nil they
	// work in the zone of each time they are given.
	Location *time.Location
	// HashKey, usually a job's name, chooses the value of each H. The same key
	// gives the same values in every release.
	HashKey string
}

// Parse compiles an expression, detecting its [Dialect]. Any error is a
// [*SyntaxError].
func Parse(text string) (e Expression, err error) {
	err = new(Parser).parse(text, &e)
	return e, err
}

// MustParse is like [Parse] but panics on an error. It is for text in the
// source code.
func MustParse(text string) Expression {
	e, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return e
}

// Parse compiles an expression of up to 4,096 bytes. Any error is a
// [*SyntaxError].
func (p Parser) Parse(text string) (e Expression, err error) {
	err = p.parse(text, &e)
	return e, err
}

// parse fills in e, which is too large to hand from call to call.
func (p *Parser) parse(text string, e *Expression) error {
	// A clean macro needs no reader.
	if m := findMacro(text); m != nil && p.Dialect == 0 {
		e.fields, e.loc, e.dialect = *m, p.Location, Unix
		return nil
	}
	return p.parseFields(text, e)
}

func (p *Parser) parseFields(text string, e *Expression) error {
	var r reader
	r.read(*p, text)
	if r.faults != nil {
		return r.errors()[0]
	}
	*e = r.out
	return nil
}
