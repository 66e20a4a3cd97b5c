package tree

import (
	"iter"
	"strings"
)

// An action is an instruction to a template engine, such as {{ .Values.name }}.
// closers gives the end for each way to open one in Go's templates, Jinja and ERB.
var closers = map[string]string{"{{": "}}", "{%": "%}", "{#": "#}", "<%": "%>"}

// Actions yields where each of a template's actions starts and ends. One that is
// not closed takes the rest of the text.
func Actions(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; ; {
			distance := strings.IndexAny(text[at:], "{<")
			start := at + distance
			if distance < 0 || start+2 > len(text) {
				return
			}
			closer := closers[text[start:start+2]]
			if closer == "" || closer == "#}" && start > 0 && text[start-1] == '$' { // a shell's ${#name}
				at = start + 1
				continue
			}
			at = start + 2
			if closer == "}}" && strings.HasPrefix(strings.TrimPrefix(text[at:], "- "), "/*") { // a comment may hold actions
				at = after(text, at, "*/")
			}
			at = after(text, at, closer)
			if !yield(start, at) {
				return
			}
		}
	}
}

// Unclosed returns what would close an action that is still open at the end of text, or "".
func Unclosed(text string) (closer string) {
	for start, end := range Actions(text) {
		closer = closers[text[start:start+2]]
		if strings.HasSuffix(text[start+2:end], closer) {
			closer = ""
		}
	}
	return closer
}

// after returns the offset that follows the next mark, or the text's length.
func after(text string, from int, mark string) int {
	if distance := strings.Index(text[from:], mark); distance >= 0 {
		return from + distance + len(mark)
	}
	return len(text)
}

// Mask fills each action with one byte, so that every offset stays as it is.
func Mask(text string, filler byte) string {
	var masked []byte
	for start, end := range Actions(text) {
		if masked == nil {
			masked = []byte(text)
		}
		for i := start; i < end; i++ {
			masked[i] = filler
		}
	}
	if masked == nil {
		return text
	}
	return string(masked)
}
