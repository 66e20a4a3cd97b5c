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
	"sync/atomic"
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

// A Call is a request to send, with what its sender needs to be told.
type Call struct {
	Origin  string // such as "job/{id}"
	Request Request

	// Enter is called just before App, and may refuse to let the request in.
	Enter func() bool

	// Stuck counts the handler, which Go cannot end, from when Send returns
	// without it until it does return. OnStuck, if set, is told of both.
	Stuck   *atomic.Int32
	OnStuck func(stuck bool)
}

func (c Call) countStuck(change int32) {
	c.Stuck.Add(change)
	if c.OnStuck != nil {
		c.OnStuck(change > 0)
	}
}

// Send makes a call, and returns by the timeout even if the handler has not. The
// Run is nil if there was none: Enter refused, or Life ended before it was asked.
func (p *Player) Send(c Call) *Run {
	run := Begin()
	ctx, cancel := context.WithTimeout(context.WithValue(p.Life, markKey{}, p), p.Timeout)
	defer cancel()

	// Whether the request is let in is settled once: by Enter, or by giving up.
	var gate sync.Once
	var entered, refused bool
	enter := func() bool {
		if ctx.Err() == nil {
			gate.Do(func() {
				entered = c.Enter()
				refused = !entered
			})
		}
		return entered
	}
	done := make(chan outcome, 1)
	go p.serve(ctx, c, enter, done)
	o, returned := p.await(ctx, done)
	gate.Do(func() {})
	if !returned {
		c.countStuck(1)
		go func() { <-done; c.countStuck(-1) }()
	}

	switch stopped := errors.Is(ctx.Err(), context.Canceled); {
	case refused, stopped && !entered:
		return nil
	case returned && !o.late:
		return run.End(o.answer, o.failure)
	case stopped:
		return run.End(nil, cancelled)
	}
	return run.End(nil, &Failure{Code: http.StatusGatewayTimeout, Reason: "the handler outlasted its timeout of " + p.Timeout.String()})
}

// An outcome is how a handler returned.
type outcome struct {
	answer  *Response
	failure *Failure
	late    bool // its context had ended, so whatever it made of that, it may not have finished
}

// await waits for a handler until its timeout, or for Grace after a stop.
func (p *Player) await(ctx context.Context, done <-chan outcome) (o outcome, returned bool) {
	select {
	case o = <-done:
		return o, true
	case <-ctx.Done():
	}
	if p.Life.Err() != nil {
		select {
		case o = <-done:
			return o, true
		case <-time.After(Grace):
		}
	}
	return o, false
}

// serve calls Prepare and App, and sends on done even after a panic or a Goexit.
func (p *Player) serve(ctx context.Context, c Call, enter func() bool, done chan<- outcome) {
	o := outcome{failure: panicked}
	r := c.Request.incoming(ctx, c.Origin, p.App)
	hidden := sync.OnceValue(func() secrets { return addedSecrets(r, c.Request) })
	defer func() {
		if v := recover(); v == http.ErrAbortHandler { //nolint:errorlint // net/http compares so.
			o.failure = brokenOff
		} else if v != nil {
			slog.Error("httpsched: panic", "replay", c.Origin, "value", hidden().mask(fmt.Sprint(v)), "stack", string(debug.Stack()))
		}
		o.late = ctx.Err() != nil
		// A server does this for a handler that called ParseMultipartForm.
		if r.MultipartForm != nil {
			_ = r.MultipartForm.RemoveAll()
		}
		done <- o
	}()
	if p.Prepare != nil {
		if err := p.Prepare(r); err != nil {
			slog.Error("httpsched: Prepare failed", "replay", c.Origin, "error", hidden().mask(err.Error()))
			o.failure = unprepared
			return
		}
	}
	if w := newRecorder(ctx, r.Method, hidden()); enter() {
		p.App.ServeHTTP(w, r)
		o.answer, o.failure = w.result()
	}
}

// Gave reports whether ctx is that of one of p's replays, or derived from it.
func (p *Player) Gave(ctx context.Context) bool { return ctx.Value(markKey{}) == p }
