package cronexpr

import (
	"fmt"
	"strings"
	"time"
)

// A Dialect settles the few points on which cron systems disagree. All share
// one grammar. The zero Dialect detects one from the shape of the text:
//
//	cron(...)                              EventBridge
//	5 fields                               Unix
//	6 fields with ? in a day field, or 7   Quartz
//	6 fields without ?                     Spring
type Dialect uint8

const (
	// Quartz has seconds and an optional year. Sunday is 1, and only one day
	// field may be restricted.
	Quartz Dialect = iota + 1
	// Spring has seconds. Sunday is 0 or 7, and both day fields must match.
	Spring
	// Unix is Debian's cron, with five fields. Sunday is 0 or 7. Either day
	// field may match, unless one starts with *.
	Unix
	// Kubernetes is robfig/cron, with five fields. Sunday is 0 or 7. Either day
	// field may match, unless one has an item * or */1.
	Kubernetes
	// EventBridge is Amazon's, with a year and no seconds, bare or in cron(...).
	// Sunday is 1, and only one day field may be restricted.
	EventBridge
)

// A dayRule says what it means to restrict both day fields.
type dayRule uint8

const (
	refuseBothDays dayRule = iota
	matchBothDays
	eitherUnlessLeadingStar
	eitherUnlessStarItem
)

type dialectRules struct {
	name         string
	first        field
	fewest, most int  // fields
	sunday       int  // Sunday's lowest number; the highest weekday is always 7
	stepsToSeven bool // a/n runs on past Saturday to 7, Sunday
	mondayFirst  bool // */n starts on Monday, SUN is 7, and a range from 7 starts at 0
	bothDays     dayRule
}

var dialects = [...]dialectRules{
	0:           {name: "auto"},
	Quartz:      {name: "Quartz", first: secondField, fewest: 6, most: 7, sunday: 1, bothDays: refuseBothDays},
	Spring:      {name: "Spring", first: secondField, fewest: 6, most: 6, stepsToSeven: true, mondayFirst: true, bothDays: matchBothDays},
	Unix:        {name: "Unix", first: minuteField, fewest: 5, most: 5, stepsToSeven: true, bothDays: eitherUnlessLeadingStar},
	Kubernetes:  {name: "Kubernetes", first: minuteField, fewest: 5, most: 5, bothDays: eitherUnlessStarItem},
	EventBridge: {name: "EventBridge", first: minuteField, fewest: 6, most: 6, sunday: 1, bothDays: refuseBothDays},
}

func (d Dialect) isKnown() bool { return int(d) < len(dialects) }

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

// Parse compiles an expression, detecting its [Dialect]. Six fields with a ?
// are read as Quartz, where weekday 1 is Sunday: for a Spring expression with ?
// and weekday numbers, use a [Parser]. Any error is a [*SyntaxError].
func Parse(text string) (Expression, error) { return Parser{}.Parse(text) }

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
func (p Parser) Parse(text string) (Expression, error) {
	var r reader
	if r.read(p, text); r.faults != nil {
		return Expression{}, r.faults[0]
	}
	return r.out, nil
}

// A reader is the state of one parse. Tokens are passed as arguments and not
// kept here, which lets them stay on the stack.
type reader struct {
	text     string // cut at the end of the fields; offsets are the caller's
	from     int    // where the fields begin
	hashKey  string
	detected bool
	rules    *dialectRules
	layout   layout

	written [fieldCount]spelling
	sets    [fieldCount]uint64 // the plain values, counted from each field's lowest
	out     Expression
	faults  []*SyntaxError // at most one for each field
}

// A spelling records how a field was written, where that matters beyond the
// values it selects.
type spelling struct {
	start, end uint16
	traits     trait
}

type trait uint16

const (
	isWild      trait = 1 << iota // nothing but * or ?
	leadingStar                   // starts with * or ?
	starItem                      // has an item *, ? or */1
	bareStar                      // has an item * in a list
	hasStep                       // has an item with /n
	hasNumber                     // has a value written in digits
	hasOrdinal                    // has a weekday number with L or #
)

func (r *reader) wrote(f field, t trait) bool { return r.written[f].traits&t != 0 }

func (r *reader) fail(err *SyntaxError) { r.faults = append(r.faults, err) }

func (r *reader) read(p Parser, text string) {
	r.hashKey, r.detected = p.HashKey, p.Dialect == 0
	r.out.loc, r.out.dialect = p.Location, p.Dialect
	if err := r.readFrame(text); err != nil {
		r.fail(err)
		return
	}
	if r.rules != nil {
		return // a macro
	}

	var buffer [48]token
	toks := lex(buffer[:], r.text, r.from, &r.layout)
	if r.readFields(toks); r.faults != nil {
		if cause := r.commonCause(toks); cause != nil {
			r.faults = []*SyntaxError{cause}
		}
	}
}

func (r *reader) readFields(toks []token) {
	if r.out.dialect == 0 {
		r.out.dialect = detect(toks, &r.layout)
	}
	r.rules = &dialects[r.out.dialect]
	if r.layout.count < r.rules.fewest || r.layout.count > r.rules.most {
		r.fail(r.wrongFieldCount(toks))
		return
	}

	for i, start := range r.layout.starts[:r.layout.count] {
		f := r.rules.first + field(i)
		if toks[start+1].kind == tokEnd && r.readLone(f, &toks[start]) {
			continue
		}
		if err := r.readField(f, toks[start:]); err != nil {
			r.fail(err)
		}
	}
	if r.detected && r.rules.first == secondField && r.wrote(weekdayField, hasNumber) {
		r.refuseAmbiguousWeekday(toks)
	}
	if r.faults == nil {
		r.refuseBothDays()
		r.compile()
	}
}

// detect chooses the dialect nearest to the shape of the text.
func detect(toks []token, l *layout) Dialect {
	switch {
	case l.count < 6:
		return Unix
	case l.count > 6, toks[l.starts[dayField]].kind == tokQuestion, toks[l.starts[weekdayField]].kind == tokQuestion:
		return Quartz
	default:
		return Spring
	}
}

func (r *reader) refuseBothDays() {
	if r.rules.bothDays == refuseBothDays && !r.wrote(dayField, isWild) && !r.wrote(weekdayField, isWild) {
		r.fail(r.fieldFault(weekdayField,
			r.rules.name+" does not allow both a day of month and a weekday",
			"write ? in one of them; to require both, use Spring's six fields, and to accept either, Unix's five"))
	}
}

func (r *reader) meansEitherDay(rule dayRule) bool {
	traits := r.written[dayField].traits | r.written[weekdayField].traits
	return rule == eitherUnlessLeadingStar && traits&leadingStar == 0 ||
		rule == eitherUnlessStarItem && traits&starItem == 0
}

// String returns the dialect's name, or "auto" for the zero Dialect.
func (d Dialect) String() string {
	if !d.isKnown() {
		return fmt.Sprintf("Dialect(%d)", uint8(d))
	}
	return dialects[d].name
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
	name := strings.TrimSpace(string(text))
	for i := range dialects {
		if name == "" || strings.EqualFold(name, dialects[i].name) {
			*d = Dialect(i)
			return nil
		}
	}
	return fmt.Errorf("cronexpr: unknown dialect %q; the dialects are quartz, spring, unix, kubernetes, eventbridge and auto", shorten(name))
}
