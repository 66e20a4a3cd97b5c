package schedule

import (
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// An off never fires.
type off struct{}

// Off returns the Kind that never fires.
func Off() Kind { return off{} }

// IsOff reports whether k is Off, with or without bounds.
func IsOff(k Kind) bool { return is[off](k) }

func (off) Next(time.Time) time.Time     { return time.Time{} }
func (off) Prev(time.Time) time.Time     { return time.Time{} }
func (off) Traits() Traits               { return Traits{} }
func (off) String() string               { return "-" }
func (off) describe() string             { return "Never" }
func (off) same(other Kind) bool         { return other == off{} }
func (off) storable() error              { return nil }
func (off) strands(time.Time) strand.Set { return nil }
