package journal

import (
	"fmt"
	"os"
	"runtime"
	"time"
)

// The methods here expect mu to be held, and let go of it while they wait for the
// disk. One goroutine at a time writes, and one syncs. Those who come meanwhile
// wait, and the first of them then does the work for all.

const (
	// pause is how long a change may wait for a sync that nobody asks for, and how
	// long a failing disk is left alone.
	pause = 500 * time.Millisecond

	// The file is replaced in the background when it is roomy times the size of its
	// records. It is replaced at once, though callers wait, when it would grow past
	// bloated times. The slack spares a small file from that at every few changes.
	roomy, bloated = 2, 4
	slack          = 64 << 10
)

func (j *Journal) exceeds(times int64) bool {
	return j.size+int64(len(j.pending)) > times*j.live+slack
}

func (j *Journal) flush() error {
	for count := j.added; j.written < count && j.fault == nil; {
		if j.writing {
			j.writeEnded.Wait()
		} else {
			j.write()
		}
	}
	return j.fault
}

// write writes the pending lines. No other write may be going.
func (j *Journal) write() {
	if j.exceeds(bloated) {
		j.rewrite()
		return
	}
	count := j.added
	j.pending, j.spare, j.writing = j.spare[:0], j.pending, true
	j.mu.Unlock()
	n, err := j.writeAt(j.file, j.spare, j.size)
	j.mu.Lock()
	j.size, j.writing = j.size+int64(n), false
	if err == nil {
		j.written = count
	}
	j.fail(err)
	j.writeEnded.Broadcast()
}

func (j *Journal) sync() error {
	for count := j.added; j.synced < count && j.fault == nil; {
		if j.leading || j.syncing {
			j.syncEnded.Wait()
			continue
		}
		j.leading = true
		j.gather()
		if j.flush() == nil && !j.syncing && j.synced < count {
			j.syncWritten()
		}
		j.leading = false
		j.syncEnded.Broadcast()
	}
	return j.fault
}

// gather lets other goroutines run for as long as they bring new changes, so that
// those share the coming sync. It gives up on a stream that never ends.
func (j *Journal) gather() {
	for range 100 {
		before := j.added
		j.mu.Unlock()
		runtime.Gosched()
		j.mu.Lock()
		if j.added == before {
			return
		}
	}
}

// syncWritten syncs the lines that are written, and then says so in the header.
func (j *Journal) syncWritten() {
	count, size := j.written, j.size
	j.syncing = true
	j.mu.Unlock()
	err := j.dir.Sync(j.file)
	if err == nil {
		_, err = j.file.WriteAt(j.format.header(size, j.boot), 0)
	}
	j.mu.Lock()
	j.syncing = false
	if err == nil {
		j.synced = count
	}
	j.fail(err)
}

// fail puts the file out of use, unless err is nil. After a failed write or sync
// there is no knowing what it holds.
func (j *Journal) fail(err error) {
	if err != nil {
		j.fault = fmt.Errorf("cannot write to %s: %w", j.dir.Join(j.name), err)
	}
}

// rewrite replaces the file with one that holds only the records, and so ends a
// fault. No other write may be going.
func (j *Journal) rewrite() {
	j.writing = true
	for j.syncing {
		j.syncEnded.Wait()
	}
	j.syncing = true
	count, size := j.added, int64(len(j.format.header(0, j.boot)))+j.live
	data := append(make([]byte, 0, size), j.format.header(size, j.boot)...)
	for _, r := range j.records {
		data = append(append(data, r.set...), r.intent...)
	}
	j.pending = j.pending[:0]
	j.mu.Unlock()
	err := j.replaceFile(data)
	j.mu.Lock()
	j.writing, j.syncing = false, false
	if err == nil {
		j.size, j.written, j.synced, j.fault = size, count, count, nil
	}
	j.fail(err)
	j.writeEnded.Broadcast()
	j.syncEnded.Broadcast()
}

func (j *Journal) replaceFile(data []byte) error {
	_ = j.file.Close() // Windows cannot replace a file that is open
	if err := j.lock.across(func() error { return j.dir.Replace(j.name, data) }); err != nil {
		return fmt.Errorf("replacing it with %d bytes: %w", len(data), err)
	}
	err := j.dir.SyncNames()
	if err == nil {
		j.file, err = os.OpenFile(j.dir.Join(j.name), os.O_WRONLY, 0)
	}
	return err
}

// awaitQuiet returns when no write and no sync is going.
func (j *Journal) awaitQuiet() {
	for j.writing || j.syncing {
		if j.writing {
			j.writeEnded.Wait()
		} else {
			j.syncEnded.Wait()
		}
	}
}

// settle syncs the changes so far, in a fresh file if this one has failed or is
// over so many times the size of its records.
func (j *Journal) settle(times int64) error {
	for j.writing {
		j.writeEnded.Wait()
	}
	if j.fault != nil || j.exceeds(times) {
		j.rewrite()
	}
	return j.sync()
}

// tidyLater plans to sync the changes that no caller is going to wait for.
func (j *Journal) tidyLater() {
	if j.later == nil && !j.closed {
		j.later = time.AfterFunc(pause, j.tidy)
	}
}

// tidy takes mu itself.
func (j *Journal) tidy() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.writing {
		j.writeEnded.Wait()
	}
	if j.closed {
		return
	}
	times := int64(roomy)
	if j.busy { // commits are coming, which a rewrite would hold up for two syncs
		times = bloated
	}
	j.busy = false
	err := j.settle(times)
	j.later = nil
	if err != nil || j.synced < j.added || j.exceeds(roomy) {
		j.tidyLater()
	}
}
