package httpsched

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A statusError is an error that is fit to show to callers, with the status
// that stands for it.
type statusError struct {
	code   int
	reason string
}

func (e *statusError) Error() string { return e.reason }

var (
	errClosed   = &statusError{http.StatusServiceUnavailable, "the service has stopped"}
	errNoPlace  = &statusError{http.StatusServiceUnavailable, "too many jobs and schedules are running; try again shortly"}
	errStore    = &statusError{http.StatusInternalServerError, "the change could not be stored, so it was not made; see the server's log"}
	errInternal = &statusError{http.StatusInternalServerError, "internal error"}
)

func refusal(code int, format string, args ...any) error {
	return &statusError{code, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refusal(http.StatusBadRequest, format, args...)
}

// public returns what callers may see of err.
func public(err error) *statusError {
	shown := errInternal
	errors.As(err, &shown)
	return shown
}

// quote returns a caller's text for a message, cut short if it is long.
func quote(text string) string { return strconv.Quote(excerpt(text, 48)) }

func excerpt(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return syntax.Shorten(text, limit) + "…"
}
