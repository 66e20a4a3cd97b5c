package httpsched

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	fileSuffix = ".json"
	tempSuffix = ".json.tmp"

	// readers is how many files are read at once. After a reboot each is a wait
	// for the disk, so it pays to have more than there are processors.
	readers = 16

	// maxNamed is how many bad files an error names. After a downgrade, all are.
	maxNamed = 10
)

var errLocked = errors.New("another Service is using it")

// A store is a directory with one file for each schedule. A file is only ever
// replaced whole, by a rename, so a crash leaves the old one or the new one.
// Changes to one id must not overlap. A nil store keeps nothing.
type store struct {
	dir    string
	unlock func() error
	sync   func(dir string) error // syncDir; the seam at which tests fail it
}

// openStore locks dir and returns the schedules in it. The store is nil if dir
// is empty.
func openStore(dir string) (*store, []schedule, error) {
	if dir == "" {
		return nil, nil, nil
	}
	dir, err := filepath.Abs(dir) // the process may change directory later
	if err != nil {
		return nil, nil, err
	}
	if err := makeDir(dir); err != nil {
		return nil, nil, err
	}
	unlock, err := lockDir(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	s := &store{dir, unlock, syncDir}
	stored, err := s.load()
	if err != nil {
		return nil, nil, errors.Join(err, unlock())
	}
	return s, stored, nil
}

// makeDir is os.MkdirAll, but syncs the name of each directory that it makes.
func makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(parent)
}

// load reads every schedule and then, if all is well, clears away the writes
// that a crash cut short. It leaves alone any file that is not named as its own.
func (s *store) load() ([]schedule, error) {
	files, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	var ids, leftovers []string
	for _, file := range files {
		if id, ok := idOf(file.Name(), fileSuffix); ok {
			ids = append(ids, id)
		} else if _, ok := idOf(file.Name(), tempSuffix); ok {
			leftovers = append(leftovers, filepath.Join(s.dir, file.Name()))
		}
	}
	stored, errs := make([]schedule, len(ids)), make([]error, len(ids))
	var wg sync.WaitGroup
	for first := range readers {
		wg.Go(func() {
			for i := first; i < len(ids); i += readers {
				stored[i], errs[i] = s.read(ids[i])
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

// idOf returns the UUID that comes before suffix in name, as it is spelled there.
func idOf(name, suffix string) (string, bool) {
	stem, ok := strings.CutSuffix(name, suffix)
	if !ok {
		return "", false
	}
	id, err := parseID(stem)
	return stem, err == nil && strings.EqualFold(id, stem)
}

func (s *store) read(id string) (schedule, error) {
	path := filepath.Join(s.dir, id+fileSuffix)
	data, err := os.ReadFile(path)
	if err != nil {
		return schedule{}, err
	}
	c, err := decodeFile(id, data)
	if err != nil {
		return schedule{}, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// change durably makes after the schedule id, in place of before. Either may be
// nil, for none. If it fails, the directory is as it was.
func (s *store) change(id string, after, before *schedule) error {
	if s == nil {
		return nil
	}
	if err := s.set(id, after); err != nil {
		return err
	}
	if err := s.sync(s.dir); err != nil {
		// The change is visible and would come back at a restart.
		return errors.Join(err, s.set(id, before), s.sync(s.dir))
	}
	return nil
}

// save is change for the record of a run, which is not worth undoing.
func (s *store) save(c *schedule) error {
	if s == nil {
		return nil
	}
	if err := s.set(c.ID, c); err != nil {
		return err
	}
	return s.sync(s.dir)
}

func (s *store) set(id string, c *schedule) error {
	path, temp := filepath.Join(s.dir, id+fileSuffix), filepath.Join(s.dir, id+tempSuffix)
	if c == nil {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := encodeFile(c)
	if err != nil {
		return err
	}
	if err = writeNew(temp, data); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // else the next try, or the next start, does it
	}
	return err
}

// writeNew insists on a new file, which can be no link and no one else's.
func writeNew(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func (s *store) close() error {
	if s == nil {
		return nil
	}
	return s.unlock()
}
