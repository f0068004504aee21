package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/boomgate/boomgate/internal/ids"
)

// AuditEntry says who did what. It must hold no secret and no plate.
type AuditEntry struct {
	Key     string       `json:"key"`
	At      time.Time    `json:"at"`
	Actor   string       `json:"actor" doc:"Empty for a stranger"`
	Address string       `json:"address,omitempty"`
	Action  string       `json:"action" doc:"For a request, its operationId"`
	Lot     string       `json:"lot,omitempty"`
	Subject string       `json:"subject,omitempty"`
	Outcome AuditOutcome `json:"outcome" enum:"begun,done,refused,failed"`
	Status  int          `json:"status,omitempty" doc:"The answer's HTTP status"`
}

// AuditOutcome is how an action ended.
type AuditOutcome string

const (
	// AuditBegun is still running, or was cut short by a crash.
	AuditBegun   AuditOutcome = "begun"
	AuditDone    AuditOutcome = "done"
	AuditRefused AuditOutcome = "refused"
	AuditFailed  AuditOutcome = "failed"
)

// keptRefusals is counted for each actor and action, so that a flood can neither fill the ledger nor push out other entries.
const keptRefusals = 1000

// Audit adds an entry to the trail, or gives the one with its key its ending. Key and At may be left out.
func (l *Ledger) Audit(ctx context.Context, e AuditEntry) error {
	key, actor, action := cmp.Or(e.Key, ids.New().String()), label(e.Actor), label(e.Action)
	return l.write(ctx, func(t *tx) error {
		err := t.exec(`INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (key) DO UPDATE
			SET lot = excluded.lot, subject = excluded.subject, outcome = excluded.outcome, status = excluded.status`,
			key, nanos(cmp.Or(e.At, t.now())), actor, label(e.Address), action, label(e.Lot), prose(e.Subject), string(cmp.Or(e.Outcome, AuditDone)), e.Status)
		if err != nil || e.Outcome != AuditRefused {
			return err
		}
		const alike = ` FROM audit WHERE outcome = 'refused' AND actor = $1 AND action = $2`
		return t.exec(`DELETE`+alike+` AND key <= (SELECT key`+alike+` ORDER BY key DESC LIMIT 1 OFFSET $3)`, actor, action, keptRefusals)
	})
}

// Trail lists the entries of the page's scope. Those that name no lot are only in the scope of all lots.
func (l *Ledger) Trail(ctx context.Context, page Page) ([]AuditEntry, error) {
	inScope, args := within(page.Scope, "lot", page.before(), page.Limit)
	return queryAll(ctx, l.db, func(rows *sql.Rows) (e AuditEntry, err error) {
		err = rows.Scan(&e.Key, instant{&e.At}, &e.Actor, &e.Address, &e.Action, &e.Lot, &e.Subject, &e.Outcome, &e.Status)
		return e, err
	}, `SELECT key, at, actor, address, action, lot, subject, outcome, status FROM audit
		WHERE key < $1 AND `+inScope+` ORDER BY key DESC LIMIT $2`, args...)
}
