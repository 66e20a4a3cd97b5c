// Package store keeps schedules in a directory, one JSON file each. A file is
// only ever replaced whole, by a rename, so a crash leaves the old or the new.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
)

const (
	// readers is how many files are read at once. After a reboot each is a wait
	// for the disk, so it pays to have more than there are processors.
	readers = 16

	// maxNamed is how many bad files an error names. After a downgrade, all are.
	maxNamed = 10
)

var errLocked = errors.New("another Service is using it")

// ownName matches a schedule's file, or a write of one that is in progress.
var ownName = regexp.MustCompile(`^((?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.json(\.tmp)?$`)

// A Schedule is what a file holds, as JSON.
type Schedule interface {
	// Check says what is wrong with a schedule read from the file of id.
	Check(id string) error
}

// A Store is a locked directory. Changes to one id, a UUID, must not overlap.
// A nil Store keeps nothing.
type Store[S Schedule] struct {
	dir    string
	unlock func() error
	sync   func(*os.File) error
}

// Open locks dir and returns the schedules in it. It makes files and directories
// durable with sync, which is (*os.File).Sync outside tests. The Store is nil if
// dir is empty.
func Open[S Schedule](dir string, sync func(*os.File) error) (_ *Store[S], stored []S, err error) {
	if dir == "" {
		return nil, nil, nil
	}
	s := &Store[S]{sync: sync}
	if s.dir, err = filepath.Abs(dir); err != nil { // the process may change directory later
		return nil, nil, err
	}
	if err := s.makeDir(s.dir); err != nil {
		return nil, nil, err
	}
	if s.unlock, err = lockDir(s.dir); err != nil {
		return nil, nil, fmt.Errorf("cannot lock %s: %w", s.dir, err)
	}
	if stored, err = s.load(); err != nil {
		return nil, nil, errors.Join(err, s.unlock())
	}
	return s, stored, nil
}

// makeDir is os.MkdirAll, but syncs the name of each directory that it makes.
func (s *Store[S]) makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := s.makeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return s.syncDir(parent)
}

// load reads every schedule and then, if all is well, clears away the writes
// that a crash cut short. It leaves alone any file that is not named as its own.
func (s *Store[S]) load() ([]S, error) {
	files, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	var ids, leftovers []string
	for _, file := range files {
		if m := ownName.FindStringSubmatch(file.Name()); m != nil && m[2] == "" {
			ids = append(ids, m[1])
		} else if m != nil {
			leftovers = append(leftovers, filepath.Join(s.dir, file.Name()))
		}
	}
	stored, errs := make([]S, len(ids)), make([]error, len(ids))
	var wg sync.WaitGroup
	for first := range readers {
		wg.Go(func() {
			for i := first; i < len(ids); i += readers {
				if err := s.read(ids[i], &stored[i]); err != nil {
					errs[i] = fmt.Errorf("%s: %w", s.path(ids[i]), err)
				}
			}
		})
	}
	wg.Wait()
	if bad := slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(bad) > maxNamed {
		return nil, fmt.Errorf("%w\nand %d more files", errors.Join(bad[:maxNamed]...), len(bad)-maxNamed)
	} else if len(bad) > 0 {
		return nil, errors.Join(bad...)
	}
	for _, path := range leftovers {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

func (s *Store[S]) path(id string) string { return filepath.Join(s.dir, id+".json") }

func (s *Store[S]) read(id string, c *S) error {
	data, err := os.ReadFile(s.path(id))
	if err != nil {
		return err
	}
	if data, err = unseal(data); err != nil {
		return err
	}
	if err := json.Unmarshal(data, c); err != nil {
		return err // intact, but in a zone that this machine lacks, say
	}
	return (*c).Check(id)
}

// Change durably makes after the schedule id, in place of before. Either may be
// nil, for none. If it fails, the directory is as it was.
func (s *Store[S]) Change(id string, after, before *S) error {
	if s == nil {
		return nil
	}
	if err := s.set(id, after); err != nil {
		return err
	}
	if err := s.syncDir(s.dir); err != nil {
		// The change is visible and would come back at a restart.
		return errors.Join(err, s.set(id, before), s.syncDir(s.dir))
	}
	return nil
}

func (s *Store[S]) set(id string, c *S) error {
	path, temp := s.path(id), s.path(id)+".tmp"
	if c == nil {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	content, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err = s.writeNew(temp, seal(content)); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // else the next try, or the next start, does it
	}
	return err
}

// writeNew insists on a new file, which can be no link and no one else's.
func (s *Store[S]) writeNew(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = s.sync(f)
	}
	return errors.Join(err, f.Close())
}

// syncDir makes the names in dir durable. Package os cannot do that on Windows,
// where they are left to the file system's journal.
func (s *Store[S]) syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	if runtime.GOOS != "windows" {
		err = s.sync(f)
	}
	return errors.Join(err, f.Close())
}

// Close frees the directory.
func (s *Store[S]) Close() error {
	if s == nil {
		return nil
	}
	return s.unlock()
}
