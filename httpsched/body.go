package httpsched

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
)

// A requestBody keeps what is read of a request's body. Authorize may read it,
// for a form value or a signature, and must not empty the request to replay.
type requestBody struct {
	r      *http.Request
	limit  int64
	source io.Reader // copies to kept
	kept   bytes.Buffer
}

func newRequestBody(w http.ResponseWriter, r *http.Request, limit int64) *requestBody {
	b := &requestBody{r: r, limit: limit}
	b.source = io.TeeReader(http.MaxBytesReader(w, cmp.Or(r.Body, io.ReadCloser(http.NoBody)), limit), &b.kept)
	return b
}

// lend returns a copy of the request whose body can be read without loss.
func (b *requestBody) lend() *http.Request {
	r := *b.r
	r.Body = io.NopCloser(b.source)
	return &r
}

// all returns the whole body.
func (b *requestBody) all() ([]byte, error) {
	if b.r.Header.Get("Content-Range") != "" { // it would be taken for the whole
		return nil, badRequest("the body is only a part, by its Content-Range; send all of it")
	}
	tooLarge := &http.MaxBytesError{Limit: b.limit}
	err := error(tooLarge)
	if b.r.ContentLength <= b.limit {
		_, err = io.Copy(io.Discard, b.source)
	}
	switch {
	case errors.As(err, &tooLarge):
		return nil, refusal(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes", tooLarge.Limit)
	case err != nil:
		return nil, badRequest("the body could not be read to its end")
	case int64(b.kept.Len()) < b.r.ContentLength, b.kept.Len() == 0 && len(b.r.PostForm) > 0: // a chunked form has no length
		return nil, refusal(http.StatusInternalServerError, "a handler in front of the service has already read the body, or a part of it")
	}
	return bytes.Clone(b.kept.Bytes()), nil // without the buffer's spare room
}
