package httpsched

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
)

// These stand for the tag of a resource that does not exist, and of one that has none.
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

// entityTag returns the tag of a schedule as v shows it. The body counts apart from
// v, where bytes that are not UTF-8 all look alike.
func entityTag[V scheduleView | definitionView](v V, body []byte) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(v) // a view has nothing that JSON cannot hold
	h.Write(body)
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// allowsChange returns the precondition of a write, to be applied to the schedule as
// it then is, or to nil if there is none.
func (s *Service) allowsChange(c call) func(*snapshot) error {
	return func(old *snapshot) error {
		switch {
		case old == nil, c.r.Header["If-Match"] == nil && c.r.Header["If-None-Match"] == nil:
			return c.precondition(missing)
		case c.isForDefinition():
			return c.precondition(entityTag(s.viewer().definition(old), old.Request.Body))
		}
		return c.precondition(entityTag(old.view(s.viewer()), old.Request.Body))
	}
}

// writeTagged answers a read of a schedule.
func writeTagged[V scheduleView | definitionView](c call, v V, body []byte) error {
	tag := entityTag(v, body)
	c.w.Header().Set("ETag", `"`+tag+`"`)
	if err := c.precondition(tag); err != nil {
		return err
	}
	writeJSON(c.w, http.StatusOK, v)
	return nil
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
