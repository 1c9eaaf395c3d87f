-- A database as version 2 stored it. This file never changes.
CREATE TABLE deliveries (
    id          TEXT PRIMARY KEY,
    subject     TEXT NOT NULL,
    owner       BIGINT NOT NULL,
    slow        INTEGER NOT NULL,
    body        TEXT,
    received_at BIGINT NOT NULL
);
CREATE INDEX deliveries_pending ON deliveries (subject) WHERE body IS NOT NULL;
CREATE TABLE turns (
    subject    TEXT PRIMARY KEY,
    ticket     TEXT NOT NULL,
    owner      BIGINT NOT NULL,
    slow       INTEGER NOT NULL,
    job        BIGINT NOT NULL DEFAULT 0,
    resting    INTEGER NOT NULL DEFAULT 0,
    held_until BIGINT NOT NULL
);
CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    owner      BIGINT NOT NULL,
    report     BYTEA NOT NULL,
    size       BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE TABLE links (
    issue   TEXT NOT NULL,
    subject TEXT NOT NULL,
    owner   BIGINT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (subject, issue)
);
CREATE INDEX links_issue ON links (issue);
CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    at   BIGINT NOT NULL
);
CREATE TABLE checks (
    subject    TEXT PRIMARY KEY,
    owner      BIGINT NOT NULL,
    work       TEXT NOT NULL,
    request    TEXT NOT NULL,
    result     BYTEA,
    created_at BIGINT NOT NULL
);
CREATE TABLE versions (version INTEGER PRIMARY KEY);
INSERT INTO versions VALUES (1), (2);
INSERT INTO deliveries VALUES ('d1', 'o/r#2', 5, 0, 'pending', 1700000000000);
INSERT INTO runs VALUES ('r1', 5, 'report', 6, 4102444800000);
INSERT INTO links VALUES ('o/r#1', 'o/r#2', 5, 'linked');
INSERT INTO marks VALUES ('redelivered', 1700000000000);
INSERT INTO checks VALUES ('o/r#2', 5, 'work', 'request', 'result', 1700000000000);
