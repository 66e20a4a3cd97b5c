package find

import (
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file searches what a string holds: a crontab, a script, or a document of its own.

// maxNesting bounds the strings within strings that are read, each of which costs another pass.
const maxNesting = 3

var startsAsYAML = syntax.Pattern(`\A(\s*(#.*|---)\n)*\s*(- |[\[{]\s*["{]|["']?[\w./-]+["']?:\s)`)

// searchInside reports whether it has dealt with all that is in n.
func (s *search) searchInside(d *document, n *tree.Node) bool {
	text := n.Text
	if n.Kind == tree.Join {
		text = sketch(n)
	}
	if len(text) < len("@daily a") {
		return false
	}
	isPatch := strings.Contains(text, "/spec/schedule")
	if d.depth == maxNesting || !isPatch && !d.file.mayHoldSchedules(text, inYAML|inLines) {
		return false
	}
	names := namesOf(n, d.format)
	isDocString := d.format&inCode != 0 && n.Key == "" && n.Parent.Kind == tree.Map
	if isDocString || len(names) > 0 && proseName().MatchString(names[0]) {
		return false
	}
	if line := syntax.Trim(text); !strings.Contains(line, "\n") && isCrontabLine(line) {
		return s.addCrontabLine(d, n, line, names)
	}
	if n.Kind != tree.String || d.format == inLines && n.Key == "" && !strings.Contains(text, "\n") && !strings.ContainsAny(text, `"'`) {
		return false
	}

	inner := &document{file: d.file, format: inLines, text: text, base: d.offset(n.Start), quoted: true, depth: d.depth + 1}
	// A block's indentation does no harm, and with it every line keeps its place.
	if written := d.text[n.Start:n.End]; !d.quoted && strings.Count(strings.TrimSpace(written), "\n") == strings.Count(strings.TrimSpace(text), "\n") && !strings.Contains(written, `\"`) && written != "" {
		inner.text, inner.quoted = written, false
	}
	if d.format&inCode == 0 && startsAsYAML().MatchString(text[:min(len(text), 1024)]) {
		inner.format = inYAML
	}
	inner.Document = readers[inner.format](inner.text)
	inner.Root.Parent = n
	if d.format&inCode != 0 { // a long string in a program is more often prose than settings
		inner.Root.Children = slices.DeleteFunc(inner.Root.Children, func(line *tree.Node) bool {
			return !isCrontabLine(line.Text) && !isZoneKey(line.Key) && (line.Kind != tree.Line || shapeOf(line.Text) != likely)
		})
		for i, line := range inner.Root.Children {
			line.Index = i
		}
	}
	s.searchDocument(inner)
	return true
}

var commandStart = syntax.Pattern(`^([\w-]+\s+)?(/[a-zA-Z.]|\.{1,2}/|~/|["']?\$|\{\{)|^[a-z][\w.-]*\s.*(/|\$|>| -|\.\w+\b)|^root\s+\w|^[a-z][\w.-]*$`)

// splitCrontabLine returns the end of the fields in a line that has them and a command, or 0.
func splitCrontabLine(line string) int {
	if line == "" || !isDigit(line[0]) && strings.IndexByte("*@${<", line[0]) < 0 {
		return 0
	}
	line = line[:min(len(line), 2*maxShape)]
	masked := tree.Mask(line, 0)
	masked = filledIn().ReplaceAllStringFunc(masked, func(part string) string { return strings.Repeat("0", len(part)) })
	spans := fields(masked, 0)
	end := spans[len(spans)-1][1]
	form, command := shapeOf(masked[:end]), syntax.Trim(line[end:])
	// With a typo in the fields, only a command that has a path leaves no doubt.
	isJob := form == likely || form == doubtful && strings.Count(masked[:end], "*") >= 2 && strings.Contains(command, "/")
	if !isJob || !commandStart().MatchString(command) {
		return 0
	}
	return end
}

func isCrontabLine(line string) bool { return splitCrontabLine(syntax.Trim(line)) > 0 }

// addCrontabLine adds a job that a script or a manifest writes to some crontab. Whose
// cron that is, the file does not tell.
func (s *search) addCrontabLine(d *document, n *tree.Node, line string, names []string) bool {
	if around := n.Parent; around.Is(tree.Line) && containsAny(around.Text[:min(len(around.Text), maxShape)], "echo", "print") &&
		!containsAny(around.Text[max(0, len(around.Text)-maxShape):], "cron", ">", "|", `\`) {
		return true // advice that a script prints
	}
	end := splitCrontabLine(line)
	e := Entry{System: Unknown, Schedule: newValue(d.at(n), line[:end]), Name: syntax.Trim(line[end:]), Reading: Reading{ByShape: true}}
	if zone := d.Root.Get("CRON_TZ"); zone != nil && zone.Start < n.Start && d.format == inLines {
		e.Zone = d.asWritten(zone)
	}
	if n.Kind == tree.Join { // line is a sketch
		e.Schedule.Unresolved = !strings.HasPrefix(strings.TrimSpace(n.Children[0].Text), e.Schedule.Text)
		e.Name = strings.TrimSpace(strings.TrimPrefix(d.text[n.Start:n.End], e.Schedule.Text))
	}
	if d.file.mentions("cron") || d.file.mentions("CRON") || strings.Contains(d.file.within, "cron") || slices.ContainsFunc(names, saysSchedule().MatchString) {
		s.add(e, d.file.absolute).shapeAt = d.spot(n)
	}
	return true
}
