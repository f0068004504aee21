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

// AlarmKey tells one alarm from another, however it is worded.
type AlarmKey struct {
	Gate    string
	Code    alarm.Code
	Subject string
}

func (s Standing) Key() AlarmKey { return AlarmKey{s.Gate, s.Code, s.Subject} }

// IsVerdict reports whether it is the cloud's judgement of a gate or a lot, which no gate can raise or clear.
func (s Standing) IsVerdict() bool {
	ofClock := s.Code == alarm.Clock && (s.Subject == "skew" || s.Subject == "unsynchronised")
	return s.Code == alarm.GateSilent || ofClock || s.Code == alarm.Exceptions || s.Code == alarm.Twins
}

const selectAlarms = `SELECT gate, lot, code, subject, severity, text, since FROM alarms`

func scanAlarm(rows *sql.Rows) (a Standing, err error) {
	err = rows.Scan(&a.Gate, &a.Lot, &a.Code, &a.Subject, &a.Severity, &a.Text, instant{&a.Since})
	return a, err
}

// Alarms lists the alarms that stand, critical ones first.
func (l *Ledger) Alarms(ctx context.Context) ([]Standing, error) {
	return queryAll(ctx, l.hot, scanAlarm, selectAlarms+` ORDER BY severity, since, gate, code, subject`)
}

// SetAlarms makes these all the alarms that a gate or, for the zero Gate, the cloud has about itself.
func (l *Ledger) SetAlarms(ctx context.Context, gate Gate, alarms []alarm.Alarm) error {
	return l.write(ctx, func(t *tx) error {
		if gate != (Gate{}) {
			// A status may be in hand as its gate is shut out, and nothing would ever clear its alarms.
			if member, err := queryOne(t.ctx, t, column[string], `SELECT id FROM gates WHERE id = $1 AND lot = $2`, gate.ID, gate.Lot); member == nil {
				return err
			}
		}
		return t.setAlarms(gate, alarms)
	})
}

// SetVerdicts makes these all the alarms that the cloud has about its gates and lots.
func (l *Ledger) SetVerdicts(ctx context.Context, verdicts []Standing) error {
	return l.write(ctx, func(t *tx) error {
		stood, err := queryAll(t.ctx, t, scanAlarm, selectAlarms)
		if err != nil {
			return err
		}
		return t.replaceAlarms(slices.DeleteFunc(stood, func(a Standing) bool { return !a.IsVerdict() }), verdicts)
	})
}

func (t *tx) setAlarms(gate Gate, alarms []alarm.Alarm) error {
	stood, err := queryAll(t.ctx, t, scanAlarm, selectAlarms+` WHERE gate = $1`, gate.ID)
	if err != nil {
		return err
	}
	var stands []Standing
	for _, a := range alarms {
		a = alarm.Alarm{Code: alarm.Code(label(string(a.Code))), Subject: label(a.Subject), Severity: alarm.Severity(label(string(a.Severity))), Text: prose(a.Text)}
		stands = append(stands, Standing{Alarm: a, Lot: gate.Lot, Gate: gate.ID})
	}
	return t.replaceAlarms(slices.DeleteFunc(stood, Standing.IsVerdict), slices.DeleteFunc(stands, Standing.IsVerdict))
}

// replaceAlarms tells webhooks of each that begins or ends, in the transaction that stores it, and so once.
func (t *tx) replaceAlarms(stood, stands []Standing) error {
	was, is := map[AlarmKey]bool{}, map[AlarmKey]bool{}
	for _, a := range stood {
		was[a.Key()] = true
	}
	for _, a := range stands {
		err := t.exec(`INSERT INTO alarms VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (gate, code, subject) DO UPDATE SET lot = excluded.lot, severity = excluded.severity, text = excluded.text`,
			a.Gate, string(a.Code), a.Subject, a.Lot, string(a.Severity), a.Text, nanos(t.now()))
		if err == nil && !was[a.Key()] && !is[a.Key()] {
			err = t.tellWebhooks(events.OfAlarm(ids.New(), t.now(), a.Lot, a.Gate, a.Alarm, true))
		}
		if err != nil {
			return err
		}
		is[a.Key()] = true
	}
	for _, a := range stood {
		if is[a.Key()] {
			continue
		}
		if err := t.exec(`DELETE FROM alarms WHERE gate = $1 AND code = $2 AND subject = $3`, a.Gate, string(a.Code), a.Subject); err != nil {
			return err
		}
		if err := t.tellWebhooks(events.OfAlarm(ids.New(), t.now(), a.Lot, a.Gate, a.Alarm, false)); err != nil {
			return err
		}
	}
	return nil
}

// ExceptionCount is how many of a lot's payments need a person. Lot is empty for those of unknown orders.
type ExceptionCount struct {
	Lot   string
	Count int
}

// OpenExceptions counts them for each lot that has any. A booking's money that is on its way back needs nobody.
func (l *Ledger) OpenExceptions(ctx context.Context) ([]ExceptionCount, error) {
	return queryAll(ctx, l.hot, func(rows *sql.Rows) (c ExceptionCount, err error) {
		err = rows.Scan(&c.Lot, &c.Count)
		return c, err
	}, `SELECT of_lot, COUNT(*) FROM (
		SELECT COALESCE((SELECT o.lot FROM orders o WHERE o.id = order_id), '') AS of_lot, exception, undelivered, dismissed, surplus, refunded, amount
		FROM notices WHERE (exception <> '' OR undelivered <> '')
		AND NOT (exception IN ('bays_gone', 'booking_cancelled') AND refunded + refunding >= amount) UNION ALL
		SELECT COALESCE((SELECT s.lot FROM stays s WHERE s.id = stay), ''), `+gateException+`, '', dismissed, surplus, refunded, amount FROM gate_exceptions
	) e WHERE `+exceptionState+` = 'open' GROUP BY of_lot ORDER BY of_lot`)
}
