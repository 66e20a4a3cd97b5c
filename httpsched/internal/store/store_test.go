package store

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cronexpr/cronexpr/internal/expect"
)

// An item stands for a schedule.
type item struct{ ID, Text string }

func checkItem(c *item, id string) error {
	if c.ID != id {
		return errors.New("misnamed")
	}
	return nil
}

func id(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

func noSync(*os.File) error { return nil }

func open(t testing.TB, dir string, sync func(*os.File) error) (*Store[item, string], []Saved[item, string]) {
	t.Helper()
	s, all, err := Open[item, string](dir, sync, checkItem)
	expect.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s, all
}

func write(t testing.TB, dir, name, content string) {
	t.Helper()
	expect.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func names(t testing.TB, dir string) (found []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	expect.NoError(t, err)
	for _, e := range entries {
		if e.Name() != "httpsched.lock" && e.Name() != journalName {
			found = append(found, e.Name())
		}
	}
	return found
}

// A power cut keeps only what was synced, so the order of the syncs is the promise.
func TestAFileIsSyncedWholeBeforeItIsNamedAndItsNameAfter(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("directories are not synced")
	}
	root := t.TempDir()
	var synced []string
	s, _ := open(t, filepath.Join(root, "a", "b"), func(f *os.File) error {
		name := strings.TrimPrefix(f.Name(), root)
		if data, err := os.ReadFile(f.Name()); err == nil {
			synced = append(synced, name+" holds "+string(data))
		} else {
			synced = append(synced, fmt.Sprint(name, "/ lists ", names(t, f.Name())))
		}
		return nil
	})
	empty, err := os.ReadFile(s.dir.Join(journalName))
	expect.NoError(t, err)
	expect.Equal(t, "syncs of Open", synced, []string{"/ lists [a]", "/a/ lists [b]", "/a/b/runs.log.tmp holds " + string(empty), "/a/b/ lists []"})
	synced = nil
	c := item{ID: id(1), Text: "x"}
	expect.NoError(t, s.Change(c.ID, &c, nil))
	expect.NoError(t, s.Change(c.ID, nil, &c))
	expect.Equal(t, "syncs", synced, []string{
		"/a/b/" + c.ID + ".json.tmp holds " + string(seal([]byte(`{"ID":"`+c.ID+`","Text":"x"}`))),
		"/a/b/ lists [" + c.ID + ".json]",
		"/a/b/ lists []",
	})
}

func TestOpenNamesSeveralBadFilesAtOnce(t *testing.T) {
	dir := t.TempDir()
	var named []string
	for i := range maxNamed + 2 {
		write(t, dir, id(i)+".json", "")
		_, _, err := Open[item, string](dir, noSync, checkItem)
		if i < maxNamed {
			named = append(named, filepath.Join(dir, id(i)+".json"))
		} else {
			expect.Error(t, err, fmt.Sprintf("and %d more", i+1-maxNamed))
		}
		expect.Error(t, err, named...)
	}
}

func TestNoFlippedBitChangesASchedule(t *testing.T) {
	const content = `{"id":"a","seconds":60}`
	good, dir := seal([]byte(content)), t.TempDir()
	for bit := range 8 * len(good) {
		data := bytes.Clone(good)
		data[bit/8] ^= 1 << (bit % 8)
		write(t, dir, "f", string(data))
		if got, _, err := readSealed(filepath.Join(dir, "f")); err == nil {
			expect.Equal(t, "the schedule read from "+string(data), string(got), content)
		}
	}
}

func TestLeftoversGoAndForeignFilesStay(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{".DS_Store", "notes.json", "a.json.tmp", id(1) + ".json.bak", "._" + id(1) + ".json"} {
		write(t, dir, name, "{")
	}
	expect.NoError(t, os.Mkdir(filepath.Join(dir, "lost+found"), 0o700))
	foreign := names(t, dir)
	write(t, dir, journalName+".tmp", "")
	write(t, dir, id(1)+".json.tmp", string(seal([]byte(`{"ID":"`+id(1)+`"}`))))
	_, all := open(t, dir, noSync)
	expect.Equal(t, "schedules", len(all), 0)
	expect.Equal(t, "files", names(t, dir), foreign)
}

func TestVersion1IsMigratedEvenIfThatIsCutShort(t *testing.T) {
	content := func(n int) string { return `{"ID":"` + id(n) + `","Text":"x","kept":1}` }
	for failAt := int32(1); ; failAt++ {
		dir := t.TempDir()
		for n := range 3 {
			write(t, dir, id(n)+".json", fmt.Sprintf(`{"version":1,"crc32":%d,"schedule":%s}`+"\n", crc32.ChecksumIEEE([]byte(content(n))), content(n)))
		}
		write(t, dir, journalName, version2("boot  ", "note "+id(0)+` "from before a backup was restored"`))
		var syncs atomic.Int32
		s, _, cut := Open[item, string](dir, func(*os.File) error {
			if syncs.Add(1) == failAt {
				return errors.New("no space left")
			}
			return nil
		}, checkItem)
		cut = errors.Join(cut, s.Close())

		_, all := open(t, dir, noSync)
		for n := range 3 {
			expect.Equal(t, "schedule", all[n], Saved[item, string]{Schedule: item{id(n), "x"}})
			data, err := os.ReadFile(filepath.Join(dir, id(n)+".json"))
			expect.NoError(t, err)
			expect.Equal(t, "file", string(data), fmt.Sprintf(`{"version":3,"crc32":%d,"schedule":%s}`+"\n", crc32.ChecksumIEEE([]byte(content(n))), content(n)))
		}
		if cut == nil {
			if want := int32(1 + 3 + 2 + 1); syncs.Load() != want && runtime.GOOS != "windows" {
				t.Errorf("%d syncs, want one for the journal and each file, two for their names and one at the close", syncs.Load())
			}
			return
		}
		expect.Error(t, cut, "no space left")
	}
}
