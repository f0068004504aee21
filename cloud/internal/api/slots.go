package api

import (
	"context"
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func (a *API) slotRoutes() {
	allow(a, access.Viewer, operation("list-slots", "GET /lots/{lot}/slots", "List a lot's slots, and how many of their bays are free, held and sold"), ofLot(a, a.listSlots))
	allow(a, access.Manager, operation("post-slot", "POST /lots/{lot}/slots", "Put a zone on sale for a span of time; asking again gives the same slot"), ofLot(a, a.postSlot))
	allow(a, access.Viewer, operation("get-slot", "GET /lots/{lot}/slots/{slot}", "Get a slot with its layout, map and takings"), ofLot(a, a.getSlot))
	allow(a, access.Manager, operation("patch-slot", "PATCH /lots/{lot}/slots/{slot}", "Change the terms of a slot that are given; its bookings keep theirs"), ofLot(a, a.patchSlot))
	allow(a, access.Manager, operation("cancel-slot", "POST /lots/{lot}/slots/{slot}/cancel", "End a slot's sales, and cancel and refund its bookings"), ofLot(a, a.cancelSlot))
	allow(a, access.Viewer, operation("get-slot-map", "GET /lots/{lot}/slots/{slot}/map", "Get only which of a slot's bays are free, held and sold"), a.getSlotMap)
}

// ListedSlot is a slot, and how its sales stand.
type ListedSlot struct {
	bays.Slot
	State    bays.SlotState `json:"state" enum:"on_sale,closed,ended,cancelled"`
	ClosesAt time.Time      `json:"closes_at" doc:"When sales close"`
	Free     int            `json:"free"`
	Held     int            `json:"held"`
	Sold     int            `json:"sold"`
	URL      string         `json:"url" doc:"The drivers' page. It is only a path while the lot file has no pay_url"`
}

// Offered counts the bays that are free, held or sold.
func (s ListedSlot) Offered() int { return s.Free + s.Held + s.Sold }

func listedSlotOf(m *bays.Map, lot *policy.Policy) ListedSlot {
	s := m.Slot
	s.Start, s.End = s.Start.In(lot.Zone), s.End.In(lot.Zone)
	return ListedSlot{s, m.State, s.ClosesAt(m.Limits), m.Free, m.Held, m.Sold, driversURL(lot, "bays", s.ID)}
}

func driversURL(lot *policy.Policy, page string, id uuid.UUID) string {
	return lot.PayURL + "/pay/" + lot.ID + "/" + page + "/" + id.String()
}

type slotQuery struct {
	InLot
	Zone  string    `query:"zone" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"a zone's id"`
	When  string    `query:"when" enum:"current,past" default:"current" doc:"Those that have not ended, the soonest first, or those that have, the latest first"`
	After uuid.UUID `query:"after" doc:"The id of the last slot already seen"`
	Limit int       `query:"limit" minimum:"1" maximum:"200" default:"100"`
}

// SlotPage is a page of slots.
type SlotPage struct {
	Slots []ListedSlot `json:"slots" nullable:"false"`
	More  bool         `json:"more"`
}

func (a *API) listSlots(ctx context.Context, lot *policy.Policy, in *slotQuery) (*body[SlotPage], error) {
	slots, err := a.Sales.Slots(ctx, ledger.SlotQuery{Lot: lot.ID, Zone: in.Zone, Past: in.When == "past", After: in.After, Limit: in.Limit + 1})
	list := SlotPage{make([]ListedSlot, min(len(slots), in.Limit)), len(slots) > in.Limit}
	for i := range list.Slots {
		m, err := a.Sales.Map(ctx, slots[i].ID)
		if err != nil {
			return nil, err
		}
		list.Slots[i] = listedSlotOf(m, lot)
		list.Slots[i].Layout = bays.Layout{}
	}
	return answer(list, err)
}

// OfSlot is the path of a slot.
type OfSlot struct {
	InLot
	Slot string `path:"slot"`
}

// idIn does not tell a thing of another lot from one that does not exist.
func (a *API) idIn(ctx context.Context, lot string, thing ledger.Thing, text string) (uuid.UUID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return id, huma.Error404NotFound(fmt.Sprintf("there is no %s %.70q", thing, text))
	}
	_, err = a.Ledger.LotOf(ctx, access.Scope{Lots: []string{lot}}, thing, id.String())
	return id, err
}

// SlotView is all that is known of a slot but its bookings.
type SlotView struct {
	ListedSlot
	Map     []string           `json:"map" nullable:"false" doc:"A letter for each cell of the layout: f free, h held, s sold, x not for sale, and . for a gap"`
	Takings ledger.BookingSums `json:"takings"`
}

func (a *API) slotView(ctx context.Context, lot *policy.Policy, id uuid.UUID) (*body[SlotView], error) {
	m, err := a.Sales.FreshMap(ctx, id)
	if err != nil {
		return nil, err
	}
	takings, err := a.Ledger.SumSlot(ctx, id, a.Sales.Refunder)
	return answer(SlotView{listedSlotOf(m, lot), m.Rows, takings}, err)
}

func (a *API) getSlot(ctx context.Context, lot *policy.Policy, in *OfSlot) (*body[SlotView], error) {
	id, err := a.idIn(ctx, lot.ID, ledger.ASlot, in.Slot)
	if err != nil {
		return nil, err
	}
	return a.slotView(ctx, lot, id)
}

func (a *API) getSlotMap(ctx context.Context, in *OfSlot) (*body[*bays.Map], error) {
	id, err := a.idIn(ctx, in.Lot, ledger.ASlot, in.Slot)
	if err != nil {
		return nil, err
	}
	return answer(a.Sales.FreshMap(ctx, id))
}

type slotCreation struct {
	InLot
	Body struct {
		Zone string `json:"zone" maxLength:"64"`
		SlotTerms
	}
}

func (a *API) postSlot(ctx context.Context, lot *policy.Policy, in *slotCreation) (*body[SlotView], error) {
	terms, err := in.Body.over(bays.Terms{}, lot.Zone, lot.Money())
	if err != nil {
		return nil, err
	}
	s, err := a.Sales.Schedule(ctx, lot.ID, in.Body.Zone, terms)
	if err != nil {
		return nil, err
	}
	noteInTrail(ctx, "slot "+s.ID.String()+", zone "+s.Zone)
	return a.slotView(ctx, lot, s.ID)
}

type slotChange struct {
	OfSlot
	Body struct {
		SlotTerms
		Revision int64 `json:"revision,omitempty" minimum:"1" doc:"The one that you edited. If given, it must still be the slot's"`
	}
}

func (a *API) patchSlot(ctx context.Context, lot *policy.Policy, in *slotChange) (*body[SlotView], error) {
	id, err := a.idIn(ctx, lot.ID, ledger.ASlot, in.Slot)
	if err != nil {
		return nil, err
	}
	_, err = a.Sales.ChangeSlot(ctx, id, func(s bays.Slot) (bays.Terms, error) {
		if in.Body.Revision != 0 && in.Body.Revision != s.Revision {
			return s.Terms, bays.Refuse(bays.Changed, "revision: the slot or its zone has been changed since, and it is now at %d", s.Revision)
		}
		return in.Body.over(s.Terms, lot.Zone, s.Currency)
	})
	if err != nil {
		return nil, err
	}
	return a.slotView(ctx, lot, id)
}

func (a *API) cancelSlot(ctx context.Context, lot *policy.Policy, in *OfSlot) (*body[SlotView], error) {
	id, err := a.idIn(ctx, lot.ID, ledger.ASlot, in.Slot)
	if err == nil {
		_, err = a.Sales.CancelSlot(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	return a.slotView(ctx, lot, id)
}
