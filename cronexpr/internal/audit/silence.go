package audit

import (
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

var ignoreComment = syntax.Pattern(`(?:#|//|;|/\*)\s*cronexpr:\s*ignore[ =]\s*([\w-]+(?:,\s*[\w-]+)*)`)

// silences reports whether a comment at the end of the line, or alone on the line
// above, says to ignore a code.
func silences(p find.Place, code string) bool {
	for i, line := range [...]string{p.Source, syntax.Trim(p.Above)} {
		mark := strings.LastIndex(line, "cronexpr:")
		if mark < 0 {
			continue
		}
		from := max(0, mark-16)
		if m := ignoreComment().FindStringSubmatchIndex(line[from:]); m != nil && (i == 0 || strings.Trim(line[:from+m[0]], "{-#/ ") == "") &&
			slices.Contains(strings.Fields(strings.ReplaceAll(line[from+m[2]:from+m[3]], ",", " ")), code) {
			return true
		}
	}
	return false
}
