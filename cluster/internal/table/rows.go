package table

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
	"github.com/riverqueue/river/rivertype"
)

// MaxName is the most bytes in a name. An index entry holds about 2,700.
const MaxName = 2000

// A Row is one schedule. The migrations describe its columns.
type Row struct {
	Name string
	Definition
	Progress
}

// A Definition is what a schedule is. A nil []byte is NULL.
type Definition struct {
	Trigger          string
	Since            time.Time
	Kind             string
	Args, Options    []byte
	CatchUp          int16
	Window           time.Duration
	SkipIfUnfinished bool
	AddedBy          int64
	Records          []byte
}

// Progress is how far a schedule has come. A zero time is NULL.
type Progress struct {
	Paused           bool
	Next, Due, Last  time.Time
	LastJob, Skipped int64
	Alone            bool
	Failures         int32
	Error            string
}

var columns = []string{
	"name", "trigger", "since", "kind", "args", "options", "catch_up", "catch_up_window", "skip_if_unfinished", "added_by", "records",
	"paused", "next_at", "due_at", "last_at", "last_job", "skipped", "alone", "failures", "error",
}

type nullTime = zeronull.Timestamptz

func (tx Tx) rows(ctx context.Context, query string, args ...any) ([]Row, error) {
	rows, _ := tx.Query(ctx, tx.table.sql[query], args...) // CollectRows returns the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (r Row, err error) {
		err = row.Scan(&r.Name, &r.Trigger, &r.Since, &r.Kind, &r.Args, &r.Options, &r.CatchUp, &r.Window, &r.SkipIfUnfinished, &r.AddedBy, &r.Records,
			&r.Paused, (*nullTime)(&r.Next), (*nullTime)(&r.Due), (*nullTime)(&r.Last), &r.LastJob, &r.Skipped, &r.Alone, &r.Failures, &r.Error)
		r.Next, r.Last = r.Next.UTC(), r.Last.UTC()
		return r, err
	})
}

// ClaimDue locks the stored schedules that have been due longest, and that
// nobody else has locked.
func (tx Tx) ClaimDue(ctx context.Context, alone bool, limit int) ([]Row, error) {
	return tx.rows(ctx, "claim_due", alone, limit)
}

// ClaimNamed locks those of the rows that nobody else has. It makes a row that
// is switched off for a name that has none.
func (tx Tx) ClaimNamed(ctx context.Context, names []string) ([]Row, error) {
	if _, err := tx.Exec(ctx, tx.table.sql["reserve"], names); err != nil {
		return nil, err
	}
	return tx.rows(ctx, "claim_named", names)
}

// Lock waits for the rows that exist.
func (tx Tx) Lock(ctx context.Context, names ...string) ([]Row, error) {
	return tx.rows(ctx, "lock", names)
}

// List returns rows in the order of their names' bytes, from first on and
// strictly after after.
func (tx Tx) List(ctx context.Context, first, after string, limit int) ([]Row, error) {
	return tx.rows(ctx, "list", first, after, limit)
}

// Insert adds the rows that are new, and returns their names. It locks the
// others, in the order given.
func (tx Tx) Insert(ctx context.Context, rows []*Row) ([]string, error) {
	return tx.write(ctx, false, rows)
}

// Write stores whole rows, where they differ from the table's.
func (tx Tx) Write(ctx context.Context, rows []*Row) error {
	_, err := tx.write(ctx, true, rows)
	return err
}

func (tx Tx) write(ctx context.Context, overwrite bool, rows []*Row) ([]string, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	written, _ := tx.Query(ctx, tx.table.sql["write"], append([]any{
		overwrite,
		column(rows, func(r *Row) string { return r.Name }),
		column(rows, func(r *Row) string { return r.Trigger }),
		column(rows, func(r *Row) time.Time { return r.Since }),
		column(rows, func(r *Row) string { return r.Kind }),
		column(rows, func(r *Row) pgtype.Text { return text(r.Args) }),
		column(rows, func(r *Row) pgtype.Text { return text(r.Options) }),
		column(rows, func(r *Row) int16 { return r.CatchUp }),
		column(rows, func(r *Row) time.Duration { return r.Window }),
		column(rows, func(r *Row) bool { return r.SkipIfUnfinished }),
		column(rows, func(r *Row) int64 { return r.AddedBy }),
		column(rows, func(r *Row) pgtype.Text { return text(r.Records) }),
	}, progress(rows)...)...)
	return pgx.CollectRows(written, pgx.RowTo[string])
}

// Advance stores the Progress of rows.
func (tx Tx) Advance(ctx context.Context, rows []*Row) error {
	if len(rows) == 0 {
		return nil
	}
	names := column(rows, func(r *Row) string { return r.Name })
	_, err := tx.Exec(ctx, tx.table.sql["advance"], append([]any{names}, progress(rows)...)...)
	return err
}

func progress(rows []*Row) []any {
	return []any{
		column(rows, func(r *Row) bool { return r.Paused }),
		column(rows, func(r *Row) pgtype.Timestamptz { return instant(r.Next) }),
		column(rows, func(r *Row) pgtype.Timestamptz { return instant(r.Due) }),
		column(rows, func(r *Row) pgtype.Timestamptz { return instant(r.Last) }),
		column(rows, func(r *Row) int64 { return r.LastJob }),
		column(rows, func(r *Row) int64 { return r.Skipped }),
		column(rows, func(r *Row) bool { return r.Alone }),
		column(rows, func(r *Row) int32 { return r.Failures }),
		column(rows, func(r *Row) string { return r.Error }),
	}
}

func text(b []byte) pgtype.Text { return pgtype.Text{String: string(b), Valid: b != nil} }

func instant(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

// column must be given a type that pgx can encode without asking the server,
// which it does not do in the modes that a pool behind PgBouncer may have.
func column[T any](rows []*Row, field func(*Row) T) pgtype.FlatArray[T] {
	values := make([]T, len(rows))
	for i, r := range rows {
		values[i] = field(r)
	}
	return values
}

// Delete removes a row.
func (tx Tx) Delete(ctx context.Context, name string) error {
	_, err := tx.Exec(ctx, tx.table.sql["delete"], name)
	return err
}

// JobStates returns the states of those jobs that River still has.
func (tx Tx) JobStates(ctx context.Context, ids []int64) (map[int64]rivertype.JobState, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var id int64
	var state rivertype.JobState
	states := map[int64]rivertype.JobState{}
	rows, _ := tx.Query(ctx, tx.table.sql["job_states"], ids)
	_, err := pgx.ForEachRow(rows, []any{&id, &state}, func() error {
		states[id] = state
		return nil
	})
	return states, err
}
