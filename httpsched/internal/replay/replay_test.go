package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

func play(t *testing.T, method string, app http.HandlerFunc, prepare func(*http.Request) error) *Run {
	p := Player{App: app, Prepare: prepare, Timeout: time.Minute, Life: t.Context()}
	return p.Send(Call{Origin: "job/1", Request: Request{Method: method, URI: "/x"}, Enter: func() bool { return true }})
}

// The reference is net/http itself: each handler also answers a real client.
func TestARecordIsWhatAClientOfAServerGets(t *testing.T) {
	answer := func(code int, length string, parts ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if length != "" {
				w.Header().Set("Content-Length", length)
			}
			w.WriteHeader(code)
			for _, part := range parts {
				fmt.Fprint(w, part)
			}
		}
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "half")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}))
	defer upstream.Close()
	target, _ := url.Parse(upstream.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.ErrorLog = upstream.Client().Transport, log.New(io.Discard, "", 0)

	for name, app := range map[string]http.HandlerFunc{
		"nothing":            func(http.ResponseWriter, *http.Request) {},
		"not found":          http.NotFound,
		"early hints":        answer(103, "", "a"),
		"no content":         answer(204, "1", "a"),
		"not modified":       answer(304, "", "a"),
		"its length":         answer(200, "3", "a", "bc"),
		"short of it":        answer(200, "3", "a", "b"),
		"past it":            answer(200, "3", "abc", "d"),
		"past it at once":    answer(200, "3", "abcd", "abc"),
		"late status":        func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a"); w.WriteHeader(http.StatusGone) },
		"proxy that is left": proxy.ServeHTTP,
		"controls": func(w http.ResponseWriter, r *http.Request) {
			c := http.NewResponseController(w)
			_, notifies := w.(interface{ CloseNotify() <-chan bool })
			_, addressed := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
			fmt.Fprint(w, notifies, addressed, errors.Join(c.SetReadDeadline(time.Time{}), c.SetWriteDeadline(time.Time{}), c.EnableFullDuplex(), c.Flush()))
		},
	} {
		server := httptest.NewUnstartedServer(app)
		server.Config.ErrorLog = proxy.ErrorLog
		server.Start()
		for _, method := range []string{http.MethodGet, http.MethodHead} {
			want := "502 " + brokenOff.Reason
			r, _ := http.NewRequestWithContext(t.Context(), method, server.URL, nil)
			if a, err := server.Client().Do(r); err == nil {
				if body, err := io.ReadAll(a.Body); err == nil {
					want = fmt.Sprint(a.StatusCode, " ", string(body))
				}
				a.Body.Close()
			}
			a := play(t, method, app, nil).Response
			if got := fmt.Sprint(a.Code, " ", string(a.Body)); got != want {
				t.Errorf("%s, %s: recorded %q, want %q", name, method, got, want)
			}
		}
		server.Close()
	}
}

func TestALongBodyIsCutBetweenCharacters(t *testing.T) {
	full := strings.Repeat("x", MaxEntity)
	for body, want := range map[string]string{full: full, full + "y": full, full + full + full: full, full[3:] + "𝄞": full[3:]} {
		a := play(t, http.MethodGet, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }, nil).Response
		if string(a.Body) != want || a.Truncated != (body != want) {
			t.Errorf("of %d bytes, %d are kept and truncated is %t", len(body), len(a.Body), a.Truncated)
		}
	}
}

func TestASecretIsMaskedHoweverItIsEscaped(t *testing.T) {
	quoted := func(s string) string { text, _ := json.Marshal(s); return string(text[1 : len(text)-1]) }
	for name, escape := range map[string]func(string) string{
		"query":      url.QueryEscape,
		"path":       url.PathEscape,
		"whole path": func(s string) string { return (&url.URL{Path: s}).EscapedPath() },
		"lower case": func(s string) string {
			return strings.NewReplacer("%2F", "%2f", "%3D", "%3d").Replace(url.QueryEscape(s))
		},
		"thrice":      func(s string) string { return url.PathEscape(url.PathEscape(url.PathEscape(s))) },
		"JSON":        quoted,
		"JSON of PHP": func(s string) string { return strings.ReplaceAll(quoted(s), "/", `\/`) },
		"Go":          func(s string) string { return strings.Trim(strconv.Quote(s), `"`) },
		"HTML":        html.EscapeString,
	} {
		for _, secret := range []string{"a+b/c+d/e==", `p@$$ <"w'&\x>é`, "50%25/a%2Fb%", "////////"} {
			echo := escape(secret)
			padding := strings.Repeat(".", MaxEntity-len(echo)-3) // so that the second copy straddles the cut
			a := play(t, http.MethodGet, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", "/login?token="+echo+"&a=%2F")
				fmt.Fprint(w, echo, padding, echo)
			}, func(r *http.Request) error {
				r.Header.Set("X-Key", secret)
				return nil
			}).Response
			stars := strings.Repeat("*", len(echo))
			if got := a.Header["Location"]; got != "/login?token="+stars+"&a=%2F" || string(a.Body) != stars+padding+"***" {
				t.Errorf("%s, %s: Location is %s, and the body %s", name, secret, got, strings.Trim(strings.ReplaceAll(string(a.Body), padding, "…"), "."))
			}
		}
	}
}
