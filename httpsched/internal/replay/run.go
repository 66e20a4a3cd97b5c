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
	Unknown   bool          `json:"unknown,omitempty"` // as in Failure
}

// A Failure is why a run got no response, with the status that a gateway would
// give. Callers see it, so the application's own details go only to the log.
type Failure struct {
	Code   int
	Reason string

	// Unknown is set if the handler may have done its work all the same.
	Unknown bool
}

var (
	panicked   = &Failure{Code: http.StatusInternalServerError, Reason: "the handler panicked; see the server's log"}
	unprepared = &Failure{Code: http.StatusInternalServerError, Reason: "the server could not prepare the request; see its log"}
	brokenOff  = &Failure{Code: http.StatusBadGateway, Reason: "the response broke off before its end"}
	cancelled  = &Failure{
		Code: http.StatusServiceUnavailable, Unknown: true,
		Reason: "the outcome is not known: the run was cancelled because the service stopped",
	}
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
	r.Error, r.Unknown, r.Response = f.Reason, f.Unknown, &Response{Code: f.Code, Body: []byte(f.Reason)}
	return &r
}

// WentWrong reports whether r has ended with anything but a status of success.
// It is false for a nil Run.
func (r *Run) WentWrong() bool {
	return r != nil && r.Response != nil && (r.Error != "" || r.Response.Code >= http.StatusMultipleChoices)
}

// Log reports a run that did not succeed, such as one that was redirected to a
// login. It names the run by origin alone, since a path, a query or a body may
// hold a secret.
func (r *Run) Log(origin string) {
	if r.Unknown {
		slog.Warn("httpsched: run was cut short", "replay", origin, "error", r.Error)
	} else if r.Error != "" {
		slog.Error("httpsched: run failed", "replay", origin, "error", r.Error)
	} else if r.WentWrong() {
		slog.Warn("httpsched: run was not answered with success", "replay", origin, "status", r.Response.Code)
	}
}
