package httpsched

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestIntervalRunsAtOnceAndThenOnItsGrid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(7 * time.Second)})
		pass(5 * time.Second)
		w := g.must(201, "POST", postA+"/60/some/request?x=1", "")
		equal(t, "Location", w.Header().Get("Location"), putA)
		pass(2 * time.Minute)
		g.expect("00:00:05 POST /some/request?x=1", "00:01:05 POST /some/request?x=1", "00:02:05 POST /some/request?x=1")
	})
}

func TestReplayIsTheIncomingRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir()})
		const target, body = "/a%2Fb//caf%C3%A9/%7Bx%7D/?q=a+b&q=%26&bad=%zz&raw=%FF", "\x1f\x8b\x00\xff"
		g.must(201, "POST", postA+"/60/a%2Fb//café/{x}/?q=a+b&q=%26&bad=%zz&raw=\xff", body,
			"Content-Type", "text/csv", "Content-Encoding", "gzip", "Content-Language", "en", "Content-Language", "fr",
			"Accept", "text/html", "User-Agent", "curl", "X-Forwarded-For", "192.0.2.7")
		synctest.Wait()
		g.restart(time.Minute)
		replays := g.take()
		equal(t, "replays", len(replays), 2)
		for _, got := range replays {
			equal(t, "request line", got.line, "POST "+target)
			equal(t, "body", got.body, body)
			equal(t, "header", got.header, http.Header{
				"Content-Type": {"text/csv"}, "Content-Encoding": {"gzip"}, "Content-Language": {"en, fr"},
				"Content-Length": {"4"}, "Httpsched-Replay": {"schedule/" + idA},
			})
		}
	})
}

func TestStartIsTheNextSuchTimeOfDay(t *testing.T) {
	for _, c := range []struct{ now, zone, start, want string }{
		{"2000-01-01T09:59:59Z", "UTC", "1000", "2000-01-01T10:00:00Z"},
		{"2000-01-01T10:00:30Z", "UTC", "1000", "2000-01-02T10:00:00Z"},
		{"2000-01-01T10:00:00Z", "UTC", "0000", "2000-01-02T00:00:00Z"},
		{"2000-01-01T00:00:00Z", "Asia/Kolkata", "0930", "2000-01-01T09:30:00+05:30"},
		{"2000-04-01T12:00:00Z", "America/New_York", "0230", "2000-04-02T03:00:00-04:00"}, // skipped
		{"2000-10-28T12:00:00Z", "America/New_York", "0130", "2000-10-29T01:30:00-04:00"}, // repeated
	} {
		synctest.Test(t, func(t *testing.T) {
			now, _ := time.Parse(time.RFC3339, c.now)
			time.Sleep(time.Until(now))
			g := newRig(t, Config{Location: zone(t, c.zone)})
			g.must(201, "POST", postA+"/"+c.start+"/420/x", "")
			first := *g.a().Next
			equal(t, "next", first.Format(time.RFC3339), c.want)
			pass(time.Until(first) + 420*time.Second)
			g.expect(first.UTC().Format(time.TimeOnly)+" POST /x", first.Add(420*time.Second).UTC().Format(time.TimeOnly)+" POST /x")
		})
	}
}

func TestListThroughTheLifeOfASchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(1500 * time.Millisecond)
			w.Header().Set("Content-Type", "text/plain")
			w.WriteHeader(http.StatusCreated)
			fmt.Fprint(w, "made")
		})})
		expect := func(want string) {
			t.Helper()
			for _, method := range []string{"GET", "POST"} {
				w := g.must(200, method, "/schedules/list", "")
				equal(t, "list", strings.ReplaceAll(w.Body.String(), "\n", ""), want)
				equal(t, "type", w.Header().Get("Content-Type"), "application/json")
			}
		}
		const shape = `{"schedules":[{"id":"` + idA + `","status":"%s","start":"1000","seconds":60,"cron":null,"expression":null,"zone":"UTC",` +
			`"trigger":"@every 1m0s from 2000-01-01T10:00:00Z","next":"2000-01-01T%sZ","skipped":0,"missed":0,"job":null,"request":{"raw":"POST /x?a=1 HTTP/1.1\r\nContent-Type: text/csv\r\n\r\nhi",` +
			`"method":"POST","uri":"/x?a=1","entity":"hi"},%s,"stuck":0}],"anyExists":true}`

		expect(`{"schedules":[],"anyExists":false}`)
		g.must(201, "POST", postA+"/1000/60/x?a=1", "hi", "Content-Type", "text/csv")
		expect(fmt.Sprintf(shape, "idle", "10:00:00", `"response":null,"started":null,"completed":null,"duration":null,"error":null,"outcome":null`))
		pass(10*time.Hour + time.Second)
		expect(fmt.Sprintf(shape, "running", "10:01:00", `"response":null,"started":"2000-01-01T10:00:00Z","completed":null,"duration":null,"error":null,"outcome":null`))
		pass(time.Second)
		expect(fmt.Sprintf(shape, "idle", "10:01:00",
			`"response":{"raw":"HTTP/1.1 201 Created\r\nContent-Type: text/plain\r\n\r\nmade","code":201,"status":"Created","entity":"made","truncated":false},`+
				`"started":"2000-01-01T10:00:00Z","completed":"2000-01-01T10:00:01.5Z","duration":1.5,"error":null,"outcome":"completed"`))
		g.must(200, "POST", "/schedules/delete/"+idA, "")
		expect(`{"schedules":[],"anyExists":false}`)
	})
}

func TestCronInAZone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{})
		g.must(201, "PUT", putA, `{"cron": "30 9 * * MON,TUE", "zone": "Europe/Paris", "method": "DELETE", "path": "/cache?all"}`)
		got := g.a()
		equal(t, "listed", []string{*got.Cron, *got.Zone, got.Next.Format(time.RFC3339)},
			[]string{"30 9 * * MON,TUE", "Europe/Paris", "2000-01-03T08:30:00Z"})
		equal(t, "no interval", got.Seconds == nil && got.Start == nil, true)
		pass(7 * 24 * time.Hour)
		g.expect("08:30:00 DELETE /cache?all", "08:30:00 DELETE /cache?all")

		g.must(200, "PUT", putA, `{"cron": "0 0 31 2 *", "path": "/off"}`)
		equal(t, "next of 31 February", g.a().Next, nil)
	})
}

func TestReplaceAndDelete(t *testing.T) {
	for _, del := range [][2]string{{"POST", "/schedules/delete/" + idA}, {"DELETE", putA}} {
		synctest.Test(t, func(t *testing.T) {
			g := newRig(t, Config{})
			g.must(404, del[0], del[1], "")
			g.must(201, "POST", postA+"/10/old", "")
			synctest.Wait()
			g.must(200, "PUT", putA, `{"seconds": 15, "path": "/new"}`)
			pass(25 * time.Second)
			g.must(200, del[0], del[1], "")
			g.must(404, del[0], del[1], "")
			g.must(404, "GET", putA, "")
			pass(time.Hour)
			g.expect("00:00:00 POST /old", "00:00:00 POST /new", "00:00:15 POST /new")
		})
	}
}

func TestAScheduleNeverOverlapsItselfOrWhatItReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(25 * time.Second)})
		g.must(201, "POST", postA+"/10/old", "")
		pass(31 * time.Second)
		g.must(200, "POST", postA+"/3600/overtaken", "")
		synctest.Wait()
		g.must(200, "POST", postA+"/3600/new", "")
		pass(time.Minute)
		g.expect("00:00:00 POST /old", "00:00:30 POST /old", "00:00:55 POST /new")
		equal(t, "started", g.a().Started.Format(time.TimeOnly), "00:00:55")
	})
}

func TestLimitOnSchedulesHoldsUnderContention(t *testing.T) {
	g := newRig(t, Config{Dir: t.TempDir(), MaxSchedules: 5})
	var wg sync.WaitGroup
	for i := range 40 {
		wg.Go(func() { send(g, "POST", "/schedules/schedule/"+numberedID(i)+"/3600/x", "") })
	}
	wg.Wait()
	list := g.list()
	equal(t, "schedules", len(list), 5)
	contains(t, g.must(409, "POST", postA+"/60/x", "").Body.String(), "limit of 5 schedules")
	g.must(200, "POST", "/schedules/schedule/"+list[0].ID+"/60/replaced", "")
	g.must(200, "DELETE", "/schedules/"+list[0].ID, "")
	g.must(201, "POST", postA+"/60/x", "")
}

func TestChangesToOneIDLeaveDiskAndMemoryAlike(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir()})
		for round := range 10 {
			var wg sync.WaitGroup
			for i := range 6 {
				wg.Go(func() { send(g, "POST", fmt.Sprintf("%s/60/v%d.%d", postA, round, i), "") })
				if i%3 == 0 {
					wg.Go(func() { send(g, "DELETE", putA, "") })
				}
			}
			wg.Wait()
			synctest.Wait()
			before := g.list()
			g.restart(0)
			equal(t, "after a restart", g.list(), before)
		}
	})
}

func TestAScheduleDeletedAndMadeAgainWaitsForItsOldRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(time.Minute)})
		g.must(201, "POST", postA+"/3600/old", "")
		pass(time.Second)
		g.must(200, "DELETE", putA, "")
		g.must(201, "POST", postA+"/3600/new", "")
		pass(time.Hour - 2*time.Second)
		g.expect("00:00:00 POST /old", "00:01:00 POST /new")
		equal(t, "status", g.a().Status, "idle")
	})
}

func TestPuttingACronAgainKeepsTheFireTimeThatIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{MaxJobs: 1, App: sleeper(2 * time.Minute)})
		g.must(201, "PUT", putA, `{"cron": "@hourly", "path": "/x"}`)
		pass(59 * time.Minute)
		g.must(202, "POST", "/jobs/run/ahead", "")
		pass(time.Minute + time.Second)
		g.must(200, "PUT", putA, `{"cron": "0 0 * * * ?", "path": "/y"}`)
		equal(t, "status", g.a().Status, "waiting")
		pass(5 * time.Minute)
		g.must(200, "PUT", putA, `{"cron": "@hourly", "path": "/y"}`)
		g.expect("00:59:00 POST /ahead", "01:01:00 POST /y")
	})
}

func TestAnUnchangedScheduleKeepsItsTiming(t *testing.T) {
	const (
		daily   = `{"seconds": 86400, "path": "/x"}`
		started = `{"seconds": 600, "start": "0005", "path": "/x"}`
	)
	// The first is put at 00:00, and the second at 00:07, at 00:08, and at 00:09 after a restart.
	for name, c := range map[string]struct {
		first, second string
		want          []string
	}{
		"interval":         {daily, `{"path": "/x", "seconds": "86400", "headers": {}}`, []string{"00:00:00 POST /x"}},
		"another interval": {daily, `{"seconds": 86399, "path": "/x"}`, []string{"00:00:00 POST /x", "00:07:00 POST /x"}},
		"another path":     {daily, `{"seconds": 86400, "path": "/y"}`, []string{"00:00:00 POST /x", "00:07:00 POST /y"}},
		"another body":     {daily, `{"seconds": 86400, "path": "/x", "body": "b"}`, []string{"00:00:00 POST /x"}},
		"another method":   {daily, `{"seconds": 86400, "path": "/x", "method": "GET"}`, []string{"00:00:00 POST /x", "00:07:00 GET /x"}},
		"start":            {started, `{"seconds": 600, "start": "0:05", "zone": "utc", "path": "/x"}`, []string{"00:05:00 POST /x", "00:15:00 POST /x"}},
		"start, new path":  {started, `{"seconds": 600, "start": "0005", "path": "/y"}`, []string{"00:05:00 POST /x", "00:15:00 POST /y"}},
		"another start":    {started, `{"seconds": 600, "start": "0012", "path": "/x"}`, []string{"00:05:00 POST /x", "00:12:00 POST /x"}},
		"another zone":     {started, `{"seconds": 600, "start": "0005", "zone": "Asia/Tokyo", "path": "/x"}`, []string{"00:05:00 POST /x"}},
		"another cron":     {`{"cron": "5,15 * * * *", "path": "/x"}`, `{"cron": "6,16 * * * *", "path": "/x"}`, []string{"00:05:00 POST /x", "00:16:00 POST /x"}},
		"cron, new zone":   {`{"cron": "15 0 * * *", "path": "/x"}`, `{"cron": "15 0 * * *", "zone": "Asia/Tokyo", "path": "/x"}`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newRig(t, Config{Dir: t.TempDir()})
				g.must(201, "PUT", putA, c.first)
				pass(7 * time.Minute)
				g.must(200, "PUT", putA, c.second)
				pass(time.Minute)
				g.must(200, "PUT", putA, c.second)
				g.restart(time.Minute)
				g.must(200, "PUT", putA, c.second)
				pass(10 * time.Minute)
				g.expect(c.want...)
			})
		})
	}
}

func TestAScheduleShowsHowManyItSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(25 * time.Second)})
		g.must(201, "POST", postA+"/10/x", "")
		pass(11 * time.Second)
		equal(t, "during the run", g.a().Skipped, 1)
		g.must(200, "POST", postA+"/10/x", "")
		pass(45 * time.Second)
		g.restart(0)
		equal(t, "after two runs and a restart", g.a().Skipped, 4)
		pass(15 * time.Second)
		contains(t, g.must(200, "GET", "/schedules/list", "", "Accept", browserAccept).Body.String(), "5 skipped")
		g.must(200, "POST", postA+"/60/x", "")
		equal(t, "with a new timing", g.a().Skipped, 0)
	})
}

func TestACreateOnItsWayToDiskCountsTowardTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir(), MaxSchedules: 2})
		disk, codes := g.holdSyncs(), make(chan int, 3)
		for i := range cap(codes) {
			go func() { codes <- send(g, "POST", "/schedules/schedule/"+numberedID(i)+"/1000/60/x", "").Code }()
			synctest.Wait()
		}
		equal(t, "writes going side by side", disk.held.Load(), 2)
		equal(t, "answers so far", len(codes), 1)
		close(disk.open)
		equal(t, "codes", []int{<-codes, <-codes, <-codes}, []int{409, 201, 201})
	})
}
