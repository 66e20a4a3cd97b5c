package table

import (
	"context"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// Clock reads the database's clock. From askFrom on it also says whether the
// table is quiet: no transaction is writing to it, so none can still commit a
// row that is due before now.
func (t *Table) Clock(ctx context.Context, askFrom time.Time) (now time.Time, quiet bool, err error) {
	err = t.db.QueryRow(ctx, t.sql["clock"], askFrom, t.prefix).Scan(&now, &quiet)
	return now.UTC(), quiet, err
}

// Announce makes the table not quiet until tx ends, as locking a row does.
func (tx Tx) Announce(ctx context.Context) error {
	_, err := tx.Exec(ctx, tx.table.sql["announce"])
	return err
}

// Now reads the database's clock. Call it after locking rows, so that no other
// transaction has dealt with them at a later time.
func (tx Tx) Now(ctx context.Context) (now time.Time, err error) {
	err = tx.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&now)
	return now.UTC(), err
}

// CheckClock has every schedule start afresh if the clock has been corrected
// since the last call by any replica. After a smaller step back, schedules wait
// for it to catch up.
func (t *Table) CheckClock(ctx context.Context) error {
	_, err := t.db.Exec(ctx, t.sql["rewind"], zone.Correction)
	if err == nil {
		_, err = t.db.Exec(ctx, t.sql["note_clock"])
	}
	return err
}
