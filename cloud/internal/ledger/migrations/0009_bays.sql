-- +goose Up
-- A layout is JSON.
CREATE TABLE zones (
    lot      TEXT NOT NULL REFERENCES lots (id),
    id       TEXT NOT NULL,
    name     TEXT NOT NULL,
    layout   BYTEA NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (lot, id)
);

-- A slot has a layout of its own, so that an edit of its zone's need not disturb it. Prices and withdrawn are JSON too.
CREATE TABLE slots (
    id           TEXT PRIMARY KEY,
    lot          TEXT NOT NULL,
    zone         TEXT NOT NULL,
    zone_name    TEXT NOT NULL,
    name         TEXT NOT NULL,
    starts       BIGINT NOT NULL,
    ends         BIGINT NOT NULL,
    currency     TEXT NOT NULL,
    cancelled_at BIGINT NOT NULL,
    revision     BIGINT NOT NULL,
    prices       BYTEA NOT NULL,
    withdrawn    BYTEA NOT NULL,
    layout       BYTEA NOT NULL
);
CREATE INDEX slots_by_end ON slots (lot, ends);

-- The cancelled slots that may still have bookings to cancel.
CREATE TABLE cancellations (
    slot   TEXT PRIMARY KEY,
    author TEXT NOT NULL
);

-- A booking that is 'held' has lapsed once held_until has passed, though only a change to its slot writes that down.
-- The order is empty for one that costs nothing.
CREATE TABLE bookings (
    id           TEXT PRIMARY KEY,
    slot         TEXT NOT NULL,
    starts       BIGINT NOT NULL,
    ends         BIGINT NOT NULL,
    state        TEXT NOT NULL,
    made_at      BIGINT NOT NULL,
    held_until   BIGINT NOT NULL,
    order_id     TEXT NOT NULL,
    amount       BIGINT NOT NULL,
    tax          BIGINT NOT NULL,
    -- The key of the notice that paid it.
    notice       TEXT NOT NULL,
    confirmed_at BIGINT NOT NULL,
    cancelled_at BIGINT NOT NULL,
    cancelled_by TEXT NOT NULL,
    -- The lot's running time when retention first found it unconfirmed.
    aged_from    BIGINT
);
CREATE INDEX bookings_by_slot ON bookings (slot, id);

CREATE TABLE booked_bays (
    booking TEXT NOT NULL,
    n       BIGINT NOT NULL,
    label   TEXT NOT NULL,
    number  BIGINT NOT NULL,
    kind    TEXT NOT NULL,
    price   BIGINT NOT NULL,
    plate   TEXT NOT NULL,
    PRIMARY KEY (booking, n)
);
CREATE INDEX booked_bays_by_plate ON booked_bays (plate) WHERE plate <> '';

-- A row whose time has passed means nothing. The client is a digest, or empty.
CREATE TABLE holds (
    slot    TEXT NOT NULL,
    bay     TEXT NOT NULL,
    booking TEXT NOT NULL,
    client  TEXT NOT NULL,
    until   BIGINT NOT NULL,
    PRIMARY KEY (slot, bay)
);
CREATE INDEX holds_by_client ON holds (slot, client);
CREATE INDEX holds_by_booking ON holds (booking);

-- This key is what makes a second sale of a bay impossible.
CREATE TABLE sold_bays (
    slot    TEXT NOT NULL,
    bay     TEXT NOT NULL,
    booking TEXT NOT NULL,
    PRIMARY KEY (slot, bay)
);

-- Sales that gates handed back after a restore. They bind every slot of their zone and time, since their own may have been
-- lost, and scheduled anew.
CREATE TABLE restored_bays (
    lot     TEXT NOT NULL,
    zone    TEXT NOT NULL,
    bay     TEXT NOT NULL,
    booking TEXT NOT NULL,
    starts  BIGINT NOT NULL,
    ends    BIGINT NOT NULL,
    PRIMARY KEY (lot, zone, bay, booking)
);

ALTER TABLE orders ADD COLUMN booking TEXT;

CREATE INDEX notices_to_refund ON notices (key) WHERE exception IN ('bays_gone', 'booking_cancelled') AND refunded + refunding < amount AND dismissed = '';
