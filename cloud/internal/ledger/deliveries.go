package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
)

// Delivery is a message that is owed to a provider or a webhook.
type Delivery struct {
	// N rises in the order in which deliveries became owed.
	N           int64 `json:"n"`
	Destination Name  `json:"destination"`
	// Subject orders deliveries: those with the same one go one at a time.
	Subject   string          `json:"subject" doc:"The stay or the alarm that it is about"`
	MessageID string          `json:"message_id" doc:"Sent as webhook-id"`
	Payload   json.RawMessage `json:"payload"`
	// Notice is the key of the payment that it tells a provider of.
	Notice    string    `json:"-"`
	OwedSince time.Time `json:"owed_since"`
	FailedAt  time.Time `json:"failed_at,omitzero"`
	Error     string    `json:"error,omitempty"`
}

const selectDeliveries = `SELECT n, destination, subject, message_id, payload, notice, owed_since, failed_at, error FROM deliveries`

func scanDelivery(rows *sql.Rows) (d Delivery, err error) {
	err = rows.Scan(&d.N, &d.Destination, &d.Subject, &d.MessageID, (*[]byte)(&d.Payload), &d.Notice, instant{&d.OwedSince}, instant{&d.FailedAt}, &d.Error)
	return d, err
}

// owe numbers a delivery from a counter, not a sequence, so that numbers commit in order and a reader can page by them.
func (t *tx) owe(d Delivery) (_ Delivery, err error) {
	if t.lastDelivery == nil {
		t.lastDelivery, err = queryOne(t.ctx, t, column[int64], `SELECT n FROM counters WHERE name = 'deliveries'`)
		if t.lastDelivery == nil {
			return d, errors.Join(errors.New("cannot number a delivery"), err)
		}
	}
	*t.lastDelivery++
	d.N, d.OwedSince, d.FailedAt, d.Error = *t.lastDelivery, t.now().UTC(), time.Time{}, ""
	t.changes.Owed = append(t.changes.Owed, d)
	return d, t.exec(`INSERT INTO deliveries VALUES ($1, $2, $3, $4, $5, $6, $7, 0, '')`,
		d.N, string(d.Destination), d.Subject, d.MessageID, []byte(d.Payload), d.Notice, nanos(d.OwedSince))
}

func (t *tx) saveCounter() error {
	if t.lastDelivery == nil {
		return nil
	}
	return t.exec(`UPDATE counters SET n = $1 WHERE name = 'deliveries'`, *t.lastDelivery)
}

// Owed returns, in order, the next deliveries to try at a destination.
func (l *Ledger) Owed(ctx context.Context, to Name, after int64, limit int) ([]Delivery, error) {
	return queryAll(ctx, l.hot, scanDelivery, selectDeliveries+` WHERE destination = $1 AND failed_at = 0 AND n > $2 ORDER BY n LIMIT $3`, string(to), after, limit)
}

// OwedAbout returns, in order, the deliveries to try that have one subject.
func (l *Ledger) OwedAbout(ctx context.Context, subject string) ([]Delivery, error) {
	return queryAll(ctx, l.db, scanDelivery, selectDeliveries+` WHERE subject = $1 AND failed_at = 0 ORDER BY n`, subject)
}

// Deliveries lists, newest first, those that have failed or those still being tried. A before of 0 starts the list.
func (l *Ledger) Deliveries(ctx context.Context, failed bool, before int64, limit int) ([]Delivery, error) {
	state := `failed_at = 0`
	if failed {
		state = `failed_at > 0`
	}
	if before == 0 {
		before = math.MaxInt64
	}
	return queryAll(ctx, l.db, scanDelivery, selectDeliveries+` WHERE `+state+` AND n < $1 ORDER BY n DESC LIMIT $2`, before, limit)
}

// Ending is how a delivery ended. Error is empty if it was acknowledged.
type Ending struct {
	N     int64
	Error string
	// Refused tells a destination's no from its silence.
	Refused bool
}

// End forgets the deliveries that were acknowledged, and keeps the others as failed.
func (l *Ledger) End(ctx context.Context, endings []Ending) error {
	return l.write(ctx, func(t *tx) (err error) {
		for i := 0; err == nil && i < len(endings); i++ {
			err = t.end(endings[i])
		}
		return err
	})
}

func (t *tx) end(e Ending) error {
	if e.Error == "" {
		return t.exec(`DELETE FROM deliveries WHERE n = $1`, e.N)
	}
	notice, err := queryOne(t.ctx, t, column[string],
		`UPDATE deliveries SET failed_at = $2, error = $3 WHERE n = $1 RETURNING notice`, e.N, nanos(t.now()), prose(e.Error))
	switch {
	case notice == nil:
		return err
	case e.Refused:
		return t.markUndelivered(*notice, orders.ProviderRefused)
	}
	return t.markUndelivered(*notice, orders.ProviderUnreachable)
}

func (t *tx) markUndelivered(noticeKey string, exception orders.Exception) error {
	return t.exec(`UPDATE notices SET undelivered = $2 WHERE key = $1`, noticeKey, string(exception))
}

func (t *tx) takeFailed(n int64) (Delivery, error) {
	d, err := queryOne(t.ctx, t, scanDelivery, selectDeliveries+` WHERE n = $1 AND failed_at > 0`, n)
	if d == nil {
		return Delivery{}, orNotFound(err, "failed delivery", strconv.FormatInt(n, 10))
	}
	return *d, t.exec(`DELETE FROM deliveries WHERE n = $1`, n)
}

// Retry puts a failed delivery at the back of its queue, under a new number. Its
// payment stops being an exception meanwhile, so that it is not both refunded and honoured.
func (l *Ledger) Retry(ctx context.Context, n int64) (Delivery, error) {
	return writeFor(ctx, l, func(t *tx) (Delivery, error) {
		d, err := t.takeFailed(n)
		if err == nil && d.Destination.IsProvider() {
			// An order made since the failure asks for the same fee again, so it must not be handed out any more.
			err = errors.Join(t.markUndelivered(d.Notice, ""),
				t.exec(`UPDATE orders SET expires_at = $2 WHERE stay = $1 AND paid_by = '' AND expires_at > $2`, d.Subject, nanos(t.now())))
		}
		if err != nil {
			return d, err
		}
		return t.owe(d)
	})
}

// Abandon forgets a failed delivery. Its payment remains an exception.
func (l *Ledger) Abandon(ctx context.Context, n int64) error {
	return l.write(ctx, func(t *tx) error {
		_, err := t.takeFailed(n)
		return err
	})
}

// Backlog is what one destination is owed.
type Backlog struct {
	Destination  Name
	Owed, Failed int
	// Oldest is when the first delivery still being tried became owed, or zero.
	Oldest time.Time
}

func (l *Ledger) Backlogs(ctx context.Context) ([]Backlog, error) {
	return queryAll(ctx, l.hot, func(rows *sql.Rows) (b Backlog, err error) {
		err = rows.Scan(&b.Destination, &b.Owed, &b.Failed, instant{&b.Oldest})
		return b, err
	}, `SELECT name,
		(SELECT count(*) FROM deliveries WHERE destination = name AND failed_at = 0),
		(SELECT count(*) FROM deliveries WHERE destination = name AND failed_at > 0),
		(SELECT owed_since FROM deliveries WHERE destination = name AND failed_at = 0 ORDER BY n LIMIT 1)
		FROM destinations ORDER BY name`)
}
