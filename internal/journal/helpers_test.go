package journal

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cronexpr/cronexpr/internal/expect"
)

var testFormat = Format{Name: "test", Version: 1}

func noSync(*os.File) error           { return nil }
func keepAll(map[string][]byte) error { return nil }

// A machine is a Journal on a disk that a test controls.
type machine struct {
	*Journal
	t    *testing.T
	path string

	capacity      atomic.Int64 // of the directory, in bytes
	syncs, writes atomic.Int32
	durable       atomic.Pointer[[]byte] // the file as it was last synced

	// If set, each is received from before a write, or a sync of appended lines.
	writeGate, syncGate chan struct{}
}

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, path: filepath.Join(t.TempDir(), "state")}
	m.capacity.Store(1 << 40)
	m.Journal = &Journal{format: testFormat, boot: "first", writeAt: m.writeFile}
	expect.NoError(t, m.open(m.path, m.syncFile, keepAll))
	m.syncs.Store(0)
	t.Cleanup(func() { m.Close() })
	return m
}

func (m *machine) used() (bytes int64) {
	for _, path := range []string{m.path, m.path + TempSuffix} {
		if info, err := os.Stat(path); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

func (m *machine) writeFile(f *os.File, b []byte, at int64) (int, error) {
	m.writes.Add(1)
	if m.writeGate != nil {
		<-m.writeGate
	}
	if room := max(m.capacity.Load()-m.used(), 0); room < int64(len(b)) {
		n, _ := f.WriteAt(b[:room], at)
		return n, syscall.ENOSPC
	}
	return f.WriteAt(b, at)
}

func (m *machine) syncFile(f *os.File) error {
	data, err := os.ReadFile(f.Name())
	if err != nil {
		return nil //nolint:nilerr // It is the directory.
	}
	m.syncs.Add(1)
	if m.syncGate != nil {
		<-m.syncGate
	}
	if m.used() > m.capacity.Load() {
		return syscall.ENOSPC
	}
	m.durable.Store(&data)
	return nil
}

func (m *machine) set(key, value string) { m.Set(key, []byte(value)) }

func (m *machine) written() string {
	data, err := os.ReadFile(m.path)
	expect.NoError(m.t, err)
	return string(data)
}

func (m *machine) afterKill() string     { return reopen(m.t, "first", m.written()) }
func (m *machine) afterPowerCut() string { return reopen(m.t, "second", string(*m.durable.Load())) }

// reopen returns the values that a file opens with, as "a=1 b=2", or the error.
func reopen(t *testing.T, boot, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state")
	expect.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	var found [2]string
	for i := range found { // the second time from the file that the first left
		j := &Journal{format: testFormat, boot: boot}
		err := j.open(path, noSync, func(values map[string][]byte) error {
			found[i] = listed(values)
			return nil
		})
		if err != nil {
			after, _ := os.ReadFile(path)
			expect.Equal(t, "a file that was refused", string(after), content)
			expect.Error(t, err, path)
			return err.Error()
		}
		expect.NoError(t, j.Close())
	}
	expect.Equal(t, "values at the second opening", found[1], found[0])
	return found[0]
}

func listed(values map[string][]byte) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, fmt.Sprintf("%s=%s", key, values[key]))
	}
	return strings.Join(pairs, " ")
}
