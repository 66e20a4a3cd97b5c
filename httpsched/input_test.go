package httpsched

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func TestRefusalsNameTheCauseAndChangeNothing(t *testing.T) {
	long := strings.Repeat("x", 9000)
	g := newRig(t, Config{Dir: t.TempDir()})
	g.must(201, "PUT", putA, `{"cron": "0 0 31 2 *", "path": "/kept"}`)
	listed, stored := g.list(), files(t, g.config.Dir)

	for _, c := range []struct {
		code                       int
		method, target, body, want string
	}{
		{400, "POST", "/schedules/schedule/nightly/60/x", "", `id "nightly" is not a UUID`},
		{400, "POST", "/schedules/schedule/..%2F..%2Fx/60/x", "", "not a UUID"},
		{400, "POST", postA + "0/60/x", "", "not a UUID"},
		{400, "POST", "/schedules/schedule/" + long + "/60/x", "", "not a UUID"},
		{400, "POST", "/schedules/schedule", "", "not a UUID"},
		{400, "DELETE", "/schedules/7791623-90dfe-4217-9e2a-ceaa9e5bed42", "", "not a UUID"},
		{400, "POST", postA, "", "not a number of seconds"},
		{400, "POST", postA + "/x", "", `interval "x" is not a number`},
		{400, "POST", postA + "/5m/x", "", `interval "5m" is not a number`},
		{400, "POST", postA + "/NaN/x", "", "not a number"},
		{400, "POST", postA + "/0/x", "", "at least 1 second"},
		{400, "POST", postA + "/-5/x", "", "at least 1 second"},
		{400, "POST", postA + "/1.5/x", "", "whole number"},
		{400, "POST", postA + "/9223372037/x", "", "over the limit"},
		{400, "POST", postA + "/18446744073709551676/x", "", "over the limit"},
		{400, "POST", postA + "/1e999/x", "", "over the limit"},
		{400, "POST", postA + "/1000/0/x", "", "at least 1 second"},
		{400, "POST", postA + "/1000/-5/x", "", "at least 1 second"},
		{400, "POST", postA + "/1000/60s/x", "", `interval "60s"`},
		{400, "POST", postA + "/2400/60/x", "", `start "2400"`},
		{400, "POST", postA + "/1060/60/x", "", `start "1060"`},
		{400, "POST", postA + "/900/60/x", "", `start "900"`},
		{400, "POST", postA + "//60/x", "", "not a number of seconds"},
		{400, "POST", postA + "/60/2024/report", "", "begins with a number, use PUT"},
		{400, "POST", postA + "/0900/x", "", "no interval"},
		{400, "POST", postA + "/60", "", "path to replay is missing"},
		{400, "POST", postA + "/1000/60", "", "path to replay is missing"},
		{400, "POST", "/jobs/run", "", "path to replay is missing"},
		{413, "POST", postA + "/60/x", strings.Repeat("x", 65537), "limit of 65536 bytes"},
		{413, "POST", "/jobs/run/x", strings.Repeat("x", 65537), "limit of 65536 bytes"},
		{413, "PUT", putA, strings.Repeat(" ", 65537), "limit of 65536 bytes"},
		{414, "POST", postA + "/60/x?" + long, "", "limit of 8192 bytes"},
		{414, "POST", "/jobs/run/" + long + long, "", "limit of 8192 bytes"},
		{405, "GET", postA + "/60/x", "", "takes POST"},
		{405, "GET", "/schedules/delete/" + idA, "", "takes POST"},
		{405, "GET", "/jobs/run/x", "", "takes POST"},
		{405, "POST", putA, "{}", "takes DELETE, GET, HEAD, PUT"},
		{404, "GET", "/schedules/a/b", "", "no route"},
		{404, "GET", "/jobs/" + idB, "", "no job"},
		{404, "GET", "/jobs/nightly", "", "no job"},

		{400, "PUT", putA, "", "body is empty"},
		{400, "PUT", putA, "cron=@daily&path=/x", "not valid JSON"},
		{400, "PUT", putA, "{\n\"seconds\": 60,\n}", "on line 3"},
		{400, "PUT", putA, `{“seconds”: 60}`, `character "“"`},
		{400, "PUT", putA, `{"seconds": 60, "path": "/x"} {}`, "not valid JSON"},
		{400, "PUT", putA, `{"seconds": 60`, "unexpected end"},
		{400, "PUT", putA, "\xff\xfe{\x00}\x00", "not UTF-8"},
		{400, "PUT", putA, "{\"seconds\": 60, \"path\": \"/caf\xe9\"}", "not UTF-8"},
		{400, "PUT", putA, `[]`, "must be a JSON object"},
		{400, "PUT", putA, `{"interval": 60, "path": "/x"}`, `unknown field "interval"; the fields are cron, trigger, dialect, seconds`},
		{400, "PUT", putA, `{"seconds": 60, "Seconds": 1, "path": "/x"}`, `"seconds" twice`},
		{400, "PUT", putA, `{"seconds": true, "path": "/x"}`, "seconds must be"},
		{400, "PUT", putA, `{"seconds": 0, "path": "/x"}`, "at least 1 second"},
		{400, "PUT", putA, `{"path": "/x"}`, "either cron"},
		{400, "PUT", putA, `{"cron": "@daily", "seconds": 60, "path": "/x"}`, "only one of"},
		{400, "PUT", putA, `{"cron": "@daily", "start": "1000", "path": "/x"}`, "start goes with seconds"},
		{400, "PUT", putA, `{"seconds": 60, "dialect": "unix", "path": "/x"}`, "dialect goes with cron"},
		{400, "PUT", putA, `{"cron": "@daily", "dialect": "aws", "path": "/x"}`, `dialect "aws"`},
		{400, "PUT", putA, `{"cron": "0 25 * * *", "path": "/x"}`, "hour"},
		{400, "PUT", putA, `{"cron": "*/90 * * * *", "path": "/x"}`, `first; for an interval, give "seconds"`},
		{400, "PUT", putA, `{"cron": "0 0 9 ? * 1-5", "path": "/x"}`, `"0 0 9 ? * SUN-THU" for Quartz's reading or "0 0 9 ? * MON-FRI"`},
		{400, "PUT", putA, `{"cron": "0 0 9 ? * 1-5", "path": "/x"}`, `add "dialect": "quartz" or "dialect": "spring"`},
		{400, "PUT", putA, `{"cron": "0 9 * * ? *", "path": "/x"}`, `add "dialect": "eventbridge"`},
		{400, "PUT", putA, `{"cron": "cron(0 9 * * ? *)", "dialect": "unix", "path": "/x"}`, "another dialect is named"},
		{400, "PUT", putA, `{"cron": "-", "path": "/x"}`, "delete it"},
		{400, "PUT", putA, `{"cron": "@every 5m", "path": "/x"}`, `give "seconds"`},
		{400, "PUT", putA, `{"cron": "` + long + `", "path": "/x"}`, "cron: "},
		{400, "PUT", putA, `{"cron": "@daily", "zone": "Mars/Olympus", "path": "/x"}`, `zone "Mars/Olympus"`},
		{400, "PUT", putA, `{"cron": "@daily", "zone": "UTC 0", "path": "/x"}`, `zone "UTC 0"`},
		{400, "PUT", putA, `{"cron": "@daily", "zone": "Local", "path": "/x"}`, `zone "Local"`},
		{400, "PUT", putA, `{"cron": "TZ=Local @daily", "path": "/x"}`, `"Local"`},
		{400, "PUT", putA, `{"cron": "TZ=Asia/Tokyo @daily", "zone": "UTC", "path": "/x"}`, "give one of them"},
		{400, "PUT", putA, `{"trigger": "@every 1m", "cron": "@daily", "path": "/x"}`, "only one of"},
		{400, "PUT", putA, `{"trigger": "@every 1m", "start": "1000", "path": "/x"}`, "start goes with seconds"},
		{400, "PUT", putA, `{"trigger": "TZ=Asia/Tokyo @daily", "zone": "UTC", "path": "/x"}`, "give one of them"},
		{400, "PUT", putA, putTrigger("TZ=Local @daily"), "Local"},
		{400, "PUT", putA, putTrigger("@every 999ms"), "at least 1 second"},
		{400, "PUT", putA, putTrigger("@delay 1ns"), "at least 1 second"},
		{400, "PUT", putA, putTrigger("@daily; (@every 1ms from 2000-01-01T00:00Z)"), "at least 1 second"},
		{400, "PUT", putA, putTrigger("RRULE:FREQ=DAILY"), "DTSTART"},
		{400, "PUT", putA, putTrigger("0 0 9 ? * 1-5 except 12-25"), `add "dialect"`},
		{400, "PUT", putA, putTrigger("@daily except " + daysOff(1000) + ",2000-13-01"), "2000-13-01"},
		{400, "PUT", putA, `{"cron": "0 9 * * * except 12-25", "path": "/x"}`, `give it as "trigger"`},
		{400, "PUT", putA, `{"cron": "DTSTART:20000101T090000Z RRULE:FREQ=DAILY", "path": "/x"}`, `give it as "trigger"`},
		{400, "PUT", putA, `{"seconds": 60}`, "path is missing"},
		{400, "PUT", putA, `{"seconds": 60, "path": "x"}`, "must start with /"},
		{400, "PUT", putA, `{"seconds": 60, "path": "http://app.example/x"}`, "name no host"},
		{400, "PUT", putA, `{"seconds": 60, "path": "/100%"}`, "%25"},
		{400, "PUT", putA, `{"seconds": 60, "path": "/x#top"}`, "%23"},
		{400, "PUT", putA, `{"seconds": 60, "path": "/x", "method": "GET /y"}`, "not an HTTP method"},
		{400, "PUT", putA, `{"seconds": 60, "path": "/jobs/run/x", "method": "GET"}`, "takes POST"},
		{400, "PUT", putA, `{"seconds": 60, "path": "/x", "headers": {"X-Key": "k"}}`, `header "X-Key" cannot be scheduled`},
		{400, "PUT", putA, `{"seconds": 60, "path": "/x", "headers": {"Accept": "a\r\nCookie: b"}}`, "control character"},
		{431, "PUT", putA, `{"seconds": 60, "path": "/x", "headers": {"Accept": "` + long + `"}}`, "limit of 1024 bytes"},
	} {
		w := send(g, c.method, c.target, c.body)
		if got := w.Body.String(); w.Code != c.code || !strings.Contains(got, c.want) || len(got) > 400 || strings.Contains(got, "in Go") {
			t.Errorf("%s %s %s:\n got %d %s\nwant %d and %q, in short", c.method, quote(c.target), quote(c.body), w.Code, excerpt(got, 500), c.code, c.want)
		}
	}
	equal(t, "schedules", g.list(), listed)
	equal(t, "files", files(t, g.config.Dir), stored)
	equal(t, "jobs", len(g.jobList()), 0)
}

func TestInputAsPeopleSendIt(t *testing.T) {
	type spelling struct{ method, target, body string }
	put := func(body string) spelling { return spelling{"PUT", putA, body} }
	post := func(target string) spelling { return spelling{"POST", target, ""} }
	const clean = `{"seconds":60,"start":"0930","method":"POST","path":"/caf%C3%A9%20x"}`

	for _, alike := range [][]spelling{{
		put(clean),
		put("\uFEFF" + clean + "\r\n"),
		put(`{"Seconds": "60", "START": "9:30", "Method": "post", "Path": " /café x ", "Cron": "", "Body": null}`),
		put(`{"seconds": 60.0, "start": "09:30", "zone": "utc", "path": "/caf\u00e9 x", "headers": {}}`),
		{"PUT", "/schedules/" + strings.ToUpper(idA) + "/", clean},
		{"PUT", "/schedules/%7B" + idA + "%7D", clean},
		{"PUT", "/schedules/" + strings.ReplaceAll(idA, "-", ""), clean},
		post(postA + "/0930/60/caf%C3%A9%20x"),
		post(postA + "/09%3A30/60/café%20x?"),
		post("/schedules/schedule/" + strings.ToUpper(idA) + "/9:30/060/caf%C3%A9%20x"),
	}, {
		put(`{"cron":"0 9 * * *","zone":"Europe/Paris","path":"/x","headers":{"Content-Type":"application/json"},"body":"{\"n\":1.50}"}`),
		put(`{"cron":" 0 9 * * * ","zone":"europe/paris ","path":"/x","body":{ "n": 1.50 }}`),
		put(`{"cron":"0 9 * * *","dialect":"Unix","zone":"Europe/Paris","path":"/x","headers":{"content-type":"application/json"},"body":{"n":1.50}}`),
	}, {
		put(`{"seconds": 3600, "path": "/2fa/7/"}`),
		post(postA + "/3600/2fa/7/"),
	}, {
		put(`{"seconds": 1200, "path": "/"}`),
		post(postA + "/1200/"),
	}} {
		var want string
		for i, s := range alike {
			synctest.Test(t, func(t *testing.T) {
				g := newRig(t, Config{})
				var header []string
				if s.method == "PUT" {
					header = []string{"Content-Type", "application/x-www-form-urlencoded"} // curl's default
				}
				g.must(201, s.method, s.target, s.body, header...)
				synctest.Wait()
				got := g.must(200, "GET", "/schedules/list/", "").Body.String()
				if i == 0 {
					want = got
				}
				equal(t, s.target+" "+s.body, got, want)
			})
		}
	}
}

func TestDialectAndHash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{})
		next := func(target, fields string) time.Time {
			w := send(g, "PUT", target, `{"path": "/x", `+fields+`}`)
			return *decode[listedSchedule](t, w).Next
		}
		equal(t, "Quartz", next(putA, `"cron": "0 0 9 ? * 1", "dialect": "quartz"`).Weekday(), time.Sunday)
		equal(t, "Spring", next(putA, `"cron": "0 0 9 ? * 1", "dialect": "spring"`).Weekday(), time.Monday)
		const hashed = `"cron": "H H H * * *"`
		equal(t, "H differs by id", next(putA, hashed).Equal(next(putB, hashed)), false)
	})
}

func TestBodyOfUnknownLength(t *testing.T) {
	g := newRig(t, Config{MaxBody: 10})
	for want, body := range map[int]io.Reader{
		202: iotest.OneByteReader(strings.NewReader("0123456789")),
		413: iotest.OneByteReader(strings.NewReader("0123456789x")),
		400: iotest.ErrReader(io.ErrUnexpectedEOF),
	} {
		w := httptest.NewRecorder()
		g.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/jobs/run/x", body))
		equal(t, "status", w.Code, want)
	}
}

func TestABodyThatOthersReadIsNotLostQuietly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Authorize: func(r *http.Request) bool { return r.FormValue("user") == "ann" }})
		form := []string{"Content-Type", "application/x-www-form-urlencoded"}
		g.must(202, "POST", "/jobs/run/x", "user=ann&n=1", form...)
		equal(t, "body after Authorize", g.take()[0].body, "user=ann&n=1")

		greedy := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			check(t, r.ParseForm())
			g.ServeHTTP(w, r)
		})
		contains(t, send(greedy, "POST", "/jobs/run/x", "user=ann", form...).Body.String(), "already read the body")

		chunked := httptest.NewRequest(http.MethodPost, "/jobs/run/x", io.MultiReader(strings.NewReader("user=ann")))
		chunked.Header.Set(form[0], form[1])
		w := httptest.NewRecorder()
		greedy(w, chunked)
		contains(t, w.Body.String(), "already read the body")

		peeking := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, err := io.CopyN(io.Discard, r.Body, 4)
			check(t, err)
			g.ServeHTTP(w, r)
		})
		for _, r := range [][2]string{{"POST", "/jobs/run/x"}, {"POST", postA + "/60/x"}, {"PUT", putA}} {
			contains(t, send(peeking, r[0], r[1]+"?user=ann", "0123456789").Body.String(), "already read the body")
		}
		g.expect()

		// These routes have no use for a body, such as a form with a CSRF token.
		g.must(201, "POST", postA+"/1000/60/x?user=ann", "")
		for _, path := range []string{"/schedules/list", "/jobs/list", "/schedules/delete/" + idA} {
			equal(t, path, send(greedy, "POST", path, "user=ann", form...).Code, 200)
		}
	})
}

func TestMountedUnderAPrefix(t *testing.T) {
	h := http.StripPrefix("/admin", newRig(t, Config{}))
	for _, target := range []string{"/admin/jobs/run/a%2Fb?x=1", "/admin" + postA + "/60/x"} {
		location := send(h, "POST", target, "").Header().Get("Location")
		equal(t, location, send(h, "GET", location, "").Code, 200)
	}
}

func FuzzRequest(f *testing.F) {
	f.Add("1000/60/jobs/run/a%2Fb?x", `{"cron": "H 9 * * *", "zone": "Asia/Tokyo", "path": "/x", "body": [1]}`)
	f.Add("1e3/%2e/\\", `{"seconds": "5", "start": "9:30", "path": "//é?\u0000", "headers": {"accept": 1}}`)
	f.Add("60/", `{"trigger": "@every 1.5s until 1999-01-01", "zone": "Asia/Tokyo", "path": "/x"}`)
	f.Add("60/", `{"trigger": "@once 9999-12-31T23:59:59-12:00", "path": "/x"}`)
	f.Add("60/", `{"trigger": "DTSTART:20000101T090000 RRULE:FREQ=DAILY except SAT move later; @daily", "path": "/x"}`)
	f.Fuzz(func(t *testing.T, tail, body string) {
		g := newRig(t, Config{})
		for method, target := range map[string]string{"POST": postB + "/" + tail, "PUT": putA} {
			r, err := http.NewRequest(method, target, strings.NewReader(body))
			if err != nil {
				continue
			}
			w := httptest.NewRecorder()
			g.ServeHTTP(w, r)
			if w.Code >= 500 || w.Code < 300 && !json.Valid(w.Body.Bytes()) {
				t.Fatalf("%s: %d %s", method, w.Code, w.Body)
			}
		}
		check(t, g.Close())
		// Whatever was accepted must open again.
		for _, c := range g.schedules.list() {
			data, err := json.Marshal(c.schedule)
			check(t, err)
			var back schedule
			check(t, json.Unmarshal(data, &back))
			check(t, back.load(c.ID))
			equal(t, "request", back.Request.Equal(c.Request), true)
			equal(t, "trigger", back.Trigger.Equal(c.Trigger), true)
		}
	})
}
