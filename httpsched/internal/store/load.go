package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/cronexpr/cronexpr/internal/journal"
)

const (
	// workers is how many files are dealt with at once. Each is a wait for the
	// disk, so it pays to have more than there are processors.
	workers = 16

	// maxNamed is how many bad files an error names. After a downgrade, all are.
	maxNamed = 10
)

// scheduleName matches a schedule's file, or a write of one that is in progress.
var scheduleName = regexp.MustCompile(`^((?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.json(\.tmp)?$`)

// load reads everything and only then, if all is well, writes. It leaves alone
// any file that is not named as its own.
func (s *Store[S, N]) load(check func(c *S, id string) error) ([]Saved[S, N], error) {
	files, err := os.ReadDir(s.dir.Path)
	if err != nil {
		return nil, err
	}
	var ids, leftovers []string
	hasJournal := false
	for _, file := range files {
		switch m := scheduleName.FindStringSubmatch(file.Name()); {
		case m == nil:
			hasJournal = hasJournal || file.Name() == journalName
		case m[2] == "":
			ids = append(ids, m[1])
		default:
			leftovers = append(leftovers, file.Name())
		}
	}

	saved, versions := make([]Saved[S, N], len(ids)), make([]uint32, len(ids))
	s.journal, err = journal.Open(s.dir.Join(journalName), journalFormat, s.dir.Sync, func(notes map[string][]byte) error {
		err := s.each(ids, func(i int) (err error) {
			versions[i], err = s.read(ids[i], notes[ids[i]], &saved[i])
			if err != nil {
				return err
			}
			saved[i].NoteLost = !hasJournal && versions[i] > 1
			return check(&saved[i].Schedule, ids[i])
		})
		maps.DeleteFunc(notes, func(id string, _ []byte) bool {
			i, found := slices.BinarySearch(ids, id)
			return !found || saved[i].Note == nil
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	var outdated []string
	for i, id := range ids {
		if versions[i] < version {
			outdated = append(outdated, id)
		}
	}
	if err := s.prepare(leftovers, outdated); err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", s.dir.Path, err)
	}
	return saved, nil
}

// read fills c from the file of id and from its note, and returns the file's version.
func (s *Store[S, N]) read(id string, note []byte, c *Saved[S, N]) (uint32, error) {
	content, found, err := readSealed(s.dir.Join(id + fileSuffix))
	if err == nil {
		err = json.Unmarshal(content, &c.Schedule) // may be in a zone that this machine lacks
	}
	// Version 1 had no notes. If such a file has one, the file has been restored
	// from a backup since, and the note is not its own.
	if err == nil && note != nil && found > 1 {
		err = json.Unmarshal(note, &c.Note)
	}
	return found, err
}

// prepare clears away the writes that a crash cut short, and gives older files this
// version's number. The release that wrote them must refuse them from now on: it
// cannot read the journal, and would repeat the runs in it.
func (s *Store[S, N]) prepare(leftovers, outdated []string) error {
	for _, name := range leftovers {
		if err := s.dir.Remove(name); err != nil {
			return err
		}
	}
	if outdated == nil {
		return nil
	}
	if err := s.each(outdated, func(i int) error {
		name := outdated[i] + fileSuffix
		content, _, err := readSealed(s.dir.Join(name))
		if err != nil {
			return err
		}
		return s.dir.Replace(name, seal(content))
	}); err != nil {
		return err
	}
	return s.dir.SyncNames()
}

// each calls f with each index of ids, and names the files for which it fails.
func (s *Store[S, N]) each(ids []string, f func(i int) error) error {
	errs := make([]error, len(ids))
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			for i := first; i < len(ids); i += workers {
				if err := f(i); err != nil {
					errs[i] = fmt.Errorf("%s: %w", s.dir.Join(ids[i]+fileSuffix), err)
				}
			}
		})
	}
	wg.Wait()
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) > maxNamed {
		return fmt.Errorf("%w\nand %d more files", errors.Join(errs[:maxNamed]...), len(errs)-maxNamed)
	}
	return errors.Join(errs...)
}
