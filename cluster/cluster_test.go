package cluster

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

func TestNewRefuses(t *testing.T) {
	_, err := New(nil, Config{})
	wantError(t, err, "nil pool")
	_, err = New(new(pgxpool.Pool), Config{River: &river.Config{MaxAttempts: -1}})
	wantError(t, err, "MaxAttempts")
	_, err = New(new(pgxpool.Pool), Config{River: &river.Config{Test: river.TestConfig{DisableUniqueEnforcement: true}}})
	wantError(t, err, "its own job")
}

func TestReplicasMustAgreeOnInstants(t *testing.T) {
	daily := cronexpr.MustParse("@daily")
	inUTC := daily.In(time.UTC)
	for name, test := range map[string]struct {
		trigger runner.Trigger
		want    string
	}{
		"named zone":     {parse(t, "CRON_TZ=Europe/Paris 0 9 * * *"), ""},
		"UTC":            {runner.Cron(inUTC), ""},
		"pointer":        {runner.Cron(&inUTC), ""},
		"never":          {parse(t, "CRON_TZ=UTC 0 0 31 2 *"), ""},
		"anchored rate":  {parse(t, "@every 90m from 2026-01-01T00:00:00Z"), ""},
		"epoch anchor":   {runner.FixedRate(time.Hour).From(time.Unix(0, 0)), ""},
		"off":            {runner.Off(), ""},
		"no zone":        {runner.Cron(daily), "no zone, so each replica"},
		"Local":          {runner.Cron(daily.In(time.Local)), "bound to time.Local"},
		"Local by name":  {parse(t, "CRON_TZ=Local @daily"), "bound to time.Local"},
		"made-up zone":   {runner.Cron(daily.In(time.FixedZone("Europe/Paris", 3600))), "another zone on another replica"},
		"unset":          {runner.Cron(cronexpr.Expression{}), "not set"},
		"other schedule": {runner.Cron(river.PeriodicInterval(time.Hour)), "same instants"},
		"no anchor":      {parse(t, "@every 1h"), "no anchor counts from each replica's own start"},
		"only an end":    {parse(t, "@every 1h until 2100-01-01T00:00:00Z"), "no anchor"},
		"clock anchor":   {runner.FixedRate(time.Hour).From(time.Unix(1e9, 123)), "own clock"},
		"delay":          {parse(t, "@delay 1h"), "each replica's own last run"},
		"anchored delay": {parse(t, "@delay 1h from 2026-01-01T00:00:00Z"), "each replica's own last run"},
		"negative rate":  {runner.FixedRate(-time.Hour), "not positive"},
		"no trigger":     {runner.Trigger{}, "no Trigger"},
		"ends too soon":  {runner.Cron(inUTC).From(time.Unix(2, 0)).Until(time.Unix(1, 0)), "ends before it starts"},
	} {
		t.Run(name, func(t *testing.T) {
			job := reportJob(t, "-")
			job.Trigger = test.trigger
			wantError(t, offline(t, Config{}).Add(job), test.want)
		})
	}
}

// Where TZ is set, time.Local bears the name of a real zone.
func TestLocalIsRefusedUnderAnotherName(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.run=^TestReplicasMustAgreeOnInstants$", "-test.v")
	cmd.Env = append(os.Environ(), "TZ=Europe/Paris")
	if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("PASS: TestReplicasMustAgreeOnInstants/Local ")) {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestAddRefusesIncompleteJobs(t *testing.T) {
	s := offline(t, Config{})
	job := reportJob(t, "-")
	wantError(t, s.Add(Job{Trigger: job.Trigger, Args: job.Args}), "no Name")
	wantError(t, s.Add(Job{Name: "a\x00", Trigger: job.Trigger, Args: job.Args}), "NUL")
	wantError(t, s.Add(Job{Name: "a\xff", Trigger: job.Trigger, Args: job.Args}), "UTF-8")
	wantError(t, s.Add(Job{Name: "a", Trigger: job.Trigger}), "no Args")
	must(t, s.Add(job))
	if err := s.Add(job); !errors.Is(err, runner.ErrDuplicate) {
		t.Errorf("second Add: got %v, want ErrDuplicate", err)
	}
}

func TestWindowCannotOutliveUniqueness(t *testing.T) {
	const hour = time.Hour
	for name, test := range map[string]struct {
		completed, cancelled, discarded time.Duration
		window, want                    time.Duration
		err                             string
	}{
		"defaults":          {want: 12 * hour},
		"shorter":           {window: hour, want: hour},
		"too long":          {window: 12*hour + 1, err: "enqueue a tick twice"},
		"short completed":   {completed: hour, want: hour / 2},
		"short cancelled":   {cancelled: hour, want: hour / 2},
		"short discarded":   {discarded: hour, want: hour / 2},
		"one of three long": {completed: 96 * hour, window: 48 * hour, err: "after 24h0m0s"},
		"all long":          {completed: 96 * hour, cancelled: -1, window: 48 * hour, want: 48 * hour},
		"kept for ever":     {completed: -1, cancelled: -1, discarded: -1, want: 12 * hour},
		"hardly kept":       {completed: 1, err: "enqueue a tick twice"},
		"tiny":              {window: 5, err: "no time to insert"},
		"negative":          {window: -hour, err: "no time to insert"},
	} {
		t.Run(name, func(t *testing.T) {
			s := offline(t, Config{River: &river.Config{
				CompletedJobRetentionPeriod: test.completed,
				CancelledJobRetentionPeriod: test.cancelled,
				DiscardedJobRetentionPeriod: test.discarded,
			}})
			job := reportJob(t, "CRON_TZ=UTC @daily")
			job.Window = test.window
			e, err := s.newEnqueuer(job)
			wantError(t, err, test.err)
			if err == nil && e.window != test.want {
				t.Errorf("window is %v, want %v", e.window, test.want)
			}
		})
	}
}

type reportKind struct{}

func (reportKind) Kind() string { return "report" }

type badQueue struct{ report }

func (badQueue) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: "no spaces"} }

func TestArgsMustBeUniqueOnTheTickAlone(t *testing.T) {
	type (
		tagged struct {
			reportKind
			Tick `json:"tick"`
		}
		extra struct {
			reportKind
			Tick
			Host string `river:"unique"`
		}
		unencodable struct {
			reportKind
			Tick
			C chan int
		}
	)
	const notUnique = "would not be unique"
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc[report](nil))
	for name, test := range map[string]struct {
		args func(Tick) river.JobArgs
		want string
	}{
		"other fields": {func(k Tick) river.JobArgs { return report{k, "note"} }, ""},
		"pointer":      {func(k Tick) river.JobArgs { return &report{Tick: k} }, ""},
		"no Tick":      {func(Tick) river.JobArgs { return reportKind{} }, notUnique},
		"Tick not set": {func(Tick) river.JobArgs { return report{} }, notUnique},
		"other zone": {func(k Tick) river.JobArgs {
			return report{Tick: Tick{k.Name, k.At.In(time.FixedZone("", 3600))}}
		}, notUnique},
		"json tag":     {func(k Tick) river.JobArgs { return tagged{Tick: k} }, notUnique},
		"unique field": {func(k Tick) river.JobArgs { return extra{Tick: k} }, notUnique},
		"nil":          {func(Tick) river.JobArgs { return nil }, "returned nil"},
		"not JSON":     {func(k Tick) river.JobArgs { return unencodable{Tick: k} }, "JSON"},
		"bad queue":    {func(k Tick) river.JobArgs { return badQueue{report{Tick: k}} }, "queue name"},
		"no worker":    {func(k Tick) river.JobArgs { return bareTick{k, "other"} }, "not registered"},
	} {
		t.Run(name, func(t *testing.T) {
			job := reportJob(t, "CRON_TZ=Asia/Tokyo @daily")
			job.Args = test.args
			wantError(t, offline(t, Config{River: &river.Config{Workers: workers}}).Add(job), test.want)
		})
	}
}
