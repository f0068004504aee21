-- +goose Up

-- Few stays are in these, so they cost the writer next to nothing.
CREATE INDEX stays_without_entry ON stays (lot, began, id) WHERE state = 'no_entry';
CREATE INDEX stays_without_entry_by_plate ON stays (lot, plate, began) WHERE state = 'no_entry';
CREATE INDEX stays_owing_by_time ON stays (lot, began, id, plate, owed) WHERE owed > 0;

-- Where to find each payment, in order of time: it is the stay's nth. The rest is in the stay.
-- A booking's payment has the booking's id as its stay.
CREATE TABLE payments (
    lot    TEXT NOT NULL,
    at     BIGINT NOT NULL,
    stay   TEXT NOT NULL,
    n      BIGINT NOT NULL,
    method TEXT NOT NULL
);
CREATE INDEX payments_by_time ON payments (lot, at, stay, n);
CREATE INDEX payments_by_method ON payments (lot, method, at, stay, n);

-- The lot is empty for a notice whose order is unknown.
ALTER TABLE notices ADD COLUMN lot TEXT NOT NULL DEFAULT '';
ALTER TABLE gate_exceptions ADD COLUMN lot TEXT NOT NULL DEFAULT '';
CREATE INDEX notices_excepted_by_lot ON notices (lot, key) WHERE exception <> '' OR undelivered <> '';
CREATE INDEX gate_exceptions_by_lot ON gate_exceptions (lot, key);

ALTER TABLE refunds ADD COLUMN requested_by TEXT NOT NULL DEFAULT '';
CREATE INDEX refunds_by_stay ON refunds (stay);
CREATE INDEX refunds_by_lot ON refunds (lot, id);

CREATE INDEX deliveries_failed ON deliveries (n) WHERE failed_at > 0;
