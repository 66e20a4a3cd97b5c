package httpsched

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"sync"
	"time"
)

// closeGrace is how long a handler has to return after Close cancels it.
const closeGrace = 2 * time.Second

// Why a run failed. The details, which are App's own, go only to the log.
var (
	errPanicked    = &statusError{http.StatusInternalServerError, "the handler panicked; see the server's log"}
	errUnprepared  = &statusError{http.StatusInternalServerError, "the server could not prepare the request; see its log"}
	errCancelled   = &statusError{http.StatusServiceUnavailable, "the run was cancelled because the service stopped"}
	errInterrupted = &statusError{http.StatusServiceUnavailable, "the process ended before the outcome of the run was recorded"}
)

// A run is the record of one replay. It is going while Response is nil.
type run struct {
	Started   time.Time     `json:"started"`
	Completed time.Time     `json:"completed,omitzero"`
	Duration  time.Duration `json:"nanoseconds,omitempty"` // by the monotonic clock
	Response  *response     `json:"response,omitempty"`
	Error     string        `json:"error,omitempty"`
}

// An outcome is App's response, or the reason why there is none.
type outcome struct {
	response *response
	err      error
}

// ended returns the record of a run that began at started and ends now.
func (o outcome) ended(started time.Time) run {
	now := time.Now()
	r := run{Started: started.UTC(), Completed: now.UTC(), Duration: now.Sub(started), Response: o.response}
	if o.err != nil {
		r.fail(o.err)
	}
	return r
}

// fail gives r the response that a gateway would, so that a client which looks
// only at the code sees the failure too.
func (r *run) fail(err error) {
	shown := public(err)
	r.Error, r.Response = shown.reason, &response{Code: shown.code, Body: []byte(shown.reason)}
}

// A replayer sends requests into App.
type replayer struct {
	ctx    context.Context // ends when the Service is closed
	config *Config
}

// replay sends q on behalf of origin, such as "job/{id}". It returns by the
// timeout even if the handler has not, and calls release when the handler has.
func (p *replayer) replay(origin string, q request, release func()) outcome {
	timeout := &statusError{http.StatusGatewayTimeout, "the handler outlasted its timeout of " + p.config.Timeout.String()}
	ctx, cancel := context.WithTimeoutCause(context.WithValue(p.ctx, replayKey{}, origin), p.config.Timeout, timeout)
	defer cancel()

	done := make(chan outcome, 1)
	go p.serve(ctx, origin, q, func(o outcome) {
		if ctx.Err() != nil { // whatever the handler made of that, it did not finish
			o = outcome{err: context.Cause(ctx)}
		}
		release()
		done <- o
	})
	select {
	case o := <-done:
		return o
	case <-ctx.Done():
	}
	if p.ctx.Err() != nil {
		select {
		case o := <-done:
			return o
		case <-time.After(closeGrace):
		}
	}
	return outcome{err: context.Cause(ctx)}
}

// serve calls Prepare and App, and then finish, even after a panic or a Goexit.
func (p *replayer) serve(ctx context.Context, origin string, q request, finish func(outcome)) {
	o := outcome{err: errPanicked}
	r := q.incoming(ctx, origin)
	hidden := sync.OnceValue(func() secrets { return addedSecrets(r, q) })
	defer func() {
		if v := recover(); v != nil {
			slog.Error("httpsched: panic", "replay", origin, "value", hidden().mask(fmt.Sprint(v)), "stack", string(debug.Stack()))
		}
		// A server does this for a handler that called ParseMultipartForm.
		if r.MultipartForm != nil {
			_ = r.MultipartForm.RemoveAll()
		}
		finish(o)
	}()
	if p.config.Prepare != nil {
		if err := p.config.Prepare(r); err != nil {
			slog.Error("httpsched: Prepare failed", "replay", origin, "error", hidden().mask(err.Error()))
			o.err = errUnprepared
			return
		}
	}
	if ctx.Err() != nil { // the run has been given up, and the Service may be closed
		return
	}
	w := newRecorder(ctx, hidden())
	p.config.App.ServeHTTP(w, r)
	o = outcome{response: w.result()}
}

// incoming returns q as a server would hand it to a handler.
func (q request) incoming(ctx context.Context, origin string) *http.Request {
	target, _ := url.ParseRequestURI(q.URI) // validate has checked it
	r := &http.Request{
		Method: q.Method, URL: target, RequestURI: q.URI, Host: "localhost",
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{replayHeader: {origin}},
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
	return r.WithContext(ctx)
}

// log reports a failed run. It names the run by origin alone, since a path, a
// query or a body may hold a secret.
func (r *run) log(origin string) {
	if r.Error != "" {
		slog.Error("httpsched: run failed", "replay", origin, "error", r.Error)
	}
}
