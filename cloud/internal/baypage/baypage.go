// Package baypage serves the pages on which a driver reserves bays. Each address also answers in JSON, if asked to.
package baypage

import (
	"embed"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/cloud/internal/sales"
)

//go:embed page words
var files embed.FS

var kit = phone.MustLoad(files)

type pages struct {
	sales    *sales.Service
	audience *audience
	unpaid   *tally
	lots     recentLots
}

type visit struct {
	*phone.Visit
	*pages
}

// AddTo gives a site the pages under /pay/LOT/bays and /pay/LOT/booking.
func AddTo(site *phone.Site, service *sales.Service) {
	p := &pages{sales: service, audience: newAudience(service.Watch), unpaid: newTally()}
	for route, handle := range map[string]func(*visit) error{
		"GET /pay/{lot}/bays":                       (*visit).listSlots,
		"GET /pay/{lot}/bays/{$}":                   (*visit).listSlots,
		"GET /pay/{lot}/bays/{slot}":                inSlot((*visit).showSlot),
		"GET /pay/{lot}/bays/{slot}/map":            inSlot((*visit).sendMap),
		"GET /pay/{lot}/bays/{slot}/hold":           inSlot((*visit).askPlates),
		"POST /pay/{lot}/bays/{slot}/hold":          inSlot((*visit).hold),
		"GET /pay/{lot}/booking/{booking}":          inBooking((*visit).showBooking),
		"POST /pay/{lot}/booking/{booking}":         inBooking((*visit).pay),
		"POST /pay/{lot}/booking/{booking}/release": inBooking((*visit).release),
	} {
		site.Handle(route, kit, func(v *phone.Visit) error {
			if err := p.lots.find(v); err != nil {
				return err
			}
			v.Home = v.Path("bays")
			return handle(&visit{v, p})
		})
	}
}

func inSlot(handle func(*visit, *bays.Map) error) func(*visit) error {
	return func(v *visit) error {
		id, err := uuid.Parse(v.R.PathValue("slot"))
		if err != nil {
			return ledger.ErrNotFound
		}
		m, err := v.sales.Map(v.Ctx, id)
		switch {
		case err != nil:
			return err
		case m.Slot.Lot != v.Lot.ID:
			return ledger.ErrNotFound
		}
		return handle(v, m)
	}
}

func inBooking(handle func(*visit, bays.Booking) error) func(*visit) error {
	return func(v *visit) error {
		b, err := v.booking(v.R.PathValue("booking"))
		if err != nil {
			return err
		}
		return handle(v, b)
	}
}

// booking finds one of this lot's. Its id is all that guards it, so only its own buyer is ever told that.
func (v *visit) booking(text string) (bays.Booking, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return bays.Booking{}, ledger.ErrNotFound
	}
	b, err := v.sales.Booking(v.Ctx, id)
	if err == nil && b.Lot != v.Lot.ID {
		return bays.Booking{}, ledger.ErrNotFound
	}
	return b, err
}

func (v *visit) slotPath(id uuid.UUID) string { return v.Path("bays", id.String()) }

func (v *visit) bookingPath(id uuid.UUID) string { return v.Path("booking", id.String()) }
