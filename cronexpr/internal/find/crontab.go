package find

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// The rules in this file and in job.go are those of load_user, load_env and
// load_entry in Debian's cron 3.0pl1-162, and in cronie.
const (
	maxLine = 1 << 20 // ours, in bytes

	debianLines = 10_000
	debianBytes = 998 // in a command or a variable
)

// A crontab is the state of reading one.
type crontab struct {
	system              string
	guessed             bool // nothing says which cron reads it
	debian              bool // cronie does not count
	hasUsers            bool
	template            bool
	zone                Value
	sawCR               bool
	blockedBy           string         // the code of a fault for which cron ignores the whole file
	environment, common string         // as splitEnvironment gives them
	commands            map[uint64]int // how often each has been seen, if there is an environment
	closer              string         // of a template's action that goes on from the line before
}

func (f *Finder) readCrontab(c candidate, yield func(Entry) bool) bool {
	name, input, size := "<stdin>", f.Stdin, int64(maxLine)
	if c.path != "-" {
		file, err := os.Open(c.path)
		if err != nil {
			return yield(cannotRead(c.path, err))
		}
		defer file.Close()
		name, input = c.path, file
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			size = min(size, info.Size()+1)
		}
	}
	// A fault at the end of a file keeps its first job from running, so look ahead.
	buffered := bufio.NewReaderSize(input, int(size))
	head, err := buffered.Peek(buffered.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return yield(cannotRead(name, err))
	}
	isWhole := err != nil
	input = buffered
	if utf16Order(head) != nil {
		data, err := io.ReadAll(io.LimitReader(buffered, maxFile))
		if err != nil {
			return yield(cannotRead(name, err))
		}
		head = []byte(decode(data))
		input = bytes.NewReader(head)
	}
	if slices.Contains(head[:min(len(head), 8<<10)], 0) { // as git tells
		return yield(cannotRead(name, errors.New("it is not text")))
	}

	installed, template := cutTemplateSuffix(c.absolute)
	t := crontab{system: cmp.Or(f.Dialect, cronOf(installed)), debian: f.Dialect == Unix, template: template}
	t.template = t.template || strings.Contains(c.within, "templates/")
	t.guessed = f.Dialect == "" && t.system == Unix && !systemCrontab().MatchString(installed)
	t.environment, t.common, _ = splitEnvironment(c.absolute, c.within)
	t.commands = map[uint64]int{}
	t.hasUsers = t.system == Unix && systemCrontab().MatchString(installed)
	if t.system == Unix && dottedName().MatchString(installed) {
		if !yield(Entry{Findings: []Finding{t.notDebian(Place{File: name}, "", refused,
			"passes over a file in /etc/cron.d with this name", "use only letters, digits, - and _")}}) {
			return false
		}
	}
	if !isWhole {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	t.blockedBy = t.firstSavingError(head)
	return t.read(name, input, yield)
}

// cronOf returns the system that reads a crontab: by its path, or by a Dockerfile
// nearby that names the file.
func cronOf(absolute string) string {
	const levels = 3 // as from etc/crontabs/root
	dir := absolute
	for range levels {
		dir = path.Dir(dir)
		dockerfile := candidate{path: filepath.FromSlash(dir + "/Dockerfile")}
		if info, err := os.Lstat(dockerfile.path); absolute == "" || err != nil || !info.Mode().IsRegular() {
			continue
		}
		f, err := load(dockerfile)
		switch {
		case err != nil || !f.mentions(path.Base(absolute)):
		case f.mentions("supercronic"):
			return Gorhill
		case fromAlpine().MatchString(f.text) && !containsAny(f.text, "cronie", "dcron", "fcron", "apt-get"):
			return BusyBox
		}
	}
	if strings.HasSuffix(path.Dir(absolute), "/etc/crontabs") {
		return BusyBox
	}
	return Unix
}

// firstSavingError returns the code of the first error in the way that a text was saved, or "".
func (t crontab) firstSavingError(text []byte) string {
	for len(text) > 0 {
		length, raw, _ := scanLineWithEnd(text, true)
		text = text[length:]
		line := string(raw)
		if faults := t.asSaved(Place{Source: withoutEnds(line)}, line); faults != nil {
			return faults[0].Code
		}
	}
	return ""
}

func withoutEnds(raw string) string {
	return strings.TrimRight(strings.TrimPrefix(raw, "\ufeff"), "\r\n")
}

var (
	fromAlpine    = syntax.Pattern(`(?im)^FROM\s.*(alpine|busybox)`)
	systemCrontab = syntax.Pattern(`/etc/crontab$|/cron\.d/[^/]+$|[/.]cron\.d$`)
	dottedName    = syntax.Pattern(`/etc/cron\.d/[^/]*[^\w/-][^/]*$`)
	jobStart      = syntax.Pattern(`^(@(?i:reboot|yearly|annually|monthly|weekly|daily|midnight|hourly|every)\s|[\d*][\d*,/~-]*\s+[\d*][\d*,/~-]*\s+(\S+\s+\S+\s+\S+\s|.*\*))`)
	// One action can write all five fields.
	actionAndCommand = syntax.Pattern(`^(\{\{[^}]*\}\}|<%=[^%]*%>)\s+(root\s|/\w)`)
)

func startsWithJob(head string) bool {
	for line := range strings.Lines(head) {
		line = syntax.Trim(line)
		if masked := tree.Mask(line, '0'); line != "" && line[0] != '#' && !variable().MatchString(masked) && !instruction().MatchString(line) {
			return jobStart().MatchString(masked) || actionAndCommand().MatchString(line)
		}
	}
	return false
}

func (t *crontab) read(name string, input io.Reader, yield func(Entry) bool) bool {
	scanner := bufio.NewScanner(input)
	scanner.Buffer(nil, maxLine)
	scanner.Split(scanLineWithEnd)
	at := Place{File: name}
	for scanner.Scan() {
		raw := scanner.Text()
		at.Line, at.Above, at.Source = at.Line+1, at.Source, withoutEnds(raw)
		e := t.line(at)
		e.BlockedBy = t.blockedBy
		if t.environment != "" {
			command := hashOf(e.Name)
			e.Environment, e.Job = t.environment, jobKey(t.common, command, t.commands[command])
			t.commands[command]++
		}
		if t.guessed {
			e.Otherwise = Gorhill
		}
		if (e.System != "" || e.Findings != nil) && !yield(e) {
			return false
		}
		if findings := t.asSaved(at, raw); findings != nil && !yield(Entry{Findings: findings}) {
			return false
		}
	}
	if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return yield(cannotRead(name, fmt.Errorf("line %d is longer than %d bytes", at.Line+1, maxLine)))
	} else if err != nil {
		return yield(cannotRead(name, err))
	}
	return true
}

// scanLineWithEnd ends a line at a lone CR too, or a comment could hide the whole file.
func scanLineWithEnd(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n") + 1
	switch {
	case end > 0 && end < len(data) && data[end-1] == '\r' && data[end] == '\n':
		end++
	case end == 0 && atEOF:
		end = len(data)
	case end == len(data) && !atEOF && end > 0 && data[end-1] == '\r':
		end = 0 // a line feed may follow
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// asSaved returns cron's objections to a line's byte order mark and line ending.
func (t *crontab) asSaved(at Place, raw string) (findings []Finding) {
	if t.system != Unix {
		return nil
	}
	text, end := syntax.Trim(at.Source), at.Plus(len(at.Source))
	isComment := strings.HasPrefix(text, "#")
	if strings.HasPrefix(raw, "\ufeff") {
		findings = append(findings, at.NewError("", "byte-order-mark",
			"cron takes the byte order mark for a part of this line", "save the file as UTF-8 without a byte order mark"))
	}
	// Before a line feed, a CR does no harm to a comment or a variable.
	if !t.sawCR && (strings.HasSuffix(raw, "\r") || strings.HasSuffix(raw, "\r\n") && !isComment && !variable().MatchString(text)) {
		t.sawCR = true
		findings = append(findings, end.NewError("", "line-ending",
			"lines end in a carriage return, which cron adds to a command and refuses on an empty line", "save the file with LF line endings"))
	}
	if text != "" && !isComment && !instruction().MatchString(text) && strings.TrimRight(raw, "\r\n") == raw {
		findings = append(findings, end.NewError("", "no-final-newline",
			"the last line has no newline: Debian's cron ignores the whole file, and cronie this line", "end the file with a newline"))
	}
	if at.Line == debianLines+1 {
		findings = append(findings, t.notDebian(at, "", refused, "ignores a file of more than 10,000 lines", "split the file"))
	}
	return findings
}

// notDebian reports what cronie takes. code is for when only Debian's cron counts.
func (t *crontab) notDebian(at Place, text, code, debianDoes, hint string) Finding {
	if t.debian {
		return at.NewError(text, code, "Debian's cron "+debianDoes, hint)
	}
	p := at.NewError(text, "not-debian", "cronie takes this, but Debian's cron "+debianDoes, hint)
	p.Warning = true
	return p
}

var (
	variable = syntax.Pattern(`^[\s\pZ]*([^\s\pZ="'][^\s\pZ=]*|"[^"=]*"|'[^'=]*')[\s\pZ]*=[\s\pZ]*`)
	// A line that is only a template's instruction, such as {% if backups %}.
	instruction = syntax.Pattern(`^(\{[%#]|<%[^=]|(\{\{[^}]*\}\}|<%[^%]*%>)$)`)
)

// hasZonePrefix tells a zone prefix from a variable, by the schedule that follows it.
func hasZonePrefix(text string) bool {
	name, rest, _ := syntax.CutZone(text)
	return name != "" && strings.IndexAny(syntax.Trim(rest), "0123456789*@Hh") == 0
}

// zonedJob reads a line that has a zone prefix.
func (t *crontab) zonedJob(at Place) Entry {
	start, _ := nextWord(at.Source, 0)
	name, rest, _ := syntax.CutZone(at.Source[start:])
	end := len(at.Source) - len(rest)
	e := t.job(at.Plus(end))
	e.Zone = newValue(at.Plus(end-len(name)), name)
	if t.system == Unix {
		e.Findings = append(e.Findings, at.Plus(start).NewError(at.Source[start:end], misread,
			"cron takes this whole line for a variable, and never runs the job", "cronie takes CRON_TZ on a line of its own; Debian's cron uses the machine's zone"))
	}
	return e
}

func (t *crontab) line(at Place) Entry {
	text := syntax.Trim(at.Source)
	var e Entry
	switch {
	case t.closer != "":
		_, rest, closed := strings.Cut(text, t.closer)
		if closed {
			t.closer = tree.Unclosed(rest)
		}
		return e
	case text == "" || text[0] == '#':
	case (text[0] == '{' || text[0] == '<') && instruction().MatchString(text):
		t.template = true
	case !strings.Contains(text, "="):
		e = t.job(at)
	case hasZonePrefix(text):
		e = t.zonedJob(at)
	case variable().MatchString(t.mask(at.Source)):
		m := variable().FindStringSubmatch(t.mask(at.Source))
		e = t.variable(strings.Trim(m[1], `"'`), at.Plus(len(m[0])))
	default:
		e = t.job(at)
	}
	if t.template {
		t.closer = tree.Unclosed(text)
	}
	if indent := len(at.Source) - len(strings.TrimLeftFunc(at.Source, syntax.IsBlank)); t.system == Unix {
		e.Findings = append(oddBlank(at, indent), e.Findings...)
	}
	return e
}

func (t *crontab) variable(name string, at Place) (e Entry) {
	written := strings.TrimRight(at.Source[at.Byte:], " \t")
	value, after, closed := written, "", true
	if written != "" && (written[0] == '"' || written[0] == '\'') {
		value, after, closed = strings.Cut(written[1:], written[:1])
	}
	if name == "CRON_TZ" && !t.debian {
		t.zone = newValue(at, value)
	}
	const ignored = ", so cron takes the line for a bad job, and Debian's ignores the whole file"
	var p Finding
	switch {
	case t.system != Unix, placeholder().MatchString(written) && (t.template || strings.Contains(written, "{{")):
		return e
	case !closed:
		p = at.NewError(written, "bad-variable", "the quote is not closed"+ignored, "close the quote")
	case after != "":
		after = strings.TrimLeft(after, " \t")
		p = at.Plus(len(written)-len(after)).NewError(after, "bad-variable", "text follows the quoted value"+ignored, "put a comment on a line of its own")
	case written == "":
		p = t.notDebian(at, "", refused, "ignores the whole file if a variable has no value", "write "+syntax.Excerpt(name)+`=""`)
	case len(strings.TrimLeft(at.Source, " \t")) > debianBytes:
		p = t.notDebian(at, written, misread, fmt.Sprintf("cuts a variable's line after %d bytes", debianBytes), "set it in a script")
	case name == "CRON_TZ" && value != "":
		p = t.notDebian(at, written, misread, "has no CRON_TZ, and runs every job in the machine's zone", "write the times in the machine's zone")
	default:
		return e
	}
	return Entry{Findings: []Finding{p}}
}

// oddBlank reports a blank other than a space or a tab in the bytes from at.
func oddBlank(at Place, length int) []Finding {
	for i, r := range at.Source[at.Byte : at.Byte+length] {
		if r != ' ' && r != '\t' {
			return []Finding{at.Plus(i).NewError(string(r), refused, fmt.Sprintf("cron does not take the character %U for a space", r), "type a plain space")}
		}
	}
	return nil
}
