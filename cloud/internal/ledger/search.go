package ledger

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// searchWindow is how many of a lot's latest stays are searched for a partial or misread plate,
// so that the work does not grow with its history. It is twenty fillings of 5,000 spaces.
const searchWindow = 100_000

// Search returns up to limit of a lot's stays, newest first: those of a plate or, if it has none,
// the best of the recent ones whose plates contain it or are near it. An empty plate finds all.
func (l *Ledger) Search(ctx context.Context, lot string, p plate.Plate, limit int) ([]stay.Stay, error) {
	if _, err := l.Lot(ctx, lot); err != nil {
		return nil, err
	}
	if p == "" {
		return l.newestStays(ctx, limit, `s.lot = $1`, lot)
	}
	own, err := l.newestStays(ctx, limit, `s.lot = $1 AND s.plate = $2`, lot, string(p))
	if err != nil || len(own) > 0 {
		return own, err
	}
	similar, err := l.similarStays(ctx, lot, p, limit)
	if err != nil || len(similar) == 0 {
		return nil, err
	}
	ids, marks := make([]any, len(similar)), make([]string, len(similar))
	for i, s := range similar {
		ids[i], marks[i] = s.id, fmt.Sprintf("$%d", i+1)
	}
	return l.newestStays(ctx, limit, `s.id IN (`+strings.Join(marks, ", ")+`)`, ids...)
}

func (l *Ledger) newestStays(ctx context.Context, limit int, where string, args ...any) ([]stay.Stay, error) {
	query := fmt.Sprintf(`%s WHERE %s AND s.state <> 'unlisted' ORDER BY s.began DESC, s.id DESC LIMIT $%d`, selectStays, where, len(args)+1)
	found, err := queryAll(ctx, l.db, scanStay, query, append(args, limit)...)
	stays := make([]stay.Stay, len(found))
	for i := 0; err == nil && i < len(found); i++ {
		stays[i], err = withCover(ctx, l.hot, found[i].Lot, found[i].Stay)
	}
	return stays, err
}

type stayKey struct {
	began int64
	id    string
}

func oldestFirst(a, b stayKey) int {
	return cmp.Or(cmp.Compare(a.began, b.began), cmp.Compare(a.id, b.id))
}

// similarStays streams the plates through the gate's own rule, which SQL could not express for both databases.
func (l *Ledger) similarStays(ctx context.Context, lot string, text plate.Plate, limit int) ([]stayKey, error) {
	rows, err := l.db.QueryContext(ctx,
		`SELECT plate, began, id FROM stays WHERE lot = $1 AND state <> 'unlisted' ORDER BY began DESC LIMIT $2`, lot, searchWindow)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	search := match.NewSearch(text, limit, oldestFirst)
	var (
		p   string
		key stayKey
	)
	for rows.Next() {
		if err := rows.Scan(&p, &key.began, &key.id); err != nil {
			return nil, err
		}
		search.Offer(plate.Plate(p), key)
	}
	return search.Found(), rows.Err()
}
