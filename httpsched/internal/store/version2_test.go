package store

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/cronexpr/cronexpr/internal/expect"
	"github.com/cronexpr/cronexpr/internal/journal"
)

// version2 returns a journal with those lines, as version 2 wrote it.
func version2(lines ...string) (text string) {
	for _, line := range lines {
		text += fmt.Sprintf("%08x %s\n", crc32.ChecksumIEEE([]byte(line)), line)
	}
	return text
}

func TestAnIntentOfVersion2CountsIfSentOrAfterAPowerCut(t *testing.T) {
	boots := map[string]string{"another": "begun", "": "begun"}
	if journal.BootID() != "" {
		boots[journal.BootID()] = "old"
	}
	for boot, want := range boots {
		notes, err := readVersion2([]byte(version2("boot "+boot+" ", "note a old", "note b old", "intent a begun", "intent b begun", "sent b ")))
		expect.NoError(t, err)
		expect.Equal(t, "notes", notes, map[string][]byte{"a": []byte(want), "b": []byte("begun")})
	}
}

func TestADamagedJournalOfVersion2IsRefused(t *testing.T) {
	whole, err := os.ReadFile("../../testdata/v2-killed/runs.log")
	expect.NoError(t, err)
	for _, content := range []string{"", "hello", "hello\n", version2("note a old"), string(whole[:20]), strings.Repeat("\x00", 512)} {
		_, err := readVersion2([]byte(content))
		expect.Error(t, err, "damaged")
	}
	for at := range whole {
		data := []byte(string(whole))
		data[at] = 0
		_, err := readVersion2(data)
		expect.Error(t, err, "damaged")
	}
	data := []byte(string(whole))
	clear(data[512:1024]) // a sector that later lines show to have been synced
	_, err = readVersion2(data)
	expect.Error(t, err, "damaged")

	for _, torn := range []string{string(whole[:len(whole)-10]), string(whole) + strings.Repeat("\x00", 700)} {
		_, err := readVersion2([]byte(torn))
		expect.NoError(t, err)
	}
}
