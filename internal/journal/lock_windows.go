package journal

import (
	"errors"
	"syscall"
)

const (
	noFollow = 0

	errorSharingViolation syscall.Errno = 32
)

// A Lock keeps others from a file. It is a handle that may not be shared, and
// ends with the process, so a crash leaves none behind. Windows cannot replace a
// file that is open, so the handle is that of a second file, named path.lock.
type Lock struct{ handle syscall.Handle }

// TakeLock locks path, or fails with [ErrLocked].
func TakeLock(path string) (*Lock, error) {
	name, err := syscall.UTF16PtrFromString(path + ".lock")
	if err != nil {
		return nil, err
	}
	h, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, errorSharingViolation) {
		return nil, ErrLocked
	} else if err != nil {
		return nil, err
	}
	return &Lock{h}, nil
}

func (l *Lock) across(replace func() error) error { return replace() }

// Release gives up the lock.
func (l *Lock) Release() error { return syscall.CloseHandle(l.handle) }
