package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/pressly/goose/v3"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func (l *Ledger) DB() *sql.DB                  { return l.db }
func (l *Ledger) SetTxTimeout(d time.Duration) { l.txTimeout = d }

func (l *Ledger) SetWriterSilence(d time.Duration) { l.writerSilence = d }

const SelectHeldStays = selectHeldStays

// StageAndRead stages an import as a replica does that is then paused. The function is its waking.
func (r *Rights) StageAndRead(ctx context.Context, lot string, steps []rights.Step) (wake func() error, err error) {
	turn, err := r.take(ctx, lot)
	if err != nil {
		return nil, err
	}
	defer turn.Release()
	if err := r.stage(turn.Ctx, lot, steps); err != nil {
		return nil, err
	}
	part, err := r.nextPart(ctx, lot)
	return func() error { return r.ledger.write(ctx, func(t *tx) error { return t.applyPart(lot, *part) }) }, err
}

// PutLot is Publish with no author.
func (l *Ledger) PutLot(ctx context.Context, next *policy.Policy) error {
	_, err := l.Publish(ctx, Edit{File: next})
	return err
}

// SetBayPasses is what a sale or a cancellation does for the gates.
func (l *Ledger) SetBayPasses(ctx context.Context, id string, booking uuid.UUID, wanted ...pass.Bay) error {
	return l.write(ctx, func(t *tx) error {
		lot, err := t.lot(id)
		if err != nil {
			return err
		}
		return t.setBayPasses(lot, booking, nil, wanted...)
	})
}

// Finding is full while a search for a plate reads.
func (l *Ledger) Finding() chan struct{} { return l.finding }

// Write is a write as the tests see it: a statement, and then an outcome.
type Write struct {
	Statement string
	Then      error
}

var ErrRefusal = notFound("test", "thing")

// WriteTogether has the writer take these writes as one group, and returns what each one's caller would get.
func (l *Ledger) WriteTogether(writes ...Write) (outcomes []error) {
	more := make(chan *write, len(writes))
	var all []*write
	for _, w := range writes {
		all = append(all, &write{done: make(chan struct{}), work: func(t *tx) error {
			if err := t.exec(w.Statement); err != nil {
				return err
			}
			return w.Then
		}})
		more <- all[len(all)-1]
	}
	for len(more) > 0 {
		l.commit(<-more, more)
	}
	for _, w := range all {
		outcomes = append(outcomes, w.err)
	}
	return outcomes
}

// Step is a hold or, without one, a notice.
type Step struct {
	Hold   *bays.Hold
	Notice orders.Notice
}

// InOneRound takes steps that share their memos, and returns each one's refusal or exception.
func (l *Ledger) InOneRound(ctx context.Context, steps ...Step) ([]string, error) {
	outcomes, round := make([]string, len(steps)), make([]*write, len(steps))
	for i, step := range steps {
		if step.Hold != nil {
			round[i] = &write{batch: &batch{hold: step.Hold}, work: func(t *tx) error {
				err := t.take(*step.Hold)
				outcomes[i] = string(bays.ReasonOf(err))
				return refused(err)
			}}
			continue
		}
		round[i] = &write{batch: &batch{notices: []orders.Notice{step.Notice}}, work: func(t *tx) error {
			receipt, err := t.settle(step.Notice)
			outcomes[i] = string(receipt.Exception)
			return err
		}}
	}
	return outcomes, l.write(ctx, func(t *tx) error { return t.run(round) })
}

func (l *Ledger) Counters(ctx context.Context) ([]string, error) {
	return queryAll(ctx, l.db, column[string], `SELECT name FROM counters WHERE name <> 'deliveries' ORDER BY name`)
}

// MemoPlans has the database's plan for each query that the writer reads ahead with, a step to a line.
func (l *Ledger) MemoPlans(ctx context.Context) (map[string]string, error) {
	return writeFor(ctx, l, func(t *tx) (map[string]string, error) {
		m, plans := t.memos, map[string]string{}
		for _, query := range []string{
			m.facts.query, m.erased.query, m.stays.query, m.rights.query, m.orphans.query, m.gates.query, m.tariffs.query, m.orders.query, m.notices.query, selectHeldLots,
			m.begun.query, m.bays.slots.query, m.bays.bookings.query, m.bays.claims.query, m.bays.held.query, m.bays.passed.query,
		} {
			steps, err := t.explain(query)
			if err != nil {
				return nil, err
			}
			plans[query] = strings.Join(steps, "\n")
		}
		return plans, nil
	})
}

func (t *tx) explain(query string) ([]string, error) {
	if t.dialect == goose.DialectPostgres {
		// It is prepared once, so that it keeps its plan as the writer's own do.
		name := fmt.Sprintf("plan_%x", crc32.ChecksumIEEE([]byte(query)))
		known, err := queryOne(t.ctx, t, column[bool], `SELECT TRUE FROM pg_prepared_statements WHERE name = $1`, name)
		if err == nil && known == nil {
			_, err = t.conn.ExecContext(t.ctx, `PREPARE `+name+` AS `+forEachKey(query))
		}
		if err != nil {
			return nil, err
		}
		return queryAll(t.ctx, t, column[string], `EXPLAIN (COSTS OFF) EXECUTE `+name+`('{}', '{}')`)
	}
	return queryAll(t.ctx, t, func(rows *sql.Rows) (step string, err error) {
		err = rows.Scan(new(int), new(int), new(int), &step)
		return step, err
	}, `EXPLAIN QUERY PLAN `+wantedInSQLite+query, "{}")
}
