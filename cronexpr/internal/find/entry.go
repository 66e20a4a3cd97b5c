// Package find turns files into the schedules that they hold, each with its
// place, its system and its zone. It judges what only the file can tell, and
// leaves the text of a schedule to the library.
//
// walk.go lists the files, kind.go says what each is, and then there is a source
// file for each kind.
package find

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// The systems, named as their dialects are in text.
const (
	Cloudflare  = "cloudflare"
	EventBridge = "eventbridge"
	GitHub      = "github"
	Kubernetes  = "kubernetes"
	Spring      = "spring"
	Systemd     = "systemd"
	Unix        = "unix"
)

// An Entry is a schedule, or with no System just problems of its file.
type Entry struct {
	System   string
	Name     string // of the job, as far as the file tells
	Schedule Value
	Zone     Value // with no Text if none stands beside the schedule
	Hosted   bool  // with no zone it runs in UTC, not in a machine's own
	Disabled bool
	// Plain, if set, is the schedule without what only its place adds to the
	// system's grammar. Its items stand at the same offsets.
	Plain string
	// Service, if set, runs the schedule by a grammar that is only like the system's.
	Service  string
	Problems []Problem
}

// A Place is a position in a file.
type Place struct {
	File   string
	Line   int    // from 1; 0 for the whole file
	Source string // the line's text
	Offset int    // in bytes from the start of Source
	Above  string // the text of the line before
}

// Column counts characters from 1.
func (p Place) Column() int { return utf8.RuneCountInString(p.Source[:p.Offset]) + 1 }

// Plus returns the place that is some bytes further on the line.
func (p Place) Plus(bytes int) Place {
	p.Offset += bytes
	return p
}

// A Value is a text that a file gives, directly or through a name.
type Value struct {
	Place
	Text       string // as the system gets it, or as written if Unresolved
	Written    string // the constant or placeholder that stands for Text, if any
	Unresolved bool
}

// Verbatim reports whether Text itself stands at the value's place.
func (v Value) Verbatim() bool { return strings.HasPrefix(v.Source[v.Offset:], v.Text) }

// placeholder matches what template engines, shells and build tools fill in.
// No schedule and no zone has any of it.
var placeholder = regexp.MustCompile(`\{[{%]|<%|#\{|\$[{(A-Za-z_]|@\w+@|__\w+__|%[A-Za-z{]|^<[\w -]+>$`)

// newValue returns text, which stands at p or later on that line if at all.
func newValue(p Place, text string) Value {
	if i := strings.Index(p.Source[p.Offset:], text); i >= 0 {
		p.Offset += i
	}
	return Value{Place: p, Text: text, Unresolved: placeholder.MatchString(text)}
}

// resolvedValue returns what is written at p, which stands for text if known.
func resolvedValue(p Place, written, text string, known bool) Value {
	v := newValue(p, text)
	if !known || v.Unresolved {
		return Value{Place: p, Text: written, Unresolved: true}
	}
	if written != text {
		v.Written = written
	}
	return v
}

// A Problem is an error or a warning at a place.
type Problem struct {
	Place
	Warning bool
	Code    string
	Cause   string // the library's code for a syntax error
	Field   string
	Excerpt string
	Within  *Place // the excerpt's place in a value that is not written at Place
	Reason  string
	Hint    string
}

// Fault returns an error about the text that stands at p.
func (p Place) Fault(text, code, reason, hint string) Problem {
	return Problem{Place: p, Code: code, Excerpt: syntax.Excerpt(text), Reason: reason, Hint: hint}
}

// Unreadable is the code for a file that may hold schedules that were not found.
const Unreadable = "unreadable"

func unreadable(p Place, reason, hint string) Entry {
	return Entry{Problems: []Problem{p.Fault("", Unreadable, reason, hint)}}
}
