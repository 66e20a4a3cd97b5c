package store

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
)

// version is that of the files which this release writes. Every later release
// must read them, and those of version 1, which differ only in having no journal.
const version = 2

// A file is one JSON object with a fixed head, so that the schedule in it need
// be parsed only once. The checksum catches damage that leaves valid JSON.
const fileHead = `{"version":%d,"crc32":%d,"schedule":`

func seal(content []byte) []byte {
	return fmt.Appendf(nil, fileHead+"%s}\n", version, crc32.ChecksumIEEE(content), content)
}

// readSealed returns the content of a schedule's file, and its version.
func readSealed(path string) (content []byte, found uint32, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, err
	}
	var sum uint32
	rest := bytes.NewBuffer(data)
	_, _ = fmt.Fscanf(rest, fileHead, &found, &sum) // what it does not reach stays 0
	content = bytes.TrimSuffix(bytes.TrimSpace(rest.Bytes()), []byte("}"))
	const advice = "restore the file, or move it away to go on without that schedule"
	switch {
	case found == 0:
		err = errors.New("damaged: it does not begin with a format version; " + advice)
	case found > version:
		err = fmt.Errorf("format version %d is newer than this release, which reads up to version %d", found, version)
	case sum != crc32.ChecksumIEEE(content):
		err = errors.New("damaged: the checksum does not match; " + advice)
	}
	return content, found, err
}

// A line of the journal is "{checksum} {kind} {id} {text}".
type line struct {
	kind kind
	id   string
	text []byte
}

type kind string

const (
	booted    kind = "boot" // the first line; its id is the bootID of the writer
	noted     kind = "note"
	intended  kind = "intent"
	confirmed kind = "sent" // makes the last intent a note, without repeating it
)

const sumLength = len("00000000 ")

func (l line) appendTo(b []byte) []byte {
	start := len(b)
	b = append(append(b, "00000000 "...), l.kind...)
	b = append(append(b, ' '), l.id...)
	b = append(append(b, ' '), l.text...)
	appendSum(b[start:start], b[start+sumLength:])
	return append(b, '\n')
}

func appendSum(b, text []byte) []byte {
	var sum [4]byte
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(text))
	return append(hex.AppendEncode(b, sum[:]), ' ')
}

func parseLine(b []byte) (l line, ok bool) {
	if len(b) < sumLength || !bytes.HasPrefix(b, appendSum(nil, b[sumLength:])) {
		return line{}, false
	}
	k, rest, _ := bytes.Cut(b[sumLength:], []byte(" "))
	id, text, _ := bytes.Cut(rest, []byte(" "))
	return line{kind(k), string(id), text}, true
}

// bootID differs each time the machine starts. It is empty but on Linux.
var bootID = func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
}

// readNotes returns the latest note of each id in the journal at path.
func readNotes(path string) (map[string][]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	notes, intents, maybeCut, number := map[string][]byte{}, map[string][]byte{}, true, 0
	for text := range bytes.Lines(data) {
		number++
		text, whole := bytes.CutSuffix(text, []byte("\n"))
		switch l, ok := parseLine(text); {
		case !whole, !ok && bytes.IndexByte(text, 0) >= 0:
			// A crash leaves a line unfinished, and a power cut may leave zeros
			// in place of what was not yet synced.
		case !ok:
			return nil, fmt.Errorf("%s: line %d is damaged; restore the file, or move it away, "+
				"and each schedule may repeat its latest run", path, number)
		case l.kind == booted:
			maybeCut = l.id == "" || l.id != bootID()
		case l.kind == noted, l.kind == intended && maybeCut:
			notes[l.id] = l.text
		case l.kind == intended:
			intents[l.id] = l.text
		case l.kind == confirmed && !maybeCut:
			notes[l.id] = intents[l.id]
		}
	}
	for id, note := range notes {
		notes[id] = bytes.Clone(note) // and let go of the rest
	}
	return notes, nil
}
