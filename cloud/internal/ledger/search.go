package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// searchWindow is how many stays one page of a search for a partial or misread plate looks through,
// so that the work does not grow with a lot's history. It is five fillings of 5,000 spaces.
const searchWindow = 25_000

// StayFilter is a stay.State or Owing. The empty one lets every stay through.
type StayFilter string

// Owing is a stay that has ended with a debt.
const Owing StayFilter = "owing"

const listed = `s.state IN ('inside', 'left', 'no_entry')`

// stayFilters are worded as the partial indexes are, or no index would serve.
var stayFilters = map[StayFilter]string{
	"":                       listed,
	StayFilter(stay.Inside):  `s.state = 'inside'`,
	StayFilter(stay.Left):    listed + ` AND s.state = 'left'`,
	StayFilter(stay.NoEntry): `s.state = 'no_entry'`,
	Owing:                    `s.owed > 0`,
}

// StaySearch picks among a lot's stays, by when they began.
type StaySearch struct {
	Lot   string
	Plate plate.Plate
	State StayFilter
	Stretch
}

// FoundStays is one page, newest first.
type FoundStays struct {
	Stays []stay.Stay
	// More says that the next page has some.
	More bool
	// Next is set also where older stays have not been looked at. SearchedTo is then how far back the search went.
	Next       Cursor
	SearchedTo time.Time
}

// Search finds the stays of a plate or, if it has none, those whose plates contain it or are near it. An empty plate finds all.
func (l *Ledger) Search(ctx context.Context, q StaySearch) (FoundStays, error) {
	end := q.end()
	where := terms{}.and(`s.lot = ? AND s.began >= ? AND (s.began, s.id) < (?, ?)`, q.Lot, nanos(q.From), end.at, end.stay)
	if q.Plate == "" {
		return l.pageOfStays(ctx, q.Limit, where.and(stayFilters[q.State]))
	}
	own, err := queryOne(ctx, l.db, column[string], `SELECT id FROM stays WHERE lot = $1 AND plate = $2 AND state <> 'unlisted' LIMIT 1`, q.Lot, string(q.Plate))
	if err != nil {
		return FoundStays{}, err
	}
	if own != nil {
		// A condition within CASE fits no partial index, which leaves the plate's.
		return l.pageOfStays(ctx, q.Limit, where.and(`s.plate = ? AND CASE WHEN `+stayFilters[q.State]+` THEN TRUE END`, string(q.Plate)))
	}
	return l.similarStays(ctx, q, where)
}

func (l *Ledger) pageOfStays(ctx context.Context, limit int, where terms) (found FoundStays, err error) {
	found.Stays, err = l.newestStays(ctx, limit+1, where.String(), where.args...)
	if found.More = len(found.Stays) > limit; found.More {
		last := found.Stays[limit-1]
		found.Stays, found.Next = found.Stays[:limit], Cursor{at: last.Began().UnixNano(), stay: last.ID.String()}
	}
	return found, err
}

func (l *Ledger) newestStays(ctx context.Context, limit int, where string, args ...any) ([]stay.Stay, error) {
	found, err := queryAll(ctx, l.db, scanStay, fmt.Sprintf(`%s WHERE %s ORDER BY s.began DESC, s.id DESC LIMIT %d`, selectStays, where, limit), args...)
	stays := make([]stay.Stay, len(found))
	for i := 0; err == nil && i < len(found); i++ {
		stays[i], err = withCover(ctx, l.hot, found[i].Lot, found[i].Stay)
	}
	return stays, err
}

// similarStays puts the plates through the gate's own rule, which SQL could not express for both databases.
func (l *Ledger) similarStays(ctx context.Context, q StaySearch, where terms) (found FoundStays, err error) {
	search := match.NewSearch(q.Plate, q.Limit+1, oldestFirst)
	edge, err := l.offerWindow(ctx, where.and(stayFilters[q.State]), search)
	if err != nil {
		return found, err
	}
	var ids []any
	for _, key := range search.Found() {
		ids = append(ids, key.stay)
	}
	if len(ids) > 0 {
		found, err = l.pageOfStays(ctx, q.Limit, terms{}.and(`s.id IN (?`+strings.Repeat(", ?", len(ids)-1)+`)`, ids...))
	}
	if !found.More && edge != (Cursor{}) {
		found.Next, found.SearchedTo = edge, time.Unix(0, edge.at).UTC()
	}
	return found, err
}

// offerWindow returns the oldest stay that it offered, if there may be older ones. The window comes as one row, since
// the drivers take longer over a row than the search does over a plate. The mark before each plate keeps an empty one's place.
func (l *Ledger) offerWindow(ctx context.Context, where terms, search *match.Search[Cursor]) (edge Cursor, err error) {
	window, err := queryOne(ctx, l.db, func(rows *sql.Rows) (lists [3]sql.NullString, err error) {
		err = rows.Scan(&lists[0], &lists[1], &lists[2])
		return lists, err
	}, fmt.Sprintf(`SELECT string_agg(CAST(began AS TEXT), ' '), string_agg(id, ' '), string_agg('=' || replace(plate, ' ', ''), ' ')
		FROM (SELECT s.began, s.id, s.plate FROM stays s WHERE %s ORDER BY s.began DESC, s.id DESC LIMIT %d) w`, where, searchWindow), where.args...)
	if window == nil {
		return edge, err
	}
	times, ids, plates := strings.Fields(window[0].String), strings.Fields(window[1].String), strings.Split(window[2].String, " ")
	for i, text := range times {
		key := Cursor{stay: ids[i]}
		if key.at, err = strconv.ParseInt(text, 10, 64); err != nil {
			return edge, err
		}
		search.Offer(plate.Plate(plates[i][1:]), key)
		if len(times) == searchWindow && (i == 0 || oldestFirst(key, edge) < 0) {
			edge = key
		}
	}
	return edge, nil
}
