package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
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
func (s *Store[S, N]) load() ([]Saved[S, N], error) {
	files, err := os.ReadDir(s.dir.path)
	if err != nil {
		return nil, err
	}
	var ids, leftovers []string
	for _, file := range files {
		switch m := scheduleName.FindStringSubmatch(file.Name()); {
		case m != nil && m[2] == "":
			ids = append(ids, m[1])
		case m != nil, file.Name() == journalName+tempSuffix:
			leftovers = append(leftovers, file.Name())
		}
	}
	notes, err := readNotes(s.dir.join(journalName))
	if err != nil {
		return nil, err
	}

	saved, versions := make([]Saved[S, N], len(ids)), make([]uint32, len(ids))
	if err := s.each(ids, func(i int) (err error) {
		versions[i], err = s.read(ids[i], notes[ids[i]], &saved[i])
		return err
	}); err != nil {
		return nil, err
	}
	var outdated []string
	kept := map[string]latest{}
	for i, id := range ids {
		if versions[i] < version {
			outdated = append(outdated, id)
		} else if notes[id] != nil {
			kept[id] = latest{note: notes[id]}
		}
	}
	if err := s.prepare(leftovers, kept, outdated); err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", s.dir.path, err)
	}
	return saved, nil
}

// read fills c from the file of id and from its note, and returns the file's version.
func (s *Store[S, N]) read(id string, note []byte, c *Saved[S, N]) (uint32, error) {
	content, found, err := readSealed(s.dir.join(id + fileSuffix))
	if err == nil {
		err = json.Unmarshal(content, &c.Schedule) // may be in a zone that this machine lacks
	}
	// Version 1 had no notes. One here is older than the file, which has been
	// restored from a backup.
	if err == nil && note != nil && found > 1 {
		err = json.Unmarshal(note, &c.Note)
	}
	if err == nil {
		err = c.Schedule.Check(id)
	}
	return found, err
}

// prepare clears away the writes that a crash cut short, starts the journal
// afresh, and gives older files this version's number: the release that wrote
// them must refuse them from now on, as it would repeat the runs in the journal.
func (s *Store[S, N]) prepare(leftovers []string, notes map[string]latest, outdated []string) (err error) {
	for _, name := range leftovers {
		if err := s.dir.remove(name); err != nil {
			return err
		}
	}
	if s.journal, err = newJournal(s.dir, notes); err != nil || outdated == nil {
		return err
	}
	if err := s.each(outdated, func(i int) error {
		name := outdated[i] + fileSuffix
		content, _, err := readSealed(s.dir.join(name))
		if err != nil {
			return err
		}
		return s.dir.replace(name, seal(content))
	}); err != nil {
		return err
	}
	return s.dir.syncNames()
}

// each calls f with each index of ids, and names the files for which it fails.
func (s *Store[S, N]) each(ids []string, f func(i int) error) error {
	errs := make([]error, len(ids))
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			for i := first; i < len(ids); i += workers {
				if err := f(i); err != nil {
					errs[i] = fmt.Errorf("%s: %w", s.dir.join(ids[i]+fileSuffix), err)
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
