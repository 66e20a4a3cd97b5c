// Package store keeps schedules in a directory.
//
// A schedule, which seldom changes, is a file of its own. How far it has got
// changes with every run, and is its note: a value in one journal, so that runs
// which are due together share a sync.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/cronexpr/cronexpr/internal/journal"
)

const (
	fileSuffix  = ".json"
	journalName = "runs.log"
)

var journalFormat = journal.Format{Name: "httpsched", Version: version, Migrate: readVersion2}

// A Store is a locked directory of schedules S, each with its latest note N. Both
// are kept as JSON. Calls for one id, a UUID, must not overlap. A nil Store keeps
// nothing.
type Store[S, N any] struct {
	dir     journal.Directory
	lock    *journal.Lock
	journal *journal.Journal
}

// A Saved is a schedule as Open found it.
type Saved[S, N any] struct {
	Schedule S
	Note     *N   // nil if there is none
	NoteLost bool // there may have been one, but the journal has been taken away
}

// Open locks a directory and returns the schedules in it, each of which has passed
// check. It fails if it cannot write there, and, with no change made, if it cannot
// read all that is there. The Store is nil if path is empty.
//
// Outside tests, sync is (*os.File).Sync.
func Open[S, N any](path string, sync func(*os.File) error, check func(c *S, id string) error) (*Store[S, N], []Saved[S, N], error) {
	if path == "" {
		return nil, nil, nil
	}
	path, err := filepath.Abs(path) // the process may change directory later
	if err != nil {
		return nil, nil, err
	}
	s := &Store[S, N]{dir: journal.Directory{Path: path, Sync: sync}}
	if err := s.dir.Create(); err != nil {
		return nil, nil, err
	}
	s.lock, err = journal.TakeLock(s.lockPath())
	if errors.Is(err, journal.ErrLocked) {
		err = errors.New("another Service is using it")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	saved, err := s.load(check)
	if err != nil {
		return nil, nil, errors.Join(err, s.Close())
	}
	return s, saved, nil
}

// lockPath is what every release locks, so that they keep each other out.
func (s *Store[S, N]) lockPath() string {
	if runtime.GOOS == "windows" {
		return s.dir.Join("httpsched")
	}
	return s.dir.Path
}

// Change durably makes after the schedule id, in place of before. Either may be
// nil, for none. If it fails, the directory is as it was.
func (s *Store[S, N]) Change(id string, after, before *S) error {
	if s == nil {
		return nil
	}
	if err := s.set(id, after); err != nil {
		return err
	}
	if err := s.dir.SyncNames(); err != nil {
		// The change is visible and would come back at a restart.
		return errors.Join(err, s.set(id, before), s.dir.SyncNames())
	}
	if after == nil {
		s.journal.Delete(id)
	}
	return nil
}

func (s *Store[S, N]) set(id string, c *S) error {
	if c == nil {
		return s.dir.Remove(id + fileSuffix)
	}
	content, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return s.dir.Replace(id+fileSuffix, seal(content))
}

// The methods below are those of [journal.Journal], for the note of id.

// Set makes n the note. It outlasts the process after Flush.
func (s *Store[S, N]) Set(id string, n *N) error {
	if s == nil {
		return nil
	}
	text, err := json.Marshal(n)
	if err == nil {
		s.journal.Set(id, text)
	}
	return err
}

// Intend announces the note n, and returns it for Commit.
func (s *Store[S, N]) Intend(id string, n *N) (intent []byte, err error) {
	if s == nil {
		return nil, nil
	}
	intent, err = json.Marshal(n)
	if err == nil {
		s.journal.Intend(id, intent)
	}
	return intent, err
}

// UndoesIntents reports whether a kill loses no run that has only stored its intent.
func (s *Store[S, N]) UndoesIntents() bool { return s != nil && s.journal.UndoesIntents() }

// Commit makes an intent the note, at the last moment before a run.
func (s *Store[S, N]) Commit(id string, intent []byte) error {
	if s == nil {
		return nil
	}
	return s.journal.Commit(id, intent)
}

// Flush returns when the notes so far would outlast the process.
func (s *Store[S, N]) Flush() error {
	if s == nil {
		return nil
	}
	return s.journal.Flush()
}

// Sync returns when the notes and intents so far would outlast a power cut.
func (s *Store[S, N]) Sync() error {
	if s == nil {
		return nil
	}
	return s.journal.Sync()
}

// Close syncs the notes and frees the directory.
func (s *Store[S, N]) Close() (err error) {
	if s == nil {
		return nil
	}
	if s.journal != nil {
		err = s.journal.Close()
	}
	return errors.Join(err, s.lock.Release())
}
