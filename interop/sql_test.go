package interop

import (
	"database/sql"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

// pgx has its own encoding, beside the one it has as a database/sql driver.
func TestExpressionInPostgreSQL(t *testing.T) {
	pool := pgtest.River(t)
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	_, err := db.ExecContext(t.Context(), "CREATE TABLE schedules (cron text)")
	must(t, err)

	const insert = "INSERT INTO schedules VALUES ($1) RETURNING cron, cron"
	from := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		stored cronexpr.Expression
		text   sql.NullString
	}{
		{cronexpr.MustParse("TZ=Europe/Paris 0 15 10 ? * 6#3"), sql.NullString{String: "CRON_TZ=Europe/Paris 0 15 10 ? * FRI#3", Valid: true}},
		{cronexpr.Expression{}, sql.NullString{}},
	} {
		for api, query := range map[string]func() pgx.Row{
			"database/sql": func() pgx.Row { return db.QueryRowContext(t.Context(), insert, c.stored) },
			"pgx":          func() pgx.Row { return pool.QueryRow(t.Context(), insert, c.stored) },
		} {
			var text sql.NullString
			read := cronexpr.MustParse("@daily") // which NULL has to clear
			must(t, query().Scan(&text, &read))
			if text != c.text || !read.Next(from).Equal(c.stored.Next(from)) {
				t.Errorf("%s: %q was stored as %+v and read as %q", api, c.stored, text, read)
			}
		}
	}
}
