-- Replicas that know only migration 1 go on working with these tables. Later ones
-- share the row -2 of cronexpr_replica, whose seen_at shows when the clock has been
-- set back. They write that id to added_by, so that the former leave a Job's trigger alone.

ALTER TABLE cronexpr_schedule
    ADD missed      bigint NOT NULL DEFAULT 0,
    ADD outcome     text NOT NULL DEFAULT '', -- of the latest fire time: enqueued, skipped or missed
    ADD held_at     timestamptz CHECK (isfinite(held_at)),     -- while paused, what next_at was
    ADD disputed_at timestamptz CHECK (isfinite(disputed_at)); -- since when a replica has had another definition of this Job

UPDATE cronexpr_schedule SET held_at = greatest(since, last_at + interval '1 microsecond') WHERE paused;

-- With the name in the index, a replica can step over rows that it cannot handle.
DROP INDEX cronexpr_schedule_due;
CREATE INDEX cronexpr_schedule_due ON cronexpr_schedule (alone, due_at, name) WHERE due_at IS NOT NULL;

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
