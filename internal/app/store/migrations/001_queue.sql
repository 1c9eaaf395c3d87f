-- Times are milliseconds since 1970, and flags are 0 or 1, so that SQLite and
-- PostgreSQL take the same statements.

-- A delivery is pending while it has a body. Its id is kept after that, to recognise repeats.
CREATE TABLE deliveries (
    id          TEXT PRIMARY KEY,
    subject     TEXT NOT NULL,
    owner       BIGINT NOT NULL,
    slow        INTEGER NOT NULL,
    body        TEXT,
    received_at BIGINT NOT NULL
);
CREATE INDEX deliveries_pending ON deliveries (subject) WHERE body IS NOT NULL;

-- A subject has a row here while a River job stands for it.
CREATE TABLE turns (
    subject    TEXT PRIMARY KEY,
    ticket     TEXT NOT NULL,
    owner      BIGINT NOT NULL,
    slow       INTEGER NOT NULL,
    job        BIGINT NOT NULL DEFAULT 0,
    resting    INTEGER NOT NULL DEFAULT 0,
    held_until BIGINT NOT NULL
);
