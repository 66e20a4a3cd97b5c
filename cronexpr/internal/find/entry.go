// Package find turns files into the schedules that they hold, each with its
// place, its system and its zone. It judges what only the file can tell, and
// leaves the text of a schedule to package audit.
//
// walk.go lists the files, and package tree reads each into a tree. A value in a
// tree is a schedule if a row of the table in places.go says so, or else by its
// shape and its name (shape.go). evaluate.go follows constants and placeholders.
// Crontabs and systemd's timers have readers of their own.
package find

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// The systems, named as their dialects are in text.
const (
	BusyBox     = "busybox"
	Cloudflare  = "cloudflare"
	EventBridge = "eventbridge"
	GitHub      = "github"
	Gorhill     = "gorhill"
	Kubernetes  = "kubernetes"
	NodeCron    = "node-cron"
	Robfig      = "robfig"
	Spring      = "spring"
	Systemd     = "systemd"
	Unix        = "unix"

	// Unknown is any system that has no dialect, or that the place does not tell.
	Unknown = "unknown"
)

// An Entry is a schedule, or with no System just findings about its file.
type Entry struct {
	System   string
	Name     string // the job's whole name or command, as far as the file tells
	Schedule Value
	Zone     Value // with no Text if none stands beside the schedule
	Host     Host

	// Job is the same for all variants and all times of one job, and differs between
	// jobs. It is empty if the job can have no variants.
	Job string
	// Environment names the variant, such as "staging". It is empty for the base
	// that the variants are laid over, and for a job that has none.
	Environment string

	Disabled    bool          // switched off on purpose
	BlockedBy   string        // the code of an error elsewhere in the file that keeps it from running
	RandomDelay time.Duration // a run starts up to this long after its fire time
	DaysLater   int           // a run starts this many days after its fire time
	Interval    time.Duration // between runs, if that is fixed

	Reading
	Findings []Finding
}

// A Reading is what a place says of its text, beyond the system.
type Reading struct {
	// Plain, if set, is the schedule without what only its place adds to the
	// system's grammar. Its items stand at the same offsets.
	Plain string
	// NoExpression is set for a valid text that no dialect has, such as a timer's OnBootSec=5min.
	NoExpression bool
	// ByShape is set if no row of the table says that the text is a schedule.
	ByShape bool
	// SecondsFirst is set if an unknown system's sixth field is known to be seconds, not a year.
	SecondsFirst bool
	// Allowed is the code of a finding that says nothing of a text in this place.
	Allowed string
	// Otherwise is another system that reads files of this kind.
	Otherwise string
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
	return e.System == "" && len(e.Findings) > 0 && (e.Findings[0].Code == Unreadable || e.Findings[0].Code == noGit)
}

func (e *Entry) place() *Place {
	if e.System == "" {
		return &e.Findings[0].Place
	}
	return &e.Schedule.Place
}

// A Place is a position in a file.
type Place struct {
	File   string
	Line   int    // from 1; 0 for the whole file
	Source string // the line's text, or of a very long line the part around the place
	Byte   int    // the position in Source
	Above  string // the text of the line before

	cutOff int // characters of the line before Source
}

// Column counts characters from 1.
func (p Place) Column() int { return p.cutOff + utf8.RuneCountInString(p.Source[:p.Byte]) + 1 }

// Plus returns the place that is some bytes further on the line.
func (p Place) Plus(bytes int) Place {
	p.Byte += bytes
	return p
}

// A Value is a text that a file gives, directly or through a name.
type Value struct {
	Place
	Text       string // as the system gets it, or as written if Unresolved
	Written    string // the constant or placeholder that stands for Text, if any
	Unresolved bool
}

// placeholder matches what template engines, shells and build tools fill in.
// No schedule and no zone has any of it.
var placeholder = syntax.Pattern(`\{[{%]|<%|#\{|\{\w*\}|\$[{(\w]|@\w+@|__\w+__|%[A-Za-z{(\d]|<[\w -]+>`)

// newValue returns text, which stands at p or later on that line if at all.
func newValue(p Place, text string) Value {
	if i := strings.Index(p.Source[p.Byte:], text); i >= 0 {
		p.Byte += i
	}
	return Value{Place: p, Text: text, Unresolved: placeholder().MatchString(text)}
}

// A Finding is one of the library's, or the like, at a place in a file.
type Finding struct {
	cronexpr.Finding
	Place
	Warning bool   // and not an error
	Cause   string // the library's code, if Code is "syntax"
	// Within is the text that Offset counts in, if that is not written at Place.
	Within string
}

// Locate places a finding about v's text: in v's line, or at v's name if the text
// stands elsewhere.
func (v Value) Locate(f cronexpr.Finding) Finding {
	f.Offset = min(f.Offset, len(v.Text))
	if strings.HasPrefix(v.Source[v.Byte:], v.Text) {
		return Finding{Finding: f, Place: v.Plus(f.Offset)}
	}
	return Finding{Finding: f, Place: v.Place, Within: v.Text}
}

// NewError returns an error about the text that stands at p.
func (p Place) NewError(text, code, reason, hint string) Finding {
	return Finding{Place: p, Finding: cronexpr.Finding{Code: code, Excerpt: syntax.Excerpt(text), Reason: reason, Hint: hint}}
}

// flag adds an error about a value of e.
func (e *Entry) flag(v Value, code, reason, hint string) {
	e.Findings = append(e.Findings, v.Locate(cronexpr.Finding{Code: code, Excerpt: syntax.Excerpt(v.Text), Reason: reason, Hint: hint}))
}

func (e *Entry) warn(v Value, code, reason, hint string) {
	e.flag(v, code, reason, hint)
	e.Findings[len(e.Findings)-1].Warning = true
}

// The codes of the findings that several files of this package give.
const (
	// Unreadable is for a file that may hold schedules that were not found.
	Unreadable = "unreadable"
	noGit      = "no-git"
	refused    = "refused"
	misread    = "misread"
)

func unreadable(p Place, reason, hint string) Entry {
	return Entry{Findings: []Finding{p.NewError("", Unreadable, reason, hint)}}
}
