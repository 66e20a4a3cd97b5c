package table

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Range is a stretch of the queue of rows, which is in the order of Due and
// then of Name. The rows that are Alone have a queue of their own.
type Range struct {
	Alone    bool
	FromDue  time.Time
	FromName string
	Until    time.Time
}

// At returns the rest of r from row on.
func (r Range) At(row *Row) Range {
	r.FromDue, r.FromName = row.Due, row.Name
	return r
}

// Past returns the rest of r after row.
func (r Range) Past(row *Row) Range {
	r.FromDue, r.FromName = row.Due, row.Name+"\x01" // the least name that is greater, as none has a NUL
	return r
}

// Peek returns the first rows of r without locking them. They have only what
// tells who can handle them, and their Args say only whether they are nil.
func (tx Tx) Peek(ctx context.Context, r Range, limit int) ([]*Row, error) {
	rows, _ := tx.Query(ctx, tx.table.sql["peek"], r.Alone, r.FromDue, r.FromName, r.Until, limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Row, error) {
		r := new(Row)
		return r, row.Scan(&r.Name, &r.Trigger, &r.Kind, &r.Args, &r.Options, &r.Due, &r.Error)
	})
}

// ClaimDue locks the first rows of r that nobody else has locked. If they take
// more than maxBytes it returns only the first of them, and cut is true.
func (tx Tx) ClaimDue(ctx context.Context, r Range, limit, maxBytes int) (claimed []*Row, cut bool, err error) {
	rows, _ := tx.Query(ctx, tx.table.sql["claim_due"], r.Alone, r.FromDue, r.FromName, r.Until, limit)
	defer rows.Close()
	for size := 0; size < maxBytes && rows.Next(); cut = size >= maxBytes {
		row, err := scan(rows)
		if err != nil {
			return nil, false, err
		}
		claimed = append(claimed, row)
		size += row.Size()
	}
	rows.Close()
	return claimed, cut, rows.Err()
}
