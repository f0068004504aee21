package ledger

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// PersonalData gathers all that a lot holds about a plate.
func (r *Rights) PersonalData(ctx context.Context, lot string, p plate.Plate) (privacy.PersonalData, error) {
	l := r.ledger
	data := privacy.PersonalData{
		Lot: lot, Plate: p, ExportedAt: l.now().UTC(),
		Stays: []privacy.PersonalStay{}, Passes: []privacy.PersonalPass{}, Blocklist: []rights.Block{}, Facts: []privacy.PersonalFact{}, SetAside: []string{},
	}
	head, err := r.settledLength(ctx, lot)
	if err != nil {
		return data, err
	}
	found, err := l.find(ctx, lot, p, 0, head)
	for i := 0; err == nil && i < len(found.stays); i++ {
		err = l.exportStay(ctx, &data, found.stays[i])
	}
	if err != nil {
		return data, err
	}
	for _, f := range found.loose {
		own := f.Personal.Plate == p || slices.Contains(f.Personal.Plates, p)
		data.Facts = append(data.Facts, privacy.ShowFact(f, p, own))
	}
	if err := l.exportBookings(ctx, &data); err != nil {
		return data, err
	}
	return data, l.exportLists(ctx, &data)
}

// settledLength is that of a lot's feed once no import is half applied.
func (r *Rights) settledLength(ctx context.Context, lot string) (uint64, error) {
	return inTurn(ctx, r, lot, func() (uint64, error) { return r.ledger.feedLength(ctx, lot) })
}

func (l *Ledger) exportStay(ctx context.Context, data *privacy.PersonalData, id uuid.UUID) error {
	s, err := l.Stay(ctx, id)
	if err != nil {
		return err
	}
	facts, err := l.Facts(ctx, id)
	if err != nil || s.Plate != data.Plate {
		for _, f := range facts {
			if privacy.Names(f.Personal, data.Plate) {
				data.Facts = append(data.Facts, privacy.ShowFact(f, data.Plate, false))
			}
		}
		return err
	}
	shown := privacy.ShowStay(data.Lot, s.Stay, facts, data.ExportedAt)
	notices, err := queryAll(ctx, l.hot, scanNotice, selectNotices+` WHERE order_id IN (SELECT id FROM orders WHERE stay = $1) ORDER BY key`, id.String())
	if err != nil {
		return err
	}
	shown.Notices = []orders.Notice{}
	for _, n := range notices {
		shown.Notices = append(shown.Notices, n.Notice)
	}
	shown.Refunds, err = queryAll(ctx, l.hot, scanRefund, selectRefunds+` WHERE stay = $1 ORDER BY id`, id.String())
	data.Stays = append(data.Stays, shown)
	return err
}

func (l *Ledger) exportLists(ctx context.Context, data *privacy.PersonalData) error {
	held, err := passOf(ctx, l.hot, data.Lot, data.Plate)
	if err != nil {
		return err
	}
	if held != nil {
		data.Passes = append(data.Passes, privacy.ShowPass(*held, data.ExportedAt))
	}
	block, err := blockOf(ctx, l.hot, data.Lot, data.Plate)
	if err != nil {
		return err
	}
	if block != nil {
		data.Blocklist = append(data.Blocklist, block.Block)
	}
	asides, err := l.asidesNaming(ctx, data.Lot, data.Plate)
	for _, a := range asides {
		data.SetAside = append(data.SetAside, a.Key)
	}
	return err
}

// blockOf returns nil for a plate that is not on the list.
func blockOf(ctx context.Context, from source, lot string, p plate.Plate) (*blockRow, error) {
	return queryOne(ctx, from, scanBlock, selectBlocked+` AND until <> 0 AND plate = $2`, lot, string(p))
}
