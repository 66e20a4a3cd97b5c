package httpsched

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// maxEntity is how many bytes of a response's body are kept.
const maxEntity = 4 << 10

// A response is what is kept of App's answer. It never changes once it is made.
type response struct {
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
	room    int // past maxEntity, to see a secret or a character that straddles the cut
	kept    response
}

func newRecorder(ctx context.Context, s secrets) *recorder {
	return &recorder{ctx: ctx, secrets: s, header: http.Header{}, room: maxEntity + 1 + s.longest()}
}

func (w *recorder) Header() http.Header { return w.header }

func (w *recorder) WriteHeader(code int) {
	if code < 100 || code > 999 {
		panic(fmt.Sprintf("invalid status code %d", code)) // as net/http does
	}
	if w.kept.Code != 0 || code < http.StatusOK {
		return
	}
	w.kept.Code, w.kept.Header = code, keepHeaders(w.header, responseHeaders)
	for name, value := range w.kept.Header {
		w.kept.Header[name] = strings.Clone(cut(w.secrets.mask(value), maxHeader))
	}
}

// Write fails once the run is over, which is how a streaming handler finds out.
func (w *recorder) Write(p []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, context.Cause(w.ctx)
	}
	w.WriteHeader(http.StatusOK)
	w.kept.Body = append(w.kept.Body, p[:min(len(p), w.room-len(w.kept.Body))]...)
	return len(p), nil
}

func (w *recorder) Flush() { w.WriteHeader(http.StatusOK) }

// A slow handler often lifts the server's deadlines through an
// http.ResponseController, and gives up if it cannot. A replay has none.

func (w *recorder) SetReadDeadline(time.Time) error  { return nil }
func (w *recorder) SetWriteDeadline(time.Time) error { return nil }

func (w *recorder) result() *response {
	w.WriteHeader(http.StatusOK)
	r := w.kept
	r.Truncated = len(r.Body) > maxEntity
	r.Body = []byte(cut(w.secrets.mask(string(r.Body)), maxEntity))
	return &r
}
