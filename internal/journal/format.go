package journal

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"strconv"
	"strings"
)

// The file is text, and a stored format:
//
//	{name} {version} {durable} {boot} {checksum}
//	{checksum} set "{key}" {value}
//	{checksum} intend "{key}" {value}
//	{checksum} delete "{key}"
//
// The first line is the header. Its durable is how many bytes of the file are
// known to be on the disk, and is written over after each sync. It is what tells
// damage from a write that a power cut interrupted, which can only come later.

// A Format says whose file it is, so that no other program, and no older release,
// takes it for its own.
type Format struct {
	Name    string // one word
	Version int

	// Migrate, if set, reads a file that does not begin with Name.
	Migrate func(data []byte) (map[string][]byte, error)
}

// ErrDamaged is in the error for a file that is not as it was written.
var ErrDamaged = errors.New("damaged")

const (
	set    = "set"
	intend = "intend"
	remove = "delete"

	sumLength = len("00000000 ")

	// sector is the least that a disk writes, which it does whole or not at all.
	sector = 512
)

// BootID differs each time the machine starts. It is empty except on Linux.
func BootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
}

// header has the same length for any durable.
func (f Format) header(durable int64, boot string) []byte {
	text := fmt.Appendf(nil, "%s %d %019d %q ", f.Name, f.Version, durable, boot)
	return append(appendSum(text, text), '\n')
}

func appendSum(b, text []byte) []byte {
	var sum [4]byte
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(text))
	return hex.AppendEncode(b, sum[:])
}

func newLine(kind, key string, value []byte) []byte {
	if bytes.IndexByte(value, '\n') >= 0 || bytes.IndexByte(value, 0) >= 0 {
		panic("journal: a value has a newline or a zero byte")
	}
	b := make([]byte, 0, sumLength+len(kind)+len(key)+len(value)+len(` "" `+"\n"))
	b = append(append(b, "00000000 "...), kind...)
	b = strconv.AppendQuote(append(b, ' '), key)
	b = append(append(b, ' '), value...)
	appendSum(b[:0], b[sumLength:])
	return append(b, '\n')
}

// read returns the values in a file, given the BootID of the reader.
func (f Format) read(data []byte, boot string) (map[string][]byte, error) {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	if !bytes.HasPrefix(first, []byte(f.Name+" ")) {
		if f.Migrate != nil {
			return f.Migrate(data)
		}
		return nil, fmt.Errorf("%w, or not ours: it does not begin with %q", ErrDamaged, f.Name)
	}
	found, durable, writer := f, int64(0), ""
	_, _ = fmt.Sscanf(string(first[len(f.Name):]), "%d %d %q", &found.Version, &durable, &writer) // checked below
	switch {
	case found.Version > f.Version:
		return nil, fmt.Errorf("format version %d is newer than this release, which reads up to version %d", found.Version, f.Version)
	case !bytes.HasPrefix(data, found.header(durable, writer)):
		return nil, fmt.Errorf("line 1 is %w", ErrDamaged)
	case int64(len(data)) < durable:
		return nil, fmt.Errorf("%w: it has %d bytes, and had at least %d", ErrDamaged, len(data), durable)
	}
	lines, err := Lines(data, len(first)+1, int(durable))
	if err != nil {
		return nil, err
	}
	// Zeros show that writes were lost, as when a disk is pulled from a running machine.
	restarted := writer == "" || writer != boot || bytes.IndexByte(data, 0) >= 0
	values := map[string][]byte{}
	for _, line := range lines {
		kind, rest, _ := bytes.Cut(line, []byte(" "))
		key, value := cutKey(rest)
		switch string(kind) {
		case set:
			values[key] = value
		case intend:
			if restarted {
				values[key] = value
			}
		case remove:
			delete(values, key)
		}
	}
	return values, nil
}

// cutKey splits a quoted key from the value that follows it.
func cutKey(text []byte) (key string, value []byte) {
	end := 1
	for ; end < len(text) && text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	key, _ = strconv.Unquote(string(text[:min(end+1, len(text))]))
	return key, text[min(end+2, len(text)):]
}

// Lines checks the lines of data from the offset start, and returns them without
// their checksums. Each must be whole, except that after the offset durable a line
// may be what a crash leaves of a write. Such a line is returned as nil.
func Lines(data []byte, start, durable int) (lines [][]byte, err error) {
	at := start
	for line := range bytes.Lines(data[start:]) {
		switch {
		case isWhole(line) && line[len(line)-1] == '\n':
			lines = append(lines, line[sumLength:len(line)-1])
		case at >= durable && isTorn(line, at):
			lines = append(lines, nil)
		default:
			return nil, fmt.Errorf("line %d is %w", 1+bytes.Count(data[:at], []byte("\n")), ErrDamaged)
		}
		at += len(line)
	}
	return lines, nil
}

// isWhole reports whether line has the right checksum. That leaves out its last byte.
func isWhole(line []byte) bool {
	var sum [sumLength]byte
	return len(line) > sumLength && bytes.HasPrefix(line, append(appendSum(sum[:0], line[sumLength:len(line)-1]), ' '))
}

// isTorn reports whether line, at an offset in the file, is what a crash can leave.
// A kill or a full disk cuts the last line short. A power cut also leaves zeros for
// the sectors that were not written, or for the rest of one that held older lines.
func isTorn(line []byte, offset int) bool {
	if bytes.IndexByte(line, 0) < 0 {
		sum := string(line[:min(len(line), sumLength-1)])
		return line[len(line)-1] != '\n' && !isWhole(line) && strings.Trim(sum, "0123456789abcdef") == ""
	}
	for i := 1; i < len(line); i++ {
		if (line[i] == 0) != (line[i-1] == 0) && (offset+i)%sector != 0 {
			return false
		}
	}
	return true
}
