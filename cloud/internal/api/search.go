package api

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Dated is the query of a lot's list that is in order of time.
type Dated struct {
	InLot
	From   books.Date `query:"from" example:"2026-10-01" doc:"The first day, in the lot's time zone"`
	To     books.Date `query:"to" example:"2026-10-31" doc:"The last day"`
	Before string     `query:"before" maxLength:"100" doc:"The next of the page before"`
}

// The ledger's instants end in 2262.
const firstDate, lastDate = "1970-01-01", "2261-12-31"

func (in Dated) stretch(f *fields, limit int) ledger.Stretch {
	bound := func(field string, date books.Date, of func(books.Date, *time.Location) time.Time) time.Time {
		if date == "" {
			return time.Time{}
		}
		if _, err := time.Parse(time.DateOnly, string(date)); err != nil {
			f.check(field, fmt.Errorf(`%.70q is not a date such as "2026-10-01"`, date))
		}
		return of(min(max(date, firstDate), lastDate), f.zone)
	}
	before, err := ledger.ParseCursor(in.Before)
	f.check("before", err)
	page := ledger.Stretch{From: bound("from", in.From, books.Date.Start), Until: bound("to", in.To, books.Date.End), Before: before, Limit: limit}
	if in.To != "" && in.To < in.From {
		f.check("to", fmt.Errorf("%s is before %s", in.To, in.From))
	}
	return page
}

type staySearch struct {
	Dated
	Plate string            `query:"plate" doc:"A plate in any spelling. If no stay has it, plates that contain it or are near it match"`
	State ledger.StayFilter `query:"state" enum:"inside,left,no_entry,owing"`
	Limit int               `query:"limit" minimum:"1" maximum:"1000" default:"1000"`
}

// StayPage is a page of a lot's stays.
type StayPage struct {
	stay.List
	Next       string    `json:"next,omitempty" doc:"Set while there may be more"`
	SearchedTo time.Time `json:"searched_to,omitzero" doc:"How far back a search for a partial or misread plate got, if not to the end. next goes on from there"`
}

func (a *API) listStays(ctx context.Context, lot *policy.Policy, in *staySearch) (*body[StayPage], error) {
	f := fields{zone: lot.Zone}
	wanted, err := plate.ParseSearch(in.Plate)
	f.check("plate", err)
	search := ledger.StaySearch{Lot: lot.ID, Plate: wanted, State: in.State, Stretch: in.stretch(&f, in.Limit)}
	if f.err != nil {
		return nil, f.err
	}
	found, err := a.Ledger.Search(ctx, search)
	list := stay.ListOf(found.Stays, in.Limit, time.Now())
	list.More = found.More
	return answer(StayPage{list, found.Next.String(), found.SearchedTo}, err)
}

type takingSearch struct {
	Dated
	Method fact.Method `query:"method" enum:"online,cash,station_cash,station_card"`
	Limit  int         `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// ListedPayment is a payment, and what has been given back of it.
type ListedPayment struct {
	Stay      uuid.UUID      `json:"stay,omitzero"`
	Booking   uuid.UUID      `json:"booking,omitzero" doc:"In place of stay, for the payment of a booking"`
	Plate     plate.Plate    `json:"plate" doc:"That of the stay, or the first of the booking"`
	Reference string         `json:"reference"`
	Method    fact.Method    `json:"method"`
	Amount    money.Amount   `json:"amount"`
	Refunded  money.Amount   `json:"refunded"`
	Currency  money.Currency `json:"currency"`
	At        time.Time      `json:"at"`
}

// Left is what has not been given back.
func (p ListedPayment) Left() money.Amount { return p.Amount - p.Refunded }

func paymentOf(s stay.Stay, p stay.Payment) ListedPayment {
	return ListedPayment{s.ID, uuid.Nil, s.Plate, p.Reference, p.Method, p.Amount, p.Amount - p.Kept(), cmp.Or(p.Currency, s.Currency), p.At}
}

func paymentOfBooking(b *bays.Booking) ListedPayment {
	return ListedPayment{uuid.Nil, b.ID, b.Bays[0].Plate, orders.Notice{ID: b.Payment}.Reference(), fact.Online, b.Paid, b.Refunded, b.Currency, b.ConfirmedAt}
}

func paymentsOf(s stay.Stay) []ListedPayment {
	payments := make([]ListedPayment, len(s.Payments))
	for i, p := range s.Payments {
		payments[i] = paymentOf(s, p)
	}
	return payments
}

// PaymentPage is a page of payments.
type PaymentPage struct {
	Payments []ListedPayment `json:"payments" nullable:"false"`
	Next     string          `json:"next,omitempty" doc:"Set while there are more"`
}

func (a *API) listTakings(ctx context.Context, lot *policy.Policy, in *takingSearch) (*body[PaymentPage], error) {
	f := fields{zone: lot.Zone}
	stretch := in.stretch(&f, in.Limit)
	if f.err != nil {
		return nil, f.err
	}
	found, next, err := a.Ledger.Takings(ctx, lot.ID, in.Method, stretch)
	list := PaymentPage{make([]ListedPayment, len(found)), next.String()}
	for i, taking := range found {
		if taking.Booking != nil {
			list.Payments[i] = paymentOfBooking(taking.Booking)
		} else {
			list.Payments[i] = paymentOf(taking.Stay, taking.Payment)
		}
	}
	return answer(list, err)
}
