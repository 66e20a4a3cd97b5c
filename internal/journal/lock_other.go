//go:build !(darwin || dragonfly || freebsd || illumos || linux || netbsd || openbsd || windows)

package journal

import (
	"errors"
	"fmt"
)

const noFollow = 0

// A Lock cannot be had on this system.
type Lock struct{}

// TakeLock always fails.
func TakeLock(string) (*Lock, error) {
	return nil, fmt.Errorf("this system has no file locks: %w", errors.ErrUnsupported)
}

func (*Lock) across(func() error) error { return errors.ErrUnsupported }

// Release has nothing to give up.
func (*Lock) Release() error { return nil }
