package replay

import (
	"log/slog"
	"net/http"
	"time"
)

// A Run is the record of one replay. It is going while Response is nil, and
// never changes once it is made.
type Run struct {
	Started   time.Time     `json:"started"`
	Completed time.Time     `json:"completed,omitzero"`
	Duration  time.Duration `json:"nanoseconds,omitempty"` // by the monotonic clock
	Response  *Response     `json:"response,omitempty"`
	Error     string        `json:"error,omitempty"`
}

// A Failure is why a run got no response, with the status that a gateway would
// give. Callers see it, so the application's own details go only to the log.
type Failure struct {
	Code   int
	Reason string
}

var (
	panicked   = &Failure{http.StatusInternalServerError, "the handler panicked; see the server's log"}
	unprepared = &Failure{http.StatusInternalServerError, "the server could not prepare the request; see its log"}
	brokenOff  = &Failure{http.StatusBadGateway, "the response broke off before its end"}
	cancelled  = &Failure{http.StatusServiceUnavailable, "the run was cancelled because the service stopped"}
)

// Begin returns a run that starts now.
func Begin() *Run { return &Run{Started: time.Now()} }

// End returns r as ended now: with the failure if there is one, else the answer.
func (r Run) End(answer *Response, failure *Failure) *Run {
	r.Completed, r.Response = time.Now(), answer
	r.Duration = r.Completed.Sub(r.Started)
	if failure != nil {
		return r.Fail(failure)
	}
	return &r
}

// Fail returns r with a stand-in response, so that a client which looks only at
// the code sees the failure too.
func (r Run) Fail(f *Failure) *Run {
	r.Error, r.Response = f.Reason, &Response{Code: f.Code, Body: []byte(f.Reason)}
	return &r
}

// Log reports a run that did not succeed, such as one that was redirected to a
// login. It names the run by origin alone, since a path, a query or a body may
// hold a secret.
func (r *Run) Log(origin string) {
	if r.Error != "" {
		slog.Error("httpsched: run failed", "replay", origin, "error", r.Error)
	} else if code := r.Response.Code; code >= http.StatusMultipleChoices {
		slog.Warn("httpsched: run was not answered with success", "replay", origin, "status", code)
	}
}
