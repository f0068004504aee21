package ledger

import (
	"context"
	"database/sql"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Refundable is the money that may yet go back, in minor units.
type Refundable struct {
	OnCancel money.Amount `json:"refund_on_cancel" doc:"What cancelling would refund"`
	ByHand   money.Amount `json:"refund_by_hand" doc:"The part of that which no checkout here took. It would be left as exceptions, for a person to give back"`
	Owed     money.Amount `json:"refund_owed" doc:"Paid for no bays, with no refund under way. It is among the open exceptions"`
}

// BookingSums is the money of some bookings, in minor units.
type BookingSums struct {
	Confirmed int          `json:"bookings" doc:"How many are confirmed"`
	Paid      money.Amount `json:"paid" doc:"Before refunds, and with the payments that came too late"`
	Refunding money.Amount `json:"refunding" doc:"In refunds that are pending"`
	Refunded  money.Amount `json:"refunded"`
	Refundable
}

// SumSlot sums a slot's bookings. The refunder is the checkout that would give their money back.
func (l *Ledger) SumSlot(ctx context.Context, id uuid.UUID, by Refunder) (BookingSums, error) {
	return l.sumBookings(ctx, "slot", id, by)
}

// SumBooking is SumSlot for one booking.
func (l *Ledger) SumBooking(ctx context.Context, id uuid.UUID, by Refunder) (BookingSums, error) {
	return l.sumBookings(ctx, "id", id, by)
}

func (l *Ledger) sumBookings(ctx context.Context, column string, id uuid.UUID, by Refunder) (BookingSums, error) {
	sum := func(amount, where string) string {
		return `, CAST(COALESCE(SUM(` + amount + `) FILTER (WHERE ` + where + `), 0) AS BIGINT)`
	}
	const left, confirmed, all = `n.amount - n.refunded - n.refunding`, `b.state = 'confirmed'`, `TRUE`
	sums, err := queryOne(ctx, l.db, func(rows *sql.Rows) (s BookingSums, err error) {
		err = rows.Scan(&s.Confirmed, &s.Paid, &s.Refunding, &s.Refunded, &s.OnCancel, &s.ByHand, &s.Owed)
		return s, err
	}, `SELECT count(*) FILTER (WHERE `+confirmed+`)`+sum(`n.amount`, all)+sum(`n.refunding`, all)+sum(`n.refunded`, all)+
		sum(left, confirmed)+sum(left, confirmed+` AND ($2 = '' OR n.source <> $3)`)+sum(left, `b.state <> 'confirmed' AND n.dismissed = ''`)+`
		FROM bookings b LEFT JOIN notices n ON n.key = b.notice WHERE b.`+column+` = $1`, id.String(), by.Driver, by.Source)
	if err != nil {
		return BookingSums{}, err
	}
	return *sums, nil
}
