-- +goose Up

-- The state in force of each pass, as JSON. A rank is a fact.Revision in a form that sorts.
CREATE TABLE passes (
    lot          TEXT NOT NULL,
    id           TEXT NOT NULL,
    rank         TEXT NOT NULL,
    state        BYTEA NOT NULL,
    -- The start that it was last given here, or 0.
    granted_from BIGINT NOT NULL,
    PRIMARY KEY (lot, id)
);

-- The plates that each pass names. After a restore two may name the same, and the higher rank has it.
CREATE TABLE pass_plates (
    lot   TEXT NOT NULL,
    plate TEXT NOT NULL,
    pass  TEXT NOT NULL,
    rank  TEXT NOT NULL,
    PRIMARY KEY (lot, plate, pass)
);

-- A plate that was taken off the list keeps its row, with an until of 0, so that an older fact cannot put it back.
CREATE TABLE blocked (
    lot      TEXT NOT NULL,
    plate    TEXT NOT NULL,
    rank     TEXT NOT NULL,
    revision BIGINT NOT NULL,
    until    BIGINT NOT NULL,
    reason   BYTEA NOT NULL,
    PRIMARY KEY (lot, plate)
);

-- What is left of an import that has been accepted. A part is its steps, as gzipped JSON, and goes as they are applied.
CREATE TABLE import_parts (
    lot   TEXT NOT NULL,
    n     BIGINT NOT NULL,
    steps BYTEA NOT NULL,
    PRIMARY KEY (lot, n)
);

-- A row for each booked fact, whose number in the feed is n. For each bay of a booking, the highest revision is in force.
CREATE TABLE bay_passes (
    lot     TEXT NOT NULL,
    n       BIGINT NOT NULL,
    booking TEXT NOT NULL,
    -- Empty once it is blanked.
    plate   TEXT NOT NULL,
    -- The slot's end.
    until   BIGINT NOT NULL,
    terms   BYTEA NOT NULL,
    PRIMARY KEY (lot, n)
);
CREATE INDEX bay_passes_by_booking ON bay_passes (lot, booking);
CREATE INDEX bay_passes_by_plate ON bay_passes (lot, plate, until);
CREATE INDEX bay_passes_by_end ON bay_passes (lot, until);
