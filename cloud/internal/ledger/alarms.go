package ledger

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// Standing is an alarm at a gate or, where Gate is empty, in the cloud.
type Standing struct {
	alarm.Alarm
	Lot   string    `json:"lot,omitempty"`
	Gate  string    `json:"gate,omitempty"`
	Since time.Time `json:"since"`
}

const selectAlarms = `SELECT gate, lot, code, subject, severity, text, since FROM alarms`

func scanAlarm(rows *sql.Rows) (a Standing, err error) {
	err = rows.Scan(&a.Gate, &a.Lot, &a.Code, &a.Subject, &a.Severity, &a.Text, instant{&a.Since})
	return a, err
}

// Alarms lists the alarms that stand, critical ones first.
func (l *Ledger) Alarms(ctx context.Context) ([]Standing, error) {
	return queryAll(ctx, l.db, scanAlarm, selectAlarms+` ORDER BY severity, since, gate, code, subject`)
}

// SetAlarms makes these all the alarms of a gate or, for the zero Gate, of the cloud.
func (l *Ledger) SetAlarms(ctx context.Context, gate Gate, alarms []alarm.Alarm) error {
	return l.write(ctx, func(t *tx) error { return t.setAlarms(gate, alarms) })
}

func (t *tx) setAlarms(gate Gate, alarms []alarm.Alarm) error {
	stood, err := queryAll(t.ctx, t, scanAlarm, selectAlarms+` WHERE gate = $1`, gate.ID)
	if err != nil {
		return err
	}
	var stands []Standing
	for _, a := range alarms {
		a = alarm.Alarm{Code: alarm.Code(label(string(a.Code))), Subject: label(a.Subject), Severity: alarm.Severity(label(string(a.Severity))), Text: prose(a.Text)}
		err := t.exec(`INSERT INTO alarms VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (gate, code, subject) DO UPDATE SET severity = excluded.severity, text = excluded.text`,
			gate.ID, string(a.Code), a.Subject, gate.Lot, string(a.Severity), a.Text, nanos(t.now()))
		if err == nil && !among(stood, a) && !among(stands, a) {
			err = t.tellWebhooks(events.OfAlarm(ids.New(), t.now(), gate.Lot, gate.ID, a, true))
		}
		if err != nil {
			return err
		}
		stands = append(stands, Standing{Alarm: a})
	}
	for _, a := range stood {
		if among(stands, a.Alarm) {
			continue
		}
		if err := t.exec(`DELETE FROM alarms WHERE gate = $1 AND code = $2 AND subject = $3`, gate.ID, string(a.Code), a.Subject); err != nil {
			return err
		}
		if err := t.tellWebhooks(events.OfAlarm(ids.New(), t.now(), gate.Lot, gate.ID, a.Alarm, false)); err != nil {
			return err
		}
	}
	return nil
}

func among(standing []Standing, a alarm.Alarm) bool {
	return slices.ContainsFunc(standing, func(s Standing) bool { return s.Code == a.Code && s.Subject == a.Subject })
}
