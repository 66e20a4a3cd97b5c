//go:build linux || darwin || freebsd || netbsd

package main

import (
	"os"
	"syscall"
	"unsafe"
)

// windowWidth is 0 if output is no terminal.
func windowWidth(output *os.File) int {
	var size struct{ rows, columns, _, _ uint16 }
	_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, output.Fd(), syscall.TIOCGWINSZ, uintptr(unsafe.Pointer(&size)))
	return int(size.columns)
}
