package find

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// A Finder searches files and directories.
type Finder struct {
	// Dialect, if set, is the system of every crontab. Unix means Debian's cron
	// alone, where the default allows for cronie.
	Dialect string
	// Exclude has patterns, as path.Match takes them, for the names or the
	// paths that a walk passes over.
	Exclude []string
	Stdin   io.Reader // the path "-"

	// Seen counts the files that Find has come by, for another goroutine to show.
	Seen atomic.Int64
}

// A candidate is a file that may hold schedules.
type candidate struct {
	path  string
	kind  *kind
	named bool // rather than found in a directory
	order int
	err   error
}

// Find walks the paths on all cores and returns the entries in the order of the
// walk. It parses one file at a time as the sequence is read, so that memory does
// not grow with the number of cores, files or findings.
func (f *Finder) Find(paths []string) iter.Seq[Entry] {
	candidates := f.candidates(paths)
	return func(yield func(Entry) bool) {
		done, known := map[string]bool{}, newDirectories()
		home, _ := os.Getwd() // without it, a file named in two ways is read twice
		for _, c := range candidates {
			absolute := filepath.Clean(c.path)
			if !filepath.IsAbs(absolute) {
				absolute = filepath.Join(home, absolute)
			}
			if !done[absolute] && !f.read(c, known, func(e Entry) bool {
				done[absolute] = true
				return yield(e)
			}) {
				return
			}
		}
	}
}

func (f *Finder) candidates(paths []string) (kept []candidate) {
	var (
		sniffers sync.WaitGroup
		mu       sync.Mutex
	)
	queue := make(chan candidate, 1024)
	for range runtime.GOMAXPROCS(0) {
		sniffers.Go(func() {
			buffer := make([]byte, 128<<10)
			for c := range queue {
				if c.worthReading(buffer) {
					mu.Lock()
					kept = append(kept, c)
					mu.Unlock()
				}
			}
		})
	}
	w := walker{Finder: f, queue: queue, ignored: map[string]bool{}}
	for _, root := range paths {
		if resolved := resolve(root); resolved != "" {
			w.roots = append(w.roots, resolved)
		}
	}
	for _, root := range paths {
		w.root(root)
	}
	close(queue)
	sniffers.Wait()
	slices.SortFunc(kept, func(a, b candidate) int { return a.order - b.order })
	return kept
}

// worthReading searches the file for its kind's marks, in constant memory.
func (c *candidate) worthReading(buffer []byte) bool {
	if c.err != nil || c.named || c.kind.marks == nil {
		return true
	}
	// Package os would set and clear this flag, in four more system calls.
	file, err := os.OpenFile(c.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return true // to be reported
	}
	defer file.Close()
	const overlap = 32 // longer than any mark
	for carried := 0; ; carried = copy(buffer, buffer[len(buffer)-overlap:]) {
		n, err := io.ReadFull(file, buffer[carried:])
		chunk := buffer[:carried+n]
		if utf16Order(chunk) != nil || slices.ContainsFunc(c.kind.marks, func(mark []byte) bool { return bytes.Contains(chunk, mark) }) {
			return true
		}
		if err != nil {
			return !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

type walker struct {
	*Finder
	queue   chan<- candidate
	sent    int
	ignored map[string]bool
	roots   []string // resolved
}

func (w *walker) send(c candidate) {
	w.sent++
	c.order = w.sent
	w.queue <- c
}

func (w *walker) root(root string) {
	if root == "-" {
		w.send(candidate{path: root, kind: &crontabKind, named: true})
		return
	}
	// Kinds go by the directories above a file, wherever the walk starts.
	absolute, err := filepath.Abs(root)
	absolute = filepath.ToSlash(absolute)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(root)
	}
	if err == nil && info.IsDir() {
		clear(w.ignored)
		w.directory(root, absolute, "")
		return
	}
	c := candidate{path: root, kind: kindOf(path.Dir(absolute), path.Base(absolute)), named: true, err: err}
	if c.kind == nil || c.kind == &likelyCrontabKind {
		c.kind = &crontabKind
	}
	w.send(c)
}

// directory follows no symbolic link, which could lead to a secret or in a
// circle. within is the way from the root, with a final slash.
func (w *walker) directory(dir, absolute, within string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.send(candidate{path: dir, err: err})
	}
	if within == "" || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		for _, name := range ignoredBelow(dir) {
			w.ignored[within+strings.TrimSuffix(name, "/")] = true
		}
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case entry.IsDir() && name != ".git" && w.wants(within, name):
			w.directory(filepath.Join(dir, name), absolute+"/"+name, within+name+"/")
		case entry.Type().IsRegular():
			w.Seen.Add(1)
			if k := kindOf(absolute, name); k != nil && w.wants(within, name) {
				w.send(candidate{path: filepath.Join(dir, name), kind: k})
			}
		case entry.Type() == fs.ModeSymlink && w.wants(within, name) && w.hides(filepath.Join(dir, name), kindOf(absolute, name)):
			w.send(candidate{path: filepath.Join(dir, name), err: errLink})
		}
	}
}

var errLink = errors.New("a walk does not follow this symbolic link, which may lead to schedules")

// hides reports whether a link, whose name is of kind k, may lead to schedules that
// the search does not come by in another way.
func (w *walker) hides(link string, k *kind) bool {
	resolved := resolve(link)
	info, err := os.Stat(resolved)
	if err != nil || slices.Contains(w.roots, resolved) {
		return err != nil && k != nil
	}
	walked := slices.ContainsFunc(w.roots, func(root string) bool { return strings.HasPrefix(resolved, strings.TrimSuffix(root, "/")+"/") })
	if info.IsDir() {
		return !walked
	}
	return k != nil && info.Mode().IsRegular() && (!walked || kindOf(path.Dir(resolved), path.Base(resolved)) != k)
}

// resolve returns a file's absolute path with slashes and no links, or "" if it has none.
func resolve(name string) string {
	name, _ = filepath.Abs(name)
	name, _ = filepath.EvalSymlinks(name)
	return filepath.ToSlash(name)
}

func (w *walker) wants(within, name string) bool {
	return !w.ignored[within+name] && !slices.ContainsFunc(w.Exclude, func(pattern string) bool {
		pattern = path.Clean(pattern)
		byName, _ := path.Match(pattern, name)
		byPath, _ := path.Match(pattern, within+name)
		return byName || byPath
	})
}
