package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

// A Tick is one fire time of one schedule. Embedded in a River job's arguments,
// it is what makes the job unique, so no other field may have a river:"unique" tag.
//
// Its JSON is a stored format: replicas of all releases give a fire time the same key.
type Tick struct {
	Name string    `json:"cron_name" river:"unique"`
	At   time.Time `json:"cron_at"   river:"unique"` // in UTC
}

// tick is promoted to the arguments that embed a Tick.
func (t Tick) tick() Tick { return t }

// unique makes a key of the tagged fields alone, so that it outlasts a change of
// a job's kind or queue. River's default states leave out cancelled and
// discarded, which would let a backfill revive such a job.
var unique = &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ExcludeKind: true, ByState: rivertype.JobStates()}}

// maxArgs bounds the JSON of a stored schedule, which each of its jobs repeats.
const maxArgs = 64 << 10

// storedArgs are a row's arguments for one fire time, on a replica that need
// not know their type.
type storedArgs struct {
	Tick
	kind    string
	object  []byte // the other members, as a JSON object
	options options
}

// options are what is stored of the InsertOpts method. They are a stored format.
type options struct {
	Queue       string   `json:"queue,omitzero"`
	Priority    int      `json:"priority,omitzero"`
	MaxAttempts int      `json:"max_attempts,omitzero"`
	Tags        []string `json:"tags,omitempty"`
	Hooks       bool     `json:"hooks,omitzero"` // the type has its own, for inserts
}

func (a storedArgs) Kind() string { return a.kind }

func (a storedArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: a.options.Queue, Priority: a.options.Priority, MaxAttempts: a.options.MaxAttempts, Tags: a.options.Tags}
}

func (a storedArgs) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(a.Tick)
	if err != nil || len(a.object) <= len("{}") {
		return text, err
	}
	text[len(text)-1] = ','
	return append(text, a.object[1:]...), nil
}

// A checker has River prepare an insert and stop short of the database. So a
// job is judged by River's own rules, and by the very key that it would get.
type checker struct {
	dryRun *river.Client[pgx.Tx]
	strict *river.Client[pgx.Tx] // demands a worker, whatever the Config says
}

func newChecker(c *river.Config) (k checker, err error) {
	stop := func(_ context.Context, params []*rivertype.JobInsertParams, _ func(context.Context) ([]*rivertype.JobInsertResult, error)) ([]*rivertype.JobInsertResult, error) {
		return []*rivertype.JobInsertResult{{Job: &rivertype.JobRow{UniqueKey: params[0].UniqueKey, EncodedArgs: params[0].EncodedArgs}}}, nil
	}
	config := river.Config{
		Middleware:          []rivertype.Middleware{river.JobInsertMiddlewareFunc(stop)},
		SkipUnknownJobCheck: c.SkipUnknownJobCheck,
		Workers:             c.Workers,
	}
	k.dryRun, err = river.NewClient(riverpgxv5.New(nil), &config)
	if err != nil {
		return k, err
	}
	config.SkipUnknownJobCheck, config.Workers = false, cmp.Or(c.Workers, river.NewWorkers())
	k.strict, err = river.NewClient(riverpgxv5.New(nil), &config)
	return k, err
}

// check returns the JSON of args, if River accepts them and keys them on tick alone.
func (c checker) check(tick Tick, args river.JobArgs) ([]byte, error) {
	if args == nil {
		return nil, errors.New("the Args are nil")
	}
	got, err := c.dryRun.InsertTx(context.Background(), nil, args, unique)
	if err != nil {
		return nil, fmt.Errorf("a %T cannot be inserted: %w", args, err)
	}
	want, err := c.dryRun.InsertTx(context.Background(), nil, storedArgs{Tick: tick, kind: args.Kind()}, unique)
	switch {
	case err != nil:
		return nil, err
	case !bytes.Equal(got.Job.UniqueKey, want.Job.UniqueKey):
		return nil, fmt.Errorf(`a %T would not be unique on its Tick: it must embed a cluster.Tick with no json tag, `+
			`which for an Args function is the one it is given, and have no river:"unique" field of its own`, args)
	case bytes.Contains(bytes.ReplaceAll(got.Job.EncodedArgs, []byte(`\\`), nil), []byte(`\u0000`)):
		return nil, fmt.Errorf("a %T holds a NUL, which PostgreSQL cannot store", args)
	}
	return got.Job.EncodedArgs, nil
}

// store puts args, less their Tick, into d.
func (c checker) store(d *table.Definition, args river.JobArgs) error {
	var tick Tick
	if embeds, ok := args.(interface{ tick() Tick }); ok {
		tick = embeds.tick()
	}
	text, err := c.check(tick, args)
	if err != nil {
		return err
	}
	if len(text) > maxArgs {
		return fmt.Errorf("the Args are %d bytes of JSON, and the most is %d", len(text), maxArgs)
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	delete(members, "cron_name")
	delete(members, "cron_at")
	d.Args, err = json.Marshal(members)
	if err != nil {
		return err
	}

	var o river.InsertOpts
	if with, ok := args.(river.JobArgsWithInsertOpts); ok {
		o = with.InsertOpts()
	}
	if !o.ScheduledAt.IsZero() {
		return fmt.Errorf("the InsertOpts of a %T set ScheduledAt, which would be the same for every fire time", args)
	}
	d.Kind = args.Kind()
	d.Options, err = json.Marshal(options{o.Queue, o.Priority, o.MaxAttempts, o.Tags, hasInsertHooks(args)})
	return err
}

// load is the reverse of store.
func load(d table.Definition, tick Tick) (river.JobArgs, error) {
	args := storedArgs{Tick: tick, kind: d.Kind, object: d.Args}
	if d.Options != nil {
		if err := json.Unmarshal(d.Options, &args.options); err != nil {
			return nil, fmt.Errorf("reading the stored options: %w", err)
		}
	}
	return args, nil
}

// checkHooks fails if the type of stored arguments has insert hooks of its own
// and this replica lacks its worker, through which River finds them.
func (c checker) checkHooks(d table.Definition) error {
	var o options
	_ = json.Unmarshal(d.Options, &o) // load reports options that cannot be read
	if !o.Hooks {
		return nil
	}
	if _, err := c.strict.InsertTx(context.Background(), nil, storedArgs{kind: d.Kind}, nil); err != nil {
		return fmt.Errorf("the job's own hooks need a replica that has its worker: %w", err)
	}
	return nil
}

func hasInsertHooks(args river.JobArgs) bool {
	hooked, hasHooks := args.(river.JobArgsWithHooks)
	plugged, hasPlugins := args.(river.JobArgsWithPlugins)
	return hasHooks && slices.ContainsFunc(hooked.Hooks(), seesInserts) || hasPlugins && slices.ContainsFunc(plugged.Plugins(), seesInserts)
}

func seesInserts[T any](extension T) bool {
	switch any(extension).(type) {
	case rivertype.HookInsertBegin, rivertype.JobInsertMiddleware:
		return true
	}
	return false
}
