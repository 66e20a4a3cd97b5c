package table

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
	"github.com/riverqueue/river/rivertype"
)

// MaxName is the most bytes in a name. An index entry holds about 2,700.
const MaxName = 2000

// A Row is one schedule. The migrations describe its columns. A zero time and a
// nil []byte are NULL.
type Row struct {
	Name string
	Definition
	Since, Disputed time.Time
	Records         []byte
	Progress
}

// A Definition is what the program says that a schedule is.
type Definition struct {
	Trigger          string
	Kind             string
	Args, Options    []byte
	CatchUp          int16
	Window           time.Duration
	SkipIfUnfinished bool
}

// Size is about how many bytes d takes.
func (d *Definition) Size() int { return len(d.Trigger) + len(d.Args) + len(d.Options) }

// Progress is how far a schedule has come.
type Progress struct {
	Paused                   bool
	Next, Due, Held, Last    time.Time
	LastJob, Skipped, Missed int64
	Outcome                  string
	Alone                    bool
	Failures                 int32
	Error                    string
}

var (
	progressColumns = []string{"paused", "next_at", "due_at", "held_at", "last_at", "last_job", "skipped", "missed", "outcome", "alone", "failures", "error"}
	columns         = slices.Concat([]string{
		"name", "trigger", "kind", "args", "options", "catch_up", "catch_up_window", "skip_if_unfinished", "since", "disputed_at", "records",
	}, progressColumns)
)

type nullTime = zeronull.Timestamptz

func scan(row pgx.CollectableRow) (*Row, error) {
	r := new(Row)
	err := row.Scan(&r.Name, &r.Trigger, &r.Kind, &r.Args, &r.Options, &r.CatchUp, &r.Window, &r.SkipIfUnfinished,
		&r.Since, (*nullTime)(&r.Disputed), &r.Records,
		&r.Paused, (*nullTime)(&r.Next), (*nullTime)(&r.Due), (*nullTime)(&r.Held), (*nullTime)(&r.Last),
		&r.LastJob, &r.Skipped, &r.Missed, &r.Outcome, &r.Alone, &r.Failures, &r.Error)
	r.Next, r.Last = r.Next.UTC(), r.Last.UTC()
	return r, err
}

func (tx Tx) rows(ctx context.Context, query string, args ...any) ([]*Row, error) {
	rows, _ := tx.Query(ctx, tx.table.sql[query], args...) // CollectRows returns the error
	return pgx.CollectRows(rows, scan)
}

// Read returns those of the rows that exist, without locking them.
func (tx Tx) Read(ctx context.Context, names []string) ([]*Row, error) {
	return tx.rows(ctx, "read", names)
}

// ClaimNamed locks those of the rows that nobody else has. For a name that has
// none it makes a row that is switched off, and has no Kind.
func (tx Tx) ClaimNamed(ctx context.Context, names []string) ([]*Row, error) {
	if _, err := tx.Exec(ctx, tx.table.sql["reserve"], names); err != nil {
		return nil, err
	}
	return tx.rows(ctx, "claim_named", names)
}

// Lock waits for the rows that exist.
func (tx Tx) Lock(ctx context.Context, names ...string) ([]*Row, error) {
	return tx.rows(ctx, "lock", names)
}

// A Filter selects the rows that meet any of its conditions, or all if it has none.
type Filter struct {
	Failing, Late, Skipping bool
	LateAfter               time.Duration
}

// List returns rows whose names start with prefix and come after after, in the
// order of their bytes.
func (tx Tx) List(ctx context.Context, prefix, after string, limit int, f Filter) ([]*Row, error) {
	rows, err := tx.rows(ctx, "list", prefix, after, limit, f.Failing, f.Late, f.Skipping, f.LateAfter)
	return slices.DeleteFunc(rows, func(r *Row) bool { return !strings.HasPrefix(r.Name, prefix) }), err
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
		column(rows, func(r *Row) string { return r.Kind }),
		column(rows, func(r *Row) pgtype.Text { return text(r.Args) }),
		column(rows, func(r *Row) pgtype.Text { return text(r.Options) }),
		column(rows, func(r *Row) int16 { return r.CatchUp }),
		column(rows, func(r *Row) time.Duration { return r.Window }),
		column(rows, func(r *Row) bool { return r.SkipIfUnfinished }),
		column(rows, func(r *Row) time.Time { return r.Since }),
		column(rows, func(r *Row) pgtype.Timestamptz { return instant(r.Disputed) }),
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
		column(rows, func(r *Row) pgtype.Timestamptz { return instant(r.Held) }),
		column(rows, func(r *Row) pgtype.Timestamptz { return instant(r.Last) }),
		column(rows, func(r *Row) int64 { return r.LastJob }),
		column(rows, func(r *Row) int64 { return r.Skipped }),
		column(rows, func(r *Row) int64 { return r.Missed }),
		column(rows, func(r *Row) string { return r.Outcome }),
		column(rows, func(r *Row) bool { return r.Alone }),
		column(rows, func(r *Row) int32 { return r.Failures }),
		column(rows, func(r *Row) string { return r.Error }),
	}
}

func text(b []byte) pgtype.Text { return pgtype.Text{String: string(b), Valid: b != nil} }

func instant(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

// column returns one field of all rows as an array. T must be a type that pgx can
// encode without asking the server, as it may not ask from behind PgBouncer.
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

// Forget deletes the rows of added jobs that have been overdue for 30 days, as
// no program seems to have them any more, except for those named.
func (tx Tx) Forget(ctx context.Context, keep []string) error {
	_, err := tx.Exec(ctx, tx.table.sql["forget_jobs"], keep)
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
