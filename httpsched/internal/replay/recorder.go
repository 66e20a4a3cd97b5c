package replay

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// MaxEntity is how many bytes of a response's body are kept.
const MaxEntity = 4 << 10

// A Response is what is kept of the application's answer. It never changes once it is made.
type Response struct {
	Code      int               `json:"code"`
	Header    map[string]string `json:"header,omitempty"`
	Body      []byte            `json:"body,omitempty"`
	Truncated bool              `json:"truncated,omitempty"`
}

// A recorder is the http.ResponseWriter of a replay. Only the handler's
// goroutine uses it.
type recorder struct {
	ctx     context.Context
	secrets secrets
	header  http.Header
	room    int // past MaxEntity, to see a secret or a character that straddles the cut
	kept    Response

	head          bool  // the request's method is HEAD, so no body is sent
	declared      int64 // the Content-Length, or less than 0
	written, sent int64 // bytes offered to Write, and accepted
}

func newRecorder(ctx context.Context, method string, s secrets) *recorder {
	return &recorder{ctx: ctx, secrets: s, header: http.Header{}, head: method == http.MethodHead, room: MaxEntity + 1 + s.longest()}
}

func (w *recorder) Header() http.Header { return w.header }

func (w *recorder) WriteHeader(code int) {
	if code < 100 || code > 999 {
		panic(fmt.Sprintf("invalid status code %d", code)) // as net/http does
	}
	if w.kept.Code != 0 || code < http.StatusOK && code != http.StatusSwitchingProtocols {
		return
	}
	w.declared = -1
	if n, err := strconv.ParseInt(w.header.Get("Content-Length"), 10, 64); err == nil {
		w.declared = n
	}
	w.kept.Code, w.kept.Header = code, KeepHeaders(w.header, responseHeaders)
	for name, value := range w.kept.Header {
		w.kept.Header[name] = syntax.Shorten(w.secrets.mask(value), MaxHeader)
	}
}

// Write fails once the run is over, which is how a streaming handler finds out.
func (w *recorder) Write(p []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, context.Cause(w.ctx)
	}
	w.WriteHeader(http.StatusOK)
	w.written += int64(len(p))
	switch {
	case len(p) == 0:
	case !w.bodyAllowed():
		return 0, http.ErrBodyNotAllowed
	case w.declared >= 0 && w.written > w.declared:
		return 0, http.ErrContentLength
	case !w.head:
		w.kept.Body = append(w.kept.Body, p[:min(len(p), w.room-len(w.kept.Body))]...)
		w.sent = w.written
	}
	return len(p), nil
}

func (w *recorder) bodyAllowed() bool {
	return w.kept.Code >= http.StatusOK && w.kept.Code != http.StatusNoContent && w.kept.Code != http.StatusNotModified
}

func (w *recorder) Flush() { w.WriteHeader(http.StatusOK) }

// CloseNotify is for the frameworks that take it for granted in a ResponseWriter.
func (w *recorder) CloseNotify() <-chan bool {
	closed := make(chan bool, 1)
	context.AfterFunc(w.ctx, func() { closed <- true })
	return closed
}

// A handler often lifts the server's limits through an http.ResponseController,
// and gives up if it cannot. A replay has none.

func (w *recorder) EnableFullDuplex() error          { return nil }
func (w *recorder) SetReadDeadline(time.Time) error  { return nil }
func (w *recorder) SetWriteDeadline(time.Time) error { return nil }

// result returns what a client would make of the response.
func (w *recorder) result() (*Response, *Failure) {
	w.WriteHeader(http.StatusOK)
	if w.sent < w.declared && w.bodyAllowed() && !w.head {
		return nil, brokenOff
	}
	r := w.kept
	r.Truncated = len(r.Body) > MaxEntity
	r.Body = []byte(syntax.Shorten(w.secrets.mask(string(r.Body)), MaxEntity))
	return &r, nil
}
