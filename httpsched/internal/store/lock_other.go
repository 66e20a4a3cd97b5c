//go:build !(darwin || dragonfly || freebsd || illumos || linux || netbsd || openbsd || windows)

package store

import (
	"errors"
	"fmt"
)

func lockDir(string) (unlock func() error, err error) {
	return nil, fmt.Errorf("Config.Dir needs a file lock on this system: %w", errors.ErrUnsupported)
}
