package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

const tempSuffix = ".tmp"

// A directory holds files that are only ever replaced whole, by a rename, so a
// crash leaves the old one or the new one.
type directory struct {
	path string
	sync func(*os.File) error
}

func (d directory) join(name string) string { return filepath.Join(d.path, name) }

// create is os.MkdirAll, but syncs the name of each directory that it makes.
func (d directory) create() error {
	parent := directory{filepath.Dir(d.path), d.sync}
	if _, err := os.Stat(d.path); !errors.Is(err, fs.ErrNotExist) || parent.path == d.path {
		return err
	}
	if err := parent.create(); err != nil {
		return err
	}
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return err
	}
	return parent.syncNames()
}

// replace makes data the content of a file. That is durable after syncNames.
func (d directory) replace(name string, data []byte) error {
	temp := d.join(name + tempSuffix)
	// A new file can be no link, and no one else's.
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		if _, err = f.Write(data); err == nil {
			err = d.sync(f)
		}
		err = errors.Join(err, f.Close())
	}
	if err == nil {
		err = os.Rename(temp, d.join(name))
	}
	if err != nil {
		_ = os.Remove(temp) // else the next try, or the next start, does it
	}
	return err
}

func (d directory) remove(name string) error {
	if err := os.Remove(d.join(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// syncNames makes the names in d durable. Package os cannot do that on Windows,
// where they are left to the file system's journal.
func (d directory) syncNames() error {
	f, err := os.Open(d.path)
	if err != nil {
		return err
	}
	if runtime.GOOS != "windows" {
		err = d.sync(f)
	}
	return errors.Join(err, f.Close())
}
