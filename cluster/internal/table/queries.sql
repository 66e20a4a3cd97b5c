-- $schema. stands for River's schema, $columns for those of a Row, and $progress for those of its Progress.

-- name: clock
-- pg_locks is costly on a busy server, so it is read only if the time is past $1.
SELECT now(), CASE WHEN now() < $1 THEN false ELSE NOT EXISTS (
    SELECT FROM pg_locks WHERE relation = to_regclass($2 || 'cronexpr_schedule') AND mode IN ('RowShareLock', 'RowExclusiveLock')) END;

-- name: announce
LOCK TABLE $schema.cronexpr_schedule IN ROW EXCLUSIVE MODE;

-- name: rewind
-- Of replicas that race to it, only the first finds a reading in the future.
WITH corrected AS (
    UPDATE $schema.cronexpr_replica SET started_at = now(), seen_at = now() WHERE seen_at > now() + $1::interval RETURNING id
)
UPDATE $schema.cronexpr_schedule SET since = now(), next_at = now(), due_at = now()
WHERE next_at > now() AND EXISTS (SELECT FROM corrected);

-- name: note_clock
INSERT INTO $schema.cronexpr_replica AS r (id, started_at, seen_at) VALUES (-2, now(), now())
ON CONFLICT (id) DO UPDATE SET seen_at = now() WHERE r.seen_at < now() - interval '2 seconds';

-- name: evict
-- The server's own timeouts do not end a session whose client froze in the
-- middle of sending a statement or of reading its result.
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE application_name = $1 AND usename = session_user AND datname = current_database()
    AND state = 'active' AND wait_event_type = 'Client' AND query_start < now() - $2::interval;

-- name: peek
SELECT name, trigger, kind, CASE WHEN args IS NOT NULL THEN '{}' END, options, due_at, error FROM $schema.cronexpr_schedule
WHERE alone = $1 AND (due_at, name) >= ($2, $3) AND due_at <= $4 ORDER BY due_at, name LIMIT $5;

-- name: claim_due
SELECT $columns FROM $schema.cronexpr_schedule
WHERE alone = $1 AND (due_at, name) >= ($2, $3) AND due_at <= $4 ORDER BY due_at, name LIMIT $5 FOR UPDATE SKIP LOCKED;

-- name: read
SELECT $columns FROM $schema.cronexpr_schedule WHERE name = ANY($1);

-- name: reserve
-- Without NOT EXISTS it would wait for whoever is updating a row.
INSERT INTO $schema.cronexpr_schedule (name)
SELECT wanted FROM unnest($1::text[]) AS wanted
WHERE NOT EXISTS (SELECT FROM $schema.cronexpr_schedule WHERE name = wanted)
ORDER BY wanted ON CONFLICT DO NOTHING;

-- name: claim_named
SELECT $columns FROM $schema.cronexpr_schedule WHERE name = ANY($1) FOR UPDATE SKIP LOCKED;

-- name: lock
SELECT $columns FROM $schema.cronexpr_schedule WHERE name = ANY($1) FOR UPDATE;

-- name: list
SELECT $columns FROM $schema.cronexpr_schedule
WHERE name >= $1 AND name > $2 AND (NOT ($4 OR $5 OR $6)
    OR $4 AND error <> ''
    OR $5 AND (next_at < now() - $7::interval OR outcome = 'missed' AND next_at IS NOT NULL)
    OR $6 AND outcome = 'skipped' AND next_at IS NOT NULL)
ORDER BY name LIMIT $3;

-- name: write
-- A row that exists is locked, whether or not $1 lets it be overwritten.
INSERT INTO $schema.cronexpr_schedule AS s ($columns)
SELECT * FROM unnest($2::text[], $3::text[], $4::text[], $5::text[]::jsonb[], $6::text[]::jsonb[], $7::smallint[], $8::interval[],
    $9::boolean[], $10::timestamptz[], $11::timestamptz[], $12::text[]::jsonb[],
    $13::boolean[], $14::timestamptz[], $15::timestamptz[], $16::timestamptz[], $17::timestamptz[], $18::bigint[], $19::bigint[],
    $20::bigint[], $21::text[], $22::boolean[], $23::integer[], $24::text[])
ON CONFLICT (name) DO UPDATE SET ($columns) = ($excluded.columns), added_by = -2
WHERE $1 AND ($s.columns) IS DISTINCT FROM ($excluded.columns)
RETURNING name;

-- name: advance
UPDATE $schema.cronexpr_schedule AS s SET ($progress) = ($n.progress)
FROM unnest($1::text[], $2::boolean[], $3::timestamptz[], $4::timestamptz[], $5::timestamptz[], $6::timestamptz[], $7::bigint[],
    $8::bigint[], $9::bigint[], $10::text[], $11::boolean[], $12::integer[], $13::text[]) AS n (name, $progress)
WHERE s.name = n.name;

-- name: delete
DELETE FROM $schema.cronexpr_schedule WHERE name = $1;

-- name: job_states
SELECT id, state::text FROM $schema.river_job WHERE id = ANY($1);

-- name: forget_jobs
-- Only its row keeps a Once from running again.
DELETE FROM $schema.cronexpr_schedule WHERE name IN (
    SELECT name FROM $schema.cronexpr_schedule
    WHERE args IS NULL AND NOT paused AND coalesce(next_at, since) < now() - greatest(interval '30 days', catch_up_window)
        AND trigger NOT LIKE '%@once%' AND name NOT IN (SELECT unnest($1::text[]))
    FOR UPDATE SKIP LOCKED);

-- name: probe
-- River's version is told by what it made, as some keep no river_migration table.
SELECT (SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass($1 || 'river_job')),
    EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass($1 || 'river_job') AND attname = 'unique_states'),
    to_regclass($1 || 'cronexpr_migration') IS NOT NULL;

-- name: version
SELECT coalesce(max(version), 0) FROM $schema.cronexpr_migration;
