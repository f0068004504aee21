-- +goose Up
-- The source is the checkout that told of the payment itself. It is empty for a notice that came signed or by Kafka.
ALTER TABLE notices ADD COLUMN source TEXT NOT NULL DEFAULT '';
-- The part of an honoured payment that bought nothing, and has not been given back.
ALTER TABLE notices ADD COLUMN surplus BIGINT NOT NULL DEFAULT 0;
-- The sums of its refunds that have succeeded, and that are pending.
ALTER TABLE notices ADD COLUMN refunded BIGINT NOT NULL DEFAULT 0;
ALTER TABLE notices ADD COLUMN refunding BIGINT NOT NULL DEFAULT 0;
-- The exception that a person dismissed. Another one opens the matter again.
ALTER TABLE notices ADD COLUMN dismissed TEXT NOT NULL DEFAULT '';
ALTER TABLE notices ADD COLUMN note TEXT NOT NULL DEFAULT '';
CREATE INDEX notices_by_order ON notices (order_id);

-- The exceptions of payments that gates took, which have no notice. The columns mean what they do there.
CREATE TABLE gate_exceptions (
    key       TEXT PRIMARY KEY,
    stay      TEXT NOT NULL,
    reference TEXT NOT NULL,
    method    TEXT NOT NULL,
    amount    BIGINT NOT NULL,
    currency  TEXT NOT NULL,
    paid_at   BIGINT NOT NULL,
    found_at  BIGINT NOT NULL,
    surplus   BIGINT NOT NULL,
    refunded  BIGINT NOT NULL,
    dismissed TEXT NOT NULL,
    note      TEXT NOT NULL,
    UNIQUE (stay, reference)
);

-- How much of each lot's feed has been searched for facts that change a surplus.
CREATE TABLE reviewed (
    lot TEXT PRIMARY KEY,
    n   BIGINT NOT NULL
);

-- A row is stored before the payment system is called. The session and the URL are its answer.
CREATE TABLE checkouts (
    order_id   TEXT PRIMARY KEY REFERENCES orders (id),
    driver     TEXT NOT NULL,
    return_url TEXT NOT NULL,
    language   TEXT NOT NULL,
    title      TEXT NOT NULL,
    begun_at   BIGINT NOT NULL,
    session    TEXT NOT NULL,
    url        TEXT NOT NULL,
    stage      TEXT NOT NULL
);
CREATE INDEX checkouts_followed ON checkouts (driver) WHERE stage <> 'done';

-- The notice is empty for money that a gate took, and the driver for a refund that was made outside.
CREATE TABLE refunds (
    id           TEXT PRIMARY KEY,
    caller_key   TEXT NOT NULL,
    terms        BYTEA NOT NULL,
    notice       TEXT NOT NULL,
    payment      TEXT NOT NULL,
    order_id     TEXT NOT NULL,
    lot          TEXT NOT NULL,
    stay         TEXT NOT NULL,
    amount       BIGINT NOT NULL,
    currency     TEXT NOT NULL,
    reason       TEXT NOT NULL,
    driver       TEXT NOT NULL,
    their_id     TEXT NOT NULL,
    state        TEXT NOT NULL,
    failure      TEXT NOT NULL,
    requested_at BIGINT NOT NULL,
    ended_at     BIGINT NOT NULL,
    -- Why its failure needs nobody's attention any more.
    note         TEXT NOT NULL
);
CREATE UNIQUE INDEX refunds_by_key ON refunds (caller_key, lot);
CREATE INDEX refunds_by_payment ON refunds (payment);
CREATE INDEX refunds_by_their_id ON refunds (their_id);
CREATE INDEX refunds_unsettled ON refunds (id) WHERE state <> 'succeeded' AND note = '';

-- What the daily comparison with the payment system found. The note is a person's, who has accepted the differences.
CREATE TABLE reconciliations (
    day         TEXT PRIMARY KEY,
    differences BIGINT NOT NULL,
    checked_at  BIGINT NOT NULL,
    note        TEXT NOT NULL
);
