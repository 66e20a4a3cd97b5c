// Package progress is the file of runner.Open: a journal with a record under each
// job's name.
package progress

import (
	"fmt"
	"os"
	"time"

	"github.com/cronexpr/cronexpr/internal/journal"
)

// Format names the file.
var Format = journal.Format{Name: "cronexpr-runner", Version: 1}

// KeepAbsent is how long the file keeps the progress of a job that is no longer
// added. A release that lacks the job can be rolled back within that time.
const KeepAbsent = 30 * 24 * time.Hour

// A File is an open file of records. The Journal's methods may be called
// concurrently, but the File's own may not.
type File struct {
	*journal.Journal
	absent map[string]Record // of the jobs that this process has not added
	buffer []byte
}

// Open locks and reads the file at path, which it creates if need be.
func Open(path string, syncFile func(*os.File) error) (*File, error) {
	absent := map[string]Record{}
	j, err := journal.Open(path, Format, syncFile, func(values map[string][]byte) (err error) {
		for name, value := range values {
			absent[name], err = parseRecord(value)
			if err != nil {
				return fmt.Errorf("%s: the record of job %q is %w", path, name, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &File{Journal: j, absent: absent}, nil
}

// Claim returns, the first time that it is asked, the record that an earlier process
// left for a job.
func (f *File) Claim(name string) (Record, bool) {
	rec, ok := f.absent[name]
	delete(f.absent, name)
	return rec, ok
}

// Put gives a job its record. It does not wait for the disk.
func (f *File) Put(name string, rec *Record) {
	f.buffer = rec.appendTo(f.buffer[:0])
	f.Set(name, f.buffer)
}

// Forget drops a job's record.
func (f *File) Forget(name string) {
	delete(f.absent, name)
	f.Delete(name)
}

// Sweep drops the records that no job has claimed for KeepAbsent.
func (f *File) Sweep(now time.Time) {
	for name, rec := range f.absent {
		if now.Sub(rec.Seen) > KeepAbsent {
			f.Forget(name)
		}
	}
}
