package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A machine is a Store of the schedules 0 to 2 on a disk that a test controls.
type machine struct {
	*Store[item, string]
	t       *testing.T
	failing atomic.Bool
	syncs   atomic.Int32
	durable atomic.Pointer[[]byte] // the journal as it was last synced
}

func newMachine(t *testing.T) *machine {
	setBoot(t, "first")
	m := &machine{t: t}
	m.Store, _ = open(t, t.TempDir(), func(f *os.File) error {
		if m.syncs.Add(1); m.failing.Load() {
			return errors.New("no space left")
		}
		if strings.HasPrefix(filepath.Base(f.Name()), journalName) {
			data, err := os.ReadFile(f.Name())
			m.durable.Store(&data)
			return err
		}
		return nil
	})
	for n := range 3 {
		check(t, m.Change(id(n), &item{ID: id(n)}, nil))
	}
	return m
}

func setBoot(t *testing.T, id string) {
	before := bootID
	bootID = func() string { return id }
	t.Cleanup(func() { bootID = before })
}

func (m *machine) note(n int, text string) { m.t.Helper(); check(m.t, m.Note(id(n), &text)) }
func (m *machine) intend(n int)            { m.t.Helper(); text := "sent"; check(m.t, m.Intend(id(n), &text)) }

func (m *machine) written() string {
	data, err := os.ReadFile(m.dir.join(journalName))
	check(m.t, err)
	return string(data)
}

func (m *machine) afterKill() string     { return m.reopen("first", m.written()) }
func (m *machine) afterPowerCut() string { return m.reopen("second", string(*m.durable.Load())) }

// reopen returns the notes that the schedules open with, given a boot and a journal.
func (m *machine) reopen(boot, journal string) string {
	defer setBoot(m.t, bootID())
	setBoot(m.t, boot)
	dir := m.t.TempDir()
	for n := range 3 {
		write(m.t, dir, id(n)+".json", string(seal([]byte(`{"ID":"`+id(n)+`"}`))))
	}
	write(m.t, dir, journalName, journal)
	var found [2]string
	for i := range found { // the second time from the journal that the first left
		s, all, err := Open[item, string](dir, noSync)
		if err != nil {
			return err.Error()
		}
		for _, c := range all {
			found[i] += *cmp.Or(c.Note, new(string)) + ";"
		}
		check(m.t, s.Close())
	}
	equal(m.t, "notes at the second opening", found[1], found[0])
	return found[0]
}

func TestWhatOutlastsAKillAndAPowerCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.note(0, "old")
		m.intend(0)
		m.intend(1)
		m.intend(2)
		check(t, m.Sync(id(0)))
		m.note(1, "done")
		m.note(2, "withdrawn")
		equal(t, "after a kill", m.afterKill(), "old;done;withdrawn;")
		equal(t, "after a power cut", m.afterPowerCut(), "sent;sent;sent;")
		time.Sleep(pause)
		synctest.Wait()
		equal(t, "after a power cut a second later", m.afterPowerCut(), "sent;done;withdrawn;")
		m.note(0, "last")
		time.Sleep(pause)
		synctest.Wait()
		equal(t, "and another", m.afterPowerCut(), "last;done;withdrawn;")
	})
}

func TestAConfirmedIntentOutlastsAKill(t *testing.T) {
	m := newMachine(t)
	for n := range 3 {
		m.note(n, "old")
		m.intend(n)
	}
	check(t, m.Sync(id(2)))
	check(t, m.Confirm(id(0)))
	equal(t, "after a kill", m.afterKill(), "sent;old;old;")

	m.journal.mu.Lock()
	check(t, m.journal.rewrite())
	m.journal.mu.Unlock()
	check(t, m.Confirm(id(1)))
	equal(t, "with a fresh file between intent and confirmation", m.afterKill(), "sent;sent;old;")
}

func TestEachLineIsWrittenWhenItsCallReturns(t *testing.T) {
	m := newMachine(t)
	var runs sync.WaitGroup
	for n := range 3 {
		runs.Go(func() {
			for i := range 300 {
				text := fmt.Sprint(n, "/", i)
				err := errors.Join(m.Intend(id(n), &text), m.Sync(id(n)), m.Confirm(id(n)))
				m.wantLatest(n, text)
				text += " done"
				if err = errors.Join(err, m.Note(id(n), &text)); err != nil {
					t.Error(err)
				}
				m.wantLatest(n, text)
				if i%20 == 0 { // so that the file is replaced among the writes
					m.journal.mu.Lock()
					m.journal.room = -1
					m.journal.mu.Unlock()
				}
			}
		})
	}
	runs.Wait()
}

func (m *machine) wantLatest(n int, want string) {
	if notes, err := readNotes(m.dir.join(journalName)); err != nil || string(notes[id(n)]) != strconv.Quote(want) {
		m.t.Errorf("the file has %s and %v, want %q", notes[id(n)], err, want)
	}
}

func TestManyLinesAreSyncedUnasked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.intend(0)
		for _, want := range []bool{false, true} {
			for range crowded / 2 {
				m.intend(1)
			}
			synctest.Wait()
			equal(t, "synced", m.IsSynced(id(0)), want)
		}
		equal(t, "after a power cut", m.afterPowerCut(), "sent;sent;;")
	})
}

func TestWithNoBootIDAnIntentAlwaysCounts(t *testing.T) {
	m := newMachine(t)
	journal := line{intended, id(1), []byte(`"sent"`)}.appendTo(line{kind: booted}.appendTo(nil))
	equal(t, "notes", m.reopen("", string(journal)), ";sent;;")
}

func TestALineAddedDuringASyncWaitsForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release, returned := make(chan struct{}), make(chan error, 10)
		s, _ := open(t, t.TempDir(), func(f *os.File) error {
			if filepath.Base(f.Name()) == journalName {
				<-release
			}
			return nil
		})
		for n := range cap(returned) {
			check(t, s.Intend(id(n), new(string)))
			go func() { returned <- s.Sync(id(n)) }()
			synctest.Wait()
		}
		for _, want := range []int{1, 10} {
			release <- struct{}{}
			synctest.Wait()
			equal(t, "calls that have returned", len(returned), want)
		}
	})
}

func TestAJournalCutAnywhereOpensAndADamagedOneIsNamed(t *testing.T) {
	m := newMachine(t)
	m.note(0, "a")
	start := len(m.written())
	m.note(0, "b")
	end := len(m.written())
	m.note(1, "c")
	whole := m.written()
	for at := start; at < end; at++ {
		equal(t, "cut", m.reopen("first", whole[:at]), "a;;;")
		if at < end-1 {
			equal(t, "with a hole", m.reopen("second", whole[:at]+strings.Repeat("\x00", end-1-at)+whole[end-1:]), "a;c;;")
		}
		if got := m.reopen("first", whole[:at]+"~"+whole[at+1:]); !strings.Contains(got, journalName+": line 3 is damaged") {
			t.Errorf("with byte %d changed: %s", at, got)
		}
	}
}

func TestNotesReachADiskThatRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.note(0, "a")
		m.failing.Store(true)
		fails(t, m.Sync(id(0)), "no space left")
		syncs, text := m.syncs.Load(), "b"
		fails(t, m.Note(id(1), &text), "no space left")
		fails(t, m.Sync(id(1)), "no space left")
		equal(t, "syncs during the pause", m.syncs.Load(), syncs)
		time.Sleep(time.Minute + pause/2)
		m.failing.Store(false)
		time.Sleep(pause)
		equal(t, "notes", m.afterPowerCut(), "a;b;;")
		m.note(2, "c")
		equal(t, "notes", m.afterKill(), "a;b;c;")

		check(t, m.journal.file.Close()) // so that the next write fails
		fails(t, m.Note(id(2), &text), "closed")
		check(t, m.journal.close())
		equal(t, "notes after closing", m.afterPowerCut(), "a;b;b;")
	})
}

func TestTheJournalStaysSmallAndKeepsWhatCounts(t *testing.T) {
	m := newMachine(t)
	m.note(1, "old")
	m.intend(1)
	m.note(2, "deleted")
	check(t, m.Change(id(2), nil, &item{ID: id(2)}))
	for range 20 {
		m.note(0, strings.Repeat("x", slack/16))
	}
	m.note(0, "a")
	check(t, m.Sync(id(0)))
	if size := len(m.written()); size > slack/2 {
		t.Errorf("the journal has %d bytes", size)
	}
	equal(t, "after a kill", m.afterKill(), "a;old;;")
	equal(t, "after a power cut", m.afterPowerCut(), "a;sent;;")
}
