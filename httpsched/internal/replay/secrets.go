package replay

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// minSecret is the length below which masking a value would mostly hit
// innocent text.
const minSecret = 8

// secrets are the values that Prepare added to a request, longest first.
// A handler may echo them, in an error page for one, and they must not be kept.
type secrets []string

// addedSecrets returns what r has in its headers and query, and q has not.
func addedSecrets(r *http.Request, q Request) secrets {
	var s secrets
	add := func(value string) {
		if len(value) >= minSecret {
			s = append(s, value)
		}
	}
	addParts := func(value string) { // of `Bearer token`, `a=token; b="token"` and the like
		add(value)
		for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(` ;,&"`, r) }) {
			_, after, _ := strings.Cut(part, "=")
			add(part)
			add(after)
		}
	}
	for name, values := range r.Header {
		if name != markHeader && name != "Content-Length" && !slices.Contains(RequestHeaders, name) {
			for _, value := range values {
				addParts(value)
			}
		}
	}
	if user, password, ok := r.BasicAuth(); ok {
		add(user) // where many services take an API key
		add(password)
	}
	if _, query, _ := strings.Cut(q.URI, "?"); r.URL != nil && r.URL.RawQuery != query {
		before, _ := url.ParseQuery(query)
		for name, values := range r.URL.Query() {
			for _, value := range values {
				if !slices.Contains(before[name], value) {
					add(value)
					add(url.QueryEscape(value))
				}
			}
		}
	}
	slices.SortFunc(s, func(a, b string) int { return len(b) - len(a) })
	return s
}

func (s secrets) longest() int {
	if len(s) == 0 {
		return 0
	}
	return len(s[0])
}

// mask overwrites each secret in text. The length stays the same, so that half
// a secret at the end cannot move to before the place where text is cut.
func (s secrets) mask(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, strings.Repeat("*", len(secret)))
	}
	return text
}
