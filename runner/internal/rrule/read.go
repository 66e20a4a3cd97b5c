package rrule

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/hint"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/scan"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// This file reads the lines. parts.go reads what is within an RRULE.

var (
	// line is the start of a line of iCalendar, or of an RRULE without its name.
	line = syntax.Pattern(`(?i)^((DTSTART|RRULE|EXDATE|RDATE|EXRULE|DTEND|DURATION|BEGIN|END|UID|SUMMARY)\b|(FREQ|INTERVAL|COUNT|UNTIL|WKST|BY[A-Z]+)=)`)
	// otherLine is the start of any line of iCalendar.
	otherLine = syntax.Pattern(`(?i)^[A-Z][A-Z-]+[:;]`)
	// part is the start of a rule part, known or not.
	part = syntax.Pattern(`(?i)^([A-Z][A-Z-]*\s*=|(FREQ|INTERVAL|COUNT|WKST|BY[A-Z]+)\b)`)
)

// Begins reports whether a text begins with a recurrence.
func Begins(text string) bool { return line().MatchString(text) }

// A reader reads one Recurrence.
type reader struct {
	scan.Scanner
	Recurrence
	startForm form         // absent until DTSTART is read
	times     []zonedStamp // of EXDATE and RDATE, which may come before DTSTART
	clockPart scan.Word    // the first BYHOUR, BYMINUTE or BYSECOND
}

// A zonedStamp is a time of EXDATE or RDATE as it was read.
type zonedStamp struct {
	stamp
	loc  *time.Location // its TZID
	list *[]stamp       // where it belongs: excluded or listed
	word scan.Word
}

// Read reads the lines at the scanner's position. They end where the text goes on
// with something else. A DTSTART with no zone is in loc, if that is not nil.
func Read(s *scan.Scanner, loc *time.Location) (*Recurrence, *cronexpr.SyntaxError) {
	text, origin := unfold(s.Rest())
	r := reader{Scanner: scan.Scanner{Text: text}}
	if err := r.read(loc); err != nil {
		err.Offset = s.Pos + origin(err.Offset)
		return nil, err
	}
	s.Pos += origin(r.Pos)
	c := r.Recurrence // without the text
	return &c, nil
}

// unfold joins the lines that were folded as the RFC has it, with a line end and
// one blank. origin turns an offset in the result into one in text.
func unfold(text string) (joined string, origin func(int) int) {
	var b strings.Builder
	var cuts []int // for each byte that was left out, the offset after it in the result
	for {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			b.WriteString(text)
			break
		}
		head, rest := text[:end], strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
		// A line that is merely indented is no fold.
		next := strings.TrimLeft(rest, " \t")
		if len(next) == len(rest) || isWholeLine().MatchString(next) || scan.BeginsClause(next) {
			b.WriteString(text[:len(text)-len(rest)])
			text = rest
			continue
		}
		kept := strings.TrimRight(head, " \t") // which an editor may have added
		b.WriteString(kept)
		cuts = append(cuts, slices.Repeat([]int{b.Len()}, len(text)-len(kept)-len(rest)+1)...)
		text = rest[1:]
	}
	return b.String(), func(offset int) int {
		before, _ := slices.BinarySearch(cuts, offset+1)
		return offset + before
	}
}

var isWholeLine = syntax.Pattern(`(?i)^((DTSTART|RRULE|EXDATE|RDATE|EXRULE|DTEND|DURATION)[:;]|FREQ=)`)

func (r *reader) read(loc *time.Location) *cronexpr.SyntaxError {
	for Begins(r.Rest()) {
		if err := r.readLine(); err != nil {
			return err
		}
		r.skipSemicolon()
		r.SkipBlanks()
	}
	switch {
	case otherLine().MatchString(r.Rest()):
		return foreignLine(r.Word(":;"))
	case r.startForm == absent:
		return scan.Word{}.Error("missing-part", "a rule needs a DTSTART", "add a line such as DTSTART;TZID=Europe/Berlin:20270105T090000")
	case r.rules == nil:
		return r.Here().Error("missing-part", "there is no RRULE", "add a line such as RRULE:FREQ=WEEKLY, or write @once for one instant")
	case r.startForm == date && r.clockPart.Text != "":
		return r.clockPart.Error("forbidden-part", "a rule whose DTSTART is a date has no times of day", "give DTSTART a time, as in 20270105T090000")
	}
	r.Zone = cmp.Or(r.Zone, loc)
	return r.settleTimes()
}

// skipSemicolon passes over a semicolon after a line, unless that begins the next
// part of a union.
func (r *reader) skipSemicolon() {
	ahead := r.Scanner
	if !ahead.Take(";") {
		return
	}
	ahead.SkipBlanks()
	rest := ahead.Rest()
	another := r.startForm != absent && r.rules != nil && syntax.HasPrefix(rest, "DTSTART")
	if rest == "" || rest[0] == ')' || rest[0] == ';' || scan.BeginsClause(rest) || Begins(rest) && !another {
		r.Scanner = ahead
	}
}

func (r *reader) readLine() *cronexpr.SyntaxError {
	name := r.Word(":;=")
	switch upper := strings.ToUpper(name.Text); {
	case strings.HasPrefix(r.Rest(), "=") && (r.rules == nil || upper == "FREQ") && upper != "DTSTART":
		r.Pos = name.Start
		return r.readRule()
	case strings.HasPrefix(r.Rest(), "=") && upper != "DTSTART":
		return name.Error("bad-item", "this part stands outside its RRULE", `put ";" between the parts of a rule`)
	case upper == "RRULE" && r.Take(":"):
		return r.readRule()
	case upper == "RRULE":
		return name.Error("bad-item", `want ":" and the parts of the rule`, "write RRULE:FREQ=WEEKLY")
	case upper == "DTSTART" && r.startForm != absent:
		// rrule.js writes the start again before each rule of a set.
		again := reader{Scanner: r.Scanner}
		err := again.readTimes(upper)
		if err == nil && again.start.Equal(r.start) && again.startForm == r.startForm && again.Zone == r.Zone {
			r.Scanner = again.Scanner
			return nil
		}
		return name.Error("repeated-part", "there is a DTSTART already", `to join two rules, put each in parentheses and ";" between them`)
	case upper == "DTSTART", upper == "EXDATE", upper == "RDATE":
		err := r.readTimes(upper)
		if err != nil {
			err.Field = upper
		}
		return err
	case upper == "EXRULE":
		return name.Error("unknown-part", "RFC 5545 has no EXRULE", `list the times in EXDATE, or the days after "except"`)
	}
	return foreignLine(name)
}

func foreignLine(name scan.Word) *cronexpr.SyntaxError {
	return name.Error("unknown-part", "only DTSTART, RRULE, EXDATE and RDATE say when an event happens", "remove the other lines")
}

// readTimes reads the rest of a line of DTSTART, EXDATE or RDATE.
func (r *reader) readTimes(name string) *cronexpr.SyntaxError {
	loc, err := r.readParameters()
	if err != nil {
		return err
	}
	for _, word := range r.List(";)") {
		if name == "RDATE" {
			word.Text, _, _ = strings.Cut(word.Text, "/") // of a period, only the start matters
		}
		s, err := readStamp(word)
		switch {
		case err != nil:
			return err
		case s.form == utc && loc != nil && !zone.Same(loc, time.UTC):
			return word.Error("bad-time", "a time has either a TZID or a Z", "remove one of them")
		case name == "EXDATE":
			r.times = append(r.times, zonedStamp{s, loc, &r.excluded, word})
		case name == "RDATE":
			r.times = append(r.times, zonedStamp{s, loc, &r.listed, word})
		case r.startForm != absent:
			return word.Error("repeated-part", "a rule has one start", "list further times in RDATE")
		case s.form == utc:
			r.start, r.startForm, r.Zone = s.Time, utc, time.UTC
		default:
			r.start, r.startForm, r.Zone = s.Time, s.form, loc
		}
	}
	return nil
}

// readParameters reads up to the colon, and returns the zone of TZID if there is one.
func (r *reader) readParameters() (loc *time.Location, err *cronexpr.SyntaxError) {
	seen := map[string]bool{}
	for r.Take(";") {
		name := r.Word("=:;")
		r.Take("=")
		var value scan.Word
		if r.Take(`"`) {
			value = r.UpTo("\"\n")
			r.Take(`"`)
		} else {
			value = r.UpTo(":;\n")
		}
		upper := strings.ToUpper(name.Text)
		switch {
		case seen[upper]:
			return nil, name.Error("repeated-part", "this is given twice", "remove one")
		case upper == "TZID":
			loc = zone.Load(value.Text)
			if loc == nil {
				return nil, unknownZone(value)
			}
		case strings.HasPrefix(upper, "X-"): // a program's own note, which the RFC says to ignore
		case upper != "VALUE":
			return nil, name.Error("unknown-part", "the only parameters are TZID and VALUE", "remove it")
		case !slices.Contains([]string{"DATE", "DATE-TIME", "PERIOD"}, strings.ToUpper(value.Text)):
			return nil, value.Error("bad-item", "not a kind of time", "write VALUE=DATE or VALUE=DATE-TIME")
		}
		seen[upper] = true
	}
	if !r.Take(":") {
		return nil, r.Word("").Error("bad-item", `want ":" and a time`, "write a line such as DTSTART;TZID=Europe/Berlin:20270105T090000")
	}
	return loc, nil
}

// windowsZones has the IANA names of the zones that Outlook writes most often.
var windowsZones = map[string]string{
	"Pacific": "America/Los_Angeles", "Mountain": "America/Denver", "Central": "America/Chicago", "Eastern": "America/New_York",
	"GMT": "Europe/London", "W. Europe": "Europe/Berlin", "Romance": "Europe/Paris", "India": "Asia/Kolkata",
	"China": "Asia/Shanghai", "Tokyo": "Asia/Tokyo", "AUS Eastern": "Australia/Sydney",
}

func unknownZone(name scan.Word) *cronexpr.SyntaxError {
	note := hint.UnknownZone(name.Text, syntax.Span{})
	if region, found := strings.CutSuffix(name.Text, " Standard Time"); found || strings.HasPrefix(name.Text, "(") {
		note.Code, note.Reason = "windows-zone", "this is a Windows name for a zone"
		if iana, known := windowsZones[region]; known {
			note.Hint = "write an IANA name such as " + iana
		}
	}
	return name.ErrorOf(&note)
}

func readStamp(word scan.Word) (stamp, *cronexpr.SyntaxError) {
	text, s, layout := strings.ToUpper(word.Text), stamp{form: local}, stampLayout
	if len(text) == len(dateLayout) {
		s.form, layout = date, dateLayout
	} else if strings.HasSuffix(text, "Z") {
		s.form, layout = utc, stampLayout+"Z"
	}
	t, err := time.Parse(layout, text)
	s.Time = t
	switch {
	case err == nil && t.Year() > 0 && s.String() == text:
		return s, nil
	case stampShape().MatchString(text):
		return s, word.Error("bad-time", "there is no such date or time", "write year, month and day, as in 20270105T090000")
	}
	return s, word.Error("bad-time", "not a time as RFC 5545 writes it", "write 20270105T090000, with a Z for UTC, or 20270105 for a day")
}

var stampShape = syntax.Pattern(`^\d{8}(T\d{6}Z?)?$`)

// settleTimes puts the times of EXDATE and RDATE in their lists. That needs
// DTSTART, which gives them a zone and a time of day if they lack one.
func (r *reader) settleTimes() *cronexpr.SyntaxError {
	for _, t := range r.times {
		if t.form == date && t.list == &r.listed { // it fires at DTSTART's time of day
			t.stamp = stamp{t.Add(r.start.Sub(strand.Date(strand.DayOf(r.start)))), local}
		}
		if loc := cmp.Or(t.loc, r.Zone); t.form == local && (loc != r.Zone || loc == time.UTC) {
			t.stamp = stamp{t.instant(loc).UTC(), utc}
		}
		if t.Year() < 1 || t.Year() > 9999 {
			return t.word.Error("bad-time", "this is outside the years 1 to 9999", "remove it")
		}
		*t.list = append(*t.list, t.stamp)
	}
	for _, stamps := range []*[]stamp{&r.excluded, &r.listed} {
		slices.SortFunc(*stamps, func(a, b stamp) int { return cmp.Or(a.Compare(b.Time), cmp.Compare(a.form, b.form)) })
		*stamps = slices.Compact(*stamps)
	}
	return nil
}
