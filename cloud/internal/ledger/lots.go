package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/wire"
)

// heldLot is a lot that a transaction works on. The head of its feed is written once, at the end.
type heldLot struct {
	*policy.Policy
	head, saved wire.Position
}

// lot returns a lot, which is in t.lots from then on.
func (t *tx) lot(id string) (*heldLot, error) {
	if t.lots[id] == nil {
		if err := t.readLots(id); err != nil || t.lots[id] == nil {
			return nil, orNotFound(err, "lot", id)
		}
	}
	return t.lots[id], nil
}

const selectHeldLots = `SELECT l.id, l.file, l.feed_n, l.feed_hash FROM wanted w CROSS JOIN lots l WHERE l.id = w.id`

// readLots adds to t.lots those that it lacks, in one query.
func (t *tx) readLots(ids ...string) error {
	var lacking []key
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if t.lots[id] == nil {
			lacking = append(lacking, key{id: id})
		}
	}
	return t.lookUp(selectHeldLots, lacking, func(rows *sql.Rows) (err error) {
		var id string
		var file []byte
		held := &heldLot{}
		if err := rows.Scan(&id, &file, &held.head.N, hashInto(&held.head)); err != nil {
			return err
		}
		held.saved = held.head
		if held.Policy, err = t.parseLot(id, file); err == nil {
			t.lots[id] = held
		}
		return err
	})
}

func orNotFound(err error, what, id string) error {
	if err != nil {
		return err
	}
	return notFound(what, id)
}

func (t *tx) saveHeads() error {
	for id, lot := range t.lots {
		if lot.head == lot.saved {
			continue
		}
		if err := t.exec(`UPDATE lots SET feed_n = $2, feed_hash = $3 WHERE id = $1`, id, lot.head.N, lot.head.Hash[:]); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) parseLot(id string, file []byte) (*policy.Policy, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.policies[id]; known != nil && bytes.Equal(known.Text, file) {
		return known, nil
	}
	parsed, err := policy.ParseAny("the stored file of lot "+id, file)
	l.policies[id] = parsed
	return parsed, err
}

func (l *Ledger) scanLot(rows *sql.Rows) (*policy.Policy, error) {
	var id string
	var file []byte
	if err := rows.Scan(&id, &file); err != nil {
		return nil, err
	}
	return l.parseLot(id, file)
}

func (l *Ledger) Lot(ctx context.Context, id string) (*policy.Policy, error) {
	lot, err := queryOne(ctx, l.hot, l.scanLot, `SELECT id, file FROM lots WHERE id = $1`, id)
	if lot == nil {
		return nil, orNotFound(err, "lot", id)
	}
	return *lot, nil
}

func (l *Ledger) Lots(ctx context.Context) ([]*policy.Policy, error) {
	return queryAll(ctx, l.db, l.scanLot, `SELECT id, file FROM lots ORDER BY id`)
}

// Gate is a registered gate.
type Gate struct{ ID, Lot string }

// Register lets a gate into a lot. Doing so again changes nothing.
func (l *Ledger) Register(ctx context.Context, gate Gate) error {
	return l.write(ctx, func(t *tx) error {
		if joining, err := t.lot(gate.Lot); err != nil {
			return err
		} else if joining.Provider != "" {
			return conflict(fmt.Errorf("provider %q runs this lot, so it has no gates here", joining.Provider))
		}
		lot, err := t.lotOfGate(gate.ID)
		switch {
		case errors.Is(err, ErrNotFound):
			var start wire.Position
			t.changes.Members = true
			return t.exec(`INSERT INTO gates VALUES ($1, $2, 0, $3)`, gate.ID, gate.Lot, start.Hash[:])
		case err == nil && lot != gate.Lot:
			return conflict(fmt.Errorf("gate %q belongs to another lot; a gate's id is unique in the fleet", gate.ID))
		}
		return err
	})
}

// Unregister shuts a gate out. The facts that it delivered stay.
func (l *Ledger) Unregister(ctx context.Context, gate Gate) error {
	return l.write(ctx, func(t *tx) error {
		if err := t.revokeGate(gate); err != nil {
			return err
		}
		removed, err := t.change(`DELETE FROM gates WHERE id = $1 AND lot = $2`, gate.ID, gate.Lot)
		if !removed {
			return orNotFound(err, "gate", gate.ID)
		}
		return t.setAlarms(gate, nil)
	})
}

func (t *tx) lotOfGate(id string) (string, error) {
	lot, err := queryOne(t.ctx, t, column[string], `SELECT lot FROM gates WHERE id = $1`, id)
	if lot == nil {
		return "", orNotFound(err, "gate", id)
	}
	return *lot, nil
}

func (l *Ledger) Gates(ctx context.Context) ([]Gate, error) {
	return queryAll(ctx, l.db, func(rows *sql.Rows) (gate Gate, err error) {
		err = rows.Scan(&gate.ID, &gate.Lot)
		return gate, err
	}, `SELECT id, lot FROM gates ORDER BY id`)
}
