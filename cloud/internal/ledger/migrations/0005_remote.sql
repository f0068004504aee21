-- +goose Up
-- Every file that a lot has had. A rollback names the version whose text it restores, and any other has 0.
CREATE TABLE lot_versions (
    lot      TEXT NOT NULL REFERENCES lots (id),
    version  BIGINT NOT NULL,
    file     BYTEA NOT NULL,
    author   TEXT NOT NULL,
    at       BIGINT NOT NULL,
    restores BIGINT NOT NULL,
    PRIMARY KEY (lot, version)
);

-- A gate's status as JSON, as of when its settings last changed, it went away, or the cloud stopped.
CREATE TABLE gate_reports (
    gate     TEXT PRIMARY KEY REFERENCES gates (id) ON DELETE CASCADE,
    status   BYTEA NOT NULL,
    heard_at BIGINT NOT NULL
);

-- The id is the author's choice, and the key puts a lot's commands in order. The outcome is empty until there is one.
CREATE TABLE commands (
    lot        TEXT NOT NULL,
    id         TEXT NOT NULL,
    key        TEXT NOT NULL,
    gate       TEXT NOT NULL,
    lane       TEXT NOT NULL,
    action     TEXT NOT NULL,
    author     TEXT NOT NULL,
    reason     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    outcome    TEXT NOT NULL,
    detail     TEXT NOT NULL,
    fact       TEXT NOT NULL,
    PRIMARY KEY (lot, id)
);
CREATE INDEX commands_in_order ON commands (lot, key);
