package cluster

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

func TestRacingReplicasMigrateOnce(t *testing.T) {
	w := realWorld(t)
	w.reconnect(func(c *pgxpool.Config) {
		c.MaxConns, c.ConnConfig.RuntimeParams["default_transaction_isolation"] = 8, "serializable"
	})
	var race sync.WaitGroup
	for i := range 8 {
		s := w.scheduler(nil)
		race.Go(func() {
			if i%2 == 0 {
				wantError(t, s.Migrate(t.Context()), "")
			} else {
				wantError(t, s.Put(t.Context(), stored(t, "a", hourly)), "")
			}
		})
	}
	race.Wait()
	if got := column[int](w, "SELECT version FROM cronexpr_migration ORDER BY 1"); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("got the migrations %v", got)
	}
	w.exec("INSERT INTO cronexpr_migration VALUES (3)") // by a later release
	must(t, w.scheduler(nil).Migrate(t.Context()))
}

func TestRiversSchemaMustBeNewEnough(t *testing.T) {
	for version, want := range map[int]string{-1: "no table river_job; run River's migrations", 5: "River's schema is too old", 6: ""} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			t.Parallel()
			w := &world{T: t, pool: pgtest.Schema(t, version)}
			s := w.scheduler(nil)
			wantError(t, s.Migrate(t.Context()), want)
			wantError(t, s.Put(t.Context(), stored(t, "a", secondly)), want)
			if want != "" {
				wantError(t, s.Run(t.Context()), want)
				return
			}
			start(t, s)
			w.await("SELECT count(*) > 0 FROM river_job")
		})
	}
}

func TestTablesGoBesideRivers(t *testing.T) {
	for _, way := range []string{"Schema", "search path"} {
		t.Run(way, func(t *testing.T) {
			w := realWorld(t)
			schema := column[string](w, "SELECT current_schema()")[0]
			elsewhere, config := &world{T: t, pool: pgtest.Schema(t, -1)}, &river.Config{Schema: schema}
			if way == "search path" {
				config = nil
				elsewhere.reconnect(func(c *pgxpool.Config) { c.ConnConfig.RuntimeParams["search_path"] += "," + schema })
			}
			start(t, elsewhere.scheduler(config, coded(t, "a", secondly)))
			w.await("SELECT count(*) > 0 FROM river_job")
			w.await("SELECT count(*) = 1 FROM cronexpr_schedule")
		})
	}
}

func TestRoleThatMayNotCreateTables(t *testing.T) {
	w := realWorld(t)
	admin, name := w.scheduler(nil), column[string](w, "SELECT current_schema()")[0]
	grant := fmt.Sprintf(`GRANT USAGE ON SCHEMA %s TO %[1]s; GRANT USAGE ON ALL SEQUENCES IN SCHEMA %[1]s TO %[1]s;
		GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %[1]s TO %[1]s`, name)
	w.exec("CREATE ROLE " + name + "; " + grant)
	app := &world{T: t, pool: w.pool}
	app.reconnect(func(c *pgxpool.Config) { c.ConnConfig.RuntimeParams["role"] = name })
	wantError(t, app.scheduler(nil).Run(t.Context()), "call Migrate as a role that may create tables")

	must(t, admin.Migrate(t.Context()))
	w.exec(grant)
	start(t, app.scheduler(nil, coded(t, "a", secondly)))
	w.await("SELECT count(*) > 1 FROM river_job")
	app.wantReports()
}

// atFirstMigration makes the tables as the release before this one did.
func (w *world) atFirstMigration() {
	step, err := os.ReadFile("internal/table/migrations/001_schedules.sql")
	must(w.T, err)
	w.exec(string(step) + "CREATE TABLE cronexpr_migration (version integer PRIMARY KEY); INSERT INTO cronexpr_migration VALUES (1)")
}

func TestSecondMigrationKeepsRowsAndRights(t *testing.T) {
	w := newWorld(t)
	w.atFirstMigration()
	role := column[string](w, "SELECT current_schema()")[0]
	w.exec(fmt.Sprintf(`CREATE ROLE %s; GRANT USAGE ON SCHEMA %[1]s TO %[1]s; GRANT USAGE ON ALL SEQUENCES IN SCHEMA %[1]s TO %[1]s;
		GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %[1]s TO %[1]s`, role))
	w.exec(`INSERT INTO cronexpr_schedule (name, trigger, kind, args, paused, next_at, due_at, last_at) VALUES
		('hourly', 'CRON_TZ=UTC 0 * * * *', 'note', '{}', false, '2000-01-01 01:00Z', '2000-01-01 01:00Z', NULL),
		('owed', '@once 2000-01-01T00:30:00Z', 'note', '{}', true, NULL, NULL, NULL),
		('done', '@once 2000-01-01T00:30:00Z', 'note', '{}', true, NULL, NULL, '2000-01-01 00:30Z')`)
	must(t, w.scheduler(nil).Migrate(t.Context()))

	w.jump("01:00")
	w.reconnect(func(c *pgxpool.Config) { c.ConnConfig.RuntimeParams["role"] = role })
	s := w.replica(nil)
	must(t, errors.Join(s.Resume(t.Context(), "owed"), s.Resume(t.Context(), "done")))
	w.settle(s)
	w.wantJobs("hourly", "01:00")
	w.wantJobs("owed", "00:30")
	w.wantJobs("done")
}

// Running replicas would wait behind a migration that waited for a backup.
func TestMigrationGivesWayWhileTheTableIsInUse(t *testing.T) {
	w := realWorld(t)
	w.atFirstMigration()
	backup, err := w.pool.Begin(t.Context())
	must(t, err)
	defer func() { _ = backup.Rollback(t.Context()) }()
	_, err = backup.Exec(t.Context(), "SELECT FROM cronexpr_schedule")
	must(t, err)
	migrated := make(chan error)
	go func() { migrated <- w.scheduler(nil).Migrate(t.Context()) }()
	w.await("SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'cronexpr_schedule'::regclass AND NOT granted)")
	w.exec("SET LOCAL lock_timeout = '1min'; UPDATE cronexpr_schedule SET skipped = 0")
	must(t, backup.Commit(t.Context()))
	must(t, <-migrated)
}

// record does as a replica of the first release did at its start.
func (w *world) record(name, trigger, since string) {
	w.exec(`INSERT INTO river_job (kind, queue, state, args) VALUES ('cronexpr_schedule', 'cronexpr_schedule', 'pending',
		jsonb_build_object('cron_name', $1::text, 'cron_schedule', $2::text, 'cron_since', $3::text))`, name, trigger, at(since).Format(time.RFC3339))
}

func TestRecordsOfTheFirstRelease(t *testing.T) {
	const rate = "@every 1h30m0s from 1999-12-31T23:00:00Z"
	const onTheHour, atHalfPast = "CRON_TZ=UTC 0 * * * *", "CRON_TZ=UTC 30 * * * *"
	for name, test := range map[string]struct {
		records        []string
		since, trigger string
		retention      time.Duration
		want           []string
	}{
		"caught up":                  {[]string{onTheHour}, "00:00", hourly, 0, []string{"05:00"}},
		"a rate":                     {[]string{rate}, "00:00", rate, 0, []string{"05:00"}},
		"bounds":                     {[]string{onTheHour}, "00:00", hourly + " from 2000-01-01T00:00:00Z until 2000-01-01T03:00:00Z", 0, []string{"03:00"}},
		"changed and back":           {[]string{onTheHour, atHalfPast}, "00:00", hourly, 0, []string{"05:00"}},
		"changed":                    {[]string{atHalfPast}, "00:00", hourly, 0, nil},
		"deployed after a fire time": {[]string{onTheHour}, "05:05", hourly, 0, nil},
		"its job may be gone":        {[]string{onTheHour}, "00:00", hourly, 30 * time.Minute, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.jump("05:20")
			for _, name := range []string{"added", "stored", "retired"} {
				for _, trigger := range test.records {
					w.record(name, trigger, test.since)
				}
			}
			config := &river.Config{CancelledJobRetentionPeriod: test.retention, DiscardedJobRetentionPeriod: -1}
			s := w.replica(config, coded(t, "added", test.trigger))
			w.put(s, stored(t, "stored", test.trigger))
			w.settle(s)
			w.wantJobs("added", test.want...)
			w.wantJobs("stored", test.want...)
			w.wantJobs("retired")
			if n := column[int](w, "SELECT count(*) FROM river_job WHERE kind = 'cronexpr_schedule'")[0]; n > 0 {
				t.Errorf("%d records are left", n)
			}
			must(t, s.Delete(t.Context(), "retired"))
		})
	}
}
