package store

import (
	"errors"
	"path/filepath"
	"syscall"
)

const errorSharingViolation syscall.Errno = 32

// lockDir opens a file for this handle alone. The handle ends with the process,
// so a crash leaves no lock behind.
func lockDir(dir string) (unlock func() error, err error) {
	name, err := syscall.UTF16PtrFromString(filepath.Join(dir, "httpsched.lock"))
	if err != nil {
		return nil, err
	}
	h, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, errorSharingViolation) {
		return nil, errLocked
	} else if err != nil {
		return nil, err
	}
	return func() error { return syscall.CloseHandle(h) }, nil
}
