CREATE TABLE cronexpr_schedule (
    name               text COLLATE "C" PRIMARY KEY,

    -- What the schedule is.
    trigger            text NOT NULL DEFAULT '-',  -- the text form of a runner.Trigger
    since              timestamptz NOT NULL DEFAULT now() CHECK (isfinite(since)), -- when it got that trigger
    kind               text NOT NULL DEFAULT '',
    args               jsonb CHECK (jsonb_typeof(args) = 'object'), -- less the Tick; NULL if a program's Args function makes them
    options            jsonb,                      -- queue, priority, max_attempts, tags, hooks
    catch_up           smallint NOT NULL DEFAULT 0 CHECK (catch_up BETWEEN 0 AND 2), -- latest, all, none
    catch_up_window    interval NOT NULL DEFAULT '0', -- zero for no limit
    skip_if_unfinished boolean NOT NULL DEFAULT false,
    added_by           bigint NOT NULL DEFAULT 0,  -- where args is NULL, the replica whose trigger this is
    records            jsonb,                      -- the first release's, as {trigger: since}, until a replica has the schedule

    -- How far it has come.
    paused             boolean NOT NULL DEFAULT false,
    next_at            timestamptz CHECK (isfinite(next_at)), -- the first fire time not yet dealt with
    due_at             timestamptz CHECK (isfinite(due_at)),  -- when to claim the row: next_at, or later if it must wait its turn
    last_at            timestamptz CHECK (isfinite(last_at)),
    last_job           bigint NOT NULL DEFAULT 0,
    skipped            bigint NOT NULL DEFAULT 0,
    alone              boolean NOT NULL DEFAULT false, -- slow or failing, so kept out of batches
    failures           integer NOT NULL DEFAULT 0,
    error              text NOT NULL DEFAULT '',

    CHECK ((next_at IS NULL) = (due_at IS NULL) AND NOT (paused AND next_at IS NOT NULL))
);

CREATE INDEX cronexpr_schedule_due ON cronexpr_schedule (alone, due_at) WHERE args IS NOT NULL AND due_at IS NOT NULL;
CREATE INDEX cronexpr_schedule_added ON cronexpr_schedule (since) WHERE args IS NULL;

-- One row for each call of Run, until migration 2.
-- The row with the id -1 says when the first release's records were last found.
CREATE TABLE cronexpr_replica (
    id         bigint PRIMARY KEY,
    started_at timestamptz NOT NULL,
    seen_at    timestamptz NOT NULL
);
