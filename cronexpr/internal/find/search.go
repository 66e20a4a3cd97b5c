package find

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// maxSteps bounds the constants and aliases that are followed for one file, which a
// few lines can make exponential.
const maxSteps = 4_000_000

// A search reads all files but crontabs. It keeps what it finds until the end, since a
// text that one file shows only by its shape may get its system from another.
type search struct {
	candidates map[string]candidate // by absolute path, as are the other maps
	skipped    map[string]bool      // by the walk, and so not even searched for settings
	read       map[string]bool
	opened     map[string][]*document // files in which names are looked up
	settings   map[string]*settings   // by directory
	charts     map[string]bool        // whether a directory is one

	current string // the file being read
	steps   int
	found   []*found
	claimed map[spot]bool   // the strings that schedules at the table's places are made of
	faults  map[spot]*Entry // by the start of the document
}

// A spot identifies a string, even if its file is parsed twice.
type spot struct {
	file   string
	offset int
}

// A found is an entry with what the search needs to finish it.
type found struct {
	Entry
	in, by  string // the file that it is listed in, and the one whose reading gave it
	shapeAt spot   // of one that was found by its shape, and gives way to a claim
	identity
}

func newSearch(candidates []candidate, skipped map[string]bool) *search {
	s := &search{
		candidates: map[string]candidate{}, skipped: skipped, read: map[string]bool{}, opened: map[string][]*document{},
		settings: map[string]*settings{}, charts: map[string]bool{}, claimed: map[spot]bool{}, faults: map[spot]*Entry{},
	}
	for _, c := range candidates {
		s.candidates[c.absolute] = c
	}
	return s
}

// spend counts steps, and reports whether the file may take more.
func (s *search) spend(steps int) bool {
	s.steps += steps
	return s.steps <= maxSteps
}

func (s *search) add(e Entry, in string) *found {
	s.spend(20)
	f := &found{Entry: e, in: in, by: s.current}
	s.found = append(s.found, f)
	return f
}

func (s *search) readFile(c candidate) {
	if s.read[c.absolute] {
		return
	}
	for _, template := range s.templatesFor(c) {
		s.readFile(template)
	}
	s.read[c.absolute], s.current, s.steps = true, c.absolute, 0
	if documents := s.opened[c.absolute]; documents != nil { // as settings, and need not be parsed again
		f := documents[0].file
		s.searchFile(f, slices.Values(slices.DeleteFunc(slices.Clone(documents), func(d *document) bool { return !f.wants(d.text) })))
		return
	}
	f, err := load(c)
	if err != nil {
		s.add(cannotRead(c.path, err), c.absolute)
		return
	}
	s.searchFile(f, f.documents(f.wants))
}

// wants reports whether a document of the file is worth searching.
func (f *file) wants(text string) bool {
	return f.named || f.format != inYAML || f.mayHoldSchedules(text, f.format)
}

func (s *search) searchFile(f *file, documents iter.Seq[*document]) {
	first := len(s.found)
	if f.format == inTimer {
		s.readTimer(f)
	} else {
		for d := range documents {
			s.searchDocument(d)
		}
	}

	var e Entry
	switch {
	case f.truncated:
		e = unreadable(Place{File: f.path}, fmt.Sprintf("only its first %d MiB were read", maxFile>>20), "split the file, or name it with --exclude")
		e.Findings[0].Warning = !f.named && !slices.ContainsFunc(s.found[first:], func(f *found) bool { return f.System != Unknown })
	case !s.spend(0):
		e = unreadable(Place{File: f.path}, "its schedules, aliases or constants take too much work to follow", "split the file")
		s.found = s.found[:first]
	default:
		return
	}
	s.add(e, f.absolute)
}

// A document is a parsed text: a file, a part of one, or what one of its strings holds.
type document struct {
	tree.Document
	file   *file
	format format
	text   string
	base   int  // the offset of text in the file
	quoted bool // text is not written so in the file, and all of it is said to be at base
	depth  int  // of strings around it

	definitions map[definition][]*tree.Node
	zoneKeys    map[*tree.Node][]*tree.Node
}

// documents parses those of a file's documents that are wanted.
func (f *file) documents(wanted func(string) bool) iter.Seq[*document] {
	return func(yield func(*document) bool) {
		if f.format != inYAML {
			format := f.format
			if format == inTOML && f.template { // which is not TOML until it is filled in
				format = inLines
			}
			read := readers[format]
			if f.properties {
				read = tree.Properties
			}
			yield(&document{Document: read(f.text), file: f, format: format, text: f.text})
			return
		}
		read := tree.YAML
		if f.template || strings.Contains(f.absolute, "/templates/") && strings.Contains(f.text, "{{") {
			read = tree.Outline
		}
		for base, text := range tree.Documents(f.text) {
			// A definition only describes a kind, and can be very large.
			isDefinition := strings.Contains("\n"+text[:min(len(text), 4096)], "\nkind: CustomResourceDefinition")
			if !isDefinition && wanted(text) && !yield(&document{Document: read(text), file: f, format: inYAML, text: text, base: base}) {
				return
			}
		}
	}
}

func (d *document) offset(inText int) int {
	if d.quoted {
		return d.base
	}
	return d.base + inText
}

func (d *document) at(n *tree.Node) Place { return d.file.at(d.offset(n.Start)) }

func (d *document) spot(n *tree.Node) spot { return spot{d.file.absolute, d.offset(n.Start)} }

func (s *search) searchDocument(d *document) {
	rows := placesIn(&d.file.candidate, d.text, d.format)
	s.visit(d, rows, d.Root, false)
	// The fault may hide the very schedule for which the document was parsed.
	if d.Fault != nil && d.depth == 0 {
		s.reportFault(d, d.file.named || slices.ContainsFunc(rows, func(p *place) bool {
			return p.system != "" && (p.file != nil || p.mark == d.Root.Get("kind").Scalar())
		}))
	}
}

// visit searches n and all below it. inPlace says that a row has matched further out.
func (s *search) visit(d *document, rows []*place, n *tree.Node, inPlace bool) {
	if !s.spend(0) || isIdle(n) {
		return
	}
	for _, p := range rows {
		if p.holds(n) {
			inPlace = s.addPlace(d, n, p) || inPlace
			break
		}
	}
	isText := n.Kind == tree.String || n.Kind == tree.Join || n.Kind == tree.Line
	if isText && (s.addShape(d, n, inPlace) || s.searchInside(d, n)) {
		return
	}
	for _, child := range n.Children {
		if n.Kind != tree.Join || child.Kind != tree.String { // a piece is no schedule by itself
			s.visit(d, rows, child, inPlace)
		}
	}
}

// isIdle reports whether n is a section that describes schedules and runs none.
func isIdle(n *tree.Node) bool {
	switch n.Key {
	case "examples", "validation", "argument_specs":
		return true
	case "Metadata", "Conditions", "Rules", "Outputs":
		return n.Parent.Get("Resources") != nil // of a CloudFormation template
	}
	return false
}

// Terraform's templates and envsubst's input are not YAML until they are filled in.
var (
	otherTemplate    = syntax.Pattern(`(?m)^\s*([%$]\{|\$\(|\[\[|\[%)`)
	unquotedSchedule = syntax.Pattern(`[:-]\s+(\*[^\w]|@)`)
)

// reportFault tells of a document's fault once, and reports whether that is an error.
// It is one only if the document is sure to be meant for a system.
func (s *search) reportFault(d *document, sure bool) (isError bool) {
	if d.Fault == nil || d.depth > 0 && !sure || d.file.truncated {
		return false
	}
	key := spot{d.file.absolute, d.base}
	if s.faults[key] == nil {
		if !d.Fault.Partial && (d.file.template || otherTemplate().MatchString(d.text) || d.format != inYAML && containsAny(d.text, "{{", "{%", "<%")) {
			d.Fault = nil
			return false
		}
		at, hint := d.file.at(d.offset(d.Fault.Offset)), ""
		if d.format == inYAML && unquotedSchedule().MatchString(at.Source) {
			hint = "quote a value that starts with * or @"
		}
		s.faults[key] = &s.add(unreadable(at, "cannot be parsed: "+d.Fault.Reason, hint), d.file.absolute).Entry
		s.faults[key].Findings[0].Warning = true
	}
	if sure {
		s.faults[key].Findings[0].Warning = false
	}
	return sure
}

// entries finishes what was found, and gives it to the candidates that it is listed with.
func (s *search) entries() map[string][]*Entry {
	s.found = slices.DeleteFunc(s.found, func(f *found) bool {
		_, listedInCandidate := s.candidates[f.in]
		_, foundByCandidate := s.candidates[f.by]
		return s.claimed[f.shapeAt] || !listedInCandidate && !foundByCandidate
	})
	slices.SortStableFunc(s.found, func(a, b *found) int {
		p, q := a.place(), b.place()
		return cmp.Or(strings.Compare(a.in, b.in), p.Line-q.Line, p.cutOff-q.cutOff, p.Byte-q.Byte)
	})
	s.nameVariants()

	// A text with no place of its own may be the value of an unresolved schedule, with that one's zone.
	zoned := map[string]bool{}
	for _, f := range s.found {
		if f.Schedule.Unresolved && !f.ByShape && f.Zone.Text != "" {
			zoned[path.Dir(f.in)] = true
		}
	}
	entries := map[string][]*Entry{}
	for _, f := range s.found {
		if f.ByShape && f.Zone.Text == "" && zoned[path.Dir(f.in)] {
			f.Zone.Unresolved = true
		}
		with := f.in
		if _, ok := s.candidates[with]; !ok {
			with = f.by
		}
		entries[with] = append(entries[with], &f.Entry)
	}
	return entries
}
