// Package replay hands stored requests to an [http.Handler] as a server would,
// and keeps a short record of each answer.
package replay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync"
	"time"
)

// Grace is how long a handler has to return after a stop has cancelled it.
const Grace = 2 * time.Second

// A Player sends requests into App.
type Player struct {
	App     http.Handler
	Prepare func(*http.Request) error // may be nil
	Timeout time.Duration
	Life    context.Context // its end cancels every replay
}

// Send plays q on behalf of origin, such as "job/{id}". It returns by the
// timeout even if the handler has not, and calls release when the handler has.
func (p *Player) Send(origin string, q Request, release func()) *Run {
	run := Begin()
	ctx, cancel := context.WithTimeout(context.WithValue(p.Life, markKey{}, origin), p.Timeout)
	defer cancel()

	done := make(chan *Run, 1)
	go p.serve(ctx, origin, q, func(answer *Response, failure *Failure) {
		if ctx.Err() != nil { // whatever the handler made of that, it did not finish
			failure = p.givenUp(ctx)
		}
		release()
		done <- run.End(answer, failure)
	})
	select {
	case ended := <-done:
		return ended
	case <-ctx.Done():
	}
	if p.Life.Err() != nil {
		select {
		case ended := <-done:
			return ended
		case <-time.After(Grace):
		}
	}
	return run.End(nil, p.givenUp(ctx))
}

func (p *Player) givenUp(ctx context.Context) *Failure {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Failure{http.StatusGatewayTimeout, "the handler outlasted its timeout of " + p.Timeout.String()}
	}
	return cancelled
}

// serve calls Prepare and App, and then finish, even after a panic or a Goexit.
func (p *Player) serve(ctx context.Context, origin string, q Request, finish func(*Response, *Failure)) {
	answer, failure := (*Response)(nil), panicked
	r := q.incoming(ctx, origin, p.App)
	hidden := sync.OnceValue(func() secrets { return addedSecrets(r, q) })
	defer func() {
		if v := recover(); v == http.ErrAbortHandler { //nolint:errorlint // net/http compares so.
			failure = brokenOff
		} else if v != nil {
			slog.Error("httpsched: panic", "replay", origin, "value", hidden().mask(fmt.Sprint(v)), "stack", string(debug.Stack()))
		}
		// A server does this for a handler that called ParseMultipartForm.
		if r.MultipartForm != nil {
			_ = r.MultipartForm.RemoveAll()
		}
		finish(answer, failure)
	}()
	if p.Prepare != nil {
		if err := p.Prepare(r); err != nil {
			slog.Error("httpsched: Prepare failed", "replay", origin, "error", hidden().mask(err.Error()))
			failure = unprepared
			return
		}
	}
	if ctx.Err() == nil { // else the run has been given up
		w := newRecorder(ctx, r.Method, hidden())
		p.App.ServeHTTP(w, r)
		answer, failure = w.result()
	}
}
