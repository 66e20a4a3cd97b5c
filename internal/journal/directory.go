package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// TempSuffix ends the name of a file that [Directory.Replace] is still writing.
const TempSuffix = ".tmp"

// A Directory holds files that are replaced whole, by a rename, so that a crash
// leaves the old one or the new one.
type Directory struct {
	Path string
	Sync func(*os.File) error // (*os.File).Sync, outside tests
}

// Join returns the path of a file in d.
func (d Directory) Join(name string) string { return filepath.Join(d.Path, name) }

// Create is os.MkdirAll, but syncs the name of each directory that it makes.
func (d Directory) Create() error {
	parent := Directory{filepath.Dir(d.Path), d.Sync}
	if _, err := os.Stat(d.Path); !errors.Is(err, fs.ErrNotExist) || parent.Path == d.Path {
		return err
	}
	if err := parent.Create(); err != nil {
		return err
	}
	if err := os.MkdirAll(d.Path, 0o700); err != nil {
		return err
	}
	return parent.SyncNames()
}

// Replace makes data the content of a file. That is durable after SyncNames.
func (d Directory) Replace(name string, data []byte) error {
	temp := d.Join(name + TempSuffix)
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|noFollow, 0o600)
	if err == nil {
		_, err = f.Write(data)
		if err == nil {
			err = d.Sync(f)
		}
		err = errors.Join(err, f.Close())
	}
	if err == nil {
		err = os.Rename(temp, d.Join(name))
	}
	if err != nil {
		_ = os.Remove(temp) // gives a full disk its room back
	}
	return err
}

// Remove removes a file, if it is there. That is durable after SyncNames.
func (d Directory) Remove(name string) error {
	if err := os.Remove(d.Join(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SyncNames makes the names in d durable. Package os cannot do that on Windows,
// where they are left to the file system.
func (d Directory) SyncNames() error {
	f, err := os.Open(d.Path)
	if err != nil {
		return err
	}
	if runtime.GOOS != "windows" {
		err = d.Sync(f)
	}
	return errors.Join(err, f.Close())
}
