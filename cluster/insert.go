package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/internal/guard"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

// newInserter returns a client like the program's own, but that takes jobs of
// any kind, and that has a firstHook.
func newInserter(pool *pgxpool.Pool, config river.Config) (*river.Client[pgx.Tx], error) {
	config.SkipUnknownJobCheck = true
	config.Plugins = slices.Concat([]rivertype.Plugin{new(firstHook)}, config.Plugins)
	return river.NewClient(riverpgxv5.New(pool), &config)
}

// An insertion is one call of River, as firstHook sees it.
type insertion struct {
	now   time.Time
	begun int
}

type insertionKey struct{}

// firstHook runs for each job before the program's hooks do, so it knows whose
// they are when they fail.
type firstHook struct{ river.PluginDefaults }

func (*firstHook) InsertBegin(ctx context.Context, params *rivertype.JobInsertParams) error {
	in, ok := ctx.Value(insertionKey{}).(*insertion)
	if !ok { // middleware has swapped the context
		return nil
	}
	if params.ScheduledAt == nil { // by River's default, a fast clock here would delay the job
		params.ScheduledAt = new(in.now)
	}
	in.begun++
	return guard.Begin(ctx, in.begun-1)
}

// A request is a tick that is to get a job. It shares nothing that changes, as
// an insert that has been abandoned may still be reading it.
type request struct {
	Tick
	stored table.Definition
	args   func(Tick) river.JobArgs // nil if they are stored
}

func (e entry) request(at time.Time) request {
	r := request{Tick: Tick{e.Name, at}, stored: e.Definition}
	if e.job != nil {
		r.args = e.job.Args
	}
	return r
}

// errBadArgs is wrapped by a failure that may be one tick's alone.
var errBadArgs = errors.New("bad Args")

func (c checker) argsOf(r request) (args river.JobArgs, err error) {
	if r.args == nil {
		return c.load(r.stored, r.Tick)
	}
	if args, err = c.call(r.args, r.Tick); err != nil {
		return nil, fmt.Errorf("%w: %w", errBadArgs, err)
	}
	return args, nil
}

// call calls a Job's Args function, and checks what it returns.
func (c checker) call(f func(Tick) river.JobArgs, tick Tick) (args river.JobArgs, err error) {
	err = guard.Recover(func() error {
		args = f(tick)
		_, err := c.check(tick, args)
		return err
	})
	return args, err
}

// An inserted holds a job's ID for each request, or else the fault that left
// them all without one, and the request that is to blame if that is known.
type inserted = guard.Outcome[[]int64]

// insert fails only if the database does. If the fault is with one of the jobs,
// or with the program's code for them, the transaction is left as it was.
func (b *batch) insert(ctx context.Context, requests []request, patience time.Duration) (inserted, error) {
	if len(requests) == 0 {
		return inserted{}, nil
	}
	savepoint, err := b.tx.Begin(ctx)
	if err != nil {
		return inserted{}, err
	}
	ctx = context.WithValue(ctx, insertionKey{}, &insertion{now: b.Now})
	result := guard.Call(ctx, savepoint, patience, func(ctx context.Context, tx pgx.Tx) ([]int64, error) {
		return b.insertMany(ctx, tx, requests)
	})
	if result.Err == nil {
		return result, savepoint.Commit(ctx)
	}
	if savepoint.Conn().PgConn().TxStatus() == 'E' { // the error is this connection's, not a hook's own
		switch table.Class(result.Err) {
		case "08", "25", "40", "42", "53", "55", "57", "58", "XX": // connection, read-only, deadlock, rights, resources, locks, ...
			return result, result.Err
		case "22": // data exception
			result.Err = fmt.Errorf("%w: PostgreSQL cannot store the job: %w", errBadArgs, result.Err)
		}
	}
	if err := savepoint.Rollback(ctx); err != nil {
		return result, errors.Join(result.Err, err)
	}
	if errors.Is(result.Err, guard.ErrStalled) {
		result.Err = fmt.Errorf("%w for %v in its Args or in River's hooks", result.Err, patience)
	}
	if len(requests) == 1 {
		result.Item = 0
	} else if result.Item >= len(requests) { // middleware has called River twice
		result.Item = guard.Nobody
	}
	return result, nil
}

// insertAll is insert for a caller who wants any fault as an error.
func (b *batch) insertAll(ctx context.Context, requests []request) ([]int64, error) {
	result, err := b.insert(ctx, requests, fullPatience)
	return result.Value, cmp.Or(err, result.Err)
}

func (s *Scheduler) insertMany(ctx context.Context, tx pgx.Tx, requests []request) ([]int64, error) {
	params := make([]river.InsertManyParams, len(requests))
	for i, r := range requests {
		if err := guard.Begin(ctx, i); err != nil {
			return nil, err
		}
		args, err := s.checker.argsOf(r)
		if err != nil {
			return nil, err
		}
		params[i] = river.InsertManyParams{Args: args, InsertOpts: unique}
	}
	if err := guard.Begin(ctx, guard.Nobody); err != nil {
		return nil, err
	}
	results, err := s.inserter.InsertManyTx(ctx, tx, params)
	if err != nil {
		return nil, err
	}
	if len(results) != len(requests) {
		return nil, fmt.Errorf("River's middleware returned %d jobs for %d", len(results), len(requests)) //nolint:staticcheck // a name
	}
	ids := make([]int64, len(results))
	for i, result := range results {
		ids[i] = result.Job.ID
	}
	return ids, nil
}
