package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/internal/expect"
)

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestWhatOutlastsAKillAndAPowerCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.set("a", "old")
		m.set("d", "deleted")
		for _, key := range []string{"a", "b", "c"} {
			m.Intend(key, []byte("begun"))
		}
		expect.NoError(t, m.Sync())
		expect.NoError(t, m.Commit("b", []byte("begun")))
		m.set("c", "withdrawn")
		m.Delete("d")
		expect.Equal(t, "after a kill", m.afterKill(), "a=old b=begun d=deleted")
		expect.NoError(t, m.Flush())
		expect.Equal(t, "after a flush and a kill", m.afterKill(), "a=old b=begun c=withdrawn")
		expect.Equal(t, "after a power cut", m.afterPowerCut(), "a=begun b=begun c=begun d=deleted")
		pass(time.Second)
		expect.Equal(t, "after a power cut a second later", m.afterPowerCut(), "a=begun b=begun c=withdrawn")
		m.set("a", "last")
		pass(time.Second)
		expect.Equal(t, "and another", m.afterPowerCut(), "a=last b=begun c=withdrawn")
	})
}

func TestWithNoBootIDAnIntentAlwaysCounts(t *testing.T) {
	expect.Equal(t, "values", reopen(t, "", string(testFormat.header(0, ""))+string(newLine(intend, "a", []byte("begun")))), "a=begun")
}

func TestEachChangeIsWrittenWhenItsCallReturns(t *testing.T) {
	m := newMachine(t)
	padding := strings.Repeat(" ", slack/16) // so that the file is replaced among the writes
	var runs sync.WaitGroup
	for _, key := range []string{"a", "b", "c"} {
		runs.Go(func() {
			want := func(value string, err error) {
				data, _ := os.ReadFile(m.path)
				if err != nil || !strings.Contains(string(data), string(newLine(set, key, []byte(value)))) {
					t.Errorf("%s=%.12s is not in the file: %v", key, value, err)
				}
			}
			for i := range 100 {
				begun, done := fmt.Sprint(i, " begun"), fmt.Sprint(i, " done", padding)
				m.Intend(key, []byte(begun))
				want(begun, errors.Join(m.Sync(), m.Commit(key, []byte(begun))))
				m.set(key, done)
				want(done, m.Flush())
			}
		})
	}
	runs.Wait()
	expect.Equal(t, "values", strings.Join(strings.Fields(m.afterKill()), " "), "a=99 done b=99 done c=99 done")
}

// A run whose line another goroutine wrote would still be asleep when a kill came.
func TestACommitWaitsForTheCurrentWriteAndThenWritesItsOwnLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.writeGate = make(chan struct{})
		defer close(m.writeGate)
		var returned atomic.Int32
		for _, key := range []string{"a", "b", "c", "d"} {
			go func() {
				if m.Commit(key, []byte("begun")) == nil {
					returned.Add(1)
				}
			}()
			synctest.Wait()
		}
		for want := 1; want <= 4; want++ {
			expect.Equal(t, "writes begun", int(m.writes.Load()), want)
			m.writeGate <- struct{}{}
			synctest.Wait()
			expect.Equal(t, "lines written, and calls that have returned", []int{strings.Count(m.afterKill(), "begun"), int(returned.Load())}, []int{want, want})
			if t.Failed() {
				return
			}
		}
	})
}

func TestACrowdSharesTheSyncAfterTheOneThatIsGoing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const crowd = 10_000
		m := newMachine(t)
		m.syncGate = make(chan struct{})
		defer close(m.syncGate)
		returned := make(chan error, crowd)
		for n := range crowd {
			m.set(strconv.Itoa(n), "begun")
			go func() { returned <- m.Sync() }()
			if n == 0 {
				synctest.Wait()
			}
		}
		for _, want := range []int{1, crowd} {
			synctest.Wait()
			m.syncGate <- struct{}{}
			synctest.Wait()
			expect.Equal(t, "calls that have returned", len(returned), want)
			expect.Equal(t, "values after a power cut", strings.Count(m.afterPowerCut(), "begun"), want)
		}
		expect.Equal(t, "syncs", m.syncs.Load(), 2)
	})
}

func TestTidyingHoldsUpNoCommitAndFollowsWhenItIsQuiet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.syncGate = make(chan struct{}, 1)
		m.syncGate <- struct{}{} // for the intent's sync
		for range 3 {
			m.set("long", strings.Repeat("x", 2*slack))
		}
		m.Intend("a", []byte("begun"))
		expect.NoError(t, m.Sync())
		m.set("b", "done")
		pass(pause)
		committed := make(chan error, 1)
		go func() { committed <- m.Commit("a", []byte("begun")) }()
		synctest.Wait()
		expect.Equal(t, "commits during the sync", len(committed), 1)
		close(m.syncGate)
		pass(pause)
		expect.Equal(t, "the file is compact", m.used() < 3*slack, true)
	})
}

func TestTheFileStaysWithinASmallMultipleOfItsValues(t *testing.T) {
	const keys, size = 100, 5600
	for name, between := range map[string]time.Duration{"each second": time.Second, "back to back": 0} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := newMachine(t)
				m.capacity.Store((bloated+1)*keys*(size+32) + 2*slack)
				m.set("kept", "old")
				m.Intend("kept", []byte("begun"))
				for range 20 {
					for n := range keys {
						expect.NoError(t, m.Commit(strconv.Itoa(n), []byte(strings.Repeat("x", size))))
					}
					pass(between)
					if between > 0 && m.used() > roomy*keys*(size+32)+slack {
						t.Fatalf("the file has %d bytes at rest", m.used())
					}
				}
				for n := range keys {
					m.Delete(strconv.Itoa(n))
				}
				pass(time.Second)
				expect.Equal(t, "lines once the rest is deleted", strings.Count(m.written(), "\n"), 3)
				expect.Equal(t, "after a kill", m.afterKill(), "kept=old")
				expect.Equal(t, "after a power cut", m.afterPowerCut(), "kept=begun")
			})
		})
	}
}

func TestAFullDiskLosesNothingAndIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.set("a", "1")
		expect.NoError(t, m.Sync())
		m.capacity.Store(m.used() + 12) // half a line
		m.set("b", "2")
		for _, err := range []error{m.Flush(), m.Sync(), m.Commit("refused", []byte("3"))} {
			expect.Error(t, err, m.path, syscall.ENOSPC.Error())
		}
		pass(time.Minute)
		expect.Equal(t, "after a kill meanwhile", m.afterKill(), "a=1")
		expect.Equal(t, "bytes used", m.used(), m.capacity.Load())
		if n := m.syncs.Load(); n > int32(time.Minute/pause)+1 {
			t.Errorf("%d tries in a minute", n)
		}
		m.set("c", "3")
		m.capacity.Store(1 << 20)
		pass(pause)
		expect.Equal(t, "once there is room", m.afterPowerCut(), "a=1 b=2 c=3")
		expect.NoError(t, m.Commit("d", []byte("4")))
		expect.Equal(t, "and from then on", m.afterKill(), "a=1 b=2 c=3 d=4")

		m.capacity.Store(0)
		m.set("e", "5")
		expect.Error(t, m.Sync(), m.path)
		m.capacity.Store(1 << 20)
		expect.NoError(t, m.Close())
		expect.Equal(t, "after closing", m.afterPowerCut(), "a=1 b=2 c=3 d=4 e=5")
	})
}

func TestAFailedSyncIsNotTriedAgainOnTheSameFile(t *testing.T) {
	m := newMachine(t)
	m.set("a", "1")
	expect.NoError(t, m.Flush())
	m.capacity.Store(0)
	expect.Error(t, m.Sync(), syscall.ENOSPC.Error())
	expect.Error(t, m.Close(), syscall.ENOSPC.Error(), "replacing it")
	expect.Error(t, m.Commit("a", nil), "closed")
}

func TestAFailedOpenChangesNothingAndKeepsNoLock(t *testing.T) {
	m := newMachine(t)
	m.set("a", "1")
	expect.NoError(t, m.Close())
	before := m.written()
	_, err := Open(m.path, testFormat, func(*os.File) error { return syscall.ENOSPC }, keepAll)
	expect.Error(t, err, "cannot write", m.path, syscall.ENOSPC.Error())
	_, err = Open(m.path, testFormat, noSync, func(values map[string][]byte) error {
		clear(values)
		return errors.New("unreadable value")
	})
	expect.Error(t, err, "unreadable value")
	expect.Equal(t, "file", m.written(), before)
	expect.Equal(t, "bytes used", m.used(), int64(len(before)))

	j, err := Open(m.path, testFormat, noSync, func(values map[string][]byte) error {
		values["b"] = values["a"]
		delete(values, "a")
		return nil
	})
	expect.NoError(t, err)
	expect.NoError(t, j.Close())
	expect.Equal(t, "values as load left them", m.afterKill(), "b=1")
}

func TestAFileServesOneJournalWhileItIsReplaced(t *testing.T) {
	m := newMachine(t)
	var writer sync.WaitGroup
	writer.Go(func() {
		for range 300 {
			if err := m.Commit("a", []byte(strings.Repeat("x", slack/2))); err != nil {
				t.Error(err)
			}
		}
	})
	for range 2000 {
		if _, err := Open(m.path, testFormat, noSync, keepAll); !errors.Is(err, ErrLocked) {
			t.Errorf("a second Open: %v", err)
			break
		}
	}
	writer.Wait()
}

func TestOfThoseWhoCreateAFileTogetherOneSucceeds(t *testing.T) {
	for range 30 {
		path := filepath.Join(t.TempDir(), "new", "state")
		opened := make(chan *Journal, 4)
		var all sync.WaitGroup
		for range cap(opened) {
			all.Go(func() {
				if j, err := Open(path, testFormat, noSync, keepAll); err == nil {
					opened <- j
				} else if !errors.Is(err, ErrLocked) {
					t.Error(err)
				}
			})
		}
		all.Wait()
		expect.Equal(t, "journals open", len(opened), 1)
		for len(opened) > 0 {
			expect.NoError(t, (<-opened).Close())
		}
	}
}

func TestThereIsOnePrivateFileAndALinkToItStays(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the lock is a second file")
	}
	m := newMachine(t)
	link := filepath.Join(t.TempDir(), "link")
	expect.NoError(t, os.Symlink(m.path, link))
	_, err := Open(link, testFormat, noSync, keepAll)
	expect.Error(t, err, "in use")
	expect.NoError(t, m.Close())
	expect.NoError(t, os.WriteFile(m.path+TempSuffix, []byte(strings.Repeat("left by a crash", 100)), 0o600))
	j, err := Open(link, testFormat, noSync, keepAll)
	expect.NoError(t, err)
	j.Set("a", []byte("1"))
	expect.NoError(t, j.Close())
	expect.Equal(t, "values", m.afterKill(), "a=1")
	files, err := os.ReadDir(filepath.Dir(m.path))
	expect.NoError(t, err)
	info, err := files[0].Info()
	expect.NoError(t, err)
	expect.Equal(t, "files and mode", fmt.Sprint(len(files), " ", info.Mode()), "1 -rw-------")
}
