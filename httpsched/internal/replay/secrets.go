package replay

import (
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// minSecret is the length below which masking a value would mostly hit
// innocent text.
const minSecret = 8

// maxEscape is the most bytes that are read as the escape of one.
const maxEscape = len("%2525252F")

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
				}
			}
		}
	}
	slices.SortFunc(s, func(a, b string) int { return len(b) - len(a) })
	return s
}

// longest returns the most bytes that a secret takes when it is escaped.
func (s secrets) longest() int {
	if len(s) == 0 {
		return 0
	}
	return len(s[0]) * maxEscape
}

// mask overwrites each secret in text, as it is or escaped for a URL, JSON or
// HTML. The length stays the same, so that half a secret at the end cannot move
// to before the place where text is cut.
func (s secrets) mask(text string) string {
	for _, secret := range s {
		for i := 0; i < len(text); i++ {
			if rest, ok := cutSpelling(text[i:], secret); ok {
				text = text[:i] + strings.Repeat("*", len(text)-len(rest)-i) + rest
			}
		}
	}
	return text
}

// cutSpelling is strings.CutPrefix, but each byte of secret may stand as it is
// or escaped: escapers differ in which they leave alone.
func cutSpelling(text, secret string) (rest string, found bool) {
	if secret == "" || text == "" {
		return text, secret == ""
	}
	if c := text[0]; c == '%' || c == '+' || c == '\\' || c == '&' {
		for n := min(maxEscape, len(text)); n > 0; n-- {
			if isEscape(text[:n], secret[0]) {
				if rest, found := cutSpelling(text[n:], secret[1:]); found {
					return rest, true
				}
			}
		}
	}
	if text[0] != secret[0] {
		return "", false
	}
	return cutSpelling(text[1:], secret[1:])
}

// isEscape reports whether the whole of text is an escape of c.
func isEscape(text string, c byte) bool {
	switch text[0] {
	case '%':
		for len(text) > 3 && text[1:3] == "25" { // a URL within a URL is escaped again
			text = text[2:]
		}
		const digits = "0123456789ABCDEF"
		return strings.EqualFold(text[1:], string([]byte{digits[c>>4], digits[c&15]}))
	case '\\':
		r, _, rest, err := strconv.UnquoteChar(text, '"')
		return err == nil && rest == "" && r == rune(c) || text == `\/` && c == '/'
	case '&':
		return strings.HasSuffix(text, ";") && html.UnescapeString(text) == string(rune(c))
	}
	return text == "+" && c == ' '
}
