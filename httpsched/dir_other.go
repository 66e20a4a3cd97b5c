//go:build !(darwin || dragonfly || freebsd || illumos || linux || netbsd || openbsd || windows)

package httpsched

import (
	"errors"
	"fmt"
)

var errNoLocks = fmt.Errorf("Config.Dir needs a file lock on this system: %w", errors.ErrUnsupported)

func lockDir(string) (unlock func() error, err error) { return nil, errNoLocks }

func syncDir(string) error { return errNoLocks }
