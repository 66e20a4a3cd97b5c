package find

import "strings"

// expand fills in each ${...} of text, inner ones first, and reports whether
// lookUp knew them all. A lookUp gets an inner one that is not known as it stands.
func (f *file) expand(text string, lookUp func(string) (string, bool)) (string, bool) {
	for end := len(text); ; {
		start := strings.LastIndex(text[:end], "${")
		if start < 0 {
			return text, !strings.Contains(text, "${")
		}
		end = start
		length := closingBrace(text[start+1:]) + 1
		if length == 0 || len(text) > maxText || !f.spend(1+len(text)/256) {
			return text, false
		}
		if value, ok := lookUp(text[start+2 : start+length]); ok {
			text = text[:start] + value + text[start+length+1:]
		}
	}
}

// closingBrace returns the index of the brace that matches the first byte, or -1.
func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
