package cronexpr

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file is the ways from an Expression back to text.

// String returns text that [Parse] reads back to the same fire times, whatever
// dialect, hash key or zone e was made with: weekdays are named, H is resolved,
// and a bound zone is a CRON_TZ prefix. The zero Expression gives "".
//
// A zone that [Expression.MarshalText] refuses is written in angle brackets, so
// that Parse refuses it too and does not read another zone of that name.
func (e Expression) String() string {
	text, err := e.text()
	switch {
	case err == nil:
		return text
	case e.loc == time.Local:
		return syntax.PrefixZone("Local", text)
	default:
		return syntax.PrefixZone("<"+e.loc.String()+">", text)
	}
}

// text returns the stored form of e, or the fields alone and an error if its
// zone has no usable name.
func (e *Expression) text() (string, error) {
	if e.IsZero() {
		return "", nil
	}
	text := render.Stored(&e.fields.Sets, e.dialect.rules())
	if e.loc == nil {
		return text, nil
	}
	if err := zone.CheckReloadable(e.loc); err != nil {
		return text, err
	}
	return syntax.PrefixZone(e.loc.String(), text), nil
}

// MarshalText returns the text of [Expression.String], which every later release
// reads to the same fire times. It fails if e is bound to a zone that cannot be
// loaded again by name, such as one called Local or most made by time.FixedZone.
func (e Expression) MarshalText() ([]byte, error) {
	text, err := e.text()
	if err != nil {
		return nil, fmt.Errorf("cronexpr: %w", err)
	}
	return []byte(text), nil
}

// UnmarshalText sets e as [Parse] would, or to the zero Expression if text is
// empty. On an error e is unchanged.
func (e *Expression) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*e = Expression{}
		return nil
	}
	parsed, err := Parse(string(text))
	if err == nil {
		*e = parsed
	}
	return err
}

// Value stores e in a text column of a database. The zero Expression is NULL.
func (e Expression) Value() (driver.Value, error) {
	if e.IsZero() {
		return nil, nil
	}
	text, err := e.MarshalText()
	if err != nil {
		return nil, err
	}
	return string(text), nil
}

// Scan reads e from a text column of a database. NULL is the zero Expression.
func (e *Expression) Scan(column any) error {
	switch column := column.(type) {
	case nil:
		return e.UnmarshalText(nil)
	case string:
		return e.UnmarshalText([]byte(column))
	case []byte:
		return e.UnmarshalText(column)
	}
	return fmt.Errorf("cronexpr: cannot read an expression from a column of type %T", column)
}

// Format returns text that the real system behind d accepts and reads as the
// same wall times, or an error that names what cannot be said there. It never
// approximates, and avoids the system's known bugs. It gives a form that
// [Parser.Check] has a caveat for only if there is no other. What that system does
// at a clock change is its own affair.
//
// Only Systemd and Robfig have a place in their text for a bound zone. Give the
// others [Expression.Location] in their own way.
func (e Expression) Format(d Dialect) (string, error) {
	switch {
	case d == 0 || !d.isKnown():
		return "", fmt.Errorf("cronexpr: cannot format for %v: name a dialect", d)
	case e.IsZero():
		return "", errors.New("cronexpr: cannot format the zero Expression")
	}
	text, _, lacks := render.Format(e.fields.Sets, d.system(""))
	if lacks != nil {
		return "", fmt.Errorf("cronexpr: %v cannot express %s", d, strings.Join(lacks, ", or "))
	}
	if d.rules().WithZone == nil || e.loc == nil || e.loc == time.Local {
		return text, nil
	}
	if err := zone.CheckReloadable(e.loc); err != nil {
		return "", fmt.Errorf("cronexpr: %w", err)
	}
	return d.rules().WithZone(zone.Load(e.loc.String()).String(), text), nil
}

// FormatAll is like [Expression.Format], but where one text cannot say e it tries
// one for each length of month, as for L at the end of each quarter in a system
// that has no L. The texts together select each wall time of e once.
func (e Expression) FormatAll(d Dialect) (texts []string, err error) {
	text, whole := e.Format(d)
	if whole == nil {
		return []string{text}, nil
	}
	const february, thirtyDays = 1 << time.February, 1<<time.April | 1<<time.June | 1<<time.September | 1<<time.November
	for _, months := range [...]uint16{syntax.AllMonths &^ thirtyDays &^ february, thirtyDays, february} {
		sets, part := e.fields.Sets, e
		sets.Months &= months
		part.fields = newFields(sets)
		if sets.Months == 0 || !part.CanFire() {
			continue
		}
		text, err = part.Format(d)
		if err != nil {
			return nil, whole
		}
		texts = append(texts, text)
	}
	if texts == nil {
		return nil, whole
	}
	return texts, nil
}

// Describe returns e in English, such as "At 10:15 on the last Friday of every
// month". The wording is for people, and may improve between releases.
func (e Expression) Describe() string {
	if e.IsZero() {
		return "Never"
	}
	text := english.Describe(&e.fields.Sets, dayMask, e.loc)
	if !e.CanFire() {
		text += ", which never happens"
	}
	return text
}

// A FieldDescription says what one field of an expression selects.
type FieldDescription struct {
	Name    string // such as "hour" or "day of month"
	Text    string // the field in a standard form, with weekdays named and H resolved
	Meaning string // in English
	Hashed  bool   // the field was written with H, so another key gives other values
}

// DescribeFields describes each field that e's dialect has, in order.
func (e Expression) DescribeFields() (descriptions []FieldDescription) {
	if e.IsZero() {
		return nil
	}
	sets, rules := &e.fields.Sets, e.dialect.rules()
	texts := rules.Fields(sets)
	for i, text := range texts {
		f := rules.FirstOf(len(texts)) + syntax.Field(i)
		descriptions = append(descriptions, FieldDescription{f.String(), text, english.Field(sets, f), e.hashed>>f&1 != 0})
	}
	return descriptions
}
