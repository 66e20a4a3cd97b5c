package store

import (
	"os"
	"runtime"
	"sync"
	"time"
)

const (
	journalName = "runs.log"

	// slack is how far the journal may grow past twice its fresh size before it
	// is written afresh. It spares a small one from that at every few runs.
	slack = 16 << 20

	// pause is how long a note may go unsynced, and a failing disk is left alone.
	pause = time.Second

	// crowded is how many unsynced lines start a sync that nobody has asked for, so
	// that a crowd's intents are on the disk before their turn.
	crowded = 320
)

// latest is what counts of one id's lines.
type latest struct {
	note, intent []byte
	number       uint64 // of the id's last line, counting those of all ids
}

// A journal is a file of lines that only grows, until it is replaced by one with
// the latest of each id. That also mends it after a failure, which leaves the
// file's content unknown.
type journal struct {
	dir directory

	mu     sync.Mutex
	latest map[string]latest
	file   *os.File
	buffer []byte // lines not yet written
	spare  []byte // those being written
	room   int    // bytes that may be written before the file is replaced

	added, written, synced uint64      // counts of lines
	hurried                uint64      // added, when a sync was last started for being crowded
	writing, syncing       bool        // one is going, without mu
	writeEnded, syncEnded  sync.Cond   // on mu
	later                  *time.Timer // set while a sync of the notes is planned

	fault  error // why the file is not fit for more lines
	failed time.Time
}

func newJournal(dir directory, notes map[string]latest) (*journal, error) {
	j := &journal{dir: dir, latest: notes}
	j.writeEnded.L, j.syncEnded.L = &j.mu, &j.mu
	if err := j.rewrite(); err != nil {
		return nil, err
	}
	return j, nil
}

// add writes a line before it returns, but leaves an intent for the next write.
func (j *journal) add(l line) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	// A confirmed run is about to be sent. It writes its line itself, as waiting for
	// another goroutine to would leave longer for a kill to come between the two.
	for l.kind == confirmed && j.writing {
		j.writeEnded.Wait()
	}
	j.added++
	j.buffer = l.appendTo(j.buffer)
	if j.added-max(j.hurried, j.synced) >= crowded {
		j.hurried = j.added
		j.syncLater()
		j.later.Reset(0)
	}
	switch l.kind {
	case intended:
		j.latest[l.id] = latest{j.latest[l.id].note, l.text, j.added}
		return nil
	case confirmed:
		l.text = j.latest[l.id].intent
	}
	j.latest[l.id] = latest{note: l.text, number: j.added}
	j.syncLater()
	return j.flush()
}

func (j *journal) forget(id string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.latest, id)
}

// flush returns when the lines so far are written, or lost to a fault. It lets go
// of mu for the write, or in a crowd every other run would stand still behind it.
func (j *journal) flush() error {
	for count := j.added; j.written < count; {
		if j.writing {
			j.writeEnded.Wait()
			continue
		}
		upTo := j.added
		j.buffer, j.spare = j.spare[:0], j.buffer
		if j.fault == nil {
			j.writing = true
			j.mu.Unlock()
			n, err := j.file.Write(j.spare)
			j.mu.Lock()
			j.writing, j.room = false, j.room-n
			j.fail(err)
		}
		j.written = upTo
		j.writeEnded.Broadcast()
	}
	return j.fault
}

// fail puts the file out of use, unless err is nil.
func (j *journal) fail(err error) {
	if err != nil {
		j.fault, j.failed = err, time.Now()
	}
}

func (j *journal) sync(id string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.syncTo(j.latest[id].number)
}

func (j *journal) isSynced(id string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.synced >= j.latest[id].number
}

// syncTo makes so many lines durable. One caller syncs for all who are waiting,
// and those who come meanwhile share the next sync.
func (j *journal) syncTo(count uint64) error {
	for j.synced < count {
		switch {
		case j.syncing:
			j.syncEnded.Wait()
		case j.fault != nil && time.Since(j.failed) < pause:
			return j.fault
		case j.fault == nil && j.room >= 0:
			j.syncFile()
		case j.writing:
			j.writeEnded.Wait()
		default:
			j.fail(j.rewrite())
		}
	}
	return nil
}

// syncFile writes and syncs the lines so far. It lets go of mu while it waits.
func (j *journal) syncFile() {
	j.syncing = true
	j.mu.Unlock()
	runtime.Gosched() // runs that are about to add a line join in
	j.mu.Lock()
	if count := j.added; j.flush() == nil {
		j.mu.Unlock()
		err := j.dir.sync(j.file)
		j.mu.Lock()
		if j.fail(err); err == nil {
			j.synced = count
		}
	}
	j.syncing = false
	j.syncEnded.Broadcast()
}

// syncLater plans a sync for the notes that no caller is going to wait for.
func (j *journal) syncLater() {
	if j.later != nil {
		return
	}
	j.later = time.AfterFunc(pause, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.later != nil { // else it has closed
			if _ = j.syncTo(j.added); j.later != nil && j.synced < j.added {
				j.later.Reset(pause)
			} else {
				j.later = nil
			}
		}
	})
}

// rewrite replaces the file with one that holds only the latest lines.
func (j *journal) rewrite() error {
	data := line{kind: booted, id: bootID()}.appendTo(nil)
	for id, l := range j.latest {
		if l.note != nil {
			data = line{noted, id, l.note}.appendTo(data)
		}
		if l.intent != nil {
			data = line{intended, id, l.intent}.appendTo(data)
		}
	}
	_ = j.file.Close() // Windows cannot replace an open file. All of it is in data.
	err := j.dir.replace(journalName, data)
	if err == nil {
		err = j.dir.syncNames()
	}
	if err == nil {
		j.file, err = os.OpenFile(j.dir.join(journalName), os.O_WRONLY|os.O_APPEND, 0)
	}
	if err == nil {
		j.fault, j.buffer, j.room = nil, j.buffer[:0], len(data)+slack
		j.written, j.synced = j.added, j.added
	}
	return err
}

// close syncs and closes the file. Nothing may be added from then on.
func (j *journal) close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.later != nil {
		j.later.Stop()
		j.later = nil
	}
	j.failed = time.Time{} // the last chance, so no pause
	err := j.syncTo(j.added)
	_ = j.file.Close() // it is synced, or err says why not
	return err
}
