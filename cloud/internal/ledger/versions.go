package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/wire"
)

// LotVersion says where one of a lot's files came from.
type LotVersion struct {
	Version  int64     `json:"version"`
	Author   string    `json:"author"`
	At       time.Time `json:"at"`
	Restores int64     `json:"restores,omitempty" doc:"The version whose text a rollback brought back"`
}

// Edit is a file that someone wants in force.
type Edit struct {
	File   *policy.Policy
	Author string
	// Base, unless it is 0, is the version that the author last saw. It must still be in force.
	Base     int64
	Restores int64
	// Confined is set for an author who does not have all lots.
	Confined bool
}

// Ruling is what comes of an edit.
type Ruling struct {
	// Was is the file that the edit met, and nil for a new lot.
	Was *policy.Policy
	// Repeat says that the lot has had this very version, so that there is nothing to store.
	Repeat bool
}

// Publish puts a file in force, and creates its lot if that is new.
func (l *Ledger) Publish(ctx context.Context, edit Edit) (Ruling, error) {
	return writeFor(ctx, l, func(t *tx) (ruling Ruling, err error) {
		next := edit.File
		lot, err := t.lot(next.ID)
		if err == nil {
			ruling.Was = lot.Policy
		} else if !errors.Is(err, ErrNotFound) {
			return ruling, err
		}
		if ruling.Repeat, err = checkEdit(t.ctx, t, ruling.Was, edit); err != nil || ruling.Repeat {
			return ruling, err
		}
		if lot == nil {
			var start wire.Position
			err = t.exec(`INSERT INTO lots VALUES ($1, $2, 0, $3)`, next.ID, next.Text, start.Hash[:])
		} else {
			lot.Policy = next
			err = t.exec(`UPDATE lots SET file = $2 WHERE id = $1`, next.ID, next.Text)
		}
		if err != nil {
			return ruling, err
		}
		return ruling, t.exec(`INSERT INTO lot_versions VALUES ($1, $2, $3, $4, $5, $6)`,
			next.ID, next.Version, next.Text, label(edit.Author), nanos(t.now()), edit.Restores)
	})
}

// Rehearse says what Publish would do.
func (l *Ledger) Rehearse(ctx context.Context, edit Edit) (ruling Ruling, err error) {
	if ruling.Was, err = l.Lot(ctx, edit.File.ID); err == nil || errors.Is(err, ErrNotFound) {
		ruling.Repeat, err = checkEdit(ctx, l.db, ruling.Was, edit)
	}
	return ruling, err
}

func checkEdit(ctx context.Context, from source, was *policy.Policy, edit Edit) (repeat bool, err error) {
	next := edit.File
	switch {
	case was == nil && edit.Base != 0:
		return false, notFound("lot", next.ID)
	case was == nil, next.Version > was.Version && (edit.Base == 0 || edit.Base == was.Version):
		if err := checkConfined(ctx, from, was, edit); err != nil {
			return false, err
		}
		return false, checkProvider(ctx, from, next)
	case was.Same(next):
		return true, nil
	}
	latest, err := lotVersions(ctx, from, next.ID, was.Version+1, 1)
	if err != nil || len(latest) == 0 {
		return false, orNotFound(err, "version of lot", next.ID)
	}
	inForce := fmt.Sprintf("%d, which %s set at %s", was.Version, latest[0].Author, latest[0].At.Format(time.RFC3339))
	switch {
	case edit.Base != 0 && edit.Base != was.Version:
		err = fmt.Errorf("version: the change began from %d, but the one in force is %s; fetch that and make the change again", edit.Base, inForce)
	case next.Version < was.Version:
		err = fmt.Errorf("version: %d is older than %s; to go back, roll back", next.Version, inForce)
	default:
		err = fmt.Errorf("version: %s, is already in force with other settings; start from that file and raise it to %d", inForce, was.Version+1)
	}
	return false, conflict(err)
}

// checkProvider keeps a lot from having both a provider and gates.
func checkProvider(ctx context.Context, from source, next *policy.Policy) error {
	if next.Provider == "" {
		return nil
	}
	if _, err := destinationByName(ctx, from, ProviderName(next.Provider)); errors.Is(err, ErrNotFound) {
		return conflict(fmt.Errorf("provider: %q is not set up yet", next.Provider))
	} else if err != nil {
		return err
	}
	gate, err := queryOne(ctx, from, column[string], `SELECT id FROM gates WHERE lot = $1 LIMIT 1`, next.ID)
	if gate != nil {
		return conflict(fmt.Errorf("provider: the lot has gates of its own, such as %q", *gate))
	}
	return err
}

// LotVersions lists a lot's versions below before, from the newest.
func (l *Ledger) LotVersions(ctx context.Context, lot string, before int64, limit int) ([]LotVersion, error) {
	return lotVersions(ctx, l.db, lot, before, limit)
}

func lotVersions(ctx context.Context, from source, lot string, before int64, limit int) ([]LotVersion, error) {
	return queryAll(ctx, from, func(rows *sql.Rows) (v LotVersion, err error) {
		err = rows.Scan(&v.Version, &v.Author, instant{&v.At}, &v.Restores)
		return v, err
	}, `SELECT version, author, at, restores FROM lot_versions WHERE lot = $1 AND version < $2 ORDER BY version DESC LIMIT $3`, lot, before, limit)
}

// LotAt returns a lot's file as it was at a version.
func (l *Ledger) LotAt(ctx context.Context, lot string, version int64) (*policy.Policy, error) {
	file, err := queryOne(ctx, l.db, column[[]byte], `SELECT file FROM lot_versions WHERE lot = $1 AND version = $2`, lot, version)
	if file == nil {
		return nil, orNotFound(err, "version", strconv.FormatInt(version, 10))
	}
	p, err := policy.ParseAny(fmt.Sprintf("version %d", version), *file)
	if err != nil {
		return nil, conflict(err)
	}
	return p, nil
}
