package replay

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// MaxHeader is the limit of one kept header's value, in bytes.
const MaxHeader = 1 << 10

// The only headers that are kept. No list of credentials could be complete.
var (
	ContentHeaders  = []string{"Content-Disposition", "Content-Encoding", "Content-Language", "Content-Type"}
	RequestHeaders  = slices.Concat([]string{"Accept"}, ContentHeaders)
	responseHeaders = slices.Concat(ContentHeaders, []string{"Allow", "Location", "Retry-After"})
)

// A Request is what gets replayed. It never changes once it is made.
type Request struct {
	Method string            `json:"method"`
	URI    string            `json:"uri"` // path and query; url.ParseRequestURI must accept it
	Header map[string]string `json:"header,omitempty"`
	Body   []byte            `json:"body,omitempty"`
}

// Path returns q's path, escaped.
func (q Request) Path() string {
	path, _, _ := strings.Cut(q.URI, "?")
	return path
}

// Equal reports whether q and other are the same request.
func (q Request) Equal(other Request) bool {
	return q.Method == other.Method && q.URI == other.URI && maps.Equal(q.Header, other.Header) && bytes.Equal(q.Body, other.Body)
}

// KeepHeaders returns the headers of h that are among names.
func KeepHeaders(h http.Header, names []string) map[string]string {
	kept := map[string]string{}
	for _, name := range names {
		if values := h[name]; len(values) > 0 {
			kept[name] = strings.Join(values, ", ")
		}
	}
	return kept
}

// markHeader marks a replay even where the application swaps the context or
// forwards the request. Anyone can send it, so it must never grant anything.
const markHeader = "Httpsched-Replay"

// markKey marks a replay's context, for where the application builds new headers.
type markKey struct{}

// Marked reports whether r is a replay, or was made from one.
func Marked(r *http.Request) bool {
	return r.Context().Value(markKey{}) != nil || r.Header.Get(markHeader) != ""
}

// incoming returns q as a server would hand it to a handler.
func (q Request) incoming(ctx context.Context, origin string, app http.Handler) *http.Request {
	target, _ := url.ParseRequestURI(q.URI)
	r := &http.Request{
		Method: q.Method, URL: target, RequestURI: q.URI, Host: "localhost",
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{markHeader: {origin}},
		Body:   http.NoBody,
		// Well formed, and not loopback, which some applications trust.
		RemoteAddr: "0.0.0.0:0",
	}
	for name, value := range q.Header {
		r.Header.Set(name, value)
	}
	if len(q.Body) > 0 {
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(q.Body)), int64(len(q.Body))
		r.Header.Set("Content-Length", strconv.Itoa(len(q.Body)))
	}
	// Only under a server does a ReverseProxy abort a response that breaks off.
	ctx = context.WithValue(ctx, http.ServerContextKey, &http.Server{Handler: app})
	return r.WithContext(context.WithValue(ctx, http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4zero}))
}
