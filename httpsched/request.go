package httpsched

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

const (
	maxURI    = 8 << 10 // bytes of path and query
	maxMethod = 32
)

var errURITooLong = refusal(http.StatusRequestURITooLong, "the path and query to replay are over the limit of %d bytes", maxURI)

// capture returns r as a request for path, which is escaped.
func capture(r *http.Request, path string, body []byte) (replay.Request, error) {
	if r.URL.RawQuery != "" {
		path += "?" + r.URL.RawQuery
	}
	return newRequest(r.Method, path, replay.KeepHeaders(r.Header, replay.ContentHeaders), body)
}

// newRequest returns a request that is well formed and within the limits. Its
// messages repeat neither the query nor a header's value.
func newRequest(method, uri string, header map[string]string, body []byte) (replay.Request, error) {
	q := replay.Request{Method: method, URI: escapeURI(uri), Header: header, Body: body}
	if len(q.URI) > maxURI {
		return replay.Request{}, errURITooLong
	}
	for name, value := range header {
		switch {
		case len(value) > replay.MaxHeader:
			return replay.Request{}, refusal(http.StatusRequestHeaderFieldsTooLarge, "header %s is over the limit of %d bytes", name, replay.MaxHeader)
		case !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
			return replay.Request{}, badRequest("header %s has a control character, or is not UTF-8", name)
		}
	}
	return q, checkRequest(q)
}

func checkRequest(q replay.Request) error {
	if q.Method == "" || len(q.Method) > maxMethod || strings.Trim(q.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-_") != "" {
		return badRequest("method %s is not an HTTP method such as GET or POST", quote(q.Method))
	}
	if !strings.HasPrefix(q.URI, "/") {
		return badRequest("the path to replay must start with / and name no host: it goes to this application's own handler")
	}
	if _, err := url.ParseRequestURI(q.URI); err != nil {
		return badRequest("the path to replay, %s, has a bad escape; write a percent sign as %%25", quote(q.Path()))
	}
	return nil
}

// asJob returns the request that q has a job run, if q is for /jobs/run/.
func asJob(q replay.Request) (replay.Request, bool) {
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
