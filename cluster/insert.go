package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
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
	items []int // for each job whose hooks have yet to run, the index of its request
}

type insertionKey struct{}

// firstHook runs for each job before the program's hooks do. It notes which job
// that is, so that a hook's failure can be blamed on the right schedule.
type firstHook struct{ river.PluginDefaults }

func (*firstHook) InsertBegin(ctx context.Context, params *rivertype.JobInsertParams) error {
	in, ok := ctx.Value(insertionKey{}).(*insertion)
	if !ok { // middleware has swapped the context
		return nil
	}
	if params.ScheduledAt == nil { // by River's default, a fast clock here would delay the job
		params.ScheduledAt = new(in.now)
	}
	item := guard.Nobody // if middleware has called River twice
	if len(in.items) > 0 {
		item, in.items = in.items[0], in.items[1:]
	}
	return guard.Begin(ctx, item)
}

// A request is a fire time that is to get a job. It shares nothing that changes,
// as an insert that has been abandoned may still be reading it.
type request struct {
	Tick
	stored table.Definition
	args   func(Tick) river.JobArgs // nil if they are stored

	priority int // zero for that of the arguments
}

func (e entry) request(at time.Time) request {
	r := request{Tick: Tick{e.Name, at}, stored: e.Definition}
	if e.job != nil {
		r.args = e.job.Args
	}
	return r
}

// argsOf returns a request's arguments, and about how many bytes they take.
func (c checker) argsOf(r request) (args river.JobArgs, size int, err error) {
	if r.args != nil {
		return c.call(r.args, r.Tick)
	}
	args, err = load(r.stored, r.Tick)
	return args, len(r.stored.Args), err
}

// call calls a Job's Args function, and checks what it returns.
func (c checker) call(f func(Tick) river.JobArgs, tick Tick) (args river.JobArgs, size int, err error) {
	err = guard.Recover(func() error {
		args = f(tick)
		text, err := c.check(tick, args)
		size = len(text)
		return err
	})
	if err != nil {
		return nil, 0, fmt.Errorf("bad Args: %w", err)
	}
	return args, size, nil
}

// A newJob is River's answer to a request.
type newJob struct {
	id        int64
	duplicate bool // the fire time had this job already
}

// An insertResult holds a job for each request, or else the fault that left them
// all without one, and the request that is to blame if that is known.
type insertResult = guard.Outcome[[]newJob]

// insert fails only if the database does. If the fault is with one of the jobs,
// or with the program's code for them, the transaction is left as it was.
func (b *batch) insert(ctx context.Context, requests []request, patience time.Duration) (insertResult, error) {
	if len(requests) == 0 {
		return insertResult{}, nil
	}
	savepoint, err := b.tx.Begin(ctx)
	if err != nil {
		return insertResult{}, err
	}
	now := b.now // a call that is abandoned may outlive the batch
	result := guard.Call(ctx, savepoint, patience, func(ctx context.Context, tx pgx.Tx) ([]newJob, error) {
		return b.insertMany(ctx, tx, requests, now)
	})
	if result.Err == nil {
		return result, savepoint.Commit(ctx)
	}
	if savepoint.Conn().PgConn().TxStatus() == 'E' { // the error is this connection's, not a hook's own
		switch table.Class(result.Err) {
		case "08", "25", "40", "42", "53", "55", "57", "58", "XX": // connection, read-only, deadlock, rights, resources, locks, ...
			return result, result.Err
		case "22": // data exception
			result.Err = fmt.Errorf("PostgreSQL cannot store the job: %w", result.Err)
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
	}
	return result, nil
}

// insertAll is insert for a caller who wants any fault as an error.
func (b *batch) insertAll(ctx context.Context, requests []request) ([]newJob, error) {
	result, err := b.insert(ctx, requests, fullPatience)
	return result.Value, cmp.Or(err, result.Err)
}

// A group is jobs of one kind, and the index of each one's request.
type group struct {
	params []river.InsertManyParams
	items  []int
}

// insertMany calls River once for each kind, as River runs the middleware of
// any kind in a call on all its jobs. It holds about batchBytes at a time.
func (s *Scheduler) insertMany(ctx context.Context, tx pgx.Tx, requests []request, now time.Time) ([]newJob, error) {
	jobs := make([]newJob, len(requests))
	for i := 0; i < len(requests); {
		groups := map[string]group{}
		for total := 0; i < len(requests) && total < batchBytes; i++ {
			if err := guard.Begin(ctx, i); err != nil {
				return nil, err
			}
			args, size, err := s.checker.argsOf(requests[i])
			if err != nil {
				return nil, err
			}
			total += size
			g, opts := groups[args.Kind()], &river.InsertOpts{UniqueOpts: unique.UniqueOpts, Priority: requests[i].priority}
			groups[args.Kind()] = group{append(g.params, river.InsertManyParams{Args: args, InsertOpts: opts}), append(g.items, i)}
		}
		for _, kind := range slices.Sorted(maps.Keys(groups)) {
			if err := s.insertGroup(ctx, tx, groups[kind], now, jobs); err != nil {
				return nil, err
			}
		}
	}
	return jobs, nil
}

// insertGroup fills in the elements of jobs that belong to g.
func (s *Scheduler) insertGroup(ctx context.Context, tx pgx.Tx, g group, now time.Time, jobs []newJob) error {
	if err := guard.Begin(ctx, guard.Nobody); err != nil {
		return err
	}
	results, err := s.inserter.InsertManyTx(context.WithValue(ctx, insertionKey{}, &insertion{now, g.items}), tx, g.params)
	if err != nil {
		return err
	}
	if len(results) != len(g.params) {
		return fmt.Errorf("River's middleware returned %d jobs for %d", len(results), len(g.params)) //nolint:staticcheck // a name
	}
	for i, result := range results {
		jobs[g.items[i]] = newJob{result.Job.ID, result.UniqueSkippedAsDuplicate}
	}
	return nil
}
