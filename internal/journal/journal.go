// Package journal keeps a value for each key in one file, through crashes. It is
// the record of how far jobs and schedules have got.
//
// Each change is a line at the end of the file, so changes that come together
// share a write and a sync. When most lines are outdated, or a write has failed,
// the file is replaced by one with only the latest.
package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// ErrLocked is in the error for a file that is open already.
var ErrLocked = errors.New("it is in use, by this process or another")

// A Journal is an open, locked file. Its methods may be called concurrently.
//
// After a failure of the disk, the methods that wait for it return that failure
// at once. No change is lost by it: the Journal tries by itself to write them all
// afresh, until the disk works again.
type Journal struct {
	dir     Directory
	name    string
	format  Format
	boot    string
	lock    *Lock
	writeAt func(*os.File, []byte, int64) (int, error) // tests slow it or fail it

	mu      sync.Mutex
	records map[string]record
	live    int64  // the bytes of all records
	pending []byte // lines not yet written
	spare   []byte // those being written
	file    *os.File
	size    int64 // of file
	fault   error // why file is not fit for more lines
	closed  bool
	busy    bool        // there has been an intent since tidy was last called
	later   *time.Timer // set while a call of tidy is planned

	added, written, synced uint64    // how many changes have got that far
	writing, syncing       bool      // a goroutine is doing that, without mu
	leading                bool      // a goroutine is seeing to the next sync, for all who wait
	writeEnded, syncEnded  sync.Cond // on mu
}

// A record is the lines of one key that still count. Either may be nil.
type record struct{ set, intent []byte }

func (r record) size() int64 { return int64(len(r.set) + len(r.intent)) }

// Open locks the file at path, which it creates if need be, and hands its values
// to load. Those that load leaves in the map are kept. If Open or load fails, the
// file has lost nothing.
//
// Outside tests, syncFile is (*os.File).Sync.
func Open(path string, format Format, syncFile func(*os.File) error, load func(values map[string][]byte) error) (*Journal, error) {
	j := &Journal{format: format, boot: BootID(), writeAt: (*os.File).WriteAt}
	if err := j.open(path, syncFile, load); err != nil {
		return nil, err
	}
	return j, nil
}

func (j *Journal) open(path string, syncFile func(*os.File) error, load func(map[string][]byte) error) error {
	path, err := filepath.Abs(path) // the process may change directory later
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // or a rename would replace the link
	}
	j.dir, j.name = Directory{filepath.Dir(path), syncFile}, filepath.Base(path)
	j.records, j.writeEnded.L, j.syncEnded.L = map[string]record{}, &j.mu, &j.mu
	if err := j.dir.Create(); err != nil {
		return err
	}
	j.lock, err = TakeLock(path)
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	if err := j.start(path, load); err != nil {
		return errors.Join(err, j.lock.Release())
	}
	return nil
}

// start reads the file and writes it afresh, which settles its intents, drops what
// a crash left at its end, and shows that the disk takes writes.
func (j *Journal) start(path string, load func(map[string][]byte) error) error {
	values := map[string][]byte{}
	data, err := os.ReadFile(path)
	if err == nil {
		values, err = j.format.read(data, j.boot)
	}
	switch {
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("%s: %w; restore the file, or move it away to go on without what it recorded", path, err)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := load(values); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for key, value := range values {
		j.keep(key, record{set: newLine(set, key, value)})
	}
	j.rewrite()
	return j.fault
}

// Set gives key a value, which must have no newline and no zero byte. It does not
// wait for the disk, which the change reaches within a second.
func (j *Journal) Set(key string, value []byte) { j.change(set, key, value) }

// Delete removes key and its value. Like Set, it does not wait.
func (j *Journal) Delete(key string) { j.change(remove, key, nil) }

// Intend announces a value that Commit is about to give to key. It counts as a Set
// if the machine goes down before the next change of key, since that may have lost
// the Commit. If only the process ends, nothing is lost, and it does not count.
//
// So a run that follows Intend, Sync and Commit is never repeated, and a kill
// during the sync does not lose it.
func (j *Journal) Intend(key string, value []byte) { j.change(intend, key, value) }

// UndoesIntents reports whether this system can tell that only the process ended.
// Where it cannot, an intent always counts.
func (j *Journal) UndoesIntents() bool { return j.boot != "" }

// Commit is Set and Flush, for the last moment before a run. A kill that comes
// between the write and the run loses that run. To keep that gap short, the caller
// writes its line itself, and never sleeps while another goroutine does.
func (j *Journal) Commit(key string, value []byte) error {
	line := newLine(set, key, value)
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.writing {
		j.writeEnded.Wait()
	}
	if j.fault != nil {
		return j.fault
	}
	j.add(set, key, line)
	j.write()
	return j.fault
}

// Flush returns when the changes so far would outlast the process.
func (j *Journal) Flush() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.flush()
}

// Sync returns when the changes so far would outlast a power cut.
func (j *Journal) Sync() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.sync()
}

// Close syncs the changes and frees the file. Later changes are not kept.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return nil
	}
	j.closed = true
	if j.later != nil {
		j.later.Stop()
	}
	err := j.settle(roomy)
	j.awaitQuiet()
	if err == nil {
		err = j.dir.Sync(j.file) // for the header, which follows each sync
	}
	_ = j.file.Close() // it is synced, or err says why not
	j.fault = fs.ErrClosed
	return errors.Join(err, j.lock.Release())
}

func (j *Journal) change(kind, key string, value []byte) {
	line := newLine(kind, key, value)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.add(kind, key, line)
}

// add makes a change in memory. It and keep expect mu to be held.
func (j *Journal) add(kind, key string, line []byte) {
	switch kind {
	case set:
		j.keep(key, record{set: line})
	case intend:
		j.keep(key, record{j.records[key].set, line})
		j.busy = true
	case remove:
		j.live -= j.records[key].size()
		delete(j.records, key)
	}
	j.added++
	if j.fault == nil || j.writing { // else the next rewrite takes it from records
		j.pending = append(j.pending, line...)
	}
	j.tidyLater()
}

func (j *Journal) keep(key string, r record) {
	j.live += r.size() - j.records[key].size()
	j.records[key] = r
}
