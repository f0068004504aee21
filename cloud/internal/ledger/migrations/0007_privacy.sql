-- +goose Up

-- A request to erase a plate. The plate is encrypted, and is emptied once nothing more can turn up.
CREATE TABLE erasures (
    id           TEXT PRIMARY KEY,
    lot          TEXT NOT NULL,
    requested_at BIGINT NOT NULL,
    author       TEXT NOT NULL,
    plate        BYTEA NOT NULL,
    -- How much of the lot's feed has been searched for it, or 0 until the first search is over.
    searched     BIGINT NOT NULL,
    -- What could not be erased, as JSON.
    kept         BYTEA NOT NULL
);
CREATE INDEX erasures_by_lot ON erasures (lot, id);

-- The erased facts of each request, with how many stays and other facts they name.
CREATE TABLE erasure_parts (
    erasure TEXT NOT NULL,
    fact    TEXT NOT NULL,
    stays   BIGINT NOT NULL,
    facts   BIGINT NOT NULL,
    PRIMARY KEY (erasure, fact)
);

-- Which gate has carried out which of those, and where the feed says so.
CREATE TABLE wipes (
    lot  TEXT NOT NULL,
    fact TEXT NOT NULL,
    gate TEXT NOT NULL,
    n    BIGINT NOT NULL,
    PRIMARY KEY (lot, fact, gate)
);

-- The stays and facts that are blanked as they arrive, each with its fact.Depth.
CREATE TABLE erased (
    lot   TEXT NOT NULL,
    id    TEXT NOT NULL,
    depth BIGINT NOT NULL,
    PRIMARY KEY (lot, id)
);

-- Each lot's retention.Calendar, as JSON.
CREATE TABLE calendars (
    lot        TEXT PRIMARY KEY,
    -- Its Old horizons, which each batch to a gate reads.
    old_closed BIGINT NOT NULL,
    old_open   BIGINT NOT NULL,
    calendar   BYTEA NOT NULL
);
