package table

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A migration's number is its place in the order of names. Each must leave the
// tables usable by the release before it, which runs on during a deployment.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

var migrations, _ = fs.Glob(migrationFiles, "migrations/*.sql") // fails only on a bad pattern

// ErrSchema is wrapped by the errors that last until somebody mends the database.
var ErrSchema = errors.New("the database is not ready")

// version returns how many migrations have been applied, and River's schema.
func (tx Tx) version(ctx context.Context) (version int, schema string, err error) {
	var river *string
	var hasUniqueStates, hasVersion bool
	err = tx.QueryRow(ctx, tx.table.sql["probe"], tx.table.prefix).Scan(&river, &hasUniqueStates, &hasVersion)
	switch {
	case err != nil:
		return 0, "", err
	case river == nil:
		return 0, "", fmt.Errorf("%w: it has no table %sriver_job; run River's migrations", ErrSchema, tx.table.prefix)
	case !hasUniqueStates:
		return 0, "", fmt.Errorf("%w: River's schema is too old, as unique jobs need its version 6; run River's migrations", ErrSchema)
	case hasVersion:
		err = tx.QueryRow(ctx, tx.table.sql["version"]).Scan(&version)
	}
	return version, *river, err
}

// IsMigrated reports whether the tables are as new as this release needs.
func (tx Tx) IsMigrated(ctx context.Context) (bool, error) {
	version, _, err := tx.version(ctx)
	return version >= len(migrations), err
}

// Migrate brings the tables up to date. It runs no DDL, and so needs no right
// to, if there is none to run.
func (t *Table) Migrate(ctx context.Context) error {
	for {
		err := t.Tx(ctx, 0, func(tx Tx) error { return tx.migrate(ctx) })
		if Class(err) == "42" { // syntax error or access rule violation
			return fmt.Errorf("%w: %w; call Migrate as a role that may create tables beside River's, "+
				"and grant this one SELECT, INSERT, UPDATE and DELETE on the cronexpr_ tables", ErrSchema, err)
		}
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != "55P03" { // anything but apply's lock_timeout
			return err
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return err
		}
	}
}

func (tx Tx) migrate(ctx context.Context) error {
	const lock = 0x63726f6e65787072 // "cronexpr"
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", int64(lock)); err != nil {
		return err
	}
	version, schema, err := tx.version(ctx)
	if err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		if err := tx.apply(ctx, schema, version+1); err != nil {
			return fmt.Errorf("migration %d: %w", version+1, err)
		}
	}
	return nil
}

// MigrateApart is Migrate on a connection of its own, for a caller who holds one
// of the pool's: others like it may be holding all the rest.
func (t *Table) MigrateApart(ctx context.Context) error {
	config := t.pool.Config()
	config.MinConns, config.MinIdleConns = 0, 0
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	return (&Table{pool, pool, t.prefix, t.sql}).Migrate(ctx)
}

// apply runs one migration in River's schema, which need not be the first of
// the search path. It waits only briefly for a table that is in use, as by a
// backup, because running replicas wait behind it.
func (tx Tx) apply(ctx context.Context, schema string, version int) error {
	step, err := migrationFiles.ReadFile(migrations[version-1])
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, fmt.Sprintf(`SET LOCAL search_path = %s; SET LOCAL lock_timeout = '500ms';
		CREATE TABLE IF NOT EXISTS cronexpr_migration (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());
		%s
		INSERT INTO cronexpr_migration (version) VALUES (%d)`, schema, step, version))
	return err
}
