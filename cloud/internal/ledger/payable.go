package ledger

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const (
	// mostDebts are given at once. Paying some brings up the rest.
	mostDebts = 10
	// mostWaiting is more cars than stand at one lot's exits.
	mostWaiting = 64
)

// Payable returns what can be paid for a plate, newest first: its latest stay if the car is inside, and its debts.
func (l *Ledger) Payable(ctx context.Context, lot string, p plate.Plate) ([]stay.Stay, error) {
	latest, err := l.newestStays(ctx, 1, `s.lot = $1 AND s.plate = $2 AND s.state <> 'unlisted'`, lot, string(p))
	if err != nil {
		return nil, err
	}
	debts, err := l.newestStays(ctx, mostDebts, `s.lot = $1 AND s.plate = $2 AND s.owed > 0`, lot, string(p))
	return append(slices.DeleteFunc(latest, func(s stay.Stay) bool { return s.State() != stay.Inside }), debts...), err
}

// PayableLike returns up to limit plates that contain a text or are near it, and as many as limit only if they match
// equally well. They are of cars that are inside or, if the text is as good as a whole plate, in debt: a part of a
// plate must not tell who has been here. Stay codes are left out, since they are too alike.
func (l *Ledger) PayableLike(ctx context.Context, lot string, text plate.Plate, limit int) ([]plate.Plate, error) {
	plates, err := queryAll(ctx, l.db, column[plate.Plate],
		`SELECT plate FROM stays WHERE lot = $1 AND state = 'inside' UNION SELECT plate FROM stays WHERE lot = $1 AND owed > 0 AND length(plate) <= $2`,
		lot, utf8.RuneCountInString(string(text))+1)
	search := match.NewSearch(text, limit, func(a, b plate.Plate) int { return cmp.Compare(b, a) })
	for _, p := range plates {
		if p.CodeDigits() == "" {
			search.Offer(p, p)
		}
	}
	return search.Found(), err
}

// WaitingAt returns the car that last came to an exit lane and owed money, if it has lately done so and is not known to have gone.
func (l *Ledger) WaitingAt(ctx context.Context, gate Gate, lane string) (*Stay, error) {
	waiting, err := queryAll(ctx, l.db, column[uuid.UUID],
		`SELECT id FROM stays WHERE waiting > 0 AND waiting > $1 AND lot = $2 ORDER BY waiting DESC LIMIT $3`,
		nanos(l.now().Add(-stay.Freeze)), gate.Lot, mostWaiting)
	if err != nil {
		return nil, err
	}
	for _, id := range waiting {
		facts, err := l.Facts(ctx, id)
		if err != nil {
			return nil, err
		}
		var last fact.Fact
		for _, f := range facts {
			if f.Body.Kind() == fact.KindWaiting && f.At.After(last.At) {
				last = f
			}
		}
		if at, ok := last.Body.(fact.Waiting); ok && last.Gate == gate.ID && at.Lane == lane {
			s, err := l.Stay(ctx, id)
			return &s, err
		}
	}
	return nil, nil
}
