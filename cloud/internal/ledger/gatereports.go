package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/boomgate/boomgate/sync/wire"
)

// GateReport is what a gate last said. The broker cannot keep that, since a will has the status of when its gate connected.
type GateReport struct {
	Gate    string
	Status  wire.GateStatus
	HeardAt time.Time
}

func (l *Ledger) SaveGateReport(ctx context.Context, report GateReport) error {
	status, err := json.Marshal(report.Status)
	if err != nil {
		return err
	}
	return l.write(ctx, func(t *tx) error {
		if _, err := t.lotOfGate(report.Gate); err != nil {
			return err
		}
		return t.exec(`INSERT INTO gate_reports VALUES ($1, $2, $3)
			ON CONFLICT (gate) DO UPDATE SET status = excluded.status, heard_at = excluded.heard_at`, report.Gate, status, nanos(report.HeardAt))
	})
}

func (l *Ledger) GateReports(ctx context.Context) ([]GateReport, error) {
	return queryAll(ctx, l.db, func(rows *sql.Rows) (report GateReport, err error) {
		var status []byte
		if err = rows.Scan(&report.Gate, &status, instant{&report.HeardAt}); err == nil {
			err = json.Unmarshal(status, &report.Status)
		}
		return report, err
	}, `SELECT gate, status, heard_at FROM gate_reports`)
}
