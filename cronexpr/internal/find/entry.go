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
	"time"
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

// Unknown is the system of a schedule whose place has no row in the table.
const Unknown = "unknown"

// An Entry is a schedule, or with no System just findings about its file.
type Entry struct {
	System   string
	Name     string // the job's whole name or command, as far as the file tells
	Schedule Value
	Zone     Value // with no Text if none stands beside the schedule
	Host     Host

	// Job is the same for all variants of one job, and differs between jobs. It is
	// empty if the job can have no variants.
	Job string
	// Environment names the variant, such as "staging". It is empty for the base
	// that the variants are laid over, and for a job that has none.
	Environment string

	Disabled    bool          // switched off on purpose
	Dead        bool          // its system will not run it, for a fault elsewhere in its file
	RandomDelay time.Duration // a run starts up to this long after its fire time
	DaysLater   int           // a run starts this many days after its fire time
	Interval    time.Duration // between the runs of a timer that has no calendar

	// Plain, if set, is the schedule without what only its place adds to the
	// system's grammar. Its items stand at the same offsets.
	Plain string
	// Service, if set, runs the schedule by a grammar that is only like the system's.
	Service  string
	Findings []Finding
}

// A Host says whose zone a schedule follows if it names none.
type Host uint8

const (
	Machine Host = iota // that of the machine that runs it
	Cluster             // that of a cluster's controller, which is nearly always UTC
	Service             // nobody's: the service always uses UTC
)

// IsUnreadable reports whether e stands for a file that may hold schedules which
// could not be read. Its first finding says why.
func (e *Entry) IsUnreadable() bool {
	return e.System == "" && len(e.Findings) > 0 && e.Findings[0].Code == Unreadable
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

// A Finding is an error or a warning at a place.
type Finding struct {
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
func (p Place) Fault(text, code, reason, hint string) Finding {
	return Finding{Place: p, Code: code, Excerpt: syntax.Excerpt(text), Reason: reason, Hint: hint}
}

// Unreadable is the code for a file that may hold schedules that were not found.
const Unreadable = "unreadable"

func unreadable(p Place, reason, hint string) Entry {
	return Entry{Findings: []Finding{p.Fault("", Unreadable, reason, hint)}}
}
