package find

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf16"
)

const (
	maxFile = 16 << 20 // bytes, in any file but a crontab
	// maxSteps bounds the aliases and constants followed in one file, which a few
	// lines can make exponential.
	maxSteps = 2_000_000
	// maxText is past what the library takes, so that it is the one to refuse.
	maxText = 8 << 10
	// maxDepth bounds nesting, and names that stand for names.
	maxDepth = 100
)

// A file is the text of one file, and what has been found in it.
type file struct {
	path    string
	named   bool
	text    string
	starts  []int32 // of the lines
	steps   int
	entries []Entry
	known   directories
}

// directories holds what one file needs to know of those around it.
type directories struct {
	charts map[string][]valueUse
	zoned  map[string]bool // whether a Terraform module gives any schedule a zone
}

func newDirectories() directories { return directories{map[string][]valueUse{}, map[string]bool{}} }

// read yields a candidate's entries, and reports whether to go on.
func (finder *Finder) read(c candidate, known directories, yield func(Entry) bool) bool {
	if errors.Is(c.err, errLink) {
		e := unreadable(Place{File: c.path}, c.err.Error(), "name it with -f to check it, or with --exclude")
		e.Findings[0].Warning = true
		return yield(e)
	} else if c.err != nil {
		return yield(cannotRead(c.path, c.err))
	}
	if c.kind.read == nil {
		return finder.readCrontab(c, yield)
	}
	f, err := load(c.path)
	if err != nil {
		return yield(cannotRead(c.path, err))
	}
	f.named, f.known = c.named, known
	c.kind.read(f)
	if f.steps > maxSteps {
		return yield(unreadable(Place{File: f.path}, "its aliases, constants or long lines take too much work to follow", "split the file"))
	}
	slices.SortStableFunc(f.entries, func(a, b Entry) int {
		return cmp.Or(a.place().Line-b.place().Line, a.place().Offset-b.place().Offset)
	})
	for _, e := range f.entries {
		if !yield(e) {
			return false
		}
	}
	return true
}

func (e *Entry) place() *Place {
	if e.System == "" {
		return &e.Findings[0].Place
	}
	return &e.Schedule.Place
}

func cannotRead(path string, err error) Entry {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return unreadable(Place{File: path}, "cannot be read: "+err.Error(), "")
}

func load(path string) (*file, error) {
	input, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	text, err := readText(input)
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return &file{path: path, text: strings.TrimPrefix(text, "\ufeff")}, err
}

// readText keeps a byte order mark.
func readText(input io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(input, maxFile+1))
	if len(data) > maxFile {
		return "", fmt.Errorf("it is larger than %d MiB", maxFile>>20)
	}
	order := utf16Order(data)
	if order == nil {
		return string(data), err
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units)), err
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

// spend counts steps, and reports whether the file may take more.
func (f *file) spend(steps int) bool {
	f.steps += steps
	return f.steps <= maxSteps
}

func (f *file) add(e Entry) {
	if f.spend(10) {
		e.Host = map[string]Host{Kubernetes: Cluster, GitHub: Service, EventBridge: Service, Cloudflare: Service}[e.System]
		f.entries = append(f.entries, e)
	}
}

// zonesElsewhere says of the entries from an index on that the lack of a zone beside
// them does not mean UTC.
func (f *file) zonesElsewhere(first int) {
	for i := first; i < len(f.entries); i++ {
		if zone := &f.entries[i].Zone; zone.Text == "" {
			zone.Unresolved = true
		}
	}
}

func (f *file) lineStarts() []int32 {
	if f.starts == nil {
		f.starts = make([]int32, 0, strings.Count(f.text, "\n")+2)
		start := int32(0)
		for line := range strings.Lines(f.text) {
			f.starts = append(f.starts, start)
			start += int32(len(line))
		}
		f.starts = append(f.starts, start+1)
	}
	return f.starts
}

// line returns the start of a line, or of the last if there are fewer.
func (f *file) line(number int) Place {
	starts := f.lineStarts()
	text := func(number int) string {
		if number < 1 {
			return ""
		}
		return strings.TrimSuffix(f.text[starts[number-1]:min(int(starts[number]), len(f.text))], "\n")
	}
	number = min(number, len(starts)-1)
	if !f.spend(len(text(number)) / 256) { // whoever gets a line may search it
		return Place{File: f.path}
	}
	return Place{File: f.path, Line: number, Source: text(number), Above: text(number - 1)}
}

// at returns the place of a byte.
func (f *file) at(offset int) Place {
	number, _ := slices.BinarySearch(f.lineStarts(), int32(offset+1))
	p := f.line(number)
	if p.Line > 0 {
		p.Offset = min(offset-int(f.starts[p.Line-1]), len(p.Source))
	}
	return p
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
