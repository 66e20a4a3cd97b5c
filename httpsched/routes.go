package httpsched

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// A call is a request that has been let in.
type call struct {
	w    http.ResponseWriter
	r    *http.Request
	body *requestBody
	arg  string // what follows the route's fixed part, still escaped
}

type methods map[string]func(*Service, call) error

func listing(handle func(*Service, call) error) methods {
	return methods{http.MethodGet: handle, http.MethodHead: handle, http.MethodPost: handle}
}

// routes are tried in order. An http.ServeMux would redirect a path to replay
// that it finds unclean, and so change it.
var routes = []struct {
	pattern *regexp.Regexp // of the escaped path; its group is call.arg
	methods methods
}{
	{regexp.MustCompile(`^/schedules(?:/list)?/?()$`), listing((*Service).listSchedules)},
	{regexp.MustCompile(`^/schedules/schedule(?:/|$)(.*)`), methods{http.MethodPost: (*Service).putSchedule}},
	{regexp.MustCompile(`^/schedules/delete/([^/]*)/?$`), methods{http.MethodPost: (*Service).deleteSchedule}},
	{regexp.MustCompile(`^/schedules/([^/]+(?:/definition)?)/?$`), methods{
		http.MethodGet:    (*Service).getSchedule,
		http.MethodHead:   (*Service).getSchedule,
		http.MethodPut:    (*Service).putSchedule,
		http.MethodDelete: (*Service).deleteSchedule,
	}},
	{regexp.MustCompile(`^/jobs(?:/list)?/?()$`), listing((*Service).listJobs)},
	{regexp.MustCompile(`^/jobs/run(/.*|$)`), methods{http.MethodPost: (*Service).runJob}},
	{regexp.MustCompile(`^/jobs/([^/]+)/?$`), methods{http.MethodGet: (*Service).getJob, http.MethodHead: (*Service).getJob}},
}

// ServeHTTP serves the routes that the package comment lists.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := s.serve(w, r); err != nil {
		if errors.Is(err, errNoPlace) {
			w.Header().Set("Retry-After", "1")
		}
		if shown := public(err); shown == errNotModified {
			w.WriteHeader(shown.code)
		} else {
			http.Error(w, shown.reason, shown.code)
		}
	}
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request) error {
	body := newRequestBody(w, r, s.config.MaxBody)
	switch {
	case !s.config.Authorize(body.lend()):
		return refusal(http.StatusForbidden, "not authorized")
	case replay.Marked(r):
		return refusal(http.StatusForbidden, "a replayed request may not reach /schedules/ or /jobs/")
	case s.origins.Check(r) != nil:
		return refusal(http.StatusForbidden, "a cross-origin request from a browser is refused")
	case s.isClosed():
		return errClosed
	}
	handle, arg, err := route(w, r)
	if err != nil {
		return err
	}
	return handle(s, call{w, r, body, arg})
}

func route(w http.ResponseWriter, r *http.Request) (handle func(*Service, call) error, arg string, err error) {
	path := escapedPath(r.URL)
	if len(path) > 2*maxURI { // too long for any route, and not worth matching
		return nil, "", errURITooLong
	}
	for _, route := range routes {
		m := route.pattern.FindStringSubmatch(path)
		if m == nil {
			continue
		}
		if handle := route.methods[r.Method]; handle != nil {
			return handle, m[1], nil
		}
		allowed := strings.Join(slices.Sorted(maps.Keys(route.methods)), ", ")
		w.Header().Set("Allow", allowed)
		return nil, "", refusal(http.StatusMethodNotAllowed, "this route takes %s, not %s", allowed, quote(r.Method))
	}
	return nil, "", refusal(http.StatusNotFound, "there is no route %s", quote(path))
}

// escapedPath returns u's path as it was sent. URL.EscapedPath alone would turn
// %2F into a slash when the path also has a character that needs escaping.
func escapedPath(u *url.URL) string {
	if plain, err := url.PathUnescape(u.RawPath); err == nil && plain == u.Path {
		return u.RawPath
	}
	return u.EscapedPath()
}

// id reads the call's argument as a UUID.
func (c call) id() (string, error) {
	text, _, _ := cutSegment(c.arg)
	return parseID(text)
}

// isForDefinition reports whether the call is for /schedules/{id}/definition.
func (c call) isForDefinition() bool {
	return c.r.Method != http.MethodPost && strings.HasSuffix(c.arg, "/definition")
}

// mount returns what an http.StripPrefix took from the front of the path.
func (c call) mount() string {
	sent, _, _ := strings.Cut(c.r.RequestURI, "?")
	if prefix, ok := strings.CutSuffix(sent, escapedPath(c.r.URL)); ok && strings.HasPrefix(prefix, "/") {
		return escapeURI(strings.TrimSuffix(path.Clean(prefix), "/")) // never //host or /\host
	}
	return ""
}
