package guard

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// slowTx takes a minute over each statement, or over reading its rows.
type slowTx struct{ pgx.Tx }

func (slowTx) Exec(context.Context, string, ...any) (pgconn.CommandTag, error) {
	time.Sleep(time.Minute)
	return pgconn.CommandTag{}, nil
}

func (slowTx) Query(context.Context, string, ...any) (pgx.Rows, error) { return slowRows{}, nil }

type slowRows struct{ pgx.Rows }

func (slowRows) Close() { time.Sleep(time.Minute) }

func TestBlame(t *testing.T) {
	const patience = time.Second
	// items spends the given time on each item in turn.
	items := func(ctx context.Context, times ...time.Duration) error {
		for i, d := range times {
			if err := Begin(ctx, i); err != nil {
				return err
			}
			time.Sleep(d)
		}
		return nil
	}
	errFailed := errors.New("failed")
	for name, test := range map[string]struct {
		f    func(context.Context, pgx.Tx) error
		err  error
		item int
	}{
		"one item stalls": {func(ctx context.Context, _ pgx.Tx) error { return items(ctx, patience/9, time.Minute, 0) }, ErrStalled, 1},
		"all are slow": {func(ctx context.Context, _ pgx.Tx) error {
			return items(ctx, patience/3, patience/3, patience/4, patience/3, patience/3)
		}, ErrStalled, Nobody},
		"one panics": {func(ctx context.Context, _ pgx.Tx) error { _ = items(ctx, 0, 0, 0); panic(errFailed) }, errFailed, 2},
		"the database is slow, and then fails": {func(ctx context.Context, tx pgx.Tx) error {
			_ = items(ctx, 0)
			_, _ = tx.Exec(ctx, "")
			rows, _ := tx.Query(ctx, "")
			rows.Close()
			return errFailed
		}, errFailed, Nobody},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := Call(t.Context(), slowTx{}, patience, func(ctx context.Context, tx pgx.Tx) (int, error) { return 0, test.f(ctx, tx) })
				if !errors.Is(o.Err, test.err) || o.Item != test.item {
					t.Errorf("got %v for item %d, want %v for %d", o.Err, o.Item, test.err, test.item)
				}
				time.Sleep(time.Hour)
			})
		})
	}
}

func TestAbandonedCallCannotUseTheTransaction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late := make(chan []error)
		Call(t.Context(), nil, time.Second, func(ctx context.Context, tx pgx.Tx) (int, error) {
			time.Sleep(time.Minute)
			_, exec := tx.Exec(ctx, "")
			_, query := tx.Query(ctx, "")
			late <- []error{exec, query, tx.QueryRow(ctx, "").Scan(), Begin(ctx, 0)}
			return 0, nil
		})
		for i, err := range <-late {
			if err == nil {
				t.Errorf("use %d succeeded", i)
			}
		}
	})
}
