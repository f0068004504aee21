-- +goose Up
-- The actor is its name, role and lots, as JSON. The password is a bcrypt hash.
CREATE TABLE accounts (
    name     TEXT PRIMARY KEY,
    actor    BYTEA NOT NULL,
    password BYTEA NOT NULL
);

-- Sessions and tokens, by the digest of their secret. The owner is an account, or "admin" for the admin token file.
CREATE TABLE credentials (
    id         TEXT PRIMARY KEY,
    digest     BYTEA NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    actor      BYTEA NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX credentials_by_owner ON credentials (owner, kind, id);

-- The key rises with time.
CREATE TABLE audit (
    key     TEXT PRIMARY KEY,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    address TEXT NOT NULL,
    action  TEXT NOT NULL,
    lot     TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    status  BIGINT NOT NULL
);
CREATE INDEX audit_by_lot ON audit (lot, key);
CREATE INDEX audit_refusals ON audit (actor, action, key) WHERE outcome = 'refused';
