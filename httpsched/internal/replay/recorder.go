package replay

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/cronexpr/cronexpr/internal/typed"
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
}

func newRecorder(ctx context.Context, s secrets) *recorder {
	return &recorder{ctx: ctx, secrets: s, header: http.Header{}, room: MaxEntity + 1 + s.longest()}
}

func (w *recorder) Header() http.Header { return w.header }

func (w *recorder) WriteHeader(code int) {
	if code < 100 || code > 999 {
		panic(fmt.Sprintf("invalid status code %d", code)) // as net/http does
	}
	if w.kept.Code != 0 || code < http.StatusOK {
		return
	}
	w.kept.Code, w.kept.Header = code, KeepHeaders(w.header, responseHeaders)
	for name, value := range w.kept.Header {
		w.kept.Header[name] = typed.Shorten(w.secrets.mask(value), MaxHeader)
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

func (w *recorder) result() *Response {
	w.WriteHeader(http.StatusOK)
	r := w.kept
	r.Truncated = len(r.Body) > MaxEntity
	r.Body = []byte(typed.Shorten(w.secrets.mask(string(r.Body)), MaxEntity))
	return &r
}
