-- +goose Up
-- Every certificate issued to a gate or an MQTT user. A holder is known by its key, which outlasts a renewal.
CREATE TABLE certificates (
    serial     TEXT PRIMARY KEY,
    role       TEXT NOT NULL,
    name       TEXT NOT NULL,
    lot        TEXT NOT NULL,
    key        TEXT NOT NULL,
    der        BYTEA NOT NULL,
    issued_at  BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL
);
CREATE INDEX certificates_by_holder ON certificates (role, name);

-- A gate's one enrollment token. The key is empty until the token is spent.
CREATE TABLE enrollments (
    gate       TEXT PRIMARY KEY,
    lot        TEXT NOT NULL,
    digest     BYTEA NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL,
    key        TEXT NOT NULL
);

-- The lots are a JSON list.
CREATE TABLE mqtt_users (
    name TEXT PRIMARY KEY,
    lots BYTEA NOT NULL
);
