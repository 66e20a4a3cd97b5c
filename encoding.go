package cronexpr

import (
	"database/sql/driver"
	"fmt"
)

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
