-- One text serves SQLite and PostgreSQL. Instants are nanoseconds since 1970, and amounts are minor units.

-- +goose Up
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value BYTEA NOT NULL
);

-- A lot's row numbers its feed. A sequence would not do: its numbers commit out of order.
CREATE TABLE lots (
    id        TEXT PRIMARY KEY,
    file      BYTEA NOT NULL,
    feed_n    BIGINT NOT NULL,
    feed_hash BYTEA NOT NULL
);

-- The position is how much of the gate's feed is stored here.
CREATE TABLE gates (
    id            TEXT PRIMARY KEY,
    lot           TEXT NOT NULL REFERENCES lots (id),
    position_n    BIGINT NOT NULL,
    position_hash BYTEA NOT NULL
);

CREATE TABLE facts (
    lot          TEXT NOT NULL,
    n            BIGINT NOT NULL,
    hash         BYTEA NOT NULL,
    id           TEXT NOT NULL,
    stay         TEXT NOT NULL,
    delivered_by TEXT NOT NULL,
    record       BYTEA NOT NULL,
    PRIMARY KEY (lot, n)
);
CREATE UNIQUE INDEX facts_by_id ON facts (lot, id);
CREATE INDEX facts_by_stay ON facts (stay);

CREATE TABLE stays (
    id     TEXT PRIMARY KEY,
    lot    TEXT NOT NULL,
    plate  TEXT NOT NULL,
    state  TEXT NOT NULL,
    began  BIGINT NOT NULL,
    tariff TEXT NOT NULL,
    folded BYTEA NOT NULL,
    -- Since when the car has stood at an exit, or 0.
    waiting BIGINT NOT NULL,
    -- The debt of a stay that has ended.
    owed    BIGINT NOT NULL DEFAULT 0,
    paid    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX stays_owing ON stays (lot, id) WHERE owed > 0;
CREATE INDEX stays_inside ON stays (lot, began, id) WHERE state = 'inside';
CREATE INDEX stays_waiting ON stays (waiting) WHERE waiting > 0;
CREATE INDEX stays_by_plate ON stays (lot, plate, began, id);
-- It has the plate and the state so that a search for part of one reads no row. That would tempt SQLite to scan it
-- for a whole plate too, so its condition is worded as only the lists word theirs.
CREATE INDEX stays_by_time ON stays (lot, began, id, plate, state) WHERE state IN ('inside', 'left', 'no_entry');

-- The books: the sums, as JSON, of one day of a lot's calendar. They follow from the stays and the notices.
CREATE TABLE days (
    lot      TEXT NOT NULL,
    day      TEXT NOT NULL,
    currency TEXT NOT NULL,
    owed     BIGINT NOT NULL,
    sums     BYTEA NOT NULL,
    PRIMARY KEY (lot, day, currency)
);

CREATE TABLE validations (
    lot   TEXT NOT NULL,
    offer TEXT NOT NULL,
    stay  TEXT NOT NULL,
    at    BIGINT NOT NULL,
    PRIMARY KEY (stay, offer)
);
CREATE INDEX validations_by_offer ON validations (lot, offer, at);

-- The digest is that of the token in a shop's link.
CREATE TABLE shops (
    lot    TEXT NOT NULL,
    offer  TEXT NOT NULL,
    digest BYTEA NOT NULL UNIQUE,
    PRIMARY KEY (lot, offer)
);

CREATE TABLE tariffs (
    hash  TEXT PRIMARY KEY,
    rules BYTEA NOT NULL
);

-- An order at a provider's lot is a draft, and cannot be paid, until it has the provider's order.
CREATE TABLE orders (
    id          TEXT PRIMARY KEY,
    lot         TEXT NOT NULL,
    -- A booking's order has none.
    stay        TEXT,
    amount      BIGINT NOT NULL,
    currency    TEXT NOT NULL,
    paid_before BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    paid_by     TEXT NOT NULL,
    provider    TEXT NOT NULL,
    their_order TEXT NOT NULL,
    -- Counts the stay's orders. The clock would not do: it can go back.
    n           BIGINT NOT NULL,
    -- That of the payment, for a pay code's order. Otherwise it is empty, and the notice gives one.
    reference   TEXT NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX orders_by_stay ON orders (stay, n);

-- Every distinct notice. Its key rises with time, and its id is the payment system's.
CREATE TABLE notices (
    key         TEXT PRIMARY KEY,
    id          TEXT NOT NULL,
    order_id    TEXT NOT NULL,
    amount      BIGINT NOT NULL,
    currency    TEXT NOT NULL,
    paid_at     BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    exception   TEXT NOT NULL,
    -- A second exception, which stands while the provider has not taken the notice and is not being asked to.
    undelivered TEXT NOT NULL
);
CREATE UNIQUE INDEX notices_by_terms ON notices (id, order_id, amount, currency);
CREATE INDEX notices_excepted ON notices (key) WHERE exception <> '' OR undelivered <> '';

-- Records that could not be used. The digest covers source and record, so a repeat adds no row.
CREATE TABLE set_aside (
    key    TEXT PRIMARY KEY,
    digest BYTEA NOT NULL UNIQUE,
    kind   TEXT NOT NULL,
    source TEXT NOT NULL,
    reason TEXT NOT NULL,
    record BYTEA NOT NULL,
    at     BIGINT NOT NULL,
    -- When it was replayed or dismissed, or 0.
    closed BIGINT NOT NULL
);
CREATE INDEX set_aside_open ON set_aside (key) WHERE closed = 0;

-- The alarms that stand. The gate is empty for the cloud's own.
CREATE TABLE alarms (
    gate     TEXT NOT NULL,
    code     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    lot      TEXT NOT NULL,
    severity TEXT NOT NULL,
    text     TEXT NOT NULL,
    since    BIGINT NOT NULL,
    PRIMARY KEY (gate, code, subject)
);

-- Providers and webhooks. The name is "provider/ID" or "webhook/ID", and the filter is JSON.
CREATE TABLE destinations (
    name   TEXT PRIMARY KEY,
    url    TEXT NOT NULL,
    secret TEXT NOT NULL,
    filter BYTEA NOT NULL
);

CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    n    BIGINT NOT NULL
);
INSERT INTO counters VALUES ('deliveries', 0);

-- What is still owed to destinations. A row goes once it is acknowledged. failed_at is 0 while it is being tried.
CREATE TABLE deliveries (
    n           BIGINT PRIMARY KEY,
    destination TEXT NOT NULL,
    subject     TEXT NOT NULL,
    message_id  TEXT NOT NULL,
    payload     BYTEA NOT NULL,
    notice      TEXT NOT NULL,
    owed_since  BIGINT NOT NULL,
    failed_at   BIGINT NOT NULL,
    error       TEXT NOT NULL
);
CREATE INDEX deliveries_by_destination ON deliveries (destination, failed_at, n);
CREATE INDEX deliveries_by_subject ON deliveries (subject);
