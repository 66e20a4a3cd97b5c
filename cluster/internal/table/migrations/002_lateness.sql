-- Replicas that know only migration 1 go on working with these tables. They are
-- the only users of cronexpr_replica and of the column added_by.

ALTER TABLE cronexpr_schedule
    ADD missed      bigint NOT NULL DEFAULT 0,
    ADD outcome     text NOT NULL DEFAULT '', -- of the latest fire time: enqueued, skipped or missed
    ADD held_at     timestamptz CHECK (isfinite(held_at)),     -- while paused, what next_at was
    ADD disputed_at timestamptz CHECK (isfinite(disputed_at)); -- since when a replica has had another definition of this Job

UPDATE cronexpr_schedule SET held_at = greatest(since, last_at + interval '1 microsecond') WHERE paused;

-- With the name in the index, a replica can step over rows that it cannot handle.
DROP INDEX cronexpr_schedule_due;
CREATE INDEX cronexpr_schedule_due ON cronexpr_schedule (alone, due_at, name) WHERE due_at IS NOT NULL;

-- One row: a recent reading of the clock, which shows when it has been set back.
CREATE TABLE cronexpr_clock (seen_at timestamptz NOT NULL, id boolean PRIMARY KEY DEFAULT true CHECK (id));
INSERT INTO cronexpr_clock SELECT coalesce(max(seen_at), '-infinity') FROM cronexpr_replica;

-- Whoever may update the schedules may update that row.
DO $$
DECLARE grantee text;
BEGIN
    FOR grantee IN SELECT CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END
        FROM pg_class, aclexplode(relacl) AS acl WHERE oid = 'cronexpr_schedule'::regclass AND privilege_type = 'UPDATE'
    LOOP
        EXECUTE 'GRANT SELECT, UPDATE ON cronexpr_clock TO ' || grantee;
    END LOOP;
END $$;

-- The first release had no table. It kept a pending job for each name and
-- trigger that it had run, and those records become rows.
WITH record AS (
    DELETE FROM river_job WHERE kind = 'cronexpr_schedule' AND state = 'pending'
    RETURNING id, args->>'cron_name' AS name, args->>'cron_schedule' AS trigger, args->'cron_since' AS since
)
INSERT INTO cronexpr_schedule AS s (name, trigger, records)
SELECT name, (array_agg(trigger ORDER BY id DESC))[1], jsonb_object_agg(trigger, since)
FROM record WHERE octet_length(name) <= 2000 AND trigger IS NOT NULL GROUP BY name
ON CONFLICT (name) DO UPDATE SET records = excluded.records || s.records WHERE s.records IS NOT NULL;
