package httpsched

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"unicode/utf8"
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
	errPoolFull = &statusError{http.StatusServiceUnavailable, "too many jobs are running; try again shortly"}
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
	return cut(text, limit) + "…"
}

// cut returns at most limit bytes of text, without splitting a character.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit
	for end > 0 && end > limit-utf8.UTFMax+1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
