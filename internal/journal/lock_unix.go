//go:build darwin || dragonfly || freebsd || illumos || linux || netbsd || openbsd

package journal

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const noFollow = syscall.O_NOFOLLOW

// A Lock keeps others from a file or directory. It ends with the process, so a
// crash leaves none behind, and it is on the thing itself, so there is no lock
// file for someone to tidy away.
type Lock struct {
	path string
	file *os.File // nil while there is nothing at path
}

// TakeLock locks what is at path, or fails with [ErrLocked].
func TakeLock(path string) (*Lock, error) {
	file, err := openLocked(path, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &Lock{path, file}, nil
}

func openLocked(path string, flag int) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|flag, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	// A file that has lost its name since it was opened was replaced by its user.
	if errors.Is(err, syscall.EWOULDBLOCK) || err == nil && !hasName(f, path) {
		err = ErrLocked
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func hasName(f *os.File, path string) bool {
	opened, _ := f.Stat()
	named, _ := os.Stat(path)
	return os.SameFile(opened, named)
}

// across calls replace, which renames the temporary file to l's path. It locks
// that file first, so that there is no moment at which the path is free.
func (l *Lock) across(replace func() error) error {
	file, err := openLocked(l.path+TempSuffix, os.O_CREATE|noFollow)
	if err != nil {
		return err
	}
	other := Lock{file: file}
	defer other.Release() //nolint:errcheck // Its file is out of use by then.
	if _, err := os.Stat(l.path); err == nil && l.file == nil {
		_ = os.Remove(file.Name())
		return ErrLocked // another process has created it first
	}
	if err := replace(); err != nil {
		return err
	}
	l.file, other.file = other.file, l.file
	return nil
}

// Release gives up the lock.
func (l *Lock) Release() error {
	if l.file == nil {
		return nil
	}
	// Closing is not enough while a child, between fork and exec, shares the file.
	return errors.Join(syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN), l.file.Close())
}
