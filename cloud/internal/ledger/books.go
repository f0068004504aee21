package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// dayKey names a row of the books.
type dayKey struct {
	lot      string
	date     books.Date
	currency money.Currency
}

// book adds to the books what no stay's facts show. The lot is nil for money whose lot is unknown.
func (t *tx) book(lot *heldLot, e books.Entry) {
	if lot == nil {
		t.post(policy.None(), e, 1)
		return
	}
	t.post(lot.Policy, e, 1)
}

// rebook takes a stay's old entries out of the books, and puts its new ones in.
func (t *tx) rebook(lot *heldLot, before, after stay.Stay) {
	for _, e := range books.OfStay(before, lot.Zone) {
		t.post(lot.Policy, e, -1)
	}
	for _, e := range books.OfStay(after, lot.Zone) {
		t.post(lot.Policy, e, 1)
	}
}

// post gathers the transaction's movements, so that a day's row is written once however many there are.
func (t *tx) post(lot *policy.Policy, e books.Entry, sign int64) {
	key := dayKey{lot.ID, books.DateOf(e.At, lot.Zone), money.Currency(label(string(cmp.Or(e.Currency, lot.Money()))))}
	if t.days[key] == nil {
		t.days[key] = &books.Sums{}
	}
	t.days[key].Add(e.Sums, sign)
	t.dirty = true
}

// saveDays adds the transaction's movements to the rows of their days.
func (t *tx) saveDays() error {
	var still books.Sums
	still.Add(books.Sums{}, 1)
	dates := map[key]bool{}
	for day, moved := range t.days {
		if reflect.DeepEqual(*moved, still) {
			delete(t.days, day)
			continue
		}
		dates[key{day.lot, string(day.date)}] = true
	}
	const selectDays = `SELECT d.lot, d.day, d.currency, d.sums FROM wanted w CROSS JOIN days d WHERE d.lot = w.lot AND d.day = w.id`
	err := t.lookUp(selectDays, slices.Collect(maps.Keys(dates)), func(rows *sql.Rows) error {
		var day dayKey
		var encoded []byte
		if err := rows.Scan(&day.lot, &day.date, &day.currency, &encoded); err != nil || t.days[day] == nil {
			return err
		}
		var earlier books.Sums
		err := json.Unmarshal(encoded, &earlier)
		t.days[day].Add(earlier, 1)
		return err
	})
	if err != nil {
		return err
	}
	for day, sums := range t.days {
		encoded, err := json.Marshal(sums)
		if err != nil {
			return err
		}
		t.queue(`INSERT INTO days VALUES ($1, $2, $3, $4, $5) ON CONFLICT (lot, day, currency) DO UPDATE SET owed = excluded.owed, sums = excluded.sums`,
			day.lot, string(day.date), string(day.currency), int64(sums.Owed), encoded)
	}
	return nil
}

// Books reports on lots, for a checked query. policy.None stands for the money whose lot is unknown.
func (l *Ledger) Books(ctx context.Context, lots []*policy.Policy, q books.Query) (books.Report, error) {
	report, now := books.Report{Rows: []books.Row{}, Totals: []books.Row{}}, l.now()
	for _, lot := range lots {
		accounts, err := l.accounts(ctx, lot, q)
		if err == nil && lot.ID != "" {
			err = l.addCarsInside(ctx, lot, accounts[lot.Money()], q, now)
		}
		if err != nil {
			return report, err
		}
		for _, currency := range slices.Sorted(maps.Keys(accounts)) {
			report.Add(q, *accounts[currency], now)
		}
	}
	return report, nil
}

// accounts has the lot's own currency, and any other that moved or is owed.
func (l *Ledger) accounts(ctx context.Context, lot *policy.Policy, q books.Query) (map[money.Currency]*books.Account, error) {
	accounts := map[money.Currency]*books.Account{}
	in := func(currency money.Currency) *books.Account {
		if accounts[currency] == nil {
			accounts[currency] = &books.Account{Lot: lot.ID, Zone: lot.Zone, Currency: currency, Days: map[books.Date]*books.Sums{}}
		}
		return accounts[currency]
	}
	if lot.ID != "" {
		in(lot.Money())
	}
	// One statement, so that the days and the debt from before them are of one moment.
	_, err := queryAll(ctx, l.db, func(rows *sql.Rows) (date books.Date, err error) {
		var (
			currency money.Currency
			owed     money.Amount
			encoded  []byte
		)
		if err := rows.Scan(&date, &currency, &owed, &encoded); err != nil {
			return date, err
		}
		if date == "" {
			in(currency).Outstanding = owed
			return date, nil
		}
		in(currency).Days[date] = &books.Sums{}
		return date, json.Unmarshal(encoded, in(currency).Days[date])
	}, `SELECT day, currency, owed, sums FROM days WHERE lot = $1 AND day >= $2 AND day <= $3 UNION ALL
		SELECT '', currency, CAST(sum(owed) AS BIGINT), NULL FROM days WHERE lot = $1 AND day < $2 GROUP BY currency HAVING sum(owed) <> 0`,
		lot.ID, string(q.From), string(q.To))
	return accounts, err
}

// addCarsInside adds the time that open stays have run, which is booked only when they end.
func (l *Ledger) addCarsInside(ctx context.Context, lot *policy.Policy, to *books.Account, q books.Query, now time.Time) error {
	entered, err := queryAll(ctx, l.db, column[int64], `SELECT began FROM stays WHERE lot = $1 AND state = 'inside' AND began > $2`,
		lot.ID, now.Add(-lot.StaleAfter).UnixNano())
	start, end := q.From.Start(lot.Zone), slices.MinFunc([]time.Time{q.To.End(lot.Zone), now}, time.Time.Compare)
	for _, began := range entered {
		for _, e := range books.Presence(slices.MaxFunc([]time.Time{time.Unix(0, began), start}, time.Time.Compare), end, lot.Zone) {
			to.Add(e)
		}
	}
	return err
}

// Debts lists the stays that have ended and still owe, by their ids, the latest first.
func (l *Ledger) Debts(ctx context.Context, lot string, page Page) ([]Stay, error) {
	if _, err := l.Lot(ctx, lot); err != nil {
		return nil, err
	}
	return queryAll(ctx, l.db, scanStay, selectStays+` WHERE s.lot = $1 AND s.owed > 0 AND s.id < $2 ORDER BY s.id DESC LIMIT $3`, lot, page.before(), page.Limit)
}
