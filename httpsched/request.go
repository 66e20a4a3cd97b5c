package httpsched

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxURI    = 8 << 10 // bytes of path and query
	maxHeader = 1 << 10 // bytes of one kept header's value
	maxMethod = 32
)

var errURITooLong = refusal(http.StatusRequestURITooLong, "the path and query to replay are over the limit of %d bytes", maxURI)

// The only headers that are kept. No list of credentials could be complete.
var (
	contentHeaders  = []string{"Content-Disposition", "Content-Encoding", "Content-Language", "Content-Type"}
	requestHeaders  = slices.Concat([]string{"Accept"}, contentHeaders)
	responseHeaders = slices.Concat(contentHeaders, []string{"Allow", "Location", "Retry-After"})
)

// A request is what gets replayed. It never changes once it is made.
type request struct {
	Method string            `json:"method"`
	URI    string            `json:"uri"` // path and query, escaped
	Header map[string]string `json:"header,omitempty"`
	Body   []byte            `json:"body,omitempty"`
}

// keepHeaders returns the headers of h that are among names.
func keepHeaders(h http.Header, names []string) map[string]string {
	var kept map[string]string
	for _, name := range names {
		if values := h[name]; len(values) > 0 {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[name] = strings.Join(values, ", ")
		}
	}
	return kept
}

// capture returns r as a request for path, which is escaped.
func capture(r *http.Request, path string, body []byte) (request, error) {
	if r.URL.RawQuery != "" {
		path += "?" + r.URL.RawQuery
	}
	return newRequest(r.Method, path, keepHeaders(r.Header, contentHeaders), body)
}

// newRequest returns a request that is well formed and within the limits. Its
// messages repeat neither the query nor a header's value.
func newRequest(method, uri string, header map[string]string, body []byte) (request, error) {
	q := request{method, escapeURI(uri), header, body}
	if len(q.URI) > maxURI {
		return request{}, errURITooLong
	}
	for name, value := range header {
		switch {
		case len(value) > maxHeader:
			return request{}, refusal(http.StatusRequestHeaderFieldsTooLarge, "header %s is over the limit of %d bytes", name, maxHeader)
		case !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
			return request{}, badRequest("header %s has a control character, or is not UTF-8", name)
		}
	}
	return q, q.validate()
}

func (q request) validate() error {
	if q.Method == "" || len(q.Method) > maxMethod || strings.Trim(q.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-_") != "" {
		return badRequest("method %s is not an HTTP method such as GET or POST", quote(q.Method))
	}
	if !strings.HasPrefix(q.URI, "/") {
		return badRequest("the path to replay must start with / and name no host: it goes to this application's own handler")
	}
	if _, err := url.ParseRequestURI(q.URI); err != nil {
		return badRequest("the path to replay, %s, has a bad escape; write a percent sign as %%25", quote(q.path()))
	}
	return nil
}

func (q request) path() string {
	path, _, _ := strings.Cut(q.URI, "?")
	return path
}

// asJob returns the request that q has a job run, if q is for /jobs/run/.
func (q request) asJob() (request, bool) {
	rest, ok := strings.CutPrefix(q.URI, jobPrefix)
	if ok {
		q.URI = "/" + rest
	}
	return q, ok
}

// escapeURI escapes what may not stand in a request line, as a browser does.
func escapeURI(uri string) string {
	var b strings.Builder
	inQuery := false
	for _, c := range []byte(uri) {
		inQuery = inQuery || c == '?'
		if c <= ' ' || c > '~' || c == '#' || !inQuery && strings.IndexByte("\"<>\\^`{|}", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
