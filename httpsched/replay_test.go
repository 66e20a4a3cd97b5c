package httpsched

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

func TestAFailedRunIsRecordedAndTheScheduleGoesOn(t *testing.T) {
	for name, c := range map[string]struct {
		app      http.HandlerFunc
		code     int
		reason   string
		duration float64
	}{
		"panic":           {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "half"); panic("boom") }, 500, "panicked", 0},
		"abort":           {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 502, "broke off", 0},
		"Goexit":          {func(http.ResponseWriter, *http.Request) { runtime.Goexit() }, 500, "panicked", 0},
		"bad status":      {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(0) }, 500, "panicked", 0},
		"heeds timeout":   {sleeper(time.Hour), 504, "timeout of 5s", 5},
		"ignores timeout": {func(w http.ResponseWriter, _ *http.Request) { time.Sleep(time.Hour); fmt.Fprint(w, "late") }, 504, "timeout of 5s", 5},
		"streams for ever": {func(w http.ResponseWriter, _ *http.Request) {
			for _, err := w.Write(nil); err == nil; _, err = fmt.Fprint(w, "more") {
				w.(http.Flusher).Flush()
				time.Sleep(300 * time.Millisecond)
			}
		}, 504, "timeout of 5s", 5},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newRig(t, Config{App: c.app, Timeout: 5 * time.Second})
				g.must(201, "POST", postA+"/10/x", "")
				pass(26 * time.Second)
				g.expect("00:00:00 POST /x", "00:00:10 POST /x", "00:00:20 POST /x")
				got := g.a()
				equal(t, "status", got.Status, "idle")
				g.must(200, "DELETE", putA, "")

				g.must(202, "POST", "/jobs/run/x", "")
				pass(2 * time.Hour)
				j := g.jobList()[0]
				equal(t, "job's status", j.Status, "failed")
				for _, v := range []listedRun{got.listedRun, j.listedRun} {
					equal(t, "code", v.Response.Code, c.code)
					equal(t, "duration", *v.Duration, c.duration)
					contains(t, *v.Error, c.reason)
				}
			})
		})
	}
}

func TestNewRefusesABadConfig(t *testing.T) {
	app := http.NotFoundHandler()
	for want, config := range map[string]Config{
		"Authorize is nil": {App: app},
		"App is nil":       {Authorize: allow},
		"negative":         {App: app, Authorize: allow, MaxJobs: -1},
	} {
		_, err := New(config)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestStopping(t *testing.T) {
	within := func(d time.Duration) func(*Service) error {
		return func(s *Service) error {
			ctx, cancel := context.WithTimeout(context.Background(), d)
			defer cancel()
			return s.Shutdown(ctx)
		}
	}
	deaf := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Minute) })
	for name, c := range map[string]struct {
		app  http.Handler
		stop func(*Service) error
		took time.Duration
		err  error
		code int
	}{
		"Close":                {sleeper(time.Minute), (*Service).Close, 0, nil, 503},
		"Close, deaf handler":  {deaf, (*Service).Close, replay.Grace, nil, 503},
		"Shutdown":             {sleeper(time.Minute), within(time.Hour), time.Minute, nil, 200},
		"Shutdown out of time": {sleeper(time.Minute), within(time.Second), time.Second, context.DeadlineExceeded, 503},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newRig(t, Config{App: c.app, Dir: t.TempDir()})
				g.must(201, "POST", postA+"/86400/x", "")
				g.must(202, "POST", "/jobs/run/x", "")
				g.expect("00:00:00 POST /x", "00:00:00 POST /x")
				began := time.Now()
				if err := c.stop(g.Service); !errors.Is(err, c.err) {
					t.Errorf("error %v, want %v", err, c.err)
				}
				equal(t, "time to stop", time.Since(began), c.took)
				equal(t, "job's code", g.jobs.list()[0].run.Response.Code, c.code)
				for _, r := range append([][2]string{{"GET", "/schedules/list"}}, writeRoutes...) {
					g.must(503, r[0], r[1], putPath("/x"))
				}
				g.restart(time.Hour)
				equal(t, "schedule's code", g.a().Response.Code, c.code)
				g.expect()
			})
		})
	}
}

func TestARunThatWasGivenUpDuringPrepareDoesNotReachApp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Timeout: 5 * time.Second, Prepare: func(*http.Request) error {
			time.Sleep(time.Minute)
			return nil
		}})
		g.must(201, "POST", postA+"/3600/timed-out", "")
		pass(2 * time.Minute)
		equal(t, "code", g.a().Response.Code, 504)
		g.must(202, "POST", "/jobs/run/closed", "")
		synctest.Wait()
		check(t, g.Close())
		pass(2 * time.Minute)
		g.expect()
	})
}

func TestHandlersThatNeverReturnDoNotPileUp(t *testing.T) {
	for _, prefix := range []string{"", "/jobs/run"} {
		synctest.Test(t, func(t *testing.T) {
			release := make(chan struct{})
			defer close(release)
			g := newRig(t, Config{MaxJobs: 1, Timeout: time.Second, App: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release })})
			g.must(201, "POST", postA+"/2"+prefix+"/x", "")
			pass(time.Minute)
			g.must(200, "POST", postA+"/2"+prefix+"/x", "")
			equal(t, "handlers", []int{len(g.take()), g.a().Stuck}, []int{maxStuck, maxStuck})
			contains(t, *g.a().Error, "have not returned")
			release <- struct{}{}
			pass(2 * time.Second)
			g.expect("00:01:02 POST /x")
			pass(time.Second)
			g.must(200, "POST", postA+"/60/mended", "")
			g.expect("00:01:03 POST /mended")
		})
	}
}

func TestAHandlerMayStopItsOwnService(t *testing.T) {
	for _, target := range []string{postA + "/60/x", postA + "/60/jobs/run/x", "/jobs/run/x"} {
		synctest.Test(t, func(t *testing.T) {
			var g *rig
			other := newRig(t, Config{App: sleeper(time.Minute)})
			other.must(202, "POST", "/jobs/run/x", "")
			g = newRig(t, Config{Dir: t.TempDir(), App: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				time.Sleep(time.Second)
				err := g.Shutdown(r.Context())
				equal(t, "error, time, code", fmt.Sprint(err, time.Now().Second(), send(g, "GET", putA, "").Code), "<nil> 1 503")
				err = other.Shutdown(r.Context())
				equal(t, "another Service is waited for", fmt.Sprint(err, time.Now().Minute(), r.Context().Err()), "<nil> 1 <nil>")
			})})
			send(g, "POST", target, "")
			pass(time.Hour)
			g.expect("00:00:00 POST /x")
			s, err := openDir(g.config.Dir) // with no call of Close
			check(t, err)
			check(t, s.Close())
		})
	}
}
