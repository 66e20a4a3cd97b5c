-- $schema. stands for River's schema, and $columns for those of a Row.

-- name: poll
-- It looks no further ahead than it must, as the rows of a Put that has not
-- committed are in the index too.
SELECT now(),
    (SELECT min(due_at) FROM $schema.cronexpr_schedule WHERE args IS NOT NULL AND alone = $1 AND due_at <= now()) IS NOT NULL,
    (SELECT min(due_at) FROM $schema.cronexpr_schedule WHERE args IS NOT NULL AND alone = $1 AND due_at > now()
        AND due_at < now() + interval '1 second'),
    EXISTS (SELECT FROM $schema.cronexpr_replica WHERE seen_at > now() + $2::interval);

-- name: rewind
-- Of replicas that race to it, only the first finds rows in the future to move.
WITH moved AS (
    UPDATE $schema.cronexpr_replica SET started_at = now(), seen_at = now() WHERE seen_at > now() + $1::interval RETURNING id
)
UPDATE $schema.cronexpr_schedule SET since = now(), next_at = now(), due_at = now()
WHERE next_at > now() AND EXISTS (SELECT FROM moved);

-- name: beat
-- It comes just before a claim, and is not worth a wait for the disk.
INSERT INTO $schema.cronexpr_replica (id, started_at, seen_at) VALUES ($1, $2, now())
ON CONFLICT (id) DO UPDATE SET started_at = excluded.started_at, seen_at = excluded.seen_at
RETURNING set_config('synchronous_commit', 'off', true);

-- name: replicas
SELECT id, started_at, seen_at FROM $schema.cronexpr_replica;

-- name: evict
-- The server's own timeouts do not end a session whose client froze in the
-- middle of sending a statement or of reading its result.
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE application_name = $1 AND usename = session_user AND datname = current_database()
    AND state = 'active' AND wait_event_type = 'Client' AND query_start < now() - $2::interval;

-- name: claim_due
SELECT $columns FROM $schema.cronexpr_schedule
WHERE args IS NOT NULL AND alone = $1 AND due_at <= now()
ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED;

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
SELECT $columns FROM $schema.cronexpr_schedule WHERE name >= $1 AND name > $2 ORDER BY name LIMIT $3;

-- name: write
-- A row that exists is locked, whether or not $1 lets it be overwritten.
INSERT INTO $schema.cronexpr_schedule AS s ($columns)
SELECT * FROM unnest($2::text[], $3::text[], $4::timestamptz[], $5::text[], $6::text[]::jsonb[], $7::text[]::jsonb[], $8::smallint[],
    $9::interval[], $10::boolean[], $11::bigint[], $12::text[]::jsonb[], $13::boolean[], $14::timestamptz[], $15::timestamptz[],
    $16::timestamptz[], $17::bigint[], $18::bigint[], $19::boolean[], $20::integer[], $21::text[])
ON CONFLICT (name) DO UPDATE SET ($columns) = ($excluded.columns)
WHERE $1 AND ($s.columns) IS DISTINCT FROM ($excluded.columns)
RETURNING name;

-- name: advance
UPDATE $schema.cronexpr_schedule AS s
SET (paused, next_at, due_at, last_at, last_job, skipped, alone, failures, error) =
    (n.paused, n.next_at, n.due_at, n.last_at, n.last_job, n.skipped, n.alone, n.failures, n.error)
FROM unnest($1::text[], $2::boolean[], $3::timestamptz[], $4::timestamptz[], $5::timestamptz[], $6::bigint[], $7::bigint[],
    $8::boolean[], $9::integer[], $10::text[]) AS n (name, paused, next_at, due_at, last_at, last_job, skipped, alone, failures, error)
WHERE s.name = n.name;

-- name: delete
DELETE FROM $schema.cronexpr_schedule WHERE name = $1;

-- name: job_states
SELECT id, state::text FROM $schema.river_job WHERE id = ANY($1);

-- name: forget_replicas
DELETE FROM $schema.cronexpr_replica WHERE id IN (
    SELECT id FROM $schema.cronexpr_replica
    WHERE seen_at < now() - CASE id WHEN $1 THEN interval '30 days' ELSE interval '1 hour' END FOR UPDATE SKIP LOCKED);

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

-- name: take_records
-- The first release kept a pending job for each name and trigger that it had run.
-- Its replicas write them anew whenever they start, so this is not a numbered step.
WITH record AS (
    DELETE FROM $schema.river_job WHERE kind = 'cronexpr_schedule' AND state = 'pending'
    RETURNING id, args->>'cron_name' AS name, args->>'cron_schedule' AS trigger, args->'cron_since' AS since
), sighting AS (
    INSERT INTO $schema.cronexpr_replica (id, started_at, seen_at) SELECT $2::bigint, now(), now() WHERE EXISTS (SELECT FROM record)
    ON CONFLICT (id) DO UPDATE SET started_at = excluded.started_at, seen_at = excluded.seen_at
)
INSERT INTO $schema.cronexpr_schedule AS s (name, trigger, records)
SELECT name, (array_agg(trigger ORDER BY id DESC))[1], jsonb_object_agg(trigger, since)
FROM record WHERE octet_length(name) <= $1 AND trigger IS NOT NULL GROUP BY name ORDER BY name
ON CONFLICT (name) DO UPDATE SET records = excluded.records || s.records WHERE s.records IS NOT NULL;
