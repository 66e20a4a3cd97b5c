//go:build !(linux || darwin || freebsd || netbsd)

package main

import "os"

// windowWidth is 0 where the standard library cannot ask for it.
func windowWidth(*os.File) int { return 0 }
