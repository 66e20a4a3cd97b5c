package httpsched

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
	"github.com/cronexpr/cronexpr/httpsched/internal/store"
)

const benchBody = `{"report": "daily", "format": "pdf"}`

// populate fills a directory with n schedules, intervals and crons by turns.
// Each has run once, and none is due for an hour.
func populate(b *testing.B, n, responseSize int) string {
	dir, now := b.TempDir(), time.Now()
	disk, _, err := store.Open[schedule, progress](dir, noSync, nil)
	check(b, err)
	for i := range n {
		text := `{"seconds": 86400, "path": "/reports?n=1", "body": ` + benchBody + `}`
		if i%2 == 1 {
			text = fmt.Sprintf(`{"cron": "%d %d * * MON-FRI", "zone": "Asia/Tokyo", "path": "/reports?n=1", "body": %s}`,
				i%60, (now.UTC().Hour()+20)%24, benchBody)
		}
		d, err := parseDefinition([]byte(text))
		check(b, err)
		last := replay.Begin().End(&replay.Response{Code: 200, Header: map[string]string{"Content-Type": "text/plain"}, Body: bytes.Repeat([]byte("x"), responseSize)}, nil)
		c := schedule{ID: numberedID(i), progress: progress{Through: now, Run: last}}
		c.timing, err = d.timing(c.ID, time.UTC, now)
		check(b, err)
		c.Request, err = d.request()
		check(b, err)
		check(b, disk.Set(c.ID, &c.progress))
		c.Run = nil
		check(b, disk.Change(c.ID, &c, nil))
	}
	check(b, disk.Close())
	return dir
}

func openBench(b *testing.B, dir string) *Service {
	s, err := openDir(dir)
	check(b, err)
	b.Cleanup(func() { check(b, s.Close()) })
	return s
}

// BenchmarkCalls times PUT and GET in memory, so that no disk hides their cost, for
// each kind of timing and for a usual and a tenfold list of days off.
func BenchmarkCalls(b *testing.B) {
	for _, c := range [][2]string{
		{"seconds", `{"seconds": 86400, "start": "0000", "path": "/x"}`},
		{"cron", `{"cron": "30 9 * * MON-FRI", "zone": "Europe/Paris", "path": "/x"}`},
		{"rule", putTrigger("DTSTART;TZID=Europe/Berlin:20200107T090000 RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH")},
		{"100-dates", putTrigger("0 9 * * MON-FRI except " + daysOff(100))},
		{"1000-dates", putTrigger("0 9 * * MON-FRI except " + daysOff(1000))},
	} {
		s := openBench(b, "")
		for _, call := range [][4]string{{"put", "PUT", putA, c[1]}, {"get", "GET", putA}, {"list", "GET", "/schedules/list"}, {"page", "GET", "/schedules/list"}} {
			b.Run(c[0]+"/"+call[0], func(b *testing.B) {
				send(s, "PUT", putA, c[1])
				for b.Loop() {
					r := httptest.NewRequest(call[1], call[2], strings.NewReader(call[3]))
					if call[0] == "page" {
						r.Header.Set("Accept", "text/html")
					}
					s.ServeHTTP(&sink{ResponseWriter: httptest.NewRecorder()}, r)
				}
			})
		}
	}
}

// BenchmarkScale times each operation with 10 schedules and with 10,000. The two
// take turns, so that a busy disk or processor slows both alike.
func BenchmarkScale(b *testing.B) {
	services := []*Service{openBench(b, populate(b, 10, 64)), openBench(b, populate(b, 10_000, 64))}
	start := time.Now().UTC().Add(12 * time.Hour).Format("1504")
	request := func(code int, method, target string) func(*Service) {
		return func(s *Service) {
			if w := send(s, method, target, benchBody); w.Code != code {
				b.Error(w.Code, w.Body)
			}
		}
	}
	create, remove := request(201, "POST", postA+"/"+start+"/60/reports"), request(200, "DELETE", putA)
	// A run is all that follows the runner's call: intent, replay and record.
	run := func(s *Service) { s.schedules.run(b.Context(), s.schedules.find(numberedID(0)), time.Now()) }
	nothing := func(*Service) {}

	for _, where := range []string{"disk", "memory"} {
		for _, op := range []struct {
			name                 string
			before, timed, after func(*Service)
		}{{"create", nothing, create, remove}, {"delete", create, remove, nothing}, {"run", nothing, run, nothing}} {
			b.Run(where+"/"+op.name, func(b *testing.B) {
				var times [2][]time.Duration
				for b.Loop() {
					for i, s := range services {
						op.before(s)
						began := time.Now()
						op.timed(s)
						times[i] = append(times[i], time.Since(began))
						op.after(s)
					}
				}
				few, many := median(times[0]), median(times[1])
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(few, "ns/with-10")
				b.ReportMetric(many, "ns/with-10000")
				b.ReportMetric(many/few, "ratio")
			})
		}
		for _, s := range services {
			s.schedules.disk = nil
		}
	}
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

func BenchmarkReading(b *testing.B) {
	for _, c := range [][2]int{{1000, 64}, {10_000, 64}, {10_000, replay.MaxEntity}} {
		b.Run(fmt.Sprintf("schedules=%d/response=%d", c[0], c[1]), func(b *testing.B) { benchmarkReading(b, c[0], populate(b, c[0], c[1])) })
	}
}

func benchmarkReading(b *testing.B, count int, dir string) {
	for _, list := range [][2]string{{"list", "application/json"}, {"page", "text/html"}} {
		b.Run(list[0], func(b *testing.B) {
			s := openBench(b, dir)
			for b.Loop() {
				w, r := &sink{ResponseWriter: httptest.NewRecorder()}, httptest.NewRequest(http.MethodGet, "/schedules/list", nil)
				r.Header.Set("Accept", list[1])
				s.ServeHTTP(w, r)
				b.SetBytes(int64(w.bytes))
			}
		})
	}
	b.Run("restart", func(b *testing.B) {
		for b.Loop() {
			s, err := openDir(dir)
			check(b, err)
			equal(b, "schedules", len(s.schedules.entries), count)
			check(b, s.Close())
		}
	})
}

// BenchmarkCrowd has many schedules fall due at one instant, and reports the 99th
// percentile of the handlers' lateness. A Service in memory has the even seconds and
// one with a directory the odd, so that a noisy spell falls on both.
func BenchmarkCrowd(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { benchmarkCrowd(b, size) })
	}
}

func benchmarkCrowd(b *testing.B, size int) {
	const rounds = 15
	var p99 [2][]time.Duration
	for b.Loop() {
		crowds := []*crowd{newCrowd(b, size, "", "0/2"), newCrowd(b, size, b.TempDir(), "1/2")}
		first := time.Now().Add(5 * time.Second).Truncate(2 * time.Second)
		for turn := range 2 * rounds {
			p99[turn%2] = append(p99[turn%2], crowds[turn%2].lateness(b, first.Add(time.Duration(turn)*time.Second)))
		}
		for _, c := range crowds {
			check(b, c.Close())
		}
	}
	memory, disk := median(p99[0]), median(p99[1])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(memory/1e6, "ms-in-memory")
	b.ReportMetric(disk/1e6, "ms-with-dir")
	b.ReportMetric(disk/memory, "ratio")
}

type crowd struct {
	*Service
	size     int
	mu       sync.Mutex
	arrivals []time.Time
}

func newCrowd(b *testing.B, size int, dir, seconds string) *crowd {
	c := &crowd{size: size}
	var err error
	c.Service, err = New(Config{Dir: dir, Authorize: allow, App: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c.mu.Lock()
		c.arrivals = append(c.arrivals, time.Now())
		c.mu.Unlock()
		fmt.Fprint(w, "done")
	})})
	check(b, err)
	b.Cleanup(func() { c.Close() }) // also if the machine is too busy for the trial
	var wg sync.WaitGroup
	for first := range 16 {
		wg.Go(func() {
			for i := first; i < size; i += 16 {
				if w := send(c, "PUT", "/schedules/"+numberedID(i), `{"cron": "`+seconds+` * * * * *", "path": "/reports", "body": `+benchBody+`}`); w.Code/100 != 2 {
					b.Error(w.Body)
				}
			}
		})
	}
	wg.Wait()
	return c
}

// lateness waits for the runs of a fire time, and returns the 99th percentile.
func (c *crowd) lateness(b *testing.B, due time.Time) time.Duration {
	time.Sleep(time.Until(due.Add(950 * time.Millisecond)))
	c.mu.Lock()
	defer c.mu.Unlock()
	arrivals := slices.DeleteFunc(c.arrivals, due.After)
	c.arrivals = arrivals[:0]
	if len(arrivals) != c.size {
		b.Fatalf("%d runs within the second", len(arrivals))
	}
	return arrivals[c.size*99/100].Sub(due)
}
