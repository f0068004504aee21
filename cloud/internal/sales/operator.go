package sales

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

func (s *Service) Zones(ctx context.Context, lot string) ([]bays.Zone, error) {
	return s.Ledger.Zones(ctx, lot)
}

func (s *Service) Zone(ctx context.Context, lot, id string) (bays.Zone, error) {
	return s.Ledger.Zone(ctx, lot, id)
}

// PutZone makes a zone or edits it. A Revision that is not 0 must be the stored one.
func (s *Service) PutZone(ctx context.Context, zone bays.Zone) (bays.Zone, error) {
	defer s.maps.outdateAll()
	return s.Ledger.PutZone(ctx, zone)
}

// DeleteZone refuses a zone that has a slot still to come or under way.
func (s *Service) DeleteZone(ctx context.Context, lot, id string) error {
	return s.Ledger.DeleteZone(ctx, lot, id)
}

// Slots lists slots without their layouts.
func (s *Service) Slots(ctx context.Context, q ledger.SlotQuery) ([]bays.Slot, error) {
	return s.Ledger.Slots(ctx, q)
}

func (s *Service) Slot(ctx context.Context, id uuid.UUID) (bays.Slot, error) {
	return s.Ledger.Slot(ctx, id)
}

// Schedule puts a zone on sale. Asking again on the same terms gives the same slot.
func (s *Service) Schedule(ctx context.Context, lot, zone string, terms bays.Terms) (bays.Slot, error) {
	return s.Ledger.Schedule(ctx, lot, zone, terms)
}

// ChangeSlot changes a slot's name and prices and, while nothing is sold or held, its times.
func (s *Service) ChangeSlot(ctx context.Context, id uuid.UUID, edit func(bays.Slot) (bays.Terms, error)) (bays.Slot, error) {
	defer s.maps.outdate(id)
	return s.Ledger.ChangeSlot(ctx, id, edit)
}

// CancelSlot ends a slot's sales, and cancels and refunds its bookings, in the name of access.Of(ctx). It may be repeated.
func (s *Service) CancelSlot(ctx context.Context, id uuid.UUID) (bays.Slot, error) {
	defer s.maps.outdate(id)
	if err := s.Ledger.CancelSlot(ctx, id); err != nil {
		return bays.Slot{}, err
	}
	if err := s.refund(ctx); err != nil {
		return bays.Slot{}, err
	}
	return s.Slot(ctx, id)
}

// CancelBooking frees a booking's bays and refunds it, in the name of access.Of(ctx). It may be repeated.
// Where no checkout here took the payment, that is left as an open exception for a person.
func (s *Service) CancelBooking(ctx context.Context, id uuid.UUID) (bays.Booking, error) {
	if err := s.Ledger.CancelBooking(ctx, id); err != nil {
		return bays.Booking{}, err
	}
	if err := s.refund(ctx); err != nil {
		return bays.Booking{}, err
	}
	return s.Booking(ctx, id)
}

// refund stores a pending refund of each payment that bought no bays. The checkout sends them.
func (s *Service) refund(ctx context.Context) error {
	if s.Refunder.Driver == "" {
		return nil
	}
	// What is owed may be anybody's doing, at any lot, so it is refunded in no one's name.
	ctx = access.With(ctx, access.Actor{})
	owed, err := s.Ledger.OwedRefunds(ctx, s.Refunder.Source)
	for _, request := range owed {
		// A conflict is a person, or another process, who came first.
		if _, failure := s.Ledger.RequestRefund(ctx, request, s.Refunder); !errors.Is(failure, ledger.ErrConflict) && failure != nil {
			err = failure
		}
	}
	return err
}
