// Package httpsched lets callers schedule HTTP requests over HTTP. A [Service]
// replays each request into the application's own handler, in process: it never
// opens a connection.
//
//	POST     /schedules/schedule/{id}/{interval}/{path...}
//	POST     /schedules/schedule/{id}/{start}/{interval}/{path...}
//	PUT      /schedules/{id}          the same from JSON, or with any trigger
//	GET      /schedules/{id}
//	GET|POST /schedules/list          JSON, or a table for a browser
//	POST     /schedules/delete/{id}
//	DELETE   /schedules/{id}
//	GET|PUT|DELETE /schedules/{id}/definition, whose ETag no run changes
//	POST     /jobs/run/{path...}      run once, in the background
//	GET      /jobs/{id}
//	GET|POST /jobs/list
//
// Failures are logged to the default [log/slog] logger. The routes and the
// limits are described in docs/http.md.
package httpsched

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
	"github.com/cronexpr/cronexpr/httpsched/internal/store"
	"github.com/cronexpr/cronexpr/runner"
)

// A Config holds a Service's settings. App and Authorize are required. Its
// functions are called concurrently.
type Config struct {
	// App receives the replayed requests. It may be the handler that mounts the
	// Service. It must be ready when New is called, as a run may be due at once.
	App http.Handler

	// Authorize reports whether to serve a request, on every route. Whoever may
	// schedule can reach any path of App, with the credentials from Prepare.
	Authorize func(*http.Request) bool

	// Prepare, if set, is called on each replay before App is, to add
	// credentials: those of the caller are never kept. An error fails the run.
	Prepare func(*http.Request) error

	// Dir, if set, is the directory that keeps schedules across restarts. It is
	// created if need be, and serves one Service at a time.
	Dir string

	// Location is the zone of start times and cron expressions that name none,
	// and of listed times. The default is UTC.
	Location *time.Location

	// Timeout limits each replay. The default is 10 minutes.
	Timeout time.Duration

	// MaxBody limits a request's body, in bytes. The default is 65,536.
	MaxBody int64

	// MaxSchedules limits the number of schedules. The default is 20,000.
	MaxSchedules int

	// MaxJobs limits the replays going at one time, of jobs and schedules
	// together. A run that is due waits its turn, and a caller's job is refused.
	// The default is 64.
	MaxJobs int

	sync func(*os.File) error // the seam at which tests slow or fail the disk
}

func (c *Config) complete() error {
	switch {
	case c.App == nil:
		return errors.New("Config.App is nil")
	case c.Authorize == nil:
		return errors.New("Config.Authorize is nil; it is required, as whoever may schedule can reach any path of App")
	case c.Timeout < 0, c.MaxBody < 0, c.MaxSchedules < 0, c.MaxJobs < 0:
		return errors.New("Config.Timeout, MaxBody, MaxSchedules and MaxJobs must not be negative")
	}
	c.Location = storableZone(cmp.Or(c.Location, time.UTC))
	c.Timeout = cmp.Or(c.Timeout, 10*time.Minute)
	c.MaxBody = cmp.Or(c.MaxBody, 64<<10)
	c.MaxSchedules = cmp.Or(c.MaxSchedules, 20_000)
	c.MaxJobs = cmp.Or(c.MaxJobs, 64)
	if c.sync == nil {
		c.sync = (*os.File).Sync
	}
	return nil
}

// A Service is the [http.Handler] for the paths /schedules/ and /jobs/, and
// runs what is scheduled through them.
type Service struct {
	config    Config
	origins   http.CrossOriginProtection
	schedules *scheduler
	jobs      *jobTable
	stopRuns  func() // no more runs of schedules are sent
	cancel    func() // also ends the context of every replay
	stop      func() error

	mu     sync.RWMutex // held for reading while a request changes anything
	closed bool
}

// New returns a Service that is already running, with the schedules found in
// Config.Dir. It fails if it cannot write there. It also fails, and leaves the
// directory as it was, if a file is damaged or of a newer format, or if another
// Service is using it.
func New(config Config) (*Service, error) {
	if err := config.complete(); err != nil {
		return nil, fmt.Errorf("httpsched: %w", err)
	}
	disk, stored, err := store.Open[schedule, progress](config.Dir, logIfSlow(config.sync), (*schedule).load)
	if err != nil {
		return nil, fmt.Errorf("httpsched: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	app := &replay.Player{App: config.App, Prepare: config.Prepare, Timeout: config.Timeout, Life: ctx}
	open, stopRuns := context.WithCancel(ctx)
	p := &places{limit: config.MaxJobs, going: map[string]int{}}
	if disk.UndoesIntents() {
		p.lookahead = lookahead
	}
	r := runner.New(runner.Config{
		Location: config.Location,
		OnEvent:  func(runner.Event) {}, // the scheduler logs its own, with counts
	})
	s := &Service{config: config, jobs: newJobTable(app, p), stopRuns: stopRuns, cancel: cancel}
	s.schedules = &scheduler{app: app, jobs: s.jobs, places: p, disk: disk, runner: r, location: config.Location, limit: config.MaxSchedules, open: open}
	s.stop = sync.OnceValue(func() error {
		s.refuse()
		_ = r.Shutdown(context.Background()) // fails only if the context ends
		s.jobs.going.Wait()
		cancel()
		return disk.Close()
	})
	if err := s.schedules.start(stored); err != nil {
		return nil, errors.Join(fmt.Errorf("httpsched: %w", err), s.Close())
	}
	return s, nil
}

// logIfSlow tells of a disk that hangs, which gives no error to report.
func logIfSlow(syncFile func(*os.File) error) func(*os.File) error {
	return func(f *os.File) error {
		alarm := time.AfterFunc(standstill, func() {
			slog.Warn("httpsched: the disk does not answer, so due runs wait", "file", f.Name(), "for", standstill)
		})
		defer alarm.Stop()
		return syncFile(f)
	}
}

// Close stops the Service for good and frees its directory. It cancels the
// replays that are going, waits up to two seconds for their handlers, and stores
// their outcomes. Later requests get a 503.
func (s *Service) Close() error {
	s.cancel()
	return s.stop()
}

// Shutdown is like Close, but first lets the replays that are going finish. If
// ctx ends before they have, it cancels them and returns the context's error.
//
// A replayed handler stops its own Service by calling Shutdown with its request's
// context, or one derived from it. That call returns nil without waiting.
func (s *Service) Shutdown(ctx context.Context) error {
	if s.jobs.app.Gave(ctx) {
		s.refuse()
		go s.stop() //nolint:errcheck // A later Close or Shutdown returns it.
		return nil
	}
	inTime := context.AfterFunc(ctx, s.cancel)
	err := s.stop()
	if !inTime() {
		return cmp.Or(err, ctx.Err())
	}
	return err
}

// refuse lets no more requests in, and no more runs start.
func (s *Service) refuse() {
	s.stopRuns()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}

func (s *Service) isClosed() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.closed
}

// change calls f unless the Service has closed, and holds off closing meanwhile.
func (s *Service) change(f func() error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return errClosed
	}
	return f()
}
