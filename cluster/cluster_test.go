package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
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
	wantError(t, err, "a second job")
}

func TestReplicasMustAgreeOnInstants(t *testing.T) {
	daily := cronexpr.MustParse("@daily")
	inUTC := daily.In(time.UTC)
	for name, test := range map[string]struct {
		trigger runner.Trigger
		want    string
	}{
		"named zone":         {parse(t, "CRON_TZ=Europe/Paris 0 9 * * *"), ""},
		"UTC":                {runner.Cron(inUTC), ""},
		"pointer":            {runner.Cron(&inUTC), ""},
		"never":              {parse(t, "CRON_TZ=UTC 0 0 31 2 *"), ""},
		"anchored rate":      {parse(t, "@every 90m from 2026-01-01T00:00:00Z"), ""},
		"epoch anchor":       {runner.FixedRate(time.Hour).From(time.Unix(0, 0)), ""},
		"off":                {runner.Off(), ""},
		"no zone":            {runner.Cron(daily), "no zone, so each replica"},
		"Local":              {runner.Cron(daily.In(time.Local)), "Local"},
		"Local by name":      {parse(t, "CRON_TZ=Local @daily"), "Local"},
		"made-up zone":       {runner.Cron(daily.In(time.FixedZone("Europe/Paris", 3600))), "other offsets"},
		"unset":              {runner.Cron(cronexpr.Expression{}), "never fires"},
		"other schedule":     {runner.Cron(river.PeriodicInterval(time.Hour)), "no text form"},
		"rule":               {parse(t, "DTSTART;TZID=Europe/Paris:20270104T090000 RRULE:FREQ=DAILY"), ""},
		"zoneless rule":      {parse(t, "DTSTART:20270104T090000 RRULE:FREQ=DAILY"), "no zone"},
		"days off":           {parse(t, "CRON_TZ=UTC @daily except SAT"), ""},
		"zoneless days off":  {parse(t, "@daily except SAT"), "no zone"},
		"days off in Local":  {runner.Cron(daily.In(time.Local)).Except(runner.OnWeekday(time.Saturday)), "Local"},
		"zoneless date":      {parse(t, "@every 1h until 2100-01-01"), "no zone"},
		"too fast, days off": {runner.FixedRate(time.Microsecond).From(at("09:00")).Except(runner.OnWeekday(time.Saturday)), "the least is 1ms"},
		"no anchor":          {parse(t, "@every 1h"), ""},
		"only an end":        {parse(t, "@every 1h until 2100-01-01T00:00:00Z"), ""},
		"clock anchor":       {runner.FixedRate(time.Hour).From(time.Unix(1e9, 123)), "own clock"},
		"delay":              {parse(t, "@delay 1h"), "use a rate with SkipIfUnfinished"},
		"anchored delay":     {parse(t, "@delay 1h from 2026-01-01T00:00:00Z"), "use a rate with SkipIfUnfinished"},
		"once":               {runner.Once(time.Now()), ""},
		"calendar":           {runner.EveryWeeks(2, at("09:00")), ""},
		"union":              {runner.Union(runner.Cron(inUTC), runner.Once(at("09:00"))), ""},
		"zoneless part":      {runner.Union(runner.Cron(inUTC), runner.Cron(daily)), "no zone"},
		"too fast":           {runner.FixedRate(time.Microsecond), "the least is 1ms"},
		"negative rate":      {runner.FixedRate(-time.Hour), "must be positive"},
		"no trigger":         {runner.Trigger{}, "no Trigger"},
		"ends too soon":      {runner.Cron(inUTC).From(time.Unix(2, 0)).Until(time.Unix(1, 0)), "ends before it starts"},
	} {
		t.Run(name, func(t *testing.T) {
			job := coded(t, "note", "-")
			job.Trigger = test.trigger
			wantError(t, offline(t, Config{}).Add(job), test.want)
			if test.want != "" && name != "clock anchor" { // a stored schedule has one anchor
				wantError(t, offline(t, Config{}).Put(t.Context(), Schedule{Name: "note", Trigger: test.trigger, Args: note{}}), test.want)
			}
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
	job := coded(t, "note", "-")
	wantError(t, s.Add(Job{Trigger: job.Trigger, Args: job.Args}), "no Name")
	wantError(t, s.Add(Job{Name: "a\x00", Trigger: job.Trigger, Args: job.Args}), "NUL")
	wantError(t, s.Add(Job{Name: "a\xff", Trigger: job.Trigger, Args: job.Args}), "UTF-8")
	wantError(t, s.Add(Job{Name: "a", Trigger: job.Trigger}), "no Args")
	wantError(t, s.Add(Job{Name: strings.Repeat("a", 2001), Trigger: job.Trigger, Args: job.Args}), "longer than 2000")
	wantError(t, s.Add(Job{Name: "a", Trigger: job.Trigger, Args: job.Args, Window: 5}), "no time to insert")
	wantError(t, s.Add(Job{Name: "a", Trigger: job.Trigger, Args: job.Args, Window: -time.Hour}), "no time to insert")
	wantError(t, s.Add(Job{Name: "a", Trigger: job.Trigger, Args: job.Args, CatchUp: 3}), "not a CatchUp")
	for _, kind := range []string{"", "a\x00"} {
		wantError(t, s.Add(Job{Name: "a", Trigger: job.Trigger, Args: func(k Tick) river.JobArgs { return storedArgs{Tick: k, kind: kind} }}), "cannot store the kind")
	}
	must(t, s.Add(job))
	if err := s.Add(job); !errors.Is(err, runner.ErrDuplicate) {
		t.Errorf("second Add: got %v, want ErrDuplicate", err)
	}
}

type noteKind struct{}

func (noteKind) Kind() string { return "note" }

type badQueue struct{ note }

func (badQueue) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: "no spaces"} }

func TestArgsMustBeUniqueOnTheTickAlone(t *testing.T) {
	type (
		tagged struct {
			noteKind
			Tick `json:"tick"`
		}
		extra struct {
			noteKind
			Tick
			Host string `river:"unique"`
		}
		unencodable struct {
			noteKind
			Tick
			C chan int
		}
	)
	const notUnique = "would not be unique"
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc[note](nil))
	for name, test := range map[string]struct {
		args func(Tick) river.JobArgs
		want string
	}{
		"other fields": {func(k Tick) river.JobArgs { return note{k, "note"} }, ""},
		"pointer":      {func(k Tick) river.JobArgs { return &note{Tick: k} }, ""},
		"no Tick":      {func(Tick) river.JobArgs { return noteKind{} }, notUnique},
		"Tick not set": {func(Tick) river.JobArgs { return note{} }, notUnique},
		"other zone": {func(k Tick) river.JobArgs {
			return note{Tick: Tick{k.Name, k.At.In(time.FixedZone("", 3600))}}
		}, notUnique},
		"json tag":     {func(k Tick) river.JobArgs { return tagged{Tick: k} }, notUnique},
		"unique field": {func(k Tick) river.JobArgs { return extra{Tick: k} }, notUnique},
		"nil":          {func(Tick) river.JobArgs { return nil }, "are nil"},
		"not JSON":     {func(k Tick) river.JobArgs { return unencodable{Tick: k} }, "JSON"},
		"bad queue":    {func(k Tick) river.JobArgs { return badQueue{note{Tick: k}} }, "queue name"},
		"no worker":    {func(k Tick) river.JobArgs { return storedArgs{Tick: k, kind: "other"} }, "not registered"},
	} {
		t.Run(name, func(t *testing.T) {
			job := coded(t, "note", "CRON_TZ=Asia/Tokyo @daily")
			job.Args = test.args
			wantError(t, offline(t, Config{River: &river.Config{Workers: workers}}).Add(job), test.want)
		})
	}
}

type delayed struct{ note }

func (delayed) InsertOpts() river.InsertOpts { return river.InsertOpts{ScheduledAt: at("09:00")} }

func TestPutRefusesArgs(t *testing.T) {
	type tagged struct {
		noteKind
		Tick `json:"tick"`
	}
	for want, args := range map[string]river.JobArgs{
		"are nil":                  nil,
		"nil pointer":              (*note)(nil),
		"embed a cluster":          noteKind{},
		"no json tag":              tagged{},
		"queue name":               badQueue{},
		"NUL":                      note{Text: `\` + "\x00"},
		"the most is 65536":        note{Text: strings.Repeat("x", 64<<10)},
		"same for every fire time": delayed{},
	} {
		wantError(t, offline(t, Config{}).Put(t.Context(), Schedule{Name: "a", Trigger: runner.Off(), Args: args}), want)
	}
	wantError(t, offline(t, Config{}).Put(t.Context(), stored(t, "a", "-"), stored(t, "b", "-"), stored(t, "a", "-")), `"a": not valid: it is given twice`)
	wantError(t, offline(t, Config{}).PutTx(t.Context(), nil), "nil transaction")
}

func TestCatchUpByName(t *testing.T) {
	var got []CatchUp
	must(t, json.Unmarshal([]byte(`["latest", " ALL ", "None"]`), &got))
	text, err := json.Marshal(got)
	if !slices.Equal(got, []CatchUp{CatchUpLatest, CatchUpAll, CatchUpNone}) || string(text) != `["latest","all","none"]` || err != nil {
		t.Errorf("got %d, written as %s with %v", got, text, err)
	}
	wantError(t, new(CatchUp).UnmarshalText(nil), "want latest, all or none")
	_, err = CatchUp(3).MarshalText()
	wantError(t, err, "3 is not a CatchUp")
}

func TestRunsOnlyOnce(t *testing.T) {
	s := offline(t, Config{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, s.Run(ctx))
	wantError(t, s.Run(ctx), "only once")
	if err := s.Add(coded(t, "a", "-")); !errors.Is(err, runner.ErrClosed) {
		t.Errorf("Add after Run: got %v, want ErrClosed", err)
	}
}
