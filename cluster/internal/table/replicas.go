package table

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Poll is what a replica needs to know to sleep or to claim.
type Poll struct {
	Now  time.Time
	Due  bool      // a stored schedule is due, though another replica may have it
	Next time.Time // when the next one will be, if that is within a second

	// SetBack is true from a correction of the clock until a Rewind.
	SetBack bool
}

// Correction is how far the clock must go back to count as having been wrong,
// as in the runner. After a smaller step, schedules wait for it to catch up.
const Correction = 3 * time.Hour

// Rewind has every schedule plan from now, if the clock has been corrected.
func (t *Table) Rewind(ctx context.Context) error {
	return t.Tx(ctx, 0, func(tx Tx) error {
		_, err := tx.Exec(ctx, t.sql["rewind"], Correction)
		return err
	})
}

// Poll reads two entries of an index, however many schedules there are.
func (tx Tx) Poll(ctx context.Context, alone bool) (p Poll, err error) {
	err = tx.QueryRow(ctx, tx.table.sql["poll"], alone, Correction).Scan(&p.Now, &p.Due, (*nullTime)(&p.Next), &p.SetBack)
	return p, err
}

// Now reads the database's clock.
func (tx Tx) Now(ctx context.Context) (now time.Time, err error) {
	err = tx.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&now)
	return now.UTC(), err
}

// A Replica is the time for which one call of Run is known to have lasted.
type Replica struct {
	ID            int64
	Started, Seen time.Time
}

// FirstRelease is the ID of a Replica that stands for all of the first release's.
// They leave a trace only when they start, so it is kept for 30 days from the last.
const FirstRelease int64 = -1

// Beat notes that a replica is running. Its transaction must do nothing else
// that has to survive a crash.
func (tx Tx) Beat(ctx context.Context, id int64, started time.Time) error {
	_, err := tx.Exec(ctx, tx.table.sql["beat"], id, started)
	return err
}

// Replicas returns those that are running, and those that stopped lately.
func (tx Tx) Replicas(ctx context.Context) ([]Replica, error) {
	rows, _ := tx.Query(ctx, tx.table.sql["replicas"])
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Replica])
}

// Forget deletes replicas that stopped long ago, and the rows of added jobs
// that no program seems to have any more, except for those named.
func (tx Tx) Forget(ctx context.Context, keep []string) error {
	if _, err := tx.Exec(ctx, tx.table.sql["forget_replicas"], FirstRelease); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, tx.table.sql["forget_jobs"], keep)
	return err
}
