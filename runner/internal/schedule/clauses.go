package schedule

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner/internal/dayoff"
	"github.com/cronexpr/cronexpr/runner/internal/scan"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// clauses is what follows the parts of a trigger:
//
//	[bounds] [except DAYS [move earlier | move later]] [nth N] [bounds]
//
// Bounds apply last wherever they stand. They may stand first because the anchor
// of a period is written as one.
type clauses struct {
	Policy
	froms, untils []scan.Word // times, not yet read

	loc      *time.Location // of the prefix, or else of the Parser; may be nil
	prefixed bool           // the trigger begins with a zone prefix
	anchor   time.Time      // what takeAnchor took
}

func (c *clauses) hasPolicy() bool { return !c.isIdle() }

// read reads up to a closing parenthesis, or the end.
func (c *clauses) read(s *scan.Scanner) *cronexpr.SyntaxError {
	order := []string{"except", "move", "nth"} // the keywords that may still come
	bounds := map[string]bool{}                // "from" and "until", if seen since the last of those
	for {
		word := s.Word(";)")
		keyword := strings.ToLower(word.Text)
		var err *cronexpr.SyntaxError
		switch i := slices.Index(order, keyword); {
		case word.Text == "" && s.Take(";"):
			word.Text = ";"
			return word.Error("trailing-text", "days off and bounds come after all the parts of a union", "put parentheses around a part that has its own")
		case word.Text == "":
			return nil
		case i >= 0:
			order = order[i+1:]
			clear(bounds)
			err = c.readPolicy(word, s)
		case keyword == "from" && !bounds[keyword]:
			c.froms, bounds[keyword] = append(c.froms, s.Word(";)")), true
		case keyword == "until" && !bounds[keyword]:
			c.untils, bounds[keyword] = append(c.untils, s.Word(";)")), true
		case scan.BeginsClause(keyword):
			err = word.Error("repeated-part", "this is repeated, or out of order", "write each of except, move, nth, from and until once, in that order")
		default:
			err = word.Error("trailing-text", "unexpected here", `put commas between days, a "T" between a date and its time, and ";" between triggers`)
		}
		if err != nil {
			return err
		}
	}
}

func (c *clauses) readPolicy(keyword scan.Word, s *scan.Scanner) *cronexpr.SyntaxError {
	if keyword.Is("except") {
		days, err := dayoff.Read(s)
		c.Off = c.Off.With(days)
		return err
	}
	value := s.Word(";)")
	switch {
	case keyword.Is("nth"):
		c.Nth, _ = strconv.Atoi(strings.Map(syntax.Fold, value.Text))
		if why := checkNth(c.Nth); why != nil {
			return value.ErrorOf(why)
		}
	case c.Off.IsEmpty():
		return keyword.Error("missing-part", "there are no days off to move from", `write "except SAT,SUN move later"`)
	case value.Is("earlier"):
		c.Move = strand.Backward
	case value.Is("later"):
		c.Move = strand.Forward
	default:
		return value.Error("bad-item", "not a way to move", `write "move earlier" or "move later"`)
	}
	return nil
}

// takeAnchor takes the first "from" as the anchor of a period. It gives the zero
// time if there is none.
func (c *clauses) takeAnchor() (time.Time, *cronexpr.SyntaxError) {
	if len(c.froms) == 0 {
		return time.Time{}, nil
	}
	word := c.froms[0]
	anchor, isDate, err := parseTime(word, c.loc)
	if isDate && c.loc == nil {
		err = needsZone(word)
	}
	c.froms, c.anchor = c.froms[1:], anchor
	return anchor, err
}

// apply returns k, which is written at body, with the clauses applied.
func (c *clauses) apply(k Kind, body scan.Word) (Kind, *cronexpr.SyntaxError) {
	if c.hasPolicy() {
		k = withPolicy(k, func(p *Policy) { *p = c.Policy })
		if why := checkValid(k); why != nil {
			return nil, body.ErrorOf(why)
		}
	}
	// A zone that the trigger names wins over the Parser's, as a prefix does.
	loc := cmp.Or(k.Traits().Zone, c.loc)
	if c.prefixed {
		loc = c.loc
	}
	if loc == nil && !c.anchor.IsZero() && c.anchor.Location() == time.UTC {
		loc = time.UTC
	}
	from, until := Bounds(k)
	for i, word := range slices.Concat(c.froms, c.untils) {
		t, isDate, err := parseTime(word, loc)
		isFrom := i < len(c.froms)
		switch {
		case err != nil:
			return nil, err
		case isFrom && !from.IsZero(), !isFrom && !until.IsZero():
			return nil, word.Error("repeated-part", "the trigger has this bound already", "remove one")
		case isFrom:
			from = t
		case isDate:
			until = endOfDay(t)
		default:
			until = t
		}
		k = Bound(k, from, until)
		if why := checkValid(k); why != nil {
			return nil, word.ErrorOf(why)
		}
	}
	return k, nil
}

// parseTime reads a time, or a date as its first instant. One with no offset is
// in loc. If that is nil too, only a date will do, and it is in askedZone.
func parseTime(word scan.Word, loc *time.Location) (t time.Time, isDate bool, fault *cronexpr.SyntaxError) {
	text := strings.ToUpper(strings.Map(syntax.Fold, word.Text))
	if date, err := time.Parse(time.DateOnly, text); err == nil && date.Year() > 0 {
		return onDate(date, date, cmp.Or(loc, askedZone)), true, nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		// Parse would answer in time.Local if that has the same offset.
		if t, err := time.ParseInLocation(layout+"Z07:00", text, time.UTC); err == nil {
			return t, false, nil
		}
		wall, err := time.Parse(layout, text)
		switch {
		case err != nil:
			continue
		case loc == nil:
			return t, false, needsZone(word)
		}
		t = onDate(wall, wall, loc)
		if t.Format(layout) != wall.Format(layout) {
			fault = word.Error("skipped-time", "the clock skips this time in "+loc.String(), "write one before or after the change")
		}
		return t, false, fault
	}
	return t, false, word.Error("bad-time", "not a time, or no such date", "write a time with an offset, such as 2027-01-04T09:00:00Z, or 2027-01-04T09:00 after CRON_TZ=Zone")
}

func needsZone(word scan.Word) *cronexpr.SyntaxError {
	return word.Error("needs-zone", "this is another instant in each zone", "write a time with an offset, such as 2027-01-04T09:00:00Z, or put CRON_TZ=Zone in front")
}

func formatTime(t time.Time) string {
	if t.Location() == askedZone {
		return t.Format(time.DateOnly)
	}
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC() // RFC 3339 has no place for an offset's seconds
	}
	return t.Format(time.RFC3339Nano)
}
