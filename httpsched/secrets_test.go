package httpsched

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// everything returns all that g lists and stores, with the stored bodies decoded.
func (g *rig) everything() string {
	synctest.Wait()
	var all strings.Builder
	for _, path := range []string{"/schedules/list", "/jobs/list"} {
		all.WriteString(g.must(200, "GET", path, "").Body.String())
		all.WriteString(g.must(200, "GET", path, "", "Accept", "text/html").Body.String())
	}
	fmt.Fprint(&all, files(g.t, g.config.Dir))
	for _, c := range stored(g.t, g.config.Dir) {
		fmt.Fprintf(&all, "%s%s", c.Request.Body, c.Run.Response.Body)
	}
	return all.String()
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if at := strings.Index(text, part); at >= 0 {
		t.Errorf("found %q in: …%s", part, excerpt(text[max(at-60, 0):], 200))
	}
}

func TestCredentialsAreNeverStoredListedOrLogged(t *testing.T) {
	echo := func(r *http.Request) string {
		user, password, _ := r.BasicAuth()
		signed, _ := json.Marshal(r.Header.Get("X-Signed"))
		cookie, _ := r.Cookie("session")
		return fmt.Sprint("echo ", r.Header, r.URL, r.FormValue("key"), string(signed), user, password, cookie.Value, strings.TrimPrefix(r.Header.Get("X-Auth"), "Token "))
	}
	for name, c := range map[string]struct {
		app     http.HandlerFunc
		refuse  bool
		visible string
	}{
		"echo": {visible: "echo map[", app: func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Set-Cookie", "a=SECRET")
			w.Header().Set("X-Token", "SECRET")
			w.Header().Set("Location", r.URL.String())
			fmt.Fprint(w, echo(r))
		}},
		"echo across the cut": {visible: "..******", app: func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, strings.Repeat(".", replay.MaxEntity-6), strings.TrimPrefix(r.Header.Get("X-Auth"), "Token "))
		}},
		"panic":         {visible: "echo map[", app: func(_ http.ResponseWriter, r *http.Request) { panic(echo(r)) }},
		"Prepare fails": {visible: "echo map[", refuse: true, app: func(http.ResponseWriter, *http.Request) { t.Error("App was called") }},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				log := captureLog(t)
				g := newRig(t, Config{Dir: t.TempDir(), App: c.app, Prepare: func(r *http.Request) error {
					r.SetBasicAuth("SECRET-user", "SECRET-password")
					r.Header.Set("X-Signed", `Token token="SECRET-quoted"`)
					r.Header.Set("X-Auth", "Token SECRET-token")
					r.AddCookie(&http.Cookie{Name: "session", Value: "SECRET-cookie", Quoted: true})
					r.URL.RawQuery += "&key=SECRET%2Fkey"
					if c.refuse {
						return errors.New(echo(r))
					}
					return nil
				}})
				callers := []string{
					"Authorization", "Bearer SECRET1", "Proxy-Authorization", "SECRET2", "Cookie", "a=SECRET3",
					"X-Api-Key", "SECRET4", "Content-Secret", "SECRET5", "Referer", "https://app.example/?SECRET6",
				}
				g.must(201, "POST", postA+"/60/x?a=1", "", callers...)
				g.must(202, "POST", "/jobs/run/x?a=1", "", callers...)
				refused := g.must(400, "PUT", putB, `{"seconds": 1, "path": "/x", "headers": {"Authorization": "SECRET7"}}`)

				all := g.everything() + log.String() + refused.Body.String()
				contains(t, all, c.visible)
				lacks(t, all, "SECRET")
				lacks(t, all, base64.StdEncoding.EncodeToString([]byte("SECRET-user:SECRET-password")))
				for _, replay := range g.take() {
					equal(t, "added header", replay.header.Get("X-Auth"), "Token SECRET-token")
					equal(t, "caller's header", replay.header.Get("X-Api-Key"), "")
				}
			})
		})
	}
}

func TestTheLogHasNoPathQueryOrBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := captureLog(t)
		g := newRig(t, Config{App: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("boom") })})
		g.must(201, "POST", postA+"/60/hooks/PRIVATE?token=PRIVATE", "PRIVATE")
		g.must(202, "POST", "/jobs/run/hooks/PRIVATE?token=PRIVATE", "PRIVATE")
		synctest.Wait()
		contains(t, log.String(), "schedule/"+idA, "job/"+g.jobList()[0].ID, "boom", "secrets_test.go")
		lacks(t, log.String(), "PRIVATE")
	})
}

func TestARunThatIsNotAnsweredWithSuccessIsLogged(t *testing.T) {
	for code, logged := range map[int]bool{200: false, 204: false, 300: true, 302: true, 404: true, 500: true} {
		synctest.Test(t, func(t *testing.T) {
			log := captureLog(t)
			g := newRig(t, Config{App: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })})
			g.must(201, "POST", postA+"/60/x", "")
			g.must(202, "POST", "/jobs/run/x", "")
			synctest.Wait()
			for _, origin := range []string{"schedule/" + idA, "job/" + g.jobList()[0].ID} {
				equal(t, fmt.Sprint(code, " logged"), strings.Contains(log.String(), fmt.Sprint(origin, " status=", code)), logged)
			}
		})
	}
}
