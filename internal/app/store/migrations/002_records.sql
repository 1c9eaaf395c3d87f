CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    owner      BIGINT NOT NULL,
    report     BYTEA NOT NULL,
    size       BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The issues from which each open pull request takes requirements.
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

-- The check that each pull request or merge group is waiting for, and then its result.
CREATE TABLE checks (
    subject    TEXT PRIMARY KEY,
    owner      BIGINT NOT NULL,
    work       TEXT NOT NULL,
    request    TEXT NOT NULL,
    result     BYTEA,
    created_at BIGINT NOT NULL
);
