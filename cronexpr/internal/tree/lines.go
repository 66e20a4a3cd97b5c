package tree

import (
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

var (
	// A key at the start of a line, after any word with which a shell or a Dockerfile declares it.
	settingStart = syntax.Pattern(`^(?:(?:export|readonly|local|declare(?: -\w+)?|ENV|ARG)\s+)?([A-Za-z_$-][\w.\[\]-]*)\s*(?::=|\?=|=|:\s)\s*`)
	// In a .properties file a space alone may end the key, and the value may start on a later line.
	propertyStart = syntax.Pattern(`^([^\s=:\\]+)(?:(?:\s|\\\n)*[=:]|\s)(?:\s|\\\n)*`)
	// A backslash there joins two lines, or stands before a sign that means itself.
	propertyEscape = syntax.Pattern(`\\(?:\n[ \t]*|(\W))`)
	// An option or a variable at the end of a text, which names the word that follows.
	wordName = syntax.Pattern(`(?:([\w.-]+)=|(-[\w.-]+)\s+|^ENV\s+(\w+)\s+)$`)
)

// Lines reads a shell script, a Dockerfile, or settings as in a .env or .ini file.
// A setting becomes a String, and any other line a Line.
func Lines(text string) Document { return readLines(text, false) }

// Properties is Lines for Java's .properties files.
func Properties(text string) Document { return readLines(text, true) }

func readLines(text string, properties bool) Document {
	d := Document{Root: &Node{Kind: Map, End: len(text)}}
	for at, nodes := 0, 0; at < len(text); {
		end := lineEnd(text, at)
		line := strings.TrimSpace(text[at:end])
		start := at + strings.Index(text[at:end], line)
		at = end + 1
		if line == "" || strings.IndexByte("#;!", line[0]) >= 0 || strings.HasPrefix(line, "//") {
			continue
		}
		var n *Node
		if properties {
			n, at = property(text, start)
		} else {
			n = setting(line, start)
		}
		if n == nil {
			n = command(line, start)
		}
		d.Root.add(n)
		nodes += 1 + len(n.Children)
		if nodes > maxNodes {
			d.Fault = &Fault{Offset: start, Reason: "it has too many values", Partial: true}
			break
		}
	}
	return d
}

// property reads the setting at an offset, and returns where the next line starts.
// An odd number of backslashes at the end of a line continues it. Quotes, and
// a # after the key, are part of the value, as they are to Java.
func property(text string, start int) (n *Node, next int) {
	end := lineEnd(text, start)
	for end < len(text) && (end-len(strings.TrimRight(text[:end], `\`)))%2 == 1 {
		end = lineEnd(text, end+1)
	}
	m := propertyStart().FindStringSubmatch(text[start:min(end, start+256)])
	if m == nil {
		return nil, end + 1
	}
	start += len(m[0])
	value := strings.TrimRight(text[start:end], " \t\r\\")
	n = &Node{Kind: String, Key: m[1], Assigned: true, Text: value, Start: start, End: start + len(value)}
	if strings.Contains(value, `\`) {
		n.Text = strings.TrimSpace(propertyEscape().ReplaceAllString(value, "$1"))
	}
	return n, end + 1
}

// setting reads key=value. It returns nil if more follows a quoted value, as in a command.
func setting(line string, offset int) *Node {
	m := settingStart().FindStringSubmatch(line[:min(len(line), 256)])
	if m == nil || strings.HasPrefix(line[len(m[0]):], "=") { // a comparison
		return nil
	}
	start, value := offset+len(m[0]), line[len(m[0]):]
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		inner, rest, _ := strings.Cut(value[1:], value[:1])
		rest = strings.TrimLeft(rest, " \t;\\")
		if rest != "" && rest[0] != '#' {
			return nil
		}
		start, value = start+1, inner
	} else {
		value, _, _ = strings.Cut(value, " #")
		value = strings.TrimRight(value, " \t\\")
	}
	return &Node{Kind: String, Key: m[1], Assigned: true, Text: value, Start: start, End: start + len(value)}
}

func command(line string, offset int) *Node {
	n := &Node{Kind: Line, Text: line, Start: offset, End: offset + len(line)}
	for at := 0; len(n.Children) < maxNodes; {
		distance := strings.IndexAny(line[at:], `"'`)
		if distance < 0 || strings.Contains(line[at:at+distance], " #") {
			break
		}
		quote := at + distance
		value, _, _ := strings.Cut(line[quote+1:], line[quote:quote+1])
		word := &Node{Kind: String, Text: value, Start: offset + quote + 1, End: offset + quote + 1 + len(value)}
		if m := wordName().FindStringSubmatch(line[max(at, quote-64):quote]); m != nil {
			word.Key = m[1] + m[2] + m[3]
		}
		n.add(word)
		at = min(quote+len(value)+2, len(line))
	}
	return n
}
