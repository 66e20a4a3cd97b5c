package find

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxFile bounds the bytes that are read of any file but a crontab.
const maxFile = 16 << 20

// A file is the text of a candidate, with line feeds for line ends.
type file struct {
	candidate
	text      string
	truncated bool // at maxFile
	mentioned map[string]bool
	actions   []action // of a Helm template, once they are needed

	starts []int32 // of the lines
	runes  []int32 // how many stand before each multiple of runeStride
}

func load(c candidate) (*file, error) {
	input, err := os.Open(c.path)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	var buffer bytes.Buffer
	if info, err := input.Stat(); err == nil {
		buffer.Grow(int(min(info.Size(), maxFile)) + bytes.MinRead)
	}
	_, err = buffer.ReadFrom(io.LimitReader(input, maxFile+1))
	data := buffer.Bytes()
	text := strings.TrimPrefix(decode(data), "\ufeff")
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return &file{candidate: c, text: text, truncated: len(data) > maxFile}, err
}

// mentions reports whether the text has a word, and searches for each only once.
func (f *file) mentions(word string) bool {
	if f.mentioned == nil {
		f.mentioned = map[string]bool{}
	}
	if _, known := f.mentioned[word]; !known {
		f.mentioned[word] = strings.Contains(f.text, word)
	}
	return f.mentioned[word]
}

// decode returns a file's text as UTF-8, and keeps any byte order mark.
func decode(data []byte) string {
	order := utf16Order(data)
	if order == nil {
		return string(data)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// utf16Order knows the files that Windows PowerShell writes, and is nil for others.
func utf16Order(head []byte) binary.ByteOrder {
	switch string(head[:min(2, len(head))]) {
	case "\xff\xfe":
		return binary.LittleEndian
	case "\xfe\xff":
		return binary.BigEndian
	}
	return nil
}

func cannotRead(path string, err error) Entry {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return unreadable(Place{File: path}, "cannot be read: "+err.Error(), "")
}

// at returns the place of a byte. Its cost does not grow with the length of the line.
func (f *file) at(offset int) Place {
	const reach = 1024 // bytes of the line that are kept on each side
	if f.starts == nil {
		f.starts = []int32{0}
		for line := range strings.SplitSeq(f.text, "\n") {
			f.starts = append(f.starts, f.starts[len(f.starts)-1]+int32(len(line))+1)
		}
	}
	offset = min(offset, len(f.text))
	number, _ := slices.BinarySearch(f.starts, int32(offset+1))
	start, end := int(f.starts[number-1]), int(f.starts[number])-1
	from := max(start, offset-reach)
	for from > start && from < offset && !utf8.RuneStart(f.text[from]) {
		from++
	}
	p := Place{File: f.path, Line: number, Source: f.text[from:min(end, offset+reach)], Byte: offset - from}
	if from > start {
		p.cutOff = f.runesBefore(from) - f.runesBefore(start)
	}
	if number > 1 {
		above := f.text[f.starts[number-2] : start-1]
		p.Above = above[:min(len(above), reach)]
	}
	return p
}

const runeStride = 256

func (f *file) runesBefore(offset int) int {
	count := func(text string) (runes int32) {
		for i := range len(text) {
			if utf8.RuneStart(text[i]) {
				runes++
			}
		}
		return runes
	}
	if f.runes == nil {
		f.runes = []int32{0}
		for end := runeStride; end <= len(f.text); end += runeStride {
			f.runes = append(f.runes, f.runes[len(f.runes)-1]+count(f.text[end-runeStride:end]))
		}
	}
	return int(f.runes[offset/runeStride] + count(f.text[offset-offset%runeStride:offset]))
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
