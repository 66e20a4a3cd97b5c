package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
)

// A store is what replicas share. Tests of timing have one in memory.
type store interface {
	// insert adds a tick's job, unless it is there.
	insert(ctx context.Context, args river.JobArgs) error

	// record adds r, unless it is there, and returns the Since that stands.
	record(ctx context.Context, r record) (time.Time, error)
}

// errUnstorable is wrapped by an insert that no retry could mend.
var errUnstorable = errors.New("PostgreSQL cannot store the job")

// A record says since when replicas have had a schedule, which tells a missed
// tick from one before the first deployment. Earlier jobs cannot tell that:
// River deletes last week's long before this week's is missed.
//
// It is kept as a pending job, which River neither works nor deletes, so it
// needs no table of its own. Its JSON and its kind are a stored format.
type record struct {
	Name     string    `json:"cron_name"     river:"unique"`
	Schedule string    `json:"cron_schedule" river:"unique"`
	Since    time.Time `json:"cron_since"`
}

func (record) Kind() string { return "cronexpr_schedule" }

// uniqueOpts make a key of the tagged fields alone, so that replicas agree even
// while a deployment changes a job's kind or queue. River's default states leave
// out cancelled and discarded, which would let a late replica revive such a job.
func uniqueOpts() *river.InsertOpts {
	return &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ExcludeKind: true, ByState: rivertype.JobStates()}}
}

const (
	// attemptTimeout ends an attempt on a connection that has gone silent.
	attemptTimeout = 10 * time.Second

	// If a machine vanishes between its INSERT and its COMMIT, the others wait
	// on its row until the server notices, which by default takes two hours.
	// And at a stricter isolation level, losing the race would be an error.
	beginQuery = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'"
)

type postgres struct {
	pool    *pgxpool.Pool
	jobs    *river.Client[pgx.Tx]
	records *river.Client[pgx.Tx] // has no Workers to demand one for a record, and no hooks
}

func newPostgres(pool *pgxpool.Pool, jobs *river.Client[pgx.Tx]) (*postgres, error) {
	records, err := river.NewClient(riverpgxv5.New(pool), &river.Config{Schema: jobs.Schema()})
	return &postgres{pool, jobs, records}, err
}

func (p *postgres) insert(ctx context.Context, args river.JobArgs) error {
	_, err := p.insertUnique(ctx, p.jobs, args, uniqueOpts())
	if strings.HasPrefix(sqlState(err), dataException) {
		return fmt.Errorf("%w: %w", errUnstorable, err)
	}
	return err
}

func (p *postgres) record(ctx context.Context, r record) (time.Time, error) {
	// River would ignore Pending if it came from an InsertOpts method.
	opts := uniqueOpts()
	opts.Pending, opts.Queue = true, r.Kind()
	row, err := p.insertUnique(ctx, p.records, r, opts)
	if sqlState(err) == undefinedTable {
		return time.Time{}, fmt.Errorf("%w; run River's migrations", err)
	}
	if err != nil {
		return time.Time{}, err
	}
	if err := json.Unmarshal(row.Job.EncodedArgs, &r); err != nil {
		return time.Time{}, fmt.Errorf("reading River job %d: %w", row.Job.ID, err)
	}
	return r.Since, nil
}

// insertUnique returns the new job, or the one that has its key.
func (p *postgres) insertUnique(ctx context.Context, client *river.Client[pgx.Tx], args river.JobArgs, opts *river.InsertOpts) (result *rivertype.JobInsertResult, err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	err = pgx.BeginTxFunc(ctx, p.pool, pgx.TxOptions{BeginQuery: beginQuery}, func(tx pgx.Tx) error {
		result, err = client.InsertTx(ctx, tx, args, opts)
		return err
	})
	return result, err
}

// SQLSTATE codes.
const (
	dataException  = "22" // a class, which has a NUL in JSON among others
	undefinedTable = "42P01"
)

func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}
