package schedule

import (
	"errors"
	"time"
)

// An off never fires.
type off struct{}

// Off returns the Kind that never fires.
func Off() Kind { return off{} }

// IsOff reports whether k is Off, with or without bounds.
func IsOff(k Kind) bool { return is[off](k) }

func (off) Next(time.Time) time.Time { return time.Time{} }
func (off) Prev(time.Time) time.Time { return time.Time{} }
func (off) Traits() Traits           { return Traits{} }
func (off) String() string           { return "-" }
func (off) describe() string         { return "Never" }
func (off) same(other Kind) bool     { return other == off{} }
func (off) storable() error          { return nil }

// An invalid stands for a Kind that its constructor refused. It never fires.
type invalid struct {
	off
	text string
	err  error
}

// Unset stands for a trigger that was never given a value.
var Unset Kind = invalid{err: errors.New(`no Trigger (to switch a job off, use Off or "-")`)}

// checked returns k, or if err is not nil an invalid that is written as k is.
func checked(k Kind, err error) Kind {
	if err != nil {
		return invalid{text: k.String(), err: err}
	}
	return k
}

func (i invalid) String() string { return i.text }

func (i invalid) same(other Kind) bool {
	o, ok := other.(invalid)
	return ok && i.text == o.text
}

// Validate reports why k cannot be used, if it cannot.
func Validate(k Kind) error {
	b := boundsOf(k)
	if i, ok := b.Kind.(invalid); ok {
		return i.err
	}
	if b.isEmpty() {
		return errEndsBeforeStart
	}
	return nil
}
