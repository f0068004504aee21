package ledger

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// These refuse a validation. All are also ErrConflict.
var (
	ErrQuotaSpent = fmt.Errorf("%w: the quota is spent", ErrConflict)
	ErrFlatFee    = fmt.Errorf("%w: the car pays a flat fee", ErrConflict)
	ErrNotInside  = fmt.Errorf("%w: the car is not inside", ErrConflict)
)

// Shop is whoever gives one of a lot's validations.
type Shop struct {
	Lot   *policy.Policy
	Offer policy.Offer
}

func shopIn(lot *policy.Policy, offer string) (Shop, error) {
	found, ok := lot.Offer(offer)
	if !ok {
		return Shop{}, notFound("validation in the lot file with the id", offer)
	}
	return Shop{lot, found}, nil
}

func (l *Ledger) Shop(ctx context.Context, lot, offer string) (Shop, error) {
	p, err := l.Lot(ctx, lot)
	if err != nil {
		return Shop{}, err
	}
	return shopIn(p, offer)
}

func digest(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// IssueToken returns a new secret for a shop's page, and ends its last. Only a digest is stored.
func (l *Ledger) IssueToken(ctx context.Context, shop Shop) (string, error) {
	token := rand.Text()
	return token, l.write(ctx, func(t *tx) error {
		return t.exec(`INSERT INTO shops VALUES ($1, $2, $3) ON CONFLICT (lot, offer) DO UPDATE SET digest = excluded.digest`,
			shop.Lot.ID, shop.Offer.Offer, digest(token))
	})
}

// RevokeToken works also for a validation that the lot file no longer has.
func (l *Ledger) RevokeToken(ctx context.Context, lot, offer string) error {
	return l.write(ctx, func(t *tx) error {
		removed, err := t.change(`DELETE FROM shops WHERE lot = $1 AND offer = $2`, lot, offer)
		if !removed {
			return orNotFound(err, "link for the validation", offer)
		}
		return nil
	})
}

// ShopOf returns the shop that a token was issued to, or ErrNotFound.
func (l *Ledger) ShopOf(ctx context.Context, token string) (Shop, error) {
	ids, err := queryOne(ctx, l.db, func(rows *sql.Rows) (ids [2]string, err error) {
		err = rows.Scan(&ids[0], &ids[1])
		return ids, err
	}, `SELECT lot, offer FROM shops WHERE digest = $1`, digest(token))
	if ids == nil {
		return Shop{}, orNotFound(err, "shop with the link", "given")
	}
	return l.Shop(ctx, ids[0], ids[1])
}

// Validate gives a shop's validation to a car that is inside, and returns its stay. Giving it again changes nothing.
func (l *Ledger) Validate(ctx context.Context, shop Shop, id uuid.UUID) (Stay, error) {
	return writeFor(ctx, l, func(t *tx) (Stay, error) {
		s, err := t.stay(id)
		if err == nil && s.Lot != shop.Lot.ID {
			return Stay{}, notFound("stay", id.String())
		}
		if err != nil || s.Validated(shop.Offer.Offer) {
			return s, err
		}
		if s.State() != stay.Inside {
			return s, refusal{ErrNotInside, "the car is not inside"}
		}
		if shop.Offer.Time > 0 && s.Flat != nil {
			return s, refusal{ErrFlatFee, "free time takes nothing off this car's flat fee"}
		}
		now := t.now()
		used, err := t.used(t.ctx, t, shop)
		if err != nil {
			return s, err
		}
		if shop.Offer.Spent(used) {
			return s, refusal{ErrQuotaSpent, fmt.Sprintf("the quota of %d a %s is spent", shop.Offer.Quota, shop.Offer.Per)}
		}
		if err := t.authorFor(access.Of(ctx).Name, t.lots[s.Lot], s.Stay, now, shop.Offer.Validated); err != nil {
			return s, err
		}
		return stayByID(t.ctx, t, id)
	})
}

// noteValidation counts a validation towards its quota, wherever it was given.
func (t *tx) noteValidation(lot *heldLot, f fact.Fact, v fact.Validated) error {
	return t.exec(`INSERT INTO validations VALUES ($1, $2, $3, $4) ON CONFLICT (stay, offer) DO UPDATE SET at = excluded.at WHERE excluded.at < validations.at`,
		lot.ID, v.Offer, f.Stay.String(), f.At.UnixNano())
}

func (l *Ledger) used(ctx context.Context, from source, shop Shop) (int, error) {
	n, err := queryOne(ctx, from, column[int], `SELECT count(*) FROM validations WHERE lot = $1 AND offer = $2 AND at >= $3`,
		shop.Lot.ID, shop.Offer.Offer, shop.Offer.Since(l.now()).UnixNano())
	if n == nil {
		return 0, err
	}
	return *n, nil
}

// Used counts the stays that have had a shop's validation since its quota began.
func (l *Ledger) Used(ctx context.Context, shop Shop) (int, error) { return l.used(ctx, l.db, shop) }

// Usage is what a shop has given since its quota began.
type Usage struct {
	// Used can pass the quota, where gates gave some while they were offline.
	Used int
	// Recent are the latest few of those stays, the last first.
	Recent []Stay
}

const recentValidations = 50

func (l *Ledger) Usage(ctx context.Context, shop Shop) (Usage, error) {
	used, usedErr := l.Used(ctx, shop)
	recent, err := queryAll(ctx, l.db, scanStay, selectStays+` JOIN validations v ON v.stay = s.id WHERE v.lot = $1 AND v.offer = $2 AND v.at >= $3 ORDER BY v.at DESC LIMIT $4`,
		shop.Lot.ID, shop.Offer.Offer, shop.Offer.Since(l.now()).UnixNano(), recentValidations)
	return Usage{used, recent}, errors.Join(usedErr, err)
}

// rebill lowers the bill of an exit whose gate had not heard of a pass, a validation or a wrong clock.
func (t *tx) rebill(lot *heldLot, s stay.Stay) error {
	if s.State() != stay.Left || s.Exit.Charged+s.Exit.Waived == 0 {
		return nil
	}
	if hasRights, err := t.memos.rights.get(t, plateKey(lot.ID, s.Plate)); err != nil || !hasRights && len(s.Validations)+s.Retimed.Count == 0 {
		return err
	}
	s, err := withRights(t.ctx, t, lot.ID, s)
	if err != nil || s.Cover == nil && len(s.Bays)+len(s.Validations)+s.Retimed.Count == 0 {
		return err
	}
	priced, err := stayByID(t.ctx, t, s.ID)
	priced.Cover, priced.Bays = s.Cover, s.Bays
	if rebilled, lower := priced.Rebill(); err == nil && lower {
		return t.author(lot, s, t.now(), "", rebilled)
	}
	return err
}
