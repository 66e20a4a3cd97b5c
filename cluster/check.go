package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
)

// A checker has River prepare an insert and stop short of the database. So a
// job is judged by River's own rules, and by the very key that it would get.
type checker struct{ dryRun *river.Client[pgx.Tx] }

func newChecker(c *river.Config) (checker, error) {
	stop := func(_ context.Context, params []*rivertype.JobInsertParams, _ func(context.Context) ([]*rivertype.JobInsertResult, error)) ([]*rivertype.JobInsertResult, error) {
		return []*rivertype.JobInsertResult{{Job: &rivertype.JobRow{UniqueKey: params[0].UniqueKey}}}, nil
	}
	client, err := river.NewClient(riverpgxv5.New(nil), &river.Config{
		Middleware:          []rivertype.Middleware{river.JobInsertMiddlewareFunc(stop)},
		SkipUnknownJobCheck: c.SkipUnknownJobCheck,
		Workers:             c.Workers,
	})
	return checker{client}, err
}

// check reports an error unless River accepts args and keys them on tick alone.
func (c checker) check(tick Tick, args river.JobArgs) error {
	if args == nil {
		return errors.New("the Args function returned nil")
	}
	got, err := c.key(args)
	if err != nil {
		return fmt.Errorf("a %T cannot be inserted: %w", args, err)
	}
	want, err := c.key(bareTick{tick, args.Kind()})
	if err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return fmt.Errorf(`a %T would not be unique on its tick: it must embed the Tick that Args is given, `+
			`unchanged and with no json tag, and have no river:"unique" field of its own`, args)
	}
	return nil
}

func (c checker) key(args river.JobArgs) ([]byte, error) {
	result, err := c.dryRun.InsertTx(context.Background(), nil, args, uniqueOpts())
	if err != nil {
		return nil, err
	}
	return result.Job.UniqueKey, nil
}

// A bareTick is the least that Args could return.
type bareTick struct {
	Tick
	kind string
}

func (b bareTick) Kind() string { return b.kind }
