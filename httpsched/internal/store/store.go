// Package store keeps schedules in a directory.
//
// A schedule, which seldom changes, is a file of its own. How far it has got
// changes with every run, and is a note: a line in one journal, so that runs
// which are due together share a sync.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

var errLocked = errors.New("another Service is using it")

const fileSuffix = ".json"

// A Schedule is what a file holds, as JSON.
type Schedule interface {
	// Check says what is wrong with a schedule read from the file of id.
	Check(id string) error
}

// A Store is a locked directory of schedules S, each with its latest note N.
// Calls for one id, a UUID, must not overlap. A nil Store keeps nothing.
type Store[S Schedule, N any] struct {
	dir     directory
	journal *journal
	unlock  func() error
}

// A Saved is a schedule as Open found it.
type Saved[S Schedule, N any] struct {
	Schedule S
	Note     *N // nil if there is none
}

// Open locks a directory and returns the schedules in it. It fails if it cannot
// write there, and, with no change made, if it cannot read all that is there.
// The Store is nil if path is empty.
//
// Outside tests, sync is (*os.File).Sync.
func Open[S Schedule, N any](path string, sync func(*os.File) error) (*Store[S, N], []Saved[S, N], error) {
	if path == "" {
		return nil, nil, nil
	}
	path, err := filepath.Abs(path) // the process may change directory later
	if err != nil {
		return nil, nil, err
	}
	s := &Store[S, N]{dir: directory{path, sync}}
	if err := s.dir.create(); err != nil {
		return nil, nil, err
	}
	if s.unlock, err = lockDir(path); err != nil {
		return nil, nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	saved, err := s.load()
	if err != nil {
		return nil, nil, errors.Join(err, s.Close())
	}
	return s, saved, nil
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
	if err := s.dir.syncNames(); err != nil {
		// The change is visible and would come back at a restart.
		return errors.Join(err, s.set(id, before), s.dir.syncNames())
	}
	if after == nil {
		s.journal.forget(id)
	}
	return nil
}

func (s *Store[S, N]) set(id string, c *S) error {
	if c == nil {
		return s.dir.remove(id + fileSuffix)
	}
	content, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return s.dir.replace(id+fileSuffix, seal(content))
}

// Note makes n the note of id. It does not wait for the disk: n outlasts the
// process at once, and a power cut within a second. If Note fails, n is still
// written once the disk works again.
func (s *Store[S, N]) Note(id string, n *N) error { return s.add(noted, id, n) }

// Intend announces that n is about to be noted by Confirm. After Sync, a power
// cut that comes before the next note of id makes n the note, since the cut may
// have lost one. The end of the process alone loses none, and leaves n undone.
func (s *Store[S, N]) Intend(id string, n *N) error { return s.add(intended, id, n) }

// UndoesIntents reports whether this system tells a power cut from the end of the
// process. Where it does not, both count as a power cut.
func (s *Store[S, N]) UndoesIntents() bool { return s != nil && bootID() != "" }

// Confirm is Note for what was intended since the last note of id.
func (s *Store[S, N]) Confirm(id string) error {
	if s == nil {
		return nil
	}
	return s.journal.add(line{kind: confirmed, id: id})
}

func (s *Store[S, N]) add(k kind, id string, n *N) error {
	if s == nil {
		return nil
	}
	text, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return s.journal.add(line{k, id, text})
}

// Sync waits until what was noted or intended of id is on the disk. Calls at the
// same time share the wait.
func (s *Store[S, N]) Sync(id string) error {
	if s == nil {
		return nil
	}
	return s.journal.sync(id)
}

// IsSynced reports whether Sync has nothing to wait for.
func (s *Store[S, N]) IsSynced(id string) bool { return s == nil || s.journal.isSynced(id) }

// Close syncs the notes and frees the directory.
func (s *Store[S, N]) Close() (err error) {
	if s == nil {
		return nil
	}
	if s.journal != nil {
		err = s.journal.close()
	}
	return errors.Join(err, s.unlock())
}
