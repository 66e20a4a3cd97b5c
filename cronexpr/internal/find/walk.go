package find

import (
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

	// Seen counts the files that Find has reached, for another goroutine to show.
	Seen atomic.Int64
}

// A candidate is a file that may hold schedules.
type candidate struct {
	kind
	path     string // as the user would write it
	absolute string // with slashes
	within   string // the path from the directory that was walked
	named    bool   // rather than found in a directory
	order    int
	err      error
}

// Find returns the entries in the order of the walk, and of the lines in a file.
// Crontabs are read as the sequence is, so that their size does not matter.
func (f *Finder) Find(paths []string) iter.Seq[Entry] {
	candidates, skipped := f.candidates(paths)
	s := newSearch(candidates, skipped)
	for _, c := range candidates {
		if c.err == nil && c.crontab == no {
			s.readFile(c)
		}
	}
	entries := s.entries()
	return func(yield func(Entry) bool) {
		for _, c := range candidates {
			if c.err != nil && !yield(walkError(c)) || c.err == nil && c.crontab != no && !f.readCrontab(c, yield) {
				return
			}
			for _, e := range entries[c.absolute] {
				if !yield(*e) {
					return
				}
			}
		}
	}
}

var (
	errLink  = errors.New("a walk does not follow this symbolic link, which may lead to schedules")
	errNoGit = errors.New("git gave no answer, so this and all else that matches a .gitignore is passed over, even if it is tracked")
)

func walkError(c candidate) Entry {
	var f Finding
	switch at := (Place{File: c.path}); {
	case errors.Is(c.err, errLink):
		f = at.NewError("", Unreadable, c.err.Error(), "name it with -f to check it, or with --exclude")
	case errors.Is(c.err, errNoGit):
		f = at.NewError("", noGit, c.err.Error(), "make git status work here, or give --ignore no-git")
	default:
		return cannotRead(c.path, c.err)
	}
	f.Warning = true
	return Entry{Findings: []Finding{f}}
}

// candidates walks the paths, and sniffs the files on all cores. skipped has the
// absolute paths of what was excluded or ignored.
func (f *Finder) candidates(paths []string) (kept []candidate, skipped map[string]bool) {
	var (
		sniffers sync.WaitGroup
		mu       sync.Mutex
	)
	queue := make(chan candidate, 1024)
	for range runtime.GOMAXPROCS(0) {
		sniffers.Go(func() {
			buffer := make([]byte, sniffBytes)
			for c := range queue {
				if c.sniff(buffer) {
					mu.Lock()
					kept = append(kept, c)
					mu.Unlock()
				}
			}
		})
	}
	w := walker{Finder: f, queue: queue, ignored: map[string]bool{}, skipped: map[string]bool{}}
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
	return withoutRepeats(kept), w.skipped
}

// withoutRepeats keeps the first mention of each file, but a link that is named is followed.
func withoutRepeats(all []candidate) (kept []candidate) {
	index := map[string]int{}
	for _, c := range all {
		if i, seen := index[c.absolute]; !seen {
			index[c.absolute] = len(kept)
			kept = append(kept, c)
		} else if c.named {
			c.path, c.within = kept[i].path, kept[i].within
			kept[i] = c
		}
	}
	return kept
}

type walker struct {
	*Finder
	queue   chan<- candidate
	sent    int
	ignored map[string]bool // by git, as paths from the root
	skipped map[string]bool
	roots   []string // resolved

	gitFailed bool // in a repository, so that a file which a pattern matches may yet be tracked
	toldOfGit bool
}

func (w *walker) send(c candidate) {
	w.sent++
	c.order = w.sent
	w.queue <- c
}

func (w *walker) root(root string) {
	if root == "-" {
		w.send(candidate{path: root, kind: kind{crontab: yes}, named: true})
		return
	}
	// Kinds go by the directories above a file, wherever the walk starts.
	absolute, err := filepath.Abs(root)
	c := candidate{path: root, absolute: filepath.ToSlash(absolute), err: err}
	var info fs.FileInfo
	if err == nil {
		info, c.err = os.Stat(root)
	}
	if c.err == nil && info.IsDir() {
		clear(w.ignored)
		w.directory(c, false, nil)
		return
	}
	c.kind, c.within, c.named = kindOf(path.Dir(c.absolute), path.Base(c.absolute)), path.Base(c.absolute), true
	switch {
	case c.format == 0, c.err == nil && !info.Mode().IsRegular() && c.script: // a pipe can be read only once
		c.crontab = yes
	case c.format == inLines:
		c.crontab = max(c.crontab, maybe)
	}
	w.send(c)
}

// directory follows no symbolic link, which could lead to a secret or in a circle.
// Unless git has answered for it, rules are those of the .gitignore files above.
func (w *walker) directory(dir candidate, gitAnswered bool, rules []ignoreRule) {
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		dir.err = err
		w.send(dir)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if dir.within == "" || has(".git") {
		gitAnswered, rules = w.askGit(dir), nil
		if !gitAnswered {
			rules = rulesAbove(dir.absolute)
		}
	}
	if !gitAnswered && has(".gitignore") {
		rules = slices.Concat(rules, ignoreRules(dir.absolute))
	}

	for _, entry := range entries {
		name := entry.Name()
		var c candidate
		if entry.IsDir() {
			if name == ".git" || runsNothing(name, path.Base(dir.absolute), entries) {
				continue
			}
		} else {
			w.Seen.Add(1)
			c.kind = kindOf(dir.absolute, name)
			if c.kind == (kind{}) && entry.Type() != fs.ModeSymlink || c.format&inCode != 0 && isTestOrBundle(name) {
				continue
			}
		}
		c.path, c.absolute, c.within = filepath.Join(dir.path, name), path.Join(dir.absolute, name), path.Join(dir.within, name)
		switch {
		case w.ignored[c.within], w.excludes(c.within, name):
			w.skipped[c.absolute] = true
		case ignores(rules, c.absolute, entry.IsDir()):
			w.skipped[c.absolute] = true
			if w.gitFailed && !w.toldOfGit {
				c.err, w.toldOfGit = errNoGit, true
				w.send(c)
			}
		case entry.IsDir():
			w.directory(c, gitAnswered, rules)
		case entry.Type().IsRegular():
			w.send(c)
		case entry.Type() == fs.ModeSymlink && w.hides(c):
			c.err = errLink
			w.send(c)
		}
	}
}

func (w *walker) askGit(dir candidate) (answered bool) {
	names, err := ignoredBelow(dir.path)
	for _, name := range names {
		w.ignored[path.Join(dir.within, name)] = true
	}
	w.gitFailed = w.gitFailed || err != nil && RepositoryRoot(filepath.FromSlash(dir.absolute)) != ""
	return err == nil
}

func (w *walker) excludes(within, name string) bool {
	return slices.ContainsFunc(w.Exclude, func(pattern string) bool {
		return matches(path.Clean(pattern), name) || matches(path.Clean(pattern), within)
	})
}

// hides reports whether a link may lead to schedules that the search does not come
// by in another way.
func (w *walker) hides(link candidate) bool {
	resolved := resolve(link.path)
	info, err := os.Stat(resolved)
	if err != nil {
		return link.crontab != no || link.format&(inData|inHCL|inTimer) != 0
	}
	walked := slices.ContainsFunc(w.roots, func(root string) bool {
		return strings.HasPrefix(resolved+"/", strings.TrimSuffix(root, "/")+"/")
	})
	switch {
	case info.IsDir():
		return !walked
	case !info.Mode().IsRegular(), link.kind == kind{}, slices.Contains(w.roots, resolved):
		return false
	}
	target := kindOf(path.Dir(resolved), path.Base(resolved))
	return !walked || link.crontab > target.crontab || !link.script && link.format != target.format
}

// resolve returns a file's absolute path with slashes and no links, or "" if it has none.
func resolve(name string) string {
	name, _ = filepath.Abs(name)
	name, _ = filepath.EvalSymlinks(name)
	return filepath.ToSlash(name)
}
