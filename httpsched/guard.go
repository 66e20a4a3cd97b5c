package httpsched

import (
	"strconv"
	"strings"
	"unicode"
)

// Two guards keep a replay away from the Service. checkTarget refuses a path up
// front, so that the caller learns of it. It cannot know how App rewrites paths
// or where it mounts the Service, so each replay is also marked, and ServeHTTP
// serves no marked request.

const jobPrefix = "/jobs/run/"

// checkTarget refuses a path that a lenient router could read as /schedules or
// /jobs/run, or as anything below them.
func checkTarget(path string) error {
	var names []string
	for segment := range strings.FieldsFuncSeq(unescapeFully(path), func(r rune) bool { return r == '/' || r == '\\' }) {
		if end := strings.IndexAny(segment, ";?#\x00"); end >= 0 {
			segment = segment[:end]
		}
		segment = strings.TrimFunc(segment, unicode.IsSpace)
		// Where ".." leads depends on how much is decoded before it is resolved.
		if segment == ".." {
			return badRequest(`the path to replay, %s, has a ".." segment; write the path that it stands for`, quote(path))
		}
		if name := strings.TrimRight(segment, "."); name != "" {
			names = append(names, name)
		}
	}
	switch {
	case len(names) > 0 && strings.EqualFold(names[0], "schedules"):
		return badRequest("the path to replay, %s, leads to /schedules/, which a replay may not reach", quote(path))
	case len(names) > 1 && strings.EqualFold(names[0], "jobs") && strings.EqualFold(names[1], "run"):
		return badRequest("the path to replay, %s, leads to /jobs/run; only a schedule may target %s, spelled so and only once", quote(path), jobPrefix)
	}
	return nil
}

// unescapeFully decodes percent escapes until none is left, in one pass however
// deeply they nest.
func unescapeFully(text string) string {
	out := make([]byte, 0, len(text))
	for i := range len(text) {
		out = append(out, text[i])
		for n := len(out); n >= 3 && out[n-3] == '%'; n = len(out) {
			b, err := strconv.ParseUint(string(out[n-2:]), 16, 8)
			if err != nil {
				break
			}
			out = append(out[:n-3], byte(b))
		}
	}
	return string(out)
}
