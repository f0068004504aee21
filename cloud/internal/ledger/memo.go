package ledger

import (
	"database/sql"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// memos are what a transaction knows of the rows that facts, notices and holds ask about. What a memo lacks is read, so
// forgetting is always safe. They last for one round of writes, and code that changes such a row sets or forgets it.
type memos struct {
	// facts says whether a lot's feed has a fact.
	facts memo[bool]
	// erased has the depth to which a lot's fact or stay is blanked.
	erased memo[fact.Depth]
	stays  memo[*heldStay]
	// rights says whether anything but the tariff may bear on a plate's fee.
	rights memo[bool]
	// orphans has the time of a plate's latest exit with no entry, or 0.
	orphans memo[int64]
	// gates has each gate's lot.
	gates   memo[string]
	tariffs memo[*tariff.Tariff]
	orders  memo[*orders.Order]
	// notices says whether any has an id.
	notices memo[bool]
	// begun says whether an order has a checkout.
	begun memo[bool]
	bays  bayMemos
}

// forget empties the memos.
func (t *tx) forget() {
	t.memos = memos{
		facts:   memoOfColumn[bool](`SELECT w.lot, w.id, TRUE FROM wanted w CROSS JOIN facts f WHERE f.lot = w.lot AND f.id = w.id`),
		erased:  memoOfColumn[fact.Depth](`SELECT w.lot, w.id, e.depth FROM wanted w CROSS JOIN erased e WHERE e.lot = w.lot AND e.id = w.id`),
		stays:   memo[*heldStay]{query: selectHeldStays, scan: scanHeldStay},
		rights:  memoOfColumn[bool](selectPlatesWithRights),
		orphans: memoOfColumn[int64](selectOrphans),
		gates:   memoOfColumn[string](`SELECT w.lot, w.id, g.lot FROM wanted w CROSS JOIN gates g WHERE g.id = w.id`),
		tariffs: memo[*tariff.Tariff]{query: `SELECT t.hash, t.rules FROM wanted w CROSS JOIN tariffs t WHERE t.hash = w.id`, scan: scanTariff},
		orders:  memo[*orders.Order]{query: selectOrders + ` WHERE id IN (SELECT id FROM wanted)`, scan: scanPayableOrder},
		notices: memoOfColumn[bool](`SELECT w.lot, w.id, TRUE FROM wanted w CROSS JOIN notices n WHERE n.id = w.id`),
		begun:   memoOfColumn[bool](`SELECT w.lot, w.id, TRUE FROM wanted w CROSS JOIN checkouts c WHERE c.order_id = w.id`),
		bays:    newBayMemos(),
	}
}

// memo has the answers to one query, by key. A key with no row has the zero value.
type memo[V any] struct {
	query string
	scan  func(rows *sql.Rows, into map[key]V) error

	known map[key]V
	// expected are keys that will probably be asked for. The next query reads them too.
	expected []key
}

// memoOfColumn takes a query that gives a key's lot, its id and its value.
func memoOfColumn[V any](query string) memo[V] {
	return memo[V]{query: query, scan: func(rows *sql.Rows, into map[key]V) error {
		var k key
		var value V
		err := rows.Scan(&k.lot, &k.id, &value)
		into[k] = value
		return err
	}}
}

func (m *memo[V]) expect(k key) { m.expected = append(m.expected, k) }

func (m *memo[V]) get(t *tx, k key) (V, error) {
	if value, known := m.known[k]; known {
		return value, nil
	}
	m.expect(k)
	err := m.read(t)
	return m.known[k], err
}

// read asks for the keys that are expected.
func (m *memo[V]) read(t *tx) error {
	var none V
	var unknown []key
	for _, k := range m.expected {
		if _, known := m.known[k]; !known {
			m.set(k, none)
			unknown = append(unknown, k)
		}
	}
	m.expected = nil
	err := t.lookUp(m.query, unknown, func(rows *sql.Rows) error { return m.scan(rows, m.known) })
	if err != nil {
		m.forget()
	}
	return err
}

func (m *memo[V]) set(k key, value V) {
	if m.known == nil {
		m.known = make(map[key]V, len(m.expected))
	}
	m.known[k] = value
}

func (m *memo[V]) forget() { m.known = nil }
