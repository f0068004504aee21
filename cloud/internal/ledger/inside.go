package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Inside returns a lot's open stays that have plates, the earliest first. A plate with two has only its later one.
func (r *Rights) Inside(ctx context.Context, lot *policy.Policy) ([]stay.Stay, error) {
	return inTurn(ctx, r, lot.ID, func() (stays []stay.Stay, err error) {
		found, err := queryAll(ctx, r.ledger.db, scanStay, selectStays+` WHERE s.lot = $1 AND s.state = 'inside' AND s.plate <> '' AND NOT EXISTS
			(SELECT 1 FROM stays o WHERE o.lot = s.lot AND o.plate = s.plate AND o.began > s.began AND o.state <> 'unlisted') ORDER BY s.began, s.id`, lot.ID)
		for _, s := range found {
			stays = append(stays, s.Stay)
		}
		return stays, err
	})
}

// derivedID is a UUIDv7 that is the same each time, so that a cloud restored from a backup, and given a file again,
// writes what its gates have already. The key keeps a stay's id from being worked out from its plate.
func (l *Ledger) derivedID(at time.Time, lot, kind, name string) (id uuid.UUID) {
	mac := hmac.New(sha256.New, l.key)
	fmt.Fprintf(mac, "import %q %q %q %d", lot, kind, name, at.UnixNano())
	binary.BigEndian.PutUint64(id[:], uint64(at.UnixMilli())<<16)
	copy(id[6:], mac.Sum(nil))
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80
	return id
}

func (l *Ledger) importedStay(lot string, car rights.Car) uuid.UUID {
	return l.derivedID(car.EnteredAt, lot, "stay", string(car.Plate))
}

// accountOf returns the stay that makes a car's row needless, or nil.
func (l *Ledger) accountOf(ctx context.Context, from source, lot string, car rights.Car) (*stay.Stay, error) {
	latest, err := queryOne(ctx, from, scanStay, selectStays+` WHERE s.lot = $1 AND s.plate = $2 AND s.state <> 'unlisted' ORDER BY s.began DESC LIMIT 1`, lot, string(car.Plate))
	if err == nil && (latest == nil || !car.AccountedFor(&latest.Stay)) {
		// Staff may have corrected the plate of the stay that this very row began.
		latest, err = queryOne(ctx, from, scanStay, selectStays+` WHERE s.id = $1`, l.importedStay(lot, car).String())
	}
	if latest == nil {
		return nil, err
	}
	return &latest.Stay, nil
}

// admit begins an imported car's stay, unless a gate has seen the car since its file was checked.
func (t *tx) admit(lot *heldLot, car rights.Car) error {
	if known, err := t.accountOf(t.ctx, t, lot.ID, car); known != nil || err != nil {
		return err
	}
	header := fact.Header{
		ID: t.derivedID(car.EnteredAt, lot.ID, "entry", string(car.Plate)), Stay: t.importedStay(lot.ID, car),
		At: slices.MinFunc([]time.Time{car.EnteredAt, t.now()}, time.Time.Compare),
	}
	return t.addOnce(lot, header, fact.Entered{Tariff: car.Tariff, Currency: car.Currency, StaleAfter: lot.StaleAfter, Imported: true}, fact.Personal{Plate: car.Plate})
}

// sendTariff puts a tariff in a lot's feed. That the ledger has it proves nothing, since it may have come from another lot.
func (t *tx) sendTariff(lot *heldLot, rules []byte) error {
	header := fact.Header{ID: t.derivedID(time.Unix(0, 0), lot.ID, "tariff", string(rules)), At: t.now()}
	return t.addOnce(lot, header, fact.Tariff{Rules: rules}, fact.Personal{})
}

// addOnce writes a fact whose id is given, unless the feed has it.
func (t *tx) addOnce(lot *heldLot, header fact.Header, body fact.Body, personal fact.Personal) error {
	header.Lot, header.ClockTrusted = lot.ID, true
	f, err := fact.New(header, body, personal)
	if err != nil {
		return err
	}
	if known, err := t.knows(lot, f); known || err != nil {
		return err
	}
	return t.add(lot, f, "")
}
