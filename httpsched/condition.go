package httpsched

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// A schedule's entity tag is "{definition}.{state}". A read compares all of it.
// A write compares the first part, or no guarded write to a schedule that runs
// every second could succeed.

// What else a precondition can meet, in place of a tag.
const (
	missing  = ""
	untagged = "*"
)

var (
	errNotModified  = &statusError{http.StatusNotModified, ""}
	errPrecondition = &statusError{http.StatusPreconditionFailed, "If-Match or If-None-Match does not hold, so nothing was done"}
)

// listedTag matches one member of a list of tags. A comma in quotes is part of it.
var listedTag = regexp.MustCompile(`(?:W/)?"[^"]*"|[^\s,]+`)

// definitionTag returns the first part of c's tag, or missing if c is nil.
func definitionTag(c *schedule) string {
	if c == nil {
		return missing
	}
	return digest(schedule{timing: c.timing, Request: c.Request})
}

func digest[T schedule | scheduleView](v T) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(v) // it has been stored or shown so
	return fmt.Sprintf("%.8x", h.Sum(nil))
}

// allowsChange is precondition for a write to the schedule old, which may be nil.
func (c call) allowsChange(old *schedule) error {
	if c.r.Header["If-Match"] == nil && c.r.Header["If-None-Match"] == nil {
		return nil
	}
	return c.precondition(definitionTag(old))
}

// precondition applies If-Match and If-None-Match to a resource, in the order of
// RFC 9110, section 13.2.2.
func (c call) precondition(tag string) error {
	reads := c.r.Method == http.MethodGet || c.r.Method == http.MethodHead
	matches := func(values []string, weakly bool) bool {
		for _, given := range listedTag.FindAllString(strings.Join(values, ","), -1) {
			if given == "*" {
				return tag != missing
			}
			if weakly {
				given = strings.TrimPrefix(given, "W/")
			}
			given = strings.Trim(given, `"`) // a shell may have taken them already
			if !reads {
				given, _, _ = strings.Cut(given, ".")
			}
			if given == tag && tag != missing && tag != untagged {
				return true
			}
		}
		return false
	}
	switch wanted := c.r.Header["If-Match"]; {
	case wanted != nil && !matches(wanted, false):
		return errPrecondition
	case !matches(c.r.Header["If-None-Match"], true):
		return nil
	case reads:
		return errNotModified
	}
	return errPrecondition
}
