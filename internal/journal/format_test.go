package journal

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cronexpr/cronexpr/internal/expect"
)

// This stands for the files on users' disks. Never change it.
const sample = `test 1 0000000000000000160 "first" 3f7765cf` + "\n" +
	`7f603b8f set "daily report" {"at":1}` + "\n" +
	`e0fff840 intend "a \"b\"\n" begun` + "\n" +
	`3038a27d set "gone" ` + "\n" +
	`146590cc delete "gone" ` + "\n"

func TestTheStoredFormat(t *testing.T) {
	m := newMachine(t)
	m.set("daily report", `{"at":1}`)
	m.Intend("a \"b\"\n", []byte("begun"))
	m.set("gone", "")
	m.Delete("gone")
	expect.NoError(t, m.Close())
	expect.Equal(t, "file", m.written(), sample)
	expect.Equal(t, "values", reopen(t, "second", sample), "a \"b\"\n=begun daily report={\"at\":1}")
}

func TestAnyKeyComesBack(t *testing.T) {
	for _, key := range []string{"", " ", `"`, `\`, `\"`, "a\x00b", "\xff\xfe", "é\u2028", "a\r\nb", `" x`} {
		values, err := testFormat.read(append(testFormat.header(0, ""), newLine(set, key, []byte(` "v" `))...), "")
		expect.NoError(t, err)
		expect.Equal(t, "values", values, map[string][]byte{key: []byte(` "v" `)})
	}
}

func TestAFileThatIsNotOursIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"":                          "does not begin",
		"hello":                     "does not begin",
		"hello\n":                   "does not begin",
		strings.Repeat("\x00", 512): "does not begin",
		"test ":                     "line 1 is damaged",
		"test 12 anything":          "version 12 is newer",
		sample + "hello":            "line 6 is damaged",
		sample + "hello\n":          "line 6 is damaged",

		strings.ReplaceAll(sample, "\n", "\r\n"):                "line 1 is damaged",
		string(Format{Name: "other", Version: 1}.header(0, "")): "does not begin",
	} {
		expect.Error(t, errors.New(reopen(t, "first", content)), want)
	}
}

// twoParts returns a file of several sectors, of which only the first part was synced.
func twoParts(t *testing.T) (content []byte, durable int) {
	m := newMachine(t)
	m.closed = true // so that nothing is synced unasked
	defer func() { m.closed = false }()
	for n := range 60 {
		m.set(fmt.Sprintf("%02d", n), strings.Repeat("x", 20+n%7))
		if n == 19 {
			expect.NoError(t, m.Sync())
			durable = len(m.written())
		}
	}
	expect.NoError(t, m.Flush())
	return []byte(m.written()), durable
}

func TestNoChangedByteIsForgiven(t *testing.T) {
	whole, _ := twoParts(t)
	for at, was := range whole {
		for _, b := range []byte{0, '\n', was ^ 1, was ^ 0x20} {
			data := []byte(string(whole))
			data[at] = b
			if _, err := testFormat.read(data, "second"); err == nil && b != was {
				t.Errorf("byte %d was changed from %q to %q", at, was, b)
			}
		}
	}
}

func TestOnlyWhatWasNotSyncedMayBeCutOff(t *testing.T) {
	whole, durable := twoParts(t)
	for end := range len(whole) + 1 {
		values, err := testFormat.read(whole[:end], "second")
		if end < durable {
			expect.Error(t, err, "damaged")
			continue
		}
		expect.NoError(t, err)
		expect.Equal(t, "values", len(values), strings.Count(string(whole[:end]), "\n")-1)
	}
}

func TestOnlySectorsThatWereNotSyncedMayBeZeros(t *testing.T) {
	whole, durable := twoParts(t)
	for lost := range 1 << (len(whole)/sector + 1) { // a bit for each sector
		data := []byte(string(whole))
		for at := durable; at < len(data); at++ {
			if lost>>(at/sector)&1 == 1 {
				data[at] = 0
			}
		}
		for end := durable; end <= len(data); end += 37 {
			if values, err := testFormat.read(data[:end], "second"); err != nil || len(values) < 20 {
				t.Fatalf("sectors %b lost, cut at %d: %d values, and %v", lost, end, len(values), err)
			}
		}
		clear(data[sector : 2*sector]) // where the synced part ends
		_, err := testFormat.read(data, "second")
		expect.Error(t, err, "damaged")
	}
}

func TestAnIntentCountsIfWritesWereLostWithoutARestart(t *testing.T) {
	data := append(testFormat.header(0, "first"), newLine(intend, "a", []byte("begun"))...)
	for want, tail := range map[string]string{"": "", "begun": "\x00\x00\x00"} {
		values, err := testFormat.read(append(data, tail...), "first")
		expect.NoError(t, err)
		expect.Equal(t, "value", string(values["a"]), want)
	}
}
